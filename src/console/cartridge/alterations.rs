//! What the user has done to the cartridge: edits of its ROM, and the cheat codes that are on.
//!
//! They are part of the console's state, so any console that takes a snapshot takes them too. The
//! board reads a copy of the ROM with them applied, which costs a running game nothing.

use super::{CheatCode, Rom};
use crate::console::description::{Checked, Description, Reader, list};
use crate::console::{Console, Space};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

const LONGEST_CODE: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Alterations {
    /// The bytes that differ from the ROM's, by their offsets.
    edits: BTreeMap<u32, u8>,
    /// Where two meet, the later wins.
    cheats: Vec<CheatCode>,
}

impl Alterations {
    pub fn cheats(&self) -> &[CheatCode] {
        &self.cheats
    }

    pub fn edited_bytes(&self) -> usize {
        self.edits.len()
    }

    pub(crate) fn apply_edits(&self, image: &mut [u8]) {
        self.edits.iter().for_each(|(&offset, &byte)| put(image, offset, &[byte]));
    }

    pub(super) fn apply(&self, image: &mut [u8]) {
        self.apply_edits(image);
        for code in self.cheats.iter().filter(|code| !code.is_for_ram()) {
            put(image, code.address.get(), &code.bytes);
        }
    }

    /// A state without any has no keys for them.
    pub(super) fn describe(&self, mut cartridge: Description) -> Description {
        let edits: Vec<_> = self.edits.iter().collect();
        if !edits.is_empty() {
            let runs = edits.chunk_by(|one, next| one.0 + 1 == *next.0).map(|run| {
                let bytes: Vec<u8> = run.iter().map(|edit| *edit.1).collect();
                Description::new().with("offset", *run[0].0).with("bytes", &bytes[..])
            });
            cartridge = cartridge.with("rom_edits", list(runs));
        }
        if !self.cheats.is_empty() {
            cartridge = cartridge.with("cheats", list(self.cheats.iter().map(ToString::to_string)));
        }
        cartridge
    }

    pub(super) fn from_description(cartridge: &Reader, rom: &Rom) -> Checked<Self> {
        let size = rom.header().size;
        let run = |from: &Reader| {
            let offset = from.key("offset").within(0..=size as u32)?;
            let bytes = from.key("bytes").bytes(0..=size - offset as usize)?.to_vec();
            Ok((offset..).zip(bytes))
        };
        let code = |from: &Reader| {
            from.text(LONGEST_CODE)?.parse().map_err(|_| from.must("be a cheat code"))
        };
        let runs = cartridge.key("rom_edits").or_else_use(Vec::new(), |it| it.list(size, run))?;
        let cheats = cartridge.key("cheats").or_else_use(Vec::new(), |it| it.list(size, code))?;
        Ok(Self { edits: runs.into_iter().flatten().collect(), cheats })
    }
}

/// A code for another build may reach past the end.
fn put(image: &mut [u8], offset: u32, bytes: &[u8]) {
    let rest = image.get_mut(offset as usize..).unwrap_or_default();
    rest.iter_mut().zip(bytes).for_each(|(old, &new)| *old = new);
}

impl Console {
    pub(crate) fn alterations(&self) -> &Alterations {
        &self.cartridge().alterations
    }

    pub(crate) fn edit_rom(&mut self, offset: u32, bytes: &[u8]) {
        let original = self.rom().unaltered();
        self.alter(|Alterations { edits, .. }| {
            for (offset, &byte) in (offset..).zip(bytes) {
                match original.without_padding().get(offset as usize) {
                    Some(&old) if old != byte => edits.insert(offset, byte),
                    _ => edits.remove(&offset),
                };
            }
        });
    }

    pub(crate) fn switch_cheat(&mut self, code: &CheatCode, is_on: bool) {
        self.alter(|Alterations { cheats, .. }| {
            cheats.retain(|other| other != code);
            cheats.extend(is_on.then(|| code.clone()));
        });
    }

    /// Stores the values of the codes for RAM, as an Action Replay does once in a frame.
    pub(crate) fn store_cheats(&mut self) {
        if self.alterations().cheats.is_empty() {
            return;
        }
        let alterations = self.cartridge().alterations.clone();
        for code in alterations.cheats.iter().filter(|code| code.is_for_ram()) {
            for (address, &byte) in (code.address.get()..).zip(&code.bytes) {
                self.poke(Space::Bus, address, byte);
            }
        }
    }

    fn alter(&mut self, change: impl FnOnce(&mut Alterations)) {
        let mut alterations = self.cartridge().alterations.clone();
        change(Arc::make_mut(&mut alterations));
        self.take_alterations(&alterations);
    }

    pub(in crate::console) fn take_alterations(&mut self, alterations: &Arc<Alterations>) {
        if *alterations != self.cartridge().alterations {
            let board = &mut self.cpu.bus;
            board.replace_rom(board.rom.altered(alterations));
            board.hardware.cartridge.alterations = alterations.clone();
        }
    }
}
