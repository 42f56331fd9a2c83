//! Scopes and values. Whatever can be unfolded gets a number, which holds until the game moves.

use super::breakpoints::data_id;
use super::wire::Request;
use crate::debug::registers::CpuRegister;
use crate::engine::Inspector;
use crate::symbols::expression::Expression;
use crate::symbols::types::{Kind, TypeId};
use crate::symbols::value::{Cell, Place, Value};
use anyhow::{Context, Result};
use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::json;

type Json = serde_json::Value;

const LONGEST_SUMMARY: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Handle {
    Locals(usize),
    Tables,
    Globals,
    Registers,
    /// By their positions.
    Table(usize),
    Row(usize, usize),
    /// A struct, an array, or what a pointer leads to.
    Place(Place),
}

struct Item {
    name: String,
    text: String,
    type_id: Option<TypeId>,
    place: Option<Place>,
    inside: Option<Handle>,
    /// For an array, which the editor then asks for a page at a time.
    length: Option<usize>,
}

impl Item {
    fn plain(name: impl ToString, mut text: String, inside: Option<Handle>) -> Self {
        if text.len() > LONGEST_SUMMARY {
            text = format!("{}…", &text[..text.floor_char_boundary(LONGEST_SUMMARY)]);
        }
        Self { name: name.to_string(), text, type_id: None, place: None, inside, length: None }
    }

    fn of(
        name: impl ToString,
        cell: &Cell,
        type_id: Option<TypeId>,
        inspector: &Inspector,
    ) -> Self {
        let (types, place) = (&inspector.profile().scope.types, cell.place);
        let type_id = type_id.or(place.map(|place| place.type_id));
        let (mut text, mut length) = (cell.value.to_string(), None);
        let inside = match &cell.value {
            Value::Struct(_) => place,
            Value::Array(cells) => {
                length = Some(cells.len());
                place
            }
            Value::Pointer { target, is_wild: false } if !target.is_null() => {
                if let Some(name) = inspector.symbols().describe(target.address) {
                    text += &format!(" <{name}>");
                }
                let pointee = type_id.and_then(TypeId::pointee);
                let pointee =
                    pointee.filter(|&it| !matches!(types.kind(it), Kind::Void | Kind::Function));
                pointee.map(|pointee| Place::new(types, *target, pointee, None))
            }
            Value::Text(string) => {
                text = format!("{string:?}");
                None
            }
            _ => None,
        };
        Self { type_id, place, length, ..Self::plain(name, text, inside.map(Handle::Place)) }
    }
}

fn globals(inspector: &Inspector) -> Vec<Item> {
    let (symbols, types) = (inspector.symbols(), &inspector.profile().scope.types);
    let in_ram =
        symbols.variables().iter().filter(|it| it.address.in_work_ram().is_some() && it.size > 0);
    let mut variables: Vec<_> = in_ram.collect();
    variables.sort_by_key(|variable| (variable.in_library, &variable.name));
    let item = |variable: &crate::symbols::Variable| {
        let cell = inspector.value_of(&Expression::of_variable(types, variable));
        let is_meant = matches!(symbols.variables_named(&variable.name)[..], [only] if only.address == variable.address);
        let name = if is_meant { variable.name.to_string() } else { variable.qualified_name() };
        Item::of(name, &cell.unwrap_or_else(Cell::from), None, inspector)
    };
    variables.into_iter().map(item).collect()
}

impl Handle {
    fn items(self, inspector: &Inspector) -> Vec<Item> {
        let tables = &inspector.profile().tables;
        let item =
            |name: &dyn ToString, cell: &Cell| Item::of(name.to_string(), cell, None, inspector);
        // The window may have reloaded the profile since the editor was given a handle.
        let read_table = |at: usize| tables.get(at).map(|table| inspector.table(table));
        match self {
            Self::Locals(level) => (inspector.locals(level).iter())
                .map(|local| Item::of(&local.name, &local.cell, Some(local.type_id), inspector))
                .collect(),
            Self::Globals => globals(inspector),
            Self::Registers => CpuRegister::all()
                .map(|it| {
                    Item::plain(it.name(), format!("0x{:08X}", it.read(inspector.console())), None)
                })
                .collect(),
            Self::Tables => (tables.iter().map(|table| inspector.table(table)).enumerate())
                .map(|(at, table)| {
                    Item::plain(
                        table.name,
                        format!("{} rows", table.rows.len()),
                        Some(Self::Table(at)),
                    )
                })
                .collect(),
            Self::Table(table_at) => {
                let Some(table) = read_table(table_at) else { return Vec::new() };
                let rows = table.rows.iter().enumerate().map(|(at, row)| {
                    let cells = table.columns.iter().zip(&row.cells);
                    let cells = cells.map(|(name, cell)| format!("{name} = {}", cell.value));
                    let parts =
                        row.name.iter().cloned().chain(row.fault.iter().map(ToString::to_string));
                    let text = parts.chain(cells).collect::<Vec<_>>().join(", ");
                    Item::plain(format!("[{}]", row.index), text, Some(Self::Row(table_at, at)))
                });
                rows.collect()
            }
            Self::Row(table, at) => {
                let Some(table) = read_table(table) else { return Vec::new() };
                let cells = table.rows.get(at).into_iter().flat_map(|row| &row.cells);
                table.columns.iter().zip(cells).map(|(name, cell)| item(name, cell)).collect()
            }
            Self::Place(place) => match inspector.cell_at(place) {
                Cell { value: Value::Struct(fields), .. } => {
                    fields.iter().map(|(name, cell)| item(name, cell)).collect()
                }
                Cell { value: Value::Array(cells), .. } => cells
                    .iter()
                    .enumerate()
                    .map(|(at, cell)| item(&format!("[{at}]"), cell))
                    .collect(),
                other => vec![item(&"*", &other)],
            },
        }
    }
}

/// The fields of all the requests here.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Arguments {
    frame_id: Option<usize>,
    variables_reference: Option<usize>,
    filter: Option<String>,
    start: Option<usize>,
    count: Option<usize>,
    name: String,
    expression: String,
    value: String,
}

impl Arguments {
    fn level(&self) -> usize {
        self.frame_id.unwrap_or(0).saturating_sub(1)
    }
}

#[derive(Default)]
pub(super) struct Handles(IndexSet<Handle>);

impl Handles {
    fn number(&mut self, handle: Handle) -> usize {
        self.0.insert_full(handle).0 + 1
    }

    fn named_by(&self, asked: &Arguments) -> Result<Handle> {
        let handle =
            asked.variables_reference.and_then(|number| self.0.get_index(number.checked_sub(1)?));
        handle.copied().context("the game has moved since this variable was shown")
    }

    fn item(&self, asked: &Arguments, inspector: &Inspector) -> Result<Item> {
        let mut items = self.named_by(asked)?.items(inspector).into_iter();
        items
            .find(|item| item.name == asked.name)
            .with_context(|| format!("there is no `{}` here", asked.name))
    }

    /// `key` is for the value's text.
    fn show(&mut self, item: Item, key: &str, inspector: &Inspector) -> Json {
        let inside = item.inside.map_or(0, |handle| self.number(handle));
        let mut shown = json!({ "name": item.name, key: item.text, "variablesReference": inside });
        if let Some(type_id) = item.type_id {
            shown["type"] = inspector.profile().scope.types.name(type_id).into();
        }
        if let Some(length) = item.length {
            shown["indexedVariables"] = length.into();
        }
        shown
    }

    pub fn scopes(&mut self, request: &Request) -> Result<Json> {
        let level = request.arguments::<Arguments>()?.level();
        let scopes = [
            ("Locals", Handle::Locals(level), false),
            ("Tables", Handle::Tables, false),
            ("Globals", Handle::Globals, true),
            ("Registers", Handle::Registers, false),
        ];
        let scopes = scopes.map(|(name, handle, is_expensive)| {
            json!({ "name": name, "variablesReference": self.number(handle), "expensive": is_expensive })
        });
        Ok(json!({ "scopes": scopes }))
    }

    pub fn variables(&mut self, request: &Request, inspector: &Inspector) -> Result<Json> {
        let asked: Arguments = request.arguments()?;
        let mut items = self.named_by(&asked)?.items(inspector);
        if asked.filter.as_deref() == Some("named") {
            items.retain(|item| !item.name.starts_with('['));
        }
        let count = asked.count.filter(|&count| count > 0).unwrap_or(usize::MAX);
        let page = items.into_iter().skip(asked.start.unwrap_or(0)).take(count);
        Ok(
            json!({ "variables": page.map(|item| self.show(item, "value", inspector)).collect::<Json>() }),
        )
    }

    pub fn evaluate(&mut self, request: &Request, inspector: &Inspector) -> Result<Json> {
        let asked: Arguments = request.arguments()?;
        let mut tables = inspector.profile().tables.iter();
        let table = tables.position(|table| *table.name == *asked.expression.trim());
        let item = match (evaluated(asked.level(), &asked.expression, inspector), table) {
            (Err(_), Some(at)) => Handle::Tables.items(inspector).swap_remove(at),
            (item, _) => item?,
        };
        Ok(self.show(item, "result", inspector))
    }

    pub fn set_expression(&mut self, request: &Request, inspector: &mut Inspector) -> Result<Json> {
        let asked: Arguments = request.arguments()?;
        inspector.set_in(asked.level(), &asked.expression, &asked.value)?;
        Ok(self.show(evaluated(asked.level(), &asked.expression, inspector)?, "value", inspector))
    }

    pub fn set_variable(&mut self, request: &Request, inspector: &mut Inspector) -> Result<Json> {
        let asked: Arguments = request.arguments()?;
        let Arguments { name, value, .. } = &asked;
        match (self.named_by(&asked)?, self.item(&asked, inspector)?.place) {
            (Handle::Locals(level), _) => inspector.set_in(level, name, value)?,
            (Handle::Registers, _) => inspector.set_in(0, &format!("${name}"), value)?,
            (_, place) => inspector
                .set(&place.context("this is computed, so it cannot be changed")?, value)?,
        }
        Ok(self.show(self.item(&asked, inspector)?, "value", inspector))
    }

    pub fn data_breakpoint_info(&self, request: &Request, inspector: &Inspector) -> Result<Json> {
        let asked: Arguments = request.arguments()?;
        let item = match asked.variables_reference {
            Some(1..) => self.item(&asked, inspector),
            _ => evaluated(asked.level(), &asked.name, inspector),
        };
        Ok(match item.and_then(|item| item.place.context("this is not in memory")) {
            Ok(place) => json!({
                "dataId": data_id(&place), "accessTypes": ["write", "read", "readWrite"],
                "description": format!("{} at {}", asked.name, place.location),
            }),
            Err(error) => json!({ "dataId": null, "description": error.to_string() }),
        })
    }
}

fn evaluated(level: usize, text: &str, inspector: &Inspector) -> Result<Item> {
    let expression = inspector.compile_in(level, text)?;
    Ok(Item::of(text, &inspector.value_of(&expression)?, Some(expression.type_id()), inspector))
}
