//! Calls of the project's own functions.
//!
//! A function declares no kinds. It is compiled once for each type of actor that calls it and each
//! list of kinds that it is given, so it costs what the same lines would in a script. One that
//! waits is written out in the script that calls it, whose thread then keeps its values.

use super::code::Code;
use super::merging::OWNER_PARAMETERS;
use super::scope::Scope;
use super::value::Value;
use super::{Compiler, Thing};
use crate::mistakes::Result;
use crate::project::{Function, Kind};
use crate::source::Span;
use crate::syntax::{Expression, Node, Shape, Verb};
use std::collections::BTreeMap;

/// Functions that wait are written out within one another, up to this many lines of C in a script.
const LONGEST_SCRIPT: usize = 200_000;
const DEEPEST_CALL: usize = 24;

/// A function as it is compiled for one owner and one list of kinds.
pub(crate) struct Instance {
    function: usize,
    owner: Thing,
    kinds: Vec<Kind>,
    result: Option<Kind>,
    is_finished: bool,
    pub(crate) name: String,
    /// Its C heading and its code, unless an earlier instance is the same.
    pub(crate) compiled: Option<(String, Code)>,
}

/// A function whose lines are being compiled.
pub(super) struct Callee {
    function: usize,
    pub(super) first_local: usize,
    pub(super) outer_loops: usize,
    /// The label that `return` goes to, in one that is written out.
    end: Option<String>,
    /// The kind that its values are returned as, and the kind that would hold them all.
    result: Option<Kind>,
    result_seen: Option<Kind>,
}

impl<'a> Compiler<'a> {
    /// That of the owner or of its components comes before one at the top of a file.
    fn function_of(&self, owner: Thing, name: &str) -> Option<usize> {
        let project = self.project;
        let holders = match owner {
            Thing::Type(index) => project.types[index].value.components.clone(),
            Thing::Scene(index) => vec![project.scenes[index].value],
            _ => Vec::new(),
        };
        let held_by = |holder: Option<&Node>| {
            let place = holder.map(|node| node.span);
            project
                .functions
                .iter()
                .position(|it| it.name == name && it.holder.map(|node| node.span) == place)
        };
        holders.into_iter().map(Some).chain([None]).find_map(held_by)
    }

    pub(super) fn call_as_action(&mut self, call: &Expression) -> Result {
        let Shape::Call(called, arguments) = &call.shape else { return Ok(()) };
        let subject = match &called.shape {
            Shape::Field(subject, _) if subject.as_name() != Some("self") => Some(&**subject),
            _ => None,
        };
        let name = called.last_name().unwrap_or_default();
        let own = self.function_of(self.owner, name).filter(|_| subject.is_none());
        if let Some(index) = own.filter(|&index| self.project.functions[index].waits) {
            return self
                .movable_block("", |compiler| compiler.write_out(index, arguments, call.span));
        }
        let targets = self.targets(subject, name);
        if targets.is_empty() {
            self.value(call)?;
            return call.span.fail(format!(
                "the value of `{name}` is not used; put it in a variable, or test it with `if`"
            ));
        }
        let act = |compiler: &mut Self, actor: &str| {
            let (c, _) =
                compiler.dispatch(&targets, subject.map(|_| actor), arguments, call.span)?;
            compiler.write(format!("(void){c};"));
            Ok(())
        };
        if subject.is_some() { self.act_on(subject, act) } else { act(self, "self") }
    }

    /// `None` if the project has no such function, and otherwise its value, if it gives one.
    pub(super) fn call_own_function(
        &mut self,
        subject: Option<&Expression>,
        name: &Expression,
        arguments: &[Expression],
        span: Span,
    ) -> Result<Option<Option<Value>>> {
        let subject = subject.filter(|subject| subject.as_name() != Some("self"));
        let targets = self.targets(subject, name.name()?);
        if targets.is_empty() {
            let elsewhere =
                self.project.functions.iter().find(|it| name.as_name() == Some(it.name));
            return match elsewhere.and_then(|it| it.holder?.get("name")?.as_name()) {
                Some(holder) if subject.is_none() => name.span.fail(format!(
                    "this function belongs to `{holder}`; call it on an actor, or declare it at the top of a file"
                )),
                _ => Ok(None),
            };
        }
        let Some(subject) = subject else {
            let (c, kind) = self.dispatch(&targets, None, arguments, span)?;
            return Ok(Some(kind.map(|kind| Value::new(kind, c))));
        };
        let (actor, value) = (self.fresh("called"), self.value_as(subject, Kind::Actor)?.c);
        let (c, kind) = self.dispatch(&targets, Some(&actor), arguments, span)?;
        Ok(Some(kind.map(|kind| {
            Value::new(kind, format!("({{ Actor *{actor} = {value}; {actor} ? {c} : 0; }})"))
        })))
    }

    /// The owners that a call may run for, each with its function. `other` may be of any type that
    /// declares one, or else of those that the script's heading names.
    fn targets(&self, subject: Option<&Expression>, name: &str) -> Vec<(Thing, usize)> {
        let with_function = |owner: Thing| Some((owner, self.function_of(owner, name)?));
        let Some(subject) = subject else { return with_function(self.owner).into_iter().collect() };
        let touched = self.handler.get("group").filter(|_| subject.as_name() == Some("other"));
        let known = self.named_type(touched.unwrap_or(subject));
        let types = known
            .map_or((0..self.project.types.len()).collect(), |index| self.project.members(index));
        let found = types.into_iter().map(Thing::Type).filter_map(with_function);
        found
            .filter(|&(_, index)| known.is_some() || self.project.functions[index].holder.is_some())
            .collect()
    }

    /// The C of a call, on `actor` or else on the script's owner, and the kind of its value.
    fn dispatch(
        &mut self,
        targets: &[(Thing, usize)],
        actor: Option<&str>,
        arguments: &[Expression],
        span: Span,
    ) -> Result<(String, Option<Kind>)> {
        let values: Vec<_> =
            arguments.iter().map(|argument| self.value(argument)).collect::<Result<_>>()?;
        let kinds: Vec<_> = values.iter().map(|value| value.kind).collect();
        let listed: String = values.iter().map(|value| format!(", {}", value.c)).collect();
        let mut calls = Vec::new();
        for &(owner, index) in targets {
            let function = &self.project.functions[index];
            check_arguments(function, arguments, span)?;
            if function.waits {
                return span.fail(format!("`{}` waits, so it is called on a line of its own, by the actor or the scene that it runs for", function.name));
            }
            let instance = self.instance(index, owner, &kinds, span)?;
            let Instance { name, result, is_finished, .. } = &self.needs.functions[instance];
            let mut call = format!("{name}({}, script{listed})", actor.unwrap_or("self"));
            if result.is_none() {
                call = format!("({call}, 0)");
            }
            if !is_finished {
                call = format!("(stack_has_room(\"{name}\") ? {call} : 0)");
            }
            calls.push((owner, call, *result));
        }
        let result = calls[0].2;
        if calls.iter().any(|call| call.2.is_some() && result.is_some() && call.2 != result) {
            return span.fail("this function gives different kinds of value for different types of actor; make them alike");
        }
        let case = |(owner, call, _): &(Thing, String, _)| match (actor, owner) {
            (Some(actor), Thing::Type(index)) => {
                format!("{actor}->type == {} ? {call} : ", self.type_constant(*index))
            }
            _ => call.clone(),
        };
        let cases: String = calls.iter().map(case).collect();
        Ok((if actor.is_some() { format!("({cases}0)") } else { cases }, result))
    }

    fn instance(
        &mut self,
        function: usize,
        owner: Thing,
        kinds: &[Kind],
        span: Span,
    ) -> Result<usize> {
        let all = &self.needs.functions;
        if let Some(known) = all
            .iter()
            .position(|it| (it.function, it.owner, it.kinds.as_slice()) == (function, owner, kinds))
        {
            return Ok(known);
        }
        if all.iter().filter(|it| !it.is_finished).count() == DEEPEST_CALL {
            return span.fail(format!(
                "functions call one another more than {DEEPEST_CALL} deep here; flatten them"
            ));
        }
        let declared = &self.project.functions[function];
        self.needs.functions_called.insert(function);
        let index = self.needs.functions.len();
        let name = self.names.fresh(declared.name);
        // A call of itself must be taken to give something before its `return` lines are reached.
        let result =
            declared.node.contains(&|line| line.verb == Verb::ReturnValue).then_some(Kind::Whole);
        self.needs.functions.push(Instance {
            function,
            owner,
            kinds: kinds.into(),
            result,
            is_finished: false,
            name,
            compiled: None,
        });
        let (mut parameters, mut code, seen) = self.compile_instance(index);
        if seen.is_some() && seen != result {
            self.needs.functions.truncate(index + 1);
            self.needs.functions[index].result = seen;
            (parameters, code, _) = self.compile_instance(index);
        }
        let (earlier, later) = self.needs.functions.split_at_mut(index);
        let is_a_leaf = later.len() == 1;
        let instance = &mut later[0];
        let is_twin = |it: &&Instance| {
            (it.function, &it.kinds, it.result) == (function, &instance.kinds, instance.result)
                && it.compiled.as_ref().is_some_and(|compiled| compiled.1 == code)
        };
        match earlier.iter().find(is_twin).filter(|_| is_a_leaf) {
            Some(twin) => instance.name = twin.name.clone(),
            None => {
                let c_type = instance.result.map_or("void ", Kind::c_type);
                instance.compiled = Some((
                    format!("OBSERVED {c_type}{}({OWNER_PARAMETERS}{parameters})", instance.name),
                    code,
                ));
            }
        }
        instance.is_finished = true;
        Ok(index)
    }

    /// Gives the C of its parameters, its code, and the kind that its `return` lines need.
    fn compile_instance(&mut self, index: usize) -> (String, Code, Option<Kind>) {
        let Instance { function, owner, result, ref kinds, .. } = self.needs.functions[index];
        let (declared, kinds) = (&self.project.functions[function], kinds.clone());
        let mut inner = Compiler::new(self.project, self.needs, self.names, owner, declared.node);
        inner.begin();
        inner.callees.push(Callee {
            function,
            first_local: 0,
            outer_loops: 0,
            end: None,
            result,
            result_seen: None,
        });
        let mut parameters = String::new();
        for (name, kind) in declared.parameters.iter().zip(kinds) {
            let c = inner.add_local(kind, name, Some(name));
            parameters += &format!(", MAYBE_UNUSED {}{c}", kind.c_type());
            inner.write(format!("IN_SIGHT({c});"));
        }
        inner.lines(&declared.node.body);
        if result.is_some() {
            inner.here = declared.node.span;
            inner.write("return 0;");
        }
        (parameters, inner.code, inner.callees[0].result_seen)
    }

    fn write_out(&mut self, function: usize, arguments: &[Expression], span: Span) -> Result {
        let declared = &self.project.functions[function];
        check_arguments(declared, arguments, span)?;
        if self.callees.iter().any(|callee| callee.function == function) {
            return span.fail("a function that waits cannot call itself; use a loop");
        }
        if self.callees.len() == DEEPEST_CALL || self.code.line_count() > LONGEST_SCRIPT {
            return span.fail("this script is too long with its functions that wait written out; use messages for some");
        }
        self.needs.functions_called.insert(function);
        let values: Vec<_> =
            arguments.iter().map(|argument| self.value(argument)).collect::<Result<_>>()?;
        let first_local = self.locals.len();
        for (name, value) in declared.parameters.iter().zip(values) {
            self.declare(value.kind, name, Some(name), &value.c);
        }
        let end = self.fresh("end");
        let outer_loops = self.loops.len();
        self.callees.push(Callee {
            function,
            first_local,
            outer_loops,
            end: Some(end.clone()),
            result: None,
            result_seen: None,
        });
        let own: BTreeMap<_, _> =
            self.own_type().map(|own| (own, Scope::Certain("self".into()))).into_iter().collect();
        self.scopes = own.clone();
        let outer =
            (std::mem::replace(&mut self.first_scopes, own), std::mem::take(&mut self.nesting));
        self.lines(&declared.node.body);
        (self.first_scopes, self.nesting) = outer;
        self.callees.pop();
        self.here = span;
        self.write(format!("{end}: MAYBE_UNUSED;"));
        Ok(())
    }

    pub(super) fn end_script_or_function(&mut self, node: &Node) -> Result {
        let value = node.get("value").map(|written| self.value(written)).transpose()?;
        let c = match (self.callees.last_mut(), value) {
            (Some(Callee { end: Some(end), .. }), None) => format!("goto {end};"),
            (Some(Callee { result: Some(_), .. }), None) => "return 0;".into(),
            (_, None) => "return;".into(),
            (Some(Callee { end: None, result: Some(result), result_seen, .. }), Some(value)) => {
                let is_number = |kind: Kind| kind <= Kind::Fraction;
                let seen = match *result_seen {
                    Some(seen) if is_number(seen) && is_number(value.kind) => {
                        seen.joined(value.kind)
                    }
                    Some(seen) if seen != value.kind => {
                        return node.span.fail(format!(
                            "an earlier `return` gives {}, and this {}; make them alike",
                            seen.description(),
                            value.kind.description()
                        ));
                    }
                    _ => value.kind,
                };
                *result_seen = Some(seen);
                // If the kinds differ, the function is compiled again.
                format!(
                    "return {};",
                    value.converted(*result, node.span).map(|value| value.c).unwrap_or_default()
                )
            }
            (Some(_), Some(_)) => {
                return node
                    .span
                    .fail("a function that waits gives no value; put it in a variable");
            }
            (None, Some(_)) => {
                return node.span.fail("only a function gives a value; write `return` alone");
            }
        };
        self.write(c);
        Ok(())
    }
}

fn check_arguments(function: &Function, arguments: &[Expression], span: Span) -> Result {
    if arguments.len() == function.parameters.len() {
        return Ok(());
    }
    span.fail(format!("write `{}({})`", function.name, function.parameters.join(", ")))
}
