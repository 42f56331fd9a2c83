//! The tables of music and of sound effects.

use super::Emitter;
use super::data::rows;
use crate::assets::notes::{self, Range};
use crate::mistakes::Result;
use crate::syntax::{Node, Verb};

const INSTRUMENTS: [&str; 7] = ["bass", "bell", "brass", "flute", "pad", "pluck", "drums"];
const MOST_VOICES: usize = 6;

impl Emitter<'_> {
    /// Gives the part of `game.c` that scripts refer to.
    pub(super) fn sounds(&mut self) -> Result<String> {
        let project = self.project;
        let mut text = String::new();
        for tune in project.tunes.iter() {
            text += &self.music(&tune.c, tune.value)?;
        }
        for sound in project.sounds.iter() {
            let is_noise = sound.value.verb == Verb::Noise;
            let steps = notes::steps(
                project.sources,
                &sound.value["notes"],
                if is_noise { &Range::Drums } else { &Range::Psg },
            )?;
            let period = project.whole_or(sound.value, "period", 1..=255, 3)?;
            let notes = self.numbers(&format!("{}_notes", sound.name), &steps);
            text += &format!(
                "const Sound {} = {{{}, {period}, {}, {notes}}};\n",
                sound.c,
                u8::from(is_noise),
                steps.len()
            );
        }
        Ok(text)
    }

    fn music(&mut self, c: &str, node: &Node) -> Result<String> {
        if !(1..=MOST_VOICES).contains(&node.body.len()) {
            return node.span.fail(format!(
                "music has from 1 to {MOST_VOICES} voices, and this has {}",
                node.body.len()
            ));
        }
        let mut voices = Vec::new();
        for line in &node.body {
            let instrument = line["instrument"].name()?;
            if !INSTRUMENTS.contains(&instrument) {
                return line["instrument"]
                    .span
                    .fail(format!("expected an instrument: {}", INSTRUMENTS.join(", ")));
            }
            let steps = notes::steps(
                self.project.sources,
                &line["notes"],
                if instrument == "drums" { &Range::Drums } else { &Range::Fm },
            )?;
            let list = self.numbers(&format!("{c}_{instrument}"), &steps);
            voices.push(format!("{{{}, {}, {list}}}", instrument.to_uppercase(), steps.len()));
        }
        // A step is half a beat.
        let steps_per_minute = self.project.whole(&node["tempo"], 20..=900)? * 2;
        let list = self.array("Voice", &format!("{c}_voices"), rows(&voices, 1));
        Ok(format!("const Music {c} = {{{steps_per_minute}, {}, {list}}};\n", voices.len()))
    }
}
