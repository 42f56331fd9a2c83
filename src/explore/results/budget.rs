//! How much of the budget is kept back for shrinking and proving what was found.

use super::lag;
use crate::explore::leads::{Lead, Symptom};
use crate::explore::search::Search;
use crate::explore::trail::Trail;
use crate::inspector::liveness::Liveness;

const SHARE_FOR_SHRINKING: u64 = 8;
/// So many replays of a recording leave little in it that can go.
const REPLAYS_FOR_SHRINKING: u64 = 150;
const FRAMES_FOR_SHRINKING_AT_LEAST: u64 = 20_000;
/// The trial with TMSS, and the pictures of the map.
const FRAMES_FOR_THE_REPORT: u64 = 120;
/// Not every witness becomes a test, and a test takes two frames for its picture.
const FRAMES_FOR_A_WITNESS: u64 = 2;

fn frames_for_proof(search: &Search, symptom: &Symptom, lead: &Lead) -> u64 {
    let replay = search.subject.frames_to_replay(&lead.situation.trail);
    match symptom {
        _ if search.known.leads.is_ending(symptom) => 2,
        Symptom::DeadEnd(_) => replay + Liveness::MOST_FRAMES + Liveness::cost_of_diagnosis(replay),
        _ => replay + 1,
    }
}

fn frames_worth_shrinking(search: &Search, symptom: &Symptom, lead: &Lead) -> u64 {
    if search.known.leads.is_ending(symptom) {
        0
    } else {
        REPLAYS_FOR_SHRINKING * lead.situation.trail.frames()
    }
}

fn frames_needed(search: &Search) -> u64 {
    let leads = &search.known.leads;
    let proofs = leads.all().map(|(symptom, lead)| frames_for_proof(search, symptom, lead));
    let lags = lag::worst(leads).into_iter().map(|lag| search.subject.frames_to_replay(&lag.trail));
    proofs.chain(lags).sum::<u64>()
        + FRAMES_FOR_THE_REPORT
        + FRAMES_FOR_A_WITNESS * search.witnesses.len() as u64
}

/// Whether the budget has room for one more, after those that are due.
pub(in crate::explore) fn can_replay(search: &Search, trail: &Trail) -> bool {
    let replay = search.subject.frames_to_replay(trail);
    search.frames_spent() + frames_needed(search) + replay <= search.subject.settings.frames
}

/// The last round may still come upon a bug, which takes a replay.
fn frames_for_late_finds(search: &Search) -> u64 {
    let longest = search.witnesses.iter().map(|witness| witness.trail.frames()).max();
    search.subject.prefix_length() + longest.unwrap_or(0)
}

pub(in crate::explore) fn frames_to_reserve(search: &Search) -> u64 {
    let wanted = search
        .known
        .leads
        .all()
        .map(|(symptom, lead)| frames_worth_shrinking(search, symptom, lead));
    let wanted = wanted.sum::<u64>().max(frames_for_late_finds(search));
    frames_needed(search) + wanted.min(search.subject.settings.frames / SHARE_FOR_SHRINKING)
}

/// For each lead in turn. The short ones get all that they can use, and the rest share alike.
pub(super) fn allowances_for_shrinking(search: &Search) -> Vec<u64> {
    let leads = search.known.leads.all();
    let mut allowances: Vec<_> =
        leads.map(|(symptom, lead)| frames_worth_shrinking(search, symptom, lead)).collect();
    let mut left = search
        .subject
        .settings
        .frames
        .saturating_sub(search.frames_spent() + frames_needed(search));
    // A search that reached its goal early should not then spend most of its time on this.
    left = left.min(search.frames_spent().max(FRAMES_FOR_SHRINKING_AT_LEAST));
    let mut smallest_first: Vec<_> = allowances.iter_mut().collect();
    smallest_first.sort();
    for (sharers, allowance) in (1..=smallest_first.len() as u64).rev().zip(smallest_first) {
        *allowance = (*allowance).min(left / sharers);
        left -= *allowance;
    }
    allowances
}
