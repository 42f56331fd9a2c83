//! A search for bugs that runs beside the window's own play, and what it found.

use super::RunningGame;
use crate::desktop::notices::Notices;
use crate::explore::{BackgroundSearch, Origin, Settings, Summary, start_in};
use anyhow::Result;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Default)]
pub(in crate::desktop) struct Explorations {
    pub running: Option<BackgroundSearch>,
    /// Of the last that ended, or why that failed.
    pub outcome: Option<Result<Arc<Summary>, String>>,
}

impl RunningGame {
    /// Beside the ROM, or for the built-in demo in the working folder.
    pub fn usual_folder_for_search(&self) -> PathBuf {
        let source = self.inspector.symbols().source.as_ref().map(|source| &*source.folder);
        source.or(self.path().and_then(Path::parent)).unwrap_or(Path::new("")).join("explored")
    }

    /// From the frame on show, or else from power-on with this play's battery save and cheats.
    pub fn start_exploration(
        &mut self,
        settings: Settings,
        from_here: bool,
        folder: PathBuf,
    ) -> Result<()> {
        let start = start_in(&self.inspector.play, from_here)?;
        let mut game = self.inspector.game().clone();
        // The tests that it writes can name only what is in a file.
        game.set_profile((*self.profile_without_findings()).clone(), game.profile.scope.scalars);
        let origin = Origin { game, files: self.source.files.clone(), start, state_path: None };
        // One core is left to the window.
        let settings = Settings { jobs: settings.jobs.saturating_sub(1).max(1), ..settings };
        self.explorations = Explorations {
            running: Some(BackgroundSearch::start(origin, settings, folder)?),
            outcome: None,
        };
        Ok(())
    }

    pub(super) fn tend_exploration(&mut self, notices: &mut Notices) {
        if let Some(search) = self.explorations.running.take_if(|search| search.has_ended()) {
            let outcome = search.finish().map(Arc::new).map_err(|cause| format!("{cause:#}"));
            outcome.iter().for_each(|summary| {
                notices.say(format_args!(
                    "The search has ended, with findings: {}",
                    summary.findings.len()
                ))
            });
            self.explorations.outcome = Some(outcome);
            self.revision += 1;
        }
    }
}
