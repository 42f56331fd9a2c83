//! The one reader of addresses. Whatever takes an address takes a hexadecimal number in any
//! spelling, a name, a name plus an offset in bytes, or any expression that points or is stored.
//!
//! The hard case is a word of decimal digits, such as `4210`. Go-to fields have always read it as
//! hexadecimal and profiles as decimal, so each keeps its reading, and all else refuses it.

use super::compile::Compiler;
use super::node::{Child, Node};
use super::parser::{Form, Syntax};
use super::{COMPUTED, CompileError, Expression, Scope, Setting, Storage, Wanted, hexadecimal};
use crate::console::address::Address;
use crate::symbols::locals::Local;
use crate::symbols::machine::{Location, Machine, RomOnly};
use crate::symbols::types::{Kind, TypeId};
use crate::symbols::value::{Fault, Place};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// To be shown. A wrong reading is seen at once and costs nothing, so this takes the most.
    GoTo,
    /// To be stopped at, asked about or changed. A wrong reading would go unnoticed.
    Act,
    /// To be kept in a profile.
    Declare,
}

/// How an address was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Given {
    /// As a variable, a field or `*(u16*)0xFF0010`, which has a type and a size.
    Stored,
    /// As a pointer or a name plus an offset, which say in which memory it lies.
    Pointer,
    /// As a number or an assembler's symbol, which say neither.
    Number,
}

#[derive(Clone, Debug)]
pub(crate) struct Addressed {
    /// What lies there. It is a byte, unless the text gave a type.
    pub(crate) contents: Expression,
    pub(crate) given: Given,
}

pub(crate) struct AddressReader<'a> {
    pub(crate) scope: &'a Scope,
    pub(crate) machine: &'a dyn Machine,
    pub(crate) locals: &'a [Local],
    pub(crate) purpose: Purpose,
}

fn refusal(text: &str, message: impl Into<String>) -> CompileError {
    CompileError::new(&(0..text.len()), message)
}

impl AddressReader<'_> {
    pub(crate) fn read(&self, text: &str) -> Result<Addressed, CompileError> {
        let text = text.trim();
        if let Some(number) = self.lone_number(text)? {
            return self.at_number(text, &Expression::number(number, TypeId::INTEGER));
        }
        let syntax = self.scope.parse(text)?;
        match self.name_plus_offset(text, &syntax) {
            Some(addressed) => Ok(addressed),
            None => self.classify(text, &syntax, self.compile(text, &syntax)?),
        }
    }

    /// Where the text now leads.
    pub(crate) fn place(&self, text: &str) -> Result<(Place, Given), CompileError> {
        let Addressed { contents, given } = self.read(text)?;
        let place = contents.place(self.scope, self.machine);
        let place = place.map_err(|fault| self.unreadable(text, &fault))?;
        let mut place = place.ok_or_else(|| refusal(text, COMPUTED))?;
        if place.type_id == TypeId::VOID {
            place.size = self.size_in_symbols(place.location.address);
        }
        Ok((place, given))
    }

    /// Of the variable that starts there. It is zero if the symbols do not say.
    fn size_in_symbols(&self, address: Address) -> u32 {
        let variable = self.scope.symbols.variable_at(address).filter(|(_, offset)| *offset == 0);
        variable.map_or(0, |(variable, _)| variable.size)
    }

    fn unreadable(&self, text: &str, fault: &Fault) -> CompileError {
        let message = match self.purpose {
            Purpose::Declare => {
                format!("`{text}` must be an address that is known before the game runs ({fault})")
            }
            _ => fault.to_string(),
        };
        refusal(text, message)
    }

    fn compile(&self, text: &str, syntax: &Syntax) -> Result<Expression, CompileError> {
        let mut compiler = Compiler::new(self.scope, text, Setting::default());
        compiler.locals = self.locals;
        match self.purpose {
            // Only the address is kept, so no warning about how a value is read applies.
            Purpose::Declare => compiler.expression(syntax),
            _ => compiler.finish(syntax, Wanted::Address),
        }
    }

    /// The value of a text that is one hexadecimal number. `None` leaves it to be an expression.
    fn lone_number(&self, word: &str) -> Result<Option<i64>, CompileError> {
        let compiled = || self.scope.parse(word).and_then(|syntax| self.compile(word, &syntax));
        let Some(number) = hexadecimal::in_any_spelling(word) else { return Ok(None) };
        let starts_with_numeral = word.starts_with(|first: char| first.is_ascii_digit());
        let is_decimal_too = word.bytes().all(|digit| digit.is_ascii_digit()) && number > 9;
        let is_number = match self.purpose {
            Purpose::Declare => starts_with_numeral && compiled().is_err(),
            _ if hexadecimal::prefixed(word).is_some() => true,
            // Panels pad addresses with zeros, and nobody pads a decimal number.
            Purpose::Act if is_decimal_too && !word.starts_with('0') => {
                let decimal: i64 = word.parse().unwrap_or_default();
                let message = format!(
                    "`{word}` may be hex or decimal; write 0x{word} for the one, or 0x{decimal:X} for the other"
                );
                return Err(refusal(word, message));
            }
            _ if starts_with_numeral => true,
            Purpose::Act => false,
            // The game's names win, but not the registers'.
            Purpose::GoTo => !compiled()
                .is_ok_and(|name| name.storage != Storage::Computed || name.constant().is_some()),
        };
        Ok(is_number.then_some(number))
    }

    fn at_number(&self, text: &str, number: &Expression) -> Result<Addressed, CompileError> {
        if self.purpose == Purpose::Act {
            let value = number.constant().ok_or_else(|| refusal(text, COMPUTED))?.integer();
            if u32::try_from(value).is_err() {
                let fault = if value < 0 { "is negative" } else { "has more than 32 bits" };
                return Err(refusal(text, format!("`{text}` {fault}, so it is no address")));
            }
        }
        Ok(self.byte_at(number.loaded(), Given::Number))
    }

    fn byte_at(&self, location: Child, given: Given) -> Addressed {
        let contents = Expression::stored(&self.scope.types, location, TypeId::U8, None);
        Addressed { contents, given }
    }

    fn classify(
        &self,
        text: &str,
        syntax: &Syntax,
        expression: Expression,
    ) -> Result<Addressed, CompileError> {
        let types = &self.scope.types;
        // In a profile, `*(u32*)8` is the address that the ROM holds there.
        let is_read = self.purpose == Purpose::Declare
            && matches!(expression.storage, Storage::Scalar(..))
            && !matches!(syntax.form, Form::Name(_));
        if expression.storage != Storage::Computed && !is_read {
            let is_only_a_label = expression.type_id == TypeId::VOID
                && expression.place(self.scope, self.machine).is_ok_and(|place| {
                    place.is_some_and(|it| self.size_in_symbols(it.location.address) == 0)
                });
            return Ok(match is_only_a_label {
                true => self.byte_at(expression.node, Given::Pointer),
                false => Addressed { contents: expression, given: Given::Stored },
            });
        }
        if let Some(pointee) = expression.type_id.pointee() {
            let type_id = if types.size(pointee) == 0 { TypeId::U8 } else { pointee };
            let contents = Expression::stored(types, expression.loaded(), type_id, None);
            return Ok(Addressed { contents, given: Given::Pointer });
        }
        let is_all_decimal = !text.contains(|letter: char| letter.is_alphabetic() || letter == '$');
        match (types.kind(expression.type_id), self.purpose) {
            (_, Purpose::Act) if is_all_decimal => Err(refusal(text, COMPUTED)),
            (Kind::Integer { .. }, _) | (_, Purpose::Declare) => self.at_number(text, &expression),
            (_, Purpose::Act) => Err(refusal(text, COMPUTED)),
            (Kind::Text, _) => Err(refusal(text, "this is not an address")),
            _ => self.at_number(text, &expression),
        }
    }

    /// `game+0x1A`, as the panels print an address. C's own sums on pointers and arrays stand.
    fn name_plus_offset(&self, text: &str, syntax: &Syntax) -> Option<Addressed> {
        let Form::Binary(sign @ ("+" | "-"), name, offset) = &syntax.form else { return None };
        let is_name = matches!(name.form, Form::Name(_));
        let base = is_name.then(|| self.compile(text, name).ok())??;
        let count = self.compile(text, offset).ok()?.constant()?.integer();
        let types = &self.scope.types;
        let element = match *types.kind(base.type_id) {
            Kind::Array { element, .. } => Some(element),
            _ => base.type_id.pointee(),
        };
        if let Some(size) = element.map(|element| types.size(element)) {
            let [name, offset] = [name, offset].map(|part| &text[part.span.clone()]);
            if size > 1 && hexadecimal::prefixed(offset).is_some() {
                self.scope.warnings.add(format!(
                    "`{name}{sign}{offset}` counts elements of {size} bytes, as C does; to count bytes, write `(u8*){name}{sign}{offset}`"
                ));
            }
            return None;
        }
        if base.storage == Storage::Computed || self.holds_an_address(&base) {
            return None;
        }
        let index = Expression::number(count, TypeId::INTEGER).node;
        let stride = if *sign == "+" { 1 } else { -1 };
        let location = Node::Offset { base: base.node, index, stride }.folded();
        Some(self.byte_at(location.shared(), Given::Pointer))
    }

    /// Whether a variable that is not declared as a pointer serves as one.
    fn holds_an_address(&self, variable: &Expression) -> bool {
        let is_number = matches!(variable.storage, Storage::Scalar(..));
        let Some(value) = variable.scalar(self.machine).ok().filter(|_| is_number) else {
            return false;
        };
        match self.purpose {
            Purpose::Declare => true,
            Purpose::GoTo => {
                variable.type_id == TypeId::U32
                    && Address::new(value.integer() as u32).in_work_ram().is_some()
            }
            Purpose::Act => false,
        }
    }
}

impl Scope {
    /// The address that a name or an expression stands for, given nothing but the ROM's bytes.
    pub(crate) fn address_of(&self, text: &str, rom: &[u8]) -> Result<Location, CompileError> {
        let machine = &RomOnly(rom);
        let reader = AddressReader { scope: self, machine, locals: &[], purpose: Purpose::Declare };
        Ok(Location::main(reader.place(text)?.0.location.address))
    }
}
