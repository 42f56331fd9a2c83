//! The whole machine in a save state, and the Z80's side of the board.

use super::Hardware;
use super::cpu_clock::CpuClock;
use super::ram_refresh::RamRefresh;
use super::z80_settlement::{Errand, FOLLOWED_AFTER_USE, Posted};
use super::z80_side::Z80Side;
use crate::console::cartridge::{Cartridge, Rom};
use crate::console::clock::{MasterClock, TICKS_PER_LINE};
use crate::console::description::{
    Checked, Description, LATEST_TICK, LONGEST_LAG, Reader, list, named_values, optional,
};
use crate::console::m68k::Registers;
use crate::console::ports::{PadKind, Ports};
use crate::console::region::Region;
use crate::console::sound::Sound;
use crate::console::vdp::{Vdp, status};
use crate::console::z80::Z80;
use crate::console::{Model, Space, State, Timing};

/// The first frame is the shortest, as it starts at the top of the picture.
const SHORTEST_FRAME: u64 = 192 * TICKS_PER_LINE;
const LAST_Z80_BANK: u16 = 0x1FF;
/// Both are settled once a line, so these leave room for a very long instruction of the 68000's.
const MOST_POSTED_WRITES: usize = 1 << 12;
const MOST_STALL_TENTHS: u32 = 1 << 20;

named_values!(Region { Us => "us", Jp => "jp", Eu => "eu" });
named_values!(PadKind { ThreeButton => "three_button", SixButton => "six_button" });
named_values!(Timing { First => "first", Second => "second" });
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
            .with("work_ram_refresh", hardware.ram_refresh.describe())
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
            ram_refresh: from
                .key("work_ram_refresh")
                .or_else_use(RamRefresh::default(), |it| RamRefresh::from_description(it, now))?,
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
            .with("devices", list(self.ports.map(optional)))
            .with("tmss", self.tmss)
            .with("tolerant", self.tolerant)
            .with("ram_seed", optional(self.ram_seed))
            .with("timing", self.timing)
    }

    fn from_description(from: &Reader) -> Checked<Self> {
        let with_pads = Self {
            region: from.key("region").read()?,
            pad: from.key("pad").read()?,
            ports: [None; 2],
            tmss: from.key("tmss").read()?,
            tolerant: from.key("tolerant").read()?,
            ram_seed: from.key("ram_seed").read()?,
            timing: from.key("timing").or_else_use(Timing::First, Reader::read)?,
        };
        let devices = from.key("devices");
        with_pads
            .with_devices(devices.or_else_use([None; 2], Reader::read)?)
            .map_err(|_| devices.must("not have another device beside ea-4way"))
    }
}

impl RamRefresh {
    fn describe(&self) -> Description {
        Description::new()
            .with("counted_from", self.counted_from)
            .with("accesses", self.accesses)
            .with("cycles_owed", self.cycles_owed)
    }

    fn from_description(from: &Reader, now: MasterClock) -> Checked<Self> {
        Ok(Self {
            counted_from: from.key("counted_from").moment(now)?,
            accesses: from.key("accesses").read::<u16>()?.into(),
            cycles_owed: from.key("cycles_owed").read()?,
        })
    }
}

impl Z80Side {
    fn describe(&self) -> Description {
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
            .with("posted_writes", list(self.posted.iter().map(Posted::describe)))
            .with("followed_closely_until", optional(self.followed_until))
            .with("vdp_status_at_settlement", self.settled_vdp_status)
            .with("vdp_had_dma", self.vdp_had_dma)
    }

    fn from_description(from: &Reader, cpu: Z80, now: MasterClock) -> Checked<Self> {
        let bus_requested: bool = from.key("bus_requested").read()?;
        let in_reset: bool = from.key("in_reset").read()?;
        let paused_at = from.key("paused_at").moment(now)?;
        // A paused Z80's clock stands still.
        let its_present = if bus_requested || in_reset { paused_at } else { now };
        let posted = |access: &Reader| Posted::from_description(access, now);
        let clock = from.key("next_instruction_at");
        // Even then it is put back by a DMA for which it was waiting.
        let latest = its_present + LONGEST_LAG;
        let earliest = MasterClock(its_present.0.saturating_sub(LONGEST_LAG));
        Ok(Self {
            cpu: Box::new(cpu),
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
            posted: from.key("posted_writes").list(MOST_POSTED_WRITES, posted)?,
            followed_until: from
                .key("followed_closely_until")
                .or_else_use(None, |it| it.optional(|it| it.moment(now + FOLLOWED_AFTER_USE)))?,
            settled_vdp_status: from
                .key("vdp_status_at_settlement")
                .or_else_use(status::FIFO_EMPTY, Reader::read)?,
            vdp_had_dma: from.key("vdp_had_dma").or_else_use(false, Reader::read)?,
        })
    }
}

impl Posted {
    const KINDS: [&str; 4] = ["write", "status_read", "unanswered_read", "unanswered_write"];

    fn describe(&self) -> Description {
        let (kind, value) = match self.errand {
            Errand::Write(value) => (0, value),
            Errand::ReadStatus => (1, 0),
            Errand::Unanswered { is_write } => (2 + usize::from(is_write), 0),
        };
        Description::new()
            .with("address", self.address)
            .with("value", value)
            .with("kind", Self::KINDS[kind])
            .with("at", self.at)
    }

    fn from_description(from: &Reader, now: MasterClock) -> Checked<Self> {
        let value = from.key("value").read()?;
        let errand = match from.key("kind").or_else_use(0, |it| it.one_of(&Self::KINDS))? {
            0 => Errand::Write(value),
            1 => Errand::ReadStatus,
            kind => Errand::Unanswered { is_write: kind == 3 },
        };
        let at = from.key("at").or_else_use(now, |it| it.moment(now))?;
        Ok(Self { at, address: from.key("address").read()?, errand })
    }
}
