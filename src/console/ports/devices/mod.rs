//! What can be plugged in. Each device knows only the port's pins, the time, and its players' hands.

mod description;
mod four_way_play;
mod justifier;
mod light_sensor;
mod menacer;
mod mouse;
mod pad;
mod team_player;

pub use pad::PadKind;
pub(in crate::console) use pad::three_button_pins;

use super::pins::{self, Pins};
use super::{Beam, DeviceKind, Hand};
use crate::console::clock::MasterClock;
use four_way_play::FourWayPlay;
use justifier::Justifier;
use light_sensor::LightSensor;
use menacer::Menacer;
use mouse::Mouse;
use pad::Pad;
use serde::{Deserialize, Serialize};
use team_player::TeamPlayer;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Device {
    Nothing,
    Pad(Pad),
    TeamPlayer(TeamPlayer),
    /// It counts as port 1's, since its second plug only listens.
    FourWayPlay(FourWayPlay),
    Mouse(Mouse),
    Menacer(Menacer),
    Justifier(Justifier),
}

impl Device {
    /// `pads` is the kind that a multitap holds.
    pub fn new(kind: DeviceKind, port: usize, pads: PadKind) -> Self {
        match kind {
            DeviceKind::Pad3 => Self::Pad(Pad::new(PadKind::ThreeButton)),
            DeviceKind::Pad6 => Self::Pad(Pad::new(PadKind::SixButton)),
            DeviceKind::TeamPlayer => Self::TeamPlayer(TeamPlayer::new(pads)),
            DeviceKind::FourWayPlay if port == 0 => Self::FourWayPlay(FourWayPlay::new(pads)),
            DeviceKind::Mouse => Self::Mouse(Mouse::default()),
            DeviceKind::Menacer => Self::Menacer(Menacer::default()),
            DeviceKind::Justifier => Self::Justifier(Justifier::default()),
            DeviceKind::FourWayPlay | DeviceKind::Nothing => Self::Nothing,
        }
    }

    /// Its players are the first of these.
    pub fn take_hands(&mut self, hands: &[Hand], is_power_on: bool) {
        let pads = match self {
            Self::Nothing => return,
            Self::Pad(pad) => std::slice::from_mut(pad),
            Self::TeamPlayer(tap) => &mut tap.pads,
            Self::FourWayPlay(tap) => &mut tap.pads,
            Self::Mouse(mouse) => return mouse.hand = hands[0],
            Self::Menacer(gun) => return gun.hand = hands[0],
            Self::Justifier(guns) => return guns.hands = [hands[0], hands[1]],
        };
        pads.iter_mut().zip(hands).for_each(|(pad, hand)| pad.hold(hand.buttons, is_power_on));
    }

    /// The level of each line: high, unless the device pulls it low.
    pub fn read(&self, now: MasterClock, pins: Pins) -> u8 {
        match self {
            Self::Nothing => pins::ALL,
            Self::Pad(pad) => pad.read(now),
            Self::TeamPlayer(tap) => tap.read(pins),
            Self::FourWayPlay(tap) => tap.read(now),
            Self::Mouse(mouse) => mouse.read(now, pins),
            Self::Menacer(gun) => gun.read(now),
            Self::Justifier(guns) => guns.read(now, pins),
        }
    }

    /// The console has changed a level or a direction, or perhaps neither.
    pub fn write(&mut self, now: MasterClock, before: Pins, pins: Pins) {
        match self {
            Self::Pad(pad) => pad.write(now, pins),
            Self::TeamPlayer(tap) => tap.write(before, pins),
            Self::FourWayPlay(tap) => tap.write(now, pins),
            Self::Mouse(mouse) => mouse.write(now, before, pins),
            Self::Nothing | Self::Menacer(_) | Self::Justifier(_) => {}
        }
    }

    pub fn light_sensors(&self) -> &[LightSensor] {
        match self {
            Self::Menacer(gun) => std::slice::from_ref(&gun.sensor),
            Self::Justifier(guns) => &guns.sensors,
            _ => &[],
        }
    }

    pub fn follow_beam(&mut self, beam: &impl Beam) {
        match self {
            Self::Menacer(gun) => gun.follow_beam(beam),
            Self::Justifier(guns) => guns.follow_beam(beam),
            _ => {}
        }
    }
}
