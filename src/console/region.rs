//! The three markets' consoles, and the two video standards.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Region {
    Us,
    Jp,
    Eu,
}

impl Region {
    /// As options and files spell it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Us => "us",
            Self::Jp => "jp",
            Self::Eu => "eu",
        }
    }

    pub(crate) fn is_pal(self) -> bool {
        self == Self::Eu
    }

    pub(crate) fn master_clock_hz(self) -> u32 {
        if self.is_pal() { 53_203_424 } else { 53_693_175 }
    }

    pub(crate) fn lines_per_frame(self) -> u16 {
        if self.is_pal() { 313 } else { 262 }
    }
}
