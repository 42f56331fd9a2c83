//! Local variables and arguments: where DWARF says that each one is, at each instruction.

use super::types::TypeId;
use crate::console::Space;
use crate::console::address::Address;
use crate::symbols::machine::Machine;
use gimli::{EvaluationResult, UnwindSection};
use std::ops::Range;
use std::sync::Arc;

const MOST_OPERATIONS: u32 = 256;
const ENCODING: gimli::Encoding =
    gimli::Encoding { address_size: 4, format: gimli::Format::Dwarf32, version: 5 };

type Reader<'a> = gimli::EndianSlice<'a, gimli::BigEndian>;

/// DWARF expressions, each with the code in which it holds.
pub(super) type LocationList = Vec<(Range<u32>, Box<[u8]>)>;

#[derive(Clone, Debug)]
pub(super) struct Declared {
    pub name: Arc<str>,
    pub type_id: TypeId,
    pub is_argument: bool,
    /// The inlined call that it belongs to, by its number.
    pub inlined: Option<u32>,
    /// The code of its block.
    pub scope: Arc<[Range<u32>]>,
    pub locations: LocationList,
    pub constant: Option<i64>,
}

#[derive(Clone, Debug)]
pub(super) struct Body {
    pub ranges: Vec<Range<u32>>,
    pub frame_base: LocationList,
    /// In the source's order.
    pub variables: Vec<Declared>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Locals {
    pub(super) bodies: Vec<Body>,
    /// The section `.debug_frame`.
    pub(super) call_frames: Vec<u8>,
}

/// The registers as one call of a function has them. Those that a callee may have overwritten are
/// unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct CallRegisters {
    pub general: [Option<Slot>; 16],
    /// The stack pointer before the call pushed its return address.
    pub frame_address: Option<u32>,
}

/// Where a value is now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Slot {
    Memory(Address),
    /// One of the CPU's own, from D0 to A7.
    Register(u8),
    /// A call's register that a callee has pushed here.
    SavedRegister(Address),
    /// It is not stored, but can be worked out.
    Value(u64),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Local {
    pub name: Arc<str>,
    pub type_id: TypeId,
    pub is_argument: bool,
    /// It is the compiler's, so lists leave it out.
    pub is_hidden: bool,
    /// `None` if the optimiser has not kept it at this point.
    pub slot: Option<Slot>,
}

fn holds(ranges: &[Range<u32>], pc: Address) -> bool {
    ranges.iter().any(|range| range.contains(&pc.get()))
}

fn load(machine: &dyn Machine, address: Address, bytes: u8) -> Option<u64> {
    (0..bytes.into()).try_fold(0, |value: u64, offset| {
        Some(value << 8 | u64::from(machine.byte(Space::Bus, address.offset(offset).get())?))
    })
}

impl Slot {
    /// Memory is taken to hold 32 bits.
    pub(crate) fn read(self, machine: &dyn Machine) -> Option<u64> {
        use super::machine::Register;
        match self {
            Self::Memory(address) | Self::SavedRegister(address) => load(machine, address, 4),
            Self::Register(number @ 0..8) => Some(machine.register(Register::Data(number))),
            Self::Register(number) => Some(machine.register(Register::Address(number - 8))),
            Self::Value(value) => Some(value),
        }
    }
}

impl Locals {
    /// Those in scope in a function, or in one call that is inlined in it. Of two with one name,
    /// only the inner is given.
    pub(crate) fn at(
        &self,
        pc: Address,
        inlined: Option<u32>,
        registers: &CallRegisters,
        machine: &dyn Machine,
    ) -> Vec<Local> {
        let Some(body) = self.bodies.iter().find(|body| holds(&body.ranges, pc)) else {
            return Vec::new();
        };
        let mut frame = Frame { pc, registers, machine, base: None };
        frame.base = frame.locate(&body.frame_base).and_then(|slot| match slot {
            Slot::Memory(address) => Some(address.get().into()),
            other => other.read(machine),
        });
        let mut found: Vec<Local> = Vec::new();
        for variable in &body.variables {
            if variable.inlined == inlined && holds(&variable.scope, pc) {
                let constant = variable.constant.map(|value| Slot::Value(value as u64));
                found.retain(|outer| outer.name != variable.name);
                found.push(Local {
                    name: variable.name.clone(),
                    type_id: variable.type_id,
                    is_argument: variable.is_argument,
                    is_hidden: false,
                    slot: frame.locate(&variable.locations).or(constant),
                });
            }
        }
        found
    }

    /// Where the caller's registers are, given those of the function that is at `pc`. `None` for
    /// code without call frame information, such as most assembly.
    pub(crate) fn callers_registers(
        &self,
        pc: Address,
        own: &CallRegisters,
    ) -> Option<[Option<Slot>; 16]> {
        let mut section = gimli::DebugFrame::new(&self.call_frames, gimli::BigEndian);
        section.set_address_size(4);
        let bases = gimli::BaseAddresses::default();
        let mut entries = section.entries(&bases);
        let description = std::iter::from_fn(|| entries.next().ok()?).find_map(|entry| {
            let gimli::CieOrFde::Fde(partial) = entry else { return None };
            let found = partial.parse(gimli::DebugFrame::cie_from_offset).ok()?;
            // What the linker discards it leaves at address 0.
            (found.initial_address() != 0 && found.contains(pc.get().into())).then_some(found)
        })?;
        let mut context = gimli::UnwindContext::new();
        let row = description
            .unwind_info_for_address(&section, &bases, &mut context, pc.get().into())
            .ok()?;
        let frame_address = own.frame_address?;
        let mut general = own.general;
        for (register, rule) in row.registers() {
            if let (Some(slot), gimli::RegisterRule::Offset(offset)) =
                (general.get_mut(usize::from(register.0)), rule)
            {
                let saved_at = Address::new(frame_address.wrapping_add(*offset as u32));
                *slot = Some(Slot::SavedRegister(saved_at));
            }
        }
        Some(general)
    }
}

struct Frame<'a> {
    pc: Address,
    registers: &'a CallRegisters,
    machine: &'a dyn Machine,
    base: Option<u64>,
}

impl Frame<'_> {
    fn register(&self, register: gimli::Register) -> Option<Slot> {
        *self.registers.general.get(usize::from(register.0))?
    }

    fn locate(&self, list: &LocationList) -> Option<Slot> {
        let (_, bytes) = list.iter().find(|(range, _)| range.contains(&self.pc.get()))?;
        let mut evaluation =
            gimli::Expression(Reader::new(bytes, gimli::BigEndian)).evaluation(ENCODING);
        evaluation.set_max_iterations(MOST_OPERATIONS);
        let mut state = evaluation.evaluate();
        loop {
            state = match state.ok()? {
                EvaluationResult::Complete => break,
                EvaluationResult::RequiresMemory { address, size, .. } => {
                    let value = load(self.machine, Address::new(address as u32), size)?;
                    evaluation.resume_with_memory(gimli::Value::Generic(value))
                }
                EvaluationResult::RequiresRegister { register, .. } => {
                    let value = self.register(register)?.read(self.machine)?;
                    evaluation.resume_with_register(gimli::Value::Generic(value))
                }
                EvaluationResult::RequiresFrameBase => {
                    evaluation.resume_with_frame_base(self.base?)
                }
                EvaluationResult::RequiresCallFrameCfa => {
                    evaluation.resume_with_call_frame_cfa(self.registers.frame_address?.into())
                }
                EvaluationResult::RequiresRelocatedAddress(address) => {
                    evaluation.resume_with_relocated_address(address)
                }
                _ => return None,
            };
        }
        match evaluation.as_result() {
            [whole] if whole.size_in_bits.is_none() => self.slot(&whole.location),
            pieces => self.join(pieces).map(Slot::Value),
        }
    }

    fn slot(&self, location: &gimli::Location<Reader>) -> Option<Slot> {
        match *location {
            gimli::Location::Address { address } => {
                Some(Slot::Memory(Address::new(address as u32)))
            }
            gimli::Location::Register { register } => self.register(register),
            gimli::Location::Value { value } => value.to_u64(u32::MAX.into()).ok().map(Slot::Value),
            gimli::Location::Bytes { value } if value.len() <= 8 => {
                Some(Slot::Value(value.iter().fold(0, |all, &byte| all << 8 | u64::from(byte))))
            }
            _ => None,
        }
    }

    /// A value of up to 64 bits that lies in several places, the most significant first.
    fn join(&self, pieces: &[gimli::Piece<Reader>]) -> Option<u64> {
        pieces.first()?;
        pieces.iter().try_fold(0, |all: u64, piece| {
            let bits = piece.size_in_bits.filter(|bits| matches!(bits, 8 | 16 | 32))?;
            let value = match self.slot(&piece.location)? {
                Slot::Memory(address) => load(self.machine, address, bits as u8 / 8)?,
                other => other.read(self.machine)? & ((1 << bits) - 1),
            };
            Some(all << bits | value)
        })
    }
}
