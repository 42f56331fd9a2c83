//! The picture in a save state. No game can read it, so a state runs on just as well without it.
//!
//! A state from between frames needs only the last picture. One from within a picture also needs
//! what has been drawn of it, down to the line buffers, if that frame is to come out whole.

use super::picture::{Format, LEFT_BORDER, MOST_LINES, NARROWEST, WIDEST};
use super::planes::{BUFFER, PlaneLines};
use super::{Line, Screen, columns_in};
use crate::console::clock::MasterClock;
use crate::console::description::{Checked, Description, Reader, list, optional};
use crate::console::vdp::Vdp;
use crate::console::vdp::beam::LINE_BEFORE_PICTURE;

const BYTES_IN_A_PIXEL: usize = 3;
const WIDTHS: [usize; 2] = [NARROWEST, WIDEST];
const HEIGHTS: [usize; 6] = [192, 224, MOST_LINES, 2 * 192, 2 * 224, 2 * MOST_LINES];
/// A pixel of a line buffer has a priority, a palette and a colour.
const LAST_BUFFERED_PIXEL: u8 = 0x7F;

/// A picture without its borders, in RGB.
#[derive(Clone, Debug)]
pub(crate) struct SavedPicture {
    pub width: usize,
    pub height: usize,
    pub rgb: Vec<u8>,
    unfinished: Option<Box<UnfinishedPicture>>,
}

#[derive(Clone, Debug)]
struct UnfinishedPicture {
    width: usize,
    double_resolution: bool,
    is_second_field: bool,
    /// The whole field, at the largest size that a picture can have.
    rgb: Vec<u8>,
    /// Whether each of its lines was drawn in H40.
    wide_lines: [bool; MOST_LINES],
    line: Option<UnfinishedLine>,
}

#[derive(Clone, Debug)]
struct UnfinishedLine {
    started_at: MasterClock,
    number: u16,
    width: usize,
    columns_fetched: usize,
    pixels_drawn: usize,
    planes: [[u8; BUFFER]; 2],
    sprites: [u8; WIDEST],
}

impl Screen {
    pub fn save_picture(&self, vdp: &Vdp) -> SavedPicture {
        let picture = self.raster.picture(false);
        let unfinished = || UnfinishedPicture {
            width: self.raster.drawing.width,
            double_resolution: self.raster.drawing.double_resolution,
            is_second_field: self.raster.field == 1,
            rgb: self.raster.field_being_drawn(),
            wide_lines: self.raster.wide_lines(),
            line: self.unfinished_line(),
        };
        // Mode 4's blanking starts before the frame ends.
        let is_between_frames = vdp.beam.in_vertical_blank && vdp.beam.frame_ended_in_field;
        SavedPicture {
            width: picture.width(),
            height: picture.height(),
            rgb: picture.to_rgb(),
            unfinished: (!is_between_frames).then(|| Box::new(unfinished())),
        }
    }

    fn unfinished_line(&self) -> Option<UnfinishedLine> {
        let line = &self.line;
        let mut sprites = [0; WIDEST];
        sprites.copy_from_slice(self.sprite_line.span(0..WIDEST));
        (!line.picture.is_empty()).then(|| UnfinishedLine {
            started_at: line.start,
            number: line.number as u16,
            width: line.picture.len(),
            columns_fetched: line.columns.start,
            pixels_drawn: line.pixels.start.clamp(line.picture.start, line.picture.end)
                - LEFT_BORDER,
            planes: self.planes.0,
            sprites,
        })
    }

    /// To be called after the VDP's state has been restored.
    pub fn restore_picture(&mut self, saved: &SavedPicture) {
        self.raster.restore_finished(saved.width, saved.height, &saved.rgb);
        let Some(unfinished) = &saved.unfinished else { return };
        let UnfinishedPicture { width, double_resolution, .. } = **unfinished;
        self.raster.drawing = Format { width, double_resolution, ..self.raster.drawing };
        self.raster.field = unfinished.is_second_field.into();
        self.raster.restore_field_being_drawn(&unfinished.rgb, &unfinished.wide_lines);
        if let Some(line) = &unfinished.line
            && let Some(offset) = self.raster.offset_of(line.number)
        {
            let picture = LEFT_BORDER..LEFT_BORDER + line.width;
            self.line = Line {
                start: line.started_at,
                number: line.number.into(),
                h40: line.width == WIDEST,
                columns: line.columns_fetched..columns_in(line.width),
                pixels: picture.start + line.pixels_drawn..picture.end,
                picture,
                offset,
            };
            self.planes = PlaneLines(line.planes);
            self.sprite_line.hold(&line.sprites);
        }
    }
}

impl SavedPicture {
    pub fn describe(&self) -> Description {
        Description::new()
            .with("width", self.width)
            .with("height", self.height)
            .with("rgb", &self.rgb[..])
            .with("unfinished", optional(self.unfinished.as_ref().map(|it| it.describe())))
    }

    pub fn from_description(from: &Reader, now: MasterClock) -> Checked<Self> {
        let width = read_size(&from.key("width"), &WIDTHS)?;
        let height = read_size(&from.key("height"), &HEIGHTS)?;
        let unfinished =
            |from: &Reader| UnfinishedPicture::from_description(from, now).map(Box::new);
        Ok(Self {
            width,
            height,
            rgb: read_rgb(&from.key("rgb"), width * height)?,
            unfinished: from.key("unfinished").optional(unfinished)?,
        })
    }
}

impl UnfinishedPicture {
    fn describe(&self) -> Description {
        Description::new()
            .with("width", self.width)
            .with("double_resolution", self.double_resolution)
            .with("is_second_field", self.is_second_field)
            .with("rgb", &self.rgb[..])
            .with("wide_lines", &self.wide_lines.map(u8::from)[..])
            .with("line", optional(self.line.as_ref().map(UnfinishedLine::describe)))
    }

    fn from_description(from: &Reader, now: MasterClock) -> Checked<Self> {
        let width = read_size(&from.key("width"), &WIDTHS)?;
        let flags = |it: &Reader| Ok(it.byte_array()?.map(|flag| flag != 0));
        Ok(Self {
            width,
            wide_lines: from.key("wide_lines").or_else_use([width == WIDEST; _], flags)?,
            double_resolution: from.key("double_resolution").read()?,
            is_second_field: from.key("is_second_field").read()?,
            rgb: read_rgb(&from.key("rgb"), WIDEST * MOST_LINES)?,
            line: from.key("line").optional(|it| UnfinishedLine::from_description(it, now))?,
        })
    }
}

impl UnfinishedLine {
    fn describe(&self) -> Description {
        Description::new()
            .with("started_at", self.started_at)
            .with("v_counter", self.number)
            .with("width", self.width)
            .with("columns_fetched", self.columns_fetched)
            .with("pixels_drawn", self.pixels_drawn)
            .with("planes", list(self.planes.iter().map(|plane| &plane[..])))
            .with("sprites", &self.sprites[..])
    }

    fn from_description(from: &Reader, now: MasterClock) -> Checked<Self> {
        let width = read_size(&from.key("width"), &WIDTHS)?;
        let count = |key, most: usize| from.key(key).within(0..=most as u16).map(usize::from);
        Ok(Self {
            started_at: from.key("started_at").moment(now)?,
            number: from.key("v_counter").within(0..=LINE_BEFORE_PICTURE)?,
            width,
            columns_fetched: count("columns_fetched", columns_in(width))?,
            pixels_drawn: count("pixels_drawn", width)?,
            planes: from.key("planes").array(read_line_buffer)?,
            sprites: read_line_buffer(&from.key("sprites"))?,
        })
    }
}

fn read_size(from: &Reader, sizes: &[usize]) -> Checked<usize> {
    let size = from.read::<u16>().ok().map(usize::from).filter(|size| sizes.contains(size));
    size.ok_or_else(|| from.must(format!("be one of {sizes:?}")))
}

fn read_rgb(from: &Reader, pixels: usize) -> Checked<Vec<u8>> {
    let length = BYTES_IN_A_PIXEL * pixels;
    Ok(from.bytes(length..=length)?.to_vec())
}

fn read_line_buffer<const N: usize>(from: &Reader) -> Checked<[u8; N]> {
    let pixels = from.byte_array()?;
    let are_pixels = pixels.iter().all(|&pixel| pixel <= LAST_BUFFERED_PIXEL);
    from.require(are_pixels, "hold pixels of seven bits")?;
    Ok(pixels)
}
