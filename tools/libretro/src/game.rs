//! The game that the frontend has loaded: its frames, its memory, its states and its cheats.

use crate::abi::{Geometry, TimingAndGeometry};
use crate::input::{Hand, ports_for};
use crate::mirror::Mirror;
use megascope::{Device, Emulator, Memory, Pad, Region};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::c_uint;

pub const WORK_RAM_START: u32 = 0xFF_0000;
const WORK_RAM_BYTES: usize = 0x1_0000;
const SAMPLE_RATE_HZ: u32 = 48_000;
const WIDEST: usize = 320;
const HIGHEST: usize = 480;
/// A frontend needs one size for all of a game's states. The memories take 136 KiB and a save chip 64,
/// if none of it can be compressed.
const STATE_BYTES: usize = 256 << 10;

/// The frontend loads and stores it through the mirror.
struct Battery {
    mirror: Mirror,
    /// What the cartridge held when we last looked.
    in_cartridge: Vec<u8>,
    is_in_use: bool,
}

pub struct Game {
    emulator: Emulator,
    /// Each word has its bytes exchanged, as in the cores for which achievements were written.
    work_ram: Mirror,
    battery: Option<Battery>,
    has_run: bool,
    devices: [c_uint; 2],
    cheats: BTreeMap<c_uint, String>,
    /// In XRGB8888. It never moves, as a frontend may draw it again while it is paused.
    video: Box<[u32]>,
    told_geometry: Geometry,
    told_region: Region,
    /// For the player, and yet to be shown.
    messages: Vec<String>,
    has_told_of_crash: bool,
}

/// What the frontend must be told before it is shown a frame.
pub enum FormatChange {
    Geometry,
    Timing,
}

pub struct Frame {
    pub format: TimingAndGeometry,
    pub change: Option<FormatChange>,
    pub samples: Vec<[i16; 2]>,
}

fn swapped_work_ram(emulator: &Emulator) -> Vec<u8> {
    let mut ram = emulator.read(Memory::Bus, WORK_RAM_START, WORK_RAM_BYTES).expect("it is there");
    ram.as_chunks_mut()
        .0
        .iter_mut()
        .for_each(|word| *word = u16::from_be_bytes(*word).to_le_bytes());
    ram
}

impl Game {
    pub fn new(mut emulator: Emulator, devices: [c_uint; 2]) -> Self {
        emulator.set_sample_rate(Some(SAMPLE_RATE_HZ));
        let battery = emulator.battery_save().map(|blank| Battery {
            mirror: Mirror::new(blank.clone()),
            in_cartridge: blank,
            is_in_use: false,
        });
        let mut game = Self {
            work_ram: Mirror::new(swapped_work_ram(&emulator)),
            battery,
            has_run: false,
            devices,
            cheats: BTreeMap::new(),
            video: vec![0; WIDEST * HIGHEST].into(),
            told_geometry: Geometry::default(),
            told_region: emulator.region(),
            messages: Vec::new(),
            has_told_of_crash: false,
            emulator,
        };
        game.told_geometry = game.format().geometry;
        game.plug(devices);
        game
    }

    pub fn format(&mut self) -> TimingAndGeometry {
        let pixels = self.emulator.pixels();
        let geometry = Geometry {
            width: pixels.width() as c_uint,
            height: pixels.height() as c_uint,
            most_width: WIDEST as c_uint,
            most_height: HIGHEST as c_uint,
            aspect_ratio: pixels.aspect_ratio(),
        };
        let frames_per_second = self.emulator.frames_per_second();
        TimingAndGeometry { geometry, frames_per_second, sample_rate: SAMPLE_RATE_HZ.into() }
    }

    pub fn is_pal(&self) -> bool {
        self.emulator.region() == Region::Eu
    }

    pub fn take_messages(&mut self) -> Vec<String> {
        std::mem::take(&mut self.messages)
    }

    pub fn plug(&mut self, devices: [c_uint; 2]) {
        self.devices = devices;
        self.messages.extend(self.emulator.plug(ports_for(devices)).err().map(|it| it.to_string()));
    }

    pub fn controllers(&self) -> Vec<Device> {
        Pad::ALL.iter().map(|&player| self.emulator.controller(player)).collect()
    }

    pub fn press_reset(&mut self) {
        self.emulator.press_reset();
    }

    /// `hands` are in the order of [`Self::controllers`].
    pub fn run_frame(&mut self, hands: &[Hand]) -> Frame {
        self.take_frontends_writes();
        for (hand, &player) in hands.iter().zip(Pad::ALL) {
            hand.give_to(&mut self.emulator, player);
        }
        // These only say that a pad lacks a button that was pressed.
        self.emulator.take_warnings();
        self.emulator.run(1);
        self.has_run = true;
        self.show_memory();
        self.tell_of_crash();

        let pixels = self.emulator.pixels();
        for (y, row) in
            self.video.chunks_exact_mut(pixels.width()).take(pixels.height()).enumerate()
        {
            for (out, &pixel) in row.iter_mut().zip(pixels.row(y)) {
                *out = u32::from_be_bytes(pixel) >> 8;
            }
        }
        let (format, region) = (self.format(), self.emulator.region());
        let has_new_region = std::mem::replace(&mut self.told_region, region) != region;
        let has_new_size =
            std::mem::replace(&mut self.told_geometry, format.geometry) != format.geometry;
        let change = has_new_region.then_some(FormatChange::Timing);
        let change = change.or(has_new_size.then_some(FormatChange::Geometry));
        Frame { format, change, samples: self.emulator.take_sound() }
    }

    fn tell_of_crash(&mut self) {
        let crash = self.emulator.crash();
        if !std::mem::replace(&mut self.has_told_of_crash, crash.is_some()) {
            self.messages
                .extend(crash.map(|it| format!("{it}; a core option lets the game run on")));
        }
    }

    /// Row after row, at the width of the last frame.
    pub fn video(&self) -> &[u32] {
        &self.video
    }

    pub fn work_ram(&self) -> &[Cell<u8>] {
        self.work_ram.shared()
    }

    pub fn battery(&self) -> &[Cell<u8>] {
        self.battery.as_ref().map_or(&[], |battery| battery.mirror.shared())
    }

    /// Any cartridge may turn out to save, but one that has not should leave no file.
    pub fn battery_worth_keeping(&self) -> &[Cell<u8>] {
        let is_in_use = self.battery.as_ref().is_some_and(|battery| battery.is_in_use);
        if is_in_use || !self.has_run { self.battery() } else { &[] }
    }

    fn take_frontends_writes(&mut self) {
        for at in self.work_ram.take_changes() {
            let byte = &self.work_ram.known()[at..=at];
            let address = WORK_RAM_START + (at ^ 1) as u32;
            self.emulator.write(Memory::Bus, address, byte).expect("it is in RAM");
        }
        let Some(battery) = &mut self.battery else { return };
        if !battery.mirror.take_changes().is_empty() {
            battery.is_in_use = true;
            let refusal = self.emulator.load_battery_save(battery.mirror.known()).err();
            let remarks =
                refusal.iter().map(ToString::to_string).chain(self.emulator.take_warnings());
            self.messages.extend(remarks.map(|remark| format!("the battery save: {remark}")));
            battery.in_cartridge = self.emulator.battery_save().unwrap_or_default();
        }
    }

    /// The frontend's save stays as it is until the game itself saves.
    fn show_memory(&mut self) {
        self.work_ram.show(&swapped_work_ram(&self.emulator));
        if let (Some(battery), Some(now)) = (&mut self.battery, self.emulator.battery_save())
            && now != battery.in_cartridge
        {
            battery.mirror.show(&now);
            (battery.in_cartridge, battery.is_in_use) = (now, true);
        }
    }

    pub fn state_size(&self) -> usize {
        STATE_BYTES + self.battery().len()
    }

    /// A state's length in four bytes, the lowest first, then a save state's file, then zeros.
    pub fn save_state(&mut self, zeros: &mut [u8]) -> Result<(), String> {
        self.take_frontends_writes();
        let state = self.emulator.save_machine().to_bytes();
        let whole = [&(state.len() as u32).to_le_bytes()[..], &state].concat();
        let too_large = "this state is too large, as the game has rewritten much of its ROM";
        zeros.get_mut(..whole.len()).ok_or(too_large)?.copy_from_slice(&whole);
        Ok(())
    }

    /// It also takes a save state's file as it is. The devices and the cheats stay the frontend's.
    pub fn load_state(&mut self, bytes: &[u8]) -> Result<(), String> {
        let counted = bytes.split_first_chunk();
        let counted =
            counted.and_then(|(length, rest)| rest.get(..u32::from_le_bytes(*length) as usize));
        let state = self.emulator.state_from_bytes(counted.unwrap_or(bytes));
        let state = state.map_err(|error| error.to_string())?;
        self.take_frontends_writes();
        self.emulator.restore(&state).map_err(|error| error.to_string())?;
        if let Some(battery) = &mut self.battery {
            battery.in_cartridge = self.emulator.battery_save().unwrap_or_default();
        }
        self.plug(self.devices);
        self.apply_cheats()?;
        self.show_memory();
        Ok(())
    }

    pub fn clear_cheats(&mut self) -> Result<(), String> {
        self.cheats.clear();
        self.apply_cheats()
    }

    /// `None` switches that one off.
    pub fn set_cheat(&mut self, index: c_uint, code: Option<String>) -> Result<(), String> {
        self.cheats.remove(&index);
        self.apply_cheats()?;
        self.cheats.extend(code.map(|code| (index, code)));
        self.apply_cheats().inspect_err(|_| drop(self.cheats.remove(&index)))
    }

    fn apply_cheats(&mut self) -> Result<(), String> {
        let codes: Vec<_> = self.cheats.values().map(String::as_str).collect();
        self.emulator.set_cheats(&codes).map_err(|error| error.to_string())
    }
}
