//! The compiled form of an expression, and its evaluation. Names and types are gone by now.

use super::operators::Operator;
use super::quoted_names::Witness;
use super::rows::{Row, Rows};
use super::vocabulary::Vocabulary;
use crate::console::address::Address;
use crate::symbols::Symbols;
use crate::symbols::encoding::Encoding;
use crate::symbols::machine::{Copies, Location, Machine, Register, RomOnly};
use crate::symbols::types::Enumerators;
use crate::symbols::value::{Fault, Scalar, Value, enumerator, read_text};
use std::cell::Cell;
use std::ops::ControlFlow::{Break, Continue};
use std::ops::Range;
use std::sync::Arc;

/// The rows that one evaluation may visit, over all its walks.
const MOST_VISITS: u32 = 1 << 18;

type Child = Arc<Node>;

#[derive(Debug)]
pub(super) enum Node {
    Constant(Scalar),
    /// A local variable that cannot be read here.
    Fail(Fault),
    Register(Register),
    Load(Child, Encoding),
    NonNull(Child),
    Offset {
        base: Child,
        index: Child,
        stride: i64,
    },
    Binary(Operator, Child, Child),
    Choose([Child; 3]),
    /// A cast.
    Convert(Child, Encoding),
    /// The stored bits of a fixed-point value.
    Raw(Child, Encoding),
    /// The value that a register's bits stand for.
    Decode(Child, Encoding),
    Negate(Child),
    Absolute(Child),
    Text(Child, Option<u32>),
    EnumeratorName(Child, Enumerators),
    SymbolName(Child, Arc<Symbols>),
    /// A property of the current row, or of one that many walks further out.
    RowProperty(RowProperty, usize),
    Recorded {
        table: usize,
        column: usize,
    },
    /// A cell that the current row brings with it, and the texts that it can hold.
    Supplied(usize, Box<Vocabulary>),
    /// A text whose values are noted.
    Witnessed(Child, Arc<Witness>),
    Running(Vec<(Range<Address>, Arc<str>)>),
    /// A value at the end of the frame before.
    Previous(Child),
    Called(Box<Copies>),
    /// Evaluates a node that was compiled for a table's rows.
    InRow(RowChoice, Child),
    Summary {
        summary: Summary,
        rows: Arc<Rows>,
        value: Child,
        condition: Option<Child>,
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) enum RowProperty {
    Location,
    Index,
    Depth,
}

impl RowProperty {
    fn of(self, row: &Row) -> i64 {
        match self {
            Self::Location => row.location.pointer(),
            Self::Index => row.index,
            Self::Depth => row.depth.into(),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) enum RowChoice {
    Enclosing(usize),
    Indexed(Arc<Rows>, Child),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Summary {
    Count,
    Any,
    All,
    Sum,
    Min,
    Max,
    List,
}

#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub(super) machine: &'a dyn Machine,
    visits_left: &'a Cell<u32>,
    row: Option<&'a Row>,
    outer: Option<&'a Context<'a>>,
}

impl Context<'_> {
    pub(super) fn run<T>(
        machine: &dyn Machine,
        row: Option<&Row>,
        body: impl FnOnce(&Context) -> T,
    ) -> T {
        body(&Context { machine, visits_left: &Cell::new(MOST_VISITS), row, outer: None })
    }

    pub(super) fn within<'a>(&'a self, row: &'a Row) -> Context<'a> {
        Context { row: Some(row), outer: Some(self), ..*self }
    }

    pub(super) fn count_visit(&self) -> Result<(), Fault> {
        for left in [Some(self.visits_left), self.machine.visits_left()].into_iter().flatten() {
            left.set(left.get().checked_sub(1).ok_or(Fault::TooMuch)?);
        }
        Ok(())
    }

    fn row(&self, level: usize) -> Result<&Row, Fault> {
        let context = std::iter::successors(Some(self), |context| context.outer).nth(level);
        context.and_then(|context| context.row).ok_or(Fault::NoSuchRow(0))
    }
}

impl Node {
    /// Works out at once what has only constants for operands.
    pub(super) fn folded(self) -> Self {
        let operands = match &self {
            Self::NonNull(inner)
            | Self::Convert(inner, _)
            | Self::Raw(inner, _)
            | Self::Negate(inner) => [inner, inner],
            Self::Binary(_, left, right) | Self::Offset { base: left, index: right, .. } => {
                [left, right]
            }
            _ => return self,
        };
        match (&self, &**operands[0], &**operands[1]) {
            (Self::NonNull(_), Self::Constant(address), _) => Self::Constant(address.clone()),
            (_, Self::Constant(_), Self::Constant(_)) => {
                Context::run(&RomOnly(&[]), None, |context| self.evaluate(context))
                    .map_or(self, Self::Constant)
            }
            _ => self,
        }
    }

    pub(super) fn location(&self, context: &Context) -> Result<Location, Fault> {
        Ok(Location::from_pointer(self.evaluate(context)?.integer()))
    }

    #[inline]
    pub(super) fn evaluate(&self, context: &Context) -> Result<Scalar, Fault> {
        self.integer(context)
            .map_or_else(|| self.evaluate_generally(context), |value| Ok(Scalar::Integer(value)))
    }

    /// Most of a table's cells are integers made of integers, which this way stay in the host's
    /// registers. `None` for anything else, faults included.
    #[inline(always)]
    fn integer(&self, context: &Context) -> Option<i64> {
        match self {
            Self::Constant(Scalar::Integer(value)) => Some(*value),
            Self::RowProperty(RowProperty::Location, 0) => Some(context.row?.location.pointer()),
            _ => self.compound_integer(context),
        }
    }

    /// A field's address takes no call of its own.
    #[inline(always)]
    fn integer_location(&self, context: &Context) -> Option<Location> {
        let Self::Offset { base, index, stride } = self else {
            return self.integer(context).map(Location::from_pointer);
        };
        let base = Location::from_pointer(base.integer(context)?);
        Some(base.offset(index.integer(context)?.wrapping_mul(*stride) as u32))
    }

    fn compound_integer(&self, context: &Context) -> Option<i64> {
        let result =
            match self {
                Self::Load(address, encoding) => {
                    encoding.load(context.machine, address.integer_location(context)?)
                }
                Self::Binary(operator, left, right) => operator.apply(
                    &Scalar::Integer(left.integer(context)?),
                    &Scalar::Integer(right.integer(context)?),
                ),
                Self::Offset { .. } => return Some(self.integer_location(context)?.pointer()),
                Self::Choose([condition, then, otherwise]) => {
                    return (if condition.integer(context)? != 0 { then } else { otherwise })
                        .integer(context);
                }
                Self::NonNull(pointer) => {
                    return pointer.integer(context).filter(|&pointer| pointer != 0);
                }
                Self::Register(register) => return Some(context.machine.register(*register) as i64),
                Self::RowProperty(property, level) => {
                    return Some(property.of(context.row(*level).ok()?));
                }
                Self::InRow(RowChoice::Enclosing(level), body) => {
                    return body.integer(&context.within(context.row(*level).ok()?));
                }
                Self::Recorded { table, column } => {
                    let row = context.machine.recorded(*table).get(context.row?.index as usize)?;
                    let &Scalar::Integer(value) = row.get(*column)? else { return None };
                    return Some(value);
                }
                Self::Convert(value, encoding) => Ok(encoding
                    .decode(encoding.encode(&Scalar::Integer(value.integer(context)?)) as u64)),
                _ => return None,
            };
        if let Ok(Scalar::Integer(value)) = result { Some(value) } else { None }
    }

    fn evaluate_generally(&self, context: &Context) -> Result<Scalar, Fault> {
        Ok(match self {
            Self::Constant(value) => value.clone(),
            Self::Register(register) => Scalar::Integer(context.machine.register(*register) as i64),
            Self::Load(address, encoding) => {
                encoding.load(context.machine, address.location(context)?)?
            }
            Self::NonNull(pointer) => Some(pointer.evaluate(context)?)
                .filter(Scalar::is_true)
                .ok_or(Fault::NullPointer)?,
            Self::Offset { base, index, stride } => {
                let base = base.location(context)?;
                let index = index.evaluate(context)?.integer();
                Scalar::Integer(base.offset(index.wrapping_mul(*stride) as u32).pointer())
            }
            Self::Binary(operator, left, right) => {
                operator.apply(&left.evaluate(context)?, &right.evaluate(context)?)?
            }
            Self::Choose([condition, then, otherwise]) => {
                (if condition.evaluate(context)?.is_true() { then } else { otherwise })
                    .evaluate(context)?
            }
            _ => return self.evaluate_uncommon(context),
        })
    }

    /// Kept apart so that the common nodes recurse through a small stack frame.
    #[inline(never)]
    fn evaluate_uncommon(&self, context: &Context) -> Result<Scalar, Fault> {
        Ok(match self {
            Self::Fail(fault) => return Err(fault.clone()),
            Self::Convert(value, encoding) => {
                encoding.decode(encoding.encode(&value.evaluate(context)?) as u64)
            }
            Self::Raw(value, encoding) => {
                Scalar::Integer(encoding.encode(&value.evaluate(context)?))
            }
            Self::Decode(bits, encoding) => {
                encoding.decode(bits.evaluate(context)?.integer() as u64)
            }
            Self::Negate(value) => {
                Operator::Subtract.apply(&Scalar::Integer(0), &value.evaluate(context)?)?
            }
            Self::Absolute(value) => match value.evaluate(context)? {
                Scalar::Real(value) => Scalar::Real(value.abs()),
                value => Scalar::Integer(value.integer().wrapping_abs()),
            },
            Self::Text(pointer, limit) => match pointer.location(context)? {
                null if null.is_null() => Scalar::Text("".into()),
                start => Scalar::Text(read_text(context.machine, start, *limit)?),
            },
            Self::EnumeratorName(value, values) => {
                let value = value.evaluate(context)?.integer();
                Scalar::Text(
                    enumerator(values, value).cloned().unwrap_or_else(|| value.to_string().into()),
                )
            }
            Self::SymbolName(pointer, symbols) => {
                let address = pointer.location(context)?.address;
                let name = if address.get() == 0 {
                    Some("NULL".into())
                } else {
                    symbols.describe(address)
                };
                Scalar::Text(name.unwrap_or_else(|| address.to_string()).into())
            }
            Self::RowProperty(property, level) => {
                Scalar::Integer(property.of(context.row(*level)?))
            }
            Self::Recorded { table, column } => {
                let index = context.row(0)?.index;
                let row = context.machine.recorded(*table).get(index as usize);
                let cell = row.ok_or(Fault::NoSuchRow(index))?.get(*column);
                cell.cloned().unwrap_or_else(|| Scalar::Text("".into()))
            }
            Self::Witnessed(text, witness) => {
                text.evaluate(context).inspect(|value| witness.note(value))?
            }
            Self::Supplied(column, _) => {
                let cell = context.row(0)?.cells.as_ref().and_then(|cells| cells.get(*column));
                cell.cloned().unwrap_or(Scalar::Real(f64::NAN))
            }
            Self::Running(stretches) => {
                let name_at = |at: Address| {
                    let before = stretches.partition_point(|(code, _)| code.start <= at);
                    stretches[..before].last().filter(|(code, _)| code.contains(&at))
                };
                let innermost = context.machine.callers().into_iter().find_map(name_at);
                Scalar::Text(innermost.map_or("".into(), |(_, name)| name.clone()))
            }
            Self::Previous(value) => {
                let machine = &context.machine.previous().ok_or(Fault::NoPreviousFrame)?;
                value.evaluate(&Context { machine, ..*context })?
            }
            Self::Called(function) => Scalar::Integer(context.machine.calls_of(function) as i64),
            Self::InRow(RowChoice::Enclosing(level), body) => {
                body.evaluate(&context.within(context.row(*level)?))?
            }
            Self::InRow(RowChoice::Indexed(rows, index), body) => body.evaluate(
                &context.within(&rows.find(context, index.evaluate(context)?.integer())?),
            )?,
            Self::Summary { summary, rows, value, condition } => {
                summary.over(rows, value, condition.as_deref(), context)?
            }
            _ => return self.evaluate_generally(context),
        })
    }
}

impl Summary {
    fn over(
        self,
        rows: &Rows,
        value: &Node,
        condition: Option<&Node>,
        context: &Context,
    ) -> Result<Scalar, Fault> {
        let mut values = Vec::new();
        rows.walk_in(context, &mut |row| {
            if let Some(fault) = &row.fault {
                return Err(fault.clone());
            }
            let context = &context.within(row);
            if let Some(condition) = condition
                && !condition.evaluate(context)?.is_true()
            {
                return Ok(Continue(()));
            }
            let value = value.evaluate(context)?;
            let is_decided =
                matches!((self, value.is_true()), (Self::Any, true) | (Self::All, false));
            values.push(value);
            Ok(if is_decided { Break(()) } else { Continue(()) })
        })?;
        let zero = Scalar::Integer(0);
        let mut values = values.into_iter();
        let by_size = |one: &Scalar, other: &Scalar| one.real().total_cmp(&other.real());
        Ok(match self {
            Self::Count => Scalar::Integer(values.filter(Scalar::is_true).count() as i64),
            Self::Any => Scalar::Integer(values.any(|value| value.is_true()).into()),
            Self::All => Scalar::Integer(values.all(|value| value.is_true()).into()),
            Self::Sum => values.try_fold(zero, |sum, value| Operator::Add.apply(&sum, &value))?,
            Self::Min => values.min_by(by_size).unwrap_or(zero),
            Self::Max => values.max_by(by_size).unwrap_or(zero),
            Self::List => {
                const LONGEST_LIST: usize = 4096;
                let list = values
                    .map(|value| Value::from(value).to_string())
                    .collect::<Vec<_>>()
                    .join(", ");
                Scalar::Text(list[..list.floor_char_boundary(LONGEST_LIST)].into())
            }
        })
    }
}
