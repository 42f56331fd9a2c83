//! The ROM's header, and the tables for sprites, projectiles and particles.

use super::data::rows;
use super::{Emitter, joined};
use crate::assets::sheet::Piece;
use crate::mistakes::Result;
use crate::names::{c_string, without_accents};
use crate::syntax::Verb;

impl Emitter<'_> {
    /// Gives the part of `game.c` that scripts refer to.
    pub(super) fn resources(&mut self) -> Result<String> {
        let project = self.project;
        let mut text = String::new();
        self.header_and_sines();
        for index in 0..project.sprites.len() {
            text += &self.sprite(index)?;
        }
        text += &self.sounds()?;
        for kind in project.projectiles.iter().chain(project.particles.iter()) {
            let index = project.sprites.index_of(&kind.value["sprite"])?;
            let life = project.whole_or(kind.value, "life", 1..=32767, 40)?;
            let gravity = project.rate_or(kind.value, "gravity", 0)?;
            let start =
                format!("{} = {{{}, &{}", kind.c, c_string(&kind.name), project.sprites[index].c);
            if kind.value.verb == Verb::Projectile && self.needs.modules.contains("projectiles") {
                let group = project.groups.index_of(&kind.value["name"])?;
                let sheet = &self.sheets[index];
                let area = centred(0, 0, sheet.width as i32, sheet.height as i32);
                text += &format!(
                    "const ProjectileKind {start}, {area}, {life}, {group}, {gravity}, {}}};\n",
                    project.groups[group].c
                );
            } else if kind.value.verb == Verb::Particle && self.needs.modules.contains("particles")
            {
                let period = (life as usize).div_ceil(self.sheets[index].frames.len());
                text += &format!("const ParticleKind {start}, {life}, {period}, {gravity}}};\n");
            }
        }
        Ok(text)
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
            field("J", 16),
            c_string([0_u32, 0, 0xFF_0000, 0xFF_FFFF].map(u32::to_be_bytes).as_flattened()),
            field("", 24),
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
    }

    fn sprite(&mut self, index: usize) -> Result<String> {
        let project = self.project;
        let sheet = &self.sheets[index];
        let sprite = &project.sprites[index];
        let frame_count = sheet.frames.len();
        let per_frame = sheet.frames[0].len();
        let piece = |piece: &Piece| {
            let left = piece.left as i32 - sheet.width as i32 / 2;
            let top = piece.top as i32 - sheet.height as i32 / 2;
            let size = (piece.width / 8 - 1) << 2 | (piece.height / 8 - 1);
            let is_last =
                piece.left + piece.width >= sheet.width && piece.top + piece.height >= sheet.height;
            let offsets =
                joined([left, top, -left - piece.width as i32, -top - piece.height as i32]);
            format!("{{{:#06x}, {size}, {}, {offsets}}}", piece.tile & 0xFFFF, u8::from(is_last))
        };
        let pieces = rows(sheet.frames.iter().flatten().map(piece), 1);
        let pieces = self.array("Piece", &format!("{}_pieces", sprite.name), pieces);
        let mut text = String::new();
        let mut animations = Vec::new();
        for line in &sprite.value.body {
            let name = project.animations.find(&line["name"])?;
            let frames = line["frames"].items();
            let period = project.whole_or(line, "period", 1..=32767, 8)?;
            let list = self.names.fresh(&format!("{}_{}", sprite.name, name.name));
            let pose = |(step, written)| {
                let frame = project.whole(written, 0..=frame_count as i32 - 1)? as usize;
                let after_last = if line.has("once") { step } else { 0 };
                let next = if step + 1 < frames.len() { step + 1 } else { after_last };
                Ok(format!(
                    "{{&{pieces}[{}], &{list}[{next}], {frame}, {period}, {}}}",
                    frame * per_frame,
                    name.c
                ))
            };
            let poses = frames.iter().enumerate().map(pose).collect::<Result<Vec<_>>>()?;
            text += &format!("static const Pose {list}[] = {};\n", rows(poses, 1));
            animations.push(list);
        }
        let list = match animations.len() {
            0 => "NULL".into(),
            _ => format!("(const Pose *const[]){{{}}}", joined(&animations)),
        };
        let counts = joined([index, frame_count, per_frame, animations.len()]);
        Ok(format!("{text}const Sprite {} = {{{counts}, {pieces}, {list}}};\n", sprite.c))
    }
}

/// A `Box` around a point.
pub(super) fn centred(x: i32, y: i32, width: i32, height: i32) -> String {
    let left = x - width / 2;
    let top = y - height / 2;
    format!("{{{}}}", joined([left, top, left + width, top + height]))
}
