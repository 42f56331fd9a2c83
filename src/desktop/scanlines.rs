//! The dark gaps between a television's lines, laid over the picture.
//!
//! Each of the monitor's rows is shaded by a cosine. Hard stripes would fall on a varying number of
//! rows at a size that is not whole, and show as bands.

use egui::{Color32, Mesh, Rect, vec2};
use std::f32::consts::TAU;

/// With fewer, there is no room for a line and its gap.
const FEWEST_ROWS_PER_LINE: f32 = 2.0;

/// `density` is the number of the monitor's pixels to a point.
pub(super) fn scanlines(picture: Rect, lines: usize, density: f32, percent: u8) -> Mesh {
    let rows = (picture.height() * density).round() as usize;
    let mut mesh = Mesh::default();
    for (row, shade) in shades(rows, lines, percent).into_iter().enumerate() {
        let corner = picture.min + vec2(0.0, row as f32 / density);
        let strip = Rect::from_min_size(corner, vec2(picture.width(), 1.0 / density));
        mesh.add_colored_rect(strip, Color32::from_black_alpha(shade));
    }
    mesh
}

/// A line's last row is its darkest.
fn shades(rows: usize, lines: usize, percent: u8) -> Vec<u8> {
    let rows_per_line = rows as f32 / lines as f32;
    if percent == 0 || rows_per_line < FEWEST_ROWS_PER_LINE {
        return Vec::new();
    }
    let darkest = 2.55 * f32::from(percent);
    let shade = |row| darkest * (1.0 + (TAU * row as f32 / rows_per_line).cos()) / 2.0;
    (1..=rows).map(|row| shade(row).round() as u8).collect()
}

#[cfg(test)]
mod tests {
    use super::shades;

    #[test]
    fn every_line_has_one_gap_at_any_size_that_has_room() {
        assert_eq!(shades(448, 224, 40)[..4], [0, 102, 0, 102]);
        for rows in [672, 777, 1080] {
            let shades = [shades(rows, 224, 100), vec![0]].concat();
            let gaps = shades.windows(3).filter(|it| it[0] < it[1] && it[1] >= it[2]);
            assert_eq!(gaps.count(), 224, "{rows}");
        }
        assert!(shades(300, 224, 100).is_empty() && shades(448, 224, 0).is_empty());
    }
}
