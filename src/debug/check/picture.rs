//! Whether anyone could see a fault in the picture.
//!
//! A game loads its screens behind a black one, or at start-up before it has anything to show, and
//! takes no care of the beam then. A picture is on show once the game has waited with it for a while.

use crate::console::vdp::Vdp;
use crate::debug::pixel::source_of_pixel;

const FRAMES_BETWEEN_LOOKS: u64 = 8;
/// A look takes one pixel in so many. Each row starts further on, so no column is left out.
const PIXEL_STRIDE: usize = 7;

#[derive(Clone, Default)]
pub(super) struct PictureWatch {
    next_look: u64,
    was_seen: bool,
    was_seen_twice: bool,
    /// The last pixel that stood out. It is tried first, which spares a mostly black screen a search.
    last_found: (usize, usize),
}

impl PictureWatch {
    /// A frame has ended in which the game waited.
    pub fn game_waited(&mut self, vdp: &Vdp) {
        if vdp.frames_ended() >= self.next_look {
            self.next_look = vdp.frames_ended() + FRAMES_BETWEEN_LOOKS;
            let found = self.pixel_that_stands_out(vdp);
            self.last_found = found.unwrap_or(self.last_found);
            self.was_seen_twice = found.is_some() && self.was_seen;
            self.was_seen = found.is_some();
        }
    }

    pub fn is_on_show(&self, vdp: &Vdp) -> bool {
        self.was_seen_twice && self.pixel_that_stands_out(vdp).is_some()
    }

    /// `None` if the picture, as the VDP now stands, is all of one colour.
    fn pixel_that_stands_out(&self, vdp: &Vdp) -> Option<(usize, usize)> {
        let colours = vdp.colours();
        let registers = &vdp.registers;
        if !registers.display_enabled() || colours.iter().all(|&colour| colour == colours[0]) {
            return None;
        }
        let colour_at = |x, y| colours[usize::from(source_of_pixel(vdp, x, y).palette_entry)];
        let width = registers.active_width();
        let rows = usize::from(registers.active_lines()) << u8::from(registers.double_resolution());
        let row = |y| (y % PIXEL_STRIDE..width).step_by(PIXEL_STRIDE).map(move |x| (x, y));
        let likeliest = Some(self.last_found).filter(|&(x, y)| x < width && y < rows);
        let corner = colour_at(0, 0);
        likeliest
            .into_iter()
            .chain((0..rows).flat_map(row))
            .find(|&(x, y)| colour_at(x, y) != corner)
    }
}
