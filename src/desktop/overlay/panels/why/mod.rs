//! "Who did that?" for a value or a pixel: where it came from, each write with its source line,
//! and a way to go there.

mod chain_view;

use super::{Panel, Request, expression_line, hint};
use crate::debug::provenance::Storage;
use crate::desktop::overlay::View;
use crate::desktop::overlay::source::SourceFiles;
use crate::desktop::theme;
use crate::inspector::Inspector;
use crate::inspector::completion::Subject;
use crate::inspector::why::{Chain, FollowedWrite, PixelReport, Write};
use chain_view::Choice;
use egui::{Label, RichText, Ui};

#[derive(Default)]
pub(super) struct Why {
    entry: String,
    question: Option<Request>,
    /// It stays as the user moves in time, so that each of its writes can be visited.
    answer: Option<anyhow::Result<Answer>>,
    sources: SourceFiles,
    /// The count of loads when the answer was found, since another build voids it.
    build: u64,
}

enum Answer {
    Value(String, Option<Box<FollowedWrite>>),
    Pixel(PixelReport),
}

fn question_about(text: &str, inspector: &Inspector) -> anyhow::Result<Request> {
    let expressions = inspector.expressions();
    Ok(match expressions.sound_register_of(text)? {
        Some(it) => Request::WhyBytes(text.into(), Storage::Sound(it), inspector.play.moment()),
        None => Request::WhyValue(text.into(), expressions.place_of(text)?),
    })
}

fn answer(question: Request, inspector: &Inspector) -> Option<anyhow::Result<Answer>> {
    let why = inspector.why();
    match question {
        Request::WhyValue(name, place) => Some(why.last_write(&place).map(|write| {
            Answer::Value(name, write.map(|write| why.follow_place(&place, write).into()))
        })),
        Request::WhyPixel([x, y]) => Some(why.pixel(x, y).map(Answer::Pixel)),
        Request::WhyBytes(name, bytes, moment) => {
            Some(why.last_write_before(bytes, moment).map(|write| {
                Answer::Value(name, write.map(|write| why.follow(bytes, write).into()))
            }))
        }
        _ => None,
    }
}

impl Panel for Why {
    fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let build = view.game.loads();
        if std::mem::replace(&mut self.build, build) != build {
            self.answer = None;
        }
        let example = "a variable or an address";
        let inspector = view.game.inspector();
        if expression_line(ui, &mut self.entry, example, "Why?", inspector, Subject::Expression) {
            match question_about(&self.entry, view.game.inspector()) {
                Ok(question) => self.question = Some(question),
                Err(error) => self.answer = Some(Err(error)),
            }
        }
        if let Some(question) = self.question.take() {
            view.game.is_paused = true;
            self.answer = answer(question, view.game.inspector());
            self.sources = SourceFiles::default();
        }
        let mut writes = WriteView {
            sources: &mut self.sources,
            inspector: view.game.inspector(),
            choice: Choice::default(),
        };
        egui::ScrollArea::both().auto_shrink(false).show(ui, |ui| match &self.answer {
            None => hint(ui, "Right-click a pixel of the game or a value in a table, or name a variable, to find the code that last wrote it and where its value came from."),
            Some(Err(error)) => drop(ui.colored_label(theme::BAD, format!("{error:#}"))),
            Some(Ok(Answer::Value(name, followed))) => {
                ui.label(RichText::new(format!("The last write to {name}")).strong().size(14.0));
                let chains = followed.as_ref().map_or(&[][..], |it| &it.chains);
                writes.show_with_chains(ui, followed.as_ref().map(|it| &it.write), chains);
            }
            Some(Ok(Answer::Pixel(report))) => {
                if report.frame == view.game.frame() {
                    view.shared.asked_pixel = Some((ui.ctx().cumulative_pass_nr(), [report.x, report.y]));
                }
                ui.label(RichText::new(report.summary()).strong().size(14.0));
                for part in &report.parts {
                    let is_main = matches!(part.what, "sprite x" | "name table entry" | "backdrop");
                    let header = egui::CollapsingHeader::new(format!("{} ({})", part.what, part.location));
                    let shown = header.id_salt(part.what).default_open(is_main).show(ui, |ui| {
                        writes.show_with_chains(ui, part.write.as_ref(), &part.chains);
                    });
                    if let (true, Some(chain)) = (shown.fully_closed(), part.chains.first()) {
                        ui.add(Label::new(RichText::new(&chain.summary).weak()).wrap());
                    }
                }
            }
        });
        let Choice { write, requests } = writes.choice;
        if let Some(write) = write {
            view.game.go_to_write(&write);
        }
        view.shared.requests.extend(requests);
    }

    fn take(&mut self, request: &Request) -> bool {
        let is_mine =
            matches!(request, Request::WhyValue(..) | Request::WhyPixel(_) | Request::WhyBytes(..));
        if is_mine {
            self.question = Some(request.clone());
        }
        is_mine
    }
}

/// Shows a write, and those that led to it.
struct WriteView<'a> {
    sources: &'a mut SourceFiles,
    inspector: &'a Inspector,
    choice: Choice,
}

impl WriteView<'_> {
    fn show_with_chains(&mut self, ui: &mut Ui, write: Option<&Write>, chains: &[Chain]) {
        chains
            .iter()
            .for_each(|chain| chain_view::show(ui, chain, self.inspector, &mut self.choice));
        self.show(ui, write);
    }

    fn show(&mut self, ui: &mut Ui, write: Option<&Write>) {
        let Some(write) = write else {
            ui.weak("History holds no write to it.");
            return;
        };
        ui.horizontal(|ui| {
            if ui.button("Go there").on_hover_text("To just before this write").clicked() {
                self.choice.write = Some(write.clone());
            }
            ui.colored_label(theme::CHANGED, write.summary());
        });
        // A DMA only carries what other code wrote, which is the more likely to be at fault.
        let is_last = write.source.as_ref().is_none_or(|source| source.write.is_none());
        for (depth, (word, entry)) in write.told_stack().enumerate() {
            let text = RichText::new(format!("{word} {entry}")).monospace();
            let text = if depth == 0 && is_last { text.color(theme::ACCENT) } else { text.weak() };
            self.choice.links(self.inspector).label(ui, text, ui.wrap_mode());
            if depth == 0
                && is_last
                && let Some((file, line)) = entry.file.as_ref().zip(entry.line)
            {
                self.sources.show_around(ui, self.inspector, file, line);
            }
        }
        if let Some(source) = &write.source {
            ui.add_space(4.0);
            match source.in_rom {
                true => drop(ui.label(format!("It was copied from {} in the ROM.", source.name))),
                false => {
                    ui.label(format!("It was copied from {}, whose last write was:", source.name));
                    self.show(ui, source.write.as_ref());
                }
            }
        }
    }
}
