//! The library's whole public interface. This file has the emulator and its running, and each of the
//! others adds one subject to it.

mod engine;
mod error;
mod input;
mod memory;
mod options;
mod outputs;
mod questions;
mod recordings;
mod states;
mod values;

pub use engine::{Actor, Phase, Row, Table, Timing};
pub use error::{Error, ErrorKind};
pub use input::{Button, Device, Pad};
pub use memory::Memory;
pub use options::{Options, Region};
pub use outputs::{Picture, Pixels};
pub use questions::{Call, Finding, PixelAnswer, PixelPart, Severity, Write};
pub use recordings::Recording;
pub use states::State;
pub use values::Value;

use crate::console::Model;
use crate::console::ports::Controls;
use crate::debug::Start;
use crate::debug::player::Attention;
use crate::engine::Game;
use crate::engine::profile::Profile;
use crate::inspector::Inspector;
use crate::inspector::following::Following;
use crate::symbols::machine::Machine;
use std::cell::{Ref, RefCell};
use values::CompiledExpressions;

/// A console with a game in it. The same ROM and presses give the same results on every machine. It
/// can be sent to another thread.
///
/// It runs without the debugger's tracking until a question needs that, such as [`Self::timing`] or
/// [`Self::why`]. The first such question replays the play so far, and tracking then stays on.
pub struct Emulator {
    /// A question may replace it with one that has followed the play.
    inspector: RefCell<Inspector>,
    compiled: CompiledExpressions,
    held: Controls,
    /// The console that options chose, until a state or a recording has brought another.
    asked_model: Option<Model>,
    draws: bool,
    is_picture_stale: bool,
    sample_rate: Option<u32>,
    sound: Vec<[i16; 2]>,
    warnings: Vec<String>,
}

impl Emulator {
    fn new(game: Game, start: Start) -> Self {
        let inspector = Inspector::with_attention(game, start, Attention::Nothing);
        Self {
            inspector: inspector.expect("only a battery save's file can fail").into(),
            compiled: CompiledExpressions::default(),
            held: Controls::default(),
            asked_model: None,
            draws: true,
            is_picture_stale: false,
            sample_rate: None,
            sound: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Another play of this game, with the same outputs.
    fn sibling(&self, start: Start) -> Self {
        let mut sibling = Self::new(self.inspector.borrow().game().clone(), start);
        (sibling.draws, sibling.asked_model) = (self.draws, self.asked_model);
        sibling.set_sample_rate(self.sample_rate);
        sibling
    }

    fn followed(&self, following: Following) -> Ref<'_, Inspector> {
        if self.inspector.borrow().following() < following {
            self.inspector.borrow_mut().follow(following);
        }
        self.inspector.borrow()
    }

    /// Starts tracking only if the reading turns out to need it.
    fn read_present<T>(&self, read: impl Fn(&Profile, &dyn Machine) -> T) -> T {
        let attempt = |inspector: &Inspector| {
            inspector.play.read_if_known(|machine| read(inspector.profile(), machine))
        };
        let untracked = attempt(&self.inspector.borrow());
        untracked.or_else(|| attempt(&self.followed(Following::Calls))).expect("it is tracked now")
    }

    /// What may make a value mislead, such as symbols of another build. Each is one line, and is
    /// given once.
    pub fn take_warnings(&mut self) -> Vec<String> {
        let inspector = self.inspector.get_mut();
        let mut warnings = std::mem::take(&mut self.warnings);
        warnings.extend(inspector.play.take_messages());
        warnings.extend(inspector.game().take_unknown_names().into_iter().map(|it| it.message));
        warnings
    }

    /// Runs this many frames.
    pub fn run(&mut self, frames: u64) {
        for left in (0..frames).rev() {
            // An interlaced picture is woven from the last two.
            self.run_frame(left < 2);
        }
    }

    /// Runs until a condition is true at a frame's end, and says whether that came within `most_frames`.
    /// A frame on which it cannot be read counts as false, but if that is so on all, it is an error.
    pub fn run_until(&mut self, condition: &str, most_frames: u64) -> Result<bool, Error> {
        let compiled = self.compile_condition(condition)?;
        let mut fault = None;
        let mut was_read = false;
        for _ in 0..most_frames {
            self.run_frame(true);
            match self.scalar(|machine| compiled.is_true(machine)) {
                Ok(true) => return Ok(true),
                Ok(false) => was_read = true,
                Err(cause) => fault = Some(cause),
            }
        }
        fault.filter(|_| !was_read).map_or(Ok(false), |it| Err(Error::in_expression(condition, it)))
    }

    fn run_frame(&mut self, is_seen: bool) {
        let inspector = self.inspector.get_mut();
        self.is_picture_stale = !(self.draws && is_seen);
        inspector.play.set_outputs(!self.is_picture_stale, self.sample_rate.is_some());
        inspector.finish_frame();
        inspector.play.outputs().mixer().take_samples(&mut self.sound);
    }

    /// How many frames have run since power-on.
    pub fn frames(&self) -> u64 {
        self.inspector.borrow().console().frame()
    }

    /// How many the console runs in a second: about 59.92, or 49.70 in Europe.
    pub fn frames_per_second(&self) -> f64 {
        self.inspector.borrow().console().frames_per_second()
    }

    /// Why the 68000 has stopped for good, if it has. Frames still run. A game that shows a crash screen
    /// of its own has not stopped, and [`Self::findings`] tells of that.
    pub fn crash(&self) -> Option<String> {
        self.inspector.borrow().console().crash().map(|crash| crash.to_string())
    }

    /// Whether the debugger's tracking is on, which makes running slower.
    pub fn is_tracking(&self) -> bool {
        self.inspector.borrow().following() > Following::Nothing
    }
}
