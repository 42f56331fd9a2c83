//! The picture, and the caches that make it. None of this is state.
//!
//! A line passes two steps, each of which catches up on its own. The planes are fetched into line
//! buffers, sixteen pixels at a time. A little later the layers are merged and coloured, pixel by
//! pixel. A write to VRAM or VSRAM only disturbs the first step.

mod blocks;
#[cfg(target_arch = "x86_64")]
mod colouring;
mod compose;
mod hiding;
mod name_tables;
mod palette;
mod patterns;
mod picture;
mod planes;
mod saved;
mod sprite_line;

pub(crate) use hiding::HiddenLayers;
pub use picture::Picture;
pub(crate) use saved::SavedPicture;

use super::Vdp;
use super::beam::LINE_BEFORE_PICTURE;
use super::slots::LineTiming;
use super::sprites::SpriteIndex;
use crate::console::clock::MasterClock;
use picture::{LEFT_BORDER, RIGHT_BORDER, Raster, WIDEST};

/// Switching the display reaches the screen so many pixels after a colour would (traces of Nuked-MD).
const DISPLAY_SWITCH_DELAY: u64 = 15;

/// The line being drawn. It lasts a little into the next line's time.
#[derive(Default)]
struct Line {
    start: MasterClock,
    /// As the V counter numbers it. The compiler would load a `u16` wider than it was stored, which stalls the host.
    number: u32,
    h40: bool,
    /// The planes' columns, of which 0 is the partly hidden one, that are yet to be fetched.
    columns: std::ops::Range<usize>,
    /// The pixels yet to be drawn, counted from the left border's edge.
    pixels: std::ops::Range<usize>,
    /// The pixels that belong to the active picture: none on a line of the top or bottom border.
    picture: std::ops::Range<usize>,
    /// Where the line starts in the raster.
    offset: usize,
}

/// With the partly hidden one.
fn columns_in(width: usize) -> usize {
    width / 16 + 1
}

pub(crate) struct Screen {
    /// Without it nothing is drawn, and only what the game can read back is computed.
    pub enabled: bool,
    pub shows_borders: bool,
    pub reuses_drawing: bool,
    pub hidden_layers: HiddenLayers,
    pub(super) sprite_index: SpriteIndex,
    pub(super) sprite_line: sprite_line::SpriteLine,
    pub(super) vram_changes: Box<patterns::VramChanges>,
    kept_planes: planes::KeptPlanes,
    planes: planes::PlaneLines,
    palette: palette::Palette,
    raster: Raster,
    line: Line,
}

impl Screen {
    pub fn new(vdp: &Vdp) -> Self {
        let mut screen = Self {
            enabled: true,
            shows_borders: false,
            reuses_drawing: true,
            hidden_layers: HiddenLayers::default(),
            sprite_index: SpriteIndex::default(),
            sprite_line: sprite_line::SpriteLine::default(),
            vram_changes: Box::default(),
            kept_planes: planes::KeptPlanes::default(),
            planes: planes::PlaneLines::default(),
            palette: palette::Palette::default(),
            raster: Raster::new(vdp.beam.region),
            line: Line::default(),
        };
        screen.reload(vdp);
        screen
    }

    /// Rebuilds the caches after the VDP's state was replaced or edited.
    pub fn reload(&mut self, vdp: &Vdp) {
        self.raster.region = vdp.beam.region;
        self.sprite_index.invalidate();
        self.vram_changes.forget_all();
        self.kept_planes.follow(&vdp.registers);
        self.palette.reload(vdp);
        self.line = Line::default();
    }

    pub fn picture(&self) -> Picture<'_> {
        self.raster.picture(self.shows_borders)
    }

    /// CRAM has one port, so the pixel being drawn takes the colour being written: a CRAM dot.
    pub(super) fn colour_written(&mut self, vdp: &Vdp, index: usize) {
        self.palette.update(vdp, index);
        let x = self.line.pixels.start;
        if !self.line.pixels.is_empty() && self.beam_x(vdp.now) == Some(x) {
            self.raster.pixels[self.line.offset + x] = self.palette.colours[index];
            self.line.pixels.start += 1;
        }
    }

    pub(super) fn registers_written(&mut self, vdp: &Vdp) {
        self.kept_planes.follow(&vdp.registers);
        if self.palette.depth != palette::Depth::of(&vdp.registers) {
            self.palette.reload(vdp);
        }
    }

    #[inline(always)]
    pub(super) fn start_line(&mut self, vdp: &Vdp) {
        if self.enabled {
            self.start_drawing_line(vdp);
        } else {
            self.line = Line::default();
        }
    }

    #[inline(always)]
    fn start_drawing_line(&mut self, vdp: &Vdp) {
        let number = vdp.drawn_line();
        let width = vdp.registers.active_width();
        let in_picture = match vdp.registers.mode_5() {
            true => !vdp.beam.in_vertical_blank && number != LINE_BEFORE_PICTURE,
            false => vdp.beam.line < vdp.registers.active_lines(),
        };
        let number = if in_picture { vdp.beam.line } else { number };
        let Some(offset) = self.raster.start_line(vdp, number) else {
            self.line = Line::default();
            return;
        };
        let picture = LEFT_BORDER..LEFT_BORDER + if in_picture { width } else { 0 };
        let with_borders = 0..LEFT_BORDER + width + RIGHT_BORDER;
        self.line = Line {
            start: vdp.beam.line_start,
            number: number.into(),
            h40: vdp.registers.h40(),
            columns: 0..if in_picture { columns_in(width) } else { 0 },
            pixels: if self.shows_borders { with_borders } else { picture.clone() },
            picture,
            offset,
        };
        if in_picture && vdp.registers.mode_4() {
            self.line.columns.start = self.line.columns.end;
            self.planes.hold(&vdp.mode_4_plane(number));
        }
    }

    #[inline(always)]
    pub(super) fn is_fetching(&self) -> bool {
        !self.line.columns.is_empty()
    }

    /// With the display off the columns are blank, whenever they are fetched.
    #[inline(always)]
    pub(super) fn before_memory_write(&mut self, vdp: &Vdp) {
        if vdp.registers.display_enabled() {
            self.fetch_planes(vdp);
        }
    }

    /// Fetches the columns whose time has come.
    #[inline(always)]
    pub(super) fn fetch_planes(&mut self, vdp: &Vdp) {
        if self.line.columns.is_empty() {
            return;
        }
        let first = self.line.start + LineTiming::of(self.line.h40).hidden_column_tick().into();
        if vdp.now >= first {
            self.fetch_columns(vdp, self.pixels_in(vdp.now - first) / 16 + 1);
        }
    }

    /// By the end of the line's time, they are all due.
    #[inline(always)]
    pub(super) fn fetch_last_columns(&mut self, vdp: &Vdp) {
        self.fetch_columns(vdp, usize::MAX);
    }

    /// Draws the pixels whose time has passed.
    pub(super) fn draw(&mut self, vdp: &Vdp) {
        self.fetch_planes(vdp);
        if let Some(x) = self.beam_x(vdp.now) {
            self.draw_pixels(vdp, x);
        }
    }

    /// Draws the pixels that a switch of the display comes too late for. Their columns are fetched.
    pub(super) fn draw_pixels_in_flight(&mut self, vdp: &Vdp) {
        let delay = DISPLAY_SWITCH_DELAY * u64::from(LineTiming::of(self.line.h40).pixel_ticks);
        if let Some(x) = self.beam_x(vdp.now + delay) {
            self.draw_pixels(vdp, x);
        }
    }

    pub(super) fn finish_line(&mut self, vdp: &Vdp) {
        if !self.line.pixels.is_empty() {
            self.fetch_last_columns(vdp);
            self.draw_last_pixels(vdp);
        }
    }

    /// Most lines are undisturbed, and have nothing but the picture.
    #[inline(never)]
    fn draw_last_pixels(&mut self, vdp: &Vdp) {
        let registers = &vdp.registers;
        let is_plain = self.line.pixels == self.line.picture
            && registers.mode_5()
            && registers.display_enabled()
            && !registers.left_column_blanked()
            && self.hidden_layers == HiddenLayers::default();
        if !is_plain {
            return self.draw_pixels(vdp, usize::MAX);
        }
        let width = self.line.pixels.len().min(WIDEST);
        self.line.pixels.start = self.line.pixels.end;
        let (row, kept) = self.raster.row_at(self.line.offset);
        let kept_width = std::mem::take(&mut kept.width);
        let [a, b] = self.planes.spans(0..width);
        let span = blocks::Span {
            layers: blocks::Layers { sprites: self.sprite_line.span(0..width), a, b },
            palette: &self.palette,
            row: &mut row[LEFT_BORDER..][..width],
            kept: self.reuses_drawing.then_some((kept, kept_width)),
        };
        compose::compose(registers, span);
    }

    pub(super) fn finish_frame(&mut self, vdp: &Vdp) {
        self.finish_line(vdp);
        if self.enabled {
            self.raster.finish_frame(vdp);
        }
    }

    #[inline(always)]
    fn pixels_in(&self, ticks: u64) -> usize {
        (if self.line.h40 { ticks / 8 } else { ticks / 10 }) as usize
    }

    /// The pixel being drawn, counted from the left border's edge, once the beam is there.
    fn beam_x(&self, now: MasterClock) -> Option<usize> {
        let timing = LineTiming::of(self.line.h40);
        let border_tick = timing.first_pixel_tick() - LEFT_BORDER as u16 * timing.pixel_ticks;
        let border_start = self.line.start + border_tick.into();
        (now >= border_start).then(|| self.pixels_in(now - border_start))
    }

    #[inline(always)]
    fn fetch_columns(&mut self, vdp: &Vdp, end: usize) {
        let columns = self.line.columns.start..end.min(self.line.columns.end);
        if !columns.is_empty() {
            self.line.columns.start = columns.end;
            if !self.reuses_drawing {
                self.vram_changes.forget_all();
            }
            self.planes.fetch(
                vdp,
                &mut self.vram_changes,
                &mut self.kept_planes,
                self.line.number as u16,
                columns,
            );
        }
    }

    fn draw_pixels(&mut self, vdp: &Vdp, end: usize) {
        let start = self.line.pixels.start;
        let end = end.min(self.line.pixels.end);
        if start >= end {
            return;
        }
        self.line.pixels.start = end;
        let registers = &vdp.registers;
        let mut shown = self.line.picture.clone();
        if !registers.display_enabled() || !(registers.mode_5() || registers.mode_4()) {
            shown.end = shown.start;
        } else if registers.left_column_blanked() {
            shown.start = shown.end.min(shown.start + 8);
        }
        let left = shown.start.clamp(start, end);
        let right = shown.end.clamp(start, end);
        let (row, kept) = self.raster.row_at(self.line.offset);
        let kept_width = std::mem::take(&mut kept.width);
        let backdrop = self.palette.colours[usize::from(registers.backdrop())];
        if (left, right) != (start, end) {
            row[start..left].fill(backdrop);
            row[right..end].fill(backdrop);
        }
        if left < right {
            let span = left - LEFT_BORDER..right - LEFT_BORDER;
            let [a, b] = self.planes.spans(span.clone());
            let layers = blocks::Layers { sprites: self.sprite_line.span(span), a, b };
            let mut span = blocks::Span {
                layers,
                palette: &self.palette,
                row: &mut row[left..right],
                kept: None,
            };
            if !registers.mode_5() {
                compose::compose_mode_4(registers, span, self.hidden_layers);
            } else if self.hidden_layers == HiddenLayers::default() {
                let is_whole = (left..right) == self.line.picture && self.reuses_drawing;
                span.kept = is_whole.then_some((kept, kept_width));
                compose::compose(registers, span);
            } else {
                self.hidden_layers.compose(
                    registers,
                    span,
                    (left - LEFT_BORDER, self.line.number as u16),
                );
            }
        }
    }
}
