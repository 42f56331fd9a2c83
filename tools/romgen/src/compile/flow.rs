//! The lines of a script in turn: loops, local values and inline code.

use super::Compiler;
use super::code::assembly;
use super::scope::Scope;
use crate::mistakes::Result;
use crate::project::Kind;
use crate::syntax::{Node, Verb};

impl Compiler<'_> {
    pub(super) fn lines(&mut self, lines: &[Node]) -> Result {
        lines.iter().try_for_each(|line| self.line(line))
    }

    pub(super) fn nested(&mut self, lines: &[Node]) -> Result {
        self.nesting += 1;
        self.lines(lines)?;
        self.nesting -= 1;
        Ok(())
    }

    fn line(&mut self, node: &Node) -> Result {
        self.here = node.span;
        match node.verb {
            Verb::When | Verb::If => self.event(node)?,
            Verb::Assign => self.assign(node)?,
            Verb::Tween => self.tween(node)?,
            Verb::Return => self.write("return;"),
            Verb::Let => {
                let name = node["name"].name()?;
                let value = self.value(&node["value"])?;
                self.declare(value.kind, name, Some(name), &value.c);
            }
            Verb::InlineC => {
                self.write(format!("{{{}\n}}", self.project.sources.text(node.span).trim_end()))
            }
            Verb::Assembly => self.write(format!(
                "__asm__ volatile({} : : : \"d0\", \"d1\", \"a0\", \"a1\", \"cc\", \"memory\");",
                assembly(self.project.sources, node.span, true)
            )),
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
            Verb::Forever if !node.waits() => {
                return node
                    .span
                    .fail("this loop would never let the frame end; put a `wait` in it");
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
        let index = node.get("type").map(|name| self.project.types.index_of(name)).transpose()?;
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
