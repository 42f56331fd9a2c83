//! The game's source files, where they can be found.

use crate::console::address::Address;
use crate::desktop::theme;
use crate::engine::Inspector;
use crate::text_file;
use egui::{Label, RichText, Ui};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

const LARGEST_FILE: u64 = 4 << 20;
const LINES_AROUND: u32 = 2;

#[derive(Default)]
pub(super) struct SourceFiles(HashMap<String, Option<String>>);

/// A build made in a container or on another machine names folders that are not here, so the file
/// is also sought from each folder that holds the ROM.
fn read(inspector: &Inspector, name: &str, pc: Address) -> Option<String> {
    let lines = &inspector.symbols().lines;
    let compiled = lines.at(pc).map(|line| PathBuf::from(&lines.file(line.file).path));
    let rom = inspector.game().path.as_deref().and_then(|rom| std::path::absolute(rom).ok());
    let near_rom =
        rom.iter().flat_map(|rom| rom.ancestors().skip(1)).map(|folder| folder.join(name));
    let places = compiled.filter(|path| Path::is_absolute(path)).into_iter().chain(near_rom);
    places.filter(|path| path.is_file()).find_map(|path| text_file::read(&path, LARGEST_FILE).ok())
}

impl SourceFiles {
    /// `pc` is an instruction of that line.
    pub fn show_around(
        &mut self,
        ui: &mut Ui,
        inspector: &Inspector,
        name: &str,
        line: u32,
        pc: Address,
    ) {
        let Some(text) = self.0.entry(name.into()).or_insert_with(|| read(inspector, name, pc))
        else {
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
