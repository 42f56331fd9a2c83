//! What each frame did: a full report on the present one, and a summary of each in history.

mod growth;

pub(crate) use growth::Growth;

use super::Play;
use crate::console::clock::MasterClock;
use crate::debug::tracker::record::{FrameRecord, Note, Timing};
use crate::engine::phase_builder::PhaseBuilder;
use crate::engine::phases::Phase;
use crate::engine::profile::{GaugeReading, Profile};
use crate::engine::timeline::{DmaDescriptions, Timeline};
use serde::Serialize;
use std::cell::RefCell;
use std::sync::Arc;

const MOST_NEW_NOTES: usize = 5000;

/// What graphs and the strip of past frames need.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct FrameSummary {
    pub frame: u64,
    pub timing: Timing,
    pub scene: Option<Arc<str>>,
    pub scene_changed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct FrameReport {
    pub frame: u64,
    pub engine: Option<String>,
    pub scene: Option<String>,
    pub timing: Timing,
    pub phases: Vec<Phase>,
    pub timeline: Timeline,
    pub gauges: Vec<GaugeReading>,
    /// The log's lines, warnings and stops.
    pub notes: Vec<Note>,
    /// Ticks in the phases and the timeline count from here.
    #[serde(skip)]
    pub start: MasterClock,
}

#[derive(Default)]
pub(crate) struct Reports {
    /// One for each frame in history. Without history, only the last.
    summaries: Vec<FrameSummary>,
    new_notes: Vec<Note>,
    phase_builder: RefCell<PhaseBuilder>,
    dma_descriptions: RefCell<DmaDescriptions>,
}

impl Reports {
    pub(super) fn of_present(&self, play: &Play) -> FrameReport {
        let record = play.player().record();
        let machine = play.machine();
        let profile = play.profile();
        FrameReport {
            frame: record.frame,
            engine: profile.engine.clone(),
            scene: profile.scene(&machine),
            timing: record.timing(),
            phases: self.phases_of(&record, profile),
            timeline: Timeline::new(
                &record,
                play.symbols(),
                &mut self.dma_descriptions.borrow_mut(),
            ),
            gauges: profile.gauges(&machine),
            notes: record.notes.clone(),
            start: record.start,
        }
    }

    pub(super) fn phases_of(&self, record: &FrameRecord, profile: &Profile) -> Vec<Phase> {
        self.phase_builder.borrow_mut().build(record, profile)
    }

    /// Another profile may name the phases and the sources of DMA differently.
    pub(super) fn forget_names(&mut self) {
        self.phase_builder.take();
        self.dma_descriptions.take();
    }

    /// Those of the frames that have ended for the first time since the last call, wherever the
    /// present has moved to.
    pub fn take_new_notes(&mut self) -> Vec<Note> {
        std::mem::take(&mut self.new_notes)
    }

    /// The same, which stay to be taken.
    pub fn new_notes(&self) -> &[Note] {
        &self.new_notes
    }

    pub(super) fn add_new_notes(&mut self, notes: &[Note]) {
        let room = MOST_NEW_NOTES.saturating_sub(self.new_notes.len());
        self.new_notes.extend(notes.iter().take(room).cloned());
    }

    /// Every finished frame in history, oldest first.
    pub fn summaries(&self) -> &[FrameSummary] {
        &self.summaries
    }

    pub(super) fn summary_of_present(&self, play: &Play) -> Option<&FrameSummary> {
        let index = play.shown_frame()?.checked_sub(self.summaries.first()?.frame)?;
        self.summaries.get(index as usize)
    }

    pub(super) fn replace_summaries(&mut self, summaries: Vec<FrameSummary>) {
        self.summaries = summaries;
    }

    pub(super) fn forget_frames_from(&mut self, frame: u64) {
        self.summaries.truncate(self.summaries.partition_point(|summary| summary.frame < frame));
    }

    /// A replayed frame has its summary already.
    pub(super) fn frame_ended(&mut self, play: &Play) {
        let record = play.player().raw_record();
        let last = self.summaries.last();
        if last.is_some_and(|last| last.frame >= record.frame) {
            return;
        }
        let scene = play.profile().scene(&play.machine());
        let unchanged = last.filter(|last| last.scene.as_deref() == scene.as_deref());
        let summary = FrameSummary {
            frame: record.frame,
            timing: record.timing(),
            scene: unchanged.map_or_else(|| scene.map(Arc::from), |last| last.scene.clone()),
            scene_changed: last.is_some() && unchanged.is_none(),
        };
        if play.history_bytes().is_none() {
            self.summaries.clear();
        }
        self.summaries.push(summary);
        self.add_new_notes(&record.notes);
    }
}
