//! The main board: everything that the 68000 is wired to.

mod chain;
mod controller_ports;
mod cpu_clock;
mod description;
mod fast_paths;
mod inspection;
mod memory_map;
mod ram_marks;
mod ram_refresh;
mod skipping;
mod tally;
mod video_ports;
mod z80_bus;
mod z80_main_bus;
mod z80_run;
mod z80_settlement;
mod z80_side;
mod z80_watch;

use serde::{Deserialize, Serialize};

pub(super) use fast_paths::CARTRIDGE_WORDS;
pub(crate) use ram_marks::{WriteMarks, small_video_marks};
pub(super) use skipping::Turn;

use super::address::Address;
use super::cartridge::{Cartridge, Rom};
use super::clock::MasterClock;
use super::memory::Memory;
use super::observer::Event;
use super::polling::{BusyCode, RecentReadings};
use super::ports::Ports;
use super::sound::{Mixer, Sound};
use super::vdp::{Screen, Vdp};
use super::z80::Z80;
use super::{Model, Shortcuts};
use cpu_clock::CpuClock;
use ram_refresh::RamRefresh;

/// The state of every chip but the 68000.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Hardware {
    pub model: Model,
    pub frame: u64,
    pub clock: CpuClock,
    pub work_ram: Memory<0x1_0000>,
    pub ram_refresh: RamRefresh,
    pub cartridge: Cartridge,
    pub vdp: Vdp,
    pub z80: z80_side::Z80Side,
    pub sound: Sound,
    pub ports: Ports,
    /// What the game wrote to the TMSS register.
    pub security_code: [u8; 4],
    /// The access that nothing acknowledged, for which the 68000 waits for ever.
    pub locked_up_at: Option<Address>,
}

impl Hardware {
    #[inline(always)]
    pub fn vdp_is_locked(&self) -> bool {
        self.model.tmss && self.security_code != *b"SEGA"
    }
}

pub(crate) struct Board {
    pub hardware: Hardware,
    pub rom: Rom,
    pub screen: Screen,
    pub mixer: Mixer,
    pub shortcuts: Shortcuts,
    pub(super) busy_code: BusyCode,
    pub(super) recent_readings: RecentReadings,
    pub journal: Vec<(MasterClock, Event)>,
    pub faults_seen: u64,
    is_journalling: bool,
    notes_video_writes: bool,
    fast: fast_paths::FastPaths,
    chain: chain::Chain,
    z80_trail: z80_watch::Trail,
    z80_run: z80_bus::Z80Run,
    z80_waiting: z80_run::Waiting,
    /// Stands in for the Z80's registers while they are lent to its handlers.
    spare_z80: Option<Box<Z80>>,
    /// The running slice ends at the first instruction boundary from here on.
    deadline: CpuClock,
    /// A slice that ends before this may be followed by another, with nothing but a settlement between.
    undisturbed_until: CpuClock,
}

/// SplitMix64. Stored tests name their seeds, so the sequence can never change.
fn fill_with_noise(bytes: &mut [u8], mut seed: u64) {
    for chunk in bytes.as_chunks_mut().0 {
        seed = seed.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (seed ^ seed >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        *chunk = (mixed ^ mixed >> 31).to_be_bytes();
    }
}

impl Board {
    pub fn new(rom: Rom, model: Model) -> Self {
        let mut hardware = Hardware {
            model,
            frame: 0,
            clock: CpuClock::default(),
            work_ram: Memory::default(),
            ram_refresh: RamRefresh::default(),
            cartridge: Cartridge::new(&rom),
            vdp: Vdp::new(model.region),
            z80: z80_side::Z80Side::default(),
            sound: Sound::default(),
            ports: Ports::new(model),
            security_code: [0; 4],
            locked_up_at: None,
        };
        if let Some(seed) = model.ram_seed {
            fill_with_noise(&mut hardware.work_ram[..], seed);
        }
        let mut board = Self {
            screen: Screen::new(&hardware.vdp),
            mixer: Mixer::new(model.region, Mixer::DEFAULT_SAMPLE_RATE_HZ),
            fast: fast_paths::FastPaths::new(&rom),
            chain: chain::Chain::default(),
            hardware,
            rom,
            shortcuts: Shortcuts::ALL,
            busy_code: BusyCode::default(),
            recent_readings: RecentReadings::default(),
            journal: Vec::new(),
            faults_seen: 0,
            is_journalling: false,
            notes_video_writes: false,
            z80_trail: z80_watch::Trail::default(),
            z80_run: z80_bus::Z80Run::default(),
            z80_waiting: z80_run::Waiting::default(),
            spare_z80: None,
            deadline: CpuClock::default(),
            undisturbed_until: CpuClock::default(),
        };
        board.update_fast_paths();
        board.aim_guns();
        board
    }

    pub fn restore(&mut self, hardware: Hardware) {
        if hardware.model.region != self.hardware.model.region {
            self.mixer = Mixer::new(hardware.model.region, self.mixer.sample_rate_hz());
        }
        self.hardware = hardware;
        self.journal.clear();
        self.z80_trail = z80_watch::Trail::default();
        self.z80_waiting = z80_run::Waiting::default();
        self.screen.reload(&self.hardware.vdp);
        self.mixer.restart_at(self.now());
        self.update_fast_paths();
    }

    pub fn press_reset(&mut self) {
        self.set_z80_controls(false, true);
        self.hardware.cartridge.reset();
        self.hardware.locked_up_at = None;
        self.update_fast_paths();
    }

    #[inline(always)]
    pub fn now(&self) -> MasterClock {
        self.hardware.clock.now()
    }

    /// Until then, nothing can happen that the 68000 did not cause.
    #[inline(always)]
    pub fn next_event(&self, interrupt_mask: u8) -> MasterClock {
        self.hardware.vdp.next_event(interrupt_mask).min(self.hardware.z80.next_settlement)
    }

    /// Takes the VDP's next event.
    #[inline(always)]
    pub fn start_slice(&mut self, event: MasterClock) {
        self.undisturbed_until = CpuClock::reaching(event);
        self.renew_slice();
        if !self.shortcuts.catch_up_late || self.is_watching_z80_closely() {
            self.end_slice();
        }
    }

    #[inline(always)]
    pub fn renew_slice(&mut self) {
        let settlement = CpuClock::reaching(self.hardware.z80.next_settlement);
        self.deadline = self.undisturbed_until.min(settlement);
    }

    #[inline(always)]
    fn end_slice(&mut self) {
        self.deadline = CpuClock::default();
        self.undisturbed_until = CpuClock::default();
    }

    /// Whether a slice that is over needs nothing but a settlement.
    #[inline(always)]
    pub fn is_undisturbed(&self) -> bool {
        self.hardware.clock < self.undisturbed_until
    }

    #[inline(always)]
    pub fn slice_is_over(&self) -> bool {
        self.hardware.clock >= self.deadline
    }

    pub fn catch_up_z80_and_sound(&mut self) {
        let moment = self.now().min(self.hardware.z80.next_settlement);
        self.advance_z80(moment);
        self.z80_waiting.until = MasterClock(0);
        // One that waits for its write to land may yet play sound before that moment, unless DMA holds it up.
        let Hardware { z80, vdp, sound, .. } = &mut self.hardware;
        let is_behind = z80.waits_for_vdp() && z80.is_running() && !vdp.holds_bus();
        sound.run_to(if is_behind { moment.min(z80.clock) } else { moment }, &mut self.mixer);
    }

    pub fn finish_frame(&mut self) {
        self.run_z80_to(self.now().min(self.hardware.z80.next_settlement));
        self.catch_up_z80_and_sound();
        self.hardware.frame += 1;
        self.finish_frame_for_devices();
    }

    pub fn set_journalling(&mut self, is_on: bool, with_video_writes: bool) {
        self.is_journalling = is_on;
        self.notes_video_writes = is_on && with_video_writes;
        if !is_on {
            self.journal.clear();
        }
        self.set_watch(Default::default());
    }

    #[inline(always)]
    fn note(&mut self, event: Event) {
        if self.is_journalling {
            self.journal.push((self.now(), event));
        }
    }
}
