//! Keeps one copy of pictures that are equal, or are mirror images of one another.

use super::image::Image;
use std::collections::HashMap;

const FLIP_ACROSS: u16 = 0x0800;
const FLIP_DOWN: u16 = 0x1000;

#[derive(Default)]
pub(crate) struct Distinct {
    pub(crate) images: Vec<Image>,
    known: HashMap<Image, (usize, u16)>,
}

impl Distinct {
    /// The index of the copy that is kept, and the VDP's flip bits that turn it into `image`.
    pub(crate) fn add(&mut self, image: Image) -> (usize, u16) {
        if let Some(&found) = self.known.get(&image) {
            return found;
        }
        let index = self.images.len();
        for flips in [0, FLIP_ACROSS, FLIP_DOWN, FLIP_ACROSS | FLIP_DOWN] {
            let flipped = image.flipped(flips & FLIP_ACROSS != 0, flips & FLIP_DOWN != 0);
            self.known.entry(flipped).or_insert((index, flips));
        }
        self.images.push(image);
        (index, 0)
    }
}
