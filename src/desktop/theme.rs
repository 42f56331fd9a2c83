//! The window's colours and spacing. Each colour has one meaning in every panel.

use egui::{Color32, FontId, TextStyle, Theme};

pub(super) const TEXT: Color32 = Color32::from_rgb(0xDD, 0xE2, 0xEA);
pub(super) const FAINT: Color32 = Color32::from_rgb(0x8A, 0x93, 0xA3);
pub(super) const PANEL: Color32 = Color32::from_rgb(0x1B, 0x1F, 0x27);
pub(super) const WELL: Color32 = Color32::from_rgb(0x11, 0x14, 0x1A);
pub(super) const RULE: Color32 = Color32::from_rgb(0x31, 0x38, 0x45);
/// Links, selections, and the processor's busy time.
pub(super) const ACCENT: Color32 = Color32::from_rgb(0x5C, 0xB0, 0xFF);
/// Values that changed, and warnings.
pub(super) const CHANGED: Color32 = Color32::from_rgb(0xFF, 0xC8, 0x57);
/// Spawns, and what is within its budget.
pub(super) const GOOD: Color32 = Color32::from_rgb(0x6B, 0xD9, 0x8F);
/// Lag, deaths and errors.
pub(super) const BAD: Color32 = Color32::from_rgb(0xFF, 0x6B, 0x6B);
/// Scene changes, and frozen values.
pub(super) const MARK: Color32 = Color32::from_rgb(0xC7, 0x92, 0xFF);

pub(super) fn apply(context: &egui::Context) {
    context.set_theme(Theme::Dark);
    context.style_mut_of(Theme::Dark, |style| {
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(12.0));
        style.text_styles.insert(TextStyle::Small, FontId::proportional(11.0));
        style.interaction.selectable_labels = false;
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        let visuals = &mut style.visuals;
        visuals.panel_fill = PANEL;
        visuals.window_fill = PANEL;
        visuals.extreme_bg_color = WELL;
        visuals.warn_fg_color = CHANGED;
        visuals.error_fg_color = BAD;
        visuals.faint_bg_color = Color32::from_rgb(0x21, 0x26, 0x30);
        visuals.hyperlink_color = ACCENT;
        // Blinking would keep a paused window drawing.
        visuals.text_cursor.blink = false;
        visuals.weak_text_color = Some(FAINT);
        visuals.selection.bg_fill = Color32::from_rgb(0x24, 0x4A, 0x73);
        visuals.widgets.noninteractive.fg_stroke.color = TEXT;
        visuals.widgets.noninteractive.bg_stroke.color = RULE;
        visuals.widgets.inactive.fg_stroke.color = TEXT;
        visuals.widgets.inactive.weak_bg_fill = RULE;
        visuals.widgets.inactive.bg_fill = RULE;
    });
}

/// A colour that a name keeps from frame to frame, light enough for dark text.
pub(super) fn color_of(name: &str) -> Color32 {
    let hue = (crc32fast::hash(name.as_bytes()) % 360) as f32 / 360.0;
    // Reds are kept for lag.
    egui::ecolor::HsvaGamma { h: 0.07 + hue * 0.78, s: 0.45, v: 0.88, a: 1.0 }.into()
}
