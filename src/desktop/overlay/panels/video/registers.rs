//! The VDP's registers, each with what its value means.

use super::vdp;
use crate::debug::provenance::Storage;
use crate::desktop::overlay::View;
use crate::desktop::overlay::panels::{Panel, clickable, long_list};
use crate::desktop::theme;
use crate::inspector::viewers::register_words::describe;
use egui::{RichText, Ui};

#[derive(Default)]
pub(in crate::desktop::overlay::panels) struct Registers {
    /// The last two sets of values seen, with the revision of the game that gave the later.
    seen: (u64, Vec<u8>, Vec<u8>),
}

impl Panel for Registers {
    fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let registers = vdp(view).registers.clone();
        if self.seen.0 != view.game.revision() {
            let former = std::mem::take(&mut self.seen.1);
            self.seen = (view.game.revision(), registers.values.to_vec(), former);
        }
        long_list(ui, registers.values.len(), None, |ui, number| {
            let (name, meaning) = describe(&registers, number);
            let value = registers.values[number];
            let has_changed = self.seen.2.get(number).is_some_and(|former| *former != value);
            let text = RichText::new(format!("{number:>2}  {value:02X}  {name:<15} {meaning}"));
            let text = if has_changed { text.color(theme::CHANGED) } else { text };
            if clickable(ui, text).on_hover_text("Click to ask why").clicked() {
                let name = format!("VDP register {number} ({name})");
                view.ask_why(name, Storage::VdpRegister(number as u8));
            }
        });
    }
}
