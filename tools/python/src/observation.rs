//! What an agent sees, in an array whose shape never changes.

use megascope::{Actor, Emulator, Memory, Pixels};
use serde::Deserialize;

const WORK_RAM_START: u32 = 0xFF_0000;
const WORK_RAM_BYTES: usize = 0x1_0000;
const ACTOR_COLUMNS: usize = 9;
/// Whole numbers are exact in an `f32` up to here.
const LARGEST_NUMBER: f32 = (1 << 24) as f32;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Observation {
    /// A picture of another size is stretched to `size`, and then cut to left, top, width and height.
    Pixels {
        size: [usize; 2],
        crop: [usize; 4],
    },
    Ram,
    Actors {
        kinds: Vec<String>,
    },
}

/// Where one observation goes.
pub enum Slot<'a> {
    Bytes(&'a mut [u8]),
    Reals(&'a mut [f32]),
}

fn copy_pixels(pixels: Pixels, [width, height]: [usize; 2], crop: [usize; 4], out: &mut [u8]) {
    if [0, 0, pixels.width(), pixels.height()] == crop && crop[2..] == [width, height] {
        return pixels.write_rgb(out);
    }
    let [left, top, columns, _] = crop;
    let nearest = |at: usize, of: usize, among: usize| (2 * at + 1) * among / (2 * of);
    let sources: Vec<_> =
        (left..left + columns).map(|x| nearest(x, width, pixels.width())).collect();
    for (y, out) in (top..).zip(out.chunks_exact_mut(3 * columns)) {
        let row = pixels.row(nearest(y, height, pixels.height()));
        for (out, &x) in out.chunks_exact_mut(3).zip(&sources) {
            out.copy_from_slice(&row[x][..3]);
        }
    }
}

fn row_of(actor: &Actor, kinds: &[String]) -> [f32; ACTOR_COLUMNS] {
    let number_of = |name: &String| kinds.iter().position(|kind| kind == name);
    let kind = number_of(&actor.name).or(number_of(&actor.table)).map_or(0, |place| place + 1);
    let [x, y] = [actor.x, actor.y].map(Option::unwrap_or_default);
    let [left, top, width, height] = actor.bounds.unwrap_or_default();
    let row = [1.0, actor.player.into(), kind as f64, x, y, left, top, width, height];
    row.map(|it| if it.is_nan() { 0.0 } else { (it as f32).clamp(-LARGEST_NUMBER, LARGEST_NUMBER) })
}

impl Observation {
    pub fn fill(&self, game: &mut Emulator, slot: Slot) {
        match (self, slot) {
            (&Self::Pixels { size, crop }, Slot::Bytes(out)) => {
                copy_pixels(game.pixels(), size, crop, out)
            }
            (Self::Ram, Slot::Bytes(out)) => {
                out.copy_from_slice(
                    &game.read(Memory::Bus, WORK_RAM_START, WORK_RAM_BYTES).expect("it is there"),
                );
            }
            (Self::Actors { kinds }, Slot::Reals(out)) => {
                out.fill(0.0);
                let mut actors = game.actors();
                actors.sort_by_key(|actor| !actor.player);
                for (out, actor) in out.as_chunks_mut().0.iter_mut().zip(&actors) {
                    *out = row_of(actor, kinds);
                }
            }
            _ => unreachable!("the array is of the observation's type"),
        }
    }
}
