//! The names of the Z80's program. They join the game's as bytes from 0xA00000 on, where the 68000 finds
//! that RAM, and each has `z80::` before it, since both programs may have a `start` or a `loop`.

use super::files::SymbolError;
use super::given::{GivenName, Giver, Meaning};
use super::types::TypeId;
use super::{Constant, Symbols, Variable};
use crate::console::address::Address;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const PREFIX: &str = "z80::";
/// Above this lie the ports and the bank window.
const RAM_END: i64 = 0x2000;

/// Where the Z80's names are looked for.
pub(crate) fn path_beside(rom: &Path) -> PathBuf {
    rom.with_extension("z80.sym")
}

/// An assembler lists plain numbers among its addresses. By custom those are in capitals.
fn may_name_code(name: &str) -> bool {
    name.trim_start_matches(PREFIX).contains(|letter: char| letter.is_lowercase())
}

impl Symbols {
    pub(crate) fn add_z80_names(&mut self, path: &Path, rom: &[u8]) -> Result<(), SymbolError> {
        let own = Self::load(path, &[])?;
        let labels = own.functions.iter().map(|it| (it.name.clone(), i64::from(it.start.get())));
        let equates = own.constants.iter().map(|(name, it)| (name.clone(), it.value));
        let mut named: Vec<_> = labels.chain(equates).collect();
        named.retain(|(_, value)| (0..RAM_END).contains(value));
        // Of several names for one address, the last is shown.
        named.sort_by_key(|(name, _)| (may_name_code(name), name.clone()));
        named.dedup();
        let given = named.iter().map(|(name, value)| GivenName {
            name: format!("{PREFIX}{name}").into(),
            address: Address::of_z80_code(*value as u16),
            size: Some(1),
            meaning: Meaning::Variable(Some(TypeId::U8)),
        });
        let given: Vec<_> = given.collect();
        if given.is_empty() {
            self.warnings.push(format!(
                "{}: no name here lies in the Z80's 8 KiB of RAM; give the symbols of the Z80's program",
                path.display()
            ));
        }
        // Among an assembler's symbols, a name stands for its address.
        if self.format.is_some_and(|format| format.is_assembly()) {
            self.constants.extend(given.iter().map(|it| {
                (
                    it.name.clone(),
                    Constant { value: it.address.get().into(), type_id: TypeId::INTEGER },
                )
            }));
        }
        self.add_names(&given, Giver::Build, rom);
        self.z80_path = Some(path.into());
        Ok(())
    }

    /// The nearest name at or before one of the Z80's instructions.
    pub(crate) fn z80_label_for(&self, pc: u16) -> Option<&Variable> {
        let address = Address::of_z80_code(pc);
        let before = &self.variables[..self.variables.partition_point(|it| it.address <= address)];
        let mut nearest = before.iter().rev().take_while(|it| it.address.on_z80_side().is_some());
        let is_code = |it: &&Variable| it.giver == Giver::Profile || may_name_code(&it.name);
        nearest.clone().find(is_code).or(nearest.next())
    }

    /// What to call the Z80's code at `pc`, within a routine that was entered at `entry`. Code that nothing
    /// called takes the nearest name, unless that is of one of the `called` routines.
    pub(crate) fn z80_routine_name(&self, entry: Option<u16>, pc: u16, called: &[u16]) -> Arc<str> {
        let label = self.z80_label_for(entry.unwrap_or(pc));
        let is_called =
            |it: &Variable| called.iter().any(|&at| Address::of_z80_code(at) == it.address);
        match (label, entry) {
            (Some(label), None) if !is_called(label) => label.name.clone(),
            (Some(label), Some(entry)) if label.address == Address::of_z80_code(entry) => {
                label.name.clone()
            }
            (_, Some(entry)) => format!("{PREFIX}0x{entry:04X}").into(),
            (_, None) => format!("{PREFIX}(outermost)").into(),
        }
    }
}
