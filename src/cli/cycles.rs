//! `cycles`: where a processor's time goes.

use super::Verdict;
use super::narrator::{Narrator, conclude};
use super::options::{PlayOptions, last_frame};
use crate::inspector::Cpu;
use crate::inspector::profiler::Profiler;
use crate::inspector::profiler::{CallNode, Cost, CycleProfile};
use crate::terminal;
use anyhow::{Result, ensure};
use std::io::{self, Write};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  megascope cycles game.bin --frame 600 --to 659
  megascope cycles game.bin --frame 600 --to 659 --cpu z80
  megascope cycles game.bin --frame 600 --lines --top 10
  megascope cycles game.bin --frame 600 --to 659 --folded > stacks.txt";

/// Count the 68000's or the Z80's cycles by function or by line
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Cycles {
    /// A ROM, an ELF, a zip or an SGDK project's folder [default: the built-in demo]
    rom: Option<PathBuf>,
    /// The first frame to count
    #[arg(long, value_name = "N")]
    frame: u64,
    /// The last [default: the first]
    #[arg(long, value_name = "M")]
    to: Option<u64>,
    /// The processor whose cycles are counted
    #[arg(long, ignore_case = true, default_value = "m68000")]
    cpu: CpuName,
    /// List source lines instead of functions, or for the Z80, instructions
    #[arg(long, group = "form")]
    lines: bool,
    /// Print the call tree as folded stacks, for a flame graph
    #[arg(long, group = "form")]
    folded: bool,
    /// Print the functions, the lines and the call tree as one JSON object
    #[arg(long, group = "form")]
    json: bool,
    /// The rows in the table
    #[arg(long, value_name = "N", default_value_t = 30)]
    top: usize,
    #[command(flatten)]
    options: PlayOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum CpuName {
    #[value(alias = "68000", alias = "68k", alias = "m68k")]
    M68000,
    Z80,
}

impl Cycles {
    pub fn run(self) -> Result<Verdict> {
        let last = last_frame(self.frame, self.to)?;
        let mut inspector = self.options.inspector_for(self.rom.as_deref(), self.frame, None)?;
        let first = inspector.play.moment().frame;
        ensure!(
            self.frame >= first,
            "frame {} ended before this state was saved; count from frame {first}",
            self.frame
        );
        let cpu = match self.cpu {
            CpuName::M68000 => Cpu::M68k,
            CpuName::Z80 => Cpu::Z80,
        };
        ensure!(
            !self.lines || cpu == Cpu::Z80 || !inspector.symbols().lines.rows().is_empty(),
            "{}: this ROM has no line numbers; build it with -g, or leave out --lines",
            inspector.game().name()
        );
        let mut narrator = Narrator::new(&inspector, last);
        if let Some(before) = self.frame.checked_sub(1) {
            narrator.run_through(&mut inspector, before);
        }
        let mut profiler = Profiler::start(cpu, &inspector.play);
        for _ in inspector.play.moment().frame..=last {
            profiler.run_frame(&mut inspector);
            narrator.frame_ended(&mut inspector);
        }
        let profile = profiler.finish(&inspector.play);
        conclude(&mut inspector)?;
        let out = &mut terminal::output();
        match self {
            Self { json: true, .. } => writeln!(out, "{}", serde_json::to_string(&profile)?)?,
            Self { folded: true, .. } => write_folded(out, "", &profile.tree)?,
            _ => self.write_table(out, &profile)?,
        }
        Ok(Verdict::Success)
    }

    fn write_table(&self, out: &mut impl Write, profile: &CycleProfile) -> io::Result<()> {
        let total = profile.total;
        let frames = &profile.frames;
        let Cost { running, waiting, dma, z80, held } = total;
        let (stalls, headings) = match profile.cpu {
            Cpu::M68k => (
                format!("{dma} stalled by DMA + {z80} by the Z80"),
                "of busy    running       DMA      Z80    waiting",
            ),
            Cpu::Z80 => (format!("{held} held"), "of busy    running      held    waiting"),
        };
        writeln!(
            out,
            "frames {} to {}: {} cycles = {running} running + {waiting} waiting + {stalls}\n",
            frames.start,
            frames.end - 1,
            total.total()
        )?;
        let columns = |own: Cost| {
            let share = 100.0 * own.busy() as f64 / total.busy().max(1) as f64;
            let stalls = match profile.cpu {
                Cpu::M68k => format!("{:>9} {:>8}", own.dma, own.z80),
                Cpu::Z80 => format!("{:>9}", own.held),
            };
            format!("{share:>6.1}% {:>10} {stalls} {:>10}", own.running, own.waiting)
        };
        if self.lines && profile.cpu == Cpu::Z80 {
            writeln!(out, "{headings}  instruction")?;
            return profile.instructions.iter().take(self.top).try_for_each(|it| {
                writeln!(out, "{}  0x{:04X} in {}", columns(it.own), it.pc, it.function)
            });
        }
        if self.lines {
            writeln!(out, "{headings}  line")?;
            return profile.lines.iter().take(self.top).try_for_each(|line| {
                writeln!(
                    out,
                    "{}  {}:{} in {}",
                    columns(line.own),
                    line.file,
                    line.line,
                    line.function
                )
            });
        }
        writeln!(out, "{headings}  busy with callees    calls  function")?;
        profile.functions.iter().take(self.top).try_for_each(|function| {
            let own = columns(function.own);
            let all = function.inclusive.busy();
            writeln!(out, "{own} {all:>18} {:>8}  {}", function.calls, function.name)
        })
    }
}

fn write_folded(out: &mut impl Write, callers: &str, nodes: &[CallNode]) -> io::Result<()> {
    for node in nodes {
        let path = format!("{callers}{}", node.name.replace([';', '\n', '\r'], "_"));
        let Cost { running, waiting, dma, z80, held } = node.own;
        for (leaf, cycles) in [
            ("", running),
            (";(waiting)", waiting),
            (";(DMA)", dma),
            (";(Z80)", z80),
            (";(held)", held),
        ] {
            if cycles > 0 {
                writeln!(out, "{path}{leaf} {cycles}")?;
            }
        }
        write_folded(out, &format!("{path};"), &node.children)?;
    }
    Ok(())
}
