//! Each port write, DMA and interrupt of the frame, as a dot where the beam was and in a list.

use super::vdp;
use crate::console::clock::TICKS_PER_LINE;
use crate::desktop::overlay::View;
use crate::desktop::overlay::cached::Cached;
use crate::desktop::overlay::canvas::Canvas;
use crate::desktop::overlay::panels::{Panel, Request, clickable, hint, long_list};
use crate::desktop::theme;
use crate::inspector::viewers::beam_events::beam_events;
use crate::inspector::viewers::beam_events::{BeamEvent, EventKind};
use egui::{Align2, Color32, FontId, Rect, RichText, Stroke, Ui, Vec2, vec2};

/// In the order of `EventKind`.
const KINDS: [(&str, Color32); 9] = [
    ("registers", theme::CHANGED),
    ("commands", theme::FAINT),
    ("VRAM", theme::ACCENT),
    ("CRAM", Color32::from_rgb(0xFF, 0x9E, 0xCB)),
    ("VSRAM", Color32::from_rgb(0x5F, 0xE3, 0xE0)),
    ("DMA", theme::GOOD),
    ("interrupts", theme::BAD),
    ("sound", theme::MARK),
    ("Z80 bus", Color32::from_rgb(0xFF, 0xA1, 0x5C)),
];
/// How near the pointer must be to a dot, in points.
const REACH: f32 = 8.0;

#[derive(Default)]
pub(in crate::desktop::overlay::panels) struct Events {
    events: Cached<u64, Vec<BeamEvent>>,
    is_hidden: [bool; KINDS.len()],
}

fn color(kind: EventKind) -> Color32 {
    KINDS[kind as usize].1
}

fn summary(event: &BeamEvent, view: &View) -> String {
    let name = |pc| view.game.inspector().symbols().describe(pc).unwrap_or_else(|| pc.to_string());
    let author = event.pc.map_or("the Z80".into(), name);
    format!("{:>3}:{:<4} {}, in {author}", event.line, event.tick, event.text)
}

impl Panel for Events {
    fn show(&mut self, ui: &mut Ui, view: &mut View) {
        ui.horizontal_wrapped(|ui| {
            for (is_hidden, (name, color)) in self.is_hidden.iter_mut().zip(KINDS) {
                *is_hidden ^=
                    ui.checkbox(&mut !*is_hidden, RichText::new(name).color(color)).clicked();
            }
        });
        if !view.game.is_at_rest() {
            return hint(ui, "Pause to see the frame's events.");
        }
        let events =
            self.events.get(view.game.revision(), || beam_events(&view.game.inspector().play));
        let shown: Vec<_> = events.iter().filter(|it| !self.is_hidden[it.kind as usize]).collect();
        let mut chosen = None;
        ui.horizontal_top(|ui| {
            let lines = f32::from(view.game.console().model().region.lines_per_frame());
            let size = vec2(ui.available_width() * 0.45, ui.available_height().max(60.0));
            let canvas =
                Canvas::new(ui, "The beam's path", size, vec2(TICKS_PER_LINE as f32, lines));
            paint_picture(&canvas, view);
            let dot =
                |event: &BeamEvent| canvas.point(event.tick.into(), f32::from(event.line) + 0.5);
            for event in &shown {
                let square = Rect::from_center_size(dot(event), Vec2::splat(3.0));
                canvas.painter.rect_filled(square, 0.0, color(event.kind));
            }
            let near = canvas.pointer().and_then(|pointer| {
                let distances = shown.iter().map(|event| (dot(event).distance(pointer), *event));
                distances.filter(|it| it.0 < REACH).min_by(|a, b| a.0.total_cmp(&b.0))
            });
            let mut pointed = near.map(|near| near.1);
            chosen = pointed.filter(|event| canvas.offer(&summary(event, view)));
            ui.vertical(|ui| {
                ui.weak(format!("{} events, by line and tick", shown.len()));
                long_list(ui, shown.len(), None, |ui, index| {
                    let event = shown[index];
                    let row =
                        clickable(ui, RichText::new(summary(event, view)).color(color(event.kind)));
                    pointed = pointed.or(row.hovered().then_some(event));
                    chosen = chosen.or(row.clicked().then_some(event));
                });
            });
            if let Some(event) = pointed {
                canvas.painter.circle_stroke(dot(event), 6.0, Stroke::new(1.5, Color32::WHITE));
            }
        });
        match chosen.map(|event| (event, event.written)) {
            Some((event, Some(bytes))) => {
                let name = format!("{bytes}, as of line {}", event.line);
                view.shared.requests.push(Request::WhyBytes(name, bytes, event.after));
            }
            Some((event, None)) => view.game.go_to(event.before),
            None => {}
        }
    }
}

/// The part of the beam's path that is on the screen.
fn paint_picture(canvas: &Canvas, view: &View) {
    let ticks = vdp(view).picture_ticks();
    let lines = vdp(view).registers.active_lines();
    let picture = canvas.area([ticks.start.into(), 0.0], [ticks.len() as f32, lines.into()]);
    canvas.painter.rect_filled(picture, 0.0, theme::RULE);
    let font = FontId::proportional(11.0);
    canvas.painter.text(picture.center(), Align2::CENTER_CENTER, "picture", font, theme::FAINT);
}
