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
        let mut conditions = Vec::new();
        split(&node["conditions"], &mut conditions);
        self.block("", |compiler| {
            let met = (!node.otherwise.is_empty())
                .then(|| compiler.declare(Kind::Whole, "met", None, "0"));
            compiler
                .block("", |compiler| compiler.conditions(&conditions, node, met.as_deref()))?;
            match met {
                Some(met) => compiler
                    .block(&format!("if (!{met})"), |compiler| compiler.nested(&node.otherwise)),
                None => Ok(()),
            }
        })?;
        self.event = outer_event;
        self.scopes = outer_scopes;
        Ok(())
    }

    fn conditions(&mut self, conditions: &[&Expression], node: &Node, met: Option<&str>) -> Result {
        let Some((condition, rest)) = conditions.split_first() else {
            if let Some(met) = met {
                self.write(format!("{met} = 1;"));
            }
            return self.nested(&node.body);
        };
        let (test, [passed, failed]) = self.test(condition)?;
        self.block(&format!("if ({test})"), |compiler| {
            passed.into_iter().for_each(|mark| compiler.write(mark));
            compiler.conditions(rest, node, met)?;
            if !failed.is_empty() {
                compiler.here = condition.span;
                compiler.write("} else {");
                failed.into_iter().for_each(|mark| compiler.write(mark));
            }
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
            let (test, [passed, failed]) = self.test(condition)?;
            self.block(&format!("if (!({test}))"), |compiler| {
                failed.into_iter().for_each(|mark| compiler.write(mark));
                compiler.write(leave);
                Ok(())
            })?;
            passed.into_iter().for_each(|mark| self.write(mark));
        }
        self.event = outer_event;
        Ok(())
    }

    /// Writes the narrowing. Gives the C test, and the overlay's marks for when it passes and fails.
    fn test(&mut self, condition: &Expression) -> Result<(String, [Vec<String>; 2])> {
        self.here = condition.span;
        let (test, narrowed) = self.narrow(condition)?;
        let mut left: Vec<_> =
            narrowed.iter().filter_map(|index| self.scopes.get(index).cloned()).collect();
        if narrowed.is_empty() && self.reads_self(condition) {
            left.push(Scope::Certain("self".into()));
        }
        if left.is_empty() {
            return Ok((test, Default::default()));
        }
        let step = self.step("condition", condition.span);
        let mark = |scope: &Scope| match scope {
            Scope::Certain(actor) | Scope::One(actor) => format!("MARK({step}, {actor});"),
            Scope::List(list) => format!("EACH_IN(left_0, {list}) MARK({step}, left_0);"),
        };
        Ok((test, [left.iter().map(mark).collect(), vec![format!("MARK({step}, NULL);")]]))
    }

    /// Writes the narrowing. Gives the C that tells whether any is left, and the types narrowed.
    fn narrow(&mut self, condition: &Expression) -> Result<(String, Vec<usize>)> {
        if let Shape::Unary(pick @ ("pick all" | "pick random"), written) = &condition.shape {
            let index = self.project.types.index_of(written)?;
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
