//! What a name means. The nearest meaning wins: a row's, a call's, a profile's, the ROM's, and
//! last the machine's. A dollar sign asks for the machine's. What is none of these may be a number.

use super::compile::{Compiled, Compiler};
use super::node::{Node, RowChoice, RowProperty};
use super::parser::{Form, Syntax};
use super::rows::{RowType, Shape};
use super::{CompileError, Expression, Scalars, Setting, Wanted, hexadecimal};
use crate::console::Space;
use crate::console::address::Address;
use crate::console::z80::Z80Register;
use crate::symbols::encoding::Encoding;
use crate::symbols::machine::{Location, Register};
use crate::symbols::names::{Rewrite, suggestion};
use crate::symbols::types::TypeId;
use crate::symbols::{Format, Variable};
use std::sync::Arc;

const REGISTERS: [(&str, Register); 14] = [
    ("sp", Register::Address(7)),
    ("pc", Register::ProgramCounter),
    ("sr", Register::Status),
    ("usp", Register::UserStack),
    ("ssp", Register::SupervisorStack),
    ("lowest_sp", Register::LowestStack),
    ("frame", Register::Frame),
    ("scanline", Register::Scanline),
    ("lines_per_frame", Register::LinesPerFrame),
    ("cycles", Register::Cycles),
    ("call_cycles", Register::CallCycles),
    ("call_sp", Register::CallStack),
    ("busy_cycles", Register::BusyCycles),
    ("lag", Register::Lag),
];

const SPACES: [(&str, Space, TypeId); 4] = [
    ("vram", Space::Vram, TypeId::U8),
    ("cram", Space::Cram, TypeId::U16),
    ("vsram", Space::Vsram, TypeId::U16),
    ("z80", Space::Z80Ram, TypeId::U8),
];

/// Every argument takes at least this many bytes of the stack, and so does a return address.
const STACK_SLOT: u32 = 4;

type ChosenRow = Result<Option<(RowChoice, RowType)>, CompileError>;

impl<'a> Compiler<'a> {
    pub(super) fn name(&mut self, name: &str, syntax: &Syntax) -> Compiled {
        if let Some(found) = (self.row_name(name).or_else(|| self.call_name(name)))
            .or_else(|| self.script_name(name))
            .or_else(|| self.definition(name))
        {
            return Ok(found);
        }
        if let [b'$', b'A' | b'D', b'0'..=b'7'] = name.as_bytes() {
            let digits = &name[1..];
            let register = name.to_lowercase();
            return Err(CompileError::new(
                &syntax.span,
                format!(
                    "`{name}` may be a number or a register; write `0x{digits}` or `{register}`"
                ),
            ));
        }
        if let Some(found) = self.symbol(name, syntax)? {
            self.hidden_gauges.extend(self.scope.hidden_gauge(name));
            return Ok(found);
        }
        if let Some(found) = self.machine_name(name) {
            return Ok(found);
        }
        if self.scope.tables.contains_key(name) {
            return Err(CompileError::new(
                &syntax.span,
                format!("`{name}` is a table; write `{name}[0]` or `count({name})`"),
            ));
        }
        let in_source = self.scope.symbols.source.as_ref().and_then(|it| it.constants.get(name));
        in_source
            .map(|constant| Expression::of_constant(&self.scope.types, *constant))
            .or_else(|| self.gauge_named(name.strip_prefix('$').unwrap_or(name)))
            .or_else(|| {
                Some(Expression::number(hexadecimal::unlike_a_name(name)?, TypeId::INTEGER))
            })
            .ok_or_else(|| CompileError::missing(&syntax.span, self.unknown(name)))
    }

    fn unknown(&self, name: &str) -> String {
        let scope = self.scope;
        let fields = self
            .rows
            .iter()
            .filter_map(|row| scope.types.fields(row.type_id))
            .flatten()
            .map(|field| &*field.name);
        let columns = self.rows.iter().flat_map(|row| &row.columns).map(|column| &*column.0);
        let parameters = self
            .call
            .and_then(|call| call.signature)
            .into_iter()
            .flat_map(|signature| &signature.parameters);
        let known = (scope.definitions.keys().chain(scope.tables.keys()).map(String::as_str))
            .chain(scope.gauges.keys().map(String::as_str))
            .chain(scope.symbols.names().chain(fields).chain(columns))
            .chain(self.locals.iter().map(|local| &*local.name))
            .chain(parameters.map(|parameter| &*parameter.0))
            .chain(REGISTERS.iter().map(|register| register.0));
        if matches!(name, "fm" | "psg") {
            return format!(
                "`{name}`'s registers cannot be read; ask `why` about one, or break on a write to it"
            );
        }
        let near = suggestion(name.rsplit("::").next().unwrap_or(name), known);
        let cause = if near.is_empty() && scope.symbols.format.is_none() {
            "; this ROM has no symbols (see --symbols)"
        } else {
            ""
        };
        let advice = hexadecimal::advice(name).filter(|_| near.is_empty() && name.len() > 1);
        let advice = advice.map(|advice| format!("; {advice}")).unwrap_or_default();
        format!("unknown name `{name}`{near}{cause}{advice}")
    }

    /// Where the locals lack what it is made of, the name is free for other meanings.
    fn script_name(&mut self, name: &str) -> Option<Expression> {
        let is_allowed = !self.locals.is_empty() && !self.is_in_script_name;
        let text = self.scope.script_names.get(name).filter(|_| is_allowed)?;
        let mut inner = Compiler::new(self.scope, text, Setting::default());
        (inner.locals, inner.is_in_script_name) = (self.locals, true);
        let found = inner.finish(&self.scope.parse(text).ok()?, Wanted::Anything).ok()?;
        self.operations += found.operations;
        Some(found)
    }

    fn definition(&mut self, name: &str) -> Option<Expression> {
        self.scope
            .definitions
            .get(name)
            .cloned()
            .inspect(|found| self.operations += found.operations)
    }

    fn symbol(&mut self, name: &str, syntax: &Syntax) -> Result<Option<Expression>, CompileError> {
        let symbols = &self.scope.symbols;
        let types = &self.scope.types;
        let constant = || symbols.constant(name).map(|it| Expression::of_constant(types, it));
        if symbols.format.is_some_and(Format::is_assembly) && !symbols.is_recognised(name) {
            return Ok(constant());
        }
        match symbols.variables_named(name)[..] {
            [] => {}
            [variable] => return Ok(Some(self.variable(variable))),
            ref several => {
                let spell = |variable: &&Variable| {
                    format!(
                        "`{}` at {}",
                        symbols.unique_name(variable, &|_| false),
                        variable.address
                    )
                };
                let choices: Vec<_> = several.iter().take(4).map(spell).collect();
                return Err(CompileError::missing(
                    &syntax.span,
                    format!("`{name}` may mean {}; say which", choices.join(" or ")),
                ));
            }
        }
        let function = symbols.functions_named(name).min_by_key(|function| function.rewrite);
        Ok(function
            .map(|function| {
                Expression::number(function.start.get().into(), TypeId::FUNCTION.pointer())
            })
            .or_else(constant))
    }

    fn variable(&mut self, variable: &'a Variable) -> Expression {
        let types = &self.scope.types;
        let raw =
            Expression::of_raw_variable(types, variable).filter(|_| self.scalars == Scalars::Raw);
        self.read_raw.extend(raw.is_some().then_some(variable));
        raw.unwrap_or_else(|| Expression::of_variable(types, variable))
    }

    /// The variable that an operand is, if its type was only guessed from its size, or is to be
    /// passed over.
    pub(super) fn untyped_variable(
        &self,
        syntax: &Syntax,
        operand: &Expression,
    ) -> Option<&'a Variable> {
        let (Form::Name(name), Node::Constant(address)) = (&syntax.form, &**operand.node) else {
            return None;
        };
        let is_it = |variable: &&Variable| {
            let is_raw = self.scalars == Scalars::Raw && variable.size_without_source.is_some();
            (variable.type_id.is_none() || is_raw)
                && i64::from(variable.address.get()) == address.integer()
        };
        let variables = self.scope.symbols.variables_named(name);
        variables.into_iter().find(is_it).filter(|_| !self.scope.definitions.contains_key(name))
    }

    fn machine_name(&self, spelt: &str) -> Option<Expression> {
        let name = spelt.strip_prefix('$').unwrap_or(spelt).to_lowercase();
        let register = match name.as_bytes() {
            [b'd', number @ b'0'..=b'7'] => Some(Register::Data(number - b'0')),
            [b'a', number @ b'0'..=b'7'] => Some(Register::Address(number - b'0')),
            _ => REGISTERS.iter().find(|known| known.0 == name).map(|known| known.1),
        };
        let register = register.or_else(|| Z80Register::named(&name).map(Register::Z80));
        if let Some(register) = register {
            return Some(Expression::computed(Node::Register(register), TypeId::INTEGER));
        }
        if let Some(&(_, space, element)) = SPACES.iter().find(|known| known.0 == name) {
            return Some(Expression::number(
                Location { space, address: Address::new(0) }.pointer(),
                element.pointer(),
            ));
        }
        match &*name {
            "true" => Some(Expression::number(1, TypeId::INTEGER)),
            "false" => Some(Expression::number(0, TypeId::INTEGER)),
            "null" | "nullptr" => Some(Expression::number(0, TypeId::VOID.pointer())),
            // Assemblers write hexadecimal with a dollar sign.
            _ => Some(Expression::number(hexadecimal::prefixed(spelt)?, TypeId::INTEGER)),
        }
    }

    /// `vdp[N]`, unless the game has a `vdp` of its own.
    pub(super) fn vdp_register(&mut self, array: &Syntax, index: &Syntax) -> Option<Compiled> {
        let Form::Name(name) = &array.form else { return None };
        (name == "$vdp" || name == "vdp" && self.name(name, array).is_err()).then(|| {
            let number = self
                .number(index)?
                .constant()
                .map(|number| number.integer())
                .filter(|number| (0..24).contains(number));
            let number = number.ok_or_else(|| {
                CompileError::new(
                    &index.span,
                    "the VDP's registers have constant numbers, from 0 to 23",
                )
            })?;
            Ok(Expression::computed(Node::Register(Register::Vdp(number as u8)), TypeId::INTEGER))
        })
    }

    fn call_name(&self, name: &str) -> Option<Expression> {
        if let Some(local) = self.locals.iter().find(|local| &*local.name == name) {
            return Some(Expression::of_local(&self.scope.types, local));
        }
        let call = self.call?;
        let types = &self.scope.types;
        let mut offset = 0;
        for (parameter, type_id) in
            call.signature.into_iter().flat_map(|signature| &signature.parameters)
        {
            if &**parameter == name {
                return self.stack_argument(offset, *type_id);
            }
            offset = types
                .size(*type_id)
                .min(0x1_0000)
                .next_multiple_of(STACK_SLOT)
                .wrapping_add(offset);
        }
        if !call.has_returned
            || call.rewrite > Rewrite::Arguments
            || name.strip_prefix('$').unwrap_or(name) != "result"
        {
            return None;
        }
        // Compilers that return a pointer in A0 leave it in D0 as well.
        let type_id = call.signature.map_or(TypeId::U32, |signature| signature.result);
        let encoding = Encoding::of(types, type_id, None).filter(|_| types.size(type_id) <= 4)?;
        Some(Expression::computed(
            Node::Decode(Node::Register(Register::Data(0)).shared(), encoding),
            type_id,
        ))
    }

    /// A small argument lies at the end of its slot.
    pub(super) fn stack_argument(&self, offset: u32, type_id: TypeId) -> Option<Expression> {
        let types = &self.scope.types;
        let call = self.call.filter(|call| call.rewrite == Rewrite::None)?;
        let return_address = if call.has_returned { 0 } else { STACK_SLOT };
        let offset =
            offset.wrapping_add(return_address + STACK_SLOT.saturating_sub(types.size(type_id)));
        let index = Expression::number(offset.into(), TypeId::INTEGER).node;
        let location =
            Node::Offset { base: Node::Register(Register::Address(7)).shared(), index, stride: 1 };
        Some(Expression::stored(types, location.shared(), type_id, None))
    }

    fn row_name(&mut self, name: &str) -> Option<Expression> {
        let types = &self.scope.types;
        for (level, row) in self.rows.clone().iter().rev().enumerate() {
            let choice = RowChoice::Enclosing(level);
            let field = types
                .fields(row.type_id)
                .unwrap_or_default()
                .iter()
                .find(|field| &*field.name == name);
            let found = self
                .column(&choice, row, name)
                .or_else(|| Some(self.whole_row(&choice, row).field(types, field?)));
            if found.is_some() {
                return found;
            }
        }
        let property = match name.strip_prefix('$').unwrap_or(name) {
            "index" => RowProperty::Index,
            "depth" => RowProperty::Depth,
            _ => {
                return self.enclosing_row(name).map(|(choice, row)| self.whole_row(&choice, &row));
            }
        };
        self.rows
            .last()
            .map(|_| Expression::computed(Node::RowProperty(property, 0), TypeId::INTEGER))
    }

    fn enclosing_row(&self, name: &str) -> Option<(RowChoice, RowType)> {
        let level = ["it", "outer"]
            .iter()
            .position(|known| *known == name.strip_prefix('$').unwrap_or(name))?;
        Some((RowChoice::Enclosing(level), self.rows.iter().nth_back(level)?.clone()))
    }

    /// The row that `it`, `outer` or `table[index]` stands for.
    pub(super) fn chosen_row(&mut self, syntax: &Syntax) -> ChosenRow {
        match &syntax.form {
            Form::Name(name) => Ok(self.enclosing_row(name)),
            Form::Index(table, index) => self.table_row(table, index),
            _ => Ok(None),
        }
    }

    pub(super) fn table_row(&mut self, table: &Syntax, index: &Syntax) -> ChosenRow {
        let Some(shape) = self.table(table) else { return Ok(None) };
        Ok(Some((
            RowChoice::Indexed(shape.rows.clone(), self.bits(index)?.loaded()),
            shape.row.clone(),
        )))
    }

    pub(super) fn table(&mut self, syntax: &Syntax) -> Option<Arc<Shape>> {
        let Form::Name(name) = &syntax.form else { return None };
        let shape = self.scope.tables.get(name).filter(|_| self.row_name(name).is_none())?;
        self.operations += shape.rows.operations();
        Some(shape.clone())
    }

    pub(super) fn column(
        &mut self,
        choice: &RowChoice,
        row: &RowType,
        name: &str,
    ) -> Option<Expression> {
        let (_, column) = row.columns.iter().find(|column| &*column.0 == name)?;
        self.operations += column.operations;
        Some(Expression {
            node: Node::InRow(choice.clone(), column.node.clone()).shared(),
            ..*column
        })
    }

    pub(super) fn whole_row(&self, choice: &RowChoice, row: &RowType) -> Expression {
        let location = match choice {
            RowChoice::Enclosing(level) => Node::RowProperty(RowProperty::Location, *level),
            RowChoice::Indexed(..) => {
                Node::InRow(choice.clone(), Node::RowProperty(RowProperty::Location, 0).shared())
            }
        };
        Expression::stored(&self.scope.types, location.shared(), row.type_id, None)
    }
}
