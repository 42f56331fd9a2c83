//! What is plugged into the two ports, and so what each player holds.
//!
//! Players are counted through port 1, then port 2, then a J-Cart's sockets. An empty port keeps its
//! number, so that the pad in port 2 is player 2's whether or not there is one in port 1.

use super::{Buttons, Hand, MOST_PLAYERS, PadKind, Pointer};
use crate::console::Model;
use crate::console::cartridge::Rom;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DeviceKind {
    Pad3,
    Pad6,
    TeamPlayer,
    /// It takes both ports.
    FourWayPlay,
    Mouse,
    Menacer,
    Justifier,
    Nothing,
}

/// What one player holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Controller {
    Pad(PadKind),
    Mouse,
    Menacer,
    Justifier,
}

/// Each player's controller, if the console has one for that player.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Lineup(pub [Option<Controller>; MOST_PLAYERS]);

impl DeviceKind {
    /// Each with its name in options and files, and its name for people. In the order of the variants.
    pub const ALL: [(Self, &str, &str); 8] = [
        (Self::Pad3, "pad3", "Three-button pad"),
        (Self::Pad6, "pad6", "Six-button pad"),
        (Self::TeamPlayer, "team-player", "Team Player"),
        (Self::FourWayPlay, "ea-4way", "EA 4-Way Play"),
        (Self::Mouse, "mouse", "Mouse"),
        (Self::Menacer, "menacer", "Menacer"),
        (Self::Justifier, "justifier", "Justifier"),
        (Self::Nothing, "none", "Nothing"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn label(self) -> &'static str {
        Self::ALL[self as usize].2
    }

    /// What the header's field of devices lists, in its order. It has one letter for any multitap, and
    /// one for any gun.
    pub fn listed_by(rom: &Rom) -> Vec<Self> {
        let mut listed = Vec::new();
        for letter in rom.bytes().get(0x190..0x1A0).unwrap_or_default() {
            let kinds: &[Self] = match letter {
                b'J' => &[Self::Pad3],
                b'6' => &[Self::Pad6],
                b'4' => &[Self::TeamPlayer, Self::FourWayPlay],
                b'M' => &[Self::Mouse],
                b'G' => &[Self::Menacer, Self::Justifier],
                _ => &[],
            };
            if !kinds.iter().any(|kind| listed.contains(kind)) {
                listed.extend(kinds);
            }
        }
        listed
    }

    fn of_pad(pad: PadKind) -> Self {
        if pad == PadKind::ThreeButton { Self::Pad3 } else { Self::Pad6 }
    }

    /// How many players' numbers it takes in a port, and what each of them holds.
    pub(super) fn players(self, port: usize, pads: PadKind) -> (usize, Option<Controller>) {
        match self {
            Self::Pad3 => (1, Some(Controller::Pad(PadKind::ThreeButton))),
            Self::Pad6 => (1, Some(Controller::Pad(PadKind::SixButton))),
            Self::FourWayPlay if port == 1 => (0, None),
            Self::TeamPlayer | Self::FourWayPlay => (4, Some(Controller::Pad(pads))),
            Self::Mouse => (1, Some(Controller::Mouse)),
            Self::Menacer => (1, Some(Controller::Menacer)),
            Self::Justifier => (2, Some(Controller::Justifier)),
            Self::Nothing => (1, None),
        }
    }
}

impl FromStr for DeviceKind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::ALL.iter().find(|entry| entry.1.eq_ignore_ascii_case(text.trim()));
        found.map(|entry| entry.0).ok_or_else(|| {
            let names = Self::ALL.map(|entry| entry.1).join(", ");
            format!("{text:?} is not a device; use one of {names}")
        })
    }
}

impl Model {
    pub fn devices(&self) -> [DeviceKind; 2] {
        self.ports.map(|chosen| chosen.unwrap_or(DeviceKind::of_pad(self.pad)))
    }

    /// With these plugged in, where one is given. A console has one form however it was asked for,
    /// so two pads of one kind are always just its `pad`.
    pub fn with_devices(self, wanted: [Option<DeviceKind>; 2]) -> Result<Self, String> {
        const FOUR_WAY: Option<DeviceKind> = Some(DeviceKind::FourWayPlay);
        let ports = if wanted.contains(&FOUR_WAY) {
            if let Some(other) = wanted.into_iter().flatten().find(|&it| Some(it) != FOUR_WAY) {
                return Err(format!("ea-4way takes both ports; leave out {}", other.name()));
            }
            [FOUR_WAY; 2]
        } else if self.ports.contains(&FOUR_WAY) && wanted != [None; 2] {
            wanted
        } else {
            [wanted[0].or(self.ports[0]), wanted[1].or(self.ports[1])]
        };
        let devices = Self { ports, ..self }.devices();
        let pad = match devices {
            [DeviceKind::Pad3, DeviceKind::Pad3] => PadKind::ThreeButton,
            [DeviceKind::Pad6, DeviceKind::Pad6] => PadKind::SixButton,
            _ => self.pad,
        };
        let ports = devices.map(|kind| Some(kind).filter(|&kind| kind != DeviceKind::of_pad(pad)));
        Ok(Self { pad, ports, ..self })
    }

    /// The number from 0 of the first player of port 1, of port 2, and after both.
    pub(in crate::console) fn first_players(&self) -> [usize; 3] {
        let [first, second] = [0, 1].map(|port| self.devices()[port].players(port, self.pad).0);
        [0, first, first + second]
    }

    pub(crate) fn lineup(&self, rom: &Rom) -> Lineup {
        let [first, second] = [0, 1].map(|port| self.devices()[port].players(port, self.pad));
        let sockets = if rom.header().facts.j_cart { 2 } else { 0 };
        let mut held = [first, second, (sockets, Some(Controller::Pad(PadKind::ThreeButton)))]
            .into_iter()
            .flat_map(|(count, controller)| std::iter::repeat_n(controller, count));
        Lineup(std::array::from_fn(|_| held.next().flatten()))
    }
}

impl Controller {
    pub fn buttons(self) -> Buttons {
        let of_all_but_justifier = Buttons::A | Buttons::B | Buttons::C | Buttons::START;
        match self {
            Self::Pad(PadKind::SixButton) => Buttons::ALL,
            Self::Pad(PadKind::ThreeButton) => of_all_but_justifier | Buttons::ALL.directions(),
            Self::Mouse | Self::Menacer => of_all_but_justifier,
            Self::Justifier => Buttons::A | Buttons::START,
        }
    }

    pub fn is_gun(self) -> bool {
        matches!(self, Self::Menacer | Self::Justifier)
    }

    fn follows(self, pointer: Pointer) -> bool {
        match pointer {
            Pointer::Rest => true,
            Pointer::Move(_) => self == Self::Mouse,
            Pointer::Aim(_) | Pointer::Away => self.is_gun(),
        }
    }
}

impl fmt::Display for Controller {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Pad(_) => "pad",
            Self::Mouse => "mouse",
            Self::Menacer => "Menacer",
            Self::Justifier => "Justifier",
        })
    }
}

impl Lineup {
    /// Each with its number from 0.
    pub fn players(self) -> impl Iterator<Item = (usize, Controller)> {
        self.0.into_iter().enumerate().filter_map(|(player, held)| Some((player, held?)))
    }

    /// Why the game cannot see all that a player does, if it cannot.
    pub fn obstacle_to(self, player: usize, hand: Hand) -> Option<String> {
        let number = player + 1;
        let Some(held) = self.0[player] else {
            return Some(format!("no device in port 1 or port 2 carries player {number}"));
        };
        let lacking = hand.buttons.without(held.buttons());
        if !held.follows(hand.pointer) {
            let needed = if matches!(hand.pointer, Pointer::Move(_)) { "mouse" } else { "gun" };
            Some(match self.players().find(|(_, other)| other.follows(hand.pointer)) {
                Some((other, _)) => {
                    format!("the {needed} is p{}, and p{number} a {held}", other + 1)
                }
                None => format!("neither port has a {needed}"),
            })
        } else if lacking.is_empty() {
            None
        } else if let Controller::Pad(_) = held {
            Some("the pad has three buttons".into())
        } else {
            Some(format!("the {held} has only {}", held.buttons().to_string().replace('+', ", ")))
        }
    }
}
