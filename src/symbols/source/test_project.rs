//! For tests: C files in a folder, built with the 68000's GCC and opened as a release build is.

use crate::symbols::Symbols;
use crate::symbols::test_game::{TestGame, fixture};
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

/// Stands for SGDK's header. It lies outside the project, so only the compiler sees it.
const LIBRARY_HEADER: &str = "
#pragma once
typedef unsigned char u8; typedef signed char s8; typedef unsigned short u16; typedef short s16;
typedef unsigned long u32; typedef long s32; typedef s16 fix16, vfix16; typedef s32 fix32;
#ifdef WIDE_BOOL
typedef u16 bool;
#else
typedef u8 bool;
#endif
typedef struct { fix32 x, y; } Vect2D_f32;
typedef struct { s16 x, y; u16 w, h; } Box;
typedef struct { void *bank, **allocStack, **free; u16 objectSize, size; } Pool;
typedef struct { u16 version[3]; } Palette;
typedef struct Sprite { s16 x, y; u16 tile, shown; struct Sprite *next; } Sprite;
enum { FALSE, TRUE, BUTTON_LEFT = 4 };
#define FIX16(number) ((fix16)((number) * 64))
#define FIX32(number) ((fix32)((number) * 1024))
#define SPR_setPosition(sprite, to_x, to_y) ((sprite)->x = (to_x), (sprite)->y = (to_y))
#define SYS_doVBlankProcess() (void)*(volatile u16 *)0xC00004
#define JOY_readJoypad(pad) *(volatile u8 *)0xA10003
#define POOL_allocate(pool) *--(pool)->free
";

pub(crate) struct TestProject(tempfile::TempDir);

impl TestProject {
    /// Each file's name counts from the project's folder. One that starts with `../` is the library's.
    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        std::fs::create_dir_all(project.path("out")).unwrap();
        project.write("../sdk/inc/genesis.h", LIBRARY_HEADER);
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("game").join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    fn tool(&self, name: &str, arguments: &str) -> Vec<u8> {
        let mut command = Command::new(format!("m68k-linux-gnu-{name}"));
        command.current_dir(self.path("")).args(arguments.split_whitespace());
        let output = command.output().expect("tools/test installs the 68000's GCC");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    /// Leaves `out/dwarf.out`, the same without DWARF as `out/rom.out`, and `out/symbol.txt`.
    pub(crate) fn build(self, arguments: &str) -> Self {
        std::fs::copy(fixture("link.ld"), self.path("link.ld")).unwrap();
        let flags = "-m68000 -ffreestanding -nostdlib -fms-extensions -g -w -Iinc -I../sdk/inc";
        self.tool(
            "gcc",
            &format!("{flags} -Wl,--build-id=none,-n,-T,link.ld {arguments} -o out/dwarf.out"),
        );
        self.tool("objcopy", "--strip-debug out/dwarf.out out/rom.out");
        self.write("out/symbol.txt", self.tool("nm", "-n out/rom.out"));
        self
    }

    pub(crate) fn with_dwarf(&self) -> TestGame {
        TestGame::load(self.path("out/dwarf.out").to_str().unwrap())
    }

    pub(crate) fn open(&self) -> TestGame {
        self.open_with("out/rom.out", None)
    }

    pub(crate) fn open_with(&self, symbol_file: &str, library: Option<&str>) -> TestGame {
        let mut symbols = Symbols::load(&self.path(symbol_file), &[]).unwrap();
        symbols.read_source(&self.path(""), library.map(|name| self.path(name)).as_deref());
        TestGame { symbols: Arc::new(symbols), ..self.with_dwarf() }
    }
}
