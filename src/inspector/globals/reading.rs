//! What items hold now, and what they held at the end of the frame before.

use super::Grid;
use super::item::{Item, Shape};
use crate::console::Space;
use crate::console::address::Address;
use crate::debug::Moment;
use crate::inspector::Inspector;
use crate::symbols::machine::{Location, Machine, Register};
use crate::symbols::types::Types;
use crate::symbols::value::{Cell, Place, Reader, Value};

/// How many parts of a struct or an array stand for it on one line.
const SUMMARISED_PARTS: usize = 12;

/// Work RAM at a frame's end.
pub(crate) struct RamCopy {
    pub frame: u64,
    bytes: Vec<u8>,
}

impl RamCopy {
    /// `None` unless a frame has just ended.
    pub fn of_present(inspector: &Inspector) -> Option<Self> {
        let frame =
            inspector.play.shown_frame().filter(|_| inspector.play.moment().is_between_frames())?;
        Some(Self { frame, bytes: inspector.console().work_ram().to_vec() })
    }

    /// It replays the frame, if history holds it.
    pub fn of_frame(inspector: &Inspector, frame: u64) -> Option<Self> {
        let end = inspector.play.frames().contains(&frame).then(|| Moment::end_of(frame))?;
        let mut fork = inspector.play.session.fork(Moment::start_of(frame))?;
        fork.run_to(end, None);
        Some(Self { frame, bytes: fork.player.console.work_ram().to_vec() })
    }
}

/// The machine with other work RAM.
struct WithRam<'a>(&'a dyn Machine, &'a RamCopy);

impl Machine for WithRam<'_> {
    fn byte(&self, space: Space, address: u32) -> Option<u8> {
        match Address::new(address).in_work_ram().filter(|_| space == Space::Bus) {
            Some(offset) => Some(self.1.bytes[usize::from(offset)]),
            None => self.0.byte(space, address),
        }
    }

    fn register(&self, register: Register) -> u64 {
        self.0.register(register)
    }
}

pub(crate) struct Reading<'a> {
    pub inspector: &'a Inspector,
    /// Without it, nothing has changed.
    pub earlier: Option<&'a RamCopy>,
}

impl<'a> Reading<'a> {
    pub fn types(&self) -> &'a Types {
        &self.inspector.profile().scope.types
    }

    /// A scalar's value, a string, or for anything larger, text that gives its first parts.
    pub fn cell(&self, item: &Item) -> Cell {
        let value = summary(item, self.types(), &self.inspector.play.machine());
        Cell { value, place: Some(item.place) }
    }

    /// With all its parts. Plain bytes are an array.
    pub fn whole(&self, item: &Item) -> Value {
        let cell = |item: Item| self.inspector.expressions().cell_at(item.place);
        match item.is_plain_bytes() {
            true => Value::Array(item.elements(self.types()).map(cell).collect()),
            false => self.inspector.expressions().cell_at(item.place).value,
        }
    }

    /// What [`Self::cell`] gave in the frame before, if the item has changed since.
    pub fn former(&self, item: &Item) -> Option<Value> {
        let now = self.inspector.play.machine();
        let then = WithRam(&now, self.earlier?);
        let Location { space, address } = item.place.location;
        let mut addresses = (0..item.place.size.min(0x1_0000)).map(|it| address.offset(it).get());
        if addresses.all(|address| then.byte(space, address) == now.byte(space, address)) {
            return None;
        }
        // A bit field shares its bytes with others.
        Some(summary(item, self.types(), &then))
            .filter(|former| item.place.bits.is_none() || *former != self.cell(item).value)
    }

    /// A row of `char` may be a string as well as cells.
    pub fn text_in_row(&self, grid: &Grid, row: u32) -> Option<String> {
        let now = self.inspector.play.machine();
        let text = text_in(&grid.row(row, self.types())?, self.types(), &now)?;
        Some(text.to_string()).filter(|text| !text.is_empty())
    }

    /// The values of a grid, row by row.
    pub fn values_in(&self, grid: &Grid) -> impl Iterator<Item = Value> {
        let types = self.types();
        let start = grid.array.place.location;
        let (element, count) = grid.elements();
        (0..count).map(move |index| {
            let location = start.offset(index.wrapping_mul(types.size(element)));
            self.inspector.expressions().cell_at(Place::new(types, location, element, None)).value
        })
    }

    /// Where a pointer leads, if a struct can be there.
    pub(super) fn struct_behind(&self, item: &Item) -> Option<Location> {
        self.types().fields(item.place.type_id.pointee()?)?;
        match self.inspector.expressions().cell_at(item.place).value {
            Value::Pointer { target, is_wild: false } if !target.is_null() => Some(target),
            _ => None,
        }
    }
}

fn text_in(item: &Item, types: &Types, machine: &dyn Machine) -> Option<Value> {
    let value =
        item.holds_characters(types).then(|| Reader::new(types, machine).cell(item.place).value);
    value.filter(|value| matches!(value, Value::Text(_)))
}

fn summary(item: &Item, types: &Types, machine: &dyn Machine) -> Value {
    let scalar = |item: &Item| Reader::new(types, machine).cell(item.place).value;
    if item.is_scalar() {
        return scalar(item);
    }
    if let Some(text) = text_in(item, types, machine) {
        return text;
    }
    if let Shape::Array { length, .. } = item.shape
        && item.elements(types).next().is_some_and(|first| !first.is_scalar())
    {
        return Value::Text(format!("[{length}]").into());
    }
    let describe = |part: Item| {
        let value = match part.is_scalar().then(|| scalar(&part)) {
            Some(Value::Integer(byte)) if item.is_plain_bytes() => format!("{byte:02X}"),
            Some(value) => value.to_string(),
            None => "{…}".into(),
        };
        match part.name[item.name.len()..].strip_prefix('.') {
            Some(field) => format!("{field} = {value}"),
            None => value,
        }
    };
    let mut parts = item.fields(types).into_iter().chain(item.elements(types));
    let mut shown: Vec<_> = parts.by_ref().take(SUMMARISED_PARTS).map(describe).collect();
    shown.extend(parts.next().map(|_| "…".to_owned()));
    let text =
        if item.is_plain_bytes() { shown.join(" ") } else { format!("{{{}}}", shown.join(", ")) };
    Value::Text(text.into())
}
