//! The fixed stages of each line.

use serde::{Deserialize, Serialize};

use super::memory::word_at;
use super::{Screen, Vdp};
use crate::console::clock::{MasterClock, TICKS_PER_LINE};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Stage {
    /// In horizontal blanking: the scroll values and the sprites' pixels are fetched.
    #[default]
    Fetch,
    /// Only on the first blanked line.
    FrameInterrupt,
    /// The V counter steps.
    NextLine,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct NextStage {
    pub(super) stage: Stage,
    pub at: MasterClock,
    pub(super) frame_interrupt_on_line: bool,
}

impl NextStage {
    pub fn frame_interrupt_due(&self, vdp: &Vdp) -> Option<MasterClock> {
        (self.frame_interrupt_on_line && self.stage != Stage::NextLine)
            .then(|| vdp.z80_interrupt_pulse().start)
    }

    pub fn is_fetch(&self) -> bool {
        self.stage == Stage::Fetch
    }
}

/// The current line's scroll values, for planes A and B.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct ScrollLatches {
    pub horizontal: [u16; 2],
    /// Used unless the planes scroll by column.
    pub vertical: [u16; 2],
    /// Taken once for each field.
    pub mode_4_vertical: u8,
}

impl Vdp {
    pub(super) fn run_stage(&mut self, screen: &mut Screen) {
        let line_end = (Stage::NextLine, self.beam.line_start + TICKS_PER_LINE);
        (self.next_stage.stage, self.next_stage.at) = match self.next_stage.stage {
            Stage::Fetch => {
                self.fetch_for_line(screen);
                match self.next_stage.frame_interrupt_on_line {
                    true => (Stage::FrameInterrupt, self.z80_interrupt_pulse().start),
                    false => line_end,
                }
            }
            Stage::FrameInterrupt => {
                self.raise_frame_interrupt();
                self.beam.interlaced = self.registers.interlaced();
                self.beam.odd_field = self.beam.interlaced && !self.beam.odd_field;
                self.beam.plan_jump(self.registers.blanking_line());
                line_end
            }
            Stage::NextLine => {
                self.start_next_line(screen);
                (Stage::Fetch, self.fetch_time())
            }
        };
    }

    fn fetch_time(&self) -> MasterClock {
        self.beam.line_start + self.timing().horizontal_scroll_tick().into()
    }

    /// Just after a line's fetch, steps over the lines that follow for as long as they leave nothing
    /// that the next does not replace. The last of them is fetched, as if it had no sprites.
    #[inline(always)]
    pub(super) fn pass_unseen_lines(&mut self, limit: MasterClock, screen: &mut Screen) {
        if self.has_two_lines_before(limit) && self.next_stage.stage == Stage::NextLine {
            self.pass_plain_lines(limit, screen);
        }
    }

    #[inline(always)]
    fn has_two_lines_before(&self, moment: MasterClock) -> bool {
        self.beam.line_start + 2 * TICKS_PER_LINE <= moment
    }

    #[inline(never)]
    fn pass_plain_lines(&mut self, limit: MasterClock, screen: &mut Screen) {
        let is_plain = self.beam.line > 0
            && (self.registers.mode_5() || !self.is_drawing())
            && !self.is_busy()
            && (self.registers.display_enabled() || self.beam.in_vertical_blank);
        if !is_plain {
            return;
        }
        let height = self.height();
        let is_drawn = self.is_drawing();
        let end = limit.min(self.beam.next_landmark(height));
        let first = self.beam.line;
        let mut harmless = 0;
        while self.has_two_lines_before(end) {
            let index = &mut screen.sprite_index;
            let positions = if is_drawn { self.sprites_on_next_line(index) } else { 0 };
            if positions & !harmless != 0 {
                if !self.sprites_leave_no_trace(positions, index) {
                    break;
                }
                harmless = positions;
            }
            self.beam.step(height);
            self.now = self.beam.line_start;
            self.count_line(is_drawn);
        }
        if self.beam.line != first {
            self.sprites.keep_rows(0);
            self.sprites.lost_slots = 0;
            self.next_stage = NextStage { at: self.fetch_time(), ..NextStage::default() };
        }
    }

    fn start_next_line(&mut self, screen: &mut Screen) {
        screen.fetch_last_columns(self);
        let was_drawn = !self.beam.in_vertical_blank;
        if self.beam.step(self.height()) {
            screen.finish_frame(self);
        }
        self.count_line(was_drawn);
        self.next_stage.frame_interrupt_on_line = was_drawn && self.beam.in_vertical_blank;
        if self.next_stage.frame_interrupt_on_line {
            self.schedule_z80_interrupt();
        }
        // So a write to VSRAM from the line interrupt's handler shows a line later.
        self.scroll.vertical = [word_at(&self.vsram[..], 0), word_at(&self.vsram[..], 1)];
        if self.beam.on_line_before_picture() {
            self.scroll.mode_4_vertical = self.registers.mode_4_vertical_scroll();
        }
        self.fetch_sprite_attributes();
    }

    fn fetch_for_line(&mut self, screen: &mut Screen) {
        screen.finish_line(self);
        if self.is_drawing() {
            let entry = self.registers.horizontal_scroll_entry(self.drawn_line());
            self.scroll.horizontal = [self.vram_word(entry), self.vram_word(entry + 2)];
        }
        self.fetch_sprite_pixels(screen);
        self.scan_sprites(screen);
        if self.registers.mode_4() {
            self.fetch_mode_4_sprites(screen);
        }
        screen.start_line(self);
    }
}
