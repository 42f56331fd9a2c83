//! Chooses the placed actors that sleep until the camera is near, and sorts them by where they are.

use super::placements::Placement;
use super::{Emitter, joined};
use crate::assets::scenery::Scenery;
use crate::mistakes::Result;
use crate::syntax::Verb;

const SQUARE: i32 = 64;
const MOST_SLEEPERS: usize = 4000;
/// Beyond an actor's own size, it wakes this far from the screen.
const MARGIN: i32 = 48;

impl Emitter<'_> {
    /// Takes the sleepers out. In format 2, where there is no room for all, those that are placed
    /// more than once sleep without being asked to.
    pub(super) fn take_sleepers(&self, placements: &mut Vec<Placement>) -> Vec<Placement> {
        let project = self.project;
        let total: usize = placements.iter().map(|placement| placement.types.len()).sum();
        let is_crowded = !project.is_format_1() && total > project.settings.max_actors();
        let sleeps = |index: usize| {
            let actor = project.types[index].value.node;
            let has = |verb| actor.children(verb).next().is_some();
            let is_needed = actor.verb == Verb::Context
                || actor.body.iter().any(|line| line.has("player") || line.has("pad"));
            let is_common =
                placements.iter().filter(|placement| placement.types[0] == index).nth(1).is_some();
            !has(Verb::NeverSleeps)
                && (has(Verb::Sleeps) || (is_crowded && is_common && !is_needed))
        };
        let sleeping: Vec<_> = (0..project.types.len()).map(sleeps).collect();
        placements
            .extract_if(.., |placement| placement.may_sleep && sleeping[placement.types[0]])
            .collect()
    }

    pub(super) fn check_room(
        &self,
        scene: &str,
        awake: &[Placement],
        sleepers: &[Placement],
    ) -> Result {
        let limit = self.project.settings.max_actors();
        let count = |placements: &[Placement]| {
            placements.iter().map(|placement| placement.types.len()).sum::<usize>()
        };
        let cure = "raise `max actors` in `game`, up to 128";
        if let Some(over) = (1..=awake.len()).find(|&length| count(&awake[..length]) > limit) {
            let total = count(awake);
            return awake[over - 1].span.fail(format!(
                "too many actors: the scene `{scene}` places {total} that are always there, and there is room for {limit}; {cure}, or write `sleeps` in some"
            ));
        }
        if let Some(over) = sleepers.get(MOST_SLEEPERS) {
            return over.span.fail(format!(
                "too many actors: a scene has up to {MOST_SLEEPERS} that sleep; split it"
            ));
        }
        let most_within = |width: i32, height: i32| {
            let around = |middle: &Placement| {
                let is_near = |other: &&Placement| {
                    (0..width).contains(&(other.position.0 - middle.position.0))
                };
                let mut column: Vec<_> = sleepers
                    .iter()
                    .filter(is_near)
                    .flat_map(|other| other.types.iter().map(|_| other.position.1))
                    .collect();
                column.sort_unstable();
                let runs = (0..column.len()).map(|first| {
                    (column[first..].partition_point(|y| y - column[first] < height), column[first])
                });
                runs.max()
                    .map(|(near, top)| (near + count(awake), middle.position.0, top, middle.span))
            };
            sleepers.iter().filter_map(around).max().filter(|most| most.0 > limit)
        };
        if let Some((near, x, y, span)) = most_within(320, 224) {
            return span.fail(format!("too many actors: the scene `{scene}` places {near} on the screenful at {x}, {y}, and there is room for {limit}; {cure}"));
        }
        if let Some((near, x, y, span)) =
            most_within(320 + 2 * MARGIN + 2 * SQUARE, 224 + 2 * MARGIN + 2 * SQUARE)
        {
            let message = format!(
                "up to {near} actors may be awake around {x}, {y} of `{scene}`, and there is room for {limit}, so some may wake late; {cure}"
            );
            self.project.sources.mistakes.warn(span, message);
        }
        Ok(())
    }

    /// The initialiser of a `SleeperGrid`.
    pub(super) fn sleeper_grid(
        &mut self,
        name: &str,
        scenery: &Scenery,
        mut sleepers: Vec<Placement>,
    ) -> String {
        if sleepers.is_empty() {
            return "NULL".into();
        }
        self.needs.modules.insert("sleepers");
        let [columns, rows] =
            [scenery.width, scenery.height].map(|side| (side as i32 + SQUARE - 1) / SQUARE);
        let square_of = |placement: &Placement| {
            let (x, y) = placement.position;
            (y / SQUARE).clamp(0, rows - 1) * columns + (x / SQUARE).clamp(0, columns - 1)
        };
        sleepers.sort_by_key(|placement| (square_of(placement), placement.depth));
        let first_in =
            |square| sleepers.partition_point(|placement| square_of(placement) < square) as u16;
        let starts: Vec<_> = (0..=columns * rows).map(first_in).collect();
        let (mut kept_starts, mut kept_words, mut reach) = (Vec::new(), 0, 0);
        for index in sleepers.iter().map(|placement| placement.types[0]) {
            kept_starts.push(kept_words as u16);
            kept_words += self.variable_words(index).len();
            let [x, y, width, height] = self.area_of(index).unwrap_or_default();
            let sheet =
                self.sprite_of(index).unwrap_or_default().map(|sprite| &self.sheets[sprite]);
            let drawn = sheet.map_or(0, |sheet| sheet.width.max(sheet.height) as i32 / 2);
            reach = [reach, drawn, x.abs() + width / 2, y.abs() + height / 2]
                .into_iter()
                .max()
                .unwrap_or(0);
        }
        self.make_room("MOST_SLEEPERS", sleepers.len());
        self.make_room("MOST_SLEEPER_WORDS", kept_words);
        let sizes = joined([sleepers.len() as i32, columns, rows, MARGIN + reach]);
        let items: Vec<_> = sleepers.into_iter().map(|placement| placement.c).collect();
        let placements = self.table("Placement", &format!("{name}_sleepers"), &items);
        let [starts, kept] = [("squares", starts), ("kept", kept_starts)]
            .map(|(part, words)| self.words(&format!("{name}_{part}"), &words));
        format!("{{{sizes}, {placements}, {starts}, {kept}}}")
    }
}
