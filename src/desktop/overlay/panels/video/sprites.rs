//! The sprites in link order, and how near each line is to its limits.

use super::{is_in_mode_4, place, vdp};
use crate::console::Space;
use crate::debug::provenance::Storage;
use crate::desktop::overlay::View;
use crate::desktop::overlay::cached::Cached;
use crate::desktop::overlay::canvas::{Canvas, texture};
use crate::desktop::overlay::panels::{Panel, clickable};
use crate::desktop::theme;
use crate::inspector::viewers::sprites::{LineLoad, Sprite, line_loads, linked_sprites};
use egui::{Color32, RichText, Stroke, TextureHandle, Ui, vec2};

const ROW_HEIGHT: f32 = 32.0;
/// The chart reaches past the limit, to show by how much a line is over.
const CHART_SHARES: f32 = 1.25;

#[derive(Default)]
pub(in crate::desktop::overlay::panels) struct Sprites {
    sprites: Cached<u64, Vec<(Sprite, TextureHandle)>>,
    /// Only the sprites on this line are listed.
    line: Option<usize>,
}

impl Panel for Sprites {
    fn show(&mut self, ui: &mut Ui, view: &mut View) {
        if is_in_mode_4(ui, view) {
            return;
        }
        let linked = linked_sprites(vdp(view));
        let loads = line_loads(vdp(view), &linked);
        let limit = LineLoad::limit(vdp(view));
        let load_of = |line: usize| {
            let LineLoad { sprites, pixels } = loads[line];
            format!(
                "line {line}: {sprites} of {} sprites, {pixels} of {} pixels",
                limit.sprites, limit.pixels
            )
        };
        let share = |line: &usize| loads[*line].share_of(limit);
        let busiest =
            (0..loads.len()).rev().max_by(|a, b| share(a).total_cmp(&share(b))).unwrap_or(0);
        ui.horizontal_wrapped(|ui| {
            let color = if share(&busiest) > 1.0 { theme::BAD } else { theme::TEXT };
            ui.colored_label(
                color,
                format!("{} linked. Busiest is {}", linked.len(), load_of(busiest)),
            );
            self.line.take_if(|line| ui.button(format!("Only line {line} 🗙")).clicked());
        });
        ui.horizontal_top(|ui| {
            let size = vec2(110.0, ui.available_height().max(60.0));
            let chart = Canvas::new(ui, "Load by line", size, vec2(1.0, loads.len() as f32));
            for line in 0..loads.len() {
                let color = if share(&line) > 1.0 { theme::BAD } else { theme::GOOD };
                let bar = chart.area([0.0, line as f32], [share(&line) / CHART_SHARES, 1.0]);
                chart.painter.rect_filled(bar, 0.0, color);
            }
            let limit_x = chart.point(1.0 / CHART_SHARES, 0.0).x;
            chart.painter.vline(
                limit_x,
                chart.response.rect.y_range(),
                Stroke::new(1.0, theme::BAD),
            );
            if let Some([_, line]) = chart.pointed_cell()
                && chart.offer(&format!("{}\nClick for its sprites", load_of(line)))
            {
                self.line = Some(line);
            }
            if let Some(sprite) = ui.vertical(|ui| self.show_list(ui, view, linked)).inner {
                let band =
                    chart.area([0.0, sprite.lines.start as f32], [1.0, sprite.lines.len() as f32]);
                chart.painter.rect_filled(band, 0.0, Color32::from_white_alpha(40));
            }
        });
    }
}

impl Sprites {
    /// Returns the sprite under the pointer.
    fn show_list(&mut self, ui: &mut Ui, view: &mut View, linked: Vec<Sprite>) -> Option<Sprite> {
        let sprites = self.sprites.get(view.game.revision(), || {
            let pictured = |sprite: Sprite| (sprite.clone(), texture(ui, &sprite.image(vdp(view))));
            linked.into_iter().map(pictured).collect()
        });
        let is_listed =
            |it: &Sprite| self.line.is_none_or(|line| it.lines.contains(&(line as i32)));
        let listed: Vec<_> = sprites.iter().filter(|entry| is_listed(&entry.0)).collect();
        let mut pointed = None;
        egui::ScrollArea::both().auto_shrink(false).show_rows(
            ui,
            ROW_HEIGHT,
            listed.len(),
            |ui, rows| {
                for (sprite, picture) in &listed[rows] {
                    let Sprite { number, address, x, lines, cells: [across, _], name } = sprite;
                    let y = lines.start;
                    let width = 8 * across;
                    let height = lines.len();
                    let text =
                        format!("{number:>2}  at {x:>4},{y:>4}  {width:>2}x{height:<2}  {name}");
                    ui.horizontal(|ui| {
                        let image =
                            egui::Image::new(picture).max_size(egui::Vec2::splat(ROW_HEIGHT));
                        ui.add_sized([ROW_HEIGHT; 2], image);
                        let row = clickable(ui, RichText::new(text).monospace());
                        if row.hovered() {
                            pointed = Some(sprite.clone());
                        }
                        if row.on_hover_text("Click to ask why").clicked() {
                            let entry = Storage::Memory(place(Space::Vram, *address), 8);
                            view.ask_why(format!("sprite {number} ({entry})"), entry);
                        }
                    });
                }
            },
        );
        pointed
    }
}
