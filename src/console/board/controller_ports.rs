//! The players' way in, and the wire from the I/O chip to the VDP's HL pin.
//!
//! The moments at which the guns see the beam are worked out once for each frame. The next of them
//! is one of the VDP's events, so every shortcut stops for it, and the pin falls at the 68000's first
//! instruction boundary from then on, with the counter as it was at the moment itself.

use super::Board;
use crate::console::Model;
use crate::console::address::Address;
use crate::console::clock::MasterClock;
use crate::console::ports::{Beam, Controls};
use crate::console::vdp::Vdp;

/// The picture from a moment on.
struct Television<'a>(&'a Vdp, MasterClock);

impl Beam for Television<'_> {
    fn picture_size(&self) -> [u16; 2] {
        [self.0.registers.active_width() as u16, self.0.registers.active_lines()]
    }

    fn next_moment_at(&self, pixel: [u16; 2], delay: u64) -> MasterClock {
        self.0.moment_at_pixel(pixel, delay, self.1)
    }
}

impl Board {
    pub fn set_controls(&mut self, controls: Controls) {
        self.catch_up_z80_and_sound();
        let hardware = &mut self.hardware;
        hardware.ports.set_controls(controls, hardware.model, hardware.frame == 0);
        let [.., first] = hardware.model.first_players();
        let held_by = |player: usize| controls.0.get(player).copied().unwrap_or_default().buttons;
        hardware.cartridge.set_j_cart_buttons([first, first + 1].map(held_by));
        self.aim_guns();
    }

    pub fn plug(&mut self, model: Model) {
        self.catch_up_z80_and_sound();
        self.hardware.model = model;
        self.hardware.ports.plug(model);
        self.hardware.vdp.next_light = MasterClock::NEVER;
        self.set_controls(self.hardware.ports.controls());
    }

    pub(super) fn write_ports(&mut self, address: Address, value: u8) {
        self.run_z80_to(self.now());
        let now = self.now();
        let ports = &mut self.hardware.ports;
        let was_low = ports.pulls_hl_low(now);
        ports.write(now, address.get() | 1, value);
        if !was_low && ports.pulls_hl_low(now) {
            self.catch_up_vdp();
            self.hardware.vdp.lower_hl(now);
            self.end_slice();
        }
    }

    pub(super) fn finish_frame_for_devices(&mut self) {
        self.hardware.ports.finish_frame();
        self.aim_guns();
    }

    pub(super) fn aim_guns(&mut self) {
        if self.hardware.ports.has_mouse_or_gun() {
            self.catch_up_vdp();
            self.pass_light_on();
            let now = self.now();
            let hardware = &mut self.hardware;
            hardware.ports.follow_beam(&Television(&hardware.vdp, now));
            hardware.vdp.next_light = hardware.ports.next_light_after(now);
        }
    }

    /// To be called when the VDP has caught up.
    #[inline(always)]
    pub fn pass_light_on(&mut self) {
        while self.hardware.vdp.next_light <= self.now() {
            self.see_light();
        }
    }

    #[cold]
    #[inline(never)]
    fn see_light(&mut self) {
        // The Z80 may be reading the counter.
        self.catch_up_z80_and_sound();
        let hardware = &mut self.hardware;
        let moment = hardware.vdp.next_light;
        let just_before = MasterClock(moment.0.saturating_sub(1));
        if hardware.ports.pulls_hl_low(moment) && !hardware.ports.pulls_hl_low(just_before) {
            hardware.vdp.lower_hl(moment);
        }
        hardware.vdp.next_light = hardware.ports.next_light_after(moment);
    }
}
