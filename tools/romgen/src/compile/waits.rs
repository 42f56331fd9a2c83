//! Actions that span frames. At each, the function keeps its variables in a thread and returns;
//! when it is resumed it jumps back to that place and takes them out again.

use super::Compiler;
use super::calls::buttons;
use super::code::hole;
use crate::project::Kind;
use crate::source::Result;
use crate::syntax::{Node, Verb};

impl Compiler<'_> {
    pub(super) fn wait(&mut self, node: &Node) -> Result {
        if matches!(self.handler.verb, Verb::OnExit | Verb::OnPause) {
            return node.span.fail("this takes more than a frame, and nothing waits in `on exit` or `on pause`; move it to `on update`");
        }
        self.use_module("threads");
        match node.verb {
            Verb::Wait => {
                let frames = self.whole(&node["frames"])?;
                self.suspend("WAIT_FRAMES", &frames);
            }
            Verb::WaitFor => self.suspend("WAIT_BUTTON", &buttons(node["buttons"].items())?),
            Verb::WaitUntil => {
                let condition = self.truth(&node["condition"])?;
                self.block(&format!("while (!{condition})"), |compiler| {
                    compiler.suspend("WAIT_CONDITION", "0");
                    Ok(())
                })?;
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
        let (x, y, speed) =
            (self.whole(&node["x"])?, self.whole(&node["y"])?, self.rate_or(node, "speed", "ONE")?);
        let (x, y) =
            (self.declare(Kind::Whole, "x", None, &x), self.declare(Kind::Whole, "y", None, &y));
        let speed = self.declare(Kind::Whole, "speed", None, &speed);
        self.block("for (;;)", |compiler| {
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

    fn suspend(&mut self, waits_for: &str, amount: &str) {
        self.code.resume_points += 1;
        let (point, line) =
            (self.code.resume_points, hole("u16", self.project.sources.line(self.here)));
        self.write(format!(
            "thread = suspend_script(thread, self, script, {point}, {line}, {waits_for}, {amount});"
        ));
        self.write("if (!thread) return;");
        let (mut words, mut restores) = (0, Vec::new());
        for local in self.locals.clone() {
            let (c, kept) = (local.c, format!("thread->kept[{words}]"));
            let (keep, restore, length) = match local.kind {
                Some(Kind::Whole) => (format!("{kept} = {c};"), format!("{c} = {kept};"), 1),
                Some(Kind::Actor) => {
                    (format!("{kept} = handle_of({c});"), format!("{c} = look_up({kept});"), 1)
                }
                Some(Kind::Fraction) => (
                    format!("keep_fraction(&{kept}, {c});"),
                    format!("{c} = kept_fraction(&{kept});"),
                    2,
                ),
                None => (
                    format!("keep_scope(&{kept}, &{c});"),
                    format!("restore_scope(&{c}, &{kept});"),
                    1 + self.project.settings.max_actors(),
                ),
            };
            self.write(keep);
            restores.push(restore);
            words += length;
        }
        self.needs.kept_words = self.needs.kept_words.max(words);
        self.write("return;");
        self.write(format!("resume{point}:;"));
        restores.into_iter().for_each(|restore| self.write(restore));
    }
}
