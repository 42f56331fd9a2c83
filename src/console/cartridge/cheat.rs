//! The codes of the two cheat cartridges, which stood between the console and the game.
//!
//! A Game Genie answers one word of the ROM in the game's place. An Action Replay does that too, or
//! stores a value in work RAM at each vertical interrupt.

use super::{CARTRIDGE_END, Rom};
use crate::console::address::Address;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// Each stands for five bits.
const GENIE_LETTERS: &str = "ABCDEFGHJKLMNPRSTVWXYZ0123456789";
/// Where each of a code's 40 bits belongs, as Merlyn LeRoy published it. From the highest bit down,
/// `A` to `X` are the address and `a` to `p` the word.
const GENIE_BITS: &[u8; 40] = b"ijklmnopIJKLMNOPABCDEFGHdefghabcQRSTUVWX";
const FORMS: &str =
    "write ABCD-EFGH for a Game Genie or FF1234:0009 for an Action Replay, and join several with +";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct CheatCode {
    /// In its usual spelling.
    text: String,
    pub address: Address,
    pub bytes: Vec<u8>,
}

impl CheatCode {
    /// One code, or several that are joined by `+`.
    pub fn parse_all(text: &str) -> Result<Vec<Self>, String> {
        let parts = text.split(['+', ',', ';', '\n']).filter(|part| !part.trim().is_empty());
        let codes: Vec<_> = parts.map(str::parse).collect::<Result<_, _>>()?;
        if codes.is_empty() { Err(format!("there is no code; {FORMS}")) } else { Ok(codes) }
    }

    /// As [`Self::parse_all`], and refuses a code that could do nothing to this ROM.
    pub fn parse_for(text: &str, rom: &Rom) -> Result<Vec<Self>, String> {
        let codes = Self::parse_all(text)?;
        let is_past_end =
            |code: &&Self| !code.is_for_ram() && code.address.get() as usize >= rom.bytes().len();
        match codes.iter().find(is_past_end) {
            Some(code) => Err(format!(
                "{code} changes {}, past the end of this ROM; check its spelling, and that it is for this game",
                code.address
            )),
            None => Ok(codes),
        }
    }

    pub fn joined(codes: &[Self]) -> String {
        codes.iter().map(|code| &*code.text).collect::<Vec<_>>().join("+")
    }

    pub fn is_for_ram(&self) -> bool {
        self.address.in_work_ram().is_some()
    }

    /// What it does, in words.
    pub fn effect(&self) -> String {
        let value: String = self.bytes.iter().map(|byte| format!("{byte:02X}")).collect();
        let verb = if self.is_for_ram() { "stores" } else { "reads" };
        format!("{verb} {value} at {}", self.address)
    }

    fn game_genie(letters: &str) -> Result<Self, String> {
        // The alphabet leaves out the letters that look like these digits.
        let letters = letters.replace('O', "0").replace('I', "1");
        let mut bits = 0_u64;
        for letter in letters.chars() {
            let digit = GENIE_LETTERS.find(letter);
            bits = bits << 5 | digit.ok_or(format!("no Game Genie code has a {letter}"))? as u64;
        }
        let gather = |first: u8, last: u8| {
            let places = (first..=last).filter_map(|name| memchr::memchr(name, GENIE_BITS));
            places.fold(0, |value, place| value << 1 | (bits >> (39 - place) & 1) as u32)
        };
        // The cartridge's connector lacks the lowest address line.
        let address = Address::new(gather(b'A', b'X') & !1);
        if address.get() >= CARTRIDGE_END {
            return Err(format!("it stands for {address}, which is outside the cartridge"));
        }
        let bytes = (gather(b'a', b'p') as u16).to_be_bytes().into();
        Ok(Self { text: format!("{}-{}", &letters[..4], &letters[4..]), address, bytes })
    }

    fn action_replay(address: &str, value: &str) -> Result<Self, String> {
        let number = |text: &str, most_digits: usize| {
            let digits = text.trim_start_matches('$').trim_start_matches("0X").replace('O', "0");
            let number = u32::from_str_radix(&digits, 16).ok();
            let number = number.filter(|_| digits.len() <= most_digits);
            number
                .map(|number| (number, digits.len()))
                .ok_or(format!("{text:?} is not a number of up to {most_digits} hex digits"))
        };
        let address = Address::new(number(address, 8)?.0);
        let (value, digits) = number(value, 4)?;
        let in_ram = address.in_work_ram().map(Address::of_work_ram);
        if in_ram.is_none() && address.get() >= CARTRIDGE_END {
            return Err(format!("{address} is neither in the cartridge nor in work RAM"));
        }
        let is_odd = address.get() & 1 == 1;
        // The device's codes always have four digits. For RAM, two leading zeros mean a byte.
        let is_byte = digits <= 2 || value <= 0xFF && (in_ram.is_some() || is_odd);
        if is_odd && !is_byte {
            return Err(format!("a word cannot stand at the odd address {address}"));
        }
        let address = in_ram.unwrap_or(address);
        let width = if is_byte && in_ram.is_none() { 2 } else { 4 };
        Ok(Self {
            text: format!("{:06X}:{value:0width$X}", address.get()),
            address,
            bytes: (value as u16).to_be_bytes()[is_byte.into()..].into(),
        })
    }
}

impl FromStr for CheatCode {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // Web pages and word processors have dashes of their own.
        let is_gap =
            |it: char| it.is_whitespace() || matches!(it, '-' | '\u{2010}'..='\u{2015}' | '−');
        let upper = text.to_ascii_uppercase();
        let groups: Vec<_> = upper.split(is_gap).filter(|group| !group.is_empty()).collect();
        let whole = groups.concat();
        let code = match (whole.split_once(':'), whole.len()) {
            _ if !whole.is_ascii() => Err("it holds a character that no code has".into()),
            (Some((address, value)), _) => Self::action_replay(address, value),
            (None, 8) if groups[0].len() != 6 => Self::game_genie(&whole),
            (None, 8 | 10) => Self::action_replay(&whole[..6], &whole[6..]),
            (None, length) => Err(format!("it has {length} characters, and not 8 or 10")),
        };
        let shown: String = text.trim().chars().take(40).collect();
        code.map_err(|cause| format!("{shown:?} is no cheat code, as {cause}; {FORMS}"))
    }
}

impl fmt::Display for CheatCode {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn meaning(text: &str) -> (u32, Vec<u8>) {
        let code: CheatCode = text.parse().unwrap();
        assert_eq!(code.to_string().parse().as_ref(), Ok(&code));
        (code.address.get(), code.bytes)
    }

    /// The first is the worked example in Merlyn LeRoy's notes, the second is PicoDrive's, and the
    /// third is in jgenesis' tests.
    #[test]
    fn game_genie_codes_mean_what_is_published() {
        assert_eq!(meaning("SCRA-BJX0"), (0x9C76, vec![0x54, 0x78]));
        assert_eq!(meaning("SCRA-MBLE"), (0x5_9C44, vec![0xB0, 0x78]));
        assert_eq!(meaning("97JT-EVSG"), (0x2_51E6, vec![0xA8, 0xFF]));
    }

    #[test]
    fn a_code_may_be_typed_in_many_ways() {
        for text in
            ["scra-bjx0", " SCRA BJX0 ", "SCRABJXO", "SCRA – BJX0", "009C76:5478", "009C7 65478"]
        {
            assert_eq!(meaning(text), meaning("SCRA-BJX0"), "{text}");
        }
        for text in
            ["FFFE12:0009", "fffe12:9", "FFFE1-20009", "FFFE12 09", "$FFFFFE12 : $09", "E0FE120009"]
        {
            assert_eq!(meaning(text), (0xFF_FE12, vec![9]), "{text}");
        }
        let both = CheatCode::parse_all("scra bjx0 + fffe20:03e7+").unwrap();
        assert_eq!(CheatCode::joined(&both), "SCRA-BJX0+FFFE20:03E7");
    }

    #[test]
    fn an_action_replay_code_is_a_byte_or_a_word() {
        assert_eq!(meaning("FFFE20:03E7"), (0xFF_FE20, vec![3, 0xE7]));
        assert_eq!(meaning("FFFE21:00C8"), (0xFF_FE21, vec![0xC8]));
        assert_eq!(meaning("001000:0009"), (0x1000, vec![0, 9]));
        assert_eq!(meaning("001000:09"), (0x1000, vec![9]));
    }

    #[test]
    fn a_bad_code_is_refused_with_its_cause() {
        for (text, cause) in [
            (" + ", "no code"),
            ("SCRA-BJX", "7 characters"),
            ("SCRA-BJXU", "has a U"),
            ("9999-9999", "outside the cartridge"),
            ("FFFE12:00??", "hex digits"),
            ("FFFE13:1234", "odd address"),
            ("C00000:1234", "neither"),
            ("SCRÄ-BJX", "character"),
        ] {
            assert!(CheatCode::parse_all(text).unwrap_err().contains(cause), "{text}");
        }
    }
}
