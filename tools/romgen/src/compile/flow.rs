//! The lines of a script in turn: loops, local values and inline code.

use super::Compiler;
use super::code::assembly;
use super::scope::Scope;
use crate::mistakes::Result;
use crate::project::Kind;
use crate::syntax::{Expression, Node, Verb};

fn leaves_loop(line: &Node) -> bool {
    matches!(line.verb, Verb::Break | Verb::Return | Verb::ReturnValue)
}

impl Compiler<'_> {
    /// A line's mistake is noted, and the next is compiled as if that line were not there.
    pub(super) fn lines(&mut self, lines: &[Node]) {
        for line in lines {
            let (scopes, locals) = (self.scopes.clone(), self.locals.len());
            let depths = (self.loops.len(), self.nesting, self.event);
            let compiled = self.line(line);
            if self.project.sources.mistakes.note(compiled).is_none() {
                self.scopes = scopes;
                self.locals.truncate(locals);
                self.loops.truncate(depths.0);
                (self.nesting, self.event) = (depths.1, depths.2);
                if let (Verb::Let, Some(name)) =
                    (line.verb, line.get("name").and_then(Expression::as_name))
                {
                    self.project.sources.mistakes.doubt(name);
                }
            }
        }
    }

    pub(super) fn nested(&mut self, lines: &[Node]) -> Result {
        self.nesting += 1;
        self.lines(lines);
        self.nesting -= 1;
        Ok(())
    }

    fn line(&mut self, node: &Node) -> Result {
        self.here = node.span;
        match node.verb {
            Verb::When | Verb::If => self.event(node)?,
            Verb::Assign => self.assign(node)?,
            Verb::Tween => self.tween(node)?,
            Verb::Return | Verb::ReturnValue => self.end_script_or_function(node)?,
            Verb::Call => self.call_as_action(&node["call"])?,
            Verb::Break | Verb::Continue => {
                let word = if node.verb == Verb::Break { "break" } else { "continue" };
                if self.loops.len() == self.callees.last().map_or(0, |callee| callee.outer_loops) {
                    return node.span.fail(format!(
                        "`{word}` belongs in a loop; to end the script, write `return`"
                    ));
                }
                self.write(format!("{word};"));
            }
            Verb::Let => {
                let name = node["name"].name()?;
                let value = self.value(&node["value"])?;
                self.declare(value.kind, name, Some(name), &value.c);
            }
            Verb::InlineC => {
                let text = format!("{{{}\n}}", self.project.sources.text(node.span).trim_end());
                self.code.push_inline(node.span, text);
            }
            Verb::Assembly => {
                let text = assembly(self.project.sources, node.span, true);
                let changed = r#""d0", "d1", "a0", "a1", "cc", "memory""#;
                self.code
                    .push_inline(node.span, format!("__asm__ volatile({text} : : : {changed});"));
            }
            Verb::Repeat => self.block("", |compiler| {
                let times = compiler.whole(&node["times"])?;
                let left = compiler.declare(Kind::Whole, "left", None, &times);
                compiler.repeated(&format!("while ({left}-- > 0)"), |compiler| {
                    compiler.nested(&node.body)
                })
            })?,
            Verb::While => self.repeated("for (;;)", |compiler| {
                compiler.require(&node["condition"], "break;")?;
                compiler.nested(&node.body)
            })?,
            Verb::Forever if !self.project.waits(node) && !node.contains(&leaves_loop) => {
                return node.span.fail(
                    "this loop would never let the frame end; put a `wait` in it, or a `break`",
                );
            }
            Verb::Forever => self.repeated("for (;;)", |compiler| compiler.nested(&node.body))?,
            Verb::Each
            | Verb::EachChild
            | Verb::DepthFirst
            | Verb::BreadthFirst
            | Verb::EachFound => {
                self.block("", |compiler| compiler.for_each(node))?;
            }
            _ if node.waits_itself() => self.wait(node)?,
            _ => self.action(node)?,
        }
        Ok(())
    }

    fn for_each(&mut self, node: &Node) -> Result {
        let index = node.get("type").map(|name| self.required_type(name)).transpose()?;
        let list = self.declare_list();
        let top = self.top(node.get("top"))?;
        match (index, node.verb) {
            (Some(index), _) => self.fill_list(&list, index),
            (_, Verb::EachChild) => self.write(format!("walk_children(&{list}, {top});")),
            (_, Verb::DepthFirst) => self.write(format!("walk_depth_first(&{list}, {top});")),
            (_, Verb::BreadthFirst) => self.write(format!("walk_breadth_first(&{list}, {top});")),
            _ => {
                let names = self.name_sequence(&node["names"])?;
                self.write(format!("walk_sequence(&{list}, {top}, {names});"));
            }
        }
        self.write(format!("reverse_scope(&{list});"));
        self.repeated(&format!("while ({list}.count)"), |compiler| {
            let actor = compiler.declare(
                Kind::Actor,
                "it",
                Some("it"),
                &format!("{list}.actors[--{list}.count]"),
            );
            if let Some(index) = index {
                compiler.scopes.insert(index, Scope::One(actor));
            }
            compiler.nested(&node.body)
        })
    }
}
