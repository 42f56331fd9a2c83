//! Compiles a script to the body of a C function.
//!
//! Which objects an event has left is known as it is compiled: all of a type, one, or a list. So
//! an actor's own script, whose type is scoped to that actor, costs no more than plain C.

mod actions;
mod assignments;
mod calls;
pub(crate) mod code;
mod conditions;
mod expressions;
mod flow;
mod scope;
mod services;
mod sound;
mod value;
mod waits;

use crate::mistakes::Result;
use crate::names::identifier;
use crate::project::{Kind, Project};
use crate::source::Span;
use crate::syntax::{Node, Verb};
use code::{Code, Step};
use scope::Scope;
use std::collections::{BTreeMap, BTreeSet};
use waits::Suspension;

/// Something that a script can bring into a scene, whose sprites the scene must then load.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Thing {
    Type(usize),
    Sprite(usize),
    Trigger(usize),
    Scene(usize),
}

/// What the scripts turn out to need from the rest of the build.
#[derive(Default)]
pub(crate) struct Needs {
    pub(crate) modules: BTreeSet<&'static str>,
    /// Who brings in what.
    pub(crate) brings: BTreeSet<(Thing, Thing)>,
    /// The types whose own scripts move them.
    pub(crate) dynamic: BTreeSet<usize>,
    /// Where a script moves another type.
    pub(crate) moved: Vec<(usize, Span)>,
    /// The types that something gives a parent, which may be dynamic.
    pub(crate) children: BTreeSet<usize>,
    /// The characters of all text, in Latin-1.
    pub(crate) glyphs: BTreeSet<u8>,
    /// The most that one wait keeps, and where it is.
    pub(crate) kept_words: usize,
    pub(crate) largest_wait: Option<Span>,
    /// Actors' names and keys. Each is one string in ROM, so that pointers can be compared.
    pub(crate) labels: Vec<String>,
}

impl Needs {
    pub(crate) fn label(&mut self, text: &str) -> String {
        let index = self.labels.iter().position(|known| known == text).unwrap_or_else(|| {
            self.labels.push(text.into());
            self.labels.len() - 1
        });
        label_name(index, text)
    }
}

pub(crate) fn label_name(index: usize, text: &str) -> String {
    format!("name_of_{}_{index}", identifier(text))
}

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
    owner: Thing,
    handler: &'a Node,
    code: Code,
    /// A type that is not here has all its objects.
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
}

/// `lines` are some or all of `handler`'s.
pub(crate) fn compile(
    project: &Project,
    needs: &mut Needs,
    owner: Thing,
    handler: &Node,
    lines: &[Node],
) -> Result<Code> {
    let mut compiler = Compiler {
        project,
        needs,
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
    };
    compiler.begin();
    compiler.lines(lines)?;
    compiler.keep_locals();
    Ok(compiler.code)
}

impl Compiler<'_> {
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
                group.and_then(|group| self.project.types.position(group.as_name()?))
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

    fn declare(&mut self, kind: Kind, hint: &str, name: Option<&str>, value: &str) -> String {
        let c = self.fresh(hint);
        let type_name = match kind {
            Kind::Whole => "s16 ",
            Kind::Fraction => "fraction ",
            Kind::Actor => "Actor *",
        };
        self.write(format!("MAYBE_UNUSED {type_name}{c} = {value};"));
        let name = name.map(str::to_owned);
        let loop_depth = self.loops.len();
        self.locals.push(Local { c: c.clone(), kind: Some(kind), name, loop_depth });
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
        let here = self.here;
        self.write(format!("{opening} {{").trim_start());
        let result = inside(self)?;
        self.scopes = scopes;
        self.here = here;
        self.locals.truncate(locals);
        self.write("}");
        Ok(result)
    }

    /// A block that is a loop, in which a script may wait.
    fn repeated(&mut self, opening: &str, inside: impl FnOnce(&mut Self) -> Result) -> Result {
        self.loops.push(self.code.line_count());
        self.block(opening, inside)?;
        self.loops.pop();
        Ok(())
    }

    /// A new step for the overlay, as the first argument of `MARK`.
    fn step(&mut self, kind: &'static str, span: Span) -> String {
        self.code.add_step(Step { event: self.event, kind, span })
    }

    fn use_module(&mut self, module: &'static str) {
        self.needs.modules.insert(module);
    }

    fn bring(&mut self, thing: Thing) {
        self.needs.brings.insert((self.owner, thing));
    }
}
