//! Fires a profile's probes for the tracker, and keeps the rows that they record in a frame.

use super::frame_view::FrameEnd;
use super::profile::Profile;
use super::profile::probe::{MOST_RECORDED_ROWS, ProbeTiming};
use crate::console::Console;
use crate::console::address::Address;
use crate::debug::tracker::calls::Call;
use crate::debug::tracker::code_plan::{CodePlan, Marks};
use crate::debug::tracker::record::FrameRecord;
use crate::debug::tracker::{Probes, Reaction};
use crate::symbols::machine::{ConsoleView, RomOnly};
use crate::symbols::value::Scalar;
use std::sync::Arc;

const WORK_RAM: u32 = 0xFF_0000;

#[derive(Clone, Default)]
pub(crate) struct ProfileProbes {
    profile: Arc<Profile>,
    pub(super) recorded: Vec<Vec<Vec<Scalar>>>,
    /// Only once an expression has asked for it.
    pub(super) previous: Option<Arc<FrameEnd>>,
}

impl ProfileProbes {
    pub fn new(profile: Arc<Profile>) -> Self {
        Self { recorded: vec![Vec::new(); profile.recorded_tables], profile, previous: None }
    }

    pub fn are_of(&self, profile: &Arc<Profile>) -> bool {
        Arc::ptr_eq(&self.profile, profile)
    }

    pub fn code_plan(&self) -> CodePlan {
        let profile = &self.profile;
        let addresses = |timing| {
            let probes = profile.probes.iter().filter(|probe| probe.timing == timing);
            probes.map(|probe| probe.address).collect()
        };
        // What is computed, or lies behind a pointer, may change with any write.
        let phase_variable = profile.phases.variable.as_ref().map(|variable| {
            let place = variable.place(&profile.scope, &RomOnly(&[])).ok().flatten();
            let fixed =
                place.and_then(|place| Some((place.location.address.in_work_ram()?, place.size)));
            fixed.map_or(0..0x1_0000, |(offset, size)| offset.into()..u32::from(offset) + size)
        });
        let marks = Marks {
            probes: addresses(ProbeTiming::Reaching),
            return_probes: addresses(ProbeTiming::Returning),
            wait_functions: profile.wait_functions.clone(),
            wait_ranges: profile.wait_ranges.clone(),
            phase_variable,
        };
        CodePlan::new(&profile.scope.symbols, &marks)
    }

    fn fire(&mut self, at: (Address, ProbeTiming), view: ConsoleView) -> Vec<Reaction> {
        let mut reactions = Vec::new();
        for probe in self.profile.probes_at(at.0).filter(|probe| probe.timing == at.1) {
            let view = ConsoleView { recorded: &self.recorded, ..view };
            let Some(firing) = probe.fire(&self.profile.scope, &view) else { continue };
            if let Some((table, row)) = firing.row
                && self.recorded[table].len() < MOST_RECORDED_ROWS
            {
                self.recorded[table].push(row);
            }
            reactions.extend(firing.sharer.map(Reaction::NameSharer));
            reactions.extend(firing.phase.map(Reaction::NamePhase));
            reactions.extend(firing.warning.map(Reaction::Warn));
            reactions.extend(firing.stop.map(Reaction::Stop));
        }
        reactions
    }
}

impl Probes for ProfileProbes {
    fn reached(
        &mut self,
        address: Address,
        call: Option<&Call>,
        console: &Console,
    ) -> Vec<Reaction> {
        let call_stack = call.and_then(Call::stack_offset).map_or(0, |it| WORK_RAM | u32::from(it));
        self.fire(
            (address, ProbeTiming::Reaching),
            ConsoleView { call_stack, ..ConsoleView::new(console) },
        )
    }

    fn returned(&mut self, function: Address, cycles: u64, console: &Console) -> Vec<Reaction> {
        let view = ConsoleView { call_cycles: cycles, ..ConsoleView::new(console) };
        self.fire((function, ProbeTiming::Returning), view)
    }

    fn state(&self, console: &Console) -> Option<Arc<str>> {
        let variable = self.profile.phases.variable.as_ref()?;
        let cell = variable.evaluate(&self.profile.scope, &ConsoleView::new(console)).ok()?;
        Some(cell.value.to_string().into())
    }

    fn start_frame(&mut self, console: &Console, calls: &[Call], last: &FrameRecord) {
        if self.profile.scope.wants_previous_frame() && console.frame() > 0 {
            let spare = self.previous.take().and_then(Arc::into_inner);
            let end = FrameEnd::of(console, calls, last, &self.recorded, spare);
            self.previous = Some(Arc::new(end));
        }
        self.recorded.iter_mut().for_each(Vec::clear);
    }

    fn forget(&mut self) {
        self.previous = None;
        self.recorded.iter_mut().for_each(Vec::clear);
    }
}
