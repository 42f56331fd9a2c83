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

struct Editor {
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
    fn next(&mut self, name: &str) -> Value {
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
}

#[test]
fn bad_messages_are_passed_over_and_the_log_and_a_fault_are_shown() {
    let (mut editor, rom) = (Editor::start(), faulty_rom());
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
