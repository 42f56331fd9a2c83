//! The live things in a game: the rows of its tables that have a position, each once, with the
//! box and the hardware sprites in which it is drawn.

mod drawing;
mod kept_rows;

use super::tables::TableDefinition;
use crate::console::address::Address;
use crate::symbols::expression::rows::{self, RowSource, RowType, Rows, Shape, Walk};
use crate::symbols::expression::{Expression, Scope, Vocabulary};
use crate::symbols::inputs::{InputLog, Logged};
use crate::symbols::machine::{Location, Machine, WithVisitLimit};
use crate::symbols::types::TypeId;
use crate::symbols::value::{Reader, Scalar};
use drawing::{Bounds, Drawing, Sprite};
use kept_rows::KeptRows;
use serde::Serialize;
use std::collections::HashMap;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::Arc;

/// Far more than a console can move in a frame.
const MOST_ACTORS: usize = 2048;
const USUAL_ACTORS: usize = 28;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Actor {
    pub(crate) table: Arc<str>,
    pub(crate) index: i64,
    pub(crate) name: String,
    pub(crate) player: bool,
    /// In the game's own units, which for a scrolling game count from its level's corner.
    pub(crate) x: Option<f64>,
    pub(crate) y: Option<f64>,
    pub(crate) x_address: Option<u32>,
    pub(crate) y_address: Option<u32>,
    /// Left, top, width and height on the screen.
    #[serde(rename = "box")]
    pub(crate) bounds: Option<Bounds>,
    /// The numbers of its hardware sprites.
    pub(crate) sprites: Option<Vec<i64>>,
    /// On the screen, where that is known without a box.
    #[serde(skip)]
    pub(crate) position: Option<[f64; 2]>,
    /// Where its pointer to one of the engine's sprites leads.
    #[serde(skip)]
    sprite: Option<Location>,
}

/// What a table's rows last were as actors, before they were given their sprites, and as sprites.
#[derive(Clone, Debug, Default)]
pub(super) struct KeptActors {
    actors: KeptRows<Actor>,
    sprites: KeptRows<Sprite>,
}

/// All that it takes to list a game's actors.
#[derive(Clone, Debug, Default)]
pub(crate) struct ActorRules {
    /// Where two have the same thing, the earlier keeps it.
    pub(crate) tables: Vec<TableDefinition>,
    pub(super) engine_sprites: Option<TableDefinition>,
    pub(super) hardware_sprites: Option<TableDefinition>,
}

impl ActorRules {
    pub(crate) fn table(&self, name: &str) -> Option<&TableDefinition> {
        self.tables.iter().find(|table| &*table.name == name)
    }

    /// Where each of the engine's sprites is.
    pub(crate) fn engine_sprites(&self, machine: &dyn Machine) -> Vec<Address> {
        Drawing::read(self, &WithVisitLimit::new(machine)).engine_places()
    }

    pub(crate) fn has_guesses(&self) -> bool {
        self.tables.iter().any(|table| table.guess().is_some())
    }

    pub(crate) fn names_player(&self) -> bool {
        self.tables.iter().any(|table| table.actor.player.is_some())
    }

    /// The first player's, as the game keeps it, or failing that on the screen. This takes far less
    /// time than listing the actors. A coordinate that is not known is 0.
    pub(crate) fn player_position(&self, machine: &dyn Machine) -> Option<[f64; 2]> {
        self.tables.iter().find_map(|table| {
            let (definition, is_player) = (&table.actor, table.actor.player.as_ref()?);
            let mut found = None;
            let _ = table.shape.rows.walk(machine, &mut |row| {
                let value = |it: &Expression| it.scalar_for(machine, Some(row)).ok();
                if row.fault.is_none() && value(is_player).is_some_and(|it| it.is_true()) {
                    found = match definition.coordinates.each_ref().map(|it| value(it.as_ref()?)) {
                        [None, None] => definition.on_screen(machine, row).0,
                        known => Some(known.map(|it| it.map_or(0.0, |it| it.real()))),
                    };
                }
                Ok(if found.is_some() { Break(()) } else { Continue(()) })
            });
            found.filter(|at| at.iter().all(|it| it.is_finite()))
        })
    }

    pub(crate) fn read(&self, scope: &Scope, machine: &dyn Machine) -> Vec<Actor> {
        if self.tables.is_empty() {
            return Vec::new();
        }
        let logged = &Logged::new(machine);
        let machine = &WithVisitLimit::new(logged);
        let drawing = Drawing::read(self, machine);
        let mut actors = Vec::<Actor>::with_capacity(USUAL_ACTORS);
        let mut places =
            HashMap::with_capacity_and_hasher(USUAL_ACTORS, foldhash::fast::RandomState::default());
        for table in &self.tables {
            let read =
                |row: &rows::Row| read_actor(table, row, scope, machine, &drawing, &logged.log);
            // A table that a fault cuts short still has the rows before it, and shows the fault.
            table.kept_actors.actors.walk(&table.shape.rows, machine, read, |actor| {
                let place = actor.x_address.or(actor.y_address);
                let place = place.or(actor.sprite.map(|sprite| sprite.address.get()));
                let shares_sprite = |other: &Actor| other.sprite == actor.sprite;
                let is_only_sprite =
                    actor.x.is_none() && actor.y.is_none() && actor.sprite.is_some();
                let same = place.and_then(|place| places.get(&place).copied());
                match same
                    .or(is_only_sprite.then(|| actors.iter().position(shares_sprite)).flatten())
                {
                    Some(same) => actors[same].player |= actor.player,
                    None => {
                        places.extend(place.map(|place| (place, actors.len())));
                        actors.push(actor);
                    }
                }
                if actors.len() < MOST_ACTORS { Continue(()) } else { Break(()) }
            });
        }
        drawing.place(&mut actors);
        actors
    }
}

/// `None` for a row that is not alive after all.
fn read_actor(
    table: &TableDefinition,
    row: &rows::Row,
    scope: &Scope,
    machine: &dyn Machine,
    drawing: &Drawing,
    log: &InputLog,
) -> Option<Actor> {
    // What the drawing was read from is not in this row's log.
    let drawing = || {
        log.note_gap();
        drawing
    };
    let definition = Some(&table.actor).filter(|_| row.fault.is_none())?;
    let value =
        |expression: &Option<Expression>| expression.as_ref()?.scalar_for(machine, Some(row)).ok();
    let address = |place: &Option<Expression>| {
        Some(place.as_ref()?.place_for(scope, machine, row)?.location.address.get())
    };
    let sprite = value(&definition.sprite).map(|pointer| Location::from_pointer(pointer.integer()));
    let lives_by_sprite = definition.sprite.is_some() && table.shape.rows.live.is_none();
    if lives_by_sprite && !sprite.is_some_and(|sprite| drawing().may_be_sprite(sprite)) {
        return None;
    }
    let [x, y] = definition.coordinates.each_ref().map(|it| value(it).map(|it| it.real()));
    let (position, bounds) = definition.on_screen(machine, row);
    if x.is_none()
        && y.is_none()
        && position.is_none()
        && bounds.is_none()
        && !drawing().is_shown(sprite?)
    {
        return None;
    }
    let name = definition
        .name
        .as_ref()
        .map(|name| name.text_for(&mut Reader::new(&scope.types, machine), Some(row)));
    Some(Actor {
        table: table.name.clone(),
        index: row.index,
        name: name.filter(|name| !name.is_empty()).unwrap_or_else(|| table.name_of_row(row.index)),
        player: value(&definition.player).is_some_and(|it| it.is_true()),
        x,
        y,
        x_address: address(&definition.places[0]),
        y_address: address(&definition.places[1]),
        bounds,
        sprites: None,
        position,
        sprite,
    })
}

/// The table `$actors`. Its scope is the profile's from before that name is added.
#[derive(Debug)]
pub(super) struct AsTable {
    pub(super) rules: ActorRules,
    pub(super) scope: Scope,
}

type Column = (&'static str, TypeId, fn(&Actor) -> Scalar);

/// A coordinate that is not known is not a number, and an address or a size that is not is 0.
const COLUMNS: [Column; 14] =
    {
        use Scalar::{Integer, Real, Text};
        fn side(actor: &Actor, side: usize) -> Scalar {
            Real(actor.bounds.map_or(0.0, |bounds| bounds[side]))
        }
        [
            ("table", TypeId::TEXT, |actor| Text(actor.table.clone())),
            ("index", TypeId::INTEGER, |actor| Integer(actor.index)),
            ("name", TypeId::TEXT, |actor| Text(actor.name.as_str().into())),
            ("player", TypeId::INTEGER, |actor| Integer(actor.player.into())),
            ("x", TypeId::REAL, |actor| Real(actor.x.unwrap_or(f64::NAN))),
            ("y", TypeId::REAL, |actor| Real(actor.y.unwrap_or(f64::NAN))),
            ("x_address", TypeId::INTEGER, |actor| Integer(actor.x_address.unwrap_or(0).into())),
            ("y_address", TypeId::INTEGER, |actor| Integer(actor.y_address.unwrap_or(0).into())),
            ("drawn", TypeId::INTEGER, |actor| Integer(actor.bounds.is_some().into())),
            ("left", TypeId::REAL, |actor| side(actor, 0)),
            ("top", TypeId::REAL, |actor| side(actor, 1)),
            ("width", TypeId::REAL, |actor| side(actor, 2)),
            ("height", TypeId::REAL, |actor| side(actor, 3)),
            ("sprites", TypeId::INTEGER, |actor| {
                Integer(actor.sprites.iter().flatten().count() as i64)
            }),
        ]
    };

impl AsTable {
    fn texts_of(&self, column: &str) -> Vocabulary {
        let mut texts = Vocabulary::default();
        for table in &self.rules.tables {
            match column {
                "table" => texts.add_name(&table.name),
                "name" => {
                    texts.add_rows_of(&table.name);
                    table.actor.name.iter().for_each(|it| texts.add_values(it, &self.scope.types));
                }
                _ => {}
            }
        }
        texts
    }

    pub(super) fn into_shape(self) -> Shape {
        let column = |(position, (name, type_id, _)): (usize, &Column)| {
            (Arc::from(*name), Expression::supplied(position, *type_id, self.texts_of(name)))
        };
        let row = RowType {
            type_id: TypeId::VOID,
            columns: COLUMNS.iter().enumerate().map(column).collect(),
        };
        let source = Arc::new(self);
        Shape {
            rows: Arc::new(Rows::new(
                &source.scope.types,
                Walk::Supplied(source.clone()),
                TypeId::VOID,
            )),
            row,
        }
    }
}

impl RowSource for AsTable {
    fn rows(&self, machine: &dyn Machine) -> Vec<Arc<[Scalar]>> {
        let cells = |actor: &Actor| COLUMNS.iter().map(|column| column.2(actor)).collect();
        self.rules.read(&self.scope, machine).iter().map(cells).collect()
    }
}
