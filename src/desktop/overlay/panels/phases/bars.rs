//! The timeline: lanes of bars along one frame's scanlines.

use super::color_of;
use crate::console::clock::TICKS_PER_LINE;
use crate::console::region::Region;
use crate::debug::Moment;
use crate::desktop::overlay::panels::grouped;
use crate::desktop::theme;
use crate::engine::phases::Phase;
use crate::engine::timeline::Stretch;
use crate::inspector::reports::FrameReport;
use egui::{Align2, Color32, FontId, Painter, Pos2, Rangef, Rect, Sense, Stroke, Ui, pos2, vec2};
use std::ops::Range;

const GUTTER: f32 = 62.0;
const RULER: f32 = 16.0;
const THIN_LANE: f32 = 14.0;
const ROW_HEIGHTS: Rangef = Rangef { min: 15.0, max: 24.0 };
const LINE: f32 = TICKS_PER_LINE as f32;

/// Shares of the frame.
pub(super) struct Bars {
    left: f32,
    width: f32,
    /// Of calls and of interrupts: the most that has been seen, so that the lanes stand still.
    depths: [usize; 2],
}

impl Default for Bars {
    fn default() -> Self {
        Self { left: 0.0, width: 1.0, depths: [2, 1] }
    }
}

struct Canvas {
    painter: Painter,
    across: Rangef,
    ticks: Rangef,
    pointer: Option<Pos2>,
    /// The description and the first tick of the bar under the pointer.
    pointed: Option<(String, u32)>,
}

fn depth_of(phase: &Phase) -> usize {
    1 + phase.children.iter().map(depth_of).max().unwrap_or(0)
}

/// Addresses all begin alike, so one that has no room loses its start. A name loses its end, but
/// keeps an offset, which is all that tells `update+0x1A` from `update+0x40`.
fn cut_short(label: &str, letters: usize) -> String {
    let name = label.split(' ').next().unwrap_or(label);
    let Some((stem, digits)) = name.rsplit_once("0x").filter(|_| name.chars().count() > letters)
    else {
        return label.into();
    };
    if !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return label.into();
    }
    let digits = &digits[digits.len().saturating_sub(letters)..];
    match (stem.strip_suffix('+'), letters.checked_sub(digits.len() + 1)) {
        (Some(stem), Some(room)) => format!("{stem:.room$}+{digits}"),
        (None, _) if !stem.is_empty() => label.into(),
        _ => digits.into(),
    }
}

impl Bars {
    /// Returns the start of a bar that was clicked.
    pub fn show(&mut self, ui: &mut Ui, report: &FrameReport, region: Region) -> Option<Moment> {
        let (rect, response) = ui.allocate_exact_size(
            ui.available_size().max(vec2(GUTTER + 20.0, 40.0)),
            Sense::CLICK | Sense::DRAG,
        );
        response
            .widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Other, true, "Timeline"));
        let chart = rect.with_min_x(rect.left() + GUTTER).with_max_x(rect.right() - 6.0);
        self.zoom_and_pan(ui, &response, chart.x_range());
        let whole = (f32::from(region.lines_per_frame()) * LINE).max(report.timeline.ticks as f32);
        let ticks = Rangef::new(self.left * whole, (self.left + self.width) * whole);
        let painter = ui.painter_at(chart);
        let pointer = response.hover_pos().filter(|at| chart.contains(*at));
        let mut canvas = Canvas { painter, across: chart.x_range(), ticks, pointer, pointed: None };
        canvas.ruler(chart, report, region.lines_per_frame());

        let (interrupts, mut calls): (Vec<_>, Vec<_>) =
            report.phases.iter().partition(|phase| phase.kind.preempts());
        // A bar is at least a point wide, and the loop's slivers must not cover its short calls.
        calls.sort_by_key(|phase| !phase.kind.lies_between_calls());
        for (depth, phases) in self.depths.iter_mut().zip([&calls, &interrupts]) {
            *depth = phases.iter().map(|phase| depth_of(phase)).fold(*depth, usize::max);
        }
        let room = chart.height() - RULER - 3.0 * THIN_LANE - 5.0 * 5.0;
        let row = ROW_HEIGHTS.clamp(room / (self.depths[0] + self.depths[1]) as f32).floor();
        let rows = ((room / row) as usize).max(2);
        let interrupt_rows =
            self.depths[1].min((rows / 3).max(rows.saturating_sub(self.depths[0]))).max(1);
        let call_rows = self.depths[0].min(rows - interrupt_rows);
        let mut top = chart.top() + RULER;
        let mut lane = |name: &str, height: f32| {
            ui.painter_at(rect).text(
                pos2(rect.left(), top + 4.0),
                Align2::LEFT_TOP,
                name,
                FontId::proportional(11.0),
                theme::FAINT,
            );
            ui.painter_at(rect).hline(
                rect.left()..=chart.right(),
                top,
                Stroke::new(1.0, theme::RULE),
            );
            top += height + 5.0;
            top - height - 2.0
        };
        for (name, phases, rows) in
            [("Main loop", calls, call_rows), ("Interrupts", interrupts, interrupt_rows)]
        {
            let top = lane(name, row * rows as f32);
            phases.into_iter().for_each(|phase| canvas.phase(phase, top, row, rows));
        }
        let timeline = &report.timeline;
        // Dimming the wait lets the work stand out.
        for wait in &timeline.waits {
            let across = canvas.x(wait.ticks.start as f32)..=canvas.x(wait.ticks.end as f32);
            let down = chart.top() + RULER..=chart.top() + RULER + row * call_rows as f32 + 3.0;
            canvas.painter.rect_filled(
                Rect::from_x_y_ranges(across, down),
                0.0,
                theme::WELL.gamma_multiply(0.45),
            );
        }
        for (name, stretches, color) in [
            ("Waiting", &timeline.waits, theme::FAINT),
            ("DMA", &timeline.dma, theme::CHANGED),
            ("Z80 held", &timeline.z80_holds, theme::GOOD.gamma_multiply(0.55)),
        ] {
            let top = lane(name, THIN_LANE);
            for Stretch { ticks, description, start_line, end_line, cycles } in stretches {
                let description = description.as_deref().unwrap_or_default();
                let describe = || {
                    format!(
                        "{name} {description}\nlines {start_line} to {end_line}, {} cycles",
                        grouped(cycles)
                    )
                };
                canvas.bar(
                    ticks,
                    Rangef::new(top, top + THIN_LANE - 1.0),
                    description,
                    color,
                    describe,
                );
            }
        }

        let (text, tick) = canvas.pointed?;
        let is_clicked = response
            .on_hover_text_at_pointer(text + "\nClick to go to its start. The wheel zooms.")
            .clicked();
        is_clicked
            .then(|| Moment { frame: report.frame, clock: report.start + u64::from(tick.max(1)) })
    }

    fn zoom_and_pan(&mut self, ui: &Ui, response: &egui::Response, across: Rangef) {
        if let Some(at) = response.hover_pos() {
            let (zoom, scroll) = ui.input(|input| (input.zoom_delta(), input.smooth_scroll_delta));
            let width = (self.width / zoom / (scroll.y / 200.0).exp()).clamp(0.002, 1.0);
            self.left += (self.width - width) * (at.x - across.min) / across.span();
            self.width = width;
        }
        self.left -= response.drag_delta().x / across.span() * self.width;
        self.left = self.left.clamp(0.0, 1.0 - self.width);
    }
}

impl Canvas {
    fn x(&self, tick: f32) -> f32 {
        egui::remap(tick, self.ticks, self.across)
    }

    /// A frame starts below the picture, so the numbers run to the last line and then from zero.
    fn ruler(&self, chart: Rect, report: &FrameReport, lines: u16) {
        let first = report.timeline.first_line;
        let body = chart.with_min_y(chart.top() + RULER);
        self.painter.rect_filled(body, 0.0, theme::WELL);
        let blank = body.with_max_x(self.x(f32::from(lines.saturating_sub(first)) * LINE));
        self.painter.rect_filled(blank, 0.0, theme::ACCENT.gamma_multiply(0.1));
        let points_per_line = self.x(LINE) - self.x(0.0);
        let every = [1, 2, 4, 8, 16, 32]
            .into_iter()
            .find(|every| f32::from(*every) * points_per_line > 32.0)
            .unwrap_or(64);
        for offset in 0..lines {
            let line = (first + offset) % lines;
            let x = self.x(f32::from(offset) * LINE);
            if line.is_multiple_of(every) && (line == 0 || lines - line > every / 2) {
                self.painter.vline(
                    x,
                    chart.y_range(),
                    Stroke::new(1.0, theme::RULE.gamma_multiply(0.7)),
                );
                self.painter.text(
                    pos2(x + 3.0, chart.top()),
                    Align2::LEFT_TOP,
                    line,
                    FontId::proportional(11.0),
                    theme::FAINT,
                );
            }
        }
        let now = self.x(report.timeline.ticks as f32);
        if report.timeline.ticks as f32 + LINE < f32::from(lines) * LINE {
            self.painter.vline(now, chart.y_range(), Stroke::new(1.5, Color32::WHITE));
        }
    }

    fn phase(&mut self, phase: &Phase, top: f32, row: f32, rows: usize) {
        let label = phase.label();
        let color = color_of(phase);
        for Stretch { ticks, start_line, end_line, cycles, .. } in phase.drawn_stretches() {
            let describe = || {
                let mut text = format!(
                    "{label}\nlines {start_line} to {end_line}, {} cycles",
                    grouped(cycles)
                );
                if cycles != phase.cycles {
                    text += &format!(" of its {}", grouped(phase.cycles));
                }
                if phase.continued && ticks.start == phase.ticks.start {
                    text += "\nIt began in an earlier frame";
                }
                if phase.unfinished && ticks.end == phase.ticks.end {
                    text += "\nIt has not finished";
                }
                text
            };
            self.bar(&ticks, Rangef::new(top, top + row - 1.0), &label, color, describe);
        }
        for child in phase.children.iter().filter(|_| rows > 1) {
            self.phase(child, top + row, row, rows - 1);
        }
    }

    fn bar(
        &mut self,
        ticks: &Range<u32>,
        down: Rangef,
        label: &str,
        color: Color32,
        describe: impl Fn() -> String,
    ) {
        let left = self.x(ticks.start as f32);
        let right = self.x(ticks.end as f32);
        let rect = Rect::from_x_y_ranges(left..=(right - 1.0).max(left + 1.0), down)
            .intersect(self.painter.clip_rect());
        if !rect.is_positive() {
            return;
        }
        let is_pointed = self.pointer.is_some_and(|at| rect.expand2(vec2(1.0, 0.0)).contains(at));
        self.painter.rect_filled(rect, 2.0, if is_pointed { Color32::WHITE } else { color });
        if rect.width() > 22.0 {
            let font = FontId::monospace(11.0);
            let letter = self.painter.fonts_mut(|fonts| fonts.glyph_width(&font, '0'));
            let clipped = self.painter.with_clip_rect(rect.shrink2(vec2(2.0, 0.0)));
            clipped.text(
                rect.left_center() + vec2(3.0, 0.0),
                Align2::LEFT_CENTER,
                cut_short(label, ((rect.width() - 4.0) / letter) as usize),
                font,
                Color32::BLACK,
            );
        }
        if is_pointed {
            self.pointed = Some((describe(), ticks.start));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::cut_short;

    #[test]
    fn a_label_without_room_keeps_the_digits_that_differ() {
        let cut = [8, 7, 4, 3].map(|letters| cut_short("0x0122EE", letters));
        assert_eq!(cut, ["0x0122EE", "0122EE", "22EE", "2EE"]);
        assert_eq!(cut_short("0x0122EE (own code)", 4), "22EE");
        assert_eq!(cut_short("update+0x1A", 6), "upd+1A");
        assert_eq!(cut_short("draw_320x224", 6), "draw_320x224");
    }
}
