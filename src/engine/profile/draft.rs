//! Drafts a profile from a ROM's symbols, for its author to correct. Guesses go by names.

use super::ProfileError;
use super::bind::Binder;
use super::format::VERSION;
use crate::engine::tables::TableDefinition;
use crate::symbols::expression::Scope;
use crate::symbols::types::{Field, Kind, Types};
use crate::symbols::{Symbols, Variable};
use std::sync::Arc;

const LIVE_NAMES: [&str; 7] = ["alive", "live", "active", "used", "inuse", "exists", "enabled"];
const LABEL_NAMES: [&str; 3] = ["name", "type", "kind"];
const POSITION_NAMES: [[&str; 2]; 4] =
    [["x", "y"], ["posx", "posy"], ["xpos", "ypos"], ["positionx", "positiony"]];
const SIZE_NAMES: [[&str; 2]; 2] = [["width", "height"], ["w", "h"]];
const SCENE_WORDS: [&str; 4] = ["scene", "screen", "state", "mode"];

const WITHOUT_TYPES: &str = r#"
# Without DWARF, declare what the game keeps in RAM:
# [types.Object]
# size = 16
# fields = { kind = "u16 @ 0", x = "s16 @ 4", y = "s16 @ 8" }
#
# [tables.objects]
# array = 0xFF1000
# count = 32
# type = "Object"
# live = "kind != 0"
# position = ["x", "y"]
"#;

const FURTHER: &str = r#"
# [phases]
# rename = { FUNCTION = "a better name" }
#
# [[probe]]
# return = "FUNCTION"
# when = "result == 0"
# warn = "FUNCTION({arg(0)}) failed"
"#;

/// The text of a profile that loads as it is.
pub(crate) fn draft(rom: &[u8], symbols: Arc<Symbols>) -> Result<String, ProfileError> {
    let mut binder = Binder::new(rom, symbols);
    let base = binder.bind_first_match()?;
    let profile = binder.finish();
    let scope = &profile.scope;
    let mut text = format!(
        "# A draft: check each guess. The format is in docs/profiles.md.\nversion = {VERSION}\nextends = {}\n",
        quoted(base)
    );
    text += &scene(scope)
        .map_or("# scene = \"VARIABLE\"\n".into(), |name| format!("scene = {}\n", quoted(&name)));
    let tables: String = profile
        .tables
        .iter()
        .filter(|table| !table.is_folded)
        .filter_map(|table| self::table(scope, table))
        .collect();
    Ok(text + if tables.is_empty() { WITHOUT_TYPES } else { &tables } + FURTHER)
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn scene(scope: &Scope) -> Option<String> {
    let is_enum = |variable: &&Variable| {
        variable.type_id.is_some_and(|id| matches!(scope.types.kind(id), Kind::Enum { .. }))
    };
    let enums =
        || scope.symbols.variables().iter().filter(|variable| !variable.in_library).filter(is_enum);
    let named = |word| {
        enums().find(|variable| {
            variable.name.to_lowercase().contains(word) && scope.compile(&variable.name).is_ok()
        })
    };
    SCENE_WORDS.into_iter().find_map(named).map(|variable| variable.name.to_string())
}

/// The path of the scalar field, in the struct or one directly inside it, whose name is `wanted`
/// apart from case and punctuation.
fn find(types: &Types, fields: &[Field], wanted: &str) -> Option<String> {
    let direct = fields.iter().map(|field| (field.name.to_string(), field));
    let nested = fields.iter().flat_map(|outer| {
        types
            .fields(outer.type_id)
            .unwrap_or_default()
            .iter()
            .map(|inner| (format!("{}.{}", outer.name, inner.name), inner))
    });
    let is_scalar =
        |field: &Field| types.fields(field.type_id).is_none() && types.size(field.type_id) > 0;
    let mut paths =
        direct.chain(nested).filter(|(_, field)| is_scalar(field)).map(|(path, _)| path);
    paths.find(|path| {
        let plain = path.to_lowercase().replace(['_', '.'], "");
        plain == wanted || plain.strip_prefix("is") == Some(wanted)
    })
}

/// `None` for a table that is not a variable of the game, or that nothing can be added to.
fn table(scope: &Scope, table: &TableDefinition) -> Option<String> {
    let (types, row_type) = (&scope.types, table.shape.row.type_id);
    let source = scope.compile(&table.name).ok().filter(|source| {
        let element = types.dimensions(source.type_id()).1;
        element.pointee().unwrap_or(element) == row_type
    })?;
    let fields = types.fields(row_type)?;
    let one = |names: &[&str]| {
        names.iter().find_map(|name| find(types, fields, name)).map(|path| quoted(&path))
    };
    let pair = |names: &[[&str; 2]]| {
        names
            .iter()
            .find_map(|&[first, second]| Some(format!("{}, {}", one(&[first])?, one(&[second])?)))
    };
    let link = fields.iter().find(|field| {
        field.type_id == row_type.pointer() && field.name.to_lowercase().contains("next")
    });
    let name = quoted(&table.name);
    // Any other pointer is more likely to one element of a list.
    let is_head =
        ["first", "head", "list"].iter().any(|word| table.name.to_lowercase().contains(word));
    let is_list = is_head && link.is_some() && source.type_id() == row_type.pointer();
    let guesses = [
        link.filter(|_| is_list).map(|link| format!("next = {}\n", quoted(&link.name))),
        one(&LIVE_NAMES).map(|field| format!("live = {field}\n")),
        one(&LABEL_NAMES).map(|field| format!("name = {field}\n")),
        pair(&POSITION_NAMES)
            .map(|fields| format!("position = [{fields}]  # on the screen: subtract the camera\n")),
        pair(&POSITION_NAMES)
            .and(pair(&SIZE_NAMES))
            .map(|fields| format!("box = [0, 0, {fields}]\n")),
    ];
    let guesses: String = guesses.into_iter().flatten().collect();
    let is_bare =
        table.name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
    let (key, kind) =
        (if is_bare { &*table.name } else { &name }, if is_list { "list" } else { "array" });
    (!guesses.is_empty()).then(|| format!("\n[tables.{key}]\n{kind} = {name}\n{guesses}"))
}
