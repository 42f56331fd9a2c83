//! An interrupt between the two words of a VDP command.
//!
//! Half a command is no fault in itself: a program may write only the first word, or leave the
//! second to its handler. Harm is done once a word is taken for the wrong half.

use super::{Reporter, Rule, Site};
use crate::console::address::Address;
use crate::console::m68k::instruction::Instruction;
use crate::console::observer::{Access, Step};

/// How far an interrupted command has come. `from` is the instruction before which the interrupt came.
#[derive(Clone, Default)]
pub(super) enum SplitCommand {
    #[default]
    None,
    Interrupted {
        from: Address,
    },
    /// The handler has used the VDP, which now waits for no second word.
    Ended {
        from: Address,
        by: Site,
        has_returned: bool,
    },
}

impl SplitCommand {
    #[inline(always)]
    pub fn stepped(&mut self, step: Step, instruction: Option<&Instruction>, reporter: &Reporter) {
        let is_return = || matches!(instruction, Some(Instruction::ReturnFromException));
        match (step, &mut *self) {
            (Step::Interrupt { from, .. }, _)
                if reporter.console.hardware().vdp.awaits_second_word() =>
            {
                *self = Self::Interrupted { from };
            }
            (Step::Interrupt { from: now, .. }, Self::Ended { from, has_returned, .. })
                if *has_returned =>
            {
                *from = now;
                *has_returned = false;
            }
            (_, Self::Interrupted { .. }) if is_return() => *self = Self::None,
            (_, Self::Ended { from, has_returned, .. }) if is_return() => {
                *has_returned |= Address::new(reporter.console.registers().pc()) == *from;
            }
            _ => {}
        }
    }

    /// The 68000 has used the data port or the control port.
    #[inline(always)]
    pub fn port_used(&mut self, access: Access, is_write: bool, reporter: &mut Reporter) {
        if matches!(self, Self::None | Self::Ended { has_returned: false, .. }) {
            return;
        }
        let is_control = access.address.get() & 4 != 0;
        // A second word has no bits in its upper byte, while all but a few first words have.
        let starts_afresh = is_control && is_write && access.value > 0xFF;
        let (from, site) = match std::mem::take(self) {
            Self::Interrupted { from } if starts_afresh => (from, reporter.site()),
            Self::Interrupted { from } => {
                return *self = Self::Ended { from, by: reporter.site(), has_returned: false };
            }
            Self::Ended { from, by, .. } if is_control && is_write && !starts_afresh => (from, by),
            _ => return,
        };
        reporter.report_at(Rule::VDP_COMMAND_SPLIT, Some(site), || {
            format!("an interrupt at {from} came between a command's two words, and its handler uses the VDP")
        });
    }
}
