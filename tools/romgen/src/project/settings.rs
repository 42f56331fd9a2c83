//! The `game` block: the title, the first scene, limits and options.

use super::Project;
use crate::mistakes::Result;
use crate::source::Span;
use crate::syntax::{Node, Verb};

/// The newest version of the project format. A project that names none has the first.
const FORMAT: i32 = 2;
const ACTORS_FROM_FORMAT_2: i32 = 64;

/// Each pool, with its usual and its largest size.
const LIMITS: [(&str, i32, i32); 7] = [
    ("actors", 48, 128),
    ("threads", 48, 256),
    ("timers", 16, 128),
    ("tweens", 16, 128),
    ("projectiles", 8, 64),
    ("particles", 16, 64),
    ("tiles", 128, 1024),
];

pub(crate) struct Settings {
    pub(crate) format: i32,
    pub(crate) title: String,
    pub(crate) span: Span,
    pub(crate) first_scene: usize,
    pub(crate) limits: [(&'static str, i32); 7],
    pub(crate) failed_create_keeps_scope: bool,
    pub(crate) frame_needs_active: bool,
    pub(crate) nearest_colours: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            format: 1,
            title: String::new(),
            span: Span::default(),
            first_scene: 0,
            limits: LIMITS.map(|(name, usual, _)| (name, usual)),
            failed_create_keeps_scope: false,
            frame_needs_active: false,
            nearest_colours: false,
        }
    }
}

impl Settings {
    pub(crate) fn max_actors(&self) -> usize {
        self.limits[0].1 as usize
    }

    /// The format is needed before all else, since it changes what other lines mean.
    pub(super) fn format_of(project: &Project, game: &Node) -> Result<i32> {
        let Some(line) = game.children(Verb::Format).last() else { return Ok(1) };
        match project.whole(&line["number"], 1..=32767)? {
            format @ ..=FORMAT => Ok(format),
            _ => line
                .span
                .fail(format!("this romgen reads formats 1 to {FORMAT}; install a newer one")),
        }
    }

    pub(super) fn read(project: &Project, game: &Node) -> Self {
        let mistakes = &project.sources.mistakes;
        let title = mistakes.note(game["title"].text()).unwrap_or_default().into();
        let mut settings =
            Self { format: project.settings.format, title, span: game.span, ..Self::default() };
        if settings.format > 1 {
            settings.limits[0].1 = ACTORS_FROM_FORMAT_2;
        }
        for line in &game.body {
            mistakes.note(settings.read_line(project, line));
        }
        settings
    }

    fn read_line(&mut self, project: &Project, line: &Node) -> Result {
        match line.verb {
            Verb::FirstScene => self.first_scene = project.scenes.index_of(&line["scene"])?,
            Verb::Limit => {
                let things = line["things"].name()?;
                let Some(index) = LIMITS.iter().position(|limit| limit.0 == things) else {
                    let known = LIMITS.map(|limit| limit.0).join(", ");
                    return line["things"].span.fail(format!("expected one of {known}"));
                };
                self.limits[index].1 = project.whole(&line["number"], 1..=LIMITS[index].2)?;
            }
            Verb::Option => match line["name"].name()? {
                "failed_create_keeps_scope" => self.failed_create_keeps_scope = true,
                "frame_needs_active" => self.frame_needs_active = true,
                "nearest_colours" => self.nearest_colours = true,
                _ => {
                    return line["name"]
                        .span
                        .fail("the options are nearest_colours, failed_create_keeps_scope and frame_needs_active");
                }
            },
            _ => {}
        }
        Ok(())
    }
}
