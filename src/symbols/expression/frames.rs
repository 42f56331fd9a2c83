//! The functions that ask about a frame as a whole: what it called, and how the one before ended.

use super::compile::{Compiled, Compiler};
use super::node::Node;
use super::parser::{Form, Syntax};
use super::{CompileError, Expression, Scope};
use crate::console::address::Address;
use crate::symbols::machine::Copies;
use crate::symbols::names::suggestion;
use crate::symbols::types::TypeId;
use std::sync::atomic::Ordering;

impl Scope {
    /// Keeping each frame's end takes time, so it begins once an expression has asked for it.
    pub(crate) fn wants_previous_frame(&self) -> bool {
        self.wants_previous_frame.load(Ordering::Relaxed)
    }
}

impl Compiler<'_> {
    pub(super) fn previous(&mut self, syntax: &Syntax) -> Compiled {
        let value = self.expression(syntax)?;
        let value =
            if value.type_id == TypeId::TEXT { value } else { self.number_of(value, syntax)? };
        self.scope.wants_previous_frame.store(true, Ordering::Relaxed);
        Ok(Expression::computed(Node::Previous(value.loaded()), value.type_id))
    }

    /// By its name, which also finds its inlined copies, or by its address.
    pub(super) fn called(&mut self, syntax: &Syntax) -> Compiled {
        let symbols = &self.scope.symbols;
        let mut copies = Copies::default();
        if let Form::Name(name) = &syntax.form {
            copies.starts.extend(symbols.functions_named(name).map(|function| function.start));
            let inlined = (0..).zip(symbols.inlines.calls());
            copies.inlined.extend(inlined.filter(|(_, it)| *it.name == **name).map(|(at, _)| at));
        }
        if copies.starts.is_empty() && copies.inlined.is_empty() {
            let address = self.number(syntax).ok().and_then(|it| Some(it.constant()?.integer()));
            let address = address.ok_or_else(|| self.no_such_function(syntax))?;
            copies.starts.push(Address::new(address as u32));
        }
        Ok(Expression::computed(Node::Called(Box::new(copies)), TypeId::INTEGER))
    }

    fn no_such_function(&self, syntax: &Syntax) -> CompileError {
        let Form::Name(name) = &syntax.form else {
            return CompileError::new(&syntax.span, "`called` takes a function's name or address");
        };
        let functions = self.scope.symbols.functions().iter().map(|function| &*function.name);
        let near = suggestion(name, functions);
        CompileError::missing(&syntax.span, format!("there is no function `{name}`{near}"))
    }
}
