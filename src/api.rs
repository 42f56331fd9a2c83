//! The library's whole public interface.

use crate::console::Model;
use crate::console::ports::{Buttons, Controls, DeviceKind, Hand, Pointer};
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

/// A player's pad, mouse or gun. Players are counted through port 1, then port 2, then a J-Cart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Pad {
    /// The first player's.
    One,
    /// The second player's.
    Two,
    /// The third player's.
    Three,
    /// The fourth player's.
    Four,
    /// The fifth player's.
    Five,
    /// The sixth player's.
    Six,
    /// The seventh player's.
    Seven,
    /// The eighth player's.
    Eight,
}

/// What a controller port can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Device {
    /// A pad of three buttons.
    Pad3,
    /// A pad of six buttons.
    Pad6,
    /// Sega's multitap, with four pads.
    TeamPlayer,
    /// Electronic Arts' multitap, with four pads. It takes both ports.
    FourWayPlay,
    /// The mouse, whose left, middle and right buttons are A, B and C.
    Mouse,
    /// Sega's gun, whose trigger is A.
    Menacer,
    /// Konami's guns, for two players. The trigger is A.
    Justifier,
    /// An empty port.
    Nothing,
}

impl Device {
    fn kind(self) -> DeviceKind {
        match self {
            Self::Pad3 => DeviceKind::Pad3,
            Self::Pad6 => DeviceKind::Pad6,
            Self::TeamPlayer => DeviceKind::TeamPlayer,
            Self::FourWayPlay => DeviceKind::FourWayPlay,
            Self::Mouse => DeviceKind::Mouse,
            Self::Menacer => DeviceKind::Menacer,
            Self::Justifier => DeviceKind::Justifier,
            Self::Nothing => DeviceKind::Nothing,
        }
    }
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
    held: Controls,
    warnings: Vec<String>,
}

impl Emulator {
    /// Opens a ROM, an ELF, a zip or an SGDK project's folder, with the symbols, the profile and the
    /// patch that lie beside it. A patch is named among the warnings. No battery save is read or written.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::load_with_devices(path, None, None)
    }

    /// As [`Self::load`], with these in the ports. A port that is given none has the game's usual pad.
    pub fn load_with_devices(
        path: impl AsRef<Path>,
        port_1: Option<Device>,
        port_2: Option<Device>,
    ) -> Result<Self, Error> {
        let files = GameFiles { rom: Some(path.as_ref().into()), ..GameFiles::default() };
        let game = Game::open(&files).map_err(Error::of)?;
        let devices = [port_1, port_2].map(|device| device.map(Device::kind));
        let start = Start::new(Model::for_rom(&game.rom).with_devices(devices).map_err(Error)?);
        let warnings = game.patch_notice.iter().cloned().chain(game.warnings()).collect();
        let inspector = Inspector::new(game, start, None).map_err(Error::of)?;
        Ok(Self { inspector, held: Default::default(), warnings })
    }

    /// What may make a value mislead, such as symbols of another build. Each is one line, and is
    /// given once.
    pub fn take_warnings(&mut self) -> Vec<String> {
        let mut warnings = std::mem::take(&mut self.warnings);
        warnings.extend(self.inspector.play.take_messages());
        warnings
            .extend(self.inspector.game().take_unknown_names().into_iter().map(|it| it.message));
        warnings
    }

    /// Holds these buttons on a pad, and no others, until the next call. `&[]` lets go.
    pub fn press(&mut self, pad: Pad, buttons: &[Button]) {
        let buttons = buttons.iter().fold(Buttons::NONE, |held, button| held | button.bit());
        self.set_hand(pad, Hand { buttons, ..self.held.0[pad as usize] });
    }

    /// Moves a player's mouse by so much in each frame, until the next call.
    pub fn move_mouse(&mut self, player: Pad, right: i16, down: i16) {
        let pointer = Pointer::moving([right, down]);
        self.set_hand(player, Hand { pointer, ..self.held.0[player as usize] });
    }

    /// Points a player's gun at a pixel's x and y, or with `None` away from the screen, until the next
    /// call. At first it points at the middle.
    pub fn aim(&mut self, player: Pad, pixel: Option<(i16, i16)>) {
        let pointer = pixel.map_or(Pointer::Away, |(x, y)| Pointer::Aim([x, y]));
        self.set_hand(player, Hand { pointer, ..self.held.0[player as usize] });
    }

    fn set_hand(&mut self, player: Pad, hand: Hand) {
        let obstacle = self.inspector.console().lineup().obstacle_to(player as usize, hand);
        let warning = obstacle.map(|cause| format!("the game misses some input, as {cause}"));
        let is_new = |warning: &String| !hand.is_idle() && !self.warnings.contains(warning);
        self.warnings.extend(warning.filter(is_new));
        self.held.0[player as usize] = hand;
        self.inspector.set_controls(self.held);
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
