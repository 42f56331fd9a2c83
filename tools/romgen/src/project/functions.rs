//! The functions that a project declares, and which of them wait.

use super::Project;
use crate::mistakes::Result;
use crate::syntax::forms::FORMS;
use crate::syntax::{Expression, Node, Shape, Verb};

pub(crate) struct Function<'a> {
    pub(crate) name: &'a str,
    pub(crate) parameters: Vec<&'a str>,
    pub(crate) node: &'a Node,
    /// The actor, the component or the scene that it is declared in.
    pub(crate) holder: Option<&'a Node>,
    pub(crate) waits: bool,
}

impl<'a> Project<'a> {
    pub(super) fn add_functions(&mut self) {
        self.add_functions_of(self.nodes, None);
        // One that calls a function that waits does so too.
        while let Some(index) = (self.functions.iter()).position(|function| {
            !function.waits && function.node.body.iter().any(|line| self.waits(line))
        }) {
            self.functions[index].waits = true;
        }
    }

    fn add_functions_of(&mut self, nodes: &'a [Node], holder: Option<&'a Node>) {
        for node in nodes {
            if node.verb == Verb::Function {
                let added = self.add_function(node, holder);
                self.note_declaration(node, added);
            } else if matches!(
                node.verb,
                Verb::Actor | Verb::Context | Verb::Component | Verb::Scene
            ) {
                self.add_functions_of(&node.body, Some(node));
            }
        }
    }

    fn add_function(&mut self, node: &'a Node, holder: Option<&'a Node>) -> Result {
        let (written, listed) = match &node["declaration"].shape {
            Shape::Call(name, parameters) => (&**name, parameters.as_slice()),
            _ => (&node["declaration"], &[][..]),
        };
        let name = written.name()?;
        let parameters: Vec<_> = listed.iter().map(Expression::name).collect::<Result<_>>()?;
        if let Some(again) =
            (0..listed.len()).find(|&at| parameters[..at].contains(&parameters[at]))
        {
            return listed[again].span.fail("this is given twice; rename one");
        }
        // `wait(3)` is the action `wait`, with its value in brackets.
        let takes_one_value = |pattern: &str| {
            let rest = pattern.split(" [").next().and_then(|required| required.strip_prefix(name));
            rest.is_some_and(|rest| rest.starts_with(" <") && rest.matches(' ').count() == 1)
        };
        let in_scripts = FORMS.iter().filter(|form| form.is_in_scripts());
        if parameters.len() == 1 && in_scripts.map(|form| form.pattern).any(takes_one_value) {
            return written
                .span
                .fail(format!("`{name}` is an action already; choose another name"));
        }
        let place = |holder: Option<&Node>| holder.map(|node| node.span);
        if self
            .functions
            .iter()
            .any(|other| other.name == name && place(other.holder) == place(holder))
        {
            return written
                .span
                .fail(format!("the function `{name}` is declared twice; rename one"));
        }
        self.functions.push(Function { name, parameters, node, holder, waits: false });
        Ok(())
    }

    /// Whether this line, or one in its blocks, may take more than a frame.
    pub(crate) fn waits(&self, node: &Node) -> bool {
        node.contains(&|line| {
            let called = line.get("call").and_then(|call| match &call.shape {
                Shape::Call(called, _) => called.last_name(),
                _ => None,
            });
            let waits = |name| {
                self.functions.iter().any(|function| function.waits && function.name == name)
            };
            line.waits_itself() || called.is_some_and(waits)
        })
    }
}
