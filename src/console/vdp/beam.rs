//! Where the beam is: lines, fields, frames and the HV counter.

use serde::{Deserialize, Serialize};

use super::Vdp;
use super::slots::LineTiming;
use crate::console::clock::{MasterClock, TICKS_PER_LINE};
use crate::console::region::Region;

/// The V counter's value on the line before the picture, in which the VDP already fetches.
pub(super) const LINE_BEFORE_PICTURE: u16 = 0x1FF;
const LAST_PICTURE_END: u16 = 240;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Beam {
    pub region: Region,
    /// Counts from the top of the picture.
    pub line: u16,
    pub line_start: MasterClock,
    pub(super) field_lines: u16,
    /// The interlace setting takes effect at vertical blanking.
    pub interlaced: bool,
    pub odd_field: bool,
    /// From the end of the picture to the line before the next one.
    pub in_vertical_blank: bool,
    pub(super) frame_ended_in_field: bool,
    pub frames_ended: u64,
    pub last_frame_end: MasterClock,
    pub latched_counter: u16,
}

impl Beam {
    pub fn new(region: Region) -> Self {
        Self {
            region,
            line: 0,
            line_start: MasterClock(0),
            field_lines: region.lines_per_frame(),
            interlaced: false,
            odd_field: false,
            in_vertical_blank: false,
            frame_ended_in_field: false,
            frames_ended: 0,
            last_frame_end: MasterClock(0),
            latched_counter: 0,
        }
    }

    pub fn on_line_before_picture(&self) -> bool {
        self.line + 1 == self.field_lines
    }

    /// Moves on to the next line, and returns whether that ends a frame.
    pub fn step(&mut self, active_lines: u16) -> bool {
        self.line_start += TICKS_PER_LINE;
        self.line += 1;
        if self.line == self.field_lines {
            self.line = 0;
            self.frame_ended_in_field = false;
            // Interlaced fields differ by a line: 262 and 263, or 312 and 313 (jgenesis 258).
            self.field_lines = match (self.region.is_pal(), self.interlaced) {
                (true, true) => 312 + u16::from(self.odd_field),
                (false, true) => 262 + u16::from(self.odd_field),
                (_, false) => self.region.lines_per_frame(),
            };
        }
        // The chip only tests for equality, so changing the height at the right time skips blanking.
        if self.line == active_lines {
            self.in_vertical_blank = true;
        } else if self.on_line_before_picture() {
            self.in_vertical_blank = false;
        }
        let ends_frame =
            !self.frame_ended_in_field && [active_lines, LAST_PICTURE_END].contains(&self.line);
        if ends_frame {
            self.frame_ended_in_field = true;
            self.frames_ended += 1;
            self.last_frame_end = self.line_start;
        }
        ends_frame
    }

    /// The start of the next line at which blanking may begin or end, or a field begins.
    pub fn next_landmark(&self, active_lines: u16) -> MasterClock {
        let landmark = [active_lines, LAST_PICTURE_END, self.field_lines - 1]
            .into_iter()
            .find(|&landmark| landmark > self.line)
            .unwrap_or(self.field_lines);
        self.line_start + u64::from(landmark - self.line) * TICKS_PER_LINE
    }

    /// The line and the tick within it at a moment less than a field from the current line.
    fn locate(&self, moment: MasterClock) -> (u16, u16) {
        let ticks = moment.0 as i64 - self.line_start.0 as i64;
        let line = i64::from(self.line) + ticks.div_euclid(TICKS_PER_LINE as i64);
        let tick = ticks.rem_euclid(TICKS_PER_LINE as i64);
        (line.rem_euclid(self.field_lines.into()) as u16, tick as u16)
    }

    /// The nine-bit V counter jumps back during blanking, so as to reach 0x1FF on the last line.
    fn v_counter(&self, line: u16, active_lines: u16) -> u16 {
        let last_before_jump = match (self.region.is_pal(), active_lines) {
            (false, 224) => 0xEA,
            (false, _) => self.field_lines - 2,
            (true, _) => active_lines + 0x22 - u16::from(self.interlaced),
        };
        if line <= last_before_jump { line } else { line + 0x200 - self.field_lines }
    }
}

impl Vdp {
    #[inline(always)]
    pub(super) fn timing(&self) -> &'static LineTiming {
        LineTiming::of(self.registers.h40())
    }

    /// The master clock ticks of a line in which the picture is drawn.
    pub fn picture_ticks(&self) -> std::ops::Range<u16> {
        let first = self.timing().first_pixel_tick();
        first..first + self.registers.active_width() as u16 * self.timing().pixel_ticks
    }

    pub fn frames_ended(&self) -> u64 {
        self.beam.frames_ended
    }

    pub fn last_frame_end(&self) -> MasterClock {
        self.beam.last_frame_end
    }

    /// The scanline at a moment near the present, counted from the top of the picture.
    pub fn line_at(&self, moment: MasterClock) -> u16 {
        self.beam.locate(moment).0
    }

    /// The current line as the drawing logic numbers it.
    pub(super) fn drawn_line(&self) -> u16 {
        self.beam.v_counter(self.beam.line, self.registers.active_lines())
    }

    /// The HV counter at a moment near the present. The VDP need not have caught up with it.
    pub fn counter_at(&self, moment: MasterClock) -> u16 {
        if self.registers.counter_latched() {
            return self.beam.latched_counter;
        }
        let (line, tick) = self.beam.locate(moment);
        let mut vertical = self.beam.v_counter(line, self.registers.active_lines());
        if self.registers.interlaced() {
            vertical <<= u16::from(self.registers.double_resolution());
            vertical = vertical & !1 | vertical >> 8 & 1;
        }
        u16::from_be_bytes([vertical as u8, self.timing().h_counter(tick)])
    }

    /// The vertical and horizontal blanking flags at such a moment, from the beam alone.
    pub(super) fn blanking_at(&self, moment: MasterClock) -> (bool, bool) {
        let (line, tick) = self.beam.locate(moment);
        let blanked_lines = self.registers.active_lines()..self.beam.field_lines - 1;
        (blanked_lines.contains(&line), self.timing().blanking.contains(&tick))
    }
}
