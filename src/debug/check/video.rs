//! The VDP: commands, DMA, the picture's height and the sprite list.

use super::picture::PictureWatch;
use super::split_command::SplitCommand;
use super::{Reporter, Rule, Site};
use crate::console::address::Address;
use crate::console::m68k::instruction::Instruction;
use crate::console::observer::{Event, Step};
use crate::console::vdp::{DmaKind, Transfer, Vdp, VideoMemory, status};

const DMA_BANK_BYTES: u32 = 0x2_0000;

/// The data and control ports, with their mirrors.
fn is_port(address: Address) -> bool {
    address.get() & 0xE7_00F8 == 0xC0_0000
}

/// Reports a lock-up at the VDP under the rule for its cause, and returns whether it did.
pub(super) fn explains_lock_up(address: Address, reporter: &mut Reporter) -> bool {
    let hardware = reporter.console.hardware();
    if address.get() >> 21 == 6 && hardware.vdp_is_locked() {
        reporter.report(Rule::TMSS, || {
            format!("the VDP was used at {address} before SEGA was written")
        });
    } else if is_port(address) {
        reporter.report(Rule::VDP_DIRECTION, || {
            "the data port was read, but the command is no read".into()
        });
    } else {
        return false;
    }
    true
}

#[derive(Clone, Default)]
pub(super) struct VideoCheck {
    command: SplitCommand,
    pub picture: PictureWatch,
    /// The instruction that started a DMA in blanking, while it runs.
    blanking_dma: Option<Site>,
    last_sprite_writer: Option<Site>,
    frame: u64,
    overflowed: bool,
}

impl VideoCheck {
    /// To be called after [`Self::saw`] has had the step's events.
    #[inline(always)]
    pub fn stepped(
        &mut self,
        step: Step,
        instruction: Option<&Instruction>,
        reporter: &mut Reporter,
    ) {
        let vdp = &reporter.console.hardware().vdp;
        self.command.stepped(step, instruction, reporter);
        if self.blanking_dma.is_some() {
            if vdp.status() & status::DMA_BUSY == 0 {
                self.blanking_dma = None;
            } else if vdp.status() & status::VERTICAL_BLANK == 0
                && reporter.console.scanline() < vdp.registers.active_lines()
            {
                let site = self.blanking_dma.take();
                if self.picture.is_on_show(vdp) {
                    reporter.report_at(Rule::DMA_IN_PICTURE, site, || {
                        "a DMA that began in blanking ran into the picture".into()
                    });
                }
            }
        }
        if vdp.frames_ended() != self.frame {
            self.frame = vdp.frames_ended();
            self.check_sprites(vdp, reporter);
        }
    }

    #[inline(always)]
    pub fn saw(&mut self, event: &Event, reporter: &mut Reporter) {
        let vdp = &reporter.console.hardware().vdp;
        match *event {
            Event::Read(access) | Event::Write(access, _) if is_port(access.address) => {
                self.command.port_used(access, matches!(event, Event::Write(..)), reporter);
                let reads_flags = matches!(event, Event::Read(_))
                    && access.address.get() & 4 != 0
                    && (access.bytes == 2 || access.address.get() & 1 == 1);
                self.overflowed |= reads_flags && access.value & status::SPRITE_OVERFLOW != 0;
            }
            Event::VdpData { target: None, .. } => {
                reporter.report(Rule::VDP_DIRECTION, || {
                    let cause = match vdp.registers.mode_5() {
                        true => "the command is no write",
                        false => "the VDP is in mode 4, which takes no command of two words",
                    };
                    format!("the data port was written, but {cause}")
                });
            }
            Event::VdpData { target: Some((memory, address)), .. } => {
                self.note_write(memory, address, 2, vdp, reporter)
            }
            Event::DmaStarted(transfer) => self.check_dma(transfer, vdp, reporter),
            Event::VdpRegister { number: 1, .. }
                if vdp.registers.active_lines() == 240
                    && vdp.registers.display_enabled()
                    && !reporter.console.model().region.is_pal() =>
            {
                reporter.report(Rule::V30_ON_NTSC, || {
                    "the display is on with 30 rows, at 60 Hz".into()
                });
            }
            _ => {}
        }
    }

    fn note_write(
        &mut self,
        memory: VideoMemory,
        start: u32,
        bytes: u32,
        vdp: &Vdp,
        reporter: &Reporter,
    ) {
        let table = vdp.registers.sprite_table();
        if memory == VideoMemory::Vram
            && start < table + 8 * vdp.sprite_capacity() as u32
            && start + bytes > table
        {
            self.last_sprite_writer = Some(reporter.site());
        }
    }

    fn check_dma(&mut self, transfer: Transfer, vdp: &Vdp, reporter: &mut Reporter) {
        let Transfer { kind, source, memory, destination, increment, length } = transfer;
        if kind == DmaKind::FromBus && source % DMA_BANK_BYTES + 2 * length > DMA_BANK_BYTES {
            let name = reporter.name(Address::new(source));
            let boundary = (source + 1).next_multiple_of(DMA_BANK_BYTES);
            reporter.report(Rule::DMA_CROSSES_128K, || {
                format!("a DMA of {} bytes from {name} crosses 0x{boundary:06X}", 2 * length)
            });
        }
        if let Some(memory) = memory {
            self.note_write(memory, destination, length * increment, vdp, reporter);
        }
        let in_blanking =
            vdp.registers.display_enabled() && vdp.status() & status::VERTICAL_BLANK != 0;
        self.blanking_dma = in_blanking.then(|| reporter.site());
    }

    /// Both rules point at whatever last wrote the sprite table.
    fn check_sprites(&mut self, vdp: &Vdp, reporter: &mut Reporter) {
        let overflowed =
            std::mem::take(&mut self.overflowed) || vdp.status() & status::SPRITE_OVERFLOW != 0;
        if !vdp.registers.display_enabled() {
            return;
        }
        if let Some(number) = vdp.sprite_that_links_back() {
            reporter.report_at(Rule::SPRITE_LIST_LOOP, self.last_sprite_writer.clone(), || {
                format!("sprite {number} links back into the list")
            });
        } else if overflowed {
            reporter.report_at(Rule::SPRITE_OVERFLOW, self.last_sprite_writer.clone(), || {
                "a line has more sprites than the VDP can draw".into()
            });
        }
    }
}
