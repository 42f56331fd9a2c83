//! Turns notes, VGM music and WAV effects into what the engine and the Z80's driver play.

mod drums;
pub(crate) mod notes;
mod operations;
mod phrases;
mod registers;
mod samples;
pub(crate) mod song;
mod ticks;
mod vgm;
pub(crate) mod wav;

pub(crate) use samples::BLOCK;

/// What is wrong with a file and how to cure it, to follow the file's name.
type Reading<T> = Result<T, String>;

/// The Z80's program, as `driver/assemble` made it.
pub(crate) const DRIVER: &[u8] = include_bytes!("../../../driver/driver.bin");
/// The text of `rom.z80.sym` for a game that has the module `driver`.
pub(crate) const DRIVER_SYMBOLS: &str = include_str!("../../../driver/driver.sym");

/// The console's master clock at 60 Hz and at 50 Hz.
const MASTER_CLOCKS: [f64; 2] = [53_693_175.0, 53_203_424.0];
/// The driver plays a sample for every four of the YM2612's, which take 144 x 7 ticks each.
const TICKS_PER_SAMPLE: f64 = 4032.0;
const SAMPLE_RATE: f64 = MASTER_CLOCKS[0] / TICKS_PER_SAMPLE;
const CARTRIDGE_BYTES: usize = 4 << 20;

/// A little-endian number of `length` bytes, if the file goes that far.
fn number_at(bytes: &[u8], at: usize, length: usize) -> Option<usize> {
    let field = bytes.get(at..at.checked_add(length)?)?;
    Some(field.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte)))
}

/// Names a file that is of another kind than was wanted.
fn kind_of_file(bytes: &[u8]) -> &'static str {
    match bytes {
        [] => "it is empty",
        [b'R', b'I', b'F', b'F', ..] => "it is a RIFF file, such as WAV",
        [b'V', b'g', b'm', b' ', ..] => "it is a VGM file",
        [0x1F, 0x8B, ..] => "it is packed by gzip, as VGZ is",
        [b'O', b'g', b'g', b'S', ..] => "it is an Ogg file",
        [b'f', b'L', b'a', b'C', ..] => "it is a FLAC file",
        [b'I', b'D', b'3', ..] | [0xFF, 0xE0..=0xFF, ..] => "it is an MP3 file",
        [b'M', b'T', b'h', b'd', ..] => "it is a MIDI file",
        [b'X', b'G', b'M', ..] => "it is an XGM file",
        _ => "it does not start as one",
    }
}
