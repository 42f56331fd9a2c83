//! The `game` block: the title, the first scene, limits and options.

use super::Project;
use crate::mistakes::Result;
use crate::source::Span;
use crate::syntax::{Node, Verb};

/// The version of the project format.
const FORMAT: i32 = 2;

/// Each pool, with its usual and its largest size.
const LIMITS: [(&str, i32, i32); 6] = [
    ("actors", 48, 128),
    ("threads", 48, 256),
    ("timers", 16, 128),
    ("tweens", 16, 128),
    ("projectiles", 8, 64),
    ("particles", 16, 64),
];

pub(crate) struct Settings {
    pub(crate) title: String,
    pub(crate) span: Span,
    pub(crate) first_scene: usize,
    pub(crate) limits: [(&'static str, i32); 6],
    pub(crate) failed_create_keeps_scope: bool,
    pub(crate) frame_needs_active: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            title: String::new(),
            span: Span::default(),
            first_scene: 0,
            limits: LIMITS.map(|(name, usual, _)| (name, usual)),
            failed_create_keeps_scope: false,
            frame_needs_active: false,
        }
    }
}

impl Settings {
    pub(crate) fn max_actors(&self) -> usize {
        self.limits[0].1 as usize
    }

    pub(super) fn read(project: &Project, game: &Node) -> Result<Self> {
        let mut settings =
            Self { title: game["title"].text()?.into(), span: game.span, ..Self::default() };
        for line in &game.body {
            match line.verb {
                Verb::Format if project.whole(&line["number"], 1..=32767)? > FORMAT => {
                    return line
                        .span
                        .fail(format!("this romgen reads format {FORMAT}; install a newer one"));
                }
                Verb::FirstScene => {
                    settings.first_scene = project.scenes.index_of(&line["scene"])?
                }
                Verb::Limit => {
                    let things = line["things"].name()?;
                    let Some(index) = LIMITS.iter().position(|limit| limit.0 == things) else {
                        let known = LIMITS.map(|limit| limit.0).join(", ");
                        return line["things"].span.fail(format!("expected one of {known}"));
                    };
                    settings.limits[index].1 =
                        project.whole(&line["number"], 1..=LIMITS[index].2)?;
                }
                Verb::Option => match line["name"].name()? {
                    "failed_create_keeps_scope" => settings.failed_create_keeps_scope = true,
                    "frame_needs_active" => settings.frame_needs_active = true,
                    _ => {
                        return line["name"].span.fail(
                            "the options are failed_create_keeps_scope and frame_needs_active",
                        );
                    }
                },
                _ => {}
            }
        }
        Ok(settings)
    }
}
