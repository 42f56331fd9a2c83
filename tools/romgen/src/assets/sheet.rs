//! A sprite's pictures, cut into frames, and those into the VDP's sprites of up to 32 by 32 pixels.

use super::image::{Image, Pixel, written_colour};
use super::palettes::{Colours, NEAREST_COLOURS, PER_PALETTE};
use super::picture::{MAGENTA, Picture, Purpose};
use super::tiles::Distinct;
use crate::mistakes::Result;
use crate::project::Project;
use crate::source::Span;
use crate::syntax::Node;
use std::ops::Range;

const LARGEST_PIECE: usize = 32;
const LARGEST_FRAME: usize = 256;
const MOST_FRAMES: usize = 1024;

pub(crate) struct Piece {
    /// Its index among the sheet's images, and the VDP's bits that flip that.
    pub(crate) image: usize,
    pub(crate) flips: u16,
    pub(crate) left: usize,
    pub(crate) top: usize,
}

#[derive(Default)]
pub(crate) struct Sheet {
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) frames: Vec<Vec<Piece>>,
    /// The frames of each row of the pictures, without the empty ones at its end.
    pub(crate) rows: Vec<Range<usize>>,
    /// The distinct pieces, in the order of their tiles.
    pub(crate) images: Vec<Image>,
    pub(crate) colours: Colours,
    pub(crate) span: Span,
}

impl Sheet {
    pub(crate) fn read(project: &Project, node: &Node) -> Result<Self> {
        let pictures = read_pictures(project, node)?;
        let longest = |side: fn(&Image) -> usize| {
            pictures.iter().map(|(image, _)| side(image)).max().unwrap_or(1)
        };
        let side = |name, whole: usize| {
            project.whole_or(node, name, 1..=LARGEST_FRAME as i32, whole as i32)
        };
        let width = side("width", longest(|image| image.width))? as usize;
        let height = side("height", longest(|image| image.height))? as usize;
        if width.max(height) > LARGEST_FRAME {
            return node.span.fail(format!(
                "the picture is {width}x{height} pixels, and a frame is at most {LARGEST_FRAME}; give `size WIDTH, HEIGHT`"
            ));
        }
        let mut frames = Vec::new();
        let mut rows = Vec::new();
        for (image, name) in &pictures {
            if !node.has("size") {
                // Smaller frames stand on the same ground.
                let (left, top) = ((width - image.width) / 2, height - image.height);
                frames.push(Image::from_fn(width, height, |x, y| {
                    image.at(x.wrapping_sub(left), y.wrapping_sub(top))
                }));
                rows.push(frames.len() - 1..frames.len());
                continue;
            }
            if image.width % width != 0 || image.height % height != 0 {
                return node.span.fail(format!(
                    "{name} is {}x{} pixels, which is no whole number of {width}x{height} frames",
                    image.width, image.height
                ));
            }
            let count = frames.len() + (image.width / width) * (image.height / height);
            if count > MOST_FRAMES {
                return node.span.fail(format!(
                    "too many frames: the sheet has {count}, and may have {MOST_FRAMES}; split it"
                ));
            }
            for top in (0..image.height).step_by(height) {
                let first = frames.len();
                frames.extend(
                    (0..image.width)
                        .step_by(width)
                        .map(|left| image.part(left, top, width, height)),
                );
                let drawn = frames[first..]
                    .iter()
                    .rposition(|frame| !frame.is_clear())
                    .map_or(1, |last| last + 1);
                rows.push(first..first + drawn);
            }
        }
        let span = node["files"].span;
        let colours = checked_colours(project, &frames, span)?;
        let mut distinct = Distinct::default();
        let frames = frames
            .iter()
            .map(|frame| pieces(frame, !project.is_format_1(), &mut distinct))
            .collect();
        Ok(Self { width, height, frames, rows, images: distinct.images, colours, span })
    }

    pub(crate) fn tile_count(&self) -> usize {
        self.images.iter().map(Image::tile_count).sum()
    }

    pub(crate) fn tiles_in(&self, frame: &[Piece]) -> usize {
        frame.iter().map(|piece| self.images[piece.image].tile_count()).sum()
    }

    /// The tiles of its largest frame.
    pub(crate) fn frame_tiles(&self) -> usize {
        self.frames.iter().map(|frame| self.tiles_in(frame)).max().unwrap_or(0).max(1)
    }
}

/// Each with its file's name.
fn read_pictures(project: &Project, node: &Node) -> Result<Vec<(Image, String)>> {
    let clear = node.get("colour").map(|written| written_colour(project, written)).transpose()?;
    let mut pictures = Vec::new();
    for written in node["files"].items() {
        for path in project.sources.paths_matching(written.span, written.text()?)? {
            if pictures.len() == MOST_FRAMES {
                return written
                    .span
                    .fail(format!("too many frames: a sprite may have {MOST_FRAMES}; split it"));
            }
            let image = Picture::read(project, &path, written.span, Purpose::Sprite)?
                .image
                .mapped(|pixel| pixel.with_priority(false));
            let is_keyed = !project.is_format_1()
                && image.at(0, 0) == Pixel::of(MAGENTA)
                && !image.pixels.contains(&Pixel::CLEAR);
            let image = match clear.or(is_keyed.then_some(MAGENTA)) {
                Some(colour) => image.without(colour),
                None => image,
            };
            pictures.push((image, path.file_name().unwrap_or_default().display().to_string()));
        }
    }
    Ok(pictures)
}

fn checked_colours(project: &Project, frames: &[Image], span: Span) -> Result<Colours> {
    let mut colours = Colours::default();
    let mut first_over = None;
    for (index, frame) in frames.iter().enumerate() {
        colours = colours.union(frame.colours());
        first_over = first_over.or((colours.len() > PER_PALETTE).then_some(index));
    }
    match first_over.filter(|_| !project.settings.nearest_colours) {
        None => Ok(colours),
        Some(frame) => span.fail(format!(
            "too many colours: this sprite has {}, and a palette holds {PER_PALETTE} beside transparency; frame {frame} is the first with no room; use fewer, {NEAREST_COLOURS}",
            colours.len()
        )),
    }
}

/// Trimming leaves out what is clear, which saves tiles, and sprites on a line.
fn pieces(frame: &Image, trims: bool, distinct: &mut Distinct) -> Vec<Piece> {
    let drawn = |columns: Range<usize>, rows: Range<usize>| {
        if !trims {
            return Some((columns, rows));
        }
        let span_of = |along: &Range<usize>, is_drawn: &dyn Fn(usize) -> bool| {
            Some(
                along.clone().find(|&at| is_drawn(at))?
                    ..along.clone().rfind(|&at| is_drawn(at))? + 1,
            )
        };
        let across = span_of(&columns, &|x| rows.clone().any(|y| frame.at(x, y) != Pixel::CLEAR))?;
        Some((
            across,
            span_of(&rows, &|y| columns.clone().any(|x| frame.at(x, y) != Pixel::CLEAR))?,
        ))
    };
    let cuts = |whole: Range<usize>| {
        whole.clone().step_by(LARGEST_PIECE).map(move |at| at..whole.end.min(at + LARGEST_PIECE))
    };
    let mut pieces = Vec::new();
    let all_rows = drawn(0..frame.width, 0..frame.height).map_or(0..0, |area| area.1);
    for band in cuts(all_rows) {
        let all_columns = drawn(0..frame.width, band.clone()).map_or(0..0, |area| area.0);
        for (columns, rows) in cuts(all_columns).filter_map(|columns| drawn(columns, band.clone()))
        {
            let pixel = |x: usize, y: usize| {
                if x < columns.len() && y < rows.len() {
                    frame.at(columns.start + x, rows.start + y)
                } else {
                    Pixel::CLEAR
                }
            };
            let (image, flips) = distinct.add(Image::from_fn(
                columns.len().next_multiple_of(8),
                rows.len().next_multiple_of(8),
                pixel,
            ));
            pieces.push(Piece { image, flips, left: columns.start, top: rows.start });
        }
    }
    pieces
}
