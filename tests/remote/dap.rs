use super::{MEGASCOPE, Running, faulty_rom, game_file, project_file};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{ChildStdout, Command, Stdio};

const CLIENT: &str = "@vscode/debugadapter-testsupport";
const CLIENT_VERSION: &str = "1.68.0";

#[test]
fn vs_codes_test_client_debugs_a_game() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("dap-client");
    let modules = folder.join("node_modules");
    if !modules.join(CLIENT).exists() {
        let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
        npm.args([
            "install",
            "--silent",
            "--no-save",
            "--ignore-scripts",
            "--no-audit",
            "--prefix",
        ]);
        let installed = npm.arg(&folder).arg(format!("{CLIENT}@{CLIENT_VERSION}")).status();
        assert!(installed.expect("tools/test installs npm").success());
    }
    let mut node = Command::new("node");
    node.env("NODE_PATH", modules).arg(project_file("tests/remote/editor.js"));
    let output = node.arg(MEGASCOPE).args(["rom.bin", "actors.c"].map(game_file)).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), "finished");
}

pub struct Editor {
    adapter: Running,
    replies: BufReader<ChildStdout>,
}

impl Editor {
    fn start() -> Self {
        let mut command = Command::new(MEGASCOPE);
        let mut child =
            command.arg("dap").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { replies: BufReader::new(child.stdout.take().unwrap()), adapter: Running(child) }
    }

    fn write(&mut self, text: &str) {
        self.adapter.0.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    fn send(&mut self, body: &str) {
        self.write(&format!("Content-Length: {}\r\n\r\n{body}", body.len()));
    }

    /// The next response to this command, or event of this name.
    pub fn next(&mut self, name: &str) -> Value {
        loop {
            let mut header = String::new();
            (0..2).for_each(|_| drop(self.replies.read_line(&mut header)));
            let mut body = vec![0; header.split_whitespace().last().unwrap().parse().unwrap()];
            self.replies.read_exact(&mut body).unwrap();
            let message: Value = serde_json::from_slice(&body).unwrap();
            if message["command"] == name || message["event"] == name {
                return message;
            }
        }
    }

    fn ask(&mut self, command: &str, arguments: Value) -> Value {
        self.send(
            &json!({ "seq": 1, "type": "request", "command": command, "arguments": arguments })
                .to_string(),
        );
        self.next(command)
    }

    /// Of a request that must succeed.
    pub fn body(&mut self, command: &str, arguments: Value) -> Value {
        let mut response = self.ask(command, arguments);
        assert_eq!(response["success"], true, "{response}");
        response["body"].take()
    }

    pub fn evaluate(&mut self, expression: &str, context: &str) -> Value {
        self.body("evaluate", json!({ "expression": expression, "frameId": 1, "context": context }))
    }

    pub fn launch(rom: &Path) -> Self {
        let mut editor = Self::start();
        editor.body(
            "initialize",
            json!({ "adapterID": "megascope", "supportsInvalidatedEvent": true }),
        );
        editor.body("launch", json!({ "program": rom, "headless": true }));
        editor
    }

    /// In Star Catcher.
    fn stopped_at(function: &str) -> Self {
        let mut editor = Self::launch(&game_file("rom.bin"));
        editor.body("setFunctionBreakpoints", json!({ "breakpoints": [{ "name": function }] }));
        editor.body("configurationDone", json!({}));
        editor.next("stopped");
        editor
    }
}

fn line_of(path: &Path, text: &str) -> usize {
    std::fs::read_to_string(path).unwrap().lines().position(|line| line.contains(text)).unwrap() + 1
}

#[test]
fn bad_messages_are_passed_over_and_the_log_and_a_fault_are_shown() {
    let mut editor = Editor::start();
    let rom = faulty_rom();
    editor.write("noise\r\n\r\nContent-Length: -1\r\n\r\nContent-Length: 99999999999999\r\n\r\n");
    for bad in ["{", "[]", "", &"[".repeat(100_000), &" ".repeat(3 << 20)] {
        editor.send(bad);
    }
    assert_eq!(editor.ask("initialize", json!({}))["body"]["supportsStepBack"], true);
    assert_eq!(editor.ask("stackTrace", json!({}))["success"], false);
    let missing = editor.ask("launch", json!({ "program": "missing.bin" }));
    assert!(missing["message"].as_str().unwrap().contains("missing.bin"));
    assert_eq!(
        editor.ask("launch", json!({ "program": rom.path(), "headless": true }))["success"],
        true
    );
    for (command, arguments) in [
        ("variables", json!({ "variablesReference": 999 })),
        ("evaluate", json!({ "expression": 5 })),
        ("evaluate", json!({ "expression": "(".repeat(3000) })),
        ("disassemble", json!({ "memoryReference": "0x200", "instructionCount": u64::MAX })),
        ("setExpression", json!({ "expression": "*(u16*)0x200", "value": "1" })),
        ("unheard of", json!(null)),
    ] {
        assert_eq!(editor.ask(command, arguments)["success"], false, "{command}");
    }

    editor.ask("configurationDone", json!({}));
    assert_eq!(editor.next("output")["body"]["output"], "Hi\n");
    assert_eq!(editor.next("stopped")["body"]["text"], "address error, reading 0xFF0001");
    let stack = editor.ask("stackTrace", json!({ "threadId": 1 }));
    assert_eq!(stack["body"]["stackFrames"][0]["instructionPointerReference"], "0x000212");

    // The editor vanishes while the game runs.
    editor.ask("continue", json!({ "threadId": 1 }));
    editor.write("Content-Length: 50\r\n\r\n{");
    drop(editor.adapter.0.stdin.take());
    assert!(editor.adapter.0.wait().unwrap().success());
}

#[test]
fn only_continue_is_answered_with_the_body_of_continue() {
    let mut editor = Editor::launch(&game_file("rom.bin"));
    editor.body("setFunctionBreakpoints", json!({ "breakpoints": [{ "name": "spawn" }] }));
    for command in [
        "configurationDone",
        "next",
        "stepIn",
        "stepBack",
        "stepOut",
        "reverseContinue",
        "continue",
    ] {
        let response = editor.ask(command, json!({ "threadId": 1 }));
        let body = (command == "continue").then(|| json!({ "allThreadsContinued": true }));
        assert_eq!((&response["success"], response.get("body")), (&json!(true), body.as_ref()));
        editor.next("stopped");
    }
    let info = editor.body("dataBreakpointInfo", json!({ "name": "1 + 1" }));
    assert_eq!(info.get("dataId"), Some(&Value::Null));
    // The protocol's error response always has a body.
    assert_eq!(editor.ask("scopes", json!({ "frameId": "one" }))["body"], json!({}));
}

#[test]
fn every_variables_expression_gives_that_variable() {
    let mut editor = Editor::stopped_at("collide");
    let scopes = editor.body("scopes", json!({ "frameId": 1 }))["scopes"].take();
    let mut unfolded: Vec<_> =
        scopes.as_array().unwrap().iter().map(|it| (it.clone(), 0)).collect();
    let mut names = Vec::new();
    while let Some((outer, depth)) = unfolded.pop() {
        let asked = json!({ "variablesReference": outer["variablesReference"] });
        let variables = editor.body("variables", asked)["variables"].take();
        let most = if depth == 1 && outer["indexedVariables"].is_u64() { 3 } else { 24 };
        for variable in variables.as_array().unwrap().iter().take(most) {
            let name = variable["evaluateName"].as_str();
            if variable["variablesReference"] != 0 {
                unfolded.extend((depth < 2).then(|| (variable.clone(), depth + 1)));
            } else if variable["memoryReference"].is_string() {
                let name = name.unwrap_or_else(|| panic!("{variable} in {outer}"));
                assert_eq!(variable["value"], editor.evaluate(name, "watch")["result"], "{name}");
            }
            names.extend(name.map(str::to_owned));
        }
    }
    for expected in ["game", "game.score", "actors[2].x", "$d0"] {
        assert!(names.iter().any(|name| name == expected), "{expected} in {names:?}");
    }
}

#[test]
fn the_console_assigns_and_memory_shows_it() {
    let mut editor = Editor::stopped_at("collide");
    assert_eq!(editor.evaluate("game.ticks = 0x01020300", "repl")["result"], "16909056");
    editor.next("invalidated");
    let ticks = editor.evaluate("game.ticks += 4", "repl")["memoryReference"].take();
    for context in ["watch", "hover"] {
        let asked = json!({ "expression": "game.ticks = 0", "context": context });
        assert_eq!(editor.ask("evaluate", asked)["success"], false);
    }
    let mut read = |reference: &Value, offset: i32, count: u32| {
        let asked = json!({ "memoryReference": reference, "offset": offset, "count": count });
        editor.body("readMemory", asked)
    };
    // 1, 2, 3, 4, and then "SEGA".
    assert_eq!(read(&ticks, 0, 4), json!({ "address": ticks, "data": "AQIDBA==" }));
    assert_eq!(
        read(&json!("0x200"), -0x100, 4),
        json!({ "address": "0x000100", "data": "U0VHQQ==" })
    );
    assert_eq!(read(&json!("0xFFFFFF"), 0, 9)["unreadableBytes"], 8);
    assert_eq!(read(&json!("0"), -2, 4)["unreadableBytes"], 2);

    let word = editor.evaluate("$cram[5]", "watch")["memoryReference"].take();
    let written = editor.body("writeMemory", json!({ "memoryReference": word, "data": "Dg4=" }));
    assert_eq!(written["bytesWritten"], 2);
    assert_eq!(editor.evaluate("$cram[5] == 0x0E0E", "repl")["result"], "1");
    let moved = json!({ "expression": "actors[2].x", "value": "12.5", "frameId": 1 });
    assert_eq!(editor.body("setExpression", moved)["value"], "12.5");
}

#[test]
fn a_log_point_writes_its_line_and_never_stops() {
    let mut editor = Editor::launch(&game_file("rom.bin"));
    let path = game_file("actors.c");
    let line = line_of(&path, "actor->x = FIX32((s32)x)");
    let points = json!([
        { "line": line, "logMessage": "{{{actor - actors}}} at {x}", "condition": "x > 130" },
        { "line": line + 1, "logMessage": "{actr}" },
    ]);
    let set =
        editor.body("setBreakpoints", json!({ "source": { "path": path }, "breakpoints": points }));
    assert!(set["breakpoints"][1]["message"].as_str().unwrap().contains("`actor`"));
    editor.body("setFunctionBreakpoints", json!({ "breakpoints": [{ "name": "start_video" }] }));
    editor.body("configurationDone", json!({}));
    for actor in 2..6 {
        let expected = format!("{{{actor}}} at {}\n", 100 + 28 * actor);
        assert_eq!(editor.next("output")["body"]["output"], expected);
    }
    assert_eq!(editor.next("stopped")["body"]["reason"], "function breakpoint");
    editor.body("reverseContinue", json!({ "threadId": 1 }));
    assert_eq!(editor.next("stopped")["body"]["reason"], "entry");
}

#[test]
fn editors_attach_to_a_running_game_one_after_another() {
    let mut command = Command::new(MEGASCOPE);
    command.args(["dap", "--headless", "--port", "0"]).arg(game_file("rom.bin"));
    let mut game = Running(command.stderr(Stdio::piped()).spawn().unwrap());
    let mut line = String::new();
    BufReader::new(game.0.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
    let port: u16 = line.trim().split_once("127.0.0.1:").expect(&line).1.parse().unwrap();
    let attach = |stops: bool| {
        let mut editor = Editor::start();
        editor.body("initialize", json!({ "adapterID": "megascope" }));
        editor.body("attach", json!({ "port": port, "stopOnEntry": stops }));
        editor.next("initialized");
        editor
    };
    let stop_at = |editor: &mut Editor, ticks: u32, command: &str| {
        let at = json!({ "name": "collide", "condition": format!("game.ticks >= {ticks}") });
        editor.body("setFunctionBreakpoints", json!({ "breakpoints": [at] }));
        editor.body(command, json!({ "threadId": 1 }));
        editor.next("stopped");
        assert_eq!(editor.evaluate("game.ticks", "watch")["result"], ticks.to_string());
    };

    let mut first = attach(false);
    stop_at(&mut first, 5, "configurationDone");
    first.body("disconnect", json!({}));
    assert!(first.adapter.0.wait().unwrap().success());

    // The first one's breakpoint has left with it. This one vanishes.
    let mut second = attach(true);
    stop_at(&mut second, 5, "configurationDone");
    stop_at(&mut second, 9, "continue");
    drop(second);

    let mut third = attach(false);
    stop_at(&mut third, 12, "configurationDone");
    third.body("terminate", json!({}));
    third.next("terminated");
    assert!(game.0.wait().unwrap().success());
}

#[test]
fn a_game_file_takes_breakpoints_in_vs_code() {
    let manifest = std::fs::read(project_file("tools/vscode/package.json")).unwrap();
    let offered = serde_json::from_slice::<Value>(&manifest).unwrap()["contributes"].take();
    // VS Code offers a breakpoint only in a language that some extension lists for them.
    assert_eq!(offered["languages"][0]["extensions"], json!([".game"]));
    let listed = json!({ "language": offered["languages"][0]["id"] });
    assert!(offered["breakpoints"].as_array().unwrap().contains(&listed));

    let mut editor = Editor::launch(&project_file("roms/crowd/rom.bin"));
    let path = project_file("roms/crowd/main.game");
    let line = line_of(&path, "bumps += 1");
    let asked = json!({ "source": { "path": path }, "breakpoints": [{ "line": line }] });
    assert_eq!(editor.body("setBreakpoints", asked)["breakpoints"][0]["line"], line);
    editor.body("configurationDone", json!({}));
    editor.next("stopped");
    let top = editor.body("stackTrace", json!({ "threadId": 1 }))["stackFrames"][0].take();
    assert_eq!((&top["source"]["path"], &top["line"]), (&json!(path), &json!(line)));
}

#[test]
fn the_z80_is_a_second_thread() {
    let mut editor = Editor::launch(&project_file("tests/fixtures/states/z80-and-fm.bin"));
    let threads = editor.body("threads", json!({}))["threads"].take();
    assert_eq!(threads, json!([{ "id": 1, "name": "68000" }, { "id": 2, "name": "Z80" }]));
    // Its program loads the stack pointer and BC, and then calls the routine that writes a register.
    editor.body("setFunctionBreakpoints", json!({ "breakpoints": [{ "name": "z80 6" }] }));
    editor.body("continue", json!({ "threadId": 1 }));
    assert_eq!(editor.next("stopped")["body"]["threadId"], 2);
    let mut frames_after = |command| {
        editor.body(command, json!({ "threadId": 2 }));
        assert_eq!(editor.next("stopped")["body"]["threadId"], 2);
        editor.body("stackTrace", json!({ "threadId": 2 }))["stackFrames"].take()
    };
    assert_eq!(frames_after("stepIn")[1]["instructionPointerReference"], "0xA00006");
    assert_eq!(frames_after("stepOut")[0]["instructionPointerReference"], "0xA00009");
    let frames = frames_after("stepBack");
    assert_eq!(frames[0]["instructionPointerReference"], "0xA00006");

    let scopes = editor.body("scopes", json!({ "frameId": frames[0]["id"] }));
    let registers = json!({ "variablesReference": scopes["scopes"][0]["variablesReference"] });
    let bc = editor.body("variables", registers)["variables"][1].take();
    assert_eq!([&bc["name"], &bc["value"]], ["bc", "0x220B"]);
    let asked = json!({ "memoryReference": "0xA00000", "instructionCount": 2 });
    let listing = editor.body("disassemble", asked)["instructions"].take();
    assert_eq!([&listing[0]["instruction"], &listing[1]["address"]], ["ld sp,$2000", "0xA00003"]);
}
