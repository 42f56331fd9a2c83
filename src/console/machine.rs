//! The console as its user sees it: power, buttons, picture, sound, and its state as a whole.

use serde::{Deserialize, Serialize};
use std::fmt;

use super::address::Address;
use super::board::{Board, Hardware, WriteMarks};
use super::cartridge::{Cartridge, Rom};
use super::clock::{MasterClock, TICKS_PER_LINE};
use super::m68k::{Activity, M68k, Registers};
use super::ports::{Buttons, Controls, DeviceKind, Lineup, PadKind};
use super::region::Region;
use super::scheduler::Shortcuts;
use super::sound::Mixer;
use super::vdp::{Picture, SavedPicture, Screen};
use super::z80::Z80;

/// A few cycles can move a loading screen's end by a frame, and so spoil every input after it. A stored play
/// therefore keeps the timing that it was made with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Timing {
    /// The first release's. Work RAM is not refreshed, and the Z80 waits alike for every device.
    First,
    Second,
}

/// Which console it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Model {
    pub region: Region,
    /// Of the pads in a multitap, and in each port that has no other device.
    pub pad: PadKind,
    /// Those other devices. [`Self::with_devices`] sets them.
    pub ports: [Option<DeviceKind>; 2],
    /// A later console, whose VDP is locked until the game writes `SEGA`.
    pub tmss: bool,
    /// Ignores address errors and lock-ups, as some emulators do and some ROM hacks need.
    pub tolerant: bool,
    /// Fills work RAM with noise at power-on, instead of zeros.
    pub ram_seed: Option<u64>,
    pub timing: Timing,
}

impl Model {
    pub fn new(region: Region) -> Self {
        Self {
            region,
            pad: PadKind::SixButton,
            ports: [None; 2],
            tmss: false,
            tolerant: false,
            ram_seed: None,
            timing: Timing::Second,
        }
    }

    /// For a play that starts afresh.
    pub fn with_latest_timing(self) -> Self {
        Self { timing: Self::new(self.region).timing, ..self }
    }

    /// The console on which a game plays unless its user asks for another.
    pub fn for_rom(rom: &Rom) -> Self {
        let header = rom.header();
        let pad =
            if header.facts.three_button_pads { PadKind::ThreeButton } else { PadKind::SixButton };
        Self { pad, ..Self::new(header.preferred_region()) }
    }
}

/// Everything that decides what the console does next, given the same ROM.
///
/// History packs it through serde, without names and only in memory. A save state holds its
/// description instead, so no file depends on these structs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    pub(crate) cpu: Registers,
    pub(crate) hardware: Hardware,
}

/// Why the 68000 has stopped for good.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Crash {
    DoubleFault,
    LockUp(Address),
}

impl fmt::Display for Crash {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DoubleFault => {
                write!(out, "the 68000 halted on an address error that it could not handle")
            }
            Self::LockUp(address) => {
                write!(out, "the console locked up, as nothing answers at {address}")
            }
        }
    }
}

/// The memories that a debugger can look into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Space {
    /// The 68000's address space.
    Bus,
    Vram,
    Cram,
    Vsram,
    Z80Ram,
}

pub struct Console {
    pub(super) cpu: M68k<Board>,
}

impl Console {
    pub fn new(rom: Rom, model: Model) -> Self {
        let bus = Board::new(rom.unaltered(), model);
        let mut cpu = M68k { registers: Registers::default(), bus };
        cpu.reset();
        Self { cpu }
    }

    /// For a run that nobody sees, hears or saves.
    pub(crate) fn without_outputs(rom: Rom, model: Model) -> Self {
        let mut console = Self::new(rom, model);
        console.set_outputs(false, false);
        console.mixer().abandon();
        console
    }

    /// The reset button. RAM, the VDP and the pad ports keep their contents (Genesis_MiSTer 127).
    pub fn press_reset(&mut self) {
        self.cpu.bus.press_reset();
        self.cpu.reset();
    }

    /// The first two players hold these, and nobody does anything else.
    pub fn set_buttons(&mut self, buttons: [Buttons; 2]) {
        self.set_controls(buttons.into());
    }

    pub fn set_controls(&mut self, controls: Controls) {
        self.cpu.bus.set_controls(controls);
    }

    /// Changes the devices for those of a model that differs in nothing else.
    pub(crate) fn plug(&mut self, model: Model) {
        self.cpu.bus.plug(model);
    }

    pub(crate) fn controls(&self) -> Controls {
        self.hardware().ports.controls()
    }

    pub(crate) fn lineup(&self) -> Lineup {
        self.model().lineup(self.rom())
    }

    pub fn rom(&self) -> &Rom {
        &self.cpu.bus.rom
    }

    pub fn model(&self) -> Model {
        self.hardware().model
    }

    /// The frame in progress, counted from 0: also the number of frames that have ended.
    pub fn frame(&self) -> u64 {
        self.hardware().frame
    }

    pub fn frames_per_second(&self) -> f64 {
        let lines = self.hardware().vdp.lines_per_frame();
        f64::from(self.model().region.master_clock_hz())
            / (u64::from(lines) * TICKS_PER_LINE) as f64
    }

    /// Runs the Z80's instructions that start before a moment, without the 68000. The result is only
    /// good for showing.
    pub(crate) fn run_z80_ahead_to(&mut self, moment: MasterClock) {
        self.cpu.bus.advance_z80(moment);
    }

    /// For a debugger, between two steps.
    pub(crate) fn z80_mut(&mut self) -> &mut Z80 {
        self.cpu.bus.catch_up_z80_and_sound();
        &mut self.cpu.bus.hardware.z80.cpu
    }

    #[inline(always)]
    pub fn now(&self) -> MasterClock {
        self.cpu.bus.now()
    }

    /// The beam's line, counted from the top of the picture.
    pub fn scanline(&self) -> u16 {
        self.hardware().vdp.line_at(self.now())
    }

    #[inline(always)]
    pub fn registers(&self) -> &Registers {
        &self.cpu.registers
    }

    /// For a debugger, between two steps.
    pub(crate) fn registers_mut(&mut self) -> &mut Registers {
        &mut self.cpu.registers
    }

    #[inline(always)]
    pub(crate) fn hardware(&self) -> &Hardware {
        &self.cpu.bus.hardware
    }

    pub fn work_ram(&self) -> &[u8; 0x1_0000] {
        &self.hardware().work_ram
    }

    /// The ROM, as far as the 68000 finds each byte at its own offset.
    pub(crate) fn plain_rom(&self) -> &[u8] {
        self.cpu.bus.plain_rom_bytes()
    }

    pub fn cartridge(&self) -> &Cartridge {
        &self.hardware().cartridge
    }

    /// For loading a battery save.
    pub fn change_cartridge<T>(&mut self, change: impl FnOnce(&mut Cartridge) -> T) -> T {
        let result = change(&mut self.cpu.bus.hardware.cartridge);
        self.cpu.bus.update_fast_paths();
        result
    }

    pub fn crash(&self) -> Option<Crash> {
        let halted = self.registers().activity() == Activity::Halted;
        self.hardware().locked_up_at.map(Crash::LockUp).or(halted.then_some(Crash::DoubleFault))
    }

    /// Counts up at each address error, illegal instruction and the like, in replays too. It is no
    /// part of the state.
    pub(crate) fn faults_seen(&self) -> u64 {
        self.cpu.bus.faults_seen
    }

    /// The last finished frame. While stopped within a frame, its upper part is already the next.
    pub fn picture(&self) -> Picture<'_> {
        self.cpu.bus.screen.picture()
    }

    pub(crate) fn save_picture(&self) -> SavedPicture {
        self.cpu.bus.screen.save_picture(&self.hardware().vdp)
    }

    pub fn show_borders(&mut self, shown: bool) {
        self.screen().shows_borders = shown;
    }

    pub(crate) fn screen(&mut self) -> &mut Screen {
        &mut self.cpu.bus.screen
    }

    pub fn mixer(&mut self) -> &mut Mixer {
        &mut self.cpu.bus.mixer
    }

    pub fn set_sample_rate(&mut self, hertz: u32) {
        let now = self.now();
        let silenced = self.mixer().silenced_channels();
        *self.mixer() = Mixer::new(self.model().region, hertz);
        self.mixer().silence_channels(silenced);
        self.mixer().restart_at(now);
    }

    /// Switches drawing and mixing on or off. The state comes out the same either way.
    pub fn set_outputs(&mut self, picture: bool, sound: bool) {
        self.screen().enabled = picture;
        self.mixer().set_muted(!sound);
    }

    pub(crate) fn mark_ram_writes(&mut self, is_on: bool) {
        self.cpu.bus.mark_ram_writes(is_on);
    }

    pub(crate) fn written_ram(&self) -> &WriteMarks {
        self.cpu.bus.written_ram()
    }

    pub(crate) fn clear_written_ram(&mut self) {
        self.cpu.bus.clear_written_ram();
    }

    pub fn set_shortcuts(&mut self, shortcuts: Shortcuts) {
        self.cpu.bus.shortcuts = shortcuts;
        self.screen().reuses_drawing = shortcuts.reuse_drawing;
    }

    pub fn state(&self) -> State {
        let mut hardware = self.hardware().clone();
        // The count of fetches has a bit more than R, which must not tell two states apart.
        hardware.z80.cpu.set_r(hardware.z80.cpu.r());
        State { cpu: self.cpu.registers.clone(), hardware }
    }

    /// The state must come from a console with the same ROM.
    pub fn restore(&mut self, state: &State) {
        self.take_alterations(&state.hardware.cartridge.alterations);
        self.cpu.registers = state.cpu.clone();
        self.cpu.bus.restore(state.hardware.clone());
    }

    /// Reads a byte without side effects. `None` where nothing would answer.
    #[inline(always)]
    pub fn peek(&self, space: Space, address: u32) -> Option<u8> {
        self.cpu.bus.peek(space, address)
    }

    /// Changes a byte of any RAM, and returns whether there is one at that address.
    pub fn poke(&mut self, space: Space, address: u32, value: u8) -> bool {
        self.cpu.bus.catch_up_z80_and_sound();
        self.cpu.bus.poke(space, address, value)
    }
}
