//! Actor tables: what a game keeps in RAM, as rows and columns.

pub(crate) mod automatic;
pub(crate) mod export;
mod reading;
#[cfg(test)]
mod tests;

use super::actors::KeptActors;
use super::guess::ActorGuess;
use crate::symbols::expression::rows::{self, Shape, Walk};
use crate::symbols::expression::template::Template;
use crate::symbols::expression::{CompileError, Expression, Scope, Setting, Wanted};
use crate::symbols::inputs::Kept;
use crate::symbols::machine::{Location, Machine, WithVisitLimit};
use crate::symbols::types::{Field, Types};
use crate::symbols::value::{Cell, Fault};
use reading::Reading;
use std::collections::HashSet;
use std::ops::ControlFlow::Continue;
use std::sync::Arc;

/// Where a table is and what it shows. Reading it gives a `Table`.
#[derive(Clone, Debug)]
pub(crate) struct TableDefinition {
    pub(crate) name: Arc<str>,
    /// It belongs to the game's library, or is of passing interest, so views fold it away.
    pub(crate) is_folded: bool,
    pub(super) shape: Arc<Shape>,
    /// The fields of the row's type that are shown, before the shape's computed columns.
    pub(super) fields: Vec<Field>,
    /// An array's lengths, if it has more than one.
    pub(super) dimensions: Vec<u32>,
    pub(super) actor: ActorDefinition,
    /// Each message applies to the rows that meet its condition.
    pub(super) warnings: Vec<(Expression, Template)>,
    pub(super) kept: Kept<Reading>,
    pub(super) kept_actors: KeptActors,
}

#[derive(Clone, Debug, Default)]
pub(super) struct ActorDefinition {
    pub(super) name: Option<Expression>,
    /// In the game's own units, and the places in memory that they come from.
    pub(super) coordinates: [Option<Expression>; 2],
    pub(super) places: [Option<Expression>; 2],
    /// On the screen.
    pub(super) position: Option<[Expression; 2]>,
    pub(super) bounds: Option<[Expression; 4]>,
    /// A pointer to a row of the engine's sprites.
    pub(super) sprite: Option<Expression>,
    pub(super) player: Option<Expression>,
    /// For a table of sprites: whether a row is on show, and its first tile and number of tiles.
    pub(super) shown: Option<Expression>,
    pub(super) tiles: Option<[Expression; 2]>,
    /// It comes from `[actors]`, so it is no table of its name in expressions or in JSON.
    pub(super) is_only_actors: bool,
    /// `None` if a profile says all this.
    pub(super) guess: Option<Arc<ActorGuess>>,
}

impl ActorDefinition {
    /// A row's position and its box.
    pub(super) fn on_screen(
        &self,
        machine: &dyn Machine,
        row: &rows::Row,
    ) -> (Option<[f64; 2]>, Option<[f64; 4]>) {
        let position = self
            .position
            .as_ref()
            .and_then(|position| Expression::reals_for(position, machine, row));
        let [x, y] = position.unwrap_or_default();
        let bounds =
            self.bounds.as_ref().and_then(|bounds| Expression::reals_for(bounds, machine, row));
        (position, bounds.map(|[left, top, width, height]| [x + left, y + top, width, height]))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Table {
    pub(crate) name: Arc<str>,
    pub(crate) is_folded: bool,
    pub(crate) is_tree: bool,
    pub(crate) columns: Vec<Arc<str>>,
    /// Readings share the rows that have not changed between them.
    pub(crate) rows: Vec<Arc<Row>>,
    /// Why the rows end early, as when a list loops.
    pub(crate) fault: Option<Fault>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Row {
    /// The slot in an array, counted row by row if it has several dimensions, or the place in a list.
    pub(crate) index: i64,
    /// Empty unless the array has several dimensions.
    pub(crate) subscripts: Vec<u32>,
    /// `None` for a row that a probe recorded.
    pub(crate) location: Option<Location>,
    pub(crate) depth: u32,
    /// One for each column, or none if the row has a fault.
    pub(crate) cells: Vec<Cell>,
    pub(crate) fault: Option<Fault>,
    pub(crate) name: Option<String>,
    /// On the screen, in pixels.
    pub(crate) position: Option<[f64; 2]>,
    /// Left, top, width and height on the screen.
    pub(crate) bounds: Option<[f64; 4]>,
    pub(crate) warnings: Vec<String>,
}

impl Row {
    /// Rows are the same actor if they lie at the same address, as a list's order may change.
    pub(crate) fn identity(&self) -> Result<Location, i64> {
        self.location.ok_or(self.index)
    }
}

impl TableDefinition {
    /// A table that shows all of a shape.
    pub(super) fn new(name: &str, types: &Types, shape: Shape) -> Self {
        let whole = || {
            vec![Field { name: "value".into(), offset: 0, type_id: shape.row.type_id, bits: None }]
        };
        let mut fields = match types.fields(shape.row.type_id) {
            Some(fields) => fields.to_vec(),
            None if types.size(shape.row.type_id) == 0 => Vec::new(),
            None => whole(),
        };
        fields.retain(|field| shape.row.columns.iter().all(|column| column.0 != field.name));
        Self {
            name: name.into(),
            is_folded: false,
            shape: Arc::new(shape),
            fields,
            dimensions: Vec::new(),
            actor: ActorDefinition::default(),
            warnings: Vec::new(),
            kept: Kept::default(),
            kept_actors: KeptActors::default(),
        }
    }

    /// Whether its rows have a place in the game or on the screen.
    pub(crate) fn has_actors(&self) -> bool {
        let ActorDefinition { coordinates: [x, y], position, bounds, sprite, .. } = &self.actor;
        position.is_some() || bounds.is_some() || [x, y, sprite].into_iter().any(Option::is_some)
    }

    pub(crate) fn is_of_actors(&self) -> bool {
        self.actor.is_only_actors
    }

    /// How it was guessed, unless a profile describes it.
    pub(crate) fn guess(&self) -> Option<&ActorGuess> {
        self.actor.guess.as_deref()
    }

    /// The same table with its dead rows too.
    pub(super) fn with_all_rows(&self) -> Self {
        let mut rows = rows::Rows::clone(&self.shape.rows);
        rows.live = None;
        Self {
            shape: Arc::new(Shape { rows: Arc::new(rows), row: self.shape.row.clone() }),
            ..self.clone()
        }
    }

    /// `enemies[2]`, or for a table that can have one row only, its own name.
    pub(crate) fn name_of_row(&self, index: i64) -> String {
        let (Walk::Array { extent: rows::Extent::Count(count), .. } | Walk::Counted(count)) =
            &self.shape.rows.walk
        else {
            return format!("{}[{index}]", self.name);
        };
        let is_single = count.constant().is_some_and(|count| count.integer() == 1);
        if is_single { self.name.to_string() } else { format!("{}[{index}]", self.name) }
    }

    /// `None` for a condition that no row has a say in.
    pub(crate) fn rows_meeting(
        &self,
        scope: &Scope,
        machine: &dyn Machine,
        text: &str,
    ) -> Result<Option<HashSet<i64>>, CompileError> {
        let setting = Setting { row: Some(&self.shape.row), wanted: Wanted::Number, call: None };
        let condition = scope.compile_in(text, setting)?;
        if condition.constant().is_some() {
            return Ok(None);
        }
        let mut indices = HashSet::new();
        let machine = &WithVisitLimit::new(machine);
        // The rows up to a fault still count, and reading the table reports it.
        let _ = self.shape.rows.walk(machine, &mut |row| {
            let is_met = condition.scalar_for(machine, Some(row)).is_ok_and(|it| it.is_true());
            indices.extend(is_met.then_some(row.index));
            Ok(Continue(()))
        });
        Ok(Some(indices))
    }
}
