//! C's constant expressions, as in an array's length or an `#if`. They share the parser of our own
//! expressions, but here a fixed-point type is the integer that the compiler takes it for.

use super::operators::Operator;
use super::parser::{self, Form, Syntax, TypeName};
use crate::symbols::value::Scalar;

/// What the names in a constant expression stand for. `None` is not known.
pub(crate) trait Meanings {
    fn value(&mut self, name: &str) -> Option<i64>;

    fn is_type(&self, _name: &str) -> bool {
        false
    }

    /// The size of a type, and whether it is signed.
    fn type_size(&mut self, _name: &str) -> Option<(u32, bool)> {
        None
    }

    /// The size of a variable, or of what lies that many subscripts inside it.
    fn variable_size(&mut self, _name: &str, _subscripts: usize) -> Option<u32> {
        None
    }
}

pub(crate) fn evaluate(text: &str, meanings: &mut dyn Meanings) -> Option<i64> {
    let syntax = parser::parse(text, &|name| meanings.is_type(name)).ok()?;
    match value(&syntax, meanings)? {
        Scalar::Integer(value) => Some(value),
        _ => None,
    }
}

fn value(syntax: &Syntax, meanings: &mut dyn Meanings) -> Option<Scalar> {
    let integer = |value: i64| Some(Scalar::Integer(value));
    match &syntax.form {
        Form::Literal(Scalar::Text(_)) => None,
        Form::Literal(literal) => Some(literal.clone()),
        Form::Name(name) => integer(meanings.value(name)?),
        Form::Unary("sizeof", operand) => integer(size_of(operand, 0, meanings)?.into()),
        Form::Unary(mark, operand) => match (*mark, value(operand, meanings)?) {
            ("+", operand) => Some(operand),
            ("-", operand) => Operator::Subtract.apply(&Scalar::Integer(0), &operand).ok(),
            ("!", operand) => integer((!operand.is_true()).into()),
            ("~", operand) => integer(!operand.integer()),
            _ => None,
        },
        Form::Binary(mark @ ("&&" | "||"), left, right) => {
            let left = value(left, meanings)?.is_true();
            let is_decided = left == (*mark == "||");
            integer(if is_decided { left } else { value(right, meanings)?.is_true() }.into())
        }
        Form::Binary(mark, left, right) => {
            Operator::from_mark(mark).apply(&value(left, meanings)?, &value(right, meanings)?).ok()
        }
        Form::Choose(parts) => {
            value(&parts[if value(&parts[0], meanings)?.is_true() { 1 } else { 2 }], meanings)
        }
        Form::Cast(name, _) if name.pointers > 0 => None,
        Form::Cast(name, operand) if matches!(&*name.name, "float" | "double") => {
            Some(Scalar::Real(value(operand, meanings)?.real()))
        }
        Form::Cast(name, operand) => {
            let (size, is_signed) = meanings.type_size(&name.name)?;
            let unused = 64u32.checked_sub(size.checked_mul(8)?).filter(|&bits| bits < 64)?;
            let top = value(operand, meanings)?.integer() << unused;
            integer(if is_signed { top >> unused } else { (top as u64 >> unused) as i64 })
        }
        Form::SizeOfType(TypeName { name, pointers, lengths, .. }) => {
            let element = if *pointers > 0 { 4 } else { meanings.type_size(name)?.0 };
            integer(lengths.iter().try_fold(element, |size, &it| size.checked_mul(it))?.into())
        }
        Form::Member(..) | Form::Index(..) | Form::Call(..) => None,
    }
}

fn size_of(syntax: &Syntax, subscripts: usize, meanings: &mut dyn Meanings) -> Option<u32> {
    match &syntax.form {
        Form::Name(name) => meanings.variable_size(name, subscripts),
        Form::Index(array, _) | Form::Unary("*", array) => size_of(array, subscripts + 1, meanings),
        _ => None,
    }
}
