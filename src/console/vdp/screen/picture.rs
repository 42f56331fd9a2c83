//! The raster that lines are drawn into, and the view of it that is a frame's picture.

use std::ops::{Deref, DerefMut};

use wide::u32x16;

use super::blocks::KeptRow;
use super::palette::{BLACK, Rgba};
use crate::console::region::Region;
use crate::console::vdp::Vdp;

pub(super) const LEFT_BORDER: usize = 13;
pub(super) const RIGHT_BORDER: usize = 14;
pub(super) const NARROWEST: usize = 256;
pub(super) const WIDEST: usize = 320;
/// In one field.
pub(super) const MOST_LINES: usize = 240;
const ROW: usize = 352;
/// The most lines of border above a picture, and of picture and border from its top down.
const LINES_ABOVE: usize = 54;
const LINES_BELOW: usize = 264;
/// Each field has a raster of its own. Only double resolution uses the second.
const FIELD: usize = ROWS * ROW;
const ROWS: usize = LINES_ABOVE + LINES_BELOW;
/// A frame of both widths is given the greater, so that no pixel is lost, unless it has fewer wide
/// lines than this. Those come from a game that is late in leaving H40 after its DMA.
const FEWEST_WIDE_LINES: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Format {
    pub(super) width: usize,
    pub(super) lines: usize,
    pub(super) double_resolution: bool,
}

/// Each row's picture starts on one of the host's cache lines, so that no vector is stored across two.
pub(super) struct AlignedPixels(Vec<u32x16>);

impl AlignedPixels {
    const IN_A_BLOCK: usize = 16;
    const UNUSED: usize = Self::IN_A_BLOCK - LEFT_BORDER;

    fn black(count: usize) -> Self {
        Self(vec![bytemuck::cast([BLACK; Self::IN_A_BLOCK]); count / Self::IN_A_BLOCK + 1])
    }
}

impl Deref for AlignedPixels {
    type Target = [Rgba];

    #[inline(always)]
    fn deref(&self) -> &[Rgba] {
        &bytemuck::cast_slice(&self.0)[Self::UNUSED..]
    }
}

impl DerefMut for AlignedPixels {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Rgba] {
        &mut bytemuck::cast_slice_mut(&mut self.0)[Self::UNUSED..]
    }
}

pub(super) struct Raster {
    pub pixels: AlignedPixels,
    pub region: Region,
    pub(super) drawing: Format,
    pub(super) finished: Format,
    /// Which field's raster is being drawn.
    pub(super) field: usize,
    /// Whether each of that raster's rows holds a line of the greater width.
    is_wide: [bool; ROWS],
    kept: Vec<KeptRow>,
}

/// A frame's picture. At double resolution it weaves the last two fields.
#[derive(Clone, Copy)]
pub struct Picture<'a> {
    /// From the top left pixel on.
    pixels: &'a [Rgba],
    width: usize,
    height: usize,
    woven: bool,
    aspect_ratio: f32,
    origin: [usize; 2],
    active_size: [usize; 2],
}

impl<'a> Picture<'a> {
    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.height
    }

    /// The rows that it has for each line: two at double resolution.
    pub(crate) fn fields(&self) -> usize {
        1 + usize::from(self.woven)
    }

    /// Width over height, as a television shows it.
    pub fn aspect_ratio(&self) -> f32 {
        self.aspect_ratio
    }

    /// Where the active picture starts: at 0, 0 unless borders are shown.
    pub fn origin(&self) -> [usize; 2] {
        self.origin
    }

    /// The width and height without borders.
    pub fn active_size(&self) -> [usize; 2] {
        self.active_size
    }

    /// A row of opaque RGBA pixels.
    pub fn row(&self, y: usize) -> &'a [Rgba] {
        let start = if self.woven { y / 2 * ROW + y % 2 * FIELD } else { y * ROW };
        &self.pixels[start..][..self.width]
    }

    pub fn rows(&self) -> impl Iterator<Item = &'a [Rgba]> + use<'a> {
        let picture = *self;
        (0..self.height).map(move |y| picture.row(y))
    }

    pub fn to_rgb(&self) -> Vec<u8> {
        let mut rgb = vec![0; 3 * self.width * self.height];
        self.write_rgb(&mut rgb);
        rgb
    }

    pub(crate) fn write_rgb(&self, rgb: &mut [u8]) {
        for (row, out) in self.rows().zip(rgb.chunks_exact_mut(3 * self.width)) {
            pack_rgb(row, out);
        }
    }
}

/// It stores twice for four pixels, since an agent's every step pays for this.
fn pack_rgb(row: &[Rgba], rgb: &mut [u8]) {
    let (fours, rest) = row.as_chunks::<4>();
    let (twelves, rest_of_rgb) = rgb.as_chunks_mut::<12>();
    for (four, out) in fours.iter().zip(twelves) {
        let [a, b, c, d] = four.map(|pixel| u64::from(u32::from_le_bytes(pixel) & 0xFF_FFFF));
        out[..8].copy_from_slice(&(a | b << 24 | c << 48).to_le_bytes());
        out[8..].copy_from_slice(&((c >> 16 | d << 8) as u32).to_le_bytes());
    }
    for (pixel, out) in rest.iter().zip(rest_of_rgb.chunks_exact_mut(3)) {
        out.copy_from_slice(&pixel[..3]);
    }
}

/// Lines above the picture count up to 0x1FF.
fn row_of(line: u16) -> usize {
    (usize::from(line) + LINES_ABOVE) % 0x200
}

/// Where a line of the picture starts, after its border.
fn row_start(field: usize, line: usize) -> usize {
    field * FIELD + (LINES_ABOVE + line) * ROW + LEFT_BORDER
}

impl Raster {
    pub fn new(region: Region) -> Self {
        let format = Format { width: 320, lines: 224, double_resolution: false };
        Self {
            pixels: AlignedPixels::black(2 * FIELD),
            region,
            drawing: format,
            finished: format,
            field: 0,
            is_wide: [true; ROWS],
            kept: vec![KeptRow::default(); 2 * ROWS],
        }
    }

    #[inline(always)]
    pub fn row_at(&mut self, offset: usize) -> (&mut [Rgba], &mut KeptRow) {
        (&mut self.pixels[offset..], &mut self.kept[offset / ROW])
    }

    /// For any change to the pixels but drawing.
    fn forget_rows(&mut self) {
        self.kept.iter_mut().for_each(|row| row.width = 0);
    }

    /// Where a line goes, if a television could show it.
    pub fn offset_of(&self, line: u16) -> Option<usize> {
        let row = row_of(line);
        (row < ROWS).then_some(self.field * FIELD + row * ROW)
    }

    /// Returns [`Self::offset_of`] the line.
    pub fn start_line(&mut self, vdp: &Vdp, line: u16) -> Option<usize> {
        if line == 0 {
            self.drawing.double_resolution = vdp.registers.double_resolution();
            self.field = usize::from(self.drawing.double_resolution && vdp.beam.odd_field);
        }
        *self.is_wide.get_mut(row_of(line))? = vdp.registers.h40();
        self.offset_of(line)
    }

    pub fn wide_lines(&self) -> [bool; MOST_LINES] {
        std::array::from_fn(|line| self.is_wide[LINES_ABOVE + line])
    }

    /// A line takes as long at either width, so a television shows them all equally wide.
    fn fit_rows_to_one_width(&mut self) {
        let picture = &self.is_wide[LINES_ABOVE..][..self.drawing.lines];
        let is_wide = picture.iter().filter(|&&is_wide| is_wide).count() >= FEWEST_WIDE_LINES;
        let (from, to) = if is_wide { (NARROWEST, WIDEST) } else { (WIDEST, NARROWEST) };
        self.drawing.width = to;
        if !self.is_wide.contains(&!is_wide) {
            return;
        }
        let rows = self.pixels[self.field * FIELD..].as_chunks_mut::<ROW>().0;
        for (row, _) in rows.iter_mut().zip(self.is_wide).filter(|(_, it)| *it != is_wide) {
            let drawn = *row;
            for x in 0..to + RIGHT_BORDER {
                let source = if x < to { (2 * x + 1) * from / (2 * to) } else { x - to + from };
                row[LEFT_BORDER + x] = drawn[LEFT_BORDER + source];
            }
        }
        self.is_wide = [is_wide; ROWS];
        self.forget_rows();
    }

    pub fn finish_frame(&mut self, vdp: &Vdp) {
        self.drawing.lines = vdp.registers.active_lines().into();
        self.fit_rows_to_one_width();
        if self.drawing.double_resolution && self.drawing != self.finished {
            // The other field holds nothing that belongs with this one.
            self.pixels.copy_within(
                self.field * FIELD..(self.field + 1) * FIELD,
                (1 - self.field) * FIELD,
            );
            self.forget_rows();
        }
        self.finished = self.drawing;
    }

    /// Takes a picture without borders.
    pub fn restore_finished(&mut self, width: usize, height: usize, rgb: &[u8]) {
        let double_resolution = height > MOST_LINES;
        let fields = 1 + usize::from(double_resolution);
        self.finished = Format { width, lines: height / fields, double_resolution };
        for (y, row) in rgb.as_chunks().0.chunks(width).enumerate() {
            self.restore_row(y % fields, y / fields, row);
        }
    }

    /// In RGB without borders, at the largest size that a field can have.
    pub fn field_being_drawn(&self) -> Vec<u8> {
        let rows =
            (0..MOST_LINES).map(|line| &self.pixels[row_start(self.field, line)..][..WIDEST]);
        rows.flatten().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect()
    }

    pub fn restore_field_being_drawn(&mut self, rgb: &[u8], wide_lines: &[bool; MOST_LINES]) {
        self.is_wide[LINES_ABOVE..][..MOST_LINES].copy_from_slice(wide_lines);
        for (line, row) in rgb.as_chunks().0.chunks(WIDEST).enumerate() {
            self.restore_row(self.field, line, row);
        }
    }

    fn restore_row(&mut self, field: usize, line: usize, row: &[[u8; 3]]) {
        self.row_at(row_start(field, line)).1.width = 0;
        for (pixel, &[red, green, blue]) in
            self.pixels[row_start(field, line)..].iter_mut().zip(row)
        {
            *pixel = [red, green, blue, 0xFF];
        }
    }

    pub fn picture(&self, with_borders: bool) -> Picture<'_> {
        let Format { width: active_width, lines: active_lines, double_resolution } = self.finished;
        let (top_in_v28, total_lines) = if self.region.is_pal() { (38, 294) } else { (11, 243) };
        let (left, top, width, lines) = match with_borders {
            true => {
                let top = top_in_v28 + 224 / 2 - active_lines / 2;
                (LEFT_BORDER, top, LEFT_BORDER + active_width + RIGHT_BORDER, total_lines)
            }
            false => (0, 0, active_width, active_lines),
        };
        // Square pixels come at 6.136 MHz in NTSC and 7.375 MHz in PAL. A line's picture always
        // lasts 2,560 master ticks.
        let square_pixel_hz = if self.region.is_pal() { 7_375_000.0 } else { 6_136_364.0 };
        let square_pixels = 2560.0 * square_pixel_hz / self.region.master_clock_hz() as f32;
        let fields = 1 + usize::from(double_resolution);
        Picture {
            pixels: &self.pixels[(LINES_ABOVE - top) * ROW + LEFT_BORDER - left..],
            width,
            height: lines * fields,
            woven: double_resolution,
            aspect_ratio: square_pixels * width as f32 / (active_width * lines) as f32,
            origin: [left, top * fields],
            active_size: [active_width, active_lines * fields],
        }
    }
}
