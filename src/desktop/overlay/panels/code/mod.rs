//! The code that is running, as source or as instructions, and stepping through it both ways.

mod disassembly;
mod source;
mod state;
mod z80_state;

use super::{Panel, Request, choice};
use crate::console::address::Address;
use crate::console::clock::MasterClock;
use crate::debug::Moment;
use crate::desktop::overlay::View;
use crate::desktop::overlay::cached::Cached;
use crate::desktop::theme;
use crate::inspector::Cpu;
use crate::inspector::breakpoints::{Breakpoint, BreakpointId, Trigger};
use crate::inspector::m68k::StackFrame;
use crate::inspector::stepping::{Direction, Grain, Motion, Stepper};
use crate::symbols::code_map::SourceLine;
use egui::{Color32, Label, Response, RichText, Sense, Ui, vec2};

#[derive(Clone, Copy, Default, PartialEq)]
enum Mode {
    #[default]
    Source,
    Instructions(Cpu),
}

#[derive(Default)]
pub(super) struct Code {
    mode: Mode,
    stack: Cached<u64, Vec<StackFrame>>,
    /// The call that is chosen in the stack, until the game moves.
    level: usize,
    /// Code that another panel asked for, until the game moves.
    visited: Option<Address>,
    /// A line that another panel has asked for, and that has yet to be shown.
    sought: Option<SourceLine>,
    /// Another panel has asked for the place where the game stands.
    is_called_up: bool,
    /// Where the game last stood, and how often that has changed. A new name does not move it.
    position: ((u64, Moment, u32, MasterClock), u64),
    /// The count of moves and the level that the listing was last scrolled for.
    followed: (u64, usize),
    /// With the revision at which it left the game. Any other move ends it.
    stepper: Option<(u64, Stepper)>,
    source: source::SourceView,
    disassembly: disassembly::DisassemblyView,
    state: state::StateView,
    z80_state: z80_state::Z80StateView,
}

/// What the user did to a line of a listing.
enum ListingAction {
    Add(Trigger),
    Remove(Vec<BreakpointId>),
    Go(Motion, Direction),
}

impl Panel for Code {
    fn show(&mut self, ui: &mut Ui, view: &mut View) {
        self.source.loads = view.game.loads();
        self.stepper.take_if(|it| it.0 != view.game.revision() || !view.game.is_paused);
        if let Some((_, mut stepper)) = self.stepper.take()
            && !view.game.advance_step(&mut stepper, view.notices)
        {
            self.stepper = Some((view.game.revision(), stepper));
        }
        let revision = view.game.revision();
        let moves = self.count_moves(view);
        let stack = self.stack.get(revision, || view.game.inspector().stack().frames()).clone();
        let scripts = &view.game.inspector().symbols().scripts;
        let is_in_script = |frame: &StackFrame| frame.source.is_some_and(|it| scripts.holds(it));
        let is_called_up = std::mem::take(&mut self.is_called_up);
        let is_following = self.followed.0 != moves;
        // A script stays on show, with its conditions, as the frames pass.
        let keeps_script = is_following
            && !is_called_up
            && self.mode == Mode::Source
            && self.source.shows_script(scripts)
            && !view.game.is_at_break()
            && !(view.game.is_paused && stack.iter().any(is_in_script));
        if is_following {
            let mut breakpoints = view.game.inspector().breakpoints.all().iter();
            let is_on_one = stack
                .first()
                .is_some_and(|top| breakpoints.any(|it| it.addresses.contains(&top.pc)));
            let looks_for_script = self.mode == Mode::Source
                && !is_on_one
                && (is_called_up || self.source.shows_script(scripts));
            self.level =
                stack.iter().position(is_in_script).filter(|_| looks_for_script).unwrap_or(0);
            self.visited = self.visited.filter(|_| self.followed.0 == 0);
            self.follow_processor(view);
        }
        let Some(frame) = stack.get(self.level) else { return };
        let has_moved = std::mem::replace(&mut self.followed, (moves, self.level)) != self.followed;
        let (focus, line) = match self.visited {
            Some(address) => (address, view.game.inspector().symbols().lines.at(address)),
            None => (frame.pc, frame.source),
        };
        let line = line.filter(|_| self.mode == Mode::Source);
        let mut has_source =
            self.source.follow(view.game.inspector(), line, has_moved && !keeps_script);
        if let Some(sought) = self.sought.take() {
            self.mode = Mode::Source;
            has_source = self.source.seek(view.game.inspector(), sought);
        }
        let grain = match has_source {
            true if self.source.shows_script(scripts) => Grain::ScriptLine,
            true => Grain::Line,
            false => Grain::Instruction,
        };
        let mut action = ui.horizontal_wrapped(|ui| self.show_buttons(ui, grain)).inner;

        let side = egui::Panel::right("stack and values").default_size(215.0).resizable(true);
        let cpu = self.cpu();
        if cpu == Cpu::Z80 {
            if let Some(address) = side.show(ui, |ui| self.z80_state.show(ui, view)).inner {
                self.visited = Some(address);
                self.followed.1 = usize::MAX;
            }
        } else if let Some(level) =
            side.show(ui, |ui| self.state.show(ui, view, &stack, self.level)).inner
        {
            self.level = level;
            self.visited = None;
            self.followed.1 = usize::MAX;
        }
        action = action.or(match has_source {
            true => self.source.show(ui, view, frame.source),
            false => {
                if self.mode == Mode::Source {
                    ui.weak("No source file was found for this code.");
                }
                self.disassembly.show(ui, view, cpu, [focus, frame.pc], has_moved)
            }
        });
        match action {
            Some(ListingAction::Add(trigger)) => {
                let inspector = view.game.inspector_for_settings();
                let added = inspector.breakpoints.add(Breakpoint::new(trigger), &inspector.play);
                view.notices.report(added);
            }
            Some(ListingAction::Remove(ids)) => {
                ids.into_iter()
                    .for_each(|id| view.game.inspector_for_settings().breakpoints.remove(id));
            }
            Some(ListingAction::Go(motion, direction)) => {
                view.game.is_paused = true;
                self.stepper = Some((
                    revision,
                    Stepper::in_code_of(cpu, view.game.inspector(), motion, direction),
                ));
                ui.ctx().request_repaint();
            }
            None => {}
        }
    }

    fn take(&mut self, request: &Request) -> bool {
        match *request {
            Request::ShowCode(address) => {
                self.visited = address;
                self.followed.0 = 0;
                self.is_called_up = true;
            }
            Request::ShowLine(line) => self.sought = Some(line),
            _ => return false,
        }
        true
    }
}

impl Code {
    fn cpu(&self) -> Cpu {
        if let Mode::Instructions(cpu) = self.mode { cpu } else { Cpu::M68k }
    }

    /// Shows the processor whose code was asked for, or has stopped the game.
    fn follow_processor(&mut self, view: &View) {
        let stopped = view.game.inspector().stopped_cpu();
        let wanted = match self.visited {
            Some(address) => Cpu::of_code_at(address).0,
            None if stopped == Cpu::Z80 || view.game.is_at_break() => stopped,
            None => return,
        };
        if wanted != self.cpu() {
            self.mode = if wanted == Cpu::Z80 { Mode::Instructions(wanted) } else { Mode::Source };
        }
    }

    fn count_moves(&mut self, view: &View) -> u64 {
        let moment = view.game.inspector().play.moment();
        let console = view.game.console();
        let now =
            (view.game.loads(), moment, console.registers().pc(), console.hardware().z80.clock);
        self.position = (now, self.position.1 + u64::from(self.position.0 != now));
        self.position.1
    }

    fn show_buttons(&mut self, ui: &mut Ui, grain: Grain) -> Option<ListingAction> {
        let modes = [
            (Mode::Source, "Source"),
            (Mode::Instructions(Cpu::M68k), "68000"),
            (Mode::Instructions(Cpu::Z80), "Z80"),
        ];
        if choice(ui, &mut self.mode, modes) {
            self.followed.1 = usize::MAX;
        }
        let mut action = None;
        let ways = [
            (Direction::Back, ["⏴ Continue", "⏴ Out", "⏴ Over", "⏴ Into"], "Backwards"),
            (Direction::Forward, ["Into ⏵", "Over ⏵", "Out ⏵", ""], "Forwards"),
        ];
        for (direction, labels, way) in ways {
            ui.separator();
            let mut motions = [
                (Motion::Into(grain), "one step, into any call"),
                (Motion::Over(grain), "one step, over any call"),
                (Motion::Out, "to the caller"),
                (Motion::Continue, "to a breakpoint"),
            ];
            if direction == Direction::Back {
                motions.reverse();
            }
            for ((motion, words), label) in
                motions.into_iter().zip(labels).filter(|it| !it.1.is_empty())
            {
                if ui.button(label).on_hover_text(format!("{way} {words}")).clicked() {
                    action = Some(ListingAction::Go(motion, direction));
                }
            }
        }
        self.stepper.take_if(|_| ui.button("Give up").clicked());
        action
    }
}

/// A line of either listing.
struct Row {
    /// A line's number or an address.
    margin: String,
    margin_color: Option<Color32>,
    /// An instruction's own, in hex.
    bytes: Option<String>,
    text: String,
    is_current: bool,
    /// It is the line that the user went to.
    is_sought: bool,
    /// `None` where there can be no breakpoint.
    trigger: Option<Trigger>,
    breakpoints: Vec<BreakpointId>,
}

impl Row {
    /// A click on the margin sets or removes a breakpoint, and the text's menu runs to it. It also
    /// returns the text's response.
    fn show(
        self,
        ui: &mut Ui,
        motion: impl Fn() -> Motion,
        more_menu: impl FnOnce(&mut Ui),
    ) -> (Option<ListingAction>, Response) {
        let (dot, painter) = ui.allocate_painter(vec2(8.0, 10.0), Sense::CLICK);
        let color = self.margin_color.unwrap_or(ui.visuals().weak_text_color());
        let margin = ui
            .add(Label::new(RichText::new(&self.margin).color(color)).sense(Sense::CLICK))
            | dot.clone();
        let text = RichText::new(self.text);
        let text = match self.is_current {
            true => text.color(Color32::WHITE).background_color(ui.visuals().selection.bg_fill),
            false if self.is_sought => text.background_color(theme::RULE),
            false => text,
        };
        let mut clickable = |text| ui.add(Label::new(text).sense(Sense::CLICK));
        let bytes = self.bytes.map(|bytes| clickable(RichText::new(bytes).weak()));
        let text = bytes.into_iter().fold(clickable(text), |text, bytes| text | bytes);
        let Some(trigger) = self.trigger else { return (None, text) };
        if !self.breakpoints.is_empty() || margin.hovered() {
            let color = if self.breakpoints.is_empty() { theme::FAINT } else { theme::BAD };
            painter.circle_filled(dot.rect.center(), 4.0, color);
        }
        let mut action = margin.clicked().then_some(match self.breakpoints.is_empty() {
            true => ListingAction::Add(trigger),
            false => ListingAction::Remove(self.breakpoints),
        });
        text.context_menu(|ui| {
            for (label, direction) in
                [("Run to here", Direction::Forward), ("Run back to here", Direction::Back)]
            {
                if ui.button(label).clicked() {
                    action = Some(ListingAction::Go(motion(), direction));
                }
            }
            more_menu(ui);
        });
        (action, text)
    }
}
