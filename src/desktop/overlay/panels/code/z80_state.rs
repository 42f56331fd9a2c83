//! The Z80's call stack and registers.

use super::state::{section, show_assignment, show_column, show_flags};
use crate::console::address::Address;
use crate::console::z80::Z80Register;
use crate::desktop::overlay::View;
use crate::desktop::overlay::cached::Cached;
use crate::desktop::overlay::panels::clickable;
use crate::desktop::theme;
use crate::engine::stack::StackEntry;
use crate::inspector::Cpu;
use crate::inspector::study::operand_values::z80_flags;
use egui::{RichText, Ui};

#[derive(Default)]
pub(super) struct Z80StateView {
    assignment: String,
    stack: Cached<u64, Vec<StackEntry>>,
    /// The last two sets of registers seen, with the revision of the game that gave the later.
    seen: (u64, Vec<u16>, Vec<u16>),
}

impl Z80StateView {
    /// Returns the place of the call that was clicked.
    pub fn show(&mut self, ui: &mut Ui, view: &mut View) -> Option<Address> {
        show_assignment(ui, view, &mut self.assignment, "$z80_a = 5", 0);
        let mut chosen = None;
        show_column(ui, |ui| {
            section("Call stack").show_unindented(ui, |ui| chosen = self.show_stack(ui, view));
            section("Registers").show_unindented(ui, |ui| self.show_registers(ui, view));
        });
        chosen
    }

    /// Finding the calls replays some frames, which is too slow for every frame of a running game.
    fn show_stack(&mut self, ui: &mut Ui, view: &View) -> Option<Address> {
        if !view.game.is_paused {
            ui.weak("Pause to see it.");
            return None;
        }
        let stack = self.stack.get(view.game.revision(), || view.game.inspector().z80_stack());
        let mut chosen = None;
        for entry in stack.iter() {
            let text = format!("{} at {:04X}", entry.function, Cpu::of_code_at(entry.pc).1);
            chosen = chosen.or(clickable(ui, RichText::new(text)).clicked().then_some(entry.pc));
        }
        chosen
    }

    fn show_registers(&mut self, ui: &mut Ui, view: &View) {
        let side = &view.game.console().hardware().z80;
        let registers: Vec<_> = Z80Register::all().collect();
        let values: Vec<_> = registers.iter().map(|register| register.read(&side.cpu)).collect();
        if self.seen.0 != view.game.revision() {
            self.seen = (view.game.revision(), values.clone(), std::mem::take(&mut self.seen.1));
        }
        show_flags(ui, &z80_flags(side.cpu.f), if side.cpu.iff1 { "ei" } else { "di" });
        for first in (0..registers.len()).step_by(2) {
            ui.horizontal(|ui| {
                for index in [first, first + 1] {
                    let has_changed = self.seen.2.get(index).is_some_and(|it| *it != values[index]);
                    let color = if has_changed { theme::CHANGED } else { theme::TEXT };
                    let text = format!("{:<3} {:04X}", registers[index].name(), values[index]);
                    ui.label(RichText::new(text).monospace().color(color));
                }
            });
        }
        ui.monospace(format!("bank {}", Address::new(u32::from(side.bank) << 15)));
        ui.weak(match (side.in_reset, side.bus_requested, side.cpu.is_halted()) {
            (true, ..) => "It is in reset.",
            (_, true, _) => "The 68000 holds its bus.",
            (.., true) => "It is halted.",
            _ => "It is running.",
        });
    }
}
