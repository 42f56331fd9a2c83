//! What a breakpoint waits for, and the words for it.

use crate::console::address::Address;
use crate::debug::provenance::Storage;
use crate::debug::watchpoint::Watchpoint;
use crate::inspector::m68k::StackView;
use crate::symbols::expression::{AddressRange, Given, Purpose};
use crate::symbols::names::file_name;
use anyhow::{Result, anyhow, bail, ensure};
use std::fmt;

const VERTICAL_LEVEL: u8 = 6;
const HORIZONTAL_LEVEL: u8 = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Trigger {
    /// Of the Z80's code if it lies on that side of the bus.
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
            Self::Address(address) | Self::Trap(address) => match address.on_z80_side() {
                Some(own) => write!(out, "z80 0x{own:04X}"),
                None => address.fmt(out),
            },
            Self::Line { path, line } => write!(out, "{}:{line}", file_name(path)),
            Self::Function(name) => name.fmt(out),
            Self::Watch(Watchpoint { storage, reads, writes }) => {
                let word = match (reads, writes) {
                    (true, true) => "access",
                    (true, false) => "read",
                    _ => "write",
                };
                match storage {
                    Storage::Memory(_, bytes @ 2..) => {
                        write!(out, "{word} {storage} ({bytes} bytes)")
                    }
                    _ => write!(out, "{word} {storage}"),
                }
            }
            Self::Scanline(line) => write!(out, "scanline {line}"),
            Self::Interrupt(Some(VERTICAL_LEVEL)) => out.pad("vint"),
            Self::Interrupt(Some(HORIZONTAL_LEVEL)) => out.pad("hint"),
            Self::Interrupt(Some(level)) => write!(out, "interrupt {level}"),
            Self::Interrupt(None) => out.pad("interrupt"),
            Self::Dma => out.pad("dma"),
        }
    }
}

impl Trigger {
    /// Reads `main.c:40`, `update`, `0x2F0`, `z80 0x38`, `write RANGE`, `read RANGE`, `access RANGE`,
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
            ("z80" | "Z80", place) if !place.is_empty() => in_z80_code(place, stack)?,
            ("read" | "write" | "access", place) if !place.is_empty() => {
                let storage = storage_named(place, stack)?;
                Self::Watch(Watchpoint { storage, reads: word != "write", writes: word != "read" })
            }
            _ => match text.rsplit_once(':').map(|(path, line)| (path, line.trim().parse())) {
                Some((path, Ok(line))) => Self::Line { path: path.trim().into(), line },
                _ => in_code(text, stack)?,
            },
        })
    }
}

/// A function stays a name, so that all its copies are found, in this build and in the next.
fn in_code(text: &str, stack: &StackView) -> Result<Trigger> {
    if stack.play.game().has_function(text) {
        return Ok(Trigger::Function(text.into()));
    }
    let is_name = !text.starts_with(|first: char| first.is_ascii_digit())
        && text.chars().all(|letter| letter.is_alphanumeric() || "_.:".contains(letter));
    match stack.addresses(0).address_of(text) {
        Ok((place, _)) if Storage::Memory(place.location, 1).is_on_sound_side() => {
            Ok(Trigger::Address(Address::of_z80_code(place.location.address.get() as u16)))
        }
        Ok((_, Given::Stored)) => {
            bail!("`{text}` is data, not code; to stop when it changes, type `write {text}`")
        }
        Ok((place, _)) => Ok(Trigger::Address(place.location.address)),
        // Adding it will say which function was perhaps meant.
        Err(_) if is_name => Ok(Trigger::Function(text.into())),
        Err(error) => Err(error),
    }
}

/// By the Z80's own address, or by one of its names without the `z80::`.
fn in_z80_code(text: &str, stack: &StackView) -> Result<Trigger> {
    let addresses = stack.addresses(0);
    let (place, _) =
        addresses.address_of(&format!("z80::{text}")).or_else(|_| addresses.address_of(text))?;
    let address = place.location.address;
    let own = address.on_z80_side().or(u16::try_from(address.get()).ok());
    let own = own.ok_or_else(|| anyhow!("the Z80's addresses end at 0xFFFF, before {address}"))?;
    Ok(Trigger::Address(Address::of_z80_code(own)))
}

fn storage_named(text: &str, stack: &StackView) -> Result<Storage> {
    if let Some(register) = stack.addresses(0).sound_register_of(text)? {
        return Ok(Storage::Sound(register));
    }
    let register = text.trim_start_matches('$').strip_prefix("vdp[");
    if let Some((number, rest)) = register.and_then(|rest| rest.split_once(']')) {
        ensure!(rest.is_empty(), "the VDP's registers are watched one at a time, as in vdp[1]");
        if let Ok(number) = number.parse() {
            return Ok(Storage::VdpRegister(number));
        }
    }
    let AddressRange { first, bytes, .. } = stack.addresses(0).range_of(text, Purpose::Act)?;
    Ok(Storage::Memory(first, bytes))
}
