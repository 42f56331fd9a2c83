//! The archive as a file, from which a later search carries on.
//!
//! It holds inputs and no snapshots, so it is small, outlives any change to the emulator, and serves
//! for the game's next build too. Replaying it brings back the situations.

use super::Onlooker;
use super::archive::{FrontId, Map, Situation};
use super::outing::Plan;
use super::search::Search;
use super::subject::Subject;
use super::trail::{Leg, Trail};
use crate::console::ports::Buttons;
use crate::debug::actions::Pads;
use crate::text_file;
use anyhow::{Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(super) const FILE_NAME: &str = "archive.json";
const VERSION: u64 = 1;
const LARGEST_FILE: u64 = 64 << 20;
/// To replay what is kept takes at most this share of the frames that it took to find.
const SHARE_TO_KEEP: u64 = 10;
const MOST_KEPT_FRAMES: u64 = 2_000_000;
/// Several shards' may be carried on at once.
const MOST_FRAMES_IN_A_FILE: u64 = 4 * MOST_KEPT_FRAMES;
const PLAYS_IN_A_ROUND: usize = 64;

#[derive(Clone, Serialize, Deserialize)]
struct Play {
    /// The earlier play at whose end it begins, or none for the search's start.
    after: Option<usize>,
    /// Such as `12 right+a, 3 none`, with the second pad's buttons after a slash.
    holds: String,
}

/// What was learnt of one build.
#[derive(Clone, Serialize, Deserialize)]
struct Lessons {
    rom_crc: u32,
    square: f64,
    area_bytes: Vec<u16>,
    discovered_profile: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct KeptArchive {
    megascope_archive: u64,
    /// What the searches so far have spent.
    pub(super) frames: u64,
    /// The frame at which they started.
    first_frame: u64,
    lessons: Lessons,
    plays: Vec<Play>,
    #[serde(skip)]
    path: PathBuf,
}

fn text_of(inputs: &[Pads]) -> String {
    let hold = |run: &[Pads]| match run[0] {
        [first, Buttons::NONE] => format!("{} {first}", run.len()),
        [first, second] => format!("{} {first}/{second}", run.len()),
    };
    inputs.chunk_by(PartialEq::eq).map(hold).collect::<Vec<_>>().join(", ")
}

/// Each with its number of frames.
fn holds_in(text: &str) -> Option<Vec<(u32, Pads)>> {
    let hold = |text: &str| {
        let (frames, pads) = text.trim().split_once(' ')?;
        let (first, second) = pads.split_once('/').unwrap_or((pads, "none"));
        Some((
            frames.parse().ok().filter(|&it| it > 0)?,
            [first.parse().ok()?, second.parse().ok()?],
        ))
    };
    text.split(',').map(hold).collect()
}

impl KeptArchive {
    /// From its file, or from the folder that a search wrote.
    pub fn read(path: &Path) -> Result<Self> {
        let path = if path.is_dir() { path.join(FILE_NAME) } else { path.into() };
        let read = text_file::read(&path, LARGEST_FILE)
            .map_err(anyhow::Error::from)
            .and_then(|text| Self::parse(&text));
        let kept = read.map_err(|cause| {
            anyhow!("{}: cannot carry on from this file: {cause}; name the {FILE_NAME} that `explore` wrote", path.display())
        })?;
        Ok(Self { path, ..kept })
    }

    fn parse(text: &str) -> Result<Self> {
        let value: serde_json::Value = serde_json::from_str(text)?;
        if let Some(version) = value["megascope_archive"].as_u64().filter(|&it| it > VERSION) {
            bail!("it is of version {version}, which needs a newer Megascope");
        }
        let kept: Self = serde_json::from_value(value)?;
        let mut frames = 0;
        for (number, play) in kept.plays.iter().enumerate() {
            let holds = holds_in(&play.holds).filter(|_| play.after.is_none_or(|it| it < number));
            let holds = holds.ok_or_else(|| anyhow!("its play number {number} is damaged"))?;
            frames += holds.iter().map(|&(frames, _)| u64::from(frames)).sum::<u64>();
        }
        ensure!(
            frames <= MOST_FRAMES_IN_A_FILE,
            "it holds more than {MOST_FRAMES_IN_A_FILE} frames"
        );
        ensure!(kept.lessons.square > 0.0 && kept.frames < 1 << 48, "its figures are damaged");
        Ok(kept)
    }

    pub(super) fn check_start(&self, subject: &Subject) -> Result<()> {
        let (own, given) = (self.first_frame, subject.prefix.frames.end);
        ensure!(
            own == given,
            "{}: that search started at frame {own}, and this one at {given}; give it the same --input, --press and --load-state",
            self.path.display()
        );
        Ok(())
    }

    pub(super) fn of(search: &Search) -> Self {
        let frames = search.earlier_frames + search.frames_spent();
        let senses = &search.known.senses;
        Self {
            megascope_archive: VERSION,
            frames,
            first_frame: search.subject.prefix.frames.end,
            lessons: Lessons {
                rom_crc: search.subject.game().rom.crc(),
                square: senses.square,
                area_bytes: senses.area_bytes.clone(),
                discovered_profile: senses.discovered.as_ref().map(|it| it.text().to_string()),
            },
            plays: plays_of(
                &dearest_trails(search),
                (frames / SHARE_TO_KEEP).clamp(20_000, MOST_KEPT_FRAMES),
            ),
            path: PathBuf::new(),
        }
    }
}

/// The most valuable first: bugs, code, flags, and then the edge of what is known.
fn dearest_trails<'a>(search: &'a Search) -> Vec<&'a Trail> {
    let known = &search.known;
    let mut cells: Vec<_> = [FrontId::Richest, FrontId::Nearest]
        .into_iter()
        .flat_map(|it| known.archive.cells_of(it))
        .map(|(_, cell)| cell)
        .collect();
    cells.sort_by_key(|cell| (cell.visits, std::cmp::Reverse(cell.merit)));
    let of_leads = known.leads.all().map(|(_, lead)| &lead.situation.trail);
    of_leads
        .chain(search.witnesses.iter().map(|witness| &witness.trail))
        .chain(known.archive.flags.iter().map(|flag| &flag.situation.trail))
        .chain(cells.iter().filter_map(|cell| Some(&cell.situation.as_ref()?.trail)))
        .collect()
}

/// As many of the trails as fit in so many frames, with each shared stretch once.
fn plays_of(trails: &[&Trail], mut room: u64) -> Vec<Play> {
    // Each leg comes after the one before it, and has that one's number and its count of followers.
    let mut legs = Map::<usize, (&Leg, Option<usize>, usize)>::default();
    for trail in trails {
        let own = || trail.legs().filter(|leg| !leg.inputs.is_empty());
        let new: Vec<_> = own().take_while(|leg| !legs.contains_key(&leg.identity())).collect();
        let Some(left) = room.checked_sub(new.iter().map(|leg| leg.inputs.len() as u64).sum())
        else {
            continue;
        };
        room = left;
        let mut before = own().nth(new.len()).and_then(|leg| legs.get_index_of(&leg.identity()));
        for leg in new.into_iter().rev() {
            before.into_iter().for_each(|before| legs[before].2 += 1);
            before = Some(legs.insert_full(leg.identity(), (leg, before, 0)).0);
        }
    }
    let mut plays: Vec<(Option<usize>, Vec<Pads>)> = Vec::new();
    let mut play_of_leg: Vec<usize> = Vec::new();
    for &(leg, before, _) in legs.values() {
        let only_way =
            before.filter(|&before| legs[before].2 == 1).map(|before| play_of_leg[before]);
        let play = only_way.unwrap_or_else(|| {
            plays.push((before.map(|before| play_of_leg[before]), Vec::new()));
            plays.len() - 1
        });
        plays[play].1.extend(&leg.inputs);
        play_of_leg.push(play);
    }
    plays.into_iter().map(|(after, inputs)| Play { after, holds: text_of(&inputs) }).collect()
}

impl Search<'_> {
    pub(super) fn replay_kept_archives(&mut self, onlooker: Onlooker) {
        let subject = self.subject;
        let (game, resumed) = (subject.game(), &subject.settings.resumed);
        if let Some(lessons) =
            resumed.iter().map(|kept| &kept.lessons).find(|it| it.rom_crc == game.rom.crc())
        {
            let senses = &mut self.known.senses;
            (senses.square, senses.area_bytes) = (lessons.square, lessons.area_bytes.clone());
            let text = lessons.discovered_profile.as_ref();
            senses.discovered = text
                .and_then(|it| game.profile.unsaved_with(it, game.rom.bytes()).ok())
                .map(Arc::new);
        }
        resumed.iter().for_each(|kept| self.replay_plays(&kept.plays, onlooker));
    }

    /// Depth first, so that few situations wait for the plays that go on from them.
    fn replay_plays(&mut self, plays: &[Play], onlooker: Onlooker) {
        let mut followers = Map::<Option<usize>, Vec<usize>>::default();
        plays
            .iter()
            .enumerate()
            .for_each(|(number, play)| followers.entry(play.after).or_default().push(number));
        let following = |play: Option<usize>, from: Arc<Situation>| {
            followers
                .get(&play)
                .into_iter()
                .flatten()
                .rev()
                .map(move |&number| (number, from.clone()))
        };
        let mut ready: Vec<_> = following(None, self.known.archive.root.clone()).collect();
        while !ready.is_empty() && !self.was_stopped {
            let round = ready.split_off(ready.len().saturating_sub(PLAYS_IN_A_ROUND));
            let plan_of = |(number, from): &(usize, Arc<Situation>)| {
                let holds = holds_in(&plays[*number].holds).unwrap_or_default();
                let script = holds
                    .into_iter()
                    .flat_map(|(frames, pads)| std::iter::repeat_n(pads, frames as usize))
                    .collect();
                Plan { front: FrontId::Nearest, script, ..Plan::new(from.clone(), 0) }
            };
            let ends = self.replay(round.iter().map(plan_of).collect(), onlooker);
            for ((number, _), end) in round.into_iter().zip(ends) {
                ready.extend(end.into_iter().flat_map(|end| following(Some(number), end)));
            }
        }
    }
}
