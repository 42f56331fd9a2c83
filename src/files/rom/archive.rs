//! Finding the one ROM in a zip. Entries are judged by their first bytes and stated length, and
//! nothing is unpacked past that length, so a zip bomb costs no more than an honest file.

use super::error::Refusal;
use super::identify::{HEAD_LENGTH, identify};
use super::{LoadedRom, RomFormat, decode, read_up_to};
use std::io::{Read, Seek, SeekFrom};
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

const MOST_ENTRIES: usize = 2000;
const MOST_NAMES_LISTED: usize = 20;

pub(super) fn load(mut file: impl Read + Seek, length: u64) -> Result<LoadedRom, Refusal> {
    check_end_record(&mut file, length)?;
    let mut archive = ZipArchive::new(file)?;
    if archive.len() > MOST_ENTRIES {
        return Err(Refusal::CrowdedZip(archive.len()));
    }
    let names: Vec<String> = archive.file_names_raw().map(printable_name).collect();
    let inside = |index: usize, refusal| Refusal::InZip(names[index].clone(), Box::new(refusal));
    let mut roms = Vec::new();
    let mut nearest_miss = None;
    for index in (0..names.len()).filter(|&index| !is_litter(&names[index])) {
        match identify_entry(&mut archive, index) {
            Ok(format) => roms.push((index, format)),
            Err(Refusal::Empty | Refusal::TooShort(_) | Refusal::Text | Refusal::NotARom) => {}
            Err(refusal) => nearest_miss = nearest_miss.or_else(|| Some(inside(index, refusal))),
        }
    }
    match roms[..] {
        [] => Err(nearest_miss.unwrap_or(Refusal::ZipWithoutRom)),
        [(index, format)] => {
            let loaded = unpack(&mut archive, index).and_then(|bytes| decode(format, bytes));
            let loaded = loaded.map_err(|refusal| inside(index, refusal))?;
            Ok(LoadedRom { zip_entry: Some(names[index].clone()), ..loaded })
        }
        _ => {
            let listed = roms.iter().take(MOST_NAMES_LISTED);
            let mut list = listed.map(|(index, _)| &*names[*index]).collect::<Vec<_>>().join(", ");
            if roms.len() > MOST_NAMES_LISTED {
                list += &format!(" and {} more", roms.len() - MOST_NAMES_LISTED);
            }
            Err(Refusal::SeveralRoms(list))
        }
    }
}

/// The zip reader would search a cut file from end to start, and index any number of entries.
fn check_end_record(file: &mut (impl Read + Seek), length: u64) -> Result<(), Refusal> {
    const RECORD_LENGTH: usize = 22;
    const WITH_LONGEST_COMMENT: u64 = RECORD_LENGTH as u64 + 0xFFFF;
    file.seek(SeekFrom::Start(length.saturating_sub(WITH_LONGEST_COMMENT)))?;
    let tail = read_up_to(file, WITH_LONGEST_COMMENT)?;
    let record = tail.windows(RECORD_LENGTH).rfind(|record| record.starts_with(b"PK\x05\x06"));
    let record = record.ok_or_else(|| damaged("its list of files is missing"))?;
    // A zip64 file may put 0xFFFF here whatever it holds; those are counted once indexed.
    match usize::from(u16::from_le_bytes([record[10], record[11]])) {
        entries if entries > MOST_ENTRIES && entries != 0xFFFF => Err(Refusal::CrowdedZip(entries)),
        _ => Ok(()),
    }
}

fn identify_entry(
    archive: &mut ZipArchive<impl Read + Seek>,
    index: usize,
) -> Result<RomFormat, Refusal> {
    let method = archive.by_index_raw(index)?.compression();
    if ![CompressionMethod::STORE, CompressionMethod::DEFLATE].contains(&method) {
        return Err(Refusal::UnsupportedZip("its kind of compression is not deflate".into()));
    }
    let entry = archive.by_index(index)?;
    let length = entry.size();
    identify(&read_up_to(entry, HEAD_LENGTH.min(length)).map_err(damaged)?, length)
}

fn unpack(archive: &mut ZipArchive<impl Read + Seek>, index: usize) -> Result<Vec<u8>, Refusal> {
    let entry = archive.by_index(index)?;
    let length = entry.size();
    // Asking for one more byte reaches the end of the stream, where its checksum is tested.
    let bytes = read_up_to(entry, length + 1).map_err(damaged)?;
    if bytes.len() as u64 == length { Ok(bytes) } else { Err(damaged("a file's length is wrong")) }
}

/// Folders, and the resource forks that macOS packs beside each file.
fn is_litter(name: &str) -> bool {
    name.ends_with('/')
        || name.split(['/', '\\']).any(|it| it == "__MACOSX" || it.starts_with("._"))
}

fn printable_name(raw: &[u8]) -> String {
    String::from_utf8_lossy(raw).replace(char::is_control, "?")
}

fn damaged(cause: impl ToString) -> Refusal {
    Refusal::DamagedZip(cause.to_string())
}

impl From<ZipError> for Refusal {
    fn from(error: ZipError) -> Self {
        match error {
            ZipError::Io(_) | ZipError::InvalidArchive(_) => damaged(error),
            _ => Self::UnsupportedZip(error.to_string()),
        }
    }
}
