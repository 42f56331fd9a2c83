//! The whole machine in a save state, and the Z80's side of the board.

use super::Hardware;
use super::cpu_clock::CpuClock;
use super::z80_side::Z80Side;
use crate::console::cartridge::{Cartridge, Rom};
use crate::console::clock::{MasterClock, TICKS_PER_LINE};
use crate::console::description::{
    Checked, Description, LATEST_TICK, LONGEST_LAG, Reader, list, named_values, optional,
};
use crate::console::m68k::Registers;
use crate::console::pads::{PadKind, Ports};
use crate::console::region::Region;
use crate::console::sound::Sound;
use crate::console::vdp::Vdp;
use crate::console::z80::Z80;
use crate::console::{Model, Space, State};

/// The first frame is the shortest, as it starts at the top of the picture.
const SHORTEST_FRAME: u64 = 224 * TICKS_PER_LINE;
const LAST_Z80_BANK: u16 = 0x1FF;
/// Both are settled once a line, so these leave room for a very long instruction of the 68000's.
const MOST_POSTED_WRITES: usize = 1 << 12;
const MOST_STALL_TENTHS: u32 = 1 << 20;

named_values!(Region { Us => "us", Jp => "jp", Eu => "eu" });
named_values!(PadKind { ThreeButton => "three_button", SixButton => "six_button" });
named_values!(Space { Bus => "bus", Vram => "vram", Cram => "cram", Vsram => "vsram", Z80Ram => "z80_ram" });

impl State {
    pub(crate) fn describe(&self) -> Description {
        let hardware = &self.hardware;
        Description::new()
            .with("model", hardware.model.describe())
            .with("now", hardware.clock.now())
            .with("frame", hardware.frame)
            .with("m68000", self.cpu.describe())
            .with("work_ram", &hardware.work_ram[..])
            .with("tmss_register", &hardware.security_code[..])
            .with("locked_up_at", optional(hardware.locked_up_at))
            .with("cartridge", hardware.cartridge.describe())
            .with("vdp", hardware.vdp.describe())
            .with("z80", hardware.z80.cpu.describe())
            .with("z80_side", hardware.z80.describe())
            .with("sound", hardware.sound.describe())
            .with("io", hardware.ports.describe())
    }

    /// The ROM tells which chips the cartridge has.
    pub(crate) fn from_description(from: &Reader, rom: &Rom) -> Checked<Self> {
        let model = Model::from_description(&from.key("model"))?;
        let now = MasterClock(from.key("now").within(0..=LATEST_TICK)?);
        let frame = from.key("frame").within(0..=now.0 / SHORTEST_FRAME)?;
        let z80 = Z80::from_description(&from.key("z80"))?;
        let hardware = Hardware {
            model,
            frame,
            clock: CpuClock::reaching(now),
            work_ram: from.key("work_ram").read()?,
            cartridge: Cartridge::from_description(&from.key("cartridge"), rom)?,
            vdp: Vdp::from_description(&from.key("vdp"), model.region, frame, now)?,
            z80: Z80Side::from_description(&from.key("z80_side"), z80, now)?,
            sound: Sound::from_description(&from.key("sound"), now)?,
            ports: Ports::from_description(&from.key("io"), model, now)?,
            security_code: from.key("tmss_register").byte_array()?,
            locked_up_at: from.key("locked_up_at").read()?,
        };
        Ok(Self { cpu: Registers::from_description(&from.key("m68000"))?, hardware })
    }
}

impl Model {
    fn describe(&self) -> Description {
        Description::new()
            .with("region", self.region)
            .with("pad", self.pad)
            .with("tmss", self.tmss)
            .with("tolerant", self.tolerant)
            .with("ram_seed", optional(self.ram_seed))
    }

    fn from_description(from: &Reader) -> Checked<Self> {
        Ok(Self {
            region: from.key("region").read()?,
            pad: from.key("pad").read()?,
            tmss: from.key("tmss").read()?,
            tolerant: from.key("tolerant").read()?,
            ram_seed: from.key("ram_seed").read()?,
        })
    }
}

impl Z80Side {
    fn describe(&self) -> Description {
        let posted_writes = self.posted_writes.iter().map(|&(address, value)| {
            Description::new().with("address", address).with("value", value)
        });
        Description::new()
            .with("ram", &self.ram[..])
            .with("bank", self.bank)
            .with("bus_requested", self.bus_requested)
            .with("in_reset", self.in_reset)
            .with("next_instruction_at", self.clock)
            .with("paused_at", self.paused_at)
            .with("waiting_for_bus_since", optional(self.queued_since))
            .with("next_settlement_at", self.next_settlement)
            .with("m68000_stall_in_tenths_of_cycles", self.stall_owed)
            .with("posted_writes", list(posted_writes))
    }

    fn from_description(from: &Reader, cpu: Z80, now: MasterClock) -> Checked<Self> {
        let bus_requested: bool = from.key("bus_requested").read()?;
        let in_reset: bool = from.key("in_reset").read()?;
        let paused_at = from.key("paused_at").moment(now)?;
        // A paused Z80's clock stands still.
        let its_present = if bus_requested || in_reset { paused_at } else { now };
        let posted_write =
            |write: &Reader| Ok((write.key("address").read()?, write.key("value").read()?));
        let clock = from.key("next_instruction_at");
        // Even then it is put back by a DMA for which it was waiting.
        let latest = its_present + LONGEST_LAG;
        let earliest = MasterClock(its_present.0.saturating_sub(LONGEST_LAG));
        Ok(Self {
            cpu,
            ram: from.key("ram").read()?,
            bank: from.key("bank").within(0..=LAST_Z80_BANK)?,
            bus_requested,
            in_reset,
            clock: clock.moment_within(earliest..=latest)?,
            paused_at,
            queued_since: from.key("waiting_for_bus_since").optional(|it| it.recent_moment(now))?,
            next_settlement: from.key("next_settlement_at").recent_moment(now)?,
            stall_owed: from
                .key("m68000_stall_in_tenths_of_cycles")
                .within(0..=MOST_STALL_TENTHS)?,
            posted_writes: from.key("posted_writes").list(MOST_POSTED_WRITES, posted_write)?,
        })
    }
}
