//! The tables of music and of sound effects.

use super::Emitter;
use super::data::rows;
use crate::assets::sound::notes::{self, Range};
use crate::assets::sound::{BLOCK, DRIVER, song, wav};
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
            let made = match tune.value.verb {
                Verb::Song => self.song(&tune.c, tune.value),
                _ => self.music(&tune.c, tune.value),
            };
            text.extend(project.sources.mistakes.note(made));
        }
        for sound in project.sounds.iter() {
            let made = self.effect(&sound.c, sound.value);
            text.extend(project.sources.mistakes.note(made));
        }
        if self.needs.modules.contains("driver") {
            let program = self.bytes("driver_bytes", DRIVER, 1);
            text += &format!(
                "const u8 *const driver_program = {program};\nconst u16 driver_program_length = {};\n",
                DRIVER.len()
            );
        }
        Ok(text)
    }

    /// What `convert` makes of the file that a line names.
    fn sound_file<T>(
        &mut self,
        node: &Node,
        convert: impl FnOnce(&[u8]) -> std::result::Result<T, String>,
    ) -> Result<T> {
        let (sources, written) = (self.project.sources, &node["file"]);
        let name = written.text()?;
        let file = sources.read_input(&sources.path_from(written.span, name), written.span)?;
        self.needs.modules.insert("driver");
        convert(&file).or_else(|fault| written.span.fail(format!("{name} {fault}")))
    }

    fn effect(&mut self, c: &str, node: &Node) -> Result<String> {
        let project = self.project;
        let priority = project.whole_or(node, "priority", 0..=255, 0)?;
        let is_noise = node.verb == Verb::Noise;
        let (period, length, steps) = if node.verb == Verb::Sample {
            let gain = project.whole_or(node, "volume", 1..=800, 100)? as f32 / 100.0;
            let samples = self.sound_file(node, |file| wav::read(file, gain))?;
            (0, samples.len() / BLOCK, self.bytes(&format!("{c}_samples"), &samples, BLOCK))
        } else {
            let range = if is_noise { &Range::Drums } else { &Range::Psg };
            let steps = notes::steps(project.sources, &node["notes"], range)?;
            let period = project.whole_or(node, "period", 1..=255, 3)?;
            (period, steps.len(), self.numbers(&format!("{c}_notes"), &steps))
        };
        let noise = u8::from(is_noise);
        Ok(format!("const Sound {c} = {{{noise}, {period}, {length}, {steps}, {priority}}};\n"))
    }

    fn song(&mut self, c: &str, node: &Node) -> Result<String> {
        let song = self.sound_file(node, |file| song::read(file, node.has("once")))?;
        let file = &node["file"];
        for warning in &song.warnings {
            self.project.sources.mistakes.warn(file.span, format!("{} {warning}", file.text()?));
        }
        let pages = self.bytes(&format!("{c}_pages"), &song.bytes, song::PAGE);
        let pair = |[ntsc, pal]: [u32; 2]| format!("{{{ntsc}, {pal}}}");
        Ok(format!(
            "const Music {c} = {{0, 0, NULL, &(const DriverSong){{{pages}, {}, {}, {}}}}};\n",
            song.first_page,
            pair(song.tick_lengths),
            pair(song.frames)
        ))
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
        Ok(format!("const Music {c} = {{{steps_per_minute}, {}, {list}, NULL}};\n", voices.len()))
    }
}
