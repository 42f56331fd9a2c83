//! Whether anyone could see a fault in the picture.
//!
//! A game loads its screens behind a black one, or at start-up before it has anything to show, and
//! takes no care of the beam then. A picture is on show once the game has waited with it for a while.

use crate::console::vdp::Vdp;
use crate::debug::pixel::source_of_pixel;

const FRAMES_BETWEEN_LOOKS: u64 = 8;
/// A look takes one pixel in so many. Each row starts further on, so no column is left out.
const PIXEL_STRIDE: usize = 7;

#[derive(Default)]
pub(super) struct PictureWatch {
    next_look: u64,
    was_seen: bool,
    was_seen_twice: bool,
}

impl PictureWatch {
    /// A frame has ended in which the game waited.
    pub fn game_waited(&mut self, vdp: &Vdp) {
        if vdp.frames_ended() >= self.next_look {
            self.next_look = vdp.frames_ended() + FRAMES_BETWEEN_LOOKS;
            let is_seen = !is_blank(vdp);
            self.was_seen_twice = is_seen && self.was_seen;
            self.was_seen = is_seen;
        }
    }

    pub fn is_on_show(&self, vdp: &Vdp) -> bool {
        self.was_seen_twice && !is_blank(vdp)
    }
}

/// Whether the picture, as the VDP now stands, is all of one colour.
fn is_blank(vdp: &Vdp) -> bool {
    let colours = vdp.colours();
    let registers = &vdp.registers;
    if !registers.display_enabled() || colours.iter().all(|&colour| colour == colours[0]) {
        return true;
    }
    let colour_at = |x, y| colours[usize::from(source_of_pixel(vdp, x, y).palette_entry)];
    let rows = usize::from(registers.active_lines()) << u8::from(registers.double_resolution());
    let columns = |y| (y % PIXEL_STRIDE..registers.active_width()).step_by(PIXEL_STRIDE);
    let first = colour_at(0, 0);
    (0..rows).all(|y| columns(y).all(|x| colour_at(x, y) == first))
}
