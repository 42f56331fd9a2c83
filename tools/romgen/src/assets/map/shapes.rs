//! Where a map's objects lie, and the walls that their shapes make.

use super::model::{FLIP_ACROSS, FLIP_DIAGONAL, FLIP_DOWN, Object};
use crate::assets::walls::{Surface, Walls};
use std::f64::consts::TAU;

pub(super) type Corners = Vec<[f64; 2]>;

/// The point of a tile object that its position names, in parts of its width and height.
pub(super) fn anchor_of(alignment: &str) -> [f64; 2] {
    let either = |low: &str, high: &str| {
        if alignment.contains(low) {
            0.0
        } else if alignment.contains(high) {
            1.0
        } else {
            0.5
        }
    };
    if matches!(alignment, "" | "unspecified") {
        [0.0, 1.0]
    } else {
        [either("left", "right"), either("top", "bottom")]
    }
}

/// Its outline, turned about its position. `shift` is from there to its own corner.
pub(super) fn outline(
    object: &Object,
    size: [f64; 2],
    shift: [f64; 2],
    offset: [f64; 2],
) -> Corners {
    let [width, height] = size;
    let points = object.polygon.iter().chain(&object.polyline);
    let mut corners: Corners = points.map(|point| [point.x, point.y]).collect();
    if object.ellipse {
        let on_rim =
            |turn: f64| [width * (1.0 + turn.cos()) / 2.0, height * (1.0 + turn.sin()) / 2.0];
        corners = (0..32).map(|step| on_rim(f64::from(step) * TAU / 32.0)).collect();
    } else if corners.is_empty() {
        corners = vec![[0.0, 0.0], [width, 0.0], [width, height], [0.0, height]];
    }
    let (sine, cosine) = object.rotation.to_radians().sin_cos();
    let place = |[x, y]: [f64; 2]| {
        let (x, y) = (x + shift[0], y + shift[1]);
        [object.x + offset[0] + x * cosine - y * sine, object.y + offset[1] + x * sine + y * cosine]
    };
    corners.into_iter().map(place).collect()
}

/// Left, top, right and bottom.
pub(super) fn bounds(corners: &[[f64; 2]]) -> [f64; 4] {
    let widen = |area: [f64; 4], &[x, y]: &[f64; 2]| {
        [area[0].min(x), area[1].min(y), area[2].max(x), area[3].max(y)]
    };
    corners.iter().fold([f64::MAX, f64::MAX, f64::MIN, f64::MIN], widen)
}

/// A point of a tile's shape, once the tile is flipped. `size` is the tile's as it is shown.
pub(super) fn flipped([x, y]: [f64; 2], number: u32, size: [f64; 2]) -> [f64; 2] {
    let [x, y] = if number & FLIP_DIAGONAL == 0 { [x, y] } else { [y, x] };
    [
        if number & FLIP_ACROSS == 0 { x } else { size[0] - x },
        if number & FLIP_DOWN == 0 { y } else { size[1] - y },
    ]
}

/// A line is the top of ground that is a cell thick. Only what is solid can slope.
pub(super) fn add_walls(walls: &mut Walls, surface: Surface, corners: &[[f64; 2]], is_line: bool) {
    if is_line {
        for pair in corners.windows(2) {
            let lowered = |[x, y]: [f64; 2]| [x, y + 8.0];
            add_walls(
                walls,
                surface,
                &[pair[0], pair[1], lowered(pair[1]), lowered(pair[0])],
                false,
            );
        }
        return;
    }
    let area = bounds(corners);
    let is_on = |edges: [f64; 2], at: f64| edges.iter().any(|edge| (edge - at).abs() < 0.5);
    let sides = corners.iter().zip(corners.iter().cycle().skip(1));
    let is_upright =
        sides.clone().all(|(a, b)| (a[0] - b[0]).abs() < 0.5 || (a[1] - b[1]).abs() < 0.5);
    let is_rectangle = is_upright
        && corners
            .iter()
            .all(|&[x, y]| is_on([area[0], area[2]], x) && is_on([area[1], area[3]], y));
    if is_rectangle || surface != Surface::Solid {
        walls.add_rectangle(surface, area);
    } else {
        walls.add_polygon(corners);
    }
}
