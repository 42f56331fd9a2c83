//! Finds the array through which a loop is walking: a variable, a member or a local.

use super::Context;
use crate::console::address::Address;
use crate::debug::check::address_in_ram;
use crate::debug::tracker::calls::Callee;
use crate::symbols::given::Giver;
use crate::symbols::locals::{CallRegisters, Slot};
use crate::symbols::machine::ConsoleView;
use crate::symbols::types::{Kind, TypeId};
use crate::symbols::{Format, Variable};
use std::ops::Range;
use std::sync::Arc;

const RETURN_ADDRESS_BYTES: u32 = 4;

/// Accesses at even distances, by one instruction.
#[derive(Clone, Copy)]
pub(super) struct Course {
    pub first: u32,
    /// The one before the access that is being judged.
    pub previous: u32,
    pub stride: i32,
}

pub(super) struct Array {
    pub bytes: Range<u32>,
    /// Without a type, it is only known how long the variable is.
    pub element_bytes: Option<u32>,
    variable: Arc<str>,
    member: Option<Arc<str>>,
}

impl Array {
    pub fn whole(variable: &Variable, element_bytes: u32) -> Self {
        let bytes = variable.address.get()..variable.address.get() + variable.size;
        Self {
            bytes,
            element_bytes: Some(element_bytes),
            variable: variable.name.clone(),
            member: None,
        }
    }

    pub fn describe(&self) -> String {
        let bytes = self.bytes.end - self.bytes.start;
        let length = match self.element_bytes {
            Some(element) => format!("{} elements", bytes / element),
            None => format!("{bytes} bytes"),
        };
        let member = self.member.as_ref().map_or(String::new(), |it| format!("`{it}` in "));
        format!("{member}`{}`, which has {length}", self.variable)
    }
}

/// The array that holds the course's previous access.
pub(super) fn find(course: Course, context: &Context) -> Option<Array> {
    let symbols = context.reporter.symbols;
    let address = Address::new(course.previous);
    if let Some((variable, _)) = symbols.variable_at(address).filter(|(it, _)| it.size > 0) {
        // Assembly is free to run from one label into the next, and other sizes may be guesses.
        if variable.giver != Giver::Build || symbols.format.is_some_and(Format::is_assembly) {
            return None;
        }
        let bytes = variable.address.get()..variable.address.get() + variable.size;
        return within(&variable.name, bytes, variable.type_id, course, context);
    }
    // A list of names has the arrays in ROM among its functions, each reaching to the next name.
    if let (Some(Format::Nm), Some(source)) = (symbols.format, &symbols.source)
        && let Some(found) =
            symbols.function_at(address).filter(|it| source.arrays.contains(&*it.name))
    {
        let bytes = found.start.get()..found.start.get() + found.size;
        return within(&found.name, bytes, None, course, context);
    }
    local(course, context)
}

/// A loop walks through a member if it starts at one end of it and takes an element at a time.
/// Otherwise it may be copying the whole, and only the variable's own ends count.
fn within(
    name: &Arc<str>,
    bytes: Range<u32>,
    type_id: Option<TypeId>,
    course: Course,
    context: &Context,
) -> Option<Array> {
    let types = &context.reporter.symbols.types;
    let array = |bytes, element_bytes, member| Array {
        bytes,
        element_bytes,
        variable: name.clone(),
        member,
    };
    let Some(mut type_id) = type_id else { return Some(array(bytes, None, None)) };
    let mut whole = None;
    let (mut start, mut member) = (bytes.start, None);
    let mut is_first_member = false;
    loop {
        match types.kind(type_id) {
            Kind::Array { element, .. } if member.is_none() && whole.is_none() => {
                let size = Some(types.size(*element)).filter(|&size| size > 0);
                whole = Some(array(bytes.clone(), size, None));
            }
            Kind::Array { .. } => {
                let element = types.dimensions(type_id).1;
                let size = types.size(element).max(1);
                let end = start + types.size(type_id);
                let entrance = if course.stride > 0 { start } else { end.saturating_sub(size) };
                let may_be_copy = size == 1 && (is_first_member || course.stride < 0);
                if member.is_some()
                    && size == course.stride.unsigned_abs()
                    && (entrance..entrance + size).contains(&course.first)
                    && !may_be_copy
                    && !context.is_in_library(context.reporter.pc)
                {
                    return Some(array(start..end, Some(size), member));
                }
                start += (course.previous - start) / size * size;
                type_id = element;
            }
            Kind::Struct(fields) => {
                let inset = course.previous - start;
                let mut holders = fields.iter().filter(|field| {
                    inset.checked_sub(field.offset).is_some_and(|at| at < types.size(field.type_id))
                });
                // In a union, there is no telling which member is meant.
                let (Some(field), None) = (holders.next(), holders.next()) else { return whole };
                (start, type_id) = (start + field.offset, field.type_id);
                member = Some(field.name.clone());
                is_first_member = field.offset == 0;
            }
            _ => return whole,
        }
    }
}

/// Looks in the frame of the call whose part of the stack holds the access.
fn local(course: Course, context: &Context) -> Option<Array> {
    let (symbols, console) = (context.reporter.symbols, context.reporter.console);
    let stack = Address::new(console.registers().stack_pointer()).without_mirror();
    if !symbols.game_has_dwarf() || course.previous < stack.get() {
        return None;
    }
    let mut pc = context.reporter.pc;
    let mut registers = CallRegisters {
        general: std::array::from_fn(|number| Some(Slot::Register(number as u8))),
        frame_address: None,
    };
    for call in context.calls.iter().rev().filter(|it| !matches!(it.callee, Callee::Inlined(_))) {
        let top = address_in_ram(call.stack_offset()?.into()).get();
        if course.previous < top {
            registers.frame_address = Some(top + RETURN_ADDRESS_BYTES);
            break;
        }
        (pc, registers) = (call.from, CallRegisters::default());
    }
    if context.is_in_library(pc) {
        return None;
    }
    let view = ConsoleView::new(console);
    let outer = |&number: &u32| symbols.inlines.calls().get(number as usize)?.parent;
    let scopes =
        std::iter::successors(symbols.inlines.innermost_at(pc), outer).map(Some).chain([None]);
    scopes.flat_map(|scope| symbols.locals.at(pc, scope, &registers, &view)).find_map(|local| {
        let Some(Slot::Memory(start)) = local.slot else { return None };
        let start = start.without_mirror().get();
        let bytes = start..start + symbols.types.size(local.type_id);
        bytes.contains(&course.previous).then_some(())?;
        within(&local.name, bytes, Some(local.type_id), course, context)
    })
}
