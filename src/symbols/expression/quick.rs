//! Expressions of numbers as nests of closures, which is how most of a table's cells are read.
//!
//! Whether each part is an integer or a real is known beforehand, so values stay in the host's
//! registers. A closure gives up at any fault, and the node then finds out which it was.

use super::context::Context;
use super::node::{Node, RowChoice, RowProperty};
use super::operators::Operator;
use crate::symbols::encoding::{Encoding, Extraction, Meaning, fraction};
use crate::symbols::machine::Location;
use crate::symbols::value::Scalar;
use std::sync::atomic::{AtomicU64, Ordering};

type Closure = Box<dyn Fn(&Context) -> Option<i64> + Send + Sync>;

/// The commonest operands take no call.
enum Form {
    Constant(i64),
    /// So many bytes into the current row.
    InRow(u32),
    Field(Field),
    Closure(Closure),
}

/// An integer in the current row.
#[derive(Clone, Copy)]
struct Field {
    offset: u32,
    extraction: Extraction,
}

impl Field {
    #[inline(always)]
    fn read(&self, context: &Context) -> Option<i64> {
        let plain = context.row_bytes.get(self.offset as usize..).unwrap_or_default();
        let at = context.row?.location.offset(self.offset);
        self.extraction.load_from(plain, context.memory(), at)
    }
}

pub(super) struct Quick {
    form: Form,
    /// Its values are the bits of an `f64`.
    is_real: bool,
    reach: Reach,
}

/// A bit for each row that a value depends on, from the current one outwards.
type Reach = u128;

fn reach_of_row(level: usize) -> Reach {
    1 << level.min(Reach::BITS as usize - 1)
}

#[inline(always)]
fn bits_of(number: &Scalar) -> i64 {
    if let Scalar::Real(real) = number { real.to_bits() as i64 } else { number.integer() }
}

fn gives_real(encoding: Encoding) -> bool {
    matches!(encoding.meaning, Meaning::Fixed(_) | Meaning::Float)
}

impl Quick {
    #[inline(always)]
    fn bits(&self, context: &Context) -> Option<i64> {
        match &self.form {
            Form::Closure(closure) => closure(context),
            Form::Field(field) => field.read(context),
            Form::InRow(offset) => Some(context.row?.location.offset(*offset).pointer()),
            Form::Constant(bits) => Some(*bits),
        }
    }

    #[inline(always)]
    pub(super) fn evaluate(&self, context: &Context) -> Option<Scalar> {
        let bits = self.bits(context)?;
        Some(if self.is_real {
            Scalar::Real(f64::from_bits(bits as u64))
        } else {
            Scalar::Integer(bits)
        })
    }

    fn new(
        is_real: bool,
        reach: Reach,
        closure: impl Fn(&Context) -> Option<i64> + Send + Sync + 'static,
    ) -> Self {
        Self { form: Form::Closure(Box::new(closure)), is_real, reach }
    }

    pub(super) fn of(node: &Node) -> Option<Self> {
        Some(Self::compile(node)?.remembered())
    }

    pub(super) fn is_free_of_rows(&self) -> bool {
        self.reach == 0
    }

    pub(super) fn needs_current_row(&self) -> bool {
        self.reach & 1 != 0
    }

    pub(super) fn needs_only_current_row(&self) -> bool {
        self.reach == 1
    }

    /// `None` for a real, too.
    pub(super) fn integer(&self, context: &Context) -> Option<i64> {
        if self.is_real { None } else { self.bits(context) }
    }

    /// What no row has a say in is worked out once for a table.
    fn remembered(self) -> Self {
        static LAST_KEY: AtomicU64 = AtomicU64::new(0);
        let Self { form: Form::Closure(closure), is_real, reach: 0 } = self else { return self };
        let key = LAST_KEY.fetch_add(1, Ordering::Relaxed) + 1;
        Self::new(is_real, 0, move |context| match context.reading() {
            Some(reading) => reading.value(key, || closure(context)),
            None => closure(context),
        })
    }

    /// With the reach of them all.
    fn operands<const N: usize>(nodes: [&Node; N]) -> Option<([Self; N], Reach)> {
        let operands = nodes.map(Self::compile);
        let reach = operands.iter().try_fold(0, |reach, it| Some(it.as_ref()?.reach | reach))?;
        let finish = |it: Self| if reach > 0 { it.remembered() } else { it };
        Some((
            operands.into_iter().flatten().map(finish).collect::<Vec<_>>().try_into().ok()?,
            reach,
        ))
    }

    fn integers<const N: usize>(nodes: [&Node; N]) -> Option<([Self; N], Reach)> {
        Self::operands(nodes).filter(|(operands, _)| operands.iter().all(|it| !it.is_real))
    }

    fn compile(node: &Node) -> Option<Self> {
        Some(match node {
            Node::Constant(Scalar::Text(_)) => return None,
            Node::Constant(number) => {
                let is_real = matches!(number, Scalar::Real(_));
                Self { form: Form::Constant(bits_of(number)), is_real, reach: 0 }
            }
            Node::RowProperty(RowProperty::Location, 0) => {
                Self { form: Form::InRow(0), is_real: false, reach: 1 }
            }
            &Node::RowProperty(property, level) => {
                Self::new(false, reach_of_row(level), move |context| {
                    Some(property.of(context.row(level).ok()?))
                })
            }
            &Node::Register(register) => {
                Self::new(
                    false,
                    0,
                    move |context| Some(context.machine().register(register) as i64),
                )
            }
            &Node::Recorded { table, column } => Self::new(false, 1, move |context| {
                let row = context.machine().recorded(table).get(context.row?.index as usize)?;
                if let &Scalar::Integer(value) = row.get(column)? { Some(value) } else { None }
            }),
            Node::Load(address, encoding) => Self::load(address, *encoding)?,
            Node::NonNull(pointer) => {
                let ([pointer], reach) = Self::integers([pointer])?;
                Self::new(false, reach, move |context| pointer.bits(context).filter(|&it| it != 0))
            }
            Node::Offset { base, index, stride } => Self::offset(base, index, *stride)?,
            Node::Binary(operator, left, right) => Self::binary(*operator, left, right)?,
            Node::Choose([condition, then, otherwise]) => {
                let ([condition, then, otherwise], reach) =
                    Self::operands([condition, then, otherwise])?;
                if condition.is_real || then.is_real != otherwise.is_real {
                    return None;
                }
                Self::new(then.is_real, reach, move |context| {
                    (if condition.bits(context)? != 0 { &then } else { &otherwise }).bits(context)
                })
            }
            &Node::Convert(ref value, encoding) => {
                let ([value], reach) = Self::operands([value])?;
                if !value.is_real && matches!(encoding.meaning, Meaning::Integer | Meaning::Pointer)
                {
                    return Some(Self::new(false, reach, move |context| {
                        Some(encoding.decode(value.bits(context)? as u64).integer())
                    }));
                }
                Self::new(gives_real(encoding), reach, move |context| {
                    Some(bits_of(
                        &encoding.decode(encoding.encode(&value.evaluate(context)?) as u64),
                    ))
                })
            }
            Node::InRow(choice, body) => Self::in_row(choice, Self::compile(body)?)?,
            _ => return None,
        })
    }

    fn load(address: &Node, encoding: Encoding) -> Option<Self> {
        let Some(extraction) = Extraction::of(encoding) else {
            let ([address], reach) = Self::integers([address])?;
            return Some(Self::new(gives_real(encoding), reach, move |context| {
                let at = Location::from_pointer(address.bits(context)?);
                Some(bits_of(&encoding.load(context.memory(), at).ok()?))
            }));
        };
        // A field behind a pointer takes one closure, not two.
        let (mut base, mut offset) = (address, 0u32);
        while let Node::Offset { base: inner, index, stride } = base
            && let &Node::Constant(Scalar::Integer(index)) = &***index
        {
            base = inner;
            offset = offset.wrapping_add(index.wrapping_mul(*stride) as u32);
        }
        let ([base], reach) = Self::integers([base])?;
        let bits = match base.form {
            Form::InRow(start) => {
                let field = Field { offset: start.wrapping_add(offset), extraction };
                Self { form: Form::Field(field), is_real: false, reach }
            }
            _ => Self::new(false, reach, move |context| {
                let at = Location::from_pointer(base.bits(context)?).offset(offset);
                extraction.load(context.memory(), at)
            }),
        };
        let Meaning::Fixed(fraction_bits) = encoding.meaning else { return Some(bits) };
        Some(Self::new(true, reach, move |context| {
            Some(fraction(bits.bits(context)?, fraction_bits).to_bits() as i64)
        }))
    }

    fn offset(base: &Node, index: &Node, stride: i64) -> Option<Self> {
        let ([base, index], reach) = Self::integers([base, index])?;
        let bytes = move |index: i64| index.wrapping_mul(stride) as u32;
        if let (&Form::InRow(offset), &Form::Constant(index)) = (&base.form, &index.form) {
            return Some(Self { form: Form::InRow(offset.wrapping_add(bytes(index))), ..base });
        }
        Some(Self::new(false, reach, move |context| {
            let base = Location::from_pointer(base.bits(context)?);
            Some(base.offset(bytes(index.bits(context)?)).pointer())
        }))
    }

    fn binary(operator: Operator, left: &Node, right: &Node) -> Option<Self> {
        let ([left, right], reach) = Self::operands([left, right])?;
        if left.is_real || right.is_real {
            let one = Scalar::Real(1.0);
            let is_real = matches!(operator.apply(&one, &one), Ok(Scalar::Real(_)));
            return Some(Self::new(is_real, reach, move |context| {
                let result = operator.apply(&left.evaluate(context)?, &right.evaluate(context)?);
                Some(bits_of(&result.ok()?))
            }));
        }
        // Each of the commonest operators has a closure of its own, in which it is a constant.
        macro_rules! closure_for {
            ($operator:expr) => {
                match right.form {
                    Form::Constant(right) => Self::new(false, reach, move |context| {
                        $operator.apply_to_integers(left.bits(context)?, right)
                    }),
                    _ => Self::new(false, reach, move |context| {
                        $operator.apply_to_integers(left.bits(context)?, right.bits(context)?)
                    }),
                }
            };
        }
        Some(match operator {
            Operator::Add => closure_for!(Operator::Add),
            Operator::Subtract => closure_for!(Operator::Subtract),
            Operator::Multiply => closure_for!(Operator::Multiply),
            Operator::And => closure_for!(Operator::And),
            _ => closure_for!(operator),
        })
    }

    fn in_row(choice: &RowChoice, body: Self) -> Option<Self> {
        let outer_reach = body.reach >> 1;
        Some(match choice {
            RowChoice::Enclosing(0) if outer_reach == 0 => body,
            &RowChoice::Enclosing(level) => {
                Self::new(body.is_real, outer_reach | reach_of_row(level), move |context| {
                    body.bits(&context.within(context.row(level).ok()?))
                })
            }
            RowChoice::Indexed(rows, index) => {
                let (([index], reach), rows) = (Self::integers([index])?, rows.clone());
                let reach = if rows.is_free_of_rows() { reach | outer_reach } else { Reach::MAX };
                Self::new(body.is_real, reach, move |context| {
                    body.bits(&context.within(&rows.find(context, index.bits(context)?).ok()?))
                })
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::symbols::machine::WithVisitLimit;
    use crate::symbols::test_game::{TestGame, WITH_DWARF};
    use fastrand::Rng;

    fn random_expression(random: &mut Rng, depth: u32) -> String {
        const LEAVES: [&str; 10] = [
            "0",
            "3",
            "-70",
            "2.5",
            "player->x",
            "player->hit_points",
            "player->lean",
            "actors[1].y",
            "ticks",
            "$d0",
        ];
        const OPERATORS: [&str; 14] =
            ["+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "<", "==", ">=", "&&"];
        let [leaf, operator] =
            [&LEAVES[..], &OPERATORS].map(|words| words[random.usize(..words.len())]);
        let kind = if depth == 0 { 0 } else { random.u8(..7) };
        let mut part = || random_expression(random, depth - 1);
        match kind {
            0 => leaf.into(),
            1 => format!("({} ? {} : {})", part(), part(), part()),
            2 => format!("(s8)({})", part()),
            _ => format!("({} {operator} {})", part(), part()),
        }
    }

    /// A node's own evaluation takes its operands from their quick forms, which are tried as wholes too.
    #[test]
    fn a_quick_form_gives_what_its_node_does() {
        let game = TestGame::load(WITH_DWARF[0]);
        let (scope, machine) = (game.scope(), WithVisitLimit::new(&game));
        let mut compared = 0;
        for seed in 0..2000 {
            let text = random_expression(&mut Rng::with_seed(seed), seed as u32 % 4);
            let Ok(expression) = scope.compile(&text) else { continue };
            let node = expression.loaded();
            let Some(quick) = Quick::of(&node) else { continue };
            Context::run(&machine, None, |context| {
                assert_eq!(
                    quick.evaluate(context),
                    node.evaluate_generally(context).ok(),
                    "{text}"
                );
            });
            compared += 1;
        }
        assert!(compared > 1000, "{compared}");
    }
}
