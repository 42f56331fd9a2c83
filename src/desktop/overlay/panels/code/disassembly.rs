//! The instructions around an address, of either processor, with their bytes, their operands' values
//! and the user's labels and comments.

use super::{ListingAction, Row};
use crate::console::address::Address;
use crate::desktop::overlay::View;
use crate::desktop::overlay::cached::Cached;
use crate::desktop::overlay::naming::name_or_address;
use crate::desktop::overlay::panels::{clickable, expression_line, long_list};
use crate::desktop::theme;
use crate::inspector::breakpoints::Trigger;
use crate::inspector::completion::Subject;
use crate::inspector::listing::CodeLine;
use crate::inspector::stepping::Motion;
use crate::inspector::study::operand_values::{addresses_in, operand_values};
use crate::inspector::{Cpu, Inspector};
use egui::{RichText, Ui};

const LINES_BEFORE: usize = 100;
const LINES: usize = 300;

#[derive(Default)]
pub(super) struct DisassemblyView {
    entry: String,
    centre: u32,
    /// Where the listing was before each target that was followed.
    way_back: Vec<u32>,
    /// Another line was chosen while the listing was being drawn.
    must_scroll: bool,
    hides_bytes: bool,
    /// By the game's revision and the centre.
    lines: Cached<(u64, Cpu, u32), Vec<Line>>,
}

enum Line {
    /// One line of the comment on an address.
    Comment(u32, String),
    Label(u32, String),
    /// With whether it is the first of its line of source.
    Instruction(CodeLine, bool),
}

impl Line {
    fn address(&self) -> u32 {
        match self {
            Self::Comment(address, _) | Self::Label(address, _) => *address,
            Self::Instruction(line, _) => line.address,
        }
    }
}

fn lines_around(inspector: &Inspector, cpu: Cpu, centre: u32) -> Vec<Line> {
    // Reading backwards is a guess, which must not hide the instruction at the centre.
    let listing = inspector.listing(cpu);
    let mut code = listing.lines(listing.address_before(centre, LINES_BEFORE), LINES_BEFORE);
    code.retain(|line| line.address < centre);
    code.extend(listing.lines(centre, LINES - LINES_BEFORE));
    let mut lines = Vec::new();
    let mut source = None;
    for line in code {
        let comments = line.comment.iter().flat_map(|comment| comment.lines());
        lines.extend(comments.map(|text| Line::Comment(line.address, format!("; {text}"))));
        lines.extend(line.label.iter().map(|name| Line::Label(line.address, format!("{name}:"))));
        let starts_source_line = std::mem::replace(&mut source, line.source) != line.source;
        lines.push(Line::Instruction(line, starts_source_line));
    }
    lines
}

/// The 68000's are in words. The column is as wide as all but the longest need.
fn bytes_text(cpu: Cpu, bytes: &[u8]) -> String {
    let (unit, width) = if cpu == Cpu::M68k { (2, 19) } else { (1, 11) };
    let hex = |unit: &[u8]| String::from_iter(unit.iter().map(|byte| format!("{byte:02X}")));
    let units: Vec<_> = bytes.chunks(unit).map(hex).collect();
    format!("{:<width$}", units.join(" "))
}

impl DisassemblyView {
    /// `pc` is the 68000's. In the Z80's listing, a `focus` that is not in its code stands for its own.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        view: &mut View,
        cpu: Cpu,
        [focus, pc]: [Address; 2],
        has_moved: bool,
    ) -> Option<ListingAction> {
        let z80_pc = view.game.console().hardware().z80.cpu.pc;
        let [focus, pc] = match cpu {
            Cpu::M68k => [focus.get(), pc.get()],
            Cpu::Z80 => [focus.on_z80_side().unwrap_or(z80_pc), z80_pc].map(u32::from),
        };
        if has_moved {
            self.go_to(focus);
            self.way_back.clear();
        }
        ui.horizontal(|ui| self.show_controls(ui, view));
        let centre = self.centre;
        let mut cache = std::mem::take(&mut self.lines);
        let key = (view.game.revision(), cpu, centre);
        let lines = cache.get(key, || lines_around(view.game.inspector(), cpu, centre));
        let centred = std::mem::take(&mut self.must_scroll)
            .then(|| lines.partition_point(|line| line.address() < centre));
        let mut action = None;
        long_list(ui, lines.len(), centred, |ui, index| match &lines[index] {
            Line::Comment(address, text) => show_note(
                ui,
                view,
                cpu.symbol_address(*address),
                RichText::new(text).color(theme::GOOD),
            ),
            Line::Label(address, text) => show_note(
                ui,
                view,
                cpu.symbol_address(*address),
                RichText::new(text).color(theme::ACCENT),
            ),
            Line::Instruction(line, starts_source_line) => {
                action = self
                    .show_instruction(ui, view, cpu, line, line.address == pc)
                    .or(action.take());
                if let Some(source) = line.source.filter(|_| *starts_source_line) {
                    let file = view.game.inspector().symbols().lines.file(source.file);
                    ui.weak(format!("{}:{}", file.name, source.line));
                }
            }
        });
        self.lines = cache;
        if self.must_scroll {
            ui.ctx().request_repaint();
        }
        action
    }

    fn go_to(&mut self, address: u32) {
        self.centre = address;
        self.must_scroll = true;
    }

    fn show_controls(&mut self, ui: &mut Ui, view: &mut View) {
        let mut shows_bytes = !self.hides_bytes;
        ui.checkbox(&mut shows_bytes, "Bytes");
        self.hides_bytes = !shows_bytes;
        if ui.add_enabled(!self.way_back.is_empty(), egui::Button::new("Return")).clicked()
            && let Some(address) = self.way_back.pop()
        {
            self.go_to(address);
        }
        let inspector = view.game.inspector();
        let example = "a function, or an address in hex";
        if expression_line(ui, &mut self.entry, example, "Go to", inspector, Subject::Function)
            && let Some(address) =
                view.notices.report(inspector.expressions().code_address_of(&self.entry))
        {
            self.way_back.push(self.centre);
            self.go_to(Cpu::of_code_at(address).1);
        }
    }

    fn show_instruction(
        &mut self,
        ui: &mut Ui,
        view: &mut View,
        cpu: Cpu,
        line: &CodeLine,
        is_current: bool,
    ) -> Option<ListingAction> {
        let address = cpu.symbol_address(line.address);
        let breakpoints = view.game.inspector().breakpoints.all().iter();
        let set = breakpoints.filter(|it| it.addresses.contains(&address));
        let row = Row {
            margin: format!("{:01$X}", line.address, if cpu == Cpu::Z80 { 4 } else { 6 }),
            bytes: (!self.hides_bytes).then(|| bytes_text(cpu, &line.bytes)),
            text: format!("{:<20}", line.text),
            is_current,
            margin_color: None,
            is_sought: line.address == self.centre,
            trigger: Some(Trigger::Address(address)),
            breakpoints: set.map(|breakpoint| breakpoint.id).collect(),
        };
        let (action, text) =
            row.show(ui, || Motion::To(vec![address]), |ui| show_menu(ui, view, address));
        if let Some(target) = line.target.filter(|_| text.double_clicked()) {
            self.way_back.push(line.address);
            self.go_to(target);
        }
        if cpu == Cpu::M68k {
            let values = operand_values(&view.game.inspector().play, address).join("  ");
            ui.colored_label(if is_current { theme::CHANGED } else { theme::FAINT }, values);
        }
        action
    }
}

/// A label or a comment.
fn show_note(ui: &mut Ui, view: &mut View, address: Address, text: RichText) {
    let note = clickable(ui, text);
    if note.double_clicked() {
        view.open_place_form(address, "");
    }
    note.context_menu(|ui| view.address_menu(ui, address, 1, ""));
}

fn show_menu(ui: &mut Ui, view: &mut View, address: Address) {
    ui.separator();
    view.address_menu(ui, address, 1, "");
    if address.on_z80_side().is_some() {
        return;
    }
    for (operand, size) in addresses_in(&view.game.inspector().play, address) {
        ui.separator();
        if ui.button(format!("Go to {}", name_or_address(view.game.inspector(), operand))).clicked()
        {
            view.show_address(operand);
        }
        let likely_type = size.map(|size| format!("u{}", size.bits())).unwrap_or_default();
        view.address_menu(ui, operand, size.map_or(1, |size| size.bytes()), &likely_type);
    }
}
