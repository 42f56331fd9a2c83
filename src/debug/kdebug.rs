//! The log and timers of Gens KMod, which games reach through VDP registers that do not exist.

use crate::console::clock::{M68K_DIVIDER, MasterClock};
use crate::console::description::{Checked, Description, Reader, optional};
use crate::text_file;
use serde::{Deserialize, Serialize};

const CONTROL: u8 = 0x1D;
const MESSAGE: u8 = 0x1E;
const TIMER: u8 = 0x1F;
const LONGEST_LINE: usize = 1024;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct KDebug {
    line: Vec<u8>,
    timer_start: Option<MasterClock>,
    bracket_start: Option<MasterClock>,
}

pub(super) enum Output {
    Line(String),
    Halt,
}

impl KDebug {
    pub fn write(&mut self, register: u8, value: u8, now: MasterClock) -> Option<Output> {
        let elapsed = |name: &str, start: Option<MasterClock>| {
            Some(Output::Line(format!("{name}: {} cycles", (now - start?) / M68K_DIVIDER)))
        };
        match (register, value) {
            (CONTROL, 0) => return Some(Output::Halt),
            (MESSAGE, 0 | b'\n') => return self.end_line(),
            (MESSAGE, _) => {
                // Control characters must not reach a terminal.
                self.line.push(if value.is_ascii_control() { b' ' } else { value });
                if self.line.len() >= LONGEST_LINE {
                    return self.end_line();
                }
            }
            (TIMER, 0x80) => self.timer_start = Some(now),
            (TIMER, 0x40) => return elapsed("timer", self.timer_start.take()),
            (TIMER, 0xC0) => self.bracket_start = Some(now),
            (TIMER, 0x00) => return elapsed("profile", self.bracket_start.take()),
            _ => {}
        }
        None
    }

    pub fn describe(&self) -> Description {
        Description::new()
            .with("line", &self.line[..])
            .with("timer_started_at", optional(self.timer_start))
            .with("profile_started_at", optional(self.bracket_start))
    }

    pub fn from_description(from: &Reader, now: MasterClock) -> Checked<Self> {
        Ok(Self {
            line: from.key("line").bytes(0..=LONGEST_LINE)?.to_vec(),
            timer_start: from.key("timer_started_at").optional(|it| it.moment(now))?,
            bracket_start: from.key("profile_started_at").optional(|it| it.moment(now))?,
        })
    }

    fn end_line(&mut self) -> Option<Output> {
        let text = text_file::decode(&std::mem::take(&mut self.line));
        (!text.is_empty()).then(|| Output::Line(text.replace(char::is_control, " ")))
    }
}
