//! A cartridge's board in words, for `info` and the window.

use super::header::Header;
use super::save_ram::RamSwitch;

impl Header {
    /// What is fitted or chosen beyond the mapper and the save chip, one fact to a phrase.
    pub fn board_notes(&self) -> Vec<String> {
        let facts = &self.facts;
        let ram = facts.ram.unwrap_or_default();
        let is_protected = facts.protection.is_some() || facts.constants.is_some();
        let fixed = [
            (facts.three_button_pads, "three-button pads, as it misreads those of six"),
            (facts.j_cart, "J-Cart, with two pad sockets"),
            (self.is_flat, "the ROM goes on past 0x400000"),
            (self.asks_for_everdrive(), "the EverDrive's extended mapper"),
            (is_protected, "a protection chip"),
            (ram.switch == RamSwitch::StartsOff, "save RAM is off until the game asks for it"),
            (ram.starts_as_zeros, "save RAM starts as zeros"),
        ];
        let worded = [
            facts
                .region
                .map(|region| format!("region {}, whatever the header says", region.name())),
            ram.repeats_to.map(|end| format!("save RAM repeats up to 0x{end:06X}")),
            facts.lacks.as_ref().map(|part| format!("runs without {part}")),
        ];
        let fixed = fixed.into_iter().filter(|(holds, _)| *holds).map(|(_, note)| note.to_owned());
        fixed.chain(worded.into_iter().flatten()).collect()
    }

    /// Headings with their text. A heading may come several times.
    pub fn board_lines(&self) -> Vec<(&'static str, String)> {
        let name = self.facts.name.map(|name| ("Known as", name.to_owned()));
        let chips = [("Mapper", self.mapper.to_string()), ("Save", self.save.to_string())];
        let notes = self.board_notes().into_iter().map(|note| ("Board", note));
        name.into_iter().chain(chips).chain(notes).collect()
    }
}
