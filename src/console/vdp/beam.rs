//! Where the beam is: lines, fields, frames and the HV counter.

use serde::{Deserialize, Serialize};

use super::slots::LineTiming;
use super::{Vdp, VdpRegisters};
use crate::console::clock::{MasterClock, TICKS_PER_LINE};
use crate::console::region::Region;

/// The V counter's value on the line before the picture, in which the VDP already fetches.
pub(super) const LINE_BEFORE_PICTURE: u16 = 0x1FF;
const LAST_PICTURE_END: u16 = 240;
/// A field in which the V counter never jumps.
pub(super) const LONGEST_FIELD: u16 = 0x200;

/// Where the registers make the picture end.
#[derive(Clone, Copy)]
pub(super) struct Height {
    blanking_line: u16,
    /// The same, except before a game has chosen a mode.
    frame_end: u16,
}

/// The order keeps `line` off a four-byte boundary. There the compiler would load it with its neighbour, and
/// the host stalls at a load that is wider than the store just before.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[repr(C)]
pub(super) struct Beam {
    pub region: Region,
    /// Counts from the top of the picture.
    pub line: u16,
    pub line_start: MasterClock,
    pub(super) field_lines: u16,
    /// After this line the V counter jumps back, so as to reach 0x1FF on the last.
    pub(super) line_before_jump: u16,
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
        let mut beam = Self {
            region,
            line: 0,
            line_start: MasterClock(0),
            field_lines: region.lines_per_frame(),
            line_before_jump: LINE_BEFORE_PICTURE,
            interlaced: false,
            odd_field: false,
            in_vertical_blank: false,
            frame_ended_in_field: false,
            frames_ended: 0,
            last_frame_end: MasterClock(0),
            latched_counter: 0,
        };
        beam.plan_jump(VdpRegisters::default().blanking_line());
        beam
    }

    pub fn on_line_before_picture(&self) -> bool {
        self.line + 1 == self.field_lines
    }

    /// Moves on to the next line, and returns whether that ends a frame.
    pub fn step(&mut self, Height { blanking_line, frame_end }: Height) -> bool {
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
            self.plan_jump(blanking_line);
        }
        // The chip only tests for equality, so changing the height at the right time skips blanking.
        if self.line == blanking_line {
            self.in_vertical_blank = true;
        } else if self.on_line_before_picture() {
            self.in_vertical_blank = false;
        }
        let ends_frame =
            !self.frame_ended_in_field && (self.line == frame_end || self.line == LAST_PICTURE_END);
        if ends_frame {
            self.frame_ended_in_field = true;
            self.frames_ended += 1;
            self.last_frame_end = self.line_start;
        }
        ends_frame
    }

    /// The start of the next line at which blanking may begin or end, or a field begins.
    pub fn next_landmark(&self, height: Height) -> MasterClock {
        let landmark =
            [height.blanking_line, height.frame_end, LAST_PICTURE_END, self.field_lines - 1]
                .into_iter()
                .find(|&landmark| landmark > self.line)
                .unwrap_or(self.field_lines);
        self.line_start + u64::from(landmark - self.line) * TICKS_PER_LINE
    }

    /// The line and the tick within it at a moment less than a field from the current line.
    fn locate(&self, moment: MasterClock) -> (u16, u16) {
        let ticks = moment.0 as i64 - self.line_start.0 as i64;
        if let Ok(ticks) = u32::try_from(ticks) {
            let line = u32::from(self.line) + ticks / TICKS_PER_LINE as u32;
            // Within the field, which spares the host a true division.
            if line < self.field_lines.into() {
                return (line as u16, (ticks % TICKS_PER_LINE as u32) as u16);
            }
        }
        let line = i64::from(self.line) + ticks.div_euclid(TICKS_PER_LINE as i64);
        let tick = ticks.rem_euclid(TICKS_PER_LINE as i64);
        (line.rem_euclid(self.field_lines.into()) as u16, tick as u16)
    }

    /// Each height has its line for the jump (Charles MacDonald's tables), but for 240 at 60 Hz.
    pub(super) fn usual_line_before_jump(&self, blanking_line: u16) -> Option<u16> {
        match (self.region.is_pal(), blanking_line) {
            (false, 192) => Some(0xDA),
            (false, 224) => Some(0xEA),
            (false, _) => None,
            (true, 192) => Some(0xF2),
            (true, 224) => Some(0x102 - u16::from(self.interlaced)),
            (true, _) => Some(0x10A - u16::from(self.interlaced)),
        }
    }

    /// To be called when the height may have changed. A counter that misses its line for the jump
    /// runs through all its values, and the field has no vertical sync.
    pub(super) fn plan_jump(&mut self, blanking_line: u16) {
        if self.line > self.line_before_jump {
            return;
        }
        let jump = self.usual_line_before_jump(blanking_line).filter(|&line| line >= self.line);
        self.line_before_jump = jump.unwrap_or(LINE_BEFORE_PICTURE);
        if jump.is_none() {
            self.field_lines = LONGEST_FIELD;
        } else if self.field_lines == LONGEST_FIELD {
            self.field_lines = self.region.lines_per_frame();
        }
    }

    #[inline(always)]
    fn v_counter(&self, line: u16) -> u16 {
        if line <= self.line_before_jump { line } else { line + LONGEST_FIELD - self.field_lines }
    }
}

impl Vdp {
    #[inline(always)]
    pub(super) fn timing(&self) -> &'static LineTiming {
        LineTiming::of(self.registers.h40())
    }

    #[inline(always)]
    pub(super) fn height(&self) -> Height {
        let registers = &self.registers;
        Height { blanking_line: registers.blanking_line(), frame_end: registers.active_lines() }
    }

    /// The region's usual number, unless this field has lost its vertical sync.
    pub fn lines_per_frame(&self) -> u16 {
        match self.beam.field_lines {
            LONGEST_FIELD => LONGEST_FIELD,
            _ => self.beam.region.lines_per_frame(),
        }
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
        self.beam.v_counter(self.beam.line)
    }

    /// The HV counter at a moment near the present. The VDP need not have caught up with it.
    pub fn counter_at(&self, moment: MasterClock) -> u16 {
        if self.registers.counter_latched() && self.registers.mode_5() {
            return self.beam.latched_counter;
        }
        let running = self.running_counter_at(moment);
        // As on a Master System, mode 4 gives only the H count that was last latched.
        match self.registers.mode_5() {
            true => running,
            false => running & 0xFF00 | self.beam.latched_counter & 0xFF,
        }
    }

    #[inline(always)]
    pub(super) fn running_counter_at(&self, moment: MasterClock) -> u16 {
        let (line, tick) = self.beam.locate(moment);
        let mut vertical = self.beam.v_counter(line);
        if self.registers.interlaced() {
            vertical <<= u16::from(self.registers.double_resolution());
            vertical = vertical & !1 | vertical >> 8 & 1;
        }
        u16::from_be_bytes([vertical as u8, self.timing().h_counter(tick)])
    }

    /// The vertical and horizontal blanking flags at such a moment, from the beam alone.
    pub(super) fn blanking_at(&self, moment: MasterClock) -> (bool, bool) {
        let (line, tick) = self.beam.locate(moment);
        let blanked_lines = self.registers.blanking_line()..self.beam.field_lines - 1;
        (blanked_lines.contains(&line), self.timing().blanking.contains(&tick))
    }
}
