//! A chain as a tree of links, each of which leads to its moment, its code and its memory.

use crate::debug::provenance::{End, Storage};
use crate::desktop::overlay::links::Links;
use crate::desktop::overlay::panels::Request;
use crate::desktop::theme;
use crate::inspector::Inspector;
use crate::inspector::why::{Chain, Link, Write};
use egui::{Label, RichText, TextWrapMode, Ui};

const INDENT: f32 = 14.0;

/// What the user asked for by a click.
#[derive(Default)]
pub(super) struct Choice {
    /// The game is to go to just before it.
    pub write: Option<Write>,
    pub requests: Vec<Request>,
}

impl Choice {
    pub fn links<'a>(&'a mut self, inspector: &'a Inspector) -> Links<'a> {
        Links { lines: &inspector.symbols().lines, requests: &mut self.requests }
    }
}

pub(super) fn show(ui: &mut Ui, chain: &Chain, inspector: &Inspector, choice: &mut Choice) {
    let summary = RichText::new(&chain.summary).color(theme::ACCENT);
    choice.links(inspector).label(ui, summary, TextWrapMode::Wrap);
    for (depth, link) in chain.shown_links() {
        ui.horizontal_top(|ui| {
            ui.add_space(INDENT * depth as f32);
            ui.vertical(|ui| {
                ui.spacing_mut().item_spacing.y = 1.0;
                let equation = RichText::new(link.equation()).monospace();
                let equation = Label::new(equation).wrap().selectable(true);
                if link.write.is_some() {
                    ui.add(equation);
                    ui.horizontal_wrapped(|ui| show_ways(ui, link, inspector, choice));
                } else {
                    ui.horizontal_wrapped(|ui| {
                        ui.add(equation);
                        show_ways(ui, link, inspector, choice);
                    });
                }
            });
        });
    }
    ui.add_space(6.0);
}

fn show_ways(ui: &mut Ui, link: &Link, inspector: &Inspector, choice: &mut Choice) {
    if let Some(write) = &link.write {
        if ui.small_button("Go").on_hover_text("To just before this write").clicked() {
            choice.write = Some(write.clone());
        }
        if !write.stack.is_empty() && ui.small_button("Show code").clicked() {
            choice.write = Some(write.clone());
            choice.requests.push(Request::ShowCode(None));
        }
    }
    if let Some(place) =
        link.place.filter(|_| link.write.is_some() || link.end != Some(End::Hardware))
    {
        if ui.small_button("Show memory").clicked() {
            choice.requests.push(Request::ShowMemory(place.location));
        }
        if matches!(link.end, Some(End::Aside | End::Limit | End::Earlier))
            && ui.small_button("Follow").on_hover_text("Ask why of it, as it was read").clicked()
        {
            let name = format!("{}, as read in frame {}", link.name, link.read_at.frame);
            let bytes = Storage::Memory(place.location, place.size);
            choice.requests.push(Request::WhyBytes(name, bytes, link.read_at));
        }
    }
    if let Some((write, writer)) = link.write.as_ref().zip(link.writer()) {
        choice
            .links(inspector)
            .label(ui, RichText::new(writer).weak(), TextWrapMode::Wrap)
            .on_hover_text(write.to_string());
    }
}
