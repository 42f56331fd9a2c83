//! The Z80's registers by name, for a debugger.

use super::Z80;

const NAMES: [&str; 22] = [
    "af", "bc", "de", "hl", "ix", "iy", "sp", "pc", "af2", "bc2", "de2", "hl2", "i", "r", "a", "f",
    "b", "c", "d", "e", "h", "l",
];
/// Those after them are halves of the first four.
const WHOLE_REGISTERS: u8 = 14;
/// It keeps these names apart from the 68000's, and from hexadecimal numbers.
const PREFIX: &str = "z80_";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Z80Register(u8);

impl Z80Register {
    pub const PROGRAM_COUNTER: Self = Self(7);

    /// Without the halves.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..WHOLE_REGISTERS).map(Self)
    }

    /// By its full name, such as `z80_hl`, in either case.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let own = name.strip_prefix(PREFIX)?;
        NAMES.iter().position(|known| *known == own).map(|number| Self(number as u8))
    }

    pub fn name(self) -> &'static str {
        NAMES[usize::from(self.0)]
    }

    pub fn full_name(self) -> String {
        format!("{PREFIX}{}", self.name())
    }

    pub fn is_byte(self) -> bool {
        self.name().len() == 1
    }

    /// The pair that a half belongs to, and how far up in it the half lies.
    fn within_pair(self) -> Option<(Self, u8)> {
        let half = self.0.checked_sub(WHOLE_REGISTERS)?;
        Some((Self(half / 2), if half % 2 == 0 { 8 } else { 0 }))
    }

    fn word_in(self, z80: &mut Z80) -> Option<&mut u16> {
        Some(match self.name() {
            "bc" => &mut z80.bc,
            "de" => &mut z80.de,
            "hl" => &mut z80.hl,
            "ix" => &mut z80.ix,
            "iy" => &mut z80.iy,
            "sp" => &mut z80.sp,
            "pc" => &mut z80.pc,
            "af2" => &mut z80.alternate_af,
            "bc2" => &mut z80.alternate_bc,
            "de2" => &mut z80.alternate_de,
            "hl2" => &mut z80.alternate_hl,
            _ => return None,
        })
    }

    pub fn read(self, z80: &Z80) -> u16 {
        match (self.name(), self.within_pair()) {
            (_, Some((pair, shift))) => pair.read(z80) >> shift & 0xFF,
            ("af", _) => u16::from_be_bytes([z80.a, z80.f]),
            ("i", _) => z80.i.into(),
            ("r", _) => z80.r().into(),
            _ => self.word_in(&mut z80.clone()).map_or(0, |word| *word),
        }
    }

    pub fn write(self, z80: &mut Z80, value: u16) {
        match (self.name(), self.within_pair()) {
            (_, Some((pair, shift))) => {
                pair.write(z80, pair.read(z80) & !(0xFF << shift) | (value & 0xFF) << shift)
            }
            ("af", _) => [z80.a, z80.f] = value.to_be_bytes(),
            ("i", _) => z80.i = value as u8,
            ("r", _) => z80.set_r(value as u8),
            _ => self.word_in(z80).into_iter().for_each(|word| *word = value),
        }
        // A halted Z80 would not go there.
        if self == Self::PROGRAM_COUNTER {
            z80.aftermath = super::Aftermath::Nothing;
        }
    }
}
