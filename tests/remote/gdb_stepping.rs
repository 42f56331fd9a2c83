//! GDB on a program that interrupts keep cutting into: its reverse commands against its forward
//! ones, and what it makes of code that the linker dropped.

use super::gdb::Server;
use super::project_file;
use std::io::{BufRead, BufReader};

include!("../fixtures/stepping/build.rs");

/// The line of `turns++`.
const LOOP: &str = "program.c:57";
const PLACE: &str = r#"printf "at %x, stack %x, %d %d\n", $pc, $sp, turns, total"#;
const INTERRUPTS: &str = r#"printf "at %x, %d %d %d\n", $pc, turns, total, interrupts"#;

#[derive(Default)]
struct Script {
    commands: Vec<String>,
    /// The commands whose answers must be the same.
    pairs: Vec<(usize, usize)>,
}

impl Script {
    /// Returns the last one's number.
    fn add(&mut self, commands: &[&str]) -> usize {
        self.commands.extend(commands.iter().map(|&command| command.to_owned()));
        self.commands.len() - 1
    }

    fn there_and_back(&mut self, command: &str, count: usize, look: &str) {
        let before: Vec<_> = (0..count).map(|_| self.add(&[look, command]) - 1).collect();
        for earlier in before.into_iter().rev() {
            let later = self.add(&[&format!("reverse-{command}"), look]);
            self.pairs.push((earlier, later));
        }
    }

    fn check(&self, flags: &str) {
        let folder = tempfile::tempdir().unwrap();
        let elf = build_stepping_program(folder.path(), flags);
        let commands: Vec<_> = self.commands.iter().map(String::as_str).chain(["kill"]).collect();
        let (answers, errors) = Server::start(&elf).answers(Some(&elf), &commands);
        for &(earlier, later) in &self.pairs {
            let command = commands[later - 1];
            let shown = answers[later - 3..later].concat();
            assert!(answers[earlier].starts_with("at "), "{errors}");
            assert_eq!(answers[later], answers[earlier], "{flags}, {command} in\n{shown}{errors}");
        }
    }
}

#[test]
fn with_the_hooks_each_reverse_step_undoes_its_forward_step() {
    let mut random = fastrand::Rng::with_seed(13);
    for flags in ["-O0", "-O1"] {
        let mut script = Script::default();
        script.add(&[&format!("source {}", project_file("tools/gdb/reverse.gdb").display())]);
        for round in 0..8 {
            for command in ["next", "nexti", "stepi"] {
                script.add(&["delete", &format!("tbreak {LOOP} if turns > {}", 3 * round)]);
                // The breakpoint may be in the middle of its line.
                script.add(&["continue", "next"]);
                script.there_and_back(command, random.usize(3..10), PLACE);
            }
        }
        script.check(flags);
    }
}

#[test]
fn reverse_continue_stops_once_where_an_interrupt_came() {
    let mut script = Script::default();
    script.add(&["break *descend", "break *ends_in_a_call", "continue"]);
    script.there_and_back("continue", 120, INTERRUPTS);
    script.check("-O1");
}

#[test]
fn a_step_out_of_a_handler_can_be_undone() {
    let mut script = Script::default();
    // Its last two instructions restore the registers and return.
    script.add(&["tbreak *main - 6", "continue"]);
    script.there_and_back("stepi", 2, INTERRUPTS);
    script.check("-O1");
}

#[test]
fn dropped_code_over_kept_code_gets_a_warning_whose_cure_works() {
    let run = |flags: &str| {
        let folder = tempfile::tempdir().unwrap();
        let elf = build_stepping_program(folder.path(), flags);
        let mut server = Server::start(&elf);
        let commands = ["tbreak *shared", "continue", "backtrace 1", "kill"];
        let frame = server.answers(Some(&elf), &commands).0.remove(2);
        let mut warnings = BufReader::new(server.process.0.stderr.take().unwrap()).lines();
        (frame, warnings.next().map(Result::unwrap))
    };
    let warning = run("-O1 -Wl,--gc-sections").1.unwrap();
    assert!(warning.contains("`shared` for `unused`") && warning.contains("--gc-keep-exported"));
    let (frame, warning) = run("-O1 -Wl,--gc-keep-exported,--gc-sections");
    assert!(frame.starts_with("#0  shared (") && warning.is_none(), "{frame}");
}
