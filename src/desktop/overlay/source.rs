//! The game's source files, where they can be found.

use crate::desktop::theme;
use crate::inspector::Inspector;
use crate::symbols::code_map::FileId;
use crate::text_file;
use egui::{Label, RichText, Ui};
use std::collections::HashMap;

const LARGEST_FILE: u64 = 4 << 20;
const LINES_AROUND: u32 = 2;

#[derive(Default)]
pub(super) struct SourceFiles(HashMap<String, Option<String>>);

pub(super) fn read_file(inspector: &Inspector, file: FileId) -> Option<String> {
    text_file::read(&inspector.game().find_source(file)?, LARGEST_FILE).ok()
}

impl SourceFiles {
    pub fn show_around(&mut self, ui: &mut Ui, inspector: &Inspector, name: &str, line: u32) {
        let read = || read_file(inspector, inspector.symbols().lines.named(name)?);
        let Some(text) = self.0.entry(name.into()).or_insert_with(read) else {
            return;
        };
        egui::Frame::NONE.fill(theme::WELL).inner_margin(6).corner_radius(3).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            let numbered = (1..=line.saturating_add(LINES_AROUND)).zip(text.lines());
            for (number, code) in numbered.skip(line.saturating_sub(LINES_AROUND + 1) as usize) {
                let text = RichText::new(format!("{number:>4}  {code}")).monospace();
                let text = if number == line {
                    text.strong().background_color(ui.visuals().selection.bg_fill)
                } else {
                    text.weak()
                };
                ui.add(Label::new(text).extend().selectable(true));
            }
        });
    }
}
