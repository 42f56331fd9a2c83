//! The tables of sprites: their frames, their animations, and the room for those that are streamed.

use super::data::rows;
use super::{Emitter, joined};
use crate::assets::layout::Layout;
use crate::assets::sheet::{Piece, Sheet};
use crate::mistakes::Result;
use crate::syntax::{Node, Verb};
use std::collections::BTreeMap;

/// A frame with nothing in it still has a piece, which is always off the screen.
const NO_PIECE: &str = "{0x4000, 0x4000, 0, 0, 1, 0x4000, 0x4000}";

/// The frames of an animation, how long each shows, and its name in the C.
pub(super) struct Animation {
    pub(super) frames: Vec<usize>,
    pub(super) period: i32,
    pub(super) is_once: bool,
    pub(super) c: String,
}

/// All sprites share one array of pieces and one of poses. With an array each, drawing a row of
/// actors whose animations are a step apart would look to `check` like a loop that overruns one.
#[derive(Default)]
pub(super) struct Drawings {
    pieces: Vec<String>,
    poses: Vec<String>,
    /// By sprite, and whether it is streamed.
    frame_starts: BTreeMap<(usize, bool), Vec<usize>>,
}

impl Drawings {
    pub(super) fn definitions(&self) -> String {
        [("Piece all_pieces", &self.pieces), ("Pose all_poses", &self.poses)]
            .iter()
            .filter(|(_, items)| !items.is_empty())
            .map(|(declaration, items)| format!("const {declaration}[] = {};\n\n", rows(*items, 1)))
            .collect()
    }
}

impl Emitter<'_> {
    /// Gives their definitions.
    pub(super) fn sprites(&mut self) -> String {
        let project = self.project;
        let mut text = String::new();
        for (index, sprite) in project.sprites.iter().enumerate() {
            let starts = self.pieces(index, false);
            let mut lists = Vec::new();
            for line in &sprite.value.body {
                let Some(animation) = self.animation(index, line) else { continue };
                lists.push(self.poses(index, &animation));
            }
            let list = if lists.is_empty() {
                "NULL".into()
            } else {
                format!("(const Pose *const[]){{{}}}", joined(&lists))
            };
            let frames = self.frame_table(&sprite.name, &starts);
            text += &format!(
                "const Sprite {} = {{{}, {frames}, {list}}};\n",
                sprite.c,
                joined([index, starts.len(), lists.len()])
            );
        }
        let all =
            project.sprites.iter().map(|sprite| format!("&{}", sprite.c)).chain(["NULL".into()]);
        text + &format!("const Sprite *const all_sprites[] = {};\n", rows(all, 4))
    }

    /// `None` once its mistake is noted, or if the sprite could not be read.
    pub(super) fn animation(&self, sprite: usize, line: &Node) -> Option<Animation> {
        let (project, sheet) = (self.project, &self.sheets[sprite]);
        let last = sheet.frames.len().checked_sub(1)? as i32;
        let frame = |written| project.whole(written, 0..=last).map(|frame| frame as usize);
        let read = || -> Result<_> {
            let frames = match line.verb {
                Verb::AnimationOfRow => sheet.rows
                    [project.whole(&line["row"], 0..=sheet.rows.len() as i32 - 1)? as usize]
                    .clone()
                    .collect(),
                Verb::AnimationOfRange => match (frame(&line["first"])?, frame(&line["last"])?) {
                    (first, last) if first <= last => (first..=last).collect(),
                    (first, last) => (last..=first).rev().collect(),
                },
                _ => line["frames"].items().iter().map(frame).collect::<Result<_>>()?,
            };
            let period = project.whole_or(line, "period", 1..=32767, 8)?;
            Ok(Animation {
                frames,
                period,
                is_once: line.has("once"),
                c: project.animations.find(&line["name"])?.c.clone(),
            })
        };
        project.sources.mistakes.note(read())
    }

    /// Adds an animation's poses, and gives a pointer to the first.
    pub(super) fn poses(&mut self, sprite: usize, animation: &Animation) -> String {
        let starts = self.pieces(sprite, false);
        let first = self.drawings.poses.len();
        let pose = |(step, &frame): (usize, &usize)| {
            let (next, ending) = match (step + 1 < animation.frames.len(), animation.is_once) {
                (true, _) => (first + step + 1, "POSE_GOES_ON"),
                (false, true) => (first + step, "POSE_RESTS"),
                (false, false) => (first, "POSE_LOOPS"),
            };
            format!(
                "{{&all_pieces[{}], {frame}, {}, &all_poses[{next}], {}, {ending}}}",
                starts[frame], animation.period, animation.c
            )
        };
        self.drawings.poses.extend(animation.frames.iter().enumerate().map(pose));
        format!("&all_poses[{first}]")
    }

    /// Where each of a sprite's frames starts among all pieces. A streamed frame's tiles count from
    /// its own first, and any other's from the sheet's.
    fn pieces(&mut self, sprite: usize, is_streamed: bool) -> Vec<usize> {
        let sheet = &self.sheets[sprite];
        let Drawings { pieces, frame_starts, .. } = &mut self.drawings;
        let add = || {
            let tiles_of = |image: usize| sheet.images[image].tile_count();
            let firsts: Vec<_> = (0..sheet.images.len())
                .scan(0, |next, image| Some(std::mem::replace(next, *next + tiles_of(image))))
                .collect();
            let mut starts = Vec::new();
            for frame in &sheet.frames {
                starts.push(pieces.len());
                let mut in_frame = 0;
                for (index, piece) in frame.iter().enumerate() {
                    let tile = if is_streamed { in_frame } else { firsts[piece.image] };
                    pieces.push(piece_initialiser(sheet, piece, tile, index + 1 == frame.len()));
                    in_frame += tiles_of(piece.image);
                }
                pieces.extend(frame.is_empty().then(|| NO_PIECE.into()));
            }
            starts
        };
        frame_starts.entry((sprite, is_streamed)).or_insert_with(add).clone()
    }

    fn frame_table(&mut self, name: &str, starts: &[usize]) -> String {
        self.array(
            "Piece *const",
            &format!("{name}_frames"),
            rows(starts.iter().map(|start| format!("&all_pieces[{start}]")), 4),
        )
    }

    /// A scene's table of them, or `NULL`.
    pub(super) fn sprite_streams(&mut self, scene: &str, layout: &Layout) -> String {
        if layout.sprite_streams.is_empty() {
            return "NULL".into();
        }
        self.needs.modules.insert("sprite_streaming");
        let mut items = vec!["NULL".to_owned(); self.sheets.len()];
        let mut first_slot = 0;
        for (&sprite, stream) in &layout.sprite_streams {
            let (name, sheet) = (&self.project.sprites[sprite].name, &self.sheets[sprite]);
            let mut tile_starts = vec![0_u16];
            for frame in &sheet.frames {
                let tiles = sheet.tiles_in(frame);
                let Ok(end) =
                    u16::try_from(usize::from(tile_starts[tile_starts.len() - 1]) + tiles)
                else {
                    self.project.sources.mistakes.add(
                        sheet.span.mistake("this sprite's frames take more than 2 MiB; split it"),
                    );
                    break;
                };
                tile_starts.push(end);
            }
            let sizes = joined([first_slot, stream.slots, sheet.frame_tiles()]);
            let starts = self.pieces(sprite, true);
            let frames = self.frame_table(name, &starts);
            let patterns = self.bytes(&format!("{name}_patterns"), &stream.patterns, 2);
            let tile_starts = self.numbers(&format!("{name}_starts"), &tile_starts);
            items[sprite] =
                format!("&(const SpriteStream){{{patterns}, {frames}, {tile_starts}, {sizes}}}");
            first_slot += stream.slots;
        }
        self.make_room("MOST_STREAMED_FRAMES", first_slot);
        self.table("SpriteStream *const", &format!("{scene}_streams"), &items)
    }
}

fn piece_initialiser(sheet: &Sheet, piece: &Piece, tile: usize, is_last: bool) -> String {
    let image = &sheet.images[piece.image];
    let (left, top) =
        (piece.left as i32 - sheet.width as i32 / 2, piece.top as i32 - sheet.height as i32 / 2);
    let size = (image.width / 8 - 1) << 2 | (image.height / 8 - 1);
    let flipped = joined([-left - image.width as i32, -top - image.height as i32]);
    format!(
        "{{{top}, {left}, {:#06x}, {size}, {}, {flipped}}}",
        tile & 0x7FF | usize::from(piece.flips),
        u8::from(is_last)
    )
}
