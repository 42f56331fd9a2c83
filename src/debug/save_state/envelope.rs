//! What every version of a save state is wrapped in: a line of text with the version, a CRC-32, and
//! one LZ4 block of MessagePack. Each error gives the cause and the cure.

use super::VERSION;
use crate::console::description::Value;

const SIGNATURE: &str = "megascope state ";
/// The limit on a file, and on what it unpacks to.
pub(super) const MOST_BYTES: u64 = 16 << 20;
/// As the decoder counts, which is about two for each level of keys.
const DEEPEST_NESTING: usize = 64;

const DAMAGED: &str = "this save state is cut short or damaged; use another copy, or save it again";
const NO_STATE: &str = "this is not a Megascope save state; name a file that --save-state wrote";

pub(super) fn wrap(version: u32, contents: &Value) -> Vec<u8> {
    let mut encoded = Vec::new();
    rmpv::encode::write_value(&mut encoded, contents).expect("memory takes any write");
    let packed = lz4_flex::compress_prepend_size(&encoded);
    let first_line = format!("{SIGNATURE}{version}\n");
    [first_line.as_bytes(), &crc32fast::hash(&packed).to_le_bytes(), &packed].concat()
}

/// Returns the version, which is one that we can read, and the contents.
pub(super) fn open(file: &[u8]) -> Result<(u32, Value), String> {
    let Some(rest) = file.strip_prefix(SIGNATURE.as_bytes()) else {
        let is_cut_short = SIGNATURE.as_bytes().starts_with(file);
        return Err(if is_cut_short { DAMAGED } else { NO_STATE }.into());
    };
    let line_end = memchr::memchr(b'\n', rest).ok_or(DAMAGED)?;
    let version: u32 = String::from_utf8_lossy(&rest[..line_end]).parse().map_err(|_| DAMAGED)?;
    if version > VERSION {
        return Err(format!(
            "this save state is of version {version}, from a newer Megascope (this one reads up to {VERSION}); update Megascope"
        ));
    }
    let (crc, packed) = rest[line_end + 1..].split_first_chunk().ok_or(DAMAGED)?;
    let unpacked_length = u32::from_le_bytes(*packed.first_chunk().ok_or(DAMAGED)?);
    let is_intact = u32::from_le_bytes(*crc) == crc32fast::hash(packed);
    if version == 0 || !is_intact || u64::from(unpacked_length) > MOST_BYTES {
        return Err(DAMAGED.into());
    }
    let encoded = lz4_flex::decompress_size_prepended(packed).map_err(|_| DAMAGED)?;
    let contents = rmpv::decode::read_value_with_max_depth(&mut &encoded[..], DEEPEST_NESTING);
    Ok((version, contents.map_err(|_| DAMAGED)?))
}
