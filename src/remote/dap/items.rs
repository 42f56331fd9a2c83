//! What an editor's tree of variables holds: scopes, tables and values, and what is inside each.

use crate::console::z80::Z80Register;
use crate::debug::registers::CpuRegister;
use crate::inspector::Inspector;
use crate::symbols::expression::Expression;
use crate::symbols::machine::Location;
use crate::symbols::types::{Kind, TypeId};
use crate::symbols::value::{Cell, Place, Value};

const LONGEST_SUMMARY: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Handle {
    Locals(usize),
    Tables,
    Globals,
    Registers,
    Z80Registers,
    /// By their positions.
    Table(usize),
    Row(usize, usize),
    /// A struct, an array, or what a pointer leads to.
    Place(Place),
}

pub(super) struct Item {
    pub name: String,
    pub text: String,
    pub type_id: Option<TypeId>,
    pub place: Option<Place>,
    /// Where a view of its memory starts: for a pointer, at what it points to.
    pub memory: Option<Location>,
    pub inside: Option<Handle>,
    /// For an array, which the editor then asks for a page at a time.
    pub length: Option<usize>,
}

impl Item {
    fn plain(name: impl ToString, mut text: String, inside: Option<Handle>) -> Self {
        if text.len() > LONGEST_SUMMARY {
            text = format!("{}…", &text[..text.floor_char_boundary(LONGEST_SUMMARY)]);
        }
        Self {
            name: name.to_string(),
            text,
            type_id: None,
            place: None,
            memory: None,
            inside,
            length: None,
        }
    }

    pub fn of(
        name: impl ToString,
        cell: &Cell,
        type_id: Option<TypeId>,
        inspector: &Inspector,
    ) -> Self {
        let types = &inspector.profile().scope.types;
        let place = cell.place;
        let type_id = type_id.or(place.map(|place| place.type_id));
        let mut text = cell.value.to_string();
        let mut length = None;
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
        let memory = match cell.value {
            Value::Pointer { target, .. } => Some(target),
            _ => place.map(|place| place.location),
        };
        Self {
            type_id,
            place,
            memory,
            length,
            ..Self::plain(name, text, inside.map(Handle::Place))
        }
    }
}

fn as_operand(expression: &str) -> String {
    let is_postfix = expression.chars().all(|it| it.is_alphanumeric() || "_$.:[]".contains(it));
    if is_postfix { expression.into() } else { format!("({expression})") }
}

fn globals(inspector: &Inspector) -> Vec<Item> {
    let symbols = inspector.symbols();
    let types = &inspector.profile().scope.types;
    let in_ram =
        symbols.variables().iter().filter(|it| it.address.in_work_ram().is_some() && it.size > 0);
    let mut variables: Vec<_> = in_ram.collect();
    variables.sort_by_key(|variable| (variable.in_library, &variable.name));
    let item = |variable: &crate::symbols::Variable| {
        let cell = inspector.expressions().value_of(&Expression::of_variable(types, variable));
        let is_meant = matches!(symbols.variables_named(&variable.name)[..], [only] if only.address == variable.address);
        let name = if is_meant { variable.name.to_string() } else { variable.qualified_name() };
        Item::of(name, &cell.unwrap_or_else(Cell::from), None, inspector)
    };
    variables.into_iter().map(item).collect()
}

impl Handle {
    /// Expressions that may stand for one of its items, best first. `path` is its own.
    pub fn spellings(self, path: Option<&str>, item: &Item, inspector: &Inspector) -> Vec<String> {
        let name = &item.name;
        let mut spellings = match (self, path) {
            (Self::Registers, _) => vec![format!("${name}")],
            (Self::Z80Registers, _) => vec![format!("$z80_{name}")],
            (Self::Locals(_) | Self::Tables, _) => vec![name.clone()],
            (Self::Globals, _) => {
                let namesakes = inspector.symbols().variables_named(name);
                [name.clone()]
                    .into_iter()
                    .chain(namesakes.iter().map(|it| it.qualified_name()))
                    .collect()
            }
            (_, None) => Vec::new(),
            (_, Some(path)) if name == "*" => vec![format!("*{}", as_operand(path))],
            (_, Some(path)) if name.starts_with('[') => vec![format!("{}{name}", as_operand(path))],
            (_, Some(path)) => vec![format!("{}.{name}", as_operand(path))],
        };
        spellings.extend(item.place.map(|Place { location, type_id, .. }| {
            let type_name = inspector.profile().scope.types.name(type_id);
            format!("*({type_name}*)0x{:06X}", location.pointer())
        }));
        spellings
    }

    pub fn items(self, inspector: &Inspector) -> Vec<Item> {
        let tables = &inspector.profile().tables;
        let item =
            |name: &dyn ToString, cell: &Cell| Item::of(name.to_string(), cell, None, inspector);
        // The window may have reloaded the profile since the editor was given a handle.
        let read_table = |at: usize| tables.get(at).map(|table| inspector.tables().read(table));
        match self {
            Self::Locals(level) => (inspector.stack().locals(level).iter())
                .map(|local| Item::of(&local.name, &local.cell, Some(local.type_id), inspector))
                .collect(),
            Self::Globals => globals(inspector),
            Self::Registers => CpuRegister::all()
                .map(|it| {
                    Item::plain(it.name(), format!("0x{:08X}", it.read(inspector.console())), None)
                })
                .collect(),
            Self::Z80Registers => {
                let z80 = &inspector.console().hardware().z80.cpu;
                let item = |it: Z80Register| {
                    Item::plain(it.name(), format!("0x{:04X}", it.read(z80)), None)
                };
                Z80Register::all().map(item).collect()
            }
            Self::Tables => (tables.iter().map(|table| inspector.tables().read(table)).enumerate())
                .map(|(at, table)| {
                    Item::plain(
                        &table.name,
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
            Self::Place(place) => match inspector.expressions().cell_at(place) {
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
