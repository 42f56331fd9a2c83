//! Work RAM as it was at the end of the frame before the one on show, to mark what has changed.

use crate::desktop::game::RunningGame;
use crate::inspector::Inspector;
use crate::inspector::globals::RamCopy;
use std::sync::Arc;

#[derive(Default)]
pub(super) struct EarlierRam {
    copy: Option<Arc<RamCopy>>,
    /// The counts of loads and of histories that the copy holds for.
    counts: (u64, u64),
}

impl EarlierRam {
    /// In play, this spares replaying a frame to learn what it changed.
    pub fn note(&mut self, inspector: &Inspector) {
        self.copy = RamCopy::of_present(inspector).map(Arc::new);
    }

    pub fn get(&mut self, game: &RunningGame) -> Option<Arc<RamCopy>> {
        let frame = game.inspector().play.shown_frame()?.checked_sub(1)?;
        let counts = (game.loads(), game.history());
        let is_same_past = std::mem::replace(&mut self.counts, counts) == counts;
        self.copy.take_if(|copy| copy.frame != frame || !is_same_past);
        if self.copy.is_none() && game.is_at_rest() {
            self.copy = RamCopy::of_frame(game.inspector(), frame).map(Arc::new);
        }
        self.copy.clone()
    }
}
