//! Checks a parsed expression's types, and turns it into nodes.

use super::node::Node;
use super::operators::Operator;
use super::parser::{Form, Syntax, TypeName};
use super::rows::RowType;
use super::{
    Call, CompileError, Expression, MOST_OPERATIONS, Scalars, Scope, Setting, Storage, Wanted,
    hexadecimal,
};
use crate::symbols::Variable;
use crate::symbols::encoding::Encoding;
use crate::symbols::locals::Local;
use crate::symbols::names::suggestion;
use crate::symbols::types::{Kind, TypeId};
use crate::symbols::value::Scalar;

pub(super) type Compiled = Result<Expression, CompileError>;

#[derive(Clone)]
pub(super) struct Compiler<'a> {
    pub(super) scope: &'a Scope,
    text: &'a str,
    /// The rows being walked, innermost last.
    pub(super) rows: Vec<RowType>,
    pub(super) call: Option<Call<'a>>,
    pub(super) locals: &'a [Local],
    /// One such name cannot use another, so none can use itself.
    pub(super) is_in_script_name: bool,
    pub(super) operations: usize,
    pub(super) scalars: Scalars,
    pub(super) read_raw: Vec<&'a Variable>,
    /// A warning for each variable that is read as a value, and has a gauge's name.
    pub(super) hidden_gauges: Vec<String>,
}

impl<'a> Compiler<'a> {
    pub(super) fn new(scope: &'a Scope, text: &'a str, setting: Setting<'a>) -> Self {
        Self {
            scope,
            text,
            rows: setting.row.into_iter().cloned().collect(),
            call: setting.call,
            locals: &[],
            is_in_script_name: false,
            operations: 0,
            scalars: scope.scalars,
            read_raw: Vec::new(),
            hidden_gauges: Vec::new(),
        }
    }

    /// What makes no sense with raw numbers, such as `state == "PLAY"`, never worked with them.
    pub(super) fn finish(mut self, syntax: &Syntax, wanted: Wanted) -> Compiled {
        let mut typed = Self { scalars: Scalars::Typed, ..self.clone() };
        match self.whole(syntax, wanted) {
            Err(_) if !self.read_raw.is_empty() => typed.whole(syntax, wanted),
            outcome => outcome.inspect(|_| self.scope.raw_readings.add(&self.read_raw)),
        }
    }

    fn whole(&mut self, syntax: &Syntax, wanted: Wanted) -> Compiled {
        let expression = self.expression(syntax)?;
        let expression = match wanted {
            Wanted::Address => expression,
            Wanted::Anything if expression.type_id != TypeId::VOID => expression,
            Wanted::Scalar if self.is_string(&expression) => self.text_of(expression, syntax)?,
            _ => self.number_of(expression, syntax)?,
        };
        if self.operations > MOST_OPERATIONS {
            let message = format!(
                "an expression may hold {MOST_OPERATIONS} operations at most, with those of the names that it uses"
            );
            return Err(CompileError::new(&syntax.span, message));
        }
        self.hidden_gauges.drain(..).for_each(|warning| self.scope.warnings.add(warning));
        Ok(Expression { operations: self.operations, ..expression })
    }

    pub(super) fn source(&self, syntax: &Syntax) -> &'a str {
        &self.text[syntax.span.clone()]
    }

    pub(super) fn mismatch(&self, syntax: &Syntax, type_id: TypeId, wanted: &str) -> CompileError {
        let source = self.source(syntax);
        let message = if let Some(hidden) = self.scope.hidden_gauge(source) {
            hidden
        } else if type_id == TypeId::VOID {
            format!("`{source}` has no known type; give it one with a cast, as in `(u16){source}`")
        } else {
            format!("`{source}` is {}, not {wanted}", self.scope.types.name(type_id))
        };
        CompileError {
            is_missing_name: type_id == TypeId::VOID,
            ..CompileError::new(&syntax.span, message)
        }
    }

    pub(super) fn expression(&mut self, syntax: &Syntax) -> Compiled {
        self.operations += 1;
        match &syntax.form {
            Form::Literal(value) => {
                self.warn_of_padded_address(syntax);
                let type_id = match value {
                    Scalar::Integer(_) => TypeId::INTEGER,
                    Scalar::Real(_) => TypeId::REAL,
                    Scalar::Text(_) => TypeId::TEXT,
                };
                Ok(Expression::computed(Node::Constant(value.clone()), type_id))
            }
            Form::Name(name) => self.name(name, syntax),
            Form::Unary(mark, operand) => self.unary(mark, operand),
            Form::Binary(mark, left, right) => self.binary(mark, left, right),
            Form::Choose(parts) => {
                let condition = self.number(&parts[0])?;
                let [then, otherwise] = self.alike(&parts[1], &parts[2])?;
                let type_id = if then.type_id == otherwise.type_id {
                    then.type_id
                } else {
                    self.arithmetic_type(&[&then, &otherwise])
                };
                Ok(Expression::computed(
                    Node::Choose([condition.loaded(), then.loaded(), otherwise.loaded()]),
                    type_id,
                ))
            }
            Form::Member(object, name) => self.member(object, name, syntax),
            Form::Index(array, index) => self.index(array, index, false),
            Form::Call(name, arguments) => self.function(name, arguments, syntax),
            Form::Cast(name, operand) => self.cast(name, operand),
            Form::SizeOfType(name) => {
                let element = self.scope.types.size(self.element_type(name)?);
                let size =
                    name.lengths.iter().fold(element, |size, &length| size.saturating_mul(length));
                Ok(Expression::number(size.into(), TypeId::INTEGER))
            }
        }
    }

    /// The panels print an address in ROM as `004210` or `0B1010`, which C reads in another base.
    fn warn_of_padded_address(&self, literal: &Syntax) {
        const DIGITS_OF_AN_ADDRESS: usize = 6;
        let word = self.source(literal);
        let is_octal = word.starts_with('0') && word.bytes().all(|digit| digit.is_ascii_digit());
        if word.len() == DIGITS_OF_AN_ADDRESS
            && (is_octal || word.starts_with("0B"))
            && let Some(advice) = hexadecimal::advice(word)
        {
            let base = if is_octal { "octal" } else { "binary" };
            self.scope.warnings.add(format!("`{word}` is read as {base}, as in C; {advice}"));
        }
    }

    /// What is looked into. A raw number has no members or elements, so a name has its type here.
    fn container(&mut self, syntax: &Syntax) -> Compiled {
        let outer = self.scalars;
        if matches!(syntax.form, Form::Name(_)) {
            self.scalars = Scalars::Typed;
        }
        let container = self.placed(syntax);
        self.scalars = outer;
        container
    }

    /// An operand whose place matters, and not what its type makes of it.
    fn placed(&mut self, syntax: &Syntax) -> Compiled {
        let raw_count = self.read_raw.len();
        let gauge_count = self.hidden_gauges.len();
        let operand = self.expression(syntax);
        if matches!(syntax.form, Form::Name(_)) {
            self.read_raw.truncate(raw_count);
            self.hidden_gauges.truncate(gauge_count);
        }
        operand
    }

    /// A number or a pointer.
    pub(super) fn number(&mut self, syntax: &Syntax) -> Compiled {
        let expression = self.expression(syntax)?;
        self.number_of(expression, syntax)
    }

    pub(super) fn number_of(&self, expression: Expression, syntax: &Syntax) -> Compiled {
        match *self.scope.types.kind(expression.type_id) {
            Kind::Array { element, .. } => Ok(Expression {
                type_id: element.pointer(),
                storage: Storage::Computed,
                ..expression
            }),
            Kind::Void | Kind::Function | Kind::Text | Kind::Struct(_) => {
                Err(self.mismatch(syntax, expression.type_id, "a number"))
            }
            _ => Ok(expression),
        }
    }

    /// An integer, which for a fixed-point value is its stored bits.
    pub(super) fn bits(&mut self, syntax: &Syntax) -> Compiled {
        let operand = self.number(syntax)?;
        match (
            self.scope.types.kind(operand.type_id),
            Encoding::of(&self.scope.types, operand.type_id, None),
        ) {
            (Kind::Fixed { .. }, Some(encoding)) => {
                Ok(Expression::computed(Node::Raw(operand.loaded(), encoding), TypeId::INTEGER))
            }
            (Kind::Float, _) => Err(self.mismatch(syntax, operand.type_id, "an integer; cast it")),
            _ => Ok(operand),
        }
    }

    pub(super) fn is_string(&self, expression: &Expression) -> bool {
        let types = &self.scope.types;
        let element = if let Kind::Array { element, .. } = types.kind(expression.type_id) {
            Some(*element)
        } else {
            expression.type_id.pointee()
        };
        expression.type_id == TypeId::TEXT
            || element.is_some_and(|element| *types.kind(element) == Kind::Character)
    }

    pub(super) fn text_of(&self, expression: Expression, syntax: &Syntax) -> Compiled {
        let node = match self.scope.types.kind(expression.type_id) {
            Kind::Text => return Ok(expression),
            Kind::Enum { values, .. } => Node::EnumeratorName(expression.loaded(), values.clone()),
            Kind::Array { length, .. } => {
                Node::Text(expression.node, Some(*length).filter(|&length| length > 0))
            }
            Kind::Pointer => Node::Text(expression.loaded(), None),
            _ => return Err(self.mismatch(syntax, expression.type_id, "a string")),
        };
        Ok(Expression::computed(node, TypeId::TEXT))
    }

    /// The operand as a scalar of another type. A pointer keeps its memory space.
    pub(super) fn converted(&self, operand: &Expression, type_id: TypeId) -> Expression {
        let are_pointers = operand.type_id.pointee().is_some() && type_id.pointee().is_some();
        match Encoding::of(&self.scope.types, type_id, None).filter(|_| !are_pointers) {
            Some(encoding) => {
                Expression::computed(Node::Convert(operand.loaded(), encoding), type_id)
            }
            None => Expression {
                node: operand.loaded(),
                type_id,
                storage: Storage::Computed,
                operations: 1,
            },
        }
    }

    fn unary(&mut self, mark: &str, syntax: &Syntax) -> Compiled {
        let types = &self.scope.types;
        let integer = |value| Expression::number(value, TypeId::INTEGER);
        match mark {
            "+" => self.number(syntax),
            "-" => {
                let operand = self.number(syntax)?;
                Ok(Expression::computed(
                    Node::Negate(operand.loaded()),
                    self.arithmetic_type(&[&operand]),
                ))
            }
            "!" => Ok(Operator::EQUAL.of(&self.number(syntax)?, &integer(0), TypeId::INTEGER)),
            "~" => Ok(Operator::Xor.of(&self.bits(syntax)?, &integer(-1), TypeId::INTEGER)),
            "*" => {
                let pointer = self.container(syntax)?;
                let pointer = self.number_of(pointer, syntax)?;
                let wanted = "a pointer; cast it, as in `*(u16*)0xFF0000`";
                let pointee = pointer
                    .type_id
                    .pointee()
                    .ok_or_else(|| self.mismatch(syntax, pointer.type_id, wanted))?;
                Ok(Expression::stored(types, pointer.target(), pointee, None))
            }
            "&" => {
                let operand = match &syntax.form {
                    Form::Index(array, index) => self.index(array, index, true)?,
                    _ => self.placed(syntax)?,
                };
                match operand.storage {
                    Storage::Scalar(_, None) | Storage::Aggregate => Ok(Expression {
                        type_id: operand.type_id.pointer(),
                        storage: Storage::Computed,
                        ..operand
                    }),
                    // The name of a function or of an assembler's label is its address already.
                    _ if matches!(syntax.form, Form::Name(_)) && operand.constant().is_some() => {
                        Ok(self.converted(&operand, TypeId::VOID.pointer()))
                    }
                    _ => Err(CompileError::new(
                        &syntax.span,
                        format!("`{}` has no address", self.source(syntax)),
                    )),
                }
            }
            _ => match self.expression(syntax)?.type_id {
                TypeId::VOID => Err(self.mismatch(syntax, TypeId::VOID, "")),
                type_id => Ok(integer(types.size(type_id).into())),
            },
        }
    }

    /// The named type with its pointers, but without its array lengths.
    pub(super) fn element_type(&self, name: &TypeName) -> Result<TypeId, CompileError> {
        let types = &self.scope.types;
        let tag =
            || types.named(name.name.strip_prefix("struct ").or(name.name.strip_prefix("enum "))?);
        let base = types.named(&name.name).or_else(tag).ok_or_else(|| {
            CompileError::missing(
                &name.span,
                format!("unknown type `{}`{}", name.name, suggestion(&name.name, types.names())),
            )
        })?;
        Ok((0..name.pointers).fold(base, |type_id, _| type_id.pointer()))
    }

    fn cast(&mut self, name: &TypeName, syntax: &Syntax) -> Compiled {
        let types = &self.scope.types;
        let type_id = self.element_type(name)?;
        if !name.lengths.is_empty() {
            return Err(CompileError::new(
                &name.span,
                "nothing can be cast to an array; cast to a pointer and index that",
            ));
        }
        let operand = self.placed(syntax)?;
        let variable = self.untyped_variable(syntax, &operand);
        let is_array = |variable: &Variable| match variable.type_id {
            Some(declared) => matches!(types.kind(declared), Kind::Array { .. }),
            None => variable.size > types.size(type_id),
        };
        if type_id.pointee().is_some() && variable.is_some_and(is_array) {
            return Ok(Expression { type_id, storage: Storage::Computed, ..operand });
        }
        let is_untyped = operand.type_id == TypeId::VOID || variable.is_some();
        let is_scalar = Encoding::of(types, type_id, None).is_some();
        if operand.storage != Storage::Computed && (is_untyped || !is_scalar) {
            return Ok(Expression::stored(types, operand.node, type_id, None));
        }
        if !is_scalar {
            return Err(CompileError::new(
                &name.span,
                format!("a number cannot be cast to {0}; write `*({0}*)ADDRESS`", name.name),
            ));
        }
        Ok(self.converted(&self.number_of(operand, syntax)?, type_id))
    }

    fn member(&mut self, syntax: &Syntax, name: &str, whole: &Syntax) -> Compiled {
        let types = &self.scope.types;
        let row = self.chosen_row(syntax)?;
        if let Some(column) = row.as_ref().and_then(|(choice, row)| self.column(choice, row, name))
        {
            return Ok(column);
        }
        let object = match &row {
            Some((choice, row)) => self.whole_row(choice, row),
            None => self.container(syntax)?,
        };
        let fields = types.fields(object.type_id.pointee().unwrap_or(object.type_id));
        if fields.is_none() && row.is_none() {
            return Err(self.mismatch(syntax, object.type_id, "a struct"));
        }
        let fields = fields.unwrap_or_default();
        let field = fields.iter().find(|field| &*field.name == name).ok_or_else(|| {
            let columns = row.iter().flat_map(|(_, row)| &row.columns).map(|column| &*column.0);
            let near = suggestion(name, fields.iter().map(|field| &*field.name).chain(columns));
            CompileError::missing(
                &whole.span,
                format!("`{}` has no field `{name}`{near}", self.source(syntax)),
            )
        })?;
        Ok(object.field(types, field))
    }

    /// C allows the address of the element just past an array's end.
    fn index(&mut self, syntax: &Syntax, index: &Syntax, may_pass_end: bool) -> Compiled {
        let types = &self.scope.types;
        if let Some(register) = self.vdp_register(syntax, index) {
            return register;
        }
        if let Some((choice, row)) = self.table_row(syntax, index)? {
            return Ok(self.whole_row(&choice, &row));
        }
        let array = self.container(syntax)?;
        let position = self.bits(index)?;
        let (element, length) = match *types.kind(array.type_id) {
            // A length of 0 or 1 is the custom for an array that runs on.
            Kind::Array { element, length } => (element, Some(length).filter(|&length| length > 1)),
            // A struct is a table of one row.
            Kind::Struct(_) => (array.type_id, Some(1)),
            _ => (
                array
                    .type_id
                    .pointee()
                    .ok_or_else(|| self.mismatch(syntax, array.type_id, "an array"))?,
                None,
            ),
        };
        if let (Some(length), Some(constant)) = (length, position.constant())
            && !(0..i64::from(length) + i64::from(may_pass_end)).contains(&constant.integer())
        {
            let message = format!(
                "`{}` has the indices 0 to {}, not {}",
                self.source(syntax),
                length - 1,
                constant.integer()
            );
            return Err(CompileError::new(&index.span, message));
        }
        let location = Node::Offset {
            base: array.target(),
            index: position.loaded(),
            stride: types.size(element).into(),
        };
        Ok(Expression::stored(types, location.folded().shared(), element, None))
    }
}
