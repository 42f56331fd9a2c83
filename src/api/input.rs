//! The players, what they hold, and what they do with it.

use super::{Emulator, Error};
use crate::console::Model;
use crate::console::ports::{Buttons, Controller, DeviceKind, Hand, PadKind, Pointer};
use std::str::FromStr;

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

impl Pad {
    /// Each player, from the first on.
    pub const ALL: &[Self] = {
        use Pad::*;
        &[One, Two, Three, Four, Five, Six, Seven, Eight]
    };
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
    const ALL: [Self; 8] = [
        Self::Pad3,
        Self::Pad6,
        Self::TeamPlayer,
        Self::FourWayPlay,
        Self::Mouse,
        Self::Menacer,
        Self::Justifier,
        Self::Nothing,
    ];

    pub(super) fn kind(self) -> DeviceKind {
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

/// By the names that `--port1` takes, such as `team-player`.
impl FromStr for Device {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let kind: DeviceKind = name.parse().map_err(Error::argument)?;
        Ok(Self::ALL.into_iter().find(|device| device.kind() == kind).expect("each has a variant"))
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
    const ALL: [Self; 12] = {
        use Button::*;
        [Up, Down, Left, Right, A, B, C, X, Y, Z, Start, Mode]
    };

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

/// By its name, in any case.
impl FromStr for Button {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let buttons: Buttons = name.parse().map_err(Error::argument)?;
        let found = Self::ALL.into_iter().find(|button| button.bit() == buttons);
        found.ok_or_else(|| Error::argument(format!("{name:?} is not one button; name each apart")))
    }
}

impl Emulator {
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
        let obstacle =
            self.inspector.get_mut().console().lineup().obstacle_to(player as usize, hand);
        let warning = obstacle.map(|cause| format!("the game misses some input, as {cause}"));
        let is_new = |warning: &String| !hand.is_idle() && !self.warnings.contains(warning);
        self.warnings.extend(warning.filter(is_new));
        self.held.0[player as usize] = hand;
        let inspector = self.inspector.get_mut();
        if inspector.play.playback().is_some() {
            inspector.travel().take_over_from_recording();
        }
        inspector.set_controls(self.held);
    }

    /// Presses the console's reset button, which leaves RAM as it is.
    pub fn press_reset(&mut self) {
        self.inspector.get_mut().edit().press_reset();
    }

    /// What a player holds: a pad, a mouse, a gun or [`Device::Nothing`].
    pub fn controller(&self, player: Pad) -> Device {
        match self.inspector.borrow().console().lineup().0[player as usize] {
            Some(Controller::Pad(PadKind::ThreeButton)) => Device::Pad3,
            Some(Controller::Pad(PadKind::SixButton)) => Device::Pad6,
            Some(Controller::Mouse) => Device::Mouse,
            Some(Controller::Menacer) => Device::Menacer,
            Some(Controller::Justifier) => Device::Justifier,
            None => Device::Nothing,
        }
    }

    /// Changes what is in the two ports, as [`Options::ports`](super::Options::ports) names it. No
    /// recording can hold this, so after power-on the play's recording starts afresh from here.
    pub fn plug(&mut self, ports: [Option<Device>; 2]) -> Result<(), Error> {
        let console = self.inspector.get_mut().console();
        let usual = Model::for_rom(console.rom());
        let bare = Model { pad: usual.pad, ports: usual.ports, ..console.model() };
        let model =
            bare.with_devices(ports.map(|it| it.map(Device::kind))).map_err(Error::argument)?;
        if model != console.model() {
            self.asked_model = None;
            self.inspector.get_mut().change_outside_log(|console| console.plug(model));
        }
        Ok(())
    }
}
