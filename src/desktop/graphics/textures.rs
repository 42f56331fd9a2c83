//! A copy of egui's textures. egui sends each only once, and a GPU that is opened afresh needs all.

use egui::epaint::ImageDelta;
use egui::{ImageData, TextureId, TexturesDelta};
use std::collections::HashMap;
use std::sync::Arc;

#[derive(Default)]
pub(super) struct Textures(HashMap<TextureId, ImageDelta>);

impl Textures {
    pub fn iter(&self) -> impl Iterator<Item = (&TextureId, &ImageDelta)> {
        self.0.iter()
    }

    pub fn follow(&mut self, changes: &TexturesDelta) {
        for (id, change) in &changes.set {
            match change.pos.zip(self.0.get_mut(id)) {
                Some((corner, whole)) => patch(&mut whole.image, corner, &change.image),
                None => drop(self.0.insert(*id, change.clone())),
            }
        }
        self.0.retain(|id, _| !changes.free.contains(id));
    }
}

fn patch(whole: &mut ImageData, [left, top]: [usize; 2], part: &ImageData) {
    let ImageData::Color(whole) = whole;
    let ImageData::Color(part) = part;
    let width = whole.width();
    let pixels = &mut Arc::make_mut(whole).pixels;
    for (row, line) in part.pixels.chunks_exact(part.width().max(1)).zip(top..) {
        pixels[line * width + left..][..row.len()].copy_from_slice(row);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use egui::{Color32, ColorImage, TextureOptions};

    #[test]
    fn the_copy_follows_patches_and_forgets_what_is_freed() {
        let kept = TextureId::Managed(0);
        let freed = TextureId::Managed(1);
        let dark = Color32::BLACK;
        let lit = Color32::WHITE;
        let options = TextureOptions::LINEAR;
        let whole = ImageDelta::full(ColorImage::filled([3, 2], dark), options);
        let part = ImageDelta::partial([1, 1], ColorImage::filled([2, 1], lit), options);
        let mut textures = Textures::default();
        let set = vec![(kept, whole.clone()), (freed, whole)];
        textures.follow(&TexturesDelta { set, free: vec![] });
        textures.follow(&TexturesDelta { set: vec![(kept, part)], free: vec![freed] });
        let patched = ColorImage::new([3, 2], vec![dark, dark, dark, dark, lit, lit]);
        assert!(textures.iter().eq([(&kept, &ImageDelta::full(patched, options))]));
    }
}
