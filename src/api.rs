//! The library's whole public interface.

use crate::console::Model;
use crate::console::pads::Buttons;
use crate::debug::Start;
use crate::engine::{Game, GameFiles};
use crate::inspector::Inspector;
use crate::symbols::value;
use std::path::Path;

/// What went wrong, in a line or two for the user: the file, the cause and the cure.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    fn of(cause: anyhow::Error) -> Self {
        Self(format!("{cause:#}"))
    }
}

/// A controller port.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Pad {
    /// The first player's.
    One,
    /// The second player's.
    Two,
}

/// A button of the six-button pad.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is what the pad says")]
pub enum Button {
    Up,
    Down,
    Left,
    Right,
    A,
    B,
    C,
    X,
    Y,
    Z,
    Start,
    Mode,
}

impl Button {
    fn bit(self) -> Buttons {
        match self {
            Self::Up => Buttons::UP,
            Self::Down => Buttons::DOWN,
            Self::Left => Buttons::LEFT,
            Self::Right => Buttons::RIGHT,
            Self::A => Buttons::A,
            Self::B => Buttons::B,
            Self::C => Buttons::C,
            Self::X => Buttons::X,
            Self::Y => Buttons::Y,
            Self::Z => Buttons::Z,
            Self::Start => Buttons::START,
            Self::Mode => Buttons::MODE,
        }
    }
}

/// The value of an expression.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// An integer, a pointer's address, or a condition as 0 or 1.
    Integer(i64),
    /// A fixed-point or floating-point number.
    Real(f64),
    /// An enumerator's name, a string, or a struct or an array as `megascope inspect` prints it.
    Text(String),
}

/// A frame's picture, without borders.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// 320 or 256.
    pub width: usize,
    /// 224 or 240, or twice that when interlaced.
    pub height: usize,
    /// Red, green and blue for each pixel, row by row from the top left.
    pub rgb: Vec<u8>,
}

/// A console with a game in it. The same ROM and presses give the same results on every machine.
pub struct Emulator {
    inspector: Inspector,
    held: [Buttons; 2],
    opening_warnings: Vec<String>,
}

impl Emulator {
    /// Opens a ROM, an ELF, a zip or an SGDK project's folder, with the symbols, the profile and the
    /// patch that lie beside it. A patch is named among the warnings. No battery save is read or written.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let files = GameFiles { rom: Some(path.as_ref().into()), ..GameFiles::default() };
        let game = Game::open(&files).map_err(Error::of)?;
        let start = Start::new(Model::for_rom(&game.rom));
        let opening_warnings = game.patch_notice.iter().cloned().chain(game.warnings()).collect();
        let inspector = Inspector::new(game, start, None).map_err(Error::of)?;
        Ok(Self { inspector, held: Default::default(), opening_warnings })
    }

    /// What may make a value mislead, such as symbols of another build. Each is one line, and is
    /// given once.
    pub fn take_warnings(&mut self) -> Vec<String> {
        let mut warnings = std::mem::take(&mut self.opening_warnings);
        warnings.extend(self.inspector.play.take_messages());
        warnings
            .extend(self.inspector.game().take_unknown_names().into_iter().map(|it| it.message));
        warnings
    }

    /// Holds these buttons on a pad, and no others, until the next call. `&[]` lets go.
    pub fn press(&mut self, pad: Pad, buttons: &[Button]) {
        self.held[pad as usize] =
            buttons.iter().fold(Buttons::NONE, |held, button| held | button.bit());
        self.inspector.set_buttons(self.held);
    }

    /// Runs this many frames.
    pub fn run(&mut self, frames: u64) {
        for left in (0..frames).rev() {
            // An interlaced picture is woven from the last two.
            self.inspector.play.set_outputs(left < 2, false);
            self.inspector.finish_frame();
        }
    }

    /// How many frames have run.
    pub fn frames(&self) -> u64 {
        self.inspector.console().frame()
    }

    /// Evaluates a C expression over the game's variables, such as `actors[3].x`.
    pub fn evaluate(&self, expression: &str) -> Result<Value, Error> {
        let in_context = |cause: anyhow::Error| Error::of(cause.context(format!("`{expression}`")));
        Ok(match self.inspector.expressions().evaluate(expression).map_err(in_context)?.value {
            value::Value::Integer(number) => Value::Integer(number),
            value::Value::Real(number) => Value::Real(number),
            value::Value::Pointer { target, .. } => Value::Integer(target.address.get().into()),
            value::Value::Unreadable(fault) => return Err(in_context(anyhow::anyhow!("{fault}"))),
            other => Value::Text(other.to_string()),
        })
    }

    /// The last frame's picture.
    pub fn picture(&self) -> Picture {
        let picture = self.inspector.console().picture();
        Picture { width: picture.width(), height: picture.height(), rgb: picture.to_rgb() }
    }
}
