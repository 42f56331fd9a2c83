//! Reads text as editors save it: UTF-8 or UTF-16, with or without a byte-order mark, or in
//! Windows' Latin-1, with any kind of line ending.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub(crate) const BACKSLASH_CURE: &str = "; write a path with /, or in 'single quotes'";

/// The text of a file of at most `limit` bytes, with every line ending in `\n`.
pub(crate) fn read(path: &Path, limit: u64) -> io::Result<String> {
    read_bytes(path, limit).map(|bytes| decode(&bytes))
}

/// A file's bytes. One that is longer than `limit` is refused without being read.
pub(crate) fn read_bytes(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let too_large = || {
        let (amount, unit) =
            if limit >= 1 << 20 { (limit >> 20, "MiB") } else { (limit >> 10, "KiB") };
        io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("larger than the limit of {amount} {unit}"),
        )
    };
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    if length > limit {
        return Err(too_large());
    }
    // A pipe or a device has no length to go by.
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

pub(crate) fn decode(bytes: &[u8]) -> String {
    let (text, _, _) = guess_encoding(bytes).decode(bytes);
    let text = text.trim_start_matches('\u{FEFF}').trim_end_matches(['\u{1A}', '\0']);
    if text.contains('\r') {
        text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.to_owned()
    }
}

/// The line of a mistake in TOML, and its cause. It names what looks like TOML and is not: the
/// characters that word processors put in, and the backslashes of a Windows path.
pub(crate) fn explain_toml(text: &str, error: &toml::de::Error) -> (usize, String) {
    let start = error.span().map_or(0, |span| span.start);
    let before = text.bytes().take(start).filter(|&byte| byte == b'\n').count();
    let mut cause =
        error.message().trim().replace('\n', "; ").replace("unknown field", "unknown key");
    let mut line = text.lines().nth(before).unwrap_or_default().chars();
    if let Some(odd) = line.find(|character| "\u{A0}\u{200B}\u{FEFF}“”‘’".contains(*character))
    {
        cause +=
            &format!("; this line holds U+{:04X}, so retype its spaces and quotes", u32::from(odd));
    } else if cause.contains("escape") {
        cause += BACKSLASH_CURE;
    }
    (before + 1, cause)
}

/// The guess counts only where there is no byte-order mark.
fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [1..=255, 0, _, 0, ..] => UTF_16LE,
        [0, 1..=255, 0, _, ..] => UTF_16BE,
        _ if str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let wide = |text: &str, order: fn(u16) -> [u8; 2]| -> Vec<u8> {
            text.encode_utf16().flat_map(order).collect()
        };
        for saved in [
            "\u{FEFF}héros\r\nb\r\n".into(),
            b"h\xE9ros\rb\r".to_vec(),
            wide("\u{FEFF}héros\r\nb\r\n", u16::to_le_bytes),
            wide("héros\nb\n", u16::to_le_bytes),
            wide("héros\nb\n", u16::to_be_bytes),
        ] {
            assert_eq!(decode(&saved), "héros\nb\n");
        }
    }
}
