//! Reading and changing locals, registers and memory.

use crate::console::Space;
use crate::console::address::Address;
use crate::debug::actions::{Action, Patch};
use crate::debug::registers::CpuRegister;
use crate::engine::Inspector;
use crate::symbols::expression::{Expression, Wanted};
use crate::symbols::locals::{Local, Slot};
use crate::symbols::machine::Location;
use crate::symbols::types::TypeId;
use crate::symbols::value::{Cell, Place, Reader};
use anyhow::{Result, anyhow, bail, ensure};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LocalValue {
    pub name: Arc<str>,
    pub is_argument: bool,
    pub type_id: TypeId,
    pub cell: Cell,
}

impl Inspector {
    fn locals_of(&self, level: usize) -> Vec<Local> {
        let view = self.session.player().view();
        self.stack_frames().get(level).map_or(Vec::new(), |frame| {
            self.symbols().locals.at(frame.pc, frame.inlined, &frame.registers, &view)
        })
    }

    /// `level` counts in [`Self::stack_frames`].
    pub fn locals(&self, level: usize) -> Vec<LocalValue> {
        let (types, view) = (&self.profile().scope.types, self.session.player().view());
        let mut reader = Reader::new(types, &view);
        let value = |local: Local| LocalValue {
            cell: Expression::of_local(types, &local).cell_for(&mut reader, None),
            name: local.name,
            is_argument: local.is_argument,
            type_id: local.type_id,
        };
        self.locals_of(level).into_iter().map(value).collect()
    }

    /// The expression holds only until the game moves.
    pub fn compile_in(&self, level: usize, text: &str) -> Result<Expression> {
        self.compiler_in(level)(text)
    }

    /// As [`Self::compile_in`], for many expressions.
    pub fn compiler_in(&self, level: usize) -> impl Fn(&str) -> Result<Expression> {
        let locals = self.locals_of(level);
        move |text| Ok(self.profile().scope.compile_among(&locals, text, Wanted::Anything)?)
    }

    pub fn evaluate_in(&self, level: usize, text: &str) -> Result<Cell> {
        Ok(self.value_of(&self.compile_in(level, text)?)?)
    }

    /// What a place holds now.
    pub fn cell_at(&self, place: Place) -> Cell {
        Reader::new(&self.profile().scope.types, &self.session.player().view()).cell(place)
    }

    /// Gives a variable, a local or a register the value of an expression.
    pub fn set_in(&mut self, level: usize, target: &str, value: &str) -> Result<()> {
        let target = target.trim();
        if let Some(place) = self.evaluate_in(level, target)?.place {
            return self.set_place_in(level, &place, value);
        }
        let locals = self.locals_of(level);
        let (register, type_id) = match locals.iter().find(|local| &*local.name == target) {
            Some(&Local { slot: Some(Slot::Register(number)), type_id, .. }) => {
                (CpuRegister::all().nth(number.into()), type_id)
            }
            Some(_) => (None, TypeId::VOID),
            None => (CpuRegister::named(target.trim_start_matches('$')), TypeId::U32),
        };
        let Some(register) = register else {
            bail!("`{target}` is computed, not stored, so it cannot be changed");
        };
        // Any place in RAM will do to have the value checked and encoded.
        let anywhere = Location::main(Address::new(Address::WORK_RAM_START));
        let place = Place::new(&self.profile().scope.types, anywhere, type_id, None);
        let bytes = self.bytes_for(&locals, &place, value)?;
        // The compiler may count on a short value being extended to the whole register.
        let is_negative = self.profile().scope.types.is_signed(type_id) && bytes[0] >= 0x80;
        let extension = if is_negative { u32::MAX } else { 0 };
        self.set_register(
            register,
            bytes.iter().fold(extension, |all, &byte| all << 8 | u32::from(byte)),
        )
    }

    /// The value may name the locals of that level.
    pub fn set_place_in(&mut self, level: usize, place: &Place, value: &str) -> Result<()> {
        let bytes = self.bytes_for(&self.locals_of(level), place, value)?;
        self.set_memory(place.location.space, place.location.address.get(), &bytes)
    }

    fn bytes_for(&self, locals: &[Local], place: &Place, value: &str) -> Result<Vec<u8>> {
        let view = self.session.player().view();
        let bytes = self.profile().scope.bytes_to_store_among(locals, place, value, &view);
        bytes.map_err(|cause| anyhow!(cause))
    }

    /// Like every edit, a change replaces any future.
    pub fn set_register(&mut self, register: CpuRegister, value: u32) -> Result<()> {
        ensure!(
            register != CpuRegister::PROGRAM_COUNTER || value.is_multiple_of(2),
            "0x{value:X} is odd, so no instruction starts there"
        );
        if register.read(self.console()) != value {
            self.code.viewpoint.take_if(|_| register == CpuRegister::PROGRAM_COUNTER);
            self.act(Action::SetRegister(register, value));
        }
        Ok(())
    }

    pub fn set_memory(&mut self, space: Space, address: u32, bytes: &[u8]) -> Result<()> {
        let start = Location { space, address: Address::new(address) };
        let patch = Patch::new(space, start.address.get(), bytes.to_vec());
        let is_unbroken = patch.address as usize + bytes.len() <= Address::MASK as usize + 1;
        ensure!(
            is_unbroken && patch.fits(self.console()),
            "{start} is not in RAM, so it cannot be changed"
        );
        if !bytes.is_empty() {
            self.act(Action::Set(patch));
        }
        Ok(())
    }
}
