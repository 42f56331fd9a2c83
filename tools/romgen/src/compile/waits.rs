//! Actions that span frames. At each, the function keeps its variables in a thread and returns;
//! when it is resumed it jumps back to that place and takes them out again.

use super::code::hole;
use super::{Compiler, Local};
use crate::mistakes::Result;
use crate::project::Kind;
use crate::source::Span;
use crate::syntax::{Node, Verb};

/// A place where the function returns, to go on later.
pub(super) struct Suspension {
    span: Span,
    /// The line of C with its `return`. The next has the label that it resumes at.
    line: usize,
    locals: Vec<Local>,
    loops: Vec<usize>,
}

impl Compiler<'_> {
    pub(super) fn wait(&mut self, node: &Node) -> Result {
        if self.handler.verb == Verb::OnExit {
            return node.span.fail("this takes more than a frame, and nothing waits in `on exit`; do it before `go to`");
        }
        self.needs.waits_in_pause |= self.handler.verb == Verb::OnPause;
        if self.has_paused {
            self.project.warn_of_format(
                node.span,
                "a script that has paused the game stands still at a wait too, and does not go on",
            );
        }
        self.use_module("threads");
        match node.verb {
            Verb::Wait => {
                let frames = self.whole(&node["frames"])?;
                self.suspend("WAIT_FRAMES", &frames);
            }
            Verb::WaitFor => {
                let mut buttons = self.buttons(node["buttons"].items())?;
                if let Some(pad) = node.get("pad") {
                    buttons += &format!(" | ({} == 2 ? ON_SECOND_PAD : 0)", self.pad(pad)?);
                }
                self.suspend("WAIT_BUTTON", &buttons);
            }
            Verb::WaitForAnimation => {
                self.require_self(node.span)?;
                self.use_module("animation_ends");
                self.repeated("for (;;)", |compiler| {
                    compiler.suspend("WAIT_ANIMATION", "0");
                    compiler.write("if (animation_is_over(self)) break;");
                    Ok(())
                })?;
            }
            Verb::Say | Verb::Ask | Verb::Menu => {
                self.movable_block("", |compiler| compiler.dialogue(node))?
            }
            Verb::WaitUntil => {
                // No C loop, whose end would be the end of the scopes that the conditions leave.
                let again = self.fresh("again");
                let test = self.fresh("test");
                self.write(format!("goto {test};"));
                self.write(format!("{again}:;"));
                self.suspend("WAIT_CONDITION", "0");
                self.write(format!("{test}:;"));
                self.require(&node["condition"], &format!("goto {again};"))?;
            }
            Verb::FadeIn | Verb::FadeOut => {
                self.action(node)?;
                self.suspend("WAIT_FADE", "0");
            }
            _ => self.block("", |compiler| compiler.move_to(node))?,
        }
        Ok(())
    }

    fn move_to(&mut self, node: &Node) -> Result {
        self.note_movement(node.get("actor"));
        let x = self.whole(&node["x"])?;
        let y = self.whole(&node["y"])?;
        let speed = self.rate_or(node, "speed", "ONE")?;
        let x = self.declare(Kind::Whole, "x", None, &x);
        let y = self.declare(Kind::Whole, "y", None, &y);
        let speed = self.declare(Kind::Whole, "speed", None, &speed);
        self.repeated("for (;;)", |compiler| {
            let arrived = compiler.fresh("arrived");
            compiler.write(format!("u16 {arrived} = 1;"));
            compiler.act_on(node.get("actor"), |compiler, actor| {
                compiler.write(format!("{arrived} &= step_toward({actor}, {x}, {y}, {speed});"));
                Ok(())
            })?;
            compiler.write(format!("if ({arrived}) break;"));
            compiler.suspend("WAIT_MOVE", "0");
            Ok(())
        })
    }

    pub(super) fn suspend(&mut self, waits_for: &str, amount: &str) {
        self.code.resume_points += 1;
        let point = self.code.resume_points;
        let line = hole("u16", self.project.sources.line(self.here));
        self.write(format!(
            "thread = suspend_script(thread, self, script, {point}, {line}, {waits_for}, {amount});"
        ));
        self.write("if (!thread) return;");
        self.suspensions.push(Suspension {
            span: self.here,
            line: self.code.line_count(),
            locals: self.locals.clone(),
            loops: self.loops.clone(),
        });
        self.write("return;");
        self.write(format!("resume{point}:;"));
    }

    /// Every thread has room for the most that any wait keeps, and a list is large. So a wait keeps
    /// only the lists that are read after it, which is known once the whole script is written.
    pub(super) fn keep_locals(&mut self) {
        let mut suspensions = std::mem::take(&mut self.suspensions);
        for Suspension { line, locals, loops, .. } in &mut suspensions {
            locals.retain(|local| {
                let first_reached = *loops.get(local.loop_depth).unwrap_or(line);
                local.kind.is_some() || self.code.mentions(&local.c, first_reached)
            });
        }
        // From the end, as adding lines moves those below.
        suspensions.into_iter().rev().for_each(|suspension| self.keep(suspension));
    }

    fn keep(&mut self, Suspension { span, line, locals, .. }: Suspension) {
        let mut words = 0;
        let mut keeps = Vec::new();
        let mut restores = Vec::new();
        for local in locals {
            let c = local.c;
            let kept = format!("thread->kept[{words}]");
            let (keep, restore, length) = match local.kind {
                Some(Kind::Whole) => (format!("{kept} = {c};"), format!("{c} = {kept};"), 1),
                Some(Kind::Actor) => {
                    (format!("{kept} = handle_of({c});"), format!("{c} = look_up({kept});"), 1)
                }
                Some(kind) => (
                    format!("PAIR({kept}) = (u32){c};"),
                    format!("{c} = ({})PAIR({kept});", kind.c_type().trim()),
                    2,
                ),
                None => (
                    format!("keep_scope(&{kept}, &{c});"),
                    format!("restore_scope(&{c}, &{kept});"),
                    1 + self.project.settings.max_actors(),
                ),
            };
            keeps.push(keep);
            restores.push(restore);
            words += length;
        }
        if words > self.needs.kept_words {
            self.needs.kept_words = words;
            self.needs.largest_wait = Some(span);
        }
        // So that a part of a long script, if it is called again, starts from its top.
        restores.push("thread->resume_point = 0;".into());
        self.code.insert(line + 2, span, restores);
        self.code.insert(line, span, keeps);
    }
}
