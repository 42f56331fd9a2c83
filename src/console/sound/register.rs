//! The sound chips' registers, which have no address of their own: a write to a port goes to the one
//! that an earlier write selected.

use super::Sound;
use crate::console::address::Address;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SoundRegister {
    /// From 0x100 on in the second bank.
    Fm(u16),
    /// Each channel's tone, then its volume.
    Psg(u8),
}

impl fmt::Display for SoundRegister {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fm(number) => write!(out, "fm[0x{number:02X}]"),
            Self::Psg(number) => write!(out, "psg[{number}]"),
        }
    }
}

impl Sound {
    /// The register that a write to a port has just gone to.
    pub(crate) fn register_behind(&self, port: Address) -> Option<SoundRegister> {
        match port.get() {
            Address::PSG_PORT => Some(SoundRegister::Psg(self.psg.selected_register)),
            port if Address::FM_PORTS.contains(&port) && port & 1 == 1 => {
                Some(SoundRegister::Fm(self.fm.selected_register()))
            }
            _ => None,
        }
    }
}
