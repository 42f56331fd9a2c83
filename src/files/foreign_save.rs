//! Reads the battery saves of other emulators, flash cartridges and FPGA consoles.
//!
//! A wrapper is known by its signature, and is taken off here. How the bytes inside are arranged
//! is for the cartridge to tell.

use crate::console::cartridge::{Cartridge, SaveDoubt, SaveFileFit};
use std::io::Read;

/// Larger than any save, however padded. A longer file is not read to its end.
pub(super) const LONGEST_READ: u64 = 1 << 20;

const NOT_A_SAVE: &str = "this is a save state of another emulator, not a battery save, and was not loaded; export the game's save from that emulator";
/// Files that are taken for saves and cannot be read: a signature, its offset, and why.
const REFUSED: [(&[u8], usize, &str); 7] = [
    (
        b"#RZIP",
        0,
        "this is a save that RetroArch compressed, and was not loaded; turn off its SaveRAM Compression and save again",
    ),
    (
        b"PK\x03\x04",
        0,
        "this is a zip, such as an online emulator's save state, and was not loaded; if it holds a battery save, unpack that",
    ),
    (b"\x1F\x8B\x08", 0, "this is a gzip file, and was not loaded; unpack it"),
    (b"PicoSEXT", 0, NOT_A_SAVE),
    (b"GENPLUS-GX", 0, NOT_A_SAVE),
    (b"BLSTSZ", 0, NOT_A_SAVE),
    (
        b"\0\0\0\x70Bk\0\x01",
        0xF0C0,
        "this is a Wii's encrypted data.bin, and was not loaded; extract the savedata.bin inside it",
    ),
];
/// The end of a Sega CD's directory.
const SEGA_CD: &[u8] = b"SEGA_CD_ROM\0\x01\0\0\0RAM_CARTRIDGE___";

/// Puts a save file's bytes into a cartridge, and says what is wrong with them, if anything.
pub(crate) fn load_save(file: &[u8], cartridge: &mut Cartridge) -> Option<&'static str> {
    try_to_load_save(file, cartridge).unwrap_or_else(Some)
}

/// As [`load_save`], with a doubt told apart from a refusal.
pub(crate) fn try_to_load_save(
    file: &[u8],
    cartridge: &mut Cartridge,
) -> Result<Option<&'static str>, &'static str> {
    match load(file, cartridge)? {
        SaveFileFit::Recognised => Ok(None),
        SaveFileFit::Guessed(doubt) => Ok(Some(describe(doubt))),
        SaveFileFit::Unrecognised => Err(
            "this is not a save for this cartridge, whose chip could not hold it, and was not loaded",
        ),
    }
}

fn describe(doubt: SaveDoubt) -> &'static str {
    match doubt {
        SaveDoubt::UnusualLength => "this save's length is unusual, so the game may not accept it",
        SaveDoubt::MayBeSpread => {
            "this save was read as packed bytes, as MiSTer and BlastEm write them, but it could also be one with a gap at every other byte, so the game may not accept it"
        }
        SaveDoubt::DataInGaps => {
            "this save has data at both odd and even addresses, and is too long to be packed; the half that this cartridge has no RAM for was left out, so the game may not accept it"
        }
        SaveDoubt::Swapped => {
            "this save has its data on the other half of each word than the cartridge's RAM, so it was read with its bytes swapped"
        }
    }
}

fn load(file: &[u8], cartridge: &mut Cartridge) -> Result<SaveFileFit, &'static str> {
    if memchr::memmem::find(file, SEGA_CD).is_some() {
        return Err("this is a Sega CD's backup RAM, not a cartridge's save, and was not loaded");
    }
    // One of ours has no header, and may begin with any bytes.
    let has_our_length = cartridge.battery_contents().is_some_and(|ours| ours.len() == file.len());
    match load_by_signature(file, cartridge) {
        Err(_) if has_our_length => Ok(cartridge.load_battery(file)),
        outcome => outcome,
    }
}

fn load_by_signature(file: &[u8], cartridge: &mut Cartridge) -> Result<SaveFileFit, &'static str> {
    let has = |signature, at| file.get(at..).is_some_and(|rest: &[u8]| rest.starts_with(signature));
    if let Some((.., refusal)) = REFUSED.iter().find(|(signature, at, _)| has(signature, *at)) {
        return Err(refusal);
    }
    let packed = match file.split_first_chunk() {
        _ if file.len() as u64 >= LONGEST_READ => return Ok(SaveFileFit::Unrecognised),
        Some((b"BUP2", bytes)) if bytes.len().is_power_of_two() => bytes,
        Some((b"BUP2", _)) => {
            return Err("this Mega SD save is cut or damaged, and was not loaded");
        }
        Some((b"VCSD", _)) => virtual_console_bytes(file)
            .ok_or("this Virtual Console save is cut or damaged, and was not loaded")?,
        Some((b"RTN5", _)) => {
            let bytes = retron_bytes(file)
                .ok_or("this RetroN 5 save is cut or damaged, and was not loaded")?;
            return Ok(cartridge.load_battery(&bytes));
        }
        _ => return Ok(cartridge.load_battery(file)),
    };
    cartridge.load_packed_battery(packed).ok_or(
        "this Mega SD or Virtual Console save has one byte for each word, but the cartridge's RAM is word-wide, so it was not loaded",
    )
}

fn little_endian_at(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}

/// A Wii's `savedata.bin`. After its length and a check value of four or five bytes comes a chunk,
/// which holds either the bytes or a second chunk with their length and them.
fn virtual_console_bytes(file: &[u8]) -> Option<&[u8]> {
    fn counted(bytes: &[u8]) -> Option<&[u8]> {
        bytes.get(4..)?.get(..little_endian_at(bytes, 0)?)
    }
    let chunk = [12, 13].iter().find_map(|&at| file.get(at..)?.strip_prefix(b"SRAM"))?;
    let contents = counted(chunk)?;
    match contents.strip_prefix(b"compound data\0\0\0SRAM") {
        Some(inner) => counted(counted(inner)?),
        None => Some(contents),
    }
}

/// The header has a version and flags, the lengths unpacked and packed, the data's offset and its CRC.
fn retron_bytes(file: &[u8]) -> Option<Vec<u8>> {
    const IS_DEFLATED: u8 = 1;
    /// Some files have this much padding before the save.
    const LEAD_IN: usize = 0x2_0000;
    let length = little_endian_at(file, 8)?;
    let checksum = little_endian_at(file, 20)?;
    let stored = file.get(little_endian_at(file, 16)?..)?;
    let mut bytes = Vec::new();
    if file[6] & IS_DEFLATED == 0 {
        bytes = stored.to_vec();
    } else {
        flate2::read::ZlibDecoder::new(stored).take(LONGEST_READ).read_to_end(&mut bytes).ok()?;
    }
    if bytes.len() != length || crc32fast::hash(&bytes) as usize != checksum {
        return None;
    }
    let has_lead_in = length > LEAD_IN && bytes[..LEAD_IN].iter().all(|&byte| byte == bytes[0]);
    Some(bytes.split_off(if has_lead_in { LEAD_IN } else { 0 }))
}
