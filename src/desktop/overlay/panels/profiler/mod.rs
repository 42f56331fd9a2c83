//! Exact cycles over a range of frames: by function, by line, and as a flame graph.

mod flame;

use super::{Panel, Request, choice, clickable, grouped, hint, long_list};
use crate::desktop::overlay::View;
use crate::desktop::overlay::naming::routine_named;
use crate::desktop::theme;
use crate::inspector::profiler::{self, Cost, CycleProfile};
use crate::inspector::{Cpu, Inspector};
use crate::symbols::Symbols;
use egui::{DragValue, RichText, Ui};
use std::sync::Arc;

/// Measuring replays the frames, and the window waits for it.
const MOST_FRAMES: u64 = 600;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Functions,
    Lines,
    Flames,
}

pub(super) struct Profiler {
    cpu: Cpu,
    frames: u64,
    mode: Mode,
    /// With the count of loads when it was taken, since another build voids it.
    profile: Option<(u64, CycleProfile)>,
    /// Those whose names are in the profile.
    symbols: Arc<Symbols>,
    flames: flame::FlameGraph,
}

impl Default for Profiler {
    fn default() -> Self {
        Self {
            cpu: Cpu::M68k,
            frames: 60,
            mode: Mode::Functions,
            profile: None,
            symbols: Arc::default(),
            flames: Default::default(),
        }
    }
}

impl Profiler {
    /// A new name may split a routine's cycles, so the frames are measured again.
    fn take_new_names(&mut self, inspector: &Inspector) {
        let old = std::mem::replace(&mut self.symbols, inspector.game().symbols.clone());
        if !Arc::ptr_eq(&old, &self.symbols)
            && let Some((_, profile)) = &mut self.profile
            && let Ok(again) =
                profiler::Profiler::replay(profile.cpu, &inspector.play, profile.frames.clone())
        {
            *profile = again;
            self.flames = Default::default();
        }
    }
}

impl Panel for Profiler {
    fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let build = view.game.loads();
        self.profile.take_if(|profile| profile.0 != build);
        self.take_new_names(view.game.inspector());
        ui.horizontal_wrapped(|ui| {
            let is_other_cpu = choice(ui, &mut self.cpu, [(Cpu::M68k, "68000"), (Cpu::Z80, "Z80")]);
            if ui.button("Measure").clicked() || is_other_cpu && self.profile.is_some() {
                let inspector = view.game.inspector();
                let kept = view.game.inspector().play.frames();
                let end = kept.end.min(view.game.frame() + 1);
                let measured = profiler::Profiler::replay(
                    self.cpu,
                    &inspector.play,
                    end.saturating_sub(self.frames).max(kept.start)..end,
                );
                self.profile = view.notices.report(measured).map(|profile| (build, profile));
                self.flames = Default::default();
            }
            ui.add(DragValue::new(&mut self.frames).range(1..=MOST_FRAMES));
            ui.label("frames, up to this one");
            ui.separator();
            let modes = [
                (Mode::Functions, "Functions"),
                (Mode::Lines, if self.cpu == Cpu::Z80 { "Instructions" } else { "Lines" }),
                (Mode::Flames, "Flame graph"),
            ];
            choice(ui, &mut self.mode, modes);
        });
        let Some((_, profile)) = &self.profile else {
            return hint(ui, "This counts every cycle of frames that have been played.");
        };
        let first = profile.frames.start;
        let last = profile.frames.end.saturating_sub(1);
        let total = profile.total;
        ui.label(format!(
            "Frames {first} to {last}: {} cycles. {}",
            grouped(total.total()),
            parts(total)
        ));
        match self.mode {
            Mode::Flames => self.flames.show(ui, &profile.tree),
            mode => show_table(ui, view, profile, mode),
        }
    }
}

/// A kind of stall that never happened is left out.
fn parts(cost: Cost) -> String {
    let stalls =
        [(cost.dma, "stalled by DMA"), (cost.z80, "stalled by the Z80"), (cost.held, "held")];
    let stalls = stalls.into_iter().filter(|(cycles, _)| *cycles > 0);
    let all = [(cost.running, "running"), (cost.waiting, "waiting")].into_iter().chain(stalls);
    all.map(|(cycles, word)| format!("{} {word}", grouped(cycles))).collect::<Vec<_>>().join(", ")
}

fn show_table(ui: &mut Ui, view: &mut View, profile: &CycleProfile, mode: Mode) {
    let columns = |cells: [String; 6], name: &str| {
        let [share, running, stalled, waiting, inclusive, calls] = cells;
        let more =
            if mode == Mode::Lines { String::new() } else { format!("{inclusive:>13}{calls:>8}") };
        format!("{share:>6}{running:>11}{stalled:>10}{waiting:>11}{more}  {name}")
    };
    let heads =
        ["busy", "running", "stalled", "waiting", "with callees", "calls"].map(String::from);
    ui.add(egui::Label::new(RichText::new(columns(heads, "")).monospace().weak()).truncate());
    let count = match mode {
        Mode::Lines => profile.lines.len() + profile.instructions.len(),
        _ => profile.functions.len(),
    };
    long_list(ui, count, None, |ui, index| {
        let (name, own, inclusive, calls, address) = if mode == Mode::Lines
            && profile.cpu == Cpu::Z80
        {
            let it = &profile.instructions[index];
            let address = Cpu::Z80.symbol_address(it.pc.into());
            (format!("{:04X} in {}", it.pc, it.function), it.own, 0, 0, Some(address))
        } else if mode == Mode::Lines {
            let line = &profile.lines[index];
            let file = line.file.rsplit('/').next().unwrap_or_default();
            (format!("{file}:{} in {}", line.line, line.function), line.own, 0, 0, Some(line.pc))
        } else {
            let function = &profile.functions[index];
            let hottest = profile.lines.iter().find(|line| line.function == function.name);
            let of_z80 = profile.instructions.iter().find(|it| it.function == function.name);
            let start = of_z80.map(|it| Cpu::Z80.symbol_address(it.pc.into()));
            let start = start.or_else(|| routine_named(view.game.inspector(), &function.name));
            let address = hottest.map(|line| line.pc).or(start);
            (
                function.name.to_string(),
                function.own,
                function.inclusive.busy(),
                function.calls,
                address,
            )
        };
        let share = own.busy() as f32 / profile.total.busy().max(1) as f32;
        let [running, stalled, waiting, inclusive, calls] =
            [own.running, own.stalled(), own.waiting, inclusive, calls].map(grouped);
        let cells = [format!("{:.1}%", 100.0 * share), running, stalled, waiting, inclusive, calls];
        let row = clickable(ui, columns(cells, &name));
        let bar = row.rect.with_max_x(row.rect.left() + share * ui.clip_rect().width());
        ui.painter().rect_filled(bar, 0.0, theme::ACCENT.gamma_multiply(0.15));
        if mode == Mode::Functions {
            row.context_menu(|ui| view.routine_menu(ui, &name));
        }
        if row.on_hover_text(parts(own)).clicked() && address.is_some() {
            view.shared.requests.push(Request::ShowCode(address));
        }
    });
}
