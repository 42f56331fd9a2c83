//! Changing the game: its variables, locals, registers, memory and ROM. An edit is logged, so that it
//! replays, and it replaces any future.

use super::Inspector;
use crate::console::Space;
use crate::console::address::Address;
use crate::console::cartridge::CheatCode;
use crate::debug::actions::{Action, Patch};
use crate::debug::registers::{AnyRegister, CpuRegister};
use crate::symbols::locals::{Local, Slot};
use crate::symbols::machine::Location;
use crate::symbols::types::TypeId;
use crate::symbols::value::Place;
use anyhow::{Result, anyhow, bail, ensure};

const VECTORS_END: u32 = 0x100;

pub(crate) struct Editor<'a> {
    inspector: &'a mut Inspector,
}

impl<'a> Editor<'a> {
    pub(super) fn new(inspector: &'a mut Inspector) -> Self {
        Self { inspector }
    }

    pub fn press_reset(&mut self) {
        self.inspector.act(Action::Reset);
    }

    /// Gives a place the value of an expression.
    pub fn set(&mut self, place: &Place, value: &str) -> Result<()> {
        let patch = self.patch(place, value)?;
        match self.rom_offset(&patch) {
            Some(_) if patch.address < VECTORS_END => bail!(
                "{} is not in RAM but among the ROM's vectors, where a null pointer leads; if you mean to change them, use the Memory panel",
                place.location
            ),
            Some(_) => self.overwrite(place.location, &patch.bytes),
            None => self.set_memory(patch.space, patch.address, &patch.bytes),
        }
    }

    /// As [`Self::set_memory`], and it also changes the ROM that answers there, in memory only.
    pub fn overwrite(&mut self, start: Location, bytes: &[u8]) -> Result<()> {
        let patch = Patch::new(start.space, start.address.get(), bytes.to_vec());
        if let Some(offset) = self.rom_offset(&patch) {
            self.inspector.act(Action::SetRom(offset, patch.bytes));
            return Ok(());
        }
        ensure!(
            patch.fits(self.inspector.console()),
            "the bytes from {start} on are not all in the console's RAM or in the ROM, so they cannot be changed"
        );
        self.set_memory(patch.space, patch.address, bytes)
    }

    /// Of the first byte, if all lie in the ROM, one after another.
    fn rom_offset(&self, patch: &Patch) -> Option<u32> {
        let console = self.inspector.console();
        let offset = |address: u32| {
            let offset = console.cartridge().rom_offset(console.rom(), address);
            offset.filter(|&offset| (offset as usize) < console.rom().header().size)
        };
        let first = offset(patch.address).filter(|_| patch.space == Space::Bus)?;
        let follows = |index: u32| offset(patch.address + index) == Some(first + index);
        (0..patch.bytes.len() as u32).all(follows).then_some(first)
    }

    /// Switches those codes that are not so already.
    pub fn switch_cheats(&mut self, codes: &[CheatCode], is_on: bool) {
        for code in codes {
            if self.inspector.console().alterations().cheats().contains(code) != is_on {
                self.inspector.act(Action::Cheat(code.clone(), is_on));
            }
        }
    }

    /// As [`Self::set`], and the game can no longer change it.
    pub fn freeze(&mut self, place: &Place, value: &str) -> Result<()> {
        let patch = self.patch(place, value)?;
        ensure!(
            patch.fits(self.inspector.console()),
            "{} is not in RAM, so it cannot be frozen",
            place.location
        );
        self.inspector.act(Action::Freeze(patch));
        Ok(())
    }

    pub fn thaw(&mut self, place: &Place) {
        self.inspector.act(Action::Thaw(patch_at(place, Vec::new())));
    }

    pub fn thaw_all(&mut self) {
        for patch in self.inspector.play.player().frozen().to_vec() {
            self.inspector.act(Action::Thaw(Patch { bytes: Vec::new(), ..patch }));
        }
    }

    fn patch(&self, place: &Place, value: &str) -> Result<Patch> {
        let play = &self.inspector.play;
        let bytes = play.profile().scope.bytes_to_store(place, value, &play.machine());
        Ok(patch_at(place, bytes.map_err(|cause| anyhow!(cause))?))
    }

    /// What [`Self::set_in`] would change, or `None` for a register or a local that is kept in one.
    pub fn place_in(&self, level: usize, target: &str) -> Result<Option<Place>> {
        let target = target.trim();
        let stack = self.inspector.stack();
        let is_local = stack.locals_of(level).iter().any(|local| &*local.name == target);
        match is_local || AnyRegister::named(target.trim_start_matches('$')).is_some() {
            true => Ok(stack.evaluate(level, target)?.place),
            false => stack.addresses(level).place_of(target).map(Some),
        }
    }

    /// Gives a variable, a local, an address or a register the value of an expression.
    pub fn set_in(&mut self, level: usize, target: &str, value: &str) -> Result<()> {
        let target = target.trim();
        if let Some(place) = self.place_in(level, target)? {
            return self.set_place_in(level, &place, value);
        }
        let locals = self.inspector.stack().locals_of(level);
        let (register, type_id) = match locals.iter().find(|local| &*local.name == target) {
            Some(&Local { slot: Some(Slot::Register(number)), type_id, .. }) => {
                (CpuRegister::all().nth(number.into()).map(AnyRegister::from), type_id)
            }
            Some(_) => (None, TypeId::VOID),
            None => {
                let register = AnyRegister::named(target.trim_start_matches('$'));
                let type_id = match register {
                    Some(AnyRegister::Z80(register)) if register.is_byte() => TypeId::U8,
                    Some(AnyRegister::Z80(_)) => TypeId::U16,
                    _ => TypeId::U32,
                };
                (register, type_id)
            }
        };
        let Some(register) = register else {
            bail!("`{target}` is computed, not stored, so it cannot be changed");
        };
        // Any place in RAM will do to have the value checked and encoded.
        let anywhere = Location::main(Address::new(Address::WORK_RAM_START));
        let place = Place::new(&self.inspector.profile().scope.types, anywhere, type_id, None);
        let bytes = self.bytes_for(&locals, &place, value)?;
        // The compiler may count on a short value being extended to the whole register.
        let is_negative =
            self.inspector.profile().scope.types.is_signed(type_id) && bytes[0] >= 0x80;
        let extension = if is_negative { u32::MAX } else { 0 };
        self.set_register(
            register,
            bytes.iter().fold(extension, |all, &byte| all << 8 | u32::from(byte)),
        )
    }

    /// The value may name the locals of that level.
    pub fn set_place_in(&mut self, level: usize, place: &Place, value: &str) -> Result<()> {
        let bytes = self.bytes_for(&self.inspector.stack().locals_of(level), place, value)?;
        self.set_memory(place.location.space, place.location.address.get(), &bytes)
    }

    fn bytes_for(&self, locals: &[Local], place: &Place, value: &str) -> Result<Vec<u8>> {
        let view = self.inspector.play.machine();
        let bytes =
            self.inspector.profile().scope.bytes_to_store_among(locals, place, value, &view);
        bytes.map_err(|cause| anyhow!(cause))
    }

    pub fn set_register(&mut self, register: impl Into<AnyRegister>, value: u32) -> Result<()> {
        let register = register.into();
        let is_program_counter = register == CpuRegister::PROGRAM_COUNTER.into();
        ensure!(
            !is_program_counter || value.is_multiple_of(2),
            "0x{value:X} is odd, so no instruction starts there"
        );
        if register.read(self.inspector.console()) != value {
            if is_program_counter {
                self.inspector.m68k.forget_viewpoint();
            }
            self.inspector.act(Action::SetRegister(register, value));
        }
        Ok(())
    }

    pub fn set_memory(&mut self, space: Space, address: u32, bytes: &[u8]) -> Result<()> {
        let start = Location { space, address: Address::new(address) };
        let patch = Patch::new(space, start.address.get(), bytes.to_vec());
        let is_unbroken = patch.address as usize + bytes.len() <= Address::MASK as usize + 1;
        ensure!(
            is_unbroken && patch.fits(self.inspector.console()),
            "{start} is not in RAM, so it cannot be changed"
        );
        if !bytes.is_empty() {
            self.inspector.act(Action::Set(patch));
        }
        Ok(())
    }
}

pub(super) fn patch_at(place: &Place, bytes: Vec<u8>) -> Patch {
    let mask = place.bits.map(|bits| bits.bytes_of(bits.mask()));
    let whole = Patch::new(place.location.space, place.location.address.get(), bytes);
    Patch { mask: mask.unwrap_or_default(), ..whole }
}
