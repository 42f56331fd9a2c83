//! The ROM's header, its tables of angles, and the kinds of projectile and particle.

use super::data::rows;
use super::sprites::Animation;
use super::{Emitter, joined};
use crate::mistakes::Result;
use crate::names::{c_string, without_accents};
use crate::syntax::{Node, Verb};

/// Battery RAM on the odd addresses from 0x200001 to 0x20FFFF.
const SAVE_RAM: &[u8] = b"RA\xF8\x20\x00\x20\x00\x01\x00\x20\xFF\xFF";

impl Emitter<'_> {
    /// Gives the part of `game.c` that scripts refer to.
    pub(super) fn resources(&mut self) -> String {
        let project = self.project;
        self.header_and_sines();
        let mut text = self.sprites();
        let sounds = self.sounds();
        text += &self.noted(sounds);
        for kind in project.projectiles.iter().chain(project.particles.iter()) {
            let written = self.flying_kind(&mut text, &kind.c, kind.value);
            self.noted(written);
        }
        text
    }

    /// A projectile or a particle.
    fn flying_kind(&mut self, text: &mut String, c: &str, node: &Node) -> Result {
        let project = self.project;
        let index = project.sprites.index_of(&node["sprite"])?;
        let life = project.whole_or(node, "life", 1..=32767, 40)?;
        let gravity = project.rate_or(node, "gravity", 0)?;
        let start =
            format!("{c} = {{{}, &{}", c_string(node["name"].name()?), project.sprites[index].c);
        if node.verb == Verb::Projectile && self.needs.modules.contains("projectiles") {
            let group = project.groups.index_of(&node["name"])?;
            let area =
                centred(0, 0, self.sheets[index].width as i32, self.sheets[index].height as i32);
            let pose = self
                .animation_of_projectile(node, index)?
                .map_or("NULL".into(), |animation| self.poses(index, &animation));
            *text += &format!(
                "const ProjectileKind {start}, {area}, {life}, {group}, {gravity}, {}, {pose}}};\n",
                project.groups[group].c
            );
        } else if node.verb == Verb::Particle && self.needs.modules.contains("particles") {
            let period = (life as usize).div_ceil(self.sheets[index].frames.len().max(1));
            *text += &format!("const ParticleKind {start}, {life}, {period}, {gravity}}};\n");
        }
        Ok(())
    }

    /// The one that it names, or the sprite's first, or else all its frames in turn.
    fn animation_of_projectile(&self, node: &Node, sprite: usize) -> Result<Option<Animation>> {
        let (project, count) = (self.project, self.sheets[sprite].frames.len());
        let mut lines = project.sprites[sprite].value.body.iter();
        if let Some(written) = node.get("animation") {
            let line = lines.find(|line| line["name"].as_name() == written.as_name());
            let line = line
                .ok_or_else(|| written.span.mistake("its sprite has no animation of this name"))?;
            return Ok(self.animation(sprite, line));
        }
        if project.is_format_1() {
            if count > 1 {
                project.warn_of_format(node.span, "a projectile plays its whole sheet backwards, and neither follows its animation nor faces its way");
            }
            return Ok(None);
        }
        let in_turn = Animation {
            frames: (0..count).collect(),
            period: 4,
            is_once: false,
            c: "NO_ANIMATION".into(),
        };
        Ok(lines.next().map_or(Some(in_turn), |line| self.animation(sprite, line)))
    }

    fn header_and_sines(&mut self) {
        let capital = |letter: char| {
            if letter.is_ascii_graphic() { letter.to_ascii_uppercase() } else { ' ' }
        };
        let title: String = without_accents(&self.project.settings.title).map(capital).collect();
        let field = |text: &str, length: usize| c_string(format!("{text:length$.length$}"));
        let fields = [
            field("SEGA MEGA DRIVE", 16),
            field("", 16),
            field(&title, 48),
            field(&title, 48),
            field("GM 00000000-00", 14),
            c_string([0, 0]),
            field(if self.needs.reads_six_buttons { "J6" } else { "J" }, 16),
            c_string([0_u32, 0, 0xFF_0000, 0xFF_FFFF].map(u32::to_be_bytes).as_flattened()),
            if self.project.saves_anything() || self.needs.modules.contains("saves") {
                c_string(SAVE_RAM)
            } else {
                field("", 12)
            },
            field("", 12),
            field(crate::output::SIGNATURE, 40),
            field("JUE", 16),
        ];
        let sines =
            (0..360).map(|degrees| (f64::from(degrees).to_radians().sin() * 256.0).round() as i16);
        self.data.text += &format!(
            "/* The checksum and the ROM's end are filled in after linking. */\n\
             __attribute__((section(\".header\"))) const char header[257] =\n    {};\n\nconst fixed sines[360] = {};\n\n",
            fields.join("\n    "),
            rows(sines, 15)
        );
        if self.needs.modules.contains("geometry") {
            let angles =
                (0..=256).map(|slope| (f64::from(slope) / 256.0).atan().to_degrees().round());
            self.data.text += &format!("const u8 arctangents[257] = {};\n\n", rows(angles, 24));
        }
    }
}

/// A `Box` around a point.
pub(super) fn centred(x: i32, y: i32, width: i32, height: i32) -> String {
    let left = x - width / 2;
    let top = y - height / 2;
    format!("{{{}}}", joined([left, top, left + width, top + height]))
}
