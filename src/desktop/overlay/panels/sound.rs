//! Each channel's note, envelopes and wave, with mute and solo.

use super::{Panel, clickable};
use crate::console::sound::{CHANNEL_NAMES, SoundRegister, Voice};
use crate::debug::provenance::Storage;
use crate::desktop::overlay::View;
use crate::desktop::overlay::cached::Cached;
use crate::desktop::overlay::canvas::Canvas;
use crate::desktop::theme;
use crate::inspector::viewers::channels::{Channel, FULL_SWING, channels, note_name};
use egui::{Align2, Color32, FontId, RichText, Stroke, Ui, vec2};

const ALL: u16 = (1 << CHANNEL_NAMES.len()) - 1;
const ROW_HEIGHT: f32 = 32.0;
/// An envelope's bar is empty at this many decibels down.
const QUIETEST: f32 = 60.0;

#[derive(Default)]
pub(super) struct Sound {
    channels: Cached<u64, Vec<Channel>>,
}

impl Panel for Sound {
    fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let channels = self.channels.get(view.game.revision(), || channels(view.game.console()));
        let mixer = view.game.inspector_for_settings().play.outputs().mixer();
        let mut silenced = mixer.silenced_channels();
        let mut asked = None;
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            let wave_width = (ui.available_width() - 410.0).max(40.0);
            egui::Grid::new("channels").min_row_height(ROW_HEIGHT).show(ui, |ui| {
                for (index, channel) in channels.iter().enumerate() {
                    let own = 1 << index;
                    let others = ALL ^ 1 << index;
                    let color = if silenced & own != 0 {
                        theme::FAINT
                    } else {
                        theme::color_of(channel.name)
                    };
                    clickable(ui, RichText::new(channel.name).color(color)).context_menu(|ui| {
                        for (what, register) in registers_of(index) {
                            if ui.button(format!("Who last set {what}?")).clicked() {
                                let name = format!("{what} of {} ({register})", channel.name);
                                asked = Some((name, Storage::Sound(register)));
                            }
                        }
                    });
                    if ui.selectable_label(silenced & own != 0, "Mute").clicked() {
                        silenced ^= own;
                    }
                    if ui.selectable_label(silenced == others, "Solo").clicked() {
                        silenced = if silenced == others { 0 } else { others };
                    }
                    ui.label(RichText::new(words(channel)).monospace().size(11.0));
                    show_envelopes(ui, channel, color);
                    show_wave(ui, channel, wave_width, color);
                    ui.end_row();
                }
            });
        });
        mixer.silence_channels(silenced);
        if let Some((name, register)) = asked {
            view.ask_why(name, register);
        }
    }
}

/// Those that most decide how a channel sounds. The six FM channels come first.
fn registers_of(channel: usize) -> Vec<(&'static str, SoundRegister)> {
    let channel = channel as u16;
    let fm = |first| SoundRegister::Fm(first + channel / 3 * 0x100 + channel % 3);
    match channel.checked_sub(6).map(|psg_channel| 2 * psg_channel as u8) {
        Some(tone) => vec![
            ("the pitch", SoundRegister::Psg(tone)),
            ("the volume", SoundRegister::Psg(tone + 1)),
        ],
        None => vec![
            ("the pitch", fm(0xA0)),
            ("the last operator's level", fm(0x4C)),
            ("the algorithm", fm(0xB0)),
            ("the speakers", fm(0xB4)),
        ],
    }
}

fn words(channel: &Channel) -> String {
    let note = channel
        .hertz
        .map_or("-".into(), |hertz| format!("{:<8} {hertz:>5.0} Hz", note_name(hertz)));
    let voice = match channel.reading.voice {
        Voice::Fm { algorithm, feedback } => format!("alg {algorithm}, feedback {feedback}"),
        Voice::Samples => "DAC samples".into(),
        Voice::Square => "square".into(),
        Voice::Noise { is_white } => if is_white { "white" } else { "periodic" }.into(),
    };
    let speakers = match channel.reading.speakers {
        [true, true] => "",
        [true, false] => "L",
        [false, true] => "R",
        [false, false] => "off",
    };
    format!("{note:<17} {speakers:>3}\n{voice}")
}

/// A bar for each operator, with its stage's initial. Those that only modulate are dim.
fn show_envelopes(ui: &mut Ui, channel: &Channel, color: Color32) {
    let name = format!("{} envelope", channel.name);
    let canvas = Canvas::new(ui, &name, vec2(72.0, ROW_HEIGHT), vec2(4.0, 1.0));
    let mut lines = Vec::new();
    for (position, envelope) in channel.reading.envelopes.iter().enumerate() {
        let Some(decibels) = envelope.decibels else { continue };
        let height = (1.0 + decibels / QUIETEST).max(0.03);
        let bar = canvas.area([position as f32 + 0.05, 1.0 - height], [0.9, height]);
        let strength = if envelope.is_carrier { 0.7 } else { 0.3 };
        canvas.painter.rect_filled(bar, 0.0, color.gamma_multiply(strength));
        let initial = envelope.stage[..1].to_uppercase();
        let font = FontId::monospace(10.0);
        canvas.painter.text(
            bar.center_bottom(),
            Align2::CENTER_BOTTOM,
            initial,
            font,
            Color32::WHITE,
        );
        lines.push(format!("{}: {}, {decibels:.1} dB", position + 1, envelope.stage));
    }
    canvas.offer(&if lines.is_empty() {
        "No envelope is sounding".into()
    } else {
        lines.join("\n")
    });
}

fn show_wave(ui: &mut Ui, channel: &Channel, width: f32, color: Color32) {
    let name = format!("{} wave", channel.name);
    let units = vec2(channel.wave.len().max(1) as f32, 2.0);
    let canvas = Canvas::new(ui, &name, vec2(width, ROW_HEIGHT), units);
    // Quiet waves are enlarged, up to a point, so that their shape shows.
    let peak =
        channel.wave.iter().map(|level| f32::from(*level).abs()).fold(FULL_SWING / 4.0, f32::max);
    let point =
        |(at, level): (usize, &i16)| canvas.point(at as f32, 1.0 - 0.9 * f32::from(*level) / peak);
    canvas
        .painter
        .line(channel.wave.iter().enumerate().map(point).collect(), Stroke::new(1.0, color));
}
