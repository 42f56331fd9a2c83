//! What is known of the game's engine: its actors, tables, scene, phases and timing.

use super::{Emulator, Error, Value};
use crate::debug::tracker::record;
use crate::engine::{actors, phases, tables};
use crate::inspector::following::Following;
use crate::symbols::names::suggestion;
use serde::Serialize;

/// A live thing in the game. What is not known of it is `None`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Actor {
    /// The table that it is in.
    pub table: String,
    /// Its row there.
    pub index: i64,
    /// Its kind, such as `CRAB`, or failing that its row's name.
    pub name: String,
    /// A player steers it.
    pub player: bool,
    /// Its position, in the game's own units.
    pub x: Option<f64>,
    /// As `x`.
    pub y: Option<f64>,
    /// Where the game keeps `x`.
    pub x_address: Option<u32>,
    /// Where the game keeps `y`.
    pub y_address: Option<u32>,
    /// Left, top, width and height on the screen.
    #[serde(rename = "box")]
    pub bounds: Option<[f64; 4]>,
    /// The numbers of the hardware sprites that draw it.
    pub sprites: Option<Vec<i64>>,
}

impl Actor {
    fn of(actor: actors::Actor) -> Self {
        let actors::Actor {
            index, name, player, x, y, x_address, y_address, bounds, sprites, ..
        } = actor;
        let table = actor.table.to_string();
        Self { table, index, name, player, x, y, x_address, y_address, bounds, sprites }
    }
}

/// The live rows of an array or a list in the game's RAM.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Table {
    /// In the game's order.
    pub rows: Vec<Row>,
    /// Why they end early or one has no fields, as when a list loops.
    pub problem: Option<String>,
}

/// One entry of a [`Table`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// Its slot in an array, or its place in a list.
    pub index: i64,
    /// `None` for a row that a profile's probe recorded.
    pub address: Option<u32>,
    /// Each number or text, under its path from the row: `x`, `box.left` or `items[2]`.
    pub fields: Vec<(String, Value)>,
}

impl Row {
    /// The value under a path.
    pub fn field(&self, path: &str) -> Option<&Value> {
        self.fields.iter().find(|field| field.0 == path).map(|field| &field.1)
    }
}

impl Table {
    fn of(table: &tables::Table) -> Self {
        let row = |row: &tables::Row| Row {
            index: row.index,
            address: row.location.map(|location| location.address.get()),
            fields: (table.leaves(row).into_iter())
                .map(|(path, cell)| (path, Value::of(&cell.value)))
                .collect(),
        };
        let mut faults = table.rows.iter().flat_map(|row| &row.fault).chain(&table.fault);
        Self {
            rows: table.rows.iter().map(|it| row(it)).collect(),
            problem: faults.next().map(ToString::to_string),
        }
    }
}

/// How the last frame's time went, in the 68000's cycles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Timing {
    /// The busy and the idle ones together.
    pub cycles: u32,
    /// Those in which the game worked.
    pub busy_cycles: u32,
    /// Those in which it waited for the next frame.
    pub idle_cycles: u32,
    /// The frame ended before the game was waiting for it.
    pub lag: bool,
    /// What DMA moved.
    pub dma_bytes: u32,
}

/// A call, an interrupt or another part of the last frame.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Phase {
    /// Its function's name or address. The main loop's work between its calls adds ` (own code)`.
    pub name: String,
    /// The scanline on which it started.
    pub start_line: u16,
    /// The scanline on which it ended.
    pub end_line: u16,
    /// In this frame, with its children, and without the interrupts that it suffered.
    pub cycles: u32,
    /// It began in an earlier frame.
    pub continued: bool,
    /// It goes on in the next.
    pub unfinished: bool,
    /// Its calls, in their order.
    pub children: Vec<Phase>,
}

impl Phase {
    fn of(phase: &phases::Phase) -> Self {
        let phases::Phase { start_line, end_line, cycles, continued, unfinished, .. } = *phase;
        let children = phase.children.iter().map(Self::of).collect();
        Self {
            name: phase.label().into(),
            start_line,
            end_line,
            cycles,
            continued,
            unfinished,
            children,
        }
    }
}

impl Emulator {
    /// The live things in the game, each once. There are none in a game without symbols or a profile.
    pub fn actors(&self) -> Vec<Actor> {
        let actors = self.read_present(|profile, machine| profile.read_actors(machine));
        actors.into_iter().map(Actor::of).collect()
    }

    /// Whether it knows where the game keeps them, be any alive or not.
    pub fn knows_actors(&self) -> bool {
        !self.inspector.borrow().profile().actors.tables.is_empty()
    }

    /// The scene's name, such as `STATE_PLAY`, if the game is known to have one.
    pub fn scene(&self) -> Option<String> {
        self.read_present(|profile, machine| profile.scene(machine))
    }

    /// The names that [`Self::table`] takes.
    pub fn table_names(&self) -> Vec<String> {
        let inspector = self.inspector.borrow();
        inspector.profile().tables.iter().map(|table| table.name.to_string()).collect()
    }

    /// A table as it is now.
    pub fn table(&self, name: &str) -> Result<Table, Error> {
        let table = self.read_present(|profile, machine| {
            Some(Table::of(&profile.table(name)?.read(&profile.scope, machine)))
        });
        table.ok_or_else(|| {
            let near = suggestion(name, self.table_names().iter().map(String::as_str));
            Error::argument(format!("the game has no table `{name}`{near}"))
        })
    }

    /// Of the last frame. It turns tracking on.
    pub fn timing(&self) -> Timing {
        let timing = self.followed(Following::Calls).play.timing();
        let record::Timing { cycles, busy_cycles, idle_cycles, lag, dma_bytes } = timing;
        Timing { cycles, busy_cycles, idle_cycles, lag, dma_bytes }
    }

    /// The parts of the last frame, whose cycles add up to it. It turns tracking on.
    pub fn phases(&self) -> Vec<Phase> {
        self.followed(Following::Calls).report().phases.iter().map(Phase::of).collect()
    }
}
