//! A sprite sheet, cut into frames, and those into the VDP's sprites of up to 32 by 32 pixels.

use super::image::Image;
use super::palettes::{Colours, PER_PALETTE};
use super::tiles::Distinct;
use crate::mistakes::Result;
use crate::project::Project;
use crate::syntax::Node;

const LARGEST_PIECE: usize = 32;
const LARGEST_FRAME: usize = 256;
const MOST_FRAMES: usize = 256;

pub(crate) struct Piece {
    /// From the sheet's first tile, with flip bits.
    pub(crate) tile: usize,
    pub(crate) left: usize,
    pub(crate) top: usize,
    pub(crate) width: usize,
    pub(crate) height: usize,
}

pub(crate) struct Sheet {
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) frames: Vec<Vec<Piece>>,
    /// The distinct pieces, in the order of their tiles.
    pub(crate) images: Vec<Image>,
    pub(crate) colours: Colours,
}

impl Sheet {
    pub(crate) fn read(project: &Project, node: &Node) -> Result<Self> {
        let image = Image::named(project.sources, &node["file"])?;
        let side = |name, whole: usize| {
            project.whole_or(node, name, 1..=LARGEST_FRAME as i32, whole as i32)
        };
        let width = side("width", image.width)? as usize;
        let height = side("height", image.height)? as usize;
        let size = format!("the picture is {}x{} pixels", image.width, image.height);
        if width.max(height) > LARGEST_FRAME {
            return node.span.fail(format!(
                "{size}, and a frame is at most {LARGEST_FRAME}; give `size WIDTH, HEIGHT`"
            ));
        }
        if image.width % width != 0 || image.height % height != 0 {
            return node
                .span
                .fail(format!("{size}, which is no whole number of {width}x{height} frames"));
        }
        let colours = image.colours();
        let across = image.width / width;
        if colours.len() > PER_PALETTE {
            return node["file"].span.fail(format!(
                "too many colours: this sprite has {}, and a palette holds {PER_PALETTE} beside transparency",
                colours.len()
            ));
        }
        let count = across * (image.height / height);
        if count > MOST_FRAMES {
            return node.span.fail(format!(
                "too many frames: the sheet has {count}, and may have {MOST_FRAMES}; split it"
            ));
        }
        let mut distinct = Distinct::default();
        let cut = |index| {
            pieces(
                &image.part(index % across * width, index / across * height, width, height),
                &mut distinct,
            )
        };
        let frames = (0..count).map(cut).collect();
        Ok(Self { width, height, frames, images: distinct.images, colours })
    }
}

fn pieces(frame: &Image, distinct: &mut Distinct) -> Vec<Piece> {
    let cuts = |length: usize| {
        (0..length)
            .step_by(LARGEST_PIECE)
            .map(move |at| (at, (length - at).min(LARGEST_PIECE).next_multiple_of(8)))
    };
    let mut pieces = Vec::new();
    for (top, height) in cuts(frame.height) {
        for (left, width) in cuts(frame.width) {
            let (index, flips) = distinct.add(frame.part(left, top, width, height));
            let tile: usize =
                distinct.images[..index].iter().map(|image| image.pixels.len() / 64).sum();
            pieces.push(Piece { tile: tile | usize::from(flips), left, top, width, height });
        }
    }
    pieces
}
