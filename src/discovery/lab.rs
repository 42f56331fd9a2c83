//! A second console, on which a moment of the play is tried again with one thing changed.

use super::observation::main_loop::CodeSet;
use super::observation::sightings::{ShownSprite, shown_sprites};
use super::observation::{Frame, scroll_of};
use super::ram::{Cell, Ram};
use crate::console::cartridge::Rom;
use crate::console::ports::Buttons;
use crate::console::{Console, Model, Space, State};

/// What moves on the screen.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Stage {
    pub sprites: Vec<ShownSprite>,
    pub scroll: [[i16; 2]; 2],
}

pub(super) struct Lab {
    console: Console,
}

impl Lab {
    pub fn new(rom: Rom, model: Model) -> Self {
        Self { console: Console::without_outputs(rom, model) }
    }

    pub fn console(&self) -> &Console {
        &self.console
    }

    pub fn ram(&self) -> &Ram {
        self.console.work_ram()
    }

    pub fn stage(&self) -> Stage {
        Stage { sprites: shown_sprites(&self.console), scroll: scroll_of(&self.console) }
    }

    pub fn restore(&mut self, state: &State) {
        self.console.restore(state);
    }

    /// To the end of a frame that kept its state.
    pub fn go_to(&mut self, frame: &Frame) {
        self.restore(frame.state.as_ref().expect("the frame was chosen for its state"));
    }

    pub fn poke(&mut self, cell: Cell, number: u32) {
        let bytes = &number.to_be_bytes()[4 - usize::from(cell.size)..];
        for (address, &byte) in (cell.address().get()..).zip(bytes) {
            self.console.poke(Space::Bus, address, byte);
        }
    }

    pub fn run_frame(&mut self, buttons: [Buttons; 2]) {
        self.console.set_buttons(buttons);
        self.console.run_frame();
    }

    /// Adds the code that the frame runs.
    pub fn run_frame_noting(&mut self, code: &mut CodeSet) {
        self.console.set_buttons([Buttons::NONE; 2]);
        self.console.run(code);
    }

    /// With the buttons that were held in these frames of the play.
    pub fn run_as_in(&mut self, frames: &[Frame]) {
        frames.iter().for_each(|frame| self.run_frame(frame.buttons));
    }
}

/// At most so many of some items, evenly spread, and the last among them.
pub(super) fn spread<T>(items: impl IntoIterator<Item = T>, most: usize) -> Vec<T> {
    let items: Vec<_> = items.into_iter().collect();
    let step = items.len().div_ceil(most).max(1);
    let skipped = items.len().saturating_sub(1) % step;
    items.into_iter().skip(skipped).step_by(step).collect()
}
