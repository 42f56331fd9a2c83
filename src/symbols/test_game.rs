//! For tests: a machine that holds a fixture's initial data, as its start-up code would leave it.

use super::Symbols;
use super::expression::Scope;
use super::machine::{Machine, Register};
use super::value::Scalar;
use crate::console::Space;
use object::BigEndian;
use object::read::elf::{ElfFile32, ProgramHeader};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) const WITH_DWARF: [&str; 4] = ["dwarf2.elf", "dwarf3.elf", "dwarf4.elf", "dwarf5.elf"];

pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/symbols").join(name)
}

#[derive(Clone)]
pub(crate) struct TestGame {
    pub(crate) symbols: Arc<Symbols>,
    pub(crate) rom: Vec<u8>,
    pub(crate) ram: Vec<u8>,
    pub(crate) vram: Vec<u8>,
    pub(crate) vdp: [u8; 24],
    pub(crate) registers: Vec<(Register, u64)>,
    pub(crate) recorded: Vec<Vec<Vec<Scalar>>>,
}

impl TestGame {
    pub(crate) fn blank() -> Self {
        let rom = vec![0; 0x1000];
        let ram = vec![0; 0x1_0000];
        let vram = vec![0; 0x1_0000];
        Self {
            symbols: Arc::default(),
            rom,
            ram,
            vram,
            vdp: [0; 24],
            registers: Vec::new(),
            recorded: Vec::new(),
        }
    }

    pub(crate) fn load(name: &str) -> Self {
        let mut game = Self::blank();
        let bytes = std::fs::read(fixture(name)).unwrap();
        for segment in ElfFile32::<BigEndian>::parse(&*bytes).unwrap().elf_program_headers() {
            let data = segment.data(BigEndian, &*bytes).unwrap();
            game.write(segment.p_paddr(BigEndian), data);
            game.write(segment.p_vaddr(BigEndian), data);
        }
        Self { symbols: Arc::new(Symbols::load(&fixture(name), &game.rom).unwrap()), ..game }
    }

    pub(crate) fn write(&mut self, address: u32, bytes: &[u8]) {
        let memory = if address >= 0xE0_0000 { &mut self.ram } else { &mut self.rom };
        memory[address as usize & 0xFFFF..][..bytes.len()].copy_from_slice(bytes);
    }

    pub(crate) fn write_words(&mut self, address: u32, words: &[u16]) {
        self.write(address, &words.iter().flat_map(|word| word.to_be_bytes()).collect::<Vec<_>>());
    }

    /// Stores a value as a user's edit would.
    pub(crate) fn set(&mut self, target: &str, value: &str) {
        let scope = self.scope();
        let place = scope.compile(target).unwrap().place(&scope, self).unwrap().unwrap();
        let bytes = scope.bytes_to_store(&place, value, self).unwrap();
        self.write(place.location.address.get(), &bytes);
    }

    pub(crate) fn scope(&self) -> Scope {
        Scope::new(self.symbols.clone())
    }

    /// Each line is an expression, `=>`, and its value or its error as the user would see it.
    #[track_caller]
    pub(crate) fn expect(&self, scope: &Scope, cases: &str) {
        for case in cases.lines().filter(|line| !line.trim().is_empty()) {
            let (text, expected) = case.split_once(" => ").unwrap();
            let shown = match scope.compile(text.trim()) {
                Ok(expression) => expression
                    .evaluate(scope, self)
                    .map_or_else(|fault| fault.to_string(), |cell| cell.value.to_string()),
                Err(error) => error.to_string(),
            };
            assert_eq!(shown, expected, "{text} with {:?}", self.symbols.path);
        }
    }
}

impl Machine for TestGame {
    fn byte(&self, space: Space, address: u32) -> Option<u8> {
        let (memory, offset): (&[u8], _) = match space {
            Space::Bus if address >= 0xE0_0000 => (&self.ram, address & 0xFFFF),
            Space::Bus => (&self.rom, address),
            Space::Vram => (&self.vram, address),

            _ => return None,
        };
        memory.get(offset as usize).copied()
    }

    fn register(&self, register: Register) -> u64 {
        if let Register::Vdp(number) = register {
            return self.vdp[usize::from(number)].into();
        }
        self.registers.iter().rfind(|known| known.0 == register).map_or(0, |known| known.1)
    }

    fn recorded(&self, table: usize) -> &[Vec<Scalar>] {
        self.recorded.get(table).map_or(&[], Vec::as_slice)
    }
}
