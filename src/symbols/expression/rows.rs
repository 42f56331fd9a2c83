//! The ways in which a game keeps the rows of a table, and bounded walks over them.

use super::context::Context;
use super::kept_walk::KeptWalk;
use super::quick::Quick;
use super::{Expression, Storage};
use crate::console::address::Address;
use crate::symbols::encoding::{Encoding, Meaning};
use crate::symbols::inputs::Kept;
use crate::symbols::machine::{Location, Machine};
use crate::symbols::types::{TypeId, Types};
use crate::symbols::value::{Fault, Scalar};
use foldhash::fast::RandomState;
use std::collections::HashSet;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;

/// One for each byte of work RAM.
pub(crate) const MOST_ROWS: usize = 1 << 16;
/// As many as the VDP has sprites. A longer list makes more room for itself.
const USUAL_LIST_ROWS: usize = 80;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Row {
    pub(crate) index: i64,
    pub(crate) location: Location,
    /// In a tree, the number of its ancestors.
    pub(crate) depth: u32,
    /// Set when a wild pointer led here.
    pub(crate) fault: Option<Fault>,
    /// The values of a row that a [`RowSource`] worked out.
    pub(super) cells: Option<Arc<[Scalar]>>,
}

impl Row {
    /// One that lies nowhere in memory.
    fn numbered(index: i64) -> Self {
        Self { index, location: Location::from_pointer(0), depth: 0, fault: None, cells: None }
    }
}

/// Works out a table's rows, where no walk over memory can.
pub(crate) trait RowSource: std::fmt::Debug + Send + Sync {
    fn rows(&self, machine: &dyn Machine) -> Vec<Arc<[Scalar]>>;
}

/// What an expression about one row can name: the fields of a type, and computed columns.
#[derive(Clone, Debug)]
pub(crate) struct RowType {
    pub(crate) type_id: TypeId,
    pub(crate) columns: Vec<(Arc<str>, Expression)>,
}

/// A table, as far as expressions know it.
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    pub(crate) rows: Arc<Rows>,
    pub(crate) row: RowType,
}

impl Shape {
    /// The rows of an array of any dimensions, or the one row of a struct or of a pointer to one.
    pub(crate) fn over(types: &Types, source: &Expression) -> Option<Self> {
        let (lengths, element) = types.dimensions(source.type_id);
        let pointee = element.pointee().filter(|&pointee| types.fields(pointee).is_some());
        if lengths.is_empty() && pointee.is_none() && types.fields(element).is_none() {
            return None;
        }
        let count =
            lengths.iter().fold(1, |count: i64, &length| count.saturating_mul(length.into()));
        let walk = Walk::Array {
            first: Expression { storage: Storage::Computed, ..source.clone() },
            extent: Extent::Count(Expression::number(count, TypeId::INTEGER)),
            stride: types.size(element),
            holds_pointers: pointee.is_some() && source.storage != Storage::Computed,
        };
        let type_id = pointee.unwrap_or(element);
        Some(Self {
            rows: Arc::new(Rows::new(types, walk, type_id)),
            row: RowType { type_id, columns: Vec::new() },
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Extent {
    Count(Expression),
    /// A pointer just past the last element.
    End(Expression),
}

/// Links and `until` are expressions about a row.
#[derive(Clone, Debug)]
pub(crate) enum Walk {
    /// An array of pointers has a row for each that is not null.
    Array {
        first: Expression,
        extent: Extent,
        stride: u32,
        holds_pointers: bool,
    },
    /// A list, or with `child` a tree, walked depth first. It ends before a row that meets `until`.
    Links {
        first: Expression,
        next: Expression,
        child: Option<Expression>,
        until: Option<Expression>,
        is_circular: bool,
    },
    /// The rows that probes have added in this frame.
    Recorded(usize),
    /// This many rows, which are nothing but their index, as for parallel arrays.
    Counted(Expression),
    Supplied(Arc<dyn RowSource>),
}

#[derive(Clone, Debug)]
pub(crate) struct Rows {
    pub(crate) walk: Walk,
    /// Rows for which this is false are passed over, but keep their index.
    pub(crate) live: Option<Expression>,
    /// Numbers the rows, in place of their position.
    pub(crate) index: Option<Expression>,
    size: u32,
    needs_even_address: bool,
    pub(super) kept: Kept<Arc<KeptWalk>>,
}

pub(super) type Visit<'a> = dyn FnMut(&Row) -> Result<ControlFlow<()>, Fault> + 'a;

impl Expression {
    #[inline(always)]
    fn integer_in(&self, context: &Context) -> Result<i64, Fault> {
        Ok(self.scalar_in(context)?.integer())
    }

    /// A plain integer is an address on the 68000's bus, even a negative one.
    #[inline(always)]
    fn location_in(&self, context: &Context) -> Result<Location, Fault> {
        let value = self.integer_in(context)?;
        Ok(if self.type_id.pointee().is_some() {
            Location::from_pointer(value)
        } else {
            Location::main(Address::new(value as u32))
        })
    }
}

impl Rows {
    pub(crate) fn new(types: &Types, walk: Walk, row_type: TypeId) -> Self {
        Self {
            walk,
            live: None,
            index: None,
            size: types.size(row_type),
            needs_even_address: types.needs_even_address(row_type),
            kept: Kept::default(),
        }
    }

    pub(super) fn operations(&self) -> usize {
        let parts = match &self.walk {
            Walk::Array { first, extent: Extent::Count(extent) | Extent::End(extent), .. } => {
                [Some(first), Some(extent), None, None]
            }
            Walk::Links { first, next, child, until, .. } => {
                [Some(first), Some(next), child.as_ref(), until.as_ref()]
            }
            Walk::Counted(count) => [Some(count), None, None, None],
            Walk::Recorded(_) | Walk::Supplied(_) => [None; 4],
        };
        parts
            .into_iter()
            .flatten()
            .chain(&self.live)
            .chain(&self.index)
            .map(|part| part.operations)
            .sum()
    }

    /// Visits the live rows in order. An error tells why the walk ended early.
    pub(crate) fn walk(&self, machine: &dyn Machine, visit: &mut Visit) -> Result<(), Fault> {
        Context::run(machine, None, |context| match KeptWalk::of(self, context) {
            Some(kept) => kept.replay(context, visit),
            None => self.walk_in(context, visit),
        })
    }

    pub(super) fn walk_in(&self, context: &Context, visit: &mut Visit) -> Result<(), Fault> {
        self.walk_all(
            context,
            &mut |row| match self.live.as_ref().filter(|_| row.fault.is_none()) {
                None => visit(row),
                Some(live) => match live.integer_in(&context.within(row)) {
                    Ok(0) => Ok(Continue(())),
                    Ok(_) => visit(row),
                    Err(fault) => visit(&Row { fault: Some(fault), ..row.clone() }),
                },
            },
        )
    }

    /// Whether the walk is the same wherever it is made. Its other parts see only their own row.
    pub(super) fn is_free_of_rows(&self) -> bool {
        let is_free = |start: &Expression| start.node.quick().is_some_and(Quick::is_free_of_rows);
        match &self.walk {
            Walk::Array { first, extent: Extent::Count(extent) | Extent::End(extent), .. } => {
                is_free(first) && is_free(extent)
            }
            Walk::Links { first, .. } | Walk::Counted(first) => is_free(first),
            Walk::Recorded(_) | Walk::Supplied(_) => true,
        }
    }

    /// For a summary, which each row of another table may ask for. `None` if it must walk by itself.
    pub(super) fn all_for_summary(self: &Arc<Self>, context: &Context) -> Option<Arc<[Row]>> {
        context.note_gap_in_log();
        context.reading()?.rows(self, || {
            if let Some(kept) = KeptWalk::of(self, context) {
                return kept.pass_over(context).ok().map(|()| kept.rows.clone());
            }
            let mut rows = Vec::new();
            let keep = &mut |row: &Row| {
                rows.push(row.clone());
                Ok(Continue(()))
            };
            self.is_free_of_rows().then(|| self.walk_in(context, keep).ok())??;
            Some(rows.into())
        })
    }

    /// The row with an index, live or not.
    pub(super) fn find(&self, context: &Context, index: i64) -> Result<Row, Fault> {
        let mut found = None;
        if let (Walk::Array { first, extent, stride, holds_pointers }, None) =
            (&self.walk, &self.index)
        {
            let (start, count) = array_bounds(context, first, extent, *stride)?;
            if (0..count).contains(&index) {
                found = self.element(context, start, index, *stride, *holds_pointers)?;
            }
        } else {
            // A walk depends on the visits that are left.
            context.note_gap_in_log();
            self.walk_all(context, &mut |row| {
                found = (row.index == index).then(|| row.clone());
                Ok(if found.is_some() { Break(()) } else { Continue(()) })
            })?;
        }
        let row = found.ok_or(Fault::NoSuchRow(index))?;
        row.fault.clone().map_or(Ok(row), Err)
    }

    fn walk_all(&self, context: &Context, visit: &mut Visit) -> Result<(), Fault> {
        let mut visit = |mut row: Row| {
            if row.index >= MOST_ROWS as i64 {
                return Err(Fault::TooMuch);
            }
            if let (Some(index), None) = (&self.index, &row.fault) {
                row.index = index.integer_in(&context.within(&row))?;
            }
            visit(&row)
        };
        match &self.walk {
            Walk::Array { first, extent, stride, holds_pointers } => {
                let (start, count) = array_bounds(context, first, extent, *stride)?;
                for index in 0..count {
                    context.count_visits(1)?;
                    if let Some(row) =
                        self.element(context, start, index, *stride, *holds_pointers)?
                        && visit(row)?.is_break()
                    {
                        break;
                    }
                }
            }
            Walk::Links { first, next, child, until, is_circular } => {
                let Some(head) = start_of(context, first)? else { return Ok(()) };
                let mut waiting = vec![(head, 0)];
                let mut seen =
                    HashSet::with_capacity_and_hasher(USUAL_LIST_ROWS, RandomState::default());
                while let Some((location, depth)) = waiting.pop() {
                    context.count_visits(1)?;
                    let row = self.row_at(context, seen.len() as i64, location, depth);
                    if !seen.insert(location) {
                        return if *is_circular && location == head {
                            Ok(())
                        } else {
                            Err(Fault::Loop(location))
                        };
                    }
                    if row.fault.is_none() {
                        let context = &context.within(&row);
                        if until.as_ref().map_or(Ok(0), |until| until.integer_in(context))? != 0 {
                            continue;
                        }
                        for (link, depth) in [(Some(next), depth), (child.as_ref(), depth + 1)] {
                            let target = link.map(|link| link.location_in(context)).transpose()?;
                            waiting.extend(
                                target
                                    .filter(|target| !target.is_null())
                                    .map(|target| (target, depth)),
                            );
                        }
                    }
                    if visit(row)?.is_break() {
                        break;
                    }
                }
            }
            Walk::Recorded(_) | Walk::Counted(_) => {
                for index in 0..self.count(context)? {
                    context.count_visits(1)?;
                    if visit(Row::numbered(index))?.is_break() {
                        break;
                    }
                }
            }
            Walk::Supplied(source) => {
                for (index, cells) in (0..).zip(source.rows(context.machine())) {
                    context.count_visits(1)?;
                    if visit(Row { cells: Some(cells), ..Row::numbered(index) })?.is_break() {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    fn count(&self, context: &Context) -> Result<i64, Fault> {
        match &self.walk {
            Walk::Recorded(table) => Ok(context.machine().recorded(*table).len() as i64),
            Walk::Counted(count) => count.integer_in(context),
            _ => Ok(0),
        }
    }

    #[inline(always)]
    fn element(
        &self,
        context: &Context,
        start: Location,
        index: i64,
        stride: u32,
        is_pointer: bool,
    ) -> Result<Option<Row>, Fault> {
        let mut location = start.offset((index as u32).wrapping_mul(stride));
        if is_pointer {
            let bits = crate::symbols::types::Bits { shift: 0, width: 32 };
            let pointer = Encoding { bits, signed: false, meaning: Meaning::Pointer }
                .load(context.memory(), location)?;
            location = Location::from_pointer(pointer.integer());
        }
        Ok((!location.is_null()).then(|| self.row_at(context, index, location, 0)))
    }

    #[inline(always)]
    fn row_at(&self, context: &Context, index: i64, location: Location, depth: u32) -> Row {
        let is_wild = context.memory().is_wild(location, self.size, self.needs_even_address);
        let fault = is_wild.then_some(Fault::WildPointer(location));
        Row { index, location, depth, fault, cells: None }
    }
}

/// A table that is reached through a null pointer has not been made yet, which is no fault.
fn start_of(context: &Context, first: &Expression) -> Result<Option<Location>, Fault> {
    match first.location_in(context) {
        Err(Fault::NullPointer) => Ok(None),
        start => start.map(|start| Some(start).filter(|start| !start.is_null())),
    }
}

fn array_bounds(
    context: &Context,
    first: &Expression,
    extent: &Extent,
    stride: u32,
) -> Result<(Location, i64), Fault> {
    let Some(start) = start_of(context, first)? else { return Ok((Location::from_pointer(0), 0)) };
    let count = match extent {
        Extent::Count(count) => count.integer_in(context)?,
        Extent::End(end) => {
            let end = end.location_in(context)?;
            let bytes = end.pointer() - start.pointer();
            let stride = i64::from(stride.max(1));
            if bytes < 0 || bytes % stride != 0 {
                return Err(Fault::BrokenRange(start, end));
            }
            bytes / stride
        }
    };
    Ok((start, count))
}
