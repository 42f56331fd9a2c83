//! `say`, `ask` and `menu`. Each waits for its turn, opens the dialogue, and waits for the answer.

use super::wording::{Use, Wording};
use super::{Compiler, Thing};
use crate::assets::font::CURSOR;
use crate::mistakes::Result;
use crate::project::Kind;
use crate::syntax::{Expression, Node, Verb};

/// The box may fill the screen's lower half.
const MOST_CHOICES: usize = 8;
const LONGEST_SPEECH: usize = 2000;
/// The room that is allowed for a value in a speech.
const NUMBER_ROOM: usize = 11;
const TEXT_ROOM: usize = 256;

impl Compiler<'_> {
    pub(super) fn dialogue(&mut self, node: &Node) -> Result {
        self.use_module("dialogue");
        self.needs.waits_in_pause = true;
        let is_bare = node.has("at");
        if is_bare {
            self.needs.glyphs.insert(CURSOR);
        } else {
            self.bring(Thing::DialogueBox);
        }
        let choices: Vec<_> = node.children(Verb::Choice).collect();
        if node.verb != Verb::Say && !(1..=MOST_CHOICES).contains(&choices.len()) {
            return node.span.fail(format!(
                "expected from 1 to {MOST_CHOICES} of `choice \"Its text\" {{ }}` in this"
            ));
        }
        self.needs.most_choices = self.needs.most_choices.max(choices.len());

        self.repeated("while (dialogue_is_open)", |compiler| {
            compiler.suspend("WAIT_CONDITION", "0");
            Ok(())
        })?;
        let style = match node.has("without") {
            _ if is_bare => "DIALOGUE_BARE_MENU",
            true => "DIALOGUE_IN_PLAY",
            false => "DIALOGUE_PAUSING",
        };
        let speech = self.speech(node)?;
        self.write(format!("open_dialogue({style}, {speech});"));
        if is_bare {
            let place = format!("{}, {}", self.whole(&node["column"])?, self.whole(&node["row"])?);
            self.write(format!("place_menu({place});"));
        }
        node.child(Verb::Cancel)?;
        for (number, line) in (1..).zip(&node.body) {
            self.here = line.span;
            self.offer(line, number, is_bare)?;
        }
        self.here = node.span;
        self.suspend("WAIT_DIALOGUE", "0");
        if node.verb == Verb::Say {
            return Ok(());
        }
        let answer = self.declare(Kind::Whole, "answer", None, "thread->amount");
        for (number, line) in (1..).zip(&node.body) {
            self.here = line.span;
            self.block(&format!("if ({answer} == {number})"), |compiler| {
                compiler.nested(&line.body)
            })?;
        }
        Ok(())
    }

    /// Each text of the list starts a line.
    fn speech(&mut self, node: &Node) -> Result<String> {
        let mut wording = Wording::default();
        for (index, line) in node.get("lines").map_or(&[][..], Expression::items).iter().enumerate()
        {
            wording.bytes.extend((index > 0).then_some(b'\n'));
            self.add_wording(&mut wording, line, Use::Lines)?;
        }
        if wording.bytes.len() > LONGEST_SPEECH {
            return node.span.fail(format!(
                "too long: one speech has up to {LONGEST_SPEECH} letters; write two"
            ));
        }
        let texts = self
            .project
            .texts
            .borrow()
            .iter()
            .map(Vec::len)
            .max()
            .unwrap_or(0)
            .clamp(TEXT_ROOM, LONGEST_SPEECH);
        let room = wording.bytes.len()
            + wording.values.len() * NUMBER_ROOM
            + usize::from(wording.has_text_value) * texts;
        self.needs.longest_speech = self.needs.longest_speech.max(room);
        self.needs.dialogue_glyphs.extend(&wording.glyphs);
        Ok(wording.arguments())
    }

    fn offer(&mut self, line: &Node, number: usize, is_bare: bool) -> Result {
        if line.verb == Verb::Cancel {
            self.write(format!("allow_cancel({number});"));
            return Ok(());
        }
        let add = |compiler: &mut Self| {
            let mut wording = Wording::default();
            compiler.add_wording(&mut wording, &line["text"], Use::Row)?;
            compiler.write(format!("add_choice({number}, {});", wording.arguments()));
            let needs = &mut *compiler.needs;
            if is_bare { &mut needs.glyphs } else { &mut needs.dialogue_glyphs }
                .extend(wording.glyphs);
            Ok(())
        };
        match line.get("condition") {
            Some(condition) => self.block("", |compiler| compiler.if_all_hold(condition, add)),
            None => add(self),
        }
    }
}
