//! Turns what a user types into the bytes to store.

use super::{Expression, Scope, Wanted};
use crate::symbols::encoding::{Encoding, Meaning};
use crate::symbols::locals::Local;
use crate::symbols::machine::{Location, Machine};
use crate::symbols::memory::Memory;
use crate::symbols::types::Kind;
use crate::symbols::value::{Place, Scalar};

pub(crate) const COMPUTED: &str = "this is computed, not stored; name a variable, a field, an address, or memory as in *(u16*)0xFF0010";

impl Scope {
    /// Refuses an assignment that could succeed on no frame, wherever its target then lies.
    pub(crate) fn check_assignment(
        &self,
        target: &Expression,
        text: &str,
        machine: &dyn Machine,
    ) -> Result<(), String> {
        const WORK_RAM: i64 = 0xFF_0000;
        let stand_in = target.place_at(&self.types, &Scalar::Integer(WORK_RAM)).ok_or(COMPUTED)?;
        match self.compile_condition(text) {
            Ok(value) if value.constant().is_none() => Ok(()),
            _ => self.bytes_to_store(&stand_in, text, machine).map(drop),
        }
    }

    /// The `place.size` bytes that give a place the value of the expression `text`. The bits around
    /// a bit field are those now in memory. The error is a line for the user.
    pub(crate) fn bytes_to_store(
        &self,
        place: &Place,
        text: &str,
        machine: &dyn Machine,
    ) -> Result<Vec<u8>, String> {
        self.bytes_to_store_among(&[], place, text, machine)
    }

    pub(crate) fn bytes_to_store_among(
        &self,
        locals: &[Local],
        place: &Place,
        text: &str,
        machine: &dyn Machine,
    ) -> Result<Vec<u8>, String> {
        let type_name = self.types.name(place.type_id);
        if let Kind::Array { element, .. } = *self.types.kind(place.type_id)
            && *self.types.kind(element) == Kind::Character
        {
            let text =
                text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(text);
            let bytes: Option<Vec<u8>> =
                text.chars().map(|character| u8::try_from(character).ok()).collect();
            let mut bytes = bytes
                .filter(|bytes| bytes.len() < place.size as usize)
                .ok_or(format!("{text:?} does not fit in {type_name}"))?;
            bytes.resize(place.size.min(0x1_0000) as usize, 0);
            return Ok(bytes);
        }
        let encoding = Encoding::of(&self.types, place.type_id, place.bits)
            .ok_or(format!("{type_name} cannot be set at once; set its parts"))?;
        let expression =
            self.compile_among(locals, text, Wanted::Number).map_err(|error| error.message)?;
        let value = expression.scalar(machine).map_err(|fault| fault.to_string())?;
        let mut raw = encoding.encode(&value);
        let width = encoding.bits.width;
        if encoding.meaning == Meaning::Pointer
            && raw >> 24 == 0
            && Location::from_pointer(raw).address.in_work_ram().is_some()
        {
            // The game compares all 32 bits with its own pointers.
            raw |= i64::from(self.symbols.ram_prefix) << 24;
        }
        // An integer may be given as its bits, signed or not.
        let is_fixed = matches!(encoding.meaning, Meaning::Fixed(_));
        let lowest = if is_fixed && !encoding.signed { 0 } else { -(1i128 << (width - 1)) };
        let end = 1i128 << (width - u8::from(is_fixed && encoding.signed));
        if !(lowest..end).contains(&raw.into())
            || (encoding.meaning == Meaning::Integer && value.real().fract() != 0.0)
        {
            return Err(format!("{} does not fit in {width} bits of {type_name}", text.trim()));
        }
        let mask = encoding.bits.mask();
        let old = encoding
            .container(&Memory::of(machine), place.location)
            .map_err(|fault| fault.to_string())?;
        let new = old & !mask | (raw as u64) << encoding.bits.shift & mask;
        Ok(encoding.bits.bytes_of(new))
    }
}
