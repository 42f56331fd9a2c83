//! When the window studies a game, and what becomes of the findings. They are shown at once, and
//! are written to no file until the user says so.

use super::RunningGame;
use crate::desktop::notices::Notices;
use crate::discovery::Discovery;
use crate::engine::profile::Profile;
use crate::inspector::background_discovery::{BackgroundDiscovery, Discovered};
use std::sync::Arc;

/// Ten seconds. Until the player is found, the game is studied again after each so many more.
const FRAMES_BETWEEN_STUDIES: u64 = 600;

#[derive(Default)]
pub(in crate::desktop) struct Discoveries {
    /// With the profile that was in use when it began.
    running: Option<(BackgroundDiscovery, Arc<Profile>)>,
    /// The last, until it is saved or dropped.
    pub found: Option<Discovery>,
    /// The profile without those findings.
    base: Option<Arc<Profile>>,
    studied_up_to: u64,
    /// The user has stopped one or dropped its findings, so no other starts unasked.
    is_unwanted: bool,
}

impl Discoveries {
    pub fn running(&self) -> Option<&BackgroundDiscovery> {
        self.running.as_ref().map(|(study, _)| study)
    }
}

impl RunningGame {
    pub(super) fn profile_without_findings(&self) -> Arc<Profile> {
        let in_use = &self.inspector.game().profile;
        self.discoveries.base.as_ref().filter(|_| in_use.is_unsaved()).unwrap_or(in_use).clone()
    }

    pub fn start_discovery(&mut self, notices: &mut Notices) {
        let study =
            BackgroundDiscovery::start(&self.inspector.play, self.profile_without_findings());
        self.discoveries.studied_up_to = self.inspector.play.frames().end;
        self.discoveries.running =
            notices.report(study).map(|it| (it, self.inspector.game().profile.clone()));
    }

    /// Also calls off a study that is under way.
    pub fn drop_findings(&mut self) {
        if self.inspector.profile().is_unsaved() {
            let base = Profile::clone(&self.profile_without_findings());
            self.inspector_for_edits().use_profile(base);
        }
        self.discoveries = Discoveries { is_unwanted: true, ..Discoveries::default() };
    }

    pub fn stop_discovery(&mut self) {
        self.discoveries.running = None;
        self.discoveries.is_unwanted = true;
    }

    /// Whether a study will start unasked, once there has been enough play.
    pub fn awaits_discovery(&self) -> bool {
        let has_player = self.discoveries.found.as_ref().is_some_and(Discovery::has_player);
        let is_bare = self.profile_without_findings().actors.tables.is_empty();
        is_bare
            && !has_player
            && !self.discoveries.is_unwanted
            && self.inspector.play.history_bytes().is_some()
    }

    fn take_findings(
        &mut self,
        Discovered { discovery, profile }: Discovered,
        notices: &mut Notices,
    ) {
        if discovery.has_actors() {
            self.discoveries.base = Some(self.profile_without_findings());
            self.inspector_for_edits().use_profile(profile);
            notices.say("Found the game's actors");
        } else if self.inspector.profile().is_unsaved() {
            return;
        }
        self.discoveries.found = Some(discovery);
    }

    /// A study starts unasked only while the overlay is there to show what it finds.
    pub fn tend_discovery(&mut self, shows_overlay: bool, notices: &mut Notices) {
        let in_use = self.inspector.game().profile.clone();
        // The user has changed the profile, or saved the findings with it.
        self.discoveries.running.take_if(|(_, began_with)| !Arc::ptr_eq(began_with, &in_use));
        self.discoveries.found.take_if(|found| found.has_actors() && !in_use.is_unsaved());
        if let Some((study, _)) = self.discoveries.running.take_if(|(study, _)| study.has_ended()) {
            match notices.report(study.finish()) {
                Some(studied) => self.take_findings(studied, notices),
                None => self.discoveries.is_unwanted = true,
            }
            self.revision += 1;
        }
        let frames = self.inspector.play.frames();
        let is_due =
            frames.end >= self.discoveries.studied_up_to.max(frames.start) + FRAMES_BETWEEN_STUDIES;
        let is_free = self.discoveries.running.is_none()
            && self.hurries_to.is_none()
            && self.serving.is_none();
        if shows_overlay && is_due && is_free && self.awaits_discovery() {
            self.start_discovery(notices);
        }
    }
}
