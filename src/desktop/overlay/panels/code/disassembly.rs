//! The instructions around an address, of either processor.

use super::{ListingAction, Row};
use crate::console::address::Address;
use crate::console::z80::Z80;
use crate::desktop::overlay::View;
use crate::desktop::overlay::cached::Cached;
use crate::desktop::overlay::panels::{expression_line, hex_address, long_list};
use crate::desktop::theme;
use crate::inspector::Cpu;
use crate::inspector::breakpoints::Trigger;
use crate::inspector::completion::Subject;
use crate::inspector::listing::CodeLine;
use egui::Ui;

const LINES_BEFORE: usize = 100;
const LINES: usize = 300;

#[derive(Default)]
pub(super) struct DisassemblyView {
    entry: String,
    centre: u32,
    /// By the game's revision and the centre.
    lines: Cached<(u64, Cpu, u32), Vec<CodeLine>>,
}

impl DisassemblyView {
    /// `focus` and `pc` are the 68000's.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        view: &mut View,
        cpu: Cpu,
        [focus, pc]: [Address; 2],
        mut has_moved: bool,
    ) -> Option<ListingAction> {
        let inspector = view.game.inspector();
        let z80 = &inspector.console().hardware().z80;
        let [focus, pc] =
            if cpu == Cpu::Z80 { [z80.cpu.pc.into(); 2] } else { [focus.get(), pc.get()] };
        if has_moved {
            self.centre = focus;
        }
        let example = "a function, or an address in hex";
        if expression_line(ui, &mut self.entry, example, "Go to", inspector, Subject::Function) {
            let text = self.entry.trim();
            let function =
                inspector.symbols().functions_named(text).next().map(|it| it.start.get());
            let address = function.or(hex_address(text));
            let found =
                address.ok_or(format!("`{text}` is neither a function nor an address in hex"));
            if let Some(address) = view.notices.report(found) {
                self.centre = address;
                has_moved = true;
            }
        }
        if cpu == Cpu::Z80 {
            let state = if z80.is_running() { "running" } else { "held" };
            let Z80 { a, f, bc, de, hl, ix, iy, sp, .. } = z80.cpu;
            ui.monospace(format!(
                "af {a:02X}{f:02X} bc {bc:04X} de {de:04X} hl {hl:04X} ix {ix:04X} iy {iy:04X} sp {sp:04X} {state}"
            ));
        }
        let centre = self.centre;
        let lines = self.lines.get((view.game.revision(), cpu, centre), || {
            // Reading backwards is a guess, which must not hide the instruction at the centre.
            let start = inspector.listing(cpu).address_before(centre, LINES_BEFORE);
            let mut lines = inspector.listing(cpu).lines(start, LINES_BEFORE);
            lines.retain(|line| line.address < centre);
            lines.extend(inspector.listing(cpu).lines(centre, LINES - LINES_BEFORE));
            lines
        });
        let centred = has_moved.then(|| lines.partition_point(|line| line.address < centre));
        let mut action = None;
        long_list(ui, lines.len(), centred, |ui, index| {
            let line = &lines[index];
            let address = Address::new(lines[index].address);
            let set =
                inspector.breakpoints.all().iter().filter(|it| it.addresses.contains(&address));
            let row = Row {
                margin: format!("{:06X}", line.address),
                text: format!("{:<32}", line.text),
                is_current: line.address == pc,
                trigger: (cpu == Cpu::M68k).then_some(Trigger::Address(address)),
                breakpoints: set.map(|breakpoint| breakpoint.id).collect(),
            };
            action = row.show(ui, || vec![address]).or(action.take());
            if let Some(label) = &line.label {
                ui.colored_label(theme::ACCENT, &**label);
            }
            let starts_line = index == 0 || lines[index - 1].source != line.source;
            if let Some(source) = line.source.filter(|_| starts_line) {
                ui.weak(format!(
                    "{}:{}",
                    inspector.symbols().lines.file(source.file).name,
                    source.line
                ));
            }
        });
        action
    }
}
