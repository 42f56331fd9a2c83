//! Both disassemblers against GNU objdump, on every opcode.

use super::{Disassembled, m68k, z80};
use crate::console::address::Address;
use std::io::Write;
use std::process::Command;

/// Each case is padded to this many bytes, so that objdump is back in step for the next.
const SLOT: usize = 16;

/// The length and the text of the first instruction in each slot.
fn objdump(program: &str, machine: &str, image: &[u8]) -> Vec<(u32, String)> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(image).unwrap();
    let output = Command::new(program)
        .args(["-D", "-z", "-b", "binary", "--no-show-raw-insn", "-m", machine])
        .arg(file.path())
        .output()
        .unwrap_or_else(|error| panic!("{program}: {error}; tools/test installs it"));
    let listing = String::from_utf8(output.stdout).unwrap();
    let lines = listing.lines().filter_map(|line| {
        let (address, text) = line.split_once(":\t")?;
        Some((u32::from_str_radix(address.trim(), 16).ok()?, text.trim()))
    });
    let lines: Vec<_> = lines.collect();
    let firsts = lines.windows(2).filter(|pair| (pair[0].0 as usize).is_multiple_of(SLOT));
    let found: Vec<_> = firsts.map(|pair| (pair[1].0 - pair[0].0, pair[0].1.to_owned())).collect();
    assert_eq!(found.len(), image.len() / SLOT);
    found
}

fn operation(text: &str) -> &str {
    text.split_whitespace().next().unwrap_or_default()
}

fn m68k_at(address: u32, words: &[u16]) -> Disassembled {
    let word = |at: Address| words[(at.get() - address) as usize / 2];
    let name = |at: Address| (at.get() == 0xFF_0010).then(|| "score".into());
    m68k::disassemble(Address::new(address), &word, &name)
}

#[test]
fn every_68000_opcode_agrees_with_objdump() {
    // As an opcode this is one word long, and as an extension word it suits every instruction.
    const FILLER: u16 = 0x7002;
    let slot = |opcode| std::array::from_fn::<_, 8, _>(|at| if at == 0 { opcode } else { FILLER });
    let image: Vec<u8> = (0..=u16::MAX).flat_map(slot).flat_map(u16::to_be_bytes).collect();
    let mut valid = 0;
    let mut differences = Vec::new();
    for (opcode, (length, text)) in
        (0..=u16::MAX).zip(objdump("m68k-linux-gnu-objdump", "m68k:68000", &image))
    {
        let ours = m68k_at(0, &slot(opcode));
        let theirs = match operation(&text) {
            // objdump also knows coprocessors, an assembler's marker, and SUBQ.B to an address
            // register. On a 68000 they all trap.
            _ if opcode >= 0xF000 || opcode == 0x4AFD || opcode & 0xF1F8 == 0x5108 => "dcw",
            ".short" => "dcw",
            "linkw" => "link",
            other => other,
        };
        valid += usize::from(theirs != "dcw");
        if operation(&ours.text).replace('.', "") != theirs
            || theirs != "dcw" && ours.length != length
        {
            differences.push(format!("{opcode:04X}: {ours:?}, but {length} bytes of {text}"));
        }
    }
    assert!(
        differences.is_empty(),
        "{}: {:#?}",
        differences.len(),
        differences.iter().step_by(differences.len() / 40 + 1).collect::<Vec<_>>()
    );
    // The 45,815 opcodes that do something, and ILLEGAL.
    assert_eq!(valid, 45_816);
}

#[test]
fn operands_are_written_in_motorolas_syntax() {
    for (words, text, target) in [
        (&[0x33FC, 0x0012, 0x00FF, 0x0010][..], "move.w #$12,score", None),
        (&[0x48E7, 0x3832], "movem.l d2-d4/a2-a3/a6,-(sp)", None),
        (&[0x4CDF, 0x0180], "movem.l (sp)+,d7/a0", None),
        (&[0x2028, 0xFFF0], "move.l -$10(a0),d0", None),
        (&[0x1231, 0xA804], "move.b 4(a1,a2.l),d1", None),
        (&[0x4A78, 0x8000], "tst.w ($FF8000).w", None),
        (&[0x4EFB, 0x0002], "jmp $1004(pc,d0.w)", None),
        (&[0x4EBA, 0x0100], "jsr $1102(pc)", Some(0x1102)),
        (&[0x51C9, 0xFFFC], "dbf d1,$FFE", Some(0xFFE)),
        (&[0x66FE], "bne.s $1000", Some(0x1000)),
        (&[0xE14A], "lsl.w #8,d2", None),
    ] {
        let expected = Disassembled { length: 2 * words.len() as u32, text: text.into(), target };
        assert_eq!(m68k_at(0x1000, words), expected);
    }
}

#[test]
fn every_z80_opcode_agrees_with_objdump() {
    let prefixes: [&[u8]; 7] =
        [&[], &[0xCB], &[0xED], &[0xDD], &[0xFD], &[0xDD, 0xCB, 5], &[0xFD, 0xCB, 0xFB]];
    let mut image = Vec::new();
    for prefix in prefixes {
        for opcode in 0..=u8::MAX {
            image.extend(prefix.iter().chain(&[opcode, 0x04, 0x13]));
            image.resize(image.len().next_multiple_of(SLOT), 0);
        }
    }
    let mut valid = 0;
    let mut differences = Vec::new();
    let listing = objdump("z80-unknown-coff-objdump", "z80-full", &image);
    for (address, (length, text)) in (0..).step_by(SLOT).zip(listing) {
        let ours = z80::disassemble(address, &|at| image[usize::from(at)]);
        if operation(&text) == "defb" {
            continue;
        }
        valid += 1;
        let theirs = text.replace("0x", "$").replace("sli", "sll").replace(", ", ",");
        if (ours.length, ours.text.to_lowercase()) != (length, theirs) {
            differences.push(format!("{address:04X}: {ours:?}, but {length} bytes of {text}"));
        }
    }
    assert!(differences.is_empty(), "{differences:#?}");
    assert!(valid > 1200, "{valid}");
}
