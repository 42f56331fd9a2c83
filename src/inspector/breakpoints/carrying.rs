//! Carrying breakpoints over from one build of a game to the next.

use super::{Breakpoint, Breakpoints, Trigger};
use crate::inspector::m68k::StackView;

/// Those that this build has no names for. They are kept for the next.
#[derive(Default)]
pub(super) struct Dormant {
    conditions: Vec<String>,
    breakpoints: Vec<Breakpoint>,
}

impl Breakpoints {
    /// Returns a warning for each that cannot be set in the game that `stack` is of.
    pub(in crate::inspector) fn carry_over(
        &mut self,
        old: &Self,
        is_same_build: bool,
        stack: &StackView,
    ) -> Vec<String> {
        let mut warnings = Vec::new();
        self.frame_end.on_lag = old.frame_end.on_lag;
        self.frame_end.on_scene_change = old.frame_end.on_scene_change;
        let dormant_conditions = old.dormant.conditions.iter().map(String::as_str);
        for condition in old.frame_end.conditions().chain(dormant_conditions) {
            if let Err(error) = self.frame_end.add_condition(condition, stack.play) {
                warnings.push(format!("the break on {condition} waits for another build: {error}"));
                self.dormant.conditions.push(condition.into());
            }
        }
        for set in old.all() {
            warnings.extend(self.carry_one(&set.asked, is_same_build, stack));
        }
        for asked in &old.dormant.breakpoints {
            warnings.extend(self.carry_one(asked, false, stack));
        }
        warnings
    }

    fn carry_one(
        &mut self,
        asked: &Breakpoint,
        is_same_build: bool,
        stack: &StackView,
    ) -> Option<String> {
        // An address means something else in another build.
        let has_address =
            matches!(asked.trigger, Trigger::Watch(_) | Trigger::Address(_) | Trigger::Trap(_));
        let name = asked.name();
        let trigger = match &asked.typed {
            _ if is_same_build || !has_address => Ok(asked.trigger.clone()),
            Some(text) => Trigger::parse(text, stack),
            None => {
                return Some(format!(
                    "the breakpoint on {name} is gone: its address was of the old build"
                ));
            }
        };
        let add = |trigger| self.add(Breakpoint { trigger, ..asked.clone() }, stack.play);
        let error = trigger.and_then(add).err()?;
        self.dormant.breakpoints.push(asked.clone());
        Some(format!("the breakpoint on {name} waits for another build: {error}"))
    }
}
