//! The compiled form of an expression, and its evaluation. Names and types are gone by now.

use super::context::Context;
use super::operators::Operator;
use super::quick::Quick;
use super::quoted_names::Witness;
use super::rows::{Row, Rows};
use super::summary::Summary;
use super::vocabulary::Vocabulary;
use crate::console::address::Address;
use crate::symbols::Symbols;
use crate::symbols::encoding::Encoding;
use crate::symbols::machine::{Copies, Location, Machine, Register, RomOnly};
use crate::symbols::types::Enumerators;
use crate::symbols::value::{Fault, Scalar, enumerator, read_text};
use std::fmt;
use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

pub(super) type Child = Arc<Tree>;

/// A node, and its quick form from when it is first evaluated.
pub(super) struct Tree {
    node: Node,
    quick: OnceLock<Option<Quick>>,
}

impl Deref for Tree {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.node
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.node.fmt(out)
    }
}

impl Tree {
    pub(super) fn location(&self, context: &Context) -> Result<Location, Fault> {
        Ok(Location::from_pointer(self.evaluate(context)?.integer()))
    }

    #[inline(always)]
    pub(super) fn quick(&self) -> Option<&Quick> {
        self.quick.get_or_init(|| Quick::of(&self.node)).as_ref()
    }

    #[inline(always)]
    pub(super) fn evaluate(&self, context: &Context) -> Result<Scalar, Fault> {
        if let Some(quick) = self.quick()
            && let Some(number) = quick.evaluate(context)
        {
            return Ok(number);
        }
        self.node.evaluate_generally(context)
    }
}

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
    pub(super) fn of(self, row: &Row) -> i64 {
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

#[inline(always)]
pub(super) fn recorded_cell(
    machine: &dyn Machine,
    table: usize,
    row: &Row,
    column: usize,
) -> Result<Scalar, Fault> {
    let cells = machine.recorded(table).get(row.index as usize);
    let cell = cells.ok_or(Fault::NoSuchRow(row.index))?.get(column);
    Ok(cell.cloned().unwrap_or_else(|| Scalar::Text("".into())))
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
        match (&self, &operands[0].node, &operands[1].node) {
            (Self::NonNull(_), Self::Constant(address), _) => Self::Constant(address.clone()),
            (_, Self::Constant(_), Self::Constant(_)) => {
                Context::run(&RomOnly(&[]), None, |context| self.evaluate_generally(context))
                    .map_or(self, Self::Constant)
            }
            _ => self,
        }
    }

    pub(super) fn shared(self) -> Child {
        Arc::new(Tree { node: self, quick: OnceLock::new() })
    }

    pub(super) fn evaluate_generally(&self, context: &Context) -> Result<Scalar, Fault> {
        Ok(match self {
            Self::Constant(value) => value.clone(),
            Self::Register(register) => {
                Scalar::Integer(context.machine().register(*register) as i64)
            }
            Self::Load(address, encoding) => {
                encoding.load(context.memory(), address.location(context)?)?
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
            Self::Text(pointer, limit) => match pointer.location(context)? {
                null if null.is_null() => Scalar::Text("".into()),
                start => Scalar::Text(read_text(context.memory(), start, *limit)?),
            },
            &Self::Recorded { table, column } => {
                recorded_cell(context.machine(), table, context.row(0)?, column)?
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
            Self::Witnessed(text, witness) => {
                text.evaluate(context).inspect(|value| witness.note(value))?
            }
            Self::Supplied(column, _) => {
                context.note_gap_in_log();
                let cell = context.row(0)?.cells.as_ref().and_then(|cells| cells.get(*column));
                cell.cloned().unwrap_or(Scalar::Real(f64::NAN))
            }
            Self::Running(stretches) => {
                let name_at = |at: Address| {
                    let before = stretches.partition_point(|(code, _)| code.start <= at);
                    stretches[..before].last().filter(|(code, _)| code.contains(&at))
                };
                let innermost = context.machine().callers().into_iter().find_map(name_at);
                Scalar::Text(innermost.map_or("".into(), |(_, name)| name.clone()))
            }
            Self::Previous(value) => {
                let machine = &context.machine().previous().ok_or(Fault::NoPreviousFrame)?;
                context.on(machine, |context| value.evaluate(context))?
            }
            Self::Called(function) => Scalar::Integer(context.machine().calls_of(function) as i64),
            Self::InRow(RowChoice::Enclosing(level), body) => {
                body.evaluate(&context.within(context.row(*level)?))?
            }
            Self::InRow(RowChoice::Indexed(rows, index), body) => body.evaluate(
                &context.within(&rows.find(context, index.evaluate(context)?.integer())?),
            )?,
            Self::Summary { summary, rows, value, condition } => {
                summary.over(rows, value, condition.as_ref(), context)?
            }
            _ => return self.evaluate_generally(context),
        })
    }
}
