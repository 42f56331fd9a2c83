//! The fields of a 68000 opcode, and its addressing modes as text.

use crate::console::address::Address;

// Sets of addressing modes. Bits 0 to 6 are the modes with a register; then come the two absolute
// modes, the two relative to the program counter, and the immediate.
pub(super) const ANY: u16 = 0xFFF;
pub(super) const DATA: u16 = ANY & !0b10;
pub(super) const ALTERABLE: u16 = 0x1FF;
pub(super) const DATA_ALTERABLE: u16 = DATA & ALTERABLE;
pub(super) const MEMORY_ALTERABLE: u16 = ALTERABLE & !0b11;
pub(super) const CONTROL: u16 = 0b111_1110_0100;
pub(super) const POSTINCREMENT: u16 = 1 << 3;
pub(super) const PREDECREMENT: u16 = 1 << 4;
pub(super) const IMMEDIATE: u16 = 1 << 11;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Size {
    Byte,
    Word,
    Long,
}
use Size::{Byte, Long, Word};

impl std::fmt::Display for Size {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.pad([".b", ".w", ".l"][*self as usize])
    }
}

pub(super) struct Decoder<'a> {
    pub address: Address,
    pub length: u32,
    pub opcode: u16,
    pub target: Option<u32>,
    pub word: &'a dyn Fn(Address) -> u16,
    pub name: &'a dyn Fn(Address) -> Option<String>,
}

pub(super) fn signed(value: i32) -> String {
    match value {
        -9..=9 => value.to_string(),
        ..-9 => format!("-${:X}", value.unsigned_abs()),
        _ => format!("${value:X}"),
    }
}

pub(super) fn register(number: u16) -> String {
    match number {
        0..8 => format!("d{number}"),
        15 => "sp".into(),
        _ => format!("a{}", number - 8),
    }
}

pub(super) fn register_list(mask: u16) -> String {
    let has = |number: u16| mask >> number & 1 != 0;
    let starts = (0..16).filter(|&first| has(first) && (first % 8 == 0 || !has(first - 1)));
    let runs = starts.map(|first| match (first..=first | 7).take_while(|&next| has(next)).last() {
        Some(last) if last > first => format!("{}-{}", register(first), register(last)),
        _ => register(first),
    });
    if mask == 0 { "#0".into() } else { runs.collect::<Vec<_>>().join("/") }
}

impl Decoder<'_> {
    pub fn next_word(&mut self) -> u16 {
        self.length += 2;
        (self.word)(self.address.offset(self.length - 2))
    }

    fn next_long(&mut self) -> u32 {
        u32::from(self.next_word()) << 16 | u32::from(self.next_word())
    }

    pub fn field(&self, lowest_bit: u8) -> u16 {
        self.opcode >> lowest_bit & 7
    }

    pub fn has_bit(&self, bit: u8) -> bool {
        self.opcode >> bit & 1 != 0
    }

    pub fn size(&self) -> Option<Size> {
        [Byte, Word, Long].get(usize::from(self.field(6) & 3)).copied()
    }

    pub fn word_or_long(&self, bit: u8) -> Size {
        if self.has_bit(bit) { Long } else { Word }
    }

    /// A count from 1 to 8.
    pub fn quick(&self) -> u16 {
        (self.field(9) + 7) % 8 + 1
    }

    pub fn place(&mut self, address: Address) -> String {
        self.target = Some(address.get());
        (self.name)(address).unwrap_or_else(|| format!("${:X}", address.get()))
    }

    pub fn relative(&mut self) -> String {
        let base = self.address.offset(self.length);
        let address = base.offset(self.next_word() as i16 as u32);
        self.place(address)
    }

    pub fn immediate(&mut self, size: Size) -> String {
        let value = match size {
            Byte => u32::from(self.next_word() as u8),
            Word => self.next_word().into(),
            Long => self.next_long(),
        };
        // Any small number might be an address in ROM, but few numbers look like one in RAM.
        let is_in_ram = matches!(value >> 16, 0x00FF | 0xE0FF);
        match is_in_ram.then(|| (self.name)(Address::new(value))).flatten() {
            Some(name) => format!("#{name}"),
            None if value < 10 => format!("#{value}"),
            None => format!("#${value:X}"),
        }
    }

    /// The displacement and the index register.
    fn index(&mut self) -> (i32, String) {
        let extension = self.next_word();
        let size = if extension & 0x800 == 0 { Word } else { Long };
        ((extension as i8).into(), format!("{}{size}", register(extension >> 12)))
    }

    pub fn operand_in(
        &mut self,
        mode: u16,
        number: u16,
        size: Size,
        allowed: u16,
    ) -> Option<String> {
        let kind = if mode == 7 { 7 + number } else { mode };
        let allowed = if size == Byte { allowed & DATA } else { allowed };
        let base = register(8 + number);
        Some(match kind {
            _ if allowed >> kind & 1 == 0 => return None,
            0 => register(number),
            1 => base,
            2 => format!("({base})"),
            3 => format!("({base})+"),
            4 => format!("-({base})"),
            5 => format!("{}({base})", signed((self.next_word() as i16).into())),
            6 => {
                let (displacement, index) = self.index();
                format!("{}({base},{index})", signed(displacement))
            }
            7 => {
                let address = Address::new(self.next_word() as i16 as u32);
                format!("({}).w", self.place(address))
            }
            8 => {
                let address = Address::new(self.next_long());
                self.place(address)
            }
            9 => format!("{}(pc)", self.relative()),
            10 => {
                let (base, (displacement, index)) = (self.length, self.index());
                let table = self.place(self.address.offset(base).offset(displacement as u32));
                self.target = None;
                format!("{table}(pc,{index})")
            }
            _ => self.immediate(size),
        })
    }

    pub fn operand(&mut self, size: Size, allowed: u16) -> Option<String> {
        self.operand_in(self.field(3), self.field(0), size, allowed)
    }
}
