//! From the frontend's pads, mice and guns to the console's.
//!
//! The frontend's first two ports choose what is plugged into the console's two. Each player then reads
//! the frontend's port of that number, so a multitap in port 1 takes the first four.

use crate::abi::{JOYPAD, LIGHT_GUN, MOUSE, NO_DEVICE, variant_of};
use megascope::{Button, Device, Emulator, Pad};
use std::ffi::{CStr, c_uint};

/// `None` is the game's usual pad.
pub const DEVICES: [(c_uint, &CStr, Option<Device>); 9] = [
    (JOYPAD, c"Pad (as the game needs)", None),
    (variant_of(JOYPAD, 0), c"Three-button pad", Some(Device::Pad3)),
    (variant_of(JOYPAD, 1), c"Six-button pad", Some(Device::Pad6)),
    (variant_of(JOYPAD, 2), c"Team Player", Some(Device::TeamPlayer)),
    (variant_of(JOYPAD, 3), c"EA 4-Way Play", Some(Device::FourWayPlay)),
    (MOUSE, c"Mouse", Some(Device::Mouse)),
    (variant_of(LIGHT_GUN, 0), c"Menacer", Some(Device::Menacer)),
    (variant_of(LIGHT_GUN, 1), c"Justifier", Some(Device::Justifier)),
    (NO_DEVICE, c"Nothing", Some(Device::Nothing)),
];

/// In the order of the joypad's ids. This is the layout that the console's other cores have.
pub const PAD_BUTTONS: [(Button, &CStr); 12] = [
    (Button::B, c"B"),
    (Button::A, c"A"),
    (Button::Mode, c"Mode"),
    (Button::Start, c"Start"),
    (Button::Up, c"Up"),
    (Button::Down, c"Down"),
    (Button::Left, c"Left"),
    (Button::Right, c"Right"),
    (Button::C, c"C"),
    (Button::Y, c"Y"),
    (Button::X, c"X"),
    (Button::Z, c"Z"),
];

const MOUSE_AXES: [c_uint; 2] = [0, 1];
/// Left, middle, right and the fourth.
const MOUSE_BUTTONS: [(c_uint, Button); 4] =
    [(2, Button::A), (6, Button::B), (3, Button::C), (9, Button::Start)];

const GUN_AXES: [c_uint; 2] = [13, 14];
const GUN_IS_OFF_SCREEN: c_uint = 15;
/// A shot away from the screen.
const GUN_RELOAD: c_uint = 16;
/// The trigger, two auxiliary buttons and Start.
const GUN_BUTTONS: [(c_uint, Button); 5] =
    [(2, Button::A), (3, Button::B), (4, Button::C), (6, Button::Start), (GUN_RELOAD, Button::A)];

/// What the console's ports hold for the frontend's choices. One that we do not know is a pad.
pub fn ports_for(chosen: [c_uint; 2]) -> [Option<Device>; 2] {
    let ports = chosen.map(|id| match id {
        LIGHT_GUN => Some(Device::Menacer),
        _ => DEVICES.iter().find(|entry| entry.0 == id).and_then(|entry| entry.2),
    });
    let four_way = Some(Device::FourWayPlay);
    if ports.contains(&four_way) { [four_way; 2] } else { ports }
}

enum Pointing {
    Nowhere,
    Moving([i16; 2]),
    /// From -32767 to 32767 across the picture.
    Aiming(Option<[i16; 2]>),
}

/// What one player does in a frame.
pub struct Hand {
    buttons: Vec<Button>,
    pointing: Pointing,
}

impl Hand {
    /// `read` takes one of libretro's devices and an id on it.
    pub fn read(controller: Device, read: impl Fn(c_uint, c_uint) -> i16) -> Self {
        let down = |device, buttons: &[(c_uint, Button)]| {
            buttons.iter().filter(|it| read(device, it.0) != 0).map(|it| it.1).collect()
        };
        match controller {
            Device::Nothing => Self { buttons: Vec::new(), pointing: Pointing::Nowhere },
            Device::Mouse => Self {
                buttons: down(MOUSE, &MOUSE_BUTTONS),
                pointing: Pointing::Moving(MOUSE_AXES.map(|axis| read(MOUSE, axis))),
            },
            Device::Menacer | Device::Justifier => {
                let is_away =
                    [GUN_IS_OFF_SCREEN, GUN_RELOAD].iter().any(|&id| read(LIGHT_GUN, id) != 0);
                let aim = (!is_away).then(|| GUN_AXES.map(|axis| read(LIGHT_GUN, axis)));
                Self { buttons: down(LIGHT_GUN, &GUN_BUTTONS), pointing: Pointing::Aiming(aim) }
            }
            _ => {
                let buttons: Vec<_> = (0..).zip(PAD_BUTTONS.map(|it| it.0)).collect();
                Self { buttons: down(JOYPAD, &buttons), pointing: Pointing::Nowhere }
            }
        }
    }

    pub fn give_to(&self, emulator: &mut Emulator, player: Pad) {
        emulator.press(player, &self.buttons);
        match self.pointing {
            Pointing::Nowhere => emulator.move_mouse(player, 0, 0),
            Pointing::Moving([right, down]) => emulator.move_mouse(player, right, down),
            Pointing::Aiming(aim) => {
                let pixels = emulator.pixels();
                // A gun counts lines, of which an interlaced picture shows each twice.
                let lines = pixels.height() / if pixels.height() > 240 { 2 } else { 1 };
                let scaled = |at: i16, length: usize| {
                    (((i32::from(at) + 0x8000) * length as i32) >> 16) as i16
                };
                let pixel = aim.map(|[x, y]| (scaled(x, pixels.width()), scaled(y, lines)));
                emulator.aim(player, pixel);
            }
        }
    }
}
