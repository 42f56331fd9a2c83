//! asm68k's binary symbol file: an 8-byte header, then records of a little-endian value, a kind,
//! and what that kind needs.

use crate::symbols::Symbols;
use crate::symbols::code_map::SourceLine;
use crate::text_file;

pub(super) const MAGIC: &[u8] = b"MND\x01";

const EQUATE: u8 = 0x01;
const LABEL: u8 = 0x02;
const LOCAL_EQUATE: u8 = 0x05;
const LOCAL_LABEL: u8 = 0x06;
const NEXT_LINE: u8 = 0x80;
const SKIP_FEW_LINES: u8 = 0x82;
const SKIP_MANY_LINES: u8 = 0x84;
const SET_LINE: u8 = 0x86;
const SET_FILE: u8 = 0x88;
const END_OF_LINES: u8 = 0x8A;

pub(super) fn read(bytes: &[u8], symbols: &mut Symbols) {
    let mut rest = bytes.get(8..).unwrap_or_default();
    let mut source = None;
    while !rest.is_empty() {
        let offset = bytes.len() - rest.len();
        if record(&mut rest, &mut source, symbols).is_none() {
            symbols.warnings.push(format!("cut short or damaged at byte {offset}; assemble again"));
            return;
        }
    }
}

fn number(rest: &mut &[u8], size: usize) -> Option<u32> {
    Some(rest.split_off(..size)?.iter().rfold(0, |value, &byte| value << 8 | u32::from(byte)))
}

fn name(rest: &mut &[u8]) -> Option<String> {
    let length = number(rest, 1)? as usize;
    Some(text_file::decode(rest.split_off(..length)?))
}

fn record(rest: &mut &[u8], source: &mut Option<SourceLine>, symbols: &mut Symbols) -> Option<()> {
    let value = number(rest, 4)?;
    let skip = |lines| source.map(|at| SourceLine { line: at.line.wrapping_add(lines), ..at });
    *source = match number(rest, 1)? as u8 {
        kind @ (EQUATE | LABEL) => {
            return name(rest).map(|name| symbols.add_assembled(&name, value, kind == LABEL));
        }
        LOCAL_EQUATE | LOCAL_LABEL => return name(rest).map(drop),
        NEXT_LINE => skip(1),
        SKIP_FEW_LINES => skip(number(rest, 1)?),
        SKIP_MANY_LINES => skip(number(rest, 2)?),
        SET_LINE => {
            let line = number(rest, 4)?;
            source.map(|at| SourceLine { line, ..at })
        }
        SET_FILE => {
            let line = number(rest, 4)?;
            Some(SourceLine { file: symbols.lines.add_file("", &name(rest)?), line })
        }
        END_OF_LINES => None,
        _ => return None,
    };
    symbols.lines.add(value, *source, true);
    Some(())
}
