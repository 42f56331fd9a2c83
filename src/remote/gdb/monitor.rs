//! GDB's `monitor` commands: what the console has and GDB has no words for.

use super::target::{Gone, Remote};
use super::{Debuggee, Point};
use crate::inspector::Inspector;
use crate::inspector::breakpoints::Breakpoint;
use crate::inspector::breakpoints::Trigger;
use crate::inspector::m68k::trace::last_instructions;
use crate::inspector::stepping::{Grain, Motion};
use anyhow::{Context, Result, bail};
use gdbstub::target::ext::monitor_cmd::{ConsoleOutput, MonitorCmd, outputln};

const MOST_TRACED: usize = 10_000;
const HELP: &str = "\
monitor time         the frame and the scanline
monitor bt           the call stack, through interrupt handlers too
monitor eval EXPR    one of Megascope's expressions, such as count(actors) or cram[1]
monitor break WHEN   stop at vint, hint, dma, scanline N, write FF0010..FF0020, write vdp[1], ...
monitor delete       remove all that `monitor break` has set
monitor back HOW     what one step back is: stepi, nexti, step or next
monitor event        make the next stepi or reverse-stepi a step to an event of a script
monitor trace N      the last N instructions";

fn run(command: &str, debuggee: &mut Debuggee, inspector: &mut Inspector) -> Result<String> {
    let (word, rest) = command.trim().split_once(' ').unwrap_or((command.trim(), ""));
    Ok(match word {
        "time" => {
            let console = inspector.console();
            format!("frame {}, scanline {}", console.frame(), console.scanline())
        }
        "bt" => inspector.stack().entries().iter().map(|entry| format!("{entry}\n")).collect(),
        "eval" => inspector.stack().evaluate(0, rest)?.value.to_string(),
        "break" => {
            let trigger = Trigger::parse(rest, &inspector.stack())?;
            let id =
                inspector.breakpoints.add(Breakpoint::new(trigger.clone()), &inspector.play)?;
            debuggee.points.push((Point::Monitor, id));
            format!("will stop at {trigger}")
        }
        "delete" => {
            debuggee.remove_points(inspector, |point| point == Point::Monitor);
            "deleted".into()
        }
        "back" => {
            debuggee.step_back = match rest.trim() {
                "stepi" => None,
                "nexti" => Some(Motion::Over(Grain::Instruction)),
                "step" => Some(Motion::Into(Grain::Line)),
                "next" => Some(Motion::Over(Grain::Line)),
                _ => bail!("write stepi, nexti, step or next after `back`"),
            };
            String::new()
        }
        "event" => {
            inspector.require_events()?;
            debuggee.next_step = Some(Motion::Event);
            String::new()
        }
        "trace" => {
            let count: usize = rest.trim().parse().context("write a number after `trace`")?;
            let entries = last_instructions(&inspector.play, count.min(MOST_TRACED));
            entries.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
        }
        _ => HELP.into(),
    })
}

impl MonitorCmd for Remote {
    fn handle_monitor_cmd(
        &mut self,
        command: &[u8],
        mut out: ConsoleOutput<'_>,
    ) -> Result<(), Gone> {
        let command = String::from_utf8_lossy(command).into_owned();
        let answer = self.ask(move |debuggee, inspector| run(&command, debuggee, inspector))?;
        for line in answer.unwrap_or_else(|error| error.to_string()).lines() {
            outputln!(out, "{line}");
            out.flush();
        }
        Ok(())
    }
}
