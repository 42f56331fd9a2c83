//! Events. Each condition narrows the scope of its own type, and fails when none is left.

use super::Compiler;
use super::scope::Scope;
use crate::mistakes::Result;
use crate::project::Kind;
use crate::syntax::{Expression, Node, Shape, Verb};

fn split<'a>(condition: &'a Expression, into: &mut Vec<&'a Expression>) {
    if let Shape::Binary("and", left, right) = &condition.shape {
        split(left, into);
        split(right, into);
    } else {
        into.push(condition);
    }
}

/// A condition as C, with the overlay's marks for each outcome.
struct Test {
    c: String,
    held: Vec<String>,
    failed: String,
}

impl Compiler<'_> {
    pub(super) fn event(&mut self, node: &Node) -> Result {
        let outer_event = self.event;
        let outer_scopes = self.scopes.clone();
        if self.nesting == 0 {
            self.event = node.span;
            if node.verb == Verb::When {
                self.scopes = self.first_scopes.clone();
            }
        }
        self.movable_block("", |compiler| {
            let has_more = !node.alternatives.is_empty() || !node.otherwise.is_empty();
            let met = has_more.then(|| compiler.declare(Kind::Whole, "met", None, "0"));
            compiler.block("", |compiler| compiler.branch(node, met.as_deref()))?;
            let Some(met) = met else { return Ok(()) };
            // Side by side, so that a long chain of them is no deeper than a short one.
            let unless_met = format!("if (!{met})");
            for alternative in &node.alternatives {
                compiler.here = alternative.span;
                compiler.movable_block(&unless_met, |compiler| {
                    compiler.branch(alternative, Some(&met))
                })?;
            }
            compiler.block(&unless_met, |compiler| compiler.nested(&node.otherwise))
        })?;
        self.event = outer_event;
        self.scopes = outer_scopes;
        Ok(())
    }

    fn branch(&mut self, node: &Node, met: Option<&str>) -> Result {
        self.if_all_hold(&node["conditions"], |compiler| {
            if let Some(met) = met {
                compiler.write(format!("{met} = 1;"));
            }
            compiler.nested(&node.body)
        })
    }

    pub(super) fn if_all_hold(
        &mut self,
        written: &Expression,
        inside: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        let mut conditions = Vec::new();
        split(written, &mut conditions);
        self.conditions(&conditions, inside)
    }

    fn conditions(
        &mut self,
        conditions: &[&Expression],
        inside: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        let Some((condition, rest)) = conditions.split_first() else { return inside(self) };
        let Test { c, held, failed } = self.test(condition);
        self.block(&format!("if ({c})"), |compiler| {
            held.into_iter().for_each(|mark| compiler.write(mark));
            compiler.conditions(rest, inside)?;
            compiler.here = condition.span;
            compiler.write("} else {");
            compiler.write(failed);
            Ok(())
        })
    }

    /// Narrows as an event does, for the rest of the block. `leave` is the C for when none is left.
    pub(super) fn require(&mut self, written: &Expression, leave: &str) -> Result {
        let mut conditions = Vec::new();
        let outer_event = self.event;
        if self.nesting == 0 {
            self.event = self.here;
        }
        split(written, &mut conditions);
        for condition in conditions {
            let Test { c, held, failed } = self.test(condition);
            self.block(&format!("if (!({c}))"), |compiler| {
                compiler.write(failed);
                compiler.write(leave);
                Ok(())
            })?;
            held.into_iter().for_each(|mark| self.write(mark));
        }
        self.event = outer_event;
        Ok(())
    }

    /// Writes the narrowing. After a mistake, the event's other lines are still looked at.
    fn test(&mut self, condition: &Expression) -> Test {
        self.here = condition.span;
        let scopes = self.scopes.clone();
        let narrowing = self.narrow(condition);
        let (c, narrowed) = self.project.sources.mistakes.note(narrowing).unwrap_or_else(|| {
            (self.scopes, self.tested) = (scopes, None);
            Default::default()
        });
        let mut left: Vec<_> =
            narrowed.iter().filter_map(|index| self.scopes.get(index).cloned()).collect();
        if narrowed.is_empty() && self.reads_self(condition) {
            left.push(Scope::Certain("self".into()));
        }
        let step = self.step("condition", condition.span, !left.is_empty());
        let mark = |scope: &Scope| match scope {
            Scope::Certain(actor) | Scope::One(actor) => format!("MARK({step}, {actor});"),
            Scope::List(list) => format!("mark_scope({step}, &{list});"),
        };
        let held = match left.as_slice() {
            [Scope::Certain(actor) | Scope::One(actor)] => {
                vec![format!("MARK_HELD_FOR({step}, {actor});")]
            }
            _ => [format!("MARK_HELD({step});")].into_iter().chain(left.iter().map(mark)).collect(),
        };
        Test { c, held, failed: format!("MARK_FAILED({step});") }
    }

    /// Writes the narrowing. Gives the C that tells whether any is left, and the types narrowed.
    fn narrow(&mut self, condition: &Expression) -> Result<(String, Vec<usize>)> {
        if let Shape::Unary(pick @ ("pick all" | "pick random"), written) = &condition.shape {
            let index = self.required_type(written)?;
            if *pick == "pick all" {
                self.scopes.remove(&index);
            }
            let list = self.copy_scope(index);
            if *pick == "pick all" {
                self.scopes.insert(index, Scope::List(list.clone()));
                return Ok((format!("{list}.count"), vec![index]));
            }
            let picked =
                self.declare(Kind::Actor, "picked", None, &format!("pick_at_random(&{list})"));
            self.scopes.insert(index, Scope::One(picked.clone()));
            return Ok((picked, vec![index]));
        }
        if let Shape::Binary("overlaps", left, right) = &condition.shape
            && let (Some(first), Some(second)) = (self.named_type(left), self.named_type(right))
        {
            let lists = [self.copy_scope(first), self.copy_scope(second)];
            self.write(format!("keep_overlapping(&{}, &{});", lists[0], lists[1]));
            self.scopes.insert(second, Scope::List(lists[1].clone()));
            self.scopes.insert(first, Scope::List(lists[0].clone()));
            let narrowed = if first == second { vec![first] } else { vec![first, second] };
            return Ok((format!("{}.count", lists[0]), narrowed));
        }
        let Some(index) = self.first_type(condition) else {
            return Ok((self.truth(condition)?, Vec::new()));
        };
        let test = match self.scopes.get(&index).cloned() {
            Some(Scope::Certain(_)) => self.truth(condition)?,
            Some(Scope::One(actor)) => format!("{actor} && {}", self.truth(condition)?),
            before => {
                self.tested = Some((index, before));
                let list = self.declare_list();
                self.write(format!("{list}.count = 0;"));
                self.each_of(index, |compiler, actor| {
                    let test = compiler.truth(condition)?;
                    compiler.write(format!("if ({test}) {list}.actors[{list}.count++] = {actor};"));
                    Ok(())
                })?;
                self.tested = None;
                self.scopes.insert(index, Scope::List(list.clone()));
                format!("{list}.count")
            }
        };
        Ok((test, vec![index]))
    }

    fn reads_self(&self, expression: &Expression) -> bool {
        match &expression.shape {
            Shape::Name(name) => {
                name == "self" || (self.local(name).is_none() && self.is_own_property(name))
            }
            Shape::Field(inner, _) | Shape::Unary(_, inner) | Shape::Index(_, inner) => {
                self.reads_self(inner)
            }
            Shape::Call(called, arguments) => {
                !matches!(called.as_name(), Some("held" | "pressed" | "released"))
                    && arguments.iter().any(|argument| self.reads_self(argument))
            }
            Shape::Binary(_, left, right) => self.reads_self(left) || self.reads_self(right),
            _ => false,
        }
    }
}
