//! Compiles a script to the body of a C function.
//!
//! Which objects an event has left is known as it is compiled: all of a type, one, or a list. So
//! an actor's own script, whose type is scoped to that actor, costs no more than plain C.

mod actions;
mod assignments;
mod calls;
pub(crate) mod code;
mod conditions;
mod dialogue;
mod expressions;
mod flow;
mod functions;
pub(crate) mod merging;
mod needs;
mod parts;
mod scope;
mod services;
mod sound;
mod value;
mod waits;
mod wording;

use crate::mistakes::Result;
use crate::names::{Identifiers, identifier};
use crate::project::{Kind, Project};
use crate::source::Span;
use crate::syntax::{Node, Verb};
use code::{Code, Step};
use functions::Callee;
pub(crate) use needs::{Needs, Thing, label_name};
use scope::Scope;
use std::collections::BTreeMap;
use waits::Suspension;

/// A C variable of the function, which a wait must keep.
#[derive(Clone)]
struct Local {
    c: String,
    /// None for a list of actors.
    kind: Option<Kind>,
    /// What the script calls it.
    name: Option<String>,
    /// How many loops lie around its declaration.
    loop_depth: usize,
}

struct Compiler<'a> {
    project: &'a Project<'a>,
    needs: &'a mut Needs,
    names: &'a mut Identifiers,
    owner: Thing,
    handler: &'a Node,
    code: Code,
    /// By the index of a type or a group. One that is not here has all its objects.
    scopes: BTreeMap<usize, Scope>,
    first_scopes: BTreeMap<usize, Scope>,
    /// The type whose objects a condition is trying one by one, and its scope before that.
    tested: Option<(usize, Option<Scope>)>,
    locals: Vec<Local>,
    /// The line of C at which each open loop starts, outermost first.
    loops: Vec<usize>,
    suspensions: Vec<Suspension>,
    names_made: usize,
    /// The line being compiled, and the event that it belongs to.
    here: Span,
    event: Span,
    /// How many events and loops lie around the line.
    nesting: usize,
    /// The functions whose lines are being compiled, innermost last.
    callees: Vec<Callee>,
    /// Whether the last `pause` or `unpause` above, in an open block, is a `pause`.
    has_paused: bool,
}

/// `lines` are some or all of `handler`'s.
pub(crate) fn compile(
    project: &Project,
    needs: &mut Needs,
    names: &mut Identifiers,
    owner: Thing,
    handler: &Node,
    lines: &[Node],
) -> Code {
    let mut compiler = Compiler::new(project, needs, names, owner, handler);
    compiler.begin();
    compiler.lines(lines);
    compiler.keep_locals();
    compiler.code
}

impl<'a> Compiler<'a> {
    fn new(
        project: &'a Project<'a>,
        needs: &'a mut Needs,
        names: &'a mut Identifiers,
        owner: Thing,
        handler: &'a Node,
    ) -> Self {
        Self {
            project,
            needs,
            names,
            owner,
            handler,
            code: Code::new(handler.span),
            scopes: BTreeMap::new(),
            first_scopes: BTreeMap::new(),
            tested: None,
            locals: Vec::new(),
            loops: Vec::new(),
            suspensions: Vec::new(),
            names_made: 0,
            here: handler.span,
            event: handler.span,
            nesting: 0,
            callees: Vec::new(),
            has_paused: false,
        }
    }

    /// Sets up `other`, `value` and the scopes that the script starts with.
    fn begin(&mut self) {
        let verb = self.handler.verb;
        if matches!(
            verb,
            Verb::OnCollide | Verb::OnHit | Verb::OnMessage | Verb::OnEnter | Verb::OnLeave
        ) {
            let other = self.declare(Kind::Actor, "other", Some("other"), "event_other");
            let group =
                self.handler.get("group").or_else(|| self.trigger().map(|node| &node["group"]));
            if let Some(touched) =
                group.and_then(|group| self.project.type_or_group(group.as_name()?))
            {
                self.scopes.insert(touched, Scope::One(other));
            }
        }
        if matches!(verb, Verb::OnHit | Verb::OnMessage) {
            self.declare(Kind::Whole, "value", Some("value"), "event_value");
        }
        if let Some(own) = self.own_type() {
            self.scopes.insert(own, Scope::Certain("self".into()));
        }
        self.first_scopes = self.scopes.clone();
    }

    /// The trigger whose script this is.
    fn trigger(&self) -> Option<&Node> {
        let in_scenes =
            self.project.scenes.iter().flat_map(|scene| scene.value.children(Verb::Trigger));
        let mut triggers = self.project.declared(Verb::Trigger).chain(in_scenes);
        triggers.find(|trigger| trigger.body.iter().any(|line| line.span == self.handler.span))
    }

    fn own_type(&self) -> Option<usize> {
        if let Thing::Type(index) = self.owner { Some(index) } else { None }
    }

    fn require_self(&self, span: Span) -> Result<usize> {
        self.own_type().ok_or_else(|| {
            span.mistake("only an actor's script has a `self`; name the actor that you mean")
        })
    }

    fn write(&mut self, text: impl Into<String>) {
        self.code.push(self.here, text.into());
    }

    /// No other name in the C ends with `_` and a number.
    fn fresh(&mut self, hint: &str) -> String {
        self.names_made += 1;
        format!("{}_{}", identifier(hint), self.names_made)
    }

    /// A value of the script's own keeps its name, for the debugger, unless that would hide another.
    fn add_local(&mut self, kind: Kind, hint: &str, name: Option<&str>) -> String {
        let is_free = |c: &String| {
            self.names.is_free_for_local(c)
                && self.locals.iter().all(|local| local.c != *c)
                && self.project.functions.iter().all(|function| identifier(function.name) != *c)
        };
        // The profile tells such a value from the compiler's by its two underscores.
        let hint = format!("{hint}{}", if name.is_some() { "_" } else { "" });
        let c = name.map(identifier).filter(is_free).unwrap_or_else(|| self.fresh(&hint));
        let name = name.map(str::to_owned);
        self.locals.push(Local {
            c: c.clone(),
            kind: Some(kind),
            name,
            loop_depth: self.loops.len(),
        });
        c
    }

    fn declare(&mut self, kind: Kind, hint: &str, name: Option<&str>, value: &str) -> String {
        let c = self.add_local(kind, hint, name);
        let kept = name.map_or(String::new(), |_| format!(" IN_SIGHT({c});"));
        self.write(format!("MAYBE_UNUSED {}{c} = {value};{kept}", kind.c_type()));
        c
    }

    fn declare_list(&mut self) -> String {
        let c = self.fresh("list");
        self.write(format!("Scope {c};"));
        self.locals.push(Local {
            c: c.clone(),
            kind: None,
            name: None,
            loop_depth: self.loops.len(),
        });
        c
    }

    /// Writes a C block. The scopes and the variables that it makes end with it.
    fn block<T>(
        &mut self,
        opening: &str,
        inside: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let scopes = self.scopes.clone();
        let locals = self.locals.len();
        let (here, has_paused) = (self.here, self.has_paused);
        self.write(format!("{opening} {{").trim_start());
        let result = inside(self)?;
        self.scopes = scopes;
        (self.here, self.has_paused) = (here, has_paused);
        self.locals.truncate(locals);
        self.write("}");
        Ok(result)
    }

    /// A block that could be a function of its own, which is given the values around it.
    fn movable_block(&mut self, opening: &str, inside: impl FnOnce(&mut Self) -> Result) -> Result {
        let first_line = self.code.line_count();
        let around = self.locals.iter().map(|local| (local.c.clone(), local.kind)).collect();
        self.block(opening, inside)?;
        self.code.allow_moving(first_line, around);
        Ok(())
    }

    /// A block that is a loop, in which a script may wait.
    fn repeated(&mut self, opening: &str, inside: impl FnOnce(&mut Self) -> Result) -> Result {
        self.loops.push(self.code.line_count());
        self.block(opening, inside)?;
        self.loops.pop();
        Ok(())
    }

    /// A new step for the overlay, as the first argument of `MARK`.
    fn step(&mut self, kind: &'static str, span: Span, has_scope: bool) -> String {
        self.code.add_step(Step { event: self.event, kind, span, has_scope })
    }

    fn use_module(&mut self, module: &'static str) {
        self.needs.modules.insert(module);
    }

    fn bring(&mut self, thing: Thing) {
        self.needs.brings.insert((self.owner, thing));
    }
}
