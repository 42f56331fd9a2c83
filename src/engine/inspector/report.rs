//! Looking at the present: the frame that has just ended, or the one under way as far as it has run.

use super::Inspector;
use crate::console::address::Address;
use crate::console::clock::MasterClock;
use crate::console::m68k::Vector;
use crate::debug::tracker::calls::Callee;
use crate::debug::tracker::record::{FrameRecord, Note, Timing};
use crate::engine::actors::Actor;
use crate::engine::phases::{self, Phase};
use crate::engine::profile::GaugeReading;
use crate::engine::stack::{self, StackEntry};
use crate::engine::tables::{Table, TableDefinition};
use crate::engine::timeline::Timeline;
use crate::symbols::expression::{COMPUTED, CompileError, Expression};
use crate::symbols::value::{Cell, Fault, Place};
use anyhow::{Result, anyhow};
use serde::Serialize;
use std::collections::HashSet;
use std::sync::Arc;

const MOST_NEW_NOTES: usize = 5000;

fn add_while_there_is_room(new_notes: &mut Vec<Note>, notes: &[Note]) {
    let room = MOST_NEW_NOTES.saturating_sub(new_notes.len());
    new_notes.extend(notes.iter().take(room).cloned());
}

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

impl Inspector {
    /// The frame that reports are about. There is none at power-on.
    pub fn shown_frame(&self) -> Option<u64> {
        self.moment().shown_frame()
    }

    pub fn report(&self) -> FrameReport {
        let player = self.session.player();
        let (record, view, profile) = (player.record(), player.view(), self.profile());
        FrameReport {
            frame: record.frame,
            engine: profile.engine.clone(),
            scene: profile.scene(&view),
            timing: record.timing(),
            phases: self.phases_of(&record),
            timeline: Timeline::new(&record, self.symbols()),
            gauges: profile.gauges(&view),
            notes: record.notes.clone(),
            start: record.start,
        }
    }

    pub(super) fn phases_of(&self, record: &FrameRecord) -> Vec<Phase> {
        phases::build(record, self.profile(), &mut self.phase_names.borrow_mut())
    }

    /// The report's notes alone, which cost nothing.
    pub fn notes(&self) -> &[Note] {
        &self.session.player().raw_record().notes
    }

    /// Those of the frames that have ended for the first time since the last call, wherever the
    /// present has moved to.
    pub fn take_new_notes(&mut self) -> Vec<Note> {
        std::mem::take(&mut self.new_notes)
    }

    pub(in crate::engine) fn add_new_notes(&mut self, notes: &[Note]) {
        add_while_there_is_room(&mut self.new_notes, notes);
    }

    /// All of them. A view that folds some away reads the rest with [`Self::table`].
    pub fn tables(&self) -> Vec<Table> {
        self.profile().read_tables(&self.session.player().view())
    }

    pub fn actors(&self) -> Vec<Actor> {
        self.profile().read_actors(&self.session.player().view())
    }

    /// One of the profile's.
    pub fn table(&self, definition: &TableDefinition) -> Table {
        definition.read(&self.profile().scope, &self.session.player().view())
    }

    /// See [`crate::engine::profile::Profile::read_on_show`].
    pub fn table_on_show(&self, definition: &TableDefinition, alive: Option<&[Actor]>) -> Table {
        self.profile().read_on_show(definition, alive, &self.session.player().view())
    }

    /// As they were at the end of a frame in history. For any other frame there are none.
    pub fn tables_on_show_at(
        &self,
        frame: u64,
        definitions: &[&TableDefinition],
        with_dead_rows: bool,
    ) -> Vec<Table> {
        let (profile, mut tables) = (self.profile(), Vec::new());
        self.replay(frame..frame.saturating_add(1), |_, player| {
            let alive = (!with_dead_rows).then(|| profile.read_actors(&player.view()));
            tables.extend(
                definitions
                    .iter()
                    .map(|it| profile.read_on_show(it, alive.as_deref(), &player.view())),
            );
        });
        tables
    }

    /// The indices of the rows that meet a condition on their fields. `None` if it is a constant.
    pub fn rows_meeting(
        &self,
        table: &TableDefinition,
        condition: &str,
    ) -> Result<Option<HashSet<i64>>, CompileError> {
        table.rows_meeting(&self.profile().scope, &self.session.player().view(), condition)
    }

    pub fn compile(&self, text: &str) -> Result<Expression, CompileError> {
        self.profile().scope.compile(text)
    }

    /// As [`Self::compile`], but refuses what cannot be true or false.
    pub fn compile_condition(&self, text: &str) -> Result<Expression, CompileError> {
        self.profile().scope.compile_condition(text)
    }

    /// False if it cannot be read.
    pub fn holds(&self, condition: &Expression) -> bool {
        self.truth_of(condition) == Ok(true)
    }

    pub fn truth_of(&self, condition: &Expression) -> Result<bool, Fault> {
        condition.is_true(&self.session.player().view())
    }

    pub fn value_of(&self, expression: &Expression) -> Result<Cell, Fault> {
        expression.evaluate(&self.profile().scope, &self.session.player().view())
    }

    pub fn evaluate(&self, text: &str) -> Result<Cell> {
        Ok(self.value_of(&self.compile(text)?)?)
    }

    /// Where the variable, field or cell that an expression names now lies.
    pub fn place_of(&self, text: &str) -> Result<Place> {
        let place =
            self.compile(text)?.place(&self.profile().scope, &self.session.player().view())?;
        place.ok_or(anyhow!(COMPUTED))
    }

    /// Innermost first.
    pub fn call_stack(&self) -> Vec<StackEntry> {
        let pc = Address::new(self.console().registers().pc());
        stack::describe(self.session.player().tracker.calls(), pc, self.symbols())
    }

    /// The fault whose handler the game is in, if any.
    pub fn unfinished_fault(&self) -> Option<&'static str> {
        self.session.player().tracker.calls().iter().find_map(|call| match call.callee {
            Callee::Exception { vector, .. } => Vector(vector).fault_name(),
            _ => None,
        })
    }

    /// Every finished frame in history, oldest first.
    pub fn summaries(&self) -> &[FrameSummary] {
        &self.summaries
    }

    pub(super) fn shown_summary(&self) -> Option<&FrameSummary> {
        let index = self.shown_frame()?.checked_sub(self.summaries.first()?.frame)?;
        self.summaries.get(index as usize)
    }

    /// A replayed frame has its summary already.
    pub(super) fn summarise_frame(&mut self) {
        let (player, last) = (self.session.player(), self.summaries.last());
        let record = player.raw_record();
        if last.is_some_and(|last| last.frame >= record.frame) {
            return;
        }
        let scene = self.profile().scene(&player.view());
        let unchanged = last.filter(|last| last.scene.as_deref() == scene.as_deref());
        let summary = FrameSummary {
            frame: record.frame,
            timing: record.timing(),
            scene: unchanged.map_or_else(|| scene.map(Arc::from), |last| last.scene.clone()),
            scene_changed: last.is_some() && unchanged.is_none(),
        };
        if self.history_bytes().is_none() {
            self.summaries.clear();
        }
        self.summaries.push(summary);
        add_while_there_is_room(&mut self.new_notes, &record.notes);
    }
}
