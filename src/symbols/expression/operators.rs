//! Binary operators: their types when compiled, and their arithmetic when evaluated.
//! Integers have 64 bits, and a fixed-point value counts as the fraction that it stands for.

use super::compile::{Compiled, Compiler};
use super::node::Node;
use super::parser::Syntax;
use super::{CompileError, Expression};
use crate::symbols::types::{Kind, TypeId};
use crate::symbols::value::{Fault, Scalar};
use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    /// True for each of less, equal and greater that is set.
    Compare([bool; 3]),
}

#[inline(always)]
fn outcome_of(order: Ordering, [less, equal, greater]: [bool; 3]) -> i64 {
    match order {
        Ordering::Less => less,
        Ordering::Equal => equal,
        Ordering::Greater => greater,
    }
    .into()
}

impl Operator {
    pub(super) const EQUAL: Self = Self::Compare([false, true, false]);
    pub(super) const UNEQUAL: Self = Self::Compare([true, false, true]);

    pub(super) fn from_mark(mark: &str) -> Self {
        match mark {
            "+" => Self::Add,
            "-" => Self::Subtract,
            "*" => Self::Multiply,
            "/" => Self::Divide,
            "%" => Self::Remainder,
            "<<" => Self::ShiftLeft,
            ">>" => Self::ShiftRight,
            "&" => Self::And,
            "|" => Self::Or,
            "^" => Self::Xor,
            "!=" => Self::UNEQUAL,
            _ => Self::Compare(['<', '=', '>'].map(|sign| mark.contains(sign))),
        }
    }

    #[inline(always)]
    pub(super) fn apply(self, left: &Scalar, right: &Scalar) -> Result<Scalar, Fault> {
        let (one, other) = (left.real(), right.real());
        Ok(match (self, left, right) {
            (_, Scalar::Integer(_), Scalar::Integer(_))
            | (Self::ShiftLeft | Self::ShiftRight | Self::And | Self::Or | Self::Xor, ..) => {
                let result = self.apply_to_integers(left.integer(), right.integer());
                Scalar::Integer(result.ok_or(Fault::DivisionByZero)?)
            }
            (Self::Compare(outcomes), Scalar::Text(left), Scalar::Text(right)) => {
                Scalar::Integer(outcome_of(left.cmp(right), outcomes))
            }
            (Self::Compare(outcomes), ..) => Scalar::Integer(outcome_of(
                one.partial_cmp(&other).unwrap_or(Ordering::Less),
                outcomes,
            )),
            (Self::Divide | Self::Remainder, ..) if !right.is_true() => {
                return Err(Fault::DivisionByZero);
            }
            (Self::Add, ..) => Scalar::Real(one + other),
            (Self::Subtract, ..) => Scalar::Real(one - other),
            (Self::Multiply, ..) => Scalar::Real(one * other),
            (Self::Divide, ..) => Scalar::Real(one / other),
            (Self::Remainder, ..) => Scalar::Real(one % other),
        })
    }

    /// `None` for a division by zero.
    #[inline(always)]
    pub(super) fn apply_to_integers(self, one: i64, other: i64) -> Option<i64> {
        let shift = || u32::try_from(other).unwrap_or(u32::MAX);
        Some(match self {
            Self::Compare(outcomes) => outcome_of(one.cmp(&other), outcomes),
            Self::Add => one.wrapping_add(other),
            Self::Subtract => one.wrapping_sub(other),
            Self::Multiply => one.wrapping_mul(other),
            Self::Divide | Self::Remainder if other == 0 => return None,
            Self::Divide => one.wrapping_div(other),
            Self::Remainder => one.wrapping_rem(other),
            Self::ShiftLeft => one.unbounded_shl(shift()),
            Self::ShiftRight => one.unbounded_shr(shift()),
            Self::And => one & other,
            Self::Or => one | other,
            Self::Xor => one ^ other,
        })
    }

    pub(super) fn of(self, left: &Expression, right: &Expression, type_id: TypeId) -> Expression {
        Expression::computed(Node::Binary(self, left.loaded(), right.loaded()), type_id)
    }
}

impl Compiler<'_> {
    pub(super) fn binary(&mut self, mark: &str, left: &Syntax, right: &Syntax) -> Compiled {
        let integer = |value| Expression::number(value, TypeId::INTEGER);
        if mark == "&&" || mark == "||" {
            let left = self.number(left)?.loaded();
            let right =
                Operator::UNEQUAL.of(&self.number(right)?, &integer(0), TypeId::INTEGER).node;
            let parts = if mark == "&&" {
                [left, right, integer(0).node]
            } else {
                [left, integer(1).node, right]
            };
            return Ok(Expression::computed(Node::Choose(parts), TypeId::INTEGER));
        }
        match Operator::from_mark(mark) {
            operator @ Operator::Compare(_) => {
                let mut sides = self.alike(left, right)?;
                if [Operator::EQUAL, Operator::UNEQUAL].contains(&operator) {
                    self.check_quoted_name(&mut sides, [left, right])?;
                }
                Ok(operator.of(&sides[0], &sides[1], TypeId::INTEGER))
            }
            operator @ (Operator::ShiftLeft
            | Operator::ShiftRight
            | Operator::And
            | Operator::Or
            | Operator::Xor) => {
                Ok(operator.of(&self.bits(left)?, &self.bits(right)?, TypeId::INTEGER))
            }
            operator => {
                let one = self.number(left)?;
                let other = self.number(right)?;
                self.arithmetic(operator, &one, &other).ok_or_else(|| {
                    CompileError::new(
                        &(left.span.start..right.span.end),
                        format!("`{mark}` cannot take a pointer here; cast it to u32"),
                    )
                })
            }
        }
    }

    fn arithmetic(
        &self,
        operator: Operator,
        left: &Expression,
        right: &Expression,
    ) -> Option<Expression> {
        let stride = |pointee| i64::from(self.scope.types.size(pointee).max(1));
        let moved = |pointer: &Expression, index: &Expression, stride| {
            Expression::computed(
                Node::Offset { base: pointer.loaded(), index: index.loaded(), stride },
                pointer.type_id,
            )
        };
        Some(match (operator, left.type_id.pointee(), right.type_id.pointee()) {
            (_, None, None) => operator.of(left, right, self.arithmetic_type(&[left, right])),
            (Operator::Add, Some(pointee), None) => moved(left, right, stride(pointee)),
            (Operator::Add, None, Some(pointee)) => moved(right, left, stride(pointee)),
            (Operator::Subtract, Some(pointee), None) => moved(left, right, -stride(pointee)),
            (Operator::Subtract, Some(pointee), Some(_)) => {
                let size = Expression::number(stride(pointee), TypeId::INTEGER);
                Operator::Divide.of(
                    &operator.of(left, right, TypeId::INTEGER),
                    &size,
                    TypeId::INTEGER,
                )
            }
            _ => return None,
        })
    }

    pub(super) fn arithmetic_type(&self, operands: &[&Expression]) -> TypeId {
        let is_fraction = |operand: &&Expression| {
            matches!(self.scope.types.kind(operand.type_id), Kind::Fixed { .. } | Kind::Float)
        };
        if operands.iter().any(is_fraction) { TypeId::REAL } else { TypeId::INTEGER }
    }

    /// Two operands that are compared or chosen between: both strings, both pointers or both numbers.
    pub(super) fn alike(
        &mut self,
        left: &Syntax,
        right: &Syntax,
    ) -> Result<[Expression; 2], CompileError> {
        let one = self.expression(left)?;
        let other = self.expression(right)?;
        if one.type_id == TypeId::TEXT || other.type_id == TypeId::TEXT {
            return Ok([self.text_of(one, left)?, self.text_of(other, right)?]);
        }
        let pair = [self.number_of(one, left)?, self.number_of(other, right)?];
        let pointers = || {
            pair.iter().map(|operand| operand.type_id).filter(|type_id| type_id.pointee().is_some())
        };
        match pointers().find(|&pointer| pointer != TypeId::VOID.pointer()).or(pointers().next()) {
            Some(pointer) => Ok(pair.map(|operand| self.converted(&operand, pointer))),
            None => Ok(pair),
        }
    }
}
