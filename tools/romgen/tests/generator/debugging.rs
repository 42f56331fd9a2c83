//! Megascope in a maker's terms: lines, events, conditions and names.

use crate::harness::{ROMGEN, Rom, project, rows, text};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::LazyLock;

const MAIN: &str = r#"game "Test" { format 2; first scene room }
var paused = 7
var camera_x = 8
var scenes = 9
var reset = 10
var dma = 11
var waiting = 12
var music = 13
var speech_text = 14
var timers = 15
var scope = 16
var default = 17
var actors = 18
var greeting = "hello"
function twice(amount) {
    let doubled = amount * 2
    return doubled
}
actor Crab {
    dynamic
    var steps = 0
    on update {
        let stride = 1
        when steps >= 0 { steps += stride } else { steps = 50 }
        when steps > 1000 { steps = 0 }
        depth = steps
    }
}
actor Sign {
    var name = "post"
    var type = 3
    var key = 4
    var order = 5
    component blink { on update { key += 0 } }
    component idle { on start { deactivate idle } }
    on start { wait 500 }
}
scene room {
    place Crab; place Bat; place Sign
    on update {
        let half = 0.5
        let script = twice(paused)
        if script == 14 and half > 1 { scope = 0 }
        paused = script / 2
        log "paused {paused}"
    }
}
"#;

const BAT: &str = "actor Bat {
    dynamic
    var steps = 0
    on update {
        // It is quicker.
        let stride = 2

        when steps >= 0 {
            steps += stride
        } else {
            steps = 60
        }
        when steps > 2000 { steps = 0 }
        depth = steps
    }
}
";

fn build(name: &str, main: &str, other: &str, options: &[&str]) -> Rom {
    let folder = project(name, main);
    std::fs::write(folder.join("other.game"), other).unwrap();
    Rom::build(&folder, folder.join("out"), options)
}

static SHARED: LazyLock<Rom> = LazyLock::new(|| build("debugging", MAIN, BAT, &[]));
static DEBUG: LazyLock<Rom> = LazyLock::new(|| build("debugging_apart", MAIN, BAT, &["--debug"]));

fn writer(rom: &Rom, place: &str) -> String {
    let answer = rom.megascope("why", &[place, "--frame", "30", "--json"]);
    let answer: Value = serde_json::from_str(&answer).unwrap();
    format!("{} {}:{}", answer["function"], answer["file"], answer["line"]).replace('"', "")
}

fn megascope() -> Command {
    let name = format!("megascope{}", std::env::consts::EXE_SUFFIX);
    Command::new(Path::new(ROMGEN).with_file_name(name))
}

struct Editor {
    server: Child,
    replies: BufReader<ChildStdout>,
    folder: std::path::PathBuf,
}

impl Editor {
    fn launch(rom: &Rom) -> Self {
        let mut command = megascope();
        let piped = command.arg("dap").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = piped.spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap());
        let mut editor = Self { server, replies, folder: rom.folder.with_file_name("") };
        editor.ask("initialize", json!({}));
        let program = rom.folder.join("rom.bin");
        editor.ask("launch", json!({"program": program, "headless": true, "stopOnEntry": true}));
        editor.go("configurationDone");
        editor
    }

    fn receive(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let mut header = String::new();
            self.replies.read_line(&mut header).unwrap();
            let length = header.split_once(':').unwrap().1.trim().parse::<usize>().unwrap();
            let mut body = vec![0; 2 + length];
            self.replies.read_exact(&mut body).unwrap();
            let message = serde_json::from_slice(&body).unwrap();
            if is_wanted(&message) {
                return message;
            }
        }
    }

    fn ask(&mut self, command: &str, arguments: Value) -> Value {
        let text = json!({"seq": 1, "type": "request", "command": command, "arguments": arguments});
        let text = text.to_string();
        let input = self.server.stdin.as_mut().unwrap();
        write!(input, "Content-Length: {}\r\n\r\n{text}", text.len()).unwrap();
        let reply = self.receive(|message| message["type"] == "response");
        assert_eq!(reply["success"], true, "{reply}");
        reply["body"].clone()
    }

    /// Gives the place at which the game then stops.
    fn go(&mut self, command: &str) -> String {
        self.ask(command, json!({}));
        self.receive(|message| message["event"] == "stopped");
        let top = &self.ask("stackTrace", json!({}))["stackFrames"][0];
        format!("{} {}:{}", top["name"], top["source"]["name"], top["line"]).replace('"', "")
    }

    fn lines(&mut self, command: &str, count: usize) -> String {
        let line = |_| self.go(command).split_once(':').unwrap().1.to_owned();
        (0..count).map(line).collect::<Vec<_>>().join(" ")
    }

    fn break_at(&mut self, file: &str, lines: &[u32]) {
        let lines: Vec<_> = lines.iter().map(|line| json!({"line": line})).collect();
        let source = json!({"path": self.folder.join(file)});
        self.ask("setBreakpoints", json!({"source": source, "breakpoints": lines}));
    }

    fn value(&mut self, expression: &str) -> String {
        let asked = json!({"expression": expression, "frameId": 1});
        self.ask("evaluate", asked)["result"].as_str().unwrap().to_owned()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

#[test]
fn why_names_the_script_that_ran() {
    let profile = String::from_utf8(SHARED.read("rom.profile.toml")).unwrap();
    assert!(profile.contains("[[scripts.shared]]"));
    for rom in [&*SHARED, &*DEBUG] {
        assert_eq!(writer(rom, "actors[0].steps"), "Crab_on_update main.game:24");
        assert_eq!(writer(rom, "actors[1].steps"), "Bat_on_update other.game:9");
        // The engine makes this write.
        assert_eq!(writer(rom, "actors[0].depth"), "Crab_on_update main.game:26");
    }
}

#[test]
fn a_breakpoint_stops_once_and_only_for_its_own_script() {
    let mut editor = Editor::launch(&SHARED);
    for (file, line, name, stride) in [("main.game", 24, "Crab", 1), ("other.game", 8, "Bat", 2)] {
        editor.break_at(file, &[line]);
        let place = format!("{name}_on_update {file}:{line}");
        assert_eq!(editor.go("continue"), place);
        let steps: i32 = editor.value("steps").parse().unwrap();
        assert_eq!(editor.go("continue"), place);
        assert_eq!(editor.value("steps"), (steps + stride).to_string());
        assert_eq!(editor.go("reverseContinue"), place);
        assert_eq!(editor.value("steps"), steps.to_string());
        editor.break_at(file, &[]);
    }
    for name in ["Crab_on_update", "Bat_on_update"] {
        editor.ask("setFunctionBreakpoints", json!({"breakpoints": [{"name": name}]}));
        assert!((0..3).all(|_| editor.go("continue").starts_with(name)));
    }
}

#[test]
fn steps_stay_in_the_scripts() {
    let mut editor = Editor::launch(&DEBUG);
    editor.break_at("main.game", &[41]);
    editor.go("continue");
    editor.break_at("main.game", &[]);
    assert_eq!(editor.lines("next", 4), "42 43 44 45");
    assert_eq!(editor.lines("stepBack", 3), "44 43 42");
    assert_eq!(editor.lines("stepIn", 3), "15 16 17");
    assert_eq!([editor.value("amount"), editor.value("doubled")], ["7", "14"]);
    assert_eq!(editor.lines("stepOut", 1), "43");
    let scope = editor.ask("scopes", json!({"frameId": 1}))["scopes"][0].clone();
    let locals =
        editor.ask("variables", json!({"variablesReference": scope["variablesReference"]}));
    let local = |it: &Value| format!("{}={}", it["name"], it["value"]).replace('"', "");
    let locals: Vec<_> = locals["variables"].as_array().unwrap().iter().map(local).collect();
    assert_eq!(locals[1..], ["half=0.5", "script=14"]);
}

#[test]
fn events_are_stepped_through_both_ways() {
    for rom in [&*SHARED, &*DEBUG] {
        let mut editor = Editor::launch(rom);
        editor.break_at("main.game", &[24]);
        editor.go("continue");
        editor.break_at("main.game", &[]);
        assert_eq!(editor.lines("nextEvent", 4), "25 4 8 13");
        assert_eq!(editor.lines("previousEvent", 5), "8 4 25 24 22");
    }
    let listed = DEBUG.megascope("inspect", &["--frame", "30", "--events"]);
    let event = listed.lines().position(|line| line.ends_with("other.game:8")).unwrap() + 1;
    let at_event = ["--frame", "30", "--event", &event.to_string(), "--eval", "stride"];
    assert_eq!(DEBUG.megascope("inspect", &at_event), "2\n");
}

#[test]
fn the_parts_of_long_shared_scripts_count_as_those_scripts() {
    let actor = |name: &str, step: u32, gap: &str| {
        let events: String =
            (0..150).map(|it| format!("when mood == {it} {{ sum += {step} }}\n{gap}")).collect();
        format!("actor {name} {{ var mood = 100; var sum = 0\non update {{\n{events}}} }}\n")
    };
    let main = actor("Ant", 1, "")
        + "scene room { place Ant; place Bee }\ngame \"Long\" { first scene room }";
    let rom = build("debugging_long", &main, &actor("Bee", 2, "\n"), &[]);
    assert!(String::from_utf8(rom.read("game.h")).unwrap().contains("Ant_on_update_part_2"));
    assert_eq!(writer(&rom, "actors[0].sum"), "Ant_on_update main.game:103");
    assert_eq!(writer(&rom, "actors[1].sum"), "Bee_on_update other.game:203");
    let mut editor = Editor::launch(&rom);
    editor.break_at("other.game", &[3]);
    editor.go("continue");
    let expected: Vec<_> = (1..60).map(|event| (3 + 2 * event).to_string()).collect();
    assert_eq!(editor.lines("next", 59), expected.join(" "));
}

#[test]
fn tables_speak_the_scripts_words() {
    let frame = &SHARED.frames(30, 30)[0];
    let conditions = rows(frame, "conditions", &["name", "source", "condition", "holds"]);
    for expected in [
        "the scene main.game:43 script == 14 true, the scene main.game:43 half > 1 false",
        "Crab main.game:24 steps >= 0 true, Crab main.game:25 steps > 1000 false",
        "Bat other.game:8 steps >= 0 true, Bat other.game:13 steps > 2000 false",
    ] {
        assert!(conditions.contains(expected), "{conditions}");
    }
    let components = rows(frame, "components", &["name", "component", "active", "FRAME"]);
    assert_eq!(components, "Sign blink true true, Sign idle false false");
    assert_eq!(rows(frame, "waiting_scripts", &["name", "source"]), "Sign on start main.game:36");
    let variables = ["name", "type", "key", "order", "type2", "engine_type"];
    assert!(rows(frame, "actors", &variables).ends_with("post 3 4 5 3 Sign"));
    assert_eq!(SHARED.eval(30, "actors[2].key + actors[0].gravity"), "4");
    assert!(frame["notes"].to_string().contains("paused 7"));
}

#[test]
fn variables_have_their_own_names_or_a_warning() {
    let names = "paused camera_x scenes reset dma waiting music speech_text timers scope default";
    let is_own = |(value, name)| format!("{name} == {value}");
    let all: Vec<_> = (7..).zip(names.split(' ')).map(is_own).collect();
    assert_eq!(SHARED.eval(30, &(all.join(" && ") + " && paused2 == 7 && actors2 == 18")), "1");
    assert_eq!(SHARED.eval(30, "greeting"), "hello");
    assert_eq!(writer(&SHARED, "paused"), "room_on_update main.game:44");
    let set = ["--frame", "30", "--set", "paused=20@20", "--eval", "paused2"];
    assert_eq!(SHARED.megascope("inspect", &set), "20\n");
    assert!(SHARED.said.contains("the debugger has another `actors`, and calls this `actors2`"));
    assert_eq!(SHARED.said.matches("the debugger").count(), 1);
}

#[test]
fn a_finding_names_the_script_that_made_the_mistake() {
    let actor = |name: &str, x: u32| {
        let mistake = "c { self->vx = self->parent->y; }";
        format!("actor {name} {{ on update {{\nwhen x == {x} {{ {mistake} }}\n}} }}\n")
    };
    let rest = "scene room { place Ant; place Bee }\ngame \"Null\" { first scene room }";
    let rom = build("debugging_check", &(actor("Ant", 1) + rest), &actor("Bee", 0), &[]);
    let check = megascope().args(["check", "--frames=30"]).arg(rom.folder.join("rom.bin")).output();
    let found = text(&check.unwrap().stdout);
    assert!(rom.said.contains("2 scripts in 1 function"), "{}", rom.said);
    assert!(found.starts_with("other.game:2: ") && found.contains("in Bee_on_update"), "{found}");
}
