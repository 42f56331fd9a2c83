//! The table `sprites` in each version of SGDK, without DWARF. The offsets are those of each
//! version's `sprite_eng.h`, and the code is what GCC makes of the statements of `SPR_addSpriteEx`.

use serde_json::{Value, json};
use std::process::Command;

const SPRITES: [u16; 2] = [0x800, 0x880];
const DEFINITION: u16 = 0x900;
const FRAME: u16 = 0x940;
const NAMES: &str = "00000200 T _start_entry\n00ff0000 B vtimer\n00ff0004 B firstSprite\n";

/// Offsets in a `Sprite`.
#[derive(Clone, Copy)]
struct Layout {
    version: &'static str,
    frame: u16,
    /// Those of `animInd` and the indices after it, which start as -1.
    indices: &'static [u16],
    x: u16,
    y: u16,
    attribut: u16,
    next: u16,
    /// A `SpriteDefinition` for 15 tiles, and an `AnimationFrame` of 2 sprites. One is 24 by 40.
    resources: [&'static [u16]; 2],
}

const SIZE_IN_WORDS: [&[u16]; 2] = [&[0, 0, 0, 0, 0, 15, 2], &[2, 0, 0, 0, 0, 0, 0, 24, 40]];
const SIZE_IN_BYTES: [&[u16]; 2] = [&[0, 0, 0, 0, 0, 15, 2], &[2 << 8 | 24, 40 << 8]];
const SIZE_IN_DEFINITION: [&[u16]; 2] = [&[24, 40, 0, 0, 0, 0, 0, 15, 2], &[2 << 8]];

#[rustfmt::skip]
const LAYOUTS: [Layout; 7] = [
    Layout { version: "1.30", frame: 12, indices: &[16, 18, 20], x: 24, y: 26, attribut: 28, next: 46, resources: SIZE_IN_WORDS },
    Layout { version: "1.31", frame: 12, indices: &[16, 18, 20], x: 24, y: 28, attribut: 30, next: 48, resources: SIZE_IN_WORDS },
    Layout { version: "1.32", frame: 12, indices: &[16, 18, 20], x: 24, y: 26, attribut: 30, next: 48, resources: SIZE_IN_WORDS },
    Layout { version: "1.40", frame: 12, indices: &[20, 22, 24], x: 28, y: 30, attribut: 34, next: 52, resources: SIZE_IN_BYTES },
    Layout { version: "1.51", frame: 16, indices: &[24, 26, 28], x: 32, y: 34, attribut: 38, next: 58, resources: SIZE_IN_BYTES },
    Layout { version: "1.62", frame: 16, indices: &[20, 22], x: 26, y: 28, attribut: 32, next: 52, resources: SIZE_IN_DEFINITION },
    Layout { version: "1.90", frame: 16, indices: &[20, 22], x: 26, y: 28, attribut: 32, next: 42, resources: SIZE_IN_DEFINITION },
];

/// A game that points `firstSprite` at a list of two.
fn rom(layout: Layout) -> Vec<u8> {
    let mut rom = vec![0; 0x1000];
    let mut put = |address: u16, words: &[u16]| {
        let bytes: Vec<_> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
        rom[address.into()..][..bytes.len()].copy_from_slice(&bytes);
    };
    put(0, &[0x00FF, 0xFE00, 0, 0x200]);
    put(0x100, &[0x5345, 0x4741]);
    put(0x200, &[0x23FC, 0, SPRITES[0], 0xFF, 4, 0x60FE]);
    // The vertical interrupt's first instructions, by which SGDK is known.
    put(0x280, &[0x0079, 1, 0xFF, 8, 0x52B9, 0xFF, 0]);
    let mut code = vec![0x2548, layout.next - 4, 0x42AA, layout.next, 0x4AB9, 0xFF, 4];
    code.extend(layout.indices.iter().flat_map(|&index| [0x357C, 0xFFFF, index]));
    code.extend([0x0640, 0x80, 0x3540, layout.x]);
    code.extend((layout.x + 2..layout.y).step_by(2).flat_map(|between| [0x426A, between]));
    code.extend([0x0641, 0x80, 0x3541, layout.y]);
    put(0x300, &code);
    for sprite in SPRITES {
        put(sprite + 2, &[0xC000, 0, DEFINITION]);
        put(sprite + layout.frame, &[0, FRAME]);
        put(sprite + layout.x, &[128 + 100]);
        put(sprite + layout.y, &[128 + 50]);
        put(sprite + layout.attribut, &[0x2400]);
    }
    put(SPRITES[0] + layout.next, &[0, SPRITES[1]]);
    put(DEFINITION, layout.resources[0]);
    put(FRAME, layout.resources[1]);
    rom
}

fn sprites(rom: &[u8], names: Option<&str>) -> Value {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("rom.bin"), rom).unwrap();
    if let Some(names) = names {
        std::fs::write(folder.path().join("symbol.txt"), names).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_megascope"));
    let output =
        command.args(["inspect", "--frame", "1", "--json"]).arg(folder.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["tables"]["sprites"].take()
}

#[test]
fn every_layout_gives_positions_boxes_and_tiles_with_or_without_names() {
    let renamed = NAMES.replace("firstSprite", "head");
    for layout in LAYOUTS {
        for names in [Some(NAMES), Some(&renamed), None] {
            let row = &sprites(&rom(layout), names)[1];
            let fields = ["visibility", "attribut", "vram_tiles", "hardware_sprites"];
            assert_eq!(
                json!([
                    row["address"],
                    row["position"],
                    row["box"],
                    fields.map(|it| &row["fields"][it])
                ]),
                json!([
                    SPRITES[1],
                    [100.0, 50.0],
                    [100.0, 50.0, 24.0, 40.0],
                    [0xC000, 0x2400, 15, 2]
                ]),
                "{} with {names:?}",
                layout.version
            );
        }
    }
}

#[test]
fn an_unknown_layout_has_no_table() {
    for layout in [
        Layout { next: 56, ..LAYOUTS[4] },
        Layout { next: 46, ..LAYOUTS[5] },
        Layout { next: 52, ..LAYOUTS[4] },
    ] {
        assert_eq!(sprites(&rom(layout), Some(NAMES)), Value::Null, "{}", layout.next);
    }
}
