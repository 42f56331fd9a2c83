//! Reads a WAV file as an effect.

use super::samples::{self, BLOCK};
use super::{Reading, kind_of_file, number_at};

/// The driver counts an effect's blocks in 16 bits.
const MOST_SECONDS: f64 = 300.0;
const CURE: &str = "save it as a WAV file of 16-bit PCM";

const INTEGERS: usize = 1;
const FLOATS: usize = 3;
const EXTENSIBLE: usize = 0xFFFE;

/// The effect's blocks. `gain` is 1 for the file as it is.
pub(crate) fn read(file: &[u8], gain: f32) -> Reading<Vec<u8>> {
    if !file.starts_with(b"RIFF") || file.get(8..12) != Some(b"WAVE") {
        return Err(format!("is no WAV file: {}; {CURE}", kind_of_file(file)));
    }
    let format = chunk(file, "fmt ")?;
    let field = |at, length| {
        number_at(format, at, length).ok_or_else(|| format!("has a damaged header; {CURE}"))
    };
    let (channels, rate, bits) = (field(2, 2)?, field(4, 4)?, field(14, 2)?);
    let coding = if field(0, 2)? == EXTENSIBLE { field(24, 2)? } else { field(0, 2)? };
    let width = bits.div_ceil(8);
    let level: fn(&[u8]) -> f32 = match (coding, width) {
        (INTEGERS, 1) => |bytes| (f32::from(bytes[0]) - 128.0) / 128.0,
        (INTEGERS, 2..=4) => |bytes| {
            let high = [bytes[bytes.len() - 2], bytes[bytes.len() - 1]];
            f32::from(i16::from_le_bytes(high)) / 32768.0
        },
        (FLOATS, 4) => |bytes| bytes.try_into().map_or(0.0, f32::from_le_bytes),
        (FLOATS, 8) => |bytes| bytes.try_into().map_or(0.0, f64::from_le_bytes) as f32,
        (INTEGERS | FLOATS, _) => return Err(format!("has samples of {bits} bits; {CURE}")),
        _ => return Err(format!("is compressed (its format is {coding:#06x}); {CURE}")),
    };
    if channels == 0 || !(100..=1_000_000).contains(&rate) {
        return Err(format!("has a damaged header ({channels} channels at {rate} Hz); {CURE}"));
    }
    let frames = chunk(file, "data")?.chunks_exact(width * channels);
    let seconds = frames.len() as f64 / rate as f64;
    if seconds == 0.0 {
        return Err("has no samples; export it again".into());
    }
    if seconds > MOST_SECONDS {
        return Err(format!(
            "lasts {seconds:.0} seconds, and an effect may last {MOST_SECONDS}; shorten it"
        ));
    }
    let mono = |frame: &[u8]| {
        let sum: f32 = frame.chunks(width).map(level).filter(|level| level.is_finite()).sum();
        sum / channels as f32 * gain
    };
    let mut blocks = samples::for_driver(&frames.map(mono).collect::<Vec<_>>(), rate as f64);
    // Silence at the end would take room, and keep a channel busy.
    let heard = blocks.iter().rposition(|&sample| sample != 0).unwrap_or(0) + 1;
    blocks.truncate(heard.next_multiple_of(BLOCK));
    Ok(blocks)
}

fn chunk<'a>(file: &'a [u8], name: &str) -> Reading<&'a [u8]> {
    let mut rest = &file[12..];
    while let Some(length) = number_at(rest, 4, 4) {
        let body = &rest[8..];
        if rest.starts_with(name.as_bytes()) {
            // A program that writes to a pipe cannot go back to fill in the length.
            let is_unknown = length >= 0x7FFF_0000 || (length == 0 && name == "data");
            return body.get(..if is_unknown { body.len() } else { length }).ok_or_else(|| {
                format!("is cut off: it has {} of {length} bytes; export it again", body.len())
            });
        }
        // A chunk of odd length is followed by a zero, which some programs leave out.
        let padding = usize::from(length % 2 == 1 && body.get(length) == Some(&0));
        rest = body.get(length + padding..).unwrap_or_default();
    }
    Err(format!("is cut off or damaged: it has no `{}` chunk; export it again", name.trim()))
}
