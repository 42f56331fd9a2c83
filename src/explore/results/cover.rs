//! Chooses a few plays that together reach all the code and every scene that the search saw, short
//! of its crashes and locks. Each in turn is the one that adds the most.

use super::evidence::{FRAMES_OF_A_PICTURE, picture_from};
use super::rules::rule_of;
use crate::debug::actions::Pads;
use crate::debug::check::{Rule, Severity};
use crate::debug::code_set::InstructionSet;
use crate::debug::recording::Recording;
use crate::explore::archive::Map;
use crate::explore::crew::Worker;
use crate::explore::examination::Signature;
use crate::explore::leads::has_crashed;
use crate::explore::outing::Knowledge;
use crate::explore::search::{Search, Witness};
use crate::explore::subject::Subject;
use crate::files::Image;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};
use std::sync::Arc;

/// A play as a passing test, with what is true at its end.
pub(super) struct Cover {
    pub recording: Recording,
    pub picture: Image,
    /// With the condition that says so.
    pub scene: Option<(String, String)>,
    pub rules_broken: Vec<Rule>,
    /// Those that no earlier one reaches.
    pub new_instructions: usize,
}

pub(super) fn scenes_of(search: &Search) -> Vec<Arc<str>> {
    let scenes: Map<_, _> =
        search.witnesses.iter().filter_map(|it| Some((it.scene.clone()?, ()))).collect();
    scenes.into_keys().collect()
}

/// Puts the trial at the witness's end, and returns the rules that were broken on the way there.
fn go_to(witness: &Witness, worker: &mut Worker, known: &Knowledge) -> Vec<Rule> {
    let kept = witness.situation.upgrade();
    let from = kept.as_ref().unwrap_or(&known.archive.root);
    worker.trial.unpack(&from.packed);
    if kept.is_none() {
        witness.trail.inputs().into_iter().for_each(|pads| worker.trial.run_frame(pads));
    }
    from.rules_broken.clone()
}

/// `None` if it ends in a crash or a lock, which no test should ask for.
fn cover_of(
    witness: &Witness,
    worker: &mut Worker,
    subject: &Subject,
    known: &Knowledge,
) -> Option<Cover> {
    let mut rules_broken = go_to(witness, worker, known);
    let trial = &mut worker.trial;
    let picture = picture_from(trial);
    rules_broken.extend(trial.checker.found().map(|breach| breach.rule));
    rules_broken.retain(|rule| rule.severity != Severity::Note);
    let profile = &subject.game().profile;
    let scene = profile.scene(&trial.player().view()).and_then(|name| {
        let condition = format!("$scene == {name:?}");
        let holds =
            profile.scope.compile_condition(&condition).ok()?.is_true(&trial.player().view());
        (holds == Ok(true)).then_some((name, condition))
    });
    let mut locks =
        known.leads.dead_ends.iter().filter(|lock| rule_of(lock.dead_end.kind).is_some());
    let is_suspect =
        locks.clone().any(|lock| witness.trail.code().any(|pc| pc == lock.dead_end.pc));
    if has_crashed(trial)
        || is_suspect
            && Some(Signature::of(trial))
                .is_some_and(|own| locks.any(|it| it.signature.is_like(&own)))
    {
        return None;
    }
    let inputs = [witness.trail.inputs(), vec![Pads::default(); FRAMES_OF_A_PICTURE]].concat();
    Some(Cover {
        recording: subject.recording_with(&inputs),
        picture,
        scene,
        rules_broken,
        new_instructions: 0,
    })
}

pub(super) fn tests_of(search: &mut Search) -> Vec<Cover> {
    let Search { witnesses, known, crew, subject, .. } = search;
    let scene_at: Map<_, _> = witnesses
        .iter()
        .filter_map(|it| Some((it.trail.legs().next()?.identity(), it.scene.clone()?)))
        .collect();
    let scenes_of = |witness: &Witness| -> HashSet<_> {
        witness.trail.legs().filter_map(|leg| scene_at.get(&leg.identity())).collect()
    };
    let (mut code, mut scenes) = (InstructionSet::default(), HashSet::new());
    // What a play would add only falls, so one that is still first when counted again is the best.
    let mut by_gain: BinaryHeap<_> = witnesses
        .iter()
        .enumerate()
        .map(|(number, it)| (usize::MAX, Reverse((it.trail.frames(), number))))
        .collect();
    let mut covers = Vec::new();
    while let Some((_, rank @ Reverse((_, number)))) = by_gain.pop() {
        let witness = &witnesses[number];
        let new_code: Vec<_> = witness.trail.code().filter(|&pc| !code.contains(pc)).collect();
        let own_scenes = scenes_of(witness);
        let gain = new_code.len() + own_scenes.difference(&scenes).count();
        if gain > 0 && by_gain.peek().is_some_and(|next| *next > (gain, rank)) {
            by_gain.push((gain, rank));
        } else if gain > 0
            && let Some(cover) = cover_of(witness, &mut crew.workers[0], subject, known)
        {
            covers.push(Cover { new_instructions: new_code.len(), ..cover });
            code.insert_all(&new_code);
            scenes.extend(own_scenes);
        }
    }
    covers
}
