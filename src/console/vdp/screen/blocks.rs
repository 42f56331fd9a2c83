//! Merging and colouring a span of pixels, a vector at a time.
//!
//! Colouring takes most of that time. So a row remembers the colour indices and the palette that it
//! was drawn from, and a block for which both are as in the last frame keeps its pixels.

use std::sync::LazyLock;

#[cfg(target_arch = "x86_64")]
use super::colouring::{colour_32, colour_64};
use super::palette::{Palette, Rgba};
use super::picture::WIDEST;
use crate::console::vdp::CRAM_WORDS;

/// The same span of each line buffer.
#[derive(Clone, Copy)]
pub(super) struct Layers<'a> {
    pub sprites: &'a [u8],
    pub a: &'a [u8],
    pub b: &'a [u8],
}

#[derive(Clone)]
#[repr(C, align(64))]
pub(super) struct KeptRow {
    indices: [u8; WIDEST],
    components: [[u8; CRAM_WORDS]; 2],
    /// Zero unless the row's pixels are just those of the rest.
    pub width: usize,
}

impl Default for KeptRow {
    fn default() -> Self {
        Self { indices: [0; _], components: [[0; _]; 2], width: 0 }
    }
}

/// What is to be drawn, and where.
pub(super) struct Span<'a> {
    pub layers: Layers<'a>,
    pub palette: &'a Palette,
    pub row: &'a mut [Rgba],
    /// For a whole line, what its row was last drawn from, and at which width.
    pub kept: Option<(&'a mut KeptRow, usize)>,
}

/// The host's vector instructions. Only [`Self::all`] makes any but the first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Vectors(Kind);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    /// Whatever the compiler finds for merging, as on Arm. Colours are looked up one by one.
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Vectors {
    /// The widest comes last.
    fn all() -> impl Iterator<Item = Self> {
        let kinds = [
            (Kind::Portable, true),
            #[cfg(target_arch = "x86_64")]
            (Kind::Avx2, is_x86_feature_detected!("avx2")),
            #[cfg(target_arch = "x86_64")]
            (
                Kind::Avx512,
                is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vbmi"),
            ),
        ];
        kinds.into_iter().filter_map(|(kind, is_there)| is_there.then_some(Self(kind)))
    }

    #[inline(always)]
    pub fn widest() -> Self {
        static WIDEST: LazyLock<Vectors> =
            LazyLock::new(|| Vectors::all().last().unwrap_or(Vectors(Kind::Portable)));
        *WIDEST
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn draw<const SHADED: bool>(self, span: Span, pixel: impl Fn(u8, u8, u8) -> u8) {
        match self.0 {
            Kind::Portable => {
                let colours = &span.palette.colours;
                draw_blocks(span, pixel, |indices: [u8; 32]| {
                    indices.map(|index| colours[usize::from(index)])
                });
            }
            // SAFETY: each function needs only what `all` found the processor to have.
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2 => unsafe { draw_with_avx2::<SHADED>(span, pixel) },
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512 => unsafe { draw_with_avx512::<SHADED>(span, pixel) },
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn draw_with_avx2<const SHADED: bool>(span: Span, pixel: impl Fn(u8, u8, u8) -> u8) {
    let palette = span.palette;
    draw_blocks(
        span,
        pixel,
        #[inline(always)]
        |indices| colour_32::<SHADED>(palette, indices),
    );
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512bw,avx512vbmi")]
fn draw_with_avx512<const SHADED: bool>(span: Span, pixel: impl Fn(u8, u8, u8) -> u8) {
    let palette = span.palette;
    draw_blocks(
        span,
        pixel,
        #[inline(always)]
        |indices| colour_64::<SHADED>(palette, indices),
    );
}

#[inline(always)]
pub(super) fn draw_singly(
    Span { layers, palette, row, .. }: Span,
    pixel: impl Fn(u8, u8, u8) -> u8,
) {
    let layers = layers.sprites.iter().zip(layers.a).zip(layers.b);
    for (colour, ((&sprite, &a), &b)) in row.iter_mut().zip(layers) {
        *colour = palette.colours[usize::from(pixel(sprite, a, b))];
    }
}

#[inline(always)]
fn draw_blocks<const BLOCK: usize>(
    span: Span,
    pixel: impl Fn(u8, u8, u8) -> u8,
    colour: impl Fn([u8; BLOCK]) -> [Rgba; BLOCK],
) {
    let width = span.row.len();
    if width < BLOCK {
        return draw_singly(span, pixel);
    }
    let Span { layers, palette, row, kept } = span;
    let (sprites, a, b) = (&layers.sprites[..width], &layers.a[..width], &layers.b[..width]);
    let layers = Layers { sprites, a, b };
    let Some((kept, kept_width)) = kept else {
        // The last block overlaps the one before, if need be.
        for start in (0..width).step_by(BLOCK).map(|start| start.min(width - BLOCK)) {
            row[start..][..BLOCK].copy_from_slice(&colour(merge(layers, start, &pixel)));
        }
        return;
    };
    let components = [palette.green_and_red, palette.blue];
    let is_alike =
        kept_width == width && is_same(kept.components.as_flattened(), components.as_flattened());
    (kept.width, kept.components) = (width, components);
    let blocks =
        row.as_chunks_mut::<BLOCK>().0.iter_mut().zip(kept.indices.as_chunks_mut::<BLOCK>().0);
    for (number, (target, old)) in blocks.enumerate() {
        let indices = merge(layers, number * BLOCK, &pixel);
        if !(is_alike && is_same(old, &indices)) {
            *old = indices;
            *target = colour(indices);
        }
    }
}

#[inline(always)]
fn merge<const BLOCK: usize>(
    Layers { sprites, a, b }: Layers,
    start: usize,
    pixel: &impl Fn(u8, u8, u8) -> u8,
) -> [u8; BLOCK] {
    let (sprites, a, b) = (&sprites[start..][..BLOCK], &a[start..][..BLOCK], &b[start..][..BLOCK]);
    let mut indices = [0; BLOCK];
    for x in 0..BLOCK {
        indices[x] = pixel(sprites[x], a[x], b[x]);
    }
    indices
}

#[inline(always)]
fn is_same(left: &[u8], right: &[u8]) -> bool {
    let mut differences = 0;
    for (left, right) in left.iter().zip(right) {
        differences |= left ^ right;
    }
    differences == 0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::console::region::Region;
    use crate::console::vdp::Vdp;

    #[test]
    fn every_kind_of_vectors_gives_the_colours_of_the_palette() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut vdp = Vdp::new(Region::Us);
        // Mode 5, in full colour.
        vdp.registers.values[..2].fill(4);
        vdp.cram.fill_with(|| random.u8(..));
        let mut palette = Palette::default();
        palette.reload(&vdp);
        let indices: [u8; WIDEST] = std::array::from_fn(|x| (x % (3 * CRAM_WORDS)) as u8);
        for (vectors, width) in
            Vectors::all().flat_map(|it| [9, 32, 77, WIDEST].map(|width| (it, width)))
        {
            let layers = Layers { sprites: &indices, a: &indices, b: &indices };
            let mut row = vec![[0; 4]; width];
            vectors.draw::<true>(
                Span { layers, palette: &palette, row: &mut row, kept: None },
                |index, _, _| index,
            );
            assert!(
                row.iter()
                    .zip(indices)
                    .all(|(pixel, index)| *pixel == palette.colours[usize::from(index)]),
                "{vectors:?}"
            );
            vectors.draw::<false>(
                Span { layers, palette: &palette, row: &mut row, kept: None },
                |index, _, _| index % 64,
            );
            assert!(
                row.iter()
                    .zip(indices)
                    .all(|(pixel, index)| *pixel == palette.colours[usize::from(index % 64)]),
                "{vectors:?}"
            );
        }
    }
}
