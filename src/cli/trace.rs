//! `trace`: the timeline of some frames, in the Chrome trace format that Perfetto opens.

use super::Verdict;
use super::narrator::{Narrator, conclude};
use super::options::{PlayOptions, last_frame};
use super::output::{self, Streamed};
use crate::console::clock::TICKS_PER_LINE;
use crate::engine::phases::{Phase, PhaseKind};
use crate::files::FileKind;
use crate::inspector::reports::FrameReport;
use crate::quitting;
use anyhow::Result;
use serde_json::{Value, json};
use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Example:
  megascope trace game.bin --frame 600 --to 659 -o trace.json

Open the file at https://ui.perfetto.dev.";

/// Write frames' phases, interrupts, DMA and waits for Perfetto
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Trace {
    /// A ROM, an ELF, a zip or an SGDK project's folder [default: the built-in demo]
    rom: Option<PathBuf>,
    /// The first frame
    #[arg(long, value_name = "N")]
    frame: u64,
    /// The last frame [default: the first]
    #[arg(long, value_name = "M")]
    to: Option<u64>,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    options: PlayOptions,
}

#[derive(Clone, Copy)]
enum Track {
    Frames = 1,
    MainLoop,
    Interrupts,
    Task,
    Waiting,
    Dma,
    Z80Bus,
}

const TRACKS: [(Track, &str); 7] = [
    (Track::Frames, "Frames"),
    (Track::MainLoop, "Main loop"),
    (Track::Interrupts, "Interrupts"),
    (Track::Task, "User task"),
    (Track::Waiting, "Waiting"),
    (Track::Dma, "DMA"),
    (Track::Z80Bus, "Z80 bus held"),
];

impl Trace {
    pub fn run(self) -> Result<Verdict> {
        let last = last_frame(self.frame, self.to)?;
        let mut inspector = self.options.inspector_for(self.rom.as_deref(), self.frame, None)?;
        self.options.destinations(&[inspector.game()]).add(&self.output, FileKind::Other)?;
        let (file, out) = Streamed::create(&self.output)?;
        let hertz = inspector.console().model().region.master_clock_hz().into();
        let mut writer = TraceWriter { out, hertz, frame_start: 0 };
        let mut narrator = Narrator::new(&inspector, last);
        let written = writer.begin(&inspector.game().title()).and_then(|()| {
            loop {
                if inspector.play.shown_frame() >= Some(self.frame) {
                    writer.frame(&inspector.report())?;
                }
                if inspector.play.moment().frame > last || quitting::is_asked() {
                    break;
                }
                narrator.run_frame(&mut inspector);
            }
            writeln!(writer.out, "\n]}}")?;
            writer.out.flush()
        });
        written.map_err(|cause| output::cannot_write(&self.output, cause))?;
        file.finish()?;
        conclude(&mut inspector).map(|()| Verdict::Success)
    }
}

struct TraceWriter<W> {
    out: W,
    hertz: f64,
    frame_start: u64,
}

impl<W: Write> TraceWriter<W> {
    fn begin(&mut self, title: &str) -> io::Result<()> {
        let process = json!({"ph": "M", "pid": 1, "name": "process_name", "args": {"name": title}});
        write!(self.out, "{{\"traceEvents\": [\n{process}")?;
        TRACKS.into_iter().try_for_each(|(track, name)| {
            self.event(track, json!({"ph": "M", "name": "thread_name", "args": {"name": name}}))
        })
    }

    fn event(&mut self, track: Track, mut event: Value) -> io::Result<()> {
        event["pid"] = 1.into();
        event["tid"] = (track as u8).into();
        write!(self.out, ",\n{event}")
    }

    /// In eighths, which are exact both in binary and in nanoseconds, so that slices nest.
    fn microseconds(&self, tick: u32) -> f64 {
        ((self.frame_start + u64::from(tick)) as f64 * 8e6 / self.hertz).round() / 8.0
    }

    fn slice(
        &mut self,
        track: Track,
        name: &str,
        ticks: &Range<u32>,
        details: Value,
    ) -> io::Result<()> {
        let start = self.microseconds(ticks.start);
        let end = self.microseconds(ticks.end);
        self.event(
            track,
            json!({"ph": "X", "name": name, "ts": start, "dur": end - start, "args": details}),
        )
    }

    fn frame(&mut self, report: &FrameReport) -> io::Result<()> {
        self.frame_start = report.start.0;
        let timeline = &report.timeline;
        let timing = report.timing;
        let start = self.microseconds(0);
        let name = format!("frame {}{}", report.frame, if timing.lag { " (lag)" } else { "" });
        self.slice(
            Track::Frames,
            &name,
            &(0..timeline.ticks),
            json!({"timing": timing, "scene": report.scene}),
        )?;
        for (name, value) in [("busy cycles", timing.busy_cycles), ("DMA bytes", timing.dma_bytes)]
        {
            self.event(
                Track::Frames,
                json!({"ph": "C", "name": name, "ts": start, "args": {"value": value}}),
            )?;
        }
        let of_kind = |wanted: fn(PhaseKind) -> bool| {
            report.phases.iter().filter(move |phase| wanted(phase.kind))
        };
        self.phases(Track::MainLoop, &mut of_kind(|kind| !kind.preempts()), 0..timeline.ticks)?;
        self.phases(Track::Task, &mut of_kind(|kind| kind == PhaseKind::Task), 0..timeline.ticks)?;
        // One interrupt may lie within another.
        for interrupt in of_kind(|kind| kind == PhaseKind::Interrupt) {
            self.phases(Track::Interrupts, &mut [interrupt].into_iter(), 0..timeline.ticks)?;
        }
        for (track, name, stretches) in [
            (Track::Waiting, "waiting", &timeline.waits),
            (Track::Dma, "DMA", &timeline.dma),
            (Track::Z80Bus, "Z80 bus held", &timeline.z80_holds),
        ] {
            stretches
                .iter()
                .try_for_each(|stretch| self.slice(track, name, &stretch.ticks, json!(stretch)))?;
        }
        let lines = timeline.ticks / TICKS_PER_LINE as u32;
        report.notes.iter().try_for_each(|note| {
            let line = (u32::from(note.scanline) + lines)
                .saturating_sub(timeline.first_line.into())
                % lines.max(1);
            let time = self.microseconds(line * TICKS_PER_LINE as u32);
            self.event(
                Track::Frames,
                json!({"ph": "i", "name": note.text, "cat": note.kind, "ts": time}),
            )
        })
    }

    /// Inlined phases can overlap a little, which a track does not allow. The main loop's own time
    /// is a slice between each two calls.
    fn phases(
        &mut self,
        track: Track,
        phases: &mut dyn Iterator<Item = &Phase>,
        mut room: Range<u32>,
    ) -> io::Result<()> {
        let mut slices = Vec::new();
        for phase in phases {
            slices.extend(phase.drawn_stretches().into_iter().map(|stretch| (phase, stretch)));
        }
        slices.sort_by_key(|(_, stretch)| stretch.ticks.start);
        for (phase, stretch) in slices {
            let fit = |tick: u32| tick.clamp(room.start, room.end);
            let ticks = fit(stretch.ticks.start)..fit(stretch.ticks.end);
            self.slice(track, &phase.label(), &ticks, json!(stretch))?;
            room.start = ticks.end;
            self.phases(track, &mut phase.children.iter(), ticks)?;
        }
        Ok(())
    }
}
