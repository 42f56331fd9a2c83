//! What a breakpoint waits for, and the words for it.

use crate::console::address::Address;
use crate::debug::provenance::Storage;
use crate::debug::watchpoint::Watchpoint;
use crate::inspector::m68k::StackView;
use crate::symbols::machine::Location;
use crate::symbols::names::file_name;
use crate::symbols::value::{Cell, Value};
use anyhow::{Result, anyhow, bail};
use std::fmt;

const VERTICAL_LEVEL: u8 = 6;
const HORIZONTAL_LEVEL: u8 = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Trigger {
    Address(Address),
    /// As `Address`, but going forward also when an interrupt returns there, as a trap in the code would.
    Trap(Address),
    /// The first line from this one on that has code, in the file that the path stands for.
    Line {
        path: String,
        line: u32,
    },
    /// Inlined copies too.
    Function(String),
    Watch(Watchpoint),
    Scanline(u16),
    /// Of one level, or of any.
    Interrupt(Option<u8>),
    Dma,
}

impl fmt::Display for Trigger {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Address(address) | Self::Trap(address) => address.fmt(out),
            Self::Line { path, line } => write!(out, "{}:{line}", file_name(path)),
            Self::Function(name) => name.fmt(out),
            Self::Watch(Watchpoint { storage, reads, writes }) => match (reads, writes) {
                (true, true) => write!(out, "access {storage}"),
                (true, false) => write!(out, "read {storage}"),
                _ => write!(out, "write {storage}"),
            },
            Self::Scanline(line) => write!(out, "scanline {line}"),
            Self::Interrupt(Some(VERTICAL_LEVEL)) => out.pad("vint"),
            Self::Interrupt(Some(HORIZONTAL_LEVEL)) => out.pad("hint"),
            Self::Interrupt(Some(level)) => write!(out, "interrupt {level}"),
            Self::Interrupt(None) => out.pad("interrupt"),
            Self::Dma => out.pad("dma"),
        }
    }
}

fn hexadecimal(text: &str) -> Option<Address> {
    let digits = text.strip_prefix("0x").or(text.strip_prefix('$'))?;
    u32::from_str_radix(digits, 16).ok().map(Address::new)
}

impl Trigger {
    /// Reads `main.c:40`, `update`, `0x2F0`, `write EXPR`, `read EXPR`, `access EXPR`,
    /// `scanline N`, `vint`, `hint`, `interrupt` or `dma`.
    pub fn parse(text: &str, stack: &StackView) -> Result<Self> {
        let text = text.trim();
        let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let not_a_number = |_| anyhow!("write a number after `{word}`");
        Ok(match (word, rest.trim()) {
            ("", _) => bail!("name a function, FILE:LINE, an address, or `write` and a variable"),
            ("vint", "") => Self::Interrupt(Some(VERTICAL_LEVEL)),
            ("hint", "") => Self::Interrupt(Some(HORIZONTAL_LEVEL)),
            ("dma", "") => Self::Dma,
            ("interrupt", "") => Self::Interrupt(None),
            ("interrupt", level) => Self::Interrupt(Some(level.parse().map_err(not_a_number)?)),
            ("scanline", line) => Self::Scanline(line.parse().map_err(not_a_number)?),
            ("read" | "write" | "access", place) if !place.is_empty() => {
                let storage = storage_named(place, stack)?;
                Self::Watch(Watchpoint { storage, reads: word != "write", writes: word != "read" })
            }
            _ => match text.rsplit_once(':').map(|(path, line)| (path, line.trim().parse())) {
                Some((path, Ok(line))) => Self::Line { path: path.trim().into(), line },
                _ => hexadecimal(text).map_or(Self::Function(text.into()), Self::Address),
            },
        })
    }
}

fn storage_named(text: &str, stack: &StackView) -> Result<Storage> {
    let register = text.trim_start_matches('$').strip_prefix("vdp[");
    if let Some(number) = register.and_then(|rest| rest.strip_suffix(']')?.parse().ok()) {
        return Ok(Storage::VdpRegister(number));
    }
    if let Some(address) = hexadecimal(text) {
        return Ok(Storage::Memory(Location::main(address), 1));
    }
    match stack.evaluate(0, text)? {
        Cell { place: Some(place), .. } => Ok(Storage::Memory(place.location, place.size.max(1))),
        Cell { value: Value::Pointer { target, .. }, .. } => Ok(Storage::Memory(target, 1)),
        _ => {
            bail!("`{text}` is not in memory; name a variable, or memory as in *(u16*)0xFF0010")
        }
    }
}
