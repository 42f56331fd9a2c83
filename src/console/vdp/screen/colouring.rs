//! Turning colour indices into RGBA with byte shuffles as table look-ups: 32 at a time with AVX2, and 64
//! with AVX-512.
//!
//! Either gives the same pixels as looking each one up in [`Palette::colours`], in a fraction of the time.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::palette::{HIGHLIGHT, LEVELS, Palette, Rgba, SHADOW};

#[target_feature(enable = "avx2")]
#[inline]
fn in_both_lanes(table: [u8; 16]) -> __m256i {
    _mm256_broadcastsi128_si256(cast(table))
}

/// Looks up the low six bits of each byte.
#[target_feature(enable = "avx2")]
#[inline]
fn look_up(table: &[u8; 64], indices: __m256i) -> __m256i {
    let (quarters, _) = table.as_chunks();
    let within = _mm256_and_si256(indices, _mm256_set1_epi8(15));
    let quarter = |number: usize| _mm256_shuffle_epi8(in_both_lanes(quarters[number]), within);
    // A blend goes by each byte's top bit.
    let odd = _mm256_slli_epi16::<3>(indices);
    let upper = _mm256_slli_epi16::<2>(indices);
    let lower_half = _mm256_blendv_epi8(quarter(0), quarter(1), odd);
    _mm256_blendv_epi8(lower_half, _mm256_blendv_epi8(quarter(2), quarter(3), odd), upper)
}

#[target_feature(enable = "avx2")]
#[inline]
pub(super) fn colour_32<const SHADED: bool>(palette: &Palette, indices: [u8; 32]) -> [Rgba; 32] {
    // Unpacking works within each 128-bit lane. This order of groups of four undoes that.
    let indices =
        _mm256_permutevar8x32_epi32(cast(indices), _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7));
    let level = |component: __m256i| {
        let mut step = _mm256_add_epi8(component, component);
        if SHADED {
            step = _mm256_blendv_epi8(step, component, _mm256_slli_epi16::<1>(indices));
            step =
                _mm256_blendv_epi8(step, _mm256_add_epi8(component, _mm256_set1_epi8(7)), indices);
        }
        _mm256_shuffle_epi8(in_both_lanes(LEVELS), step)
    };
    let green_and_red = look_up(&palette.green_and_red, indices);
    let three_bits = _mm256_set1_epi8(7);
    let red = level(_mm256_and_si256(green_and_red, three_bits));
    let green = level(_mm256_and_si256(_mm256_srli_epi16::<4>(green_and_red), three_bits));
    let blue = level(look_up(&palette.blue, indices));
    let alpha = _mm256_set1_epi8(-1);
    let first_rg = _mm256_unpacklo_epi8(red, green);
    let second_rg = _mm256_unpackhi_epi8(red, green);
    let first_ba = _mm256_unpacklo_epi8(blue, alpha);
    let second_ba = _mm256_unpackhi_epi8(blue, alpha);
    cast([
        _mm256_unpacklo_epi16(first_rg, first_ba),
        _mm256_unpackhi_epi16(first_rg, first_ba),
        _mm256_unpacklo_epi16(second_rg, second_ba),
        _mm256_unpackhi_epi16(second_rg, second_ba),
    ])
}

#[target_feature(enable = "avx512bw,avx512vbmi")]
#[inline]
pub(super) fn colour_64<const SHADED: bool>(palette: &Palette, indices: [u8; 64]) -> [Rgba; 64] {
    let order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    let indices = _mm512_permutexvar_epi32(order, cast(indices));
    let channel = |components: __m512i| {
        let components = _mm512_and_si512(components, _mm512_set1_epi8(7));
        let look_up = |steps| {
            let levels = _mm512_shuffle_epi8(_mm512_broadcast_i32x4(cast(LEVELS)), steps);
            _mm512_permutexvar_epi8(indices, levels)
        };
        let mut levels = look_up(_mm512_add_epi8(components, components));
        if SHADED {
            let highlighted = _mm512_add_epi8(components, _mm512_set1_epi8(7));
            for (form, steps) in [(SHADOW, components), (HIGHLIGHT, highlighted)] {
                let has_form = _mm512_test_epi8_mask(indices, _mm512_set1_epi8(form as i8));
                levels = _mm512_mask_blend_epi8(has_form, levels, look_up(steps));
            }
        }
        levels
    };
    let red = channel(cast(palette.green_and_red));
    let green = channel(_mm512_srli_epi16::<4>(cast(palette.green_and_red)));
    let blue = channel(cast(palette.blue));
    let alpha = _mm512_set1_epi8(-1);
    let first_rg = _mm512_unpacklo_epi8(red, green);
    let second_rg = _mm512_unpackhi_epi8(red, green);
    let first_ba = _mm512_unpacklo_epi8(blue, alpha);
    let second_ba = _mm512_unpackhi_epi8(blue, alpha);
    cast([
        _mm512_unpacklo_epi16(first_rg, first_ba),
        _mm512_unpackhi_epi16(first_rg, first_ba),
        _mm512_unpacklo_epi16(second_rg, second_ba),
        _mm512_unpackhi_epi16(second_rg, second_ba),
    ])
}
