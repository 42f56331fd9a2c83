//! `count`, `sum` and the like, over a table's rows.
//!
//! A column often looks its own row up in another table, as `sum(scripts, cycles, actor == outer.id)`
//! does. Then each row's side of the comparison is worked out once for the whole reading.

use super::context::Context;
use super::node::{Child, Node};
use super::operators::Operator;
use super::rows::{Row, Rows};
use crate::symbols::value::{Fault, Scalar, Value};
use std::ops::ControlFlow::{Break, Continue};
use std::rc::Rc;
use std::sync::Arc;

const LONGEST_LIST: usize = 4096;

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

/// A condition that only the rows with a certain key can meet.
struct Lookup {
    keys: Rc<[i64]>,
    wanted: i64,
}

impl Lookup {
    /// `None` for any other condition, and where a fault is to be found by the long way.
    fn of(condition: &Child, rows: &[Row], context: &Context) -> Option<Self> {
        let Node::Binary(Operator::EQUAL, left, right) = &***condition else { return None };
        let (left, right) = (left.quick()?, right.quick()?);
        let (key, wanted) = [(left, right), (right, left)]
            .into_iter()
            .find(|(key, wanted)| key.needs_only_current_row() && !wanted.needs_current_row())?;
        let wanted = wanted.integer(&context.within(rows.first()?))?;
        let key_of = |row: &Row| row.fault.is_none().then(|| key.integer(&context.within(row)))?;
        let keys = context.reading()?.keys(condition, || rows.iter().map(key_of).collect())?;
        Some(Self { keys, wanted })
    }
}

impl Summary {
    pub(super) fn over(
        self,
        rows: &Arc<Rows>,
        value: &Child,
        condition: Option<&Child>,
        context: &Context,
    ) -> Result<Scalar, Fault> {
        let (mut result, mut list) = (None, Vec::new());
        let mut visit = |row: &Row| {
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
            match self {
                Self::List => list.push(Value::from(value).to_string()),
                _ => result = Some(self.with_value(result.take(), value)?),
            }
            Ok(if is_decided { Break(()) } else { Continue(()) })
        };
        if let Some(all) = rows.all_for_summary(context) {
            let test =
                if matches!(self, Self::Count | Self::Any) { Some(value) } else { condition };
            let lookup = test.and_then(|test| Lookup::of(test, &all, context));
            if lookup.is_none()
                && let Some(total) = self.total_of_integers(&all, value, condition, context)
            {
                return context.count_visits(all.len() as u32).map(|()| Scalar::Integer(total));
            }
            let mut counted = 0;
            for (position, row) in all.iter().enumerate() {
                if lookup.as_ref().is_none_or(|it| it.keys[position] == it.wanted) {
                    context.count_visits((position + 1 - counted) as u32)?;
                    counted = position + 1;
                    if visit(row)?.is_break() {
                        counted = all.len();
                        break;
                    }
                }
            }
            context.count_visits((all.len() - counted) as u32)?;
        } else {
            rows.walk_in(context, &mut visit)?;
        }
        if self == Self::List {
            let list = list.join(", ");
            return Ok(Scalar::Text(list[..list.floor_char_boundary(LONGEST_LIST)].into()));
        }
        Ok(result.unwrap_or(Scalar::Integer((self == Self::All).into())))
    }

    /// A count or a sum of plain arithmetic, as gauges take at every frame. `None` for any other, and at a fault.
    fn total_of_integers(
        self,
        rows: &[Row],
        value: &Child,
        condition: Option<&Child>,
        context: &Context,
    ) -> Option<i64> {
        let value = value.quick().filter(|_| matches!(self, Self::Count | Self::Sum))?;
        let condition = match condition {
            Some(condition) => Some(condition.quick()?),
            None => None,
        };
        rows.iter().try_fold(0i64, |total, row| {
            let context = &row.fault.is_none().then(|| context.within(row))?;
            if let Some(condition) = condition
                && condition.integer(context)? == 0
            {
                return Some(total);
            }
            let value = value.integer(context)?;
            Some(total.wrapping_add(if self == Self::Count { (value != 0).into() } else { value }))
        })
    }

    /// The result so far, with one more row's value.
    #[inline(always)]
    fn with_value(self, so_far: Option<Scalar>, value: Scalar) -> Result<Scalar, Fault> {
        let truth = i64::from(value.is_true());
        let is_less = |than: &Scalar| value.real().total_cmp(&than.real()).is_lt();
        Ok(match (self, so_far) {
            (Self::Count, count) => Scalar::Integer(count.map_or(0, |it| it.integer()) + truth),
            (Self::Any | Self::All, _) => Scalar::Integer(truth),
            (Self::Sum, sum) => Operator::Add.apply(&sum.unwrap_or(Scalar::Integer(0)), &value)?,
            (Self::Min, Some(least)) if !is_less(&least) => least,
            (Self::Max, Some(most)) if is_less(&most) => most,
            _ => value,
        })
    }
}
