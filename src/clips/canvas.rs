//! One size for all of a clip's pictures, on which each lies as a television would show it: a narrow
//! one is stretched, a short one has black above and below, and interlace doubles all the others.

use crate::console::vdp::Picture;
use std::ops::Range;

pub(super) type Rgb = [u8; 3];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Shape {
    columns: usize,
    /// In one field.
    lines: usize,
    fields: usize,
    /// On a television, with the distance between two lines as 1.
    shown_width: f32,
}

impl Shape {
    pub fn of(picture: Picture) -> Self {
        let fields = picture.fields();
        let lines = picture.height() / fields;
        let shown_width = picture.aspect_ratio() * lines as f32;
        Self { columns: picture.width(), lines, fields, shown_width }
    }

    /// The least that holds both.
    pub fn with_room_for(self, other: Self) -> Self {
        Self {
            columns: self.columns.max(other.columns),
            lines: self.lines.max(other.lines),
            fields: self.fields.max(other.fields),
            shown_width: self.shown_width.max(other.shown_width),
        }
    }

    pub fn size(self) -> [usize; 2] {
        [self.columns * self.fields, self.lines * self.fields]
    }

    /// In square pixels, at an even number of them for each line. Both sides are even, as video needs.
    pub fn television_size(self, rows_per_line: usize) -> [usize; 2] {
        let half_width = self.shown_width * rows_per_line as f32 / 2.0;
        [2 * half_width.round() as usize, self.lines * rows_per_line]
    }
}

#[derive(Clone)]
pub(super) struct Canvas {
    shape: Shape,
    pub pixels: Vec<Rgb>,
}

pub(super) struct Area {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

impl Canvas {
    pub fn new(shape: Shape) -> Self {
        let [width, height] = shape.size();
        Self { shape, pixels: vec![[0; 3]; width * height] }
    }

    /// The canvas must have room for the picture, whose shape is `own`.
    pub fn draw<'a>(&mut self, own: Shape, row_at: impl Fn(usize) -> &'a [[u8; 4]]) {
        let [width, _] = self.shape.size();
        let top = (self.shape.lines - own.lines) / 2 * self.shape.fields;
        let covered = top..top + own.lines * self.shape.fields;
        let columns: Vec<_> = (0..width).map(|x| (2 * x + 1) * own.columns / (2 * width)).collect();
        for (y, row) in self.pixels.chunks_exact_mut(width).enumerate() {
            if !covered.contains(&y) {
                row.fill([0; 3]);
                continue;
            }
            let source = row_at((y - top) * own.fields / self.shape.fields);
            for (pixel, &x) in row.iter_mut().zip(&columns) {
                let [red, green, blue, _] = source[x];
                *pixel = [red, green, blue];
            }
        }
    }

    fn rows(&self) -> std::slice::ChunksExact<'_, Rgb> {
        self.pixels.chunks_exact(self.shape.size()[0])
    }

    /// The least area that holds every difference, if there is any. All differs from no canvas.
    pub fn change_from(&self, earlier: Option<&Self>) -> Option<Area> {
        let [width, height] = self.shape.size();
        let Some(earlier) = earlier else {
            return Some(Area { columns: 0..width, rows: 0..height });
        };
        let rows = self.rows().zip(earlier.rows()).enumerate();
        let changes = rows.filter(|(_, (new, old))| new != old).filter_map(|(y, (new, old))| {
            let differs = |x: &usize| new[*x] != old[*x];
            let columns = (0..width).find(differs)?..(0..width).rfind(differs)? + 1;
            Some(Area { columns, rows: y..y + 1 })
        });
        changes.reduce(|above, row| Area {
            columns: above.columns.start.min(row.columns.start)
                ..above.columns.end.max(row.columns.end),
            rows: above.rows.start..row.rows.end,
        })
    }

    pub fn part(&self, area: &Area) -> Vec<Rgb> {
        let rows = self.rows().skip(area.rows.start).take(area.rows.len());
        rows.map(|row| &row[area.columns.clone()]).collect::<Vec<_>>().concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_short_picture_fills_the_width_of_an_interlaced_clip_and_is_centred() {
        let mode_4 = Shape { columns: 256, lines: 192, fields: 1, shown_width: 292.6 };
        let interlaced = Shape { columns: 320, lines: 224, fields: 2, ..mode_4 };
        let shape = mode_4.with_room_for(interlaced);
        assert_eq!((shape.size(), shape.television_size(4)), ([640, 448], [1170, 896]));
        let picture: Vec<Vec<_>> =
            (0..192).map(|y| (0..=255).map(|x| [x, y, 9, 255]).collect()).collect();
        let mut canvas = Canvas::new(shape);
        canvas.draw(mode_4, |y| &picture[y]);
        let at = |x: usize, y: usize| canvas.pixels[y * 640 + x];
        assert_eq!([at(0, 31), at(0, 32), at(320, 34)], [[0; 3], [0, 0, 9], [128, 1, 9]]);
        assert_eq!([at(639, 415), at(639, 416)], [[255, 191, 9], [0; 3]]);
        let change = canvas.change_from(Some(&Canvas::new(shape))).unwrap();
        assert_eq!((change.columns, change.rows), (0..640, 32..416));
    }
}
