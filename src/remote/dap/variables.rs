//! Requests about values. Whatever can be unfolded gets a number, which holds until the game moves.

use super::breakpoints::data_id;
use super::items::{Handle, Item};
use super::memory::parse_reference;
use super::memory::reference_to;
use super::{FIRST_Z80_FRAME, assignment};
use crate::inspector::Inspector;
use crate::symbols::expression::{AddressRange, Purpose};
use crate::symbols::machine::Location;
use anyhow::{Context, Result};
use dapts::{
    DataBreakpointAccessType, DataBreakpointInfoArguments, DataBreakpointInfoResponse,
    EvaluateArguments, EvaluateArgumentsContext, EvaluateResponse, Scope, ScopePresentationHint,
    ScopesArguments, ScopesResponse, SetExpressionArguments, SetExpressionResponse,
    SetVariableArguments, SetVariableResponse, Variable, VariablesArguments,
    VariablesArgumentsFilter, VariablesResponse,
};
use indexmap::IndexSet;

/// Something unfolded, with how it was reached.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Node {
    handle: Handle,
    /// The stack frame, whose locals may hide other names.
    level: usize,
    /// An expression for it.
    path: Option<String>,
}

#[derive(Default)]
pub(super) struct Handles {
    nodes: IndexSet<Node>,
    /// A value has been changed, so any other that the editor shows may be out of date.
    pub has_assigned: bool,
}

/// A frame's id is one more than its level. From the Z80's, the 68000's innermost locals are seen.
fn level_of(frame_id: Option<u64>) -> usize {
    frame_id.filter(|&id| id < FIRST_Z80_FRAME).unwrap_or(0).saturating_sub(1) as usize
}

impl Handles {
    fn number(&mut self, node: Node) -> u32 {
        self.nodes.insert_full(node).0 as u32 + 1
    }

    fn node(&self, number: u32) -> Result<Node> {
        let node = number.checked_sub(1).and_then(|at| self.nodes.get_index(at as usize));
        node.cloned().context("the game has moved since this variable was shown")
    }

    fn item(&self, number: u32, name: &str, inspector: &Inspector) -> Result<Item> {
        let mut items = self.node(number)?.handle.items(inspector).into_iter();
        items.find(|item| item.name == name).with_context(|| format!("there is no `{name}` here"))
    }

    fn show(
        &mut self,
        item: Item,
        level: usize,
        path: Option<String>,
        inspector: &Inspector,
    ) -> Variable {
        let inside = item.inside.map(|handle| Node { handle, level, path: path.clone() });
        Variable {
            name: item.name,
            value: item.text,
            ty: item
                .type_id
                .map(|type_id| inspector.profile().scope.types.name(type_id).to_string()),
            variables_reference: inside.map_or(0, |node| self.number(node)),
            indexed_variables: item.length.map(|length| length as u32),
            memory_reference: item.memory.map(reference_to),
            evaluate_name: path,
            declaration_location_reference: None,
            named_variables: None,
            presentation_hint: None,
            value_location_reference: None,
        }
    }

    /// An editor assigns to an item through its expression, so each is tried, and must lead to
    /// the item's own place.
    fn show_inside(
        &mut self,
        node: &Node,
        items: impl Iterator<Item = Item>,
        inspector: &Inspector,
    ) -> Vec<Variable> {
        let stack = inspector.stack();
        let compile = stack.compiler(node.level);
        let show = |item: Item| {
            let is_right = |spelling: &String| match (item.place, item.inside) {
                (_, Some(Handle::Table(_) | Handle::Row(..))) => true,
                (None, _) => compile(spelling).is_ok(),
                (place, _) => compile(spelling).is_ok_and(|it| {
                    inspector.expressions().value_of(&it).is_ok_and(|cell| cell.place == place)
                }),
            };
            let spellings = node.handle.spellings(node.path.as_deref(), &item, inspector);
            let path = spellings.into_iter().find(is_right);
            let is_row = matches!(item.inside, Some(Handle::Row(..)));
            let mut shown = self.show(item, node.level, path, inspector);
            // The row of a table that is all computed is no value, though its columns are.
            shown.evaluate_name.take_if(|path| is_row && compile(path).is_err());
            shown
        };
        items.map(show).collect()
    }

    pub fn scopes(&mut self, asked: ScopesArguments) -> ScopesResponse {
        let level = level_of(Some(asked.frame_id));
        let of_z80 = [("Registers", Handle::Z80Registers, Some(ScopePresentationHint::Registers))];
        let of_68000 = [
            ("Locals", Handle::Locals(level), Some(ScopePresentationHint::Locals)),
            ("Tables", Handle::Tables, None),
            ("Globals", Handle::Globals, None),
            ("Registers", Handle::Registers, Some(ScopePresentationHint::Registers)),
        ];
        let scopes = if asked.frame_id < FIRST_Z80_FRAME { &of_68000[..] } else { &of_z80[..] };
        let scopes = scopes.iter().cloned().map(|(name, handle, presentation_hint)| Scope {
            name: name.into(),
            variables_reference: self.number(Node { handle, level, path: None }),
            expensive: handle == Handle::Globals,
            presentation_hint,
            column: None,
            end_column: None,
            end_line: None,
            indexed_variables: None,
            line: None,
            named_variables: None,
            source: None,
        });
        ScopesResponse { scopes: scopes.collect() }
    }

    pub fn variables(
        &mut self,
        asked: VariablesArguments,
        inspector: &Inspector,
    ) -> Result<VariablesResponse> {
        let node = self.node(asked.variables_reference)?;
        let mut items = node.handle.items(inspector);
        if asked.filter == Some(VariablesArgumentsFilter::Named) {
            items.retain(|item| !item.name.starts_with('['));
        }
        let count = asked.count.filter(|&count| count > 0).unwrap_or(u64::MAX);
        let page = items.into_iter().skip(asked.start.unwrap_or(0) as usize).take(count as usize);
        Ok(VariablesResponse { variables: self.show_inside(&node, page, inspector) })
    }

    fn value_of(&mut self, level: usize, text: &str, inspector: &Inspector) -> Result<Variable> {
        let mut tables = inspector.profile().tables.iter();
        let table = tables.position(|table| *table.name == *text.trim());
        let item = match (evaluated(level, text, inspector), table) {
            (Err(_), Some(at)) => Handle::Tables.items(inspector).swap_remove(at),
            (item, _) => item?,
        };
        Ok(self.show(item, level, Some(text.trim().into()), inspector))
    }

    /// The result is the target's new value, even if the target's name now means another place.
    fn assign(
        &mut self,
        level: usize,
        target: &str,
        value: &str,
        inspector: &mut Inspector,
    ) -> Result<Variable> {
        let place = inspector.edit().place_in(level, target)?;
        inspector.edit().set_in(level, target, value)?;
        self.has_assigned = true;
        let Some(place) = place else { return self.value_of(level, target, inspector) };
        let item = Item::of(target, &inspector.expressions().cell_at(place), None, inspector);
        Ok(self.show(item, level, Some(target.trim().into()), inspector))
    }

    /// Only what is typed into the console may assign. A watch is evaluated at every stop.
    pub fn evaluate(
        &mut self,
        asked: EvaluateArguments,
        inspector: &mut Inspector,
    ) -> Result<EvaluateResponse> {
        let level = level_of(asked.frame_id);
        let is_typed = asked.context == Some(EvaluateArgumentsContext::Repl);
        let shown = match assignment::split(&asked.expression).filter(|_| is_typed) {
            Some((target, value)) => self.assign(level, target, &value, inspector)?,
            None => self.value_of(level, &asked.expression, inspector)?,
        };
        Ok(EvaluateResponse {
            result: shown.value,
            ty: shown.ty,
            variables_reference: shown.variables_reference,
            indexed_variables: shown.indexed_variables,
            memory_reference: shown.memory_reference,
            ..EvaluateResponse::default()
        })
    }

    pub fn set_expression(
        &mut self,
        asked: SetExpressionArguments,
        inspector: &mut Inspector,
    ) -> Result<SetExpressionResponse> {
        let shown =
            self.assign(level_of(asked.frame_id), &asked.expression, &asked.value, inspector)?;
        Ok(SetExpressionResponse {
            value: shown.value,
            ty: shown.ty,
            variables_reference: Some(shown.variables_reference),
            indexed_variables: shown.indexed_variables,
            memory_reference: shown.memory_reference,
            ..SetExpressionResponse::default()
        })
    }

    pub fn set_variable(
        &mut self,
        asked: SetVariableArguments,
        inspector: &mut Inspector,
    ) -> Result<SetVariableResponse> {
        let SetVariableArguments { variables_reference: number, name, value, .. } = &asked;
        let node = self.node(*number)?;
        let place = self.item(*number, name, inspector)?.place;
        match (node.handle, place) {
            (Handle::Locals(level), _) => inspector.edit().set_in(level, name, value)?,
            (Handle::Registers, _) => inspector.edit().set_in(0, &format!("${name}"), value)?,
            (Handle::Z80Registers, _) => {
                inspector.edit().set_in(0, &format!("$z80_{name}"), value)?
            }
            (_, place) => {
                let place = place.context("this is computed, so it cannot be changed")?;
                inspector.edit().set_place_in(node.level, &place, value)?;
            }
        }
        self.has_assigned = true;
        // A row may have left its table by the change.
        let item = match place {
            Some(place) => Item::of(name, &inspector.expressions().cell_at(place), None, inspector),
            None => self.item(*number, name, inspector)?,
        };
        let shown = self.show_inside(&node, [item].into_iter(), inspector).remove(0);
        Ok(SetVariableResponse {
            value: shown.value,
            ty: shown.ty,
            variables_reference: Some(shown.variables_reference),
            indexed_variables: shown.indexed_variables,
            memory_reference: shown.memory_reference,
            ..SetVariableResponse::default()
        })
    }

    pub fn data_breakpoint_info(
        &self,
        asked: DataBreakpointInfoArguments,
        inspector: &Inspector,
    ) -> DataBreakpointInfoResponse {
        use DataBreakpointAccessType::{Read, ReadWrite, Write};
        match self.bytes_to_watch(&asked, inspector) {
            Ok((first, bytes)) => DataBreakpointInfoResponse {
                data_id: Some(data_id(first, bytes)),
                access_types: Some(vec![Write, Read, ReadWrite]),
                description: match asked.bytes {
                    Some(_) => format!("{bytes} bytes at {first}"),
                    None => format!("{} at {first}", asked.name),
                },
                can_persist: None,
            },
            Err(error) => {
                DataBreakpointInfoResponse { description: error.to_string(), ..Default::default() }
            }
        }
    }

    /// Those of a variable on show, of so many bytes at an address, or of a typed address or range.
    fn bytes_to_watch(
        &self,
        asked: &DataBreakpointInfoArguments,
        inspector: &Inspector,
    ) -> Result<(Location, u32)> {
        let stack = inspector.stack();
        let addresses = stack.addresses(level_of(asked.frame_id));
        let range = match asked.variables_reference {
            Some(number @ 1..) => {
                let place = self.item(number, &asked.name, inspector)?.place;
                place.map(AddressRange::of_place).context("this is not in memory")?
            }
            _ if asked.as_address == Some(true) => {
                AddressRange::of_byte(parse_reference(&asked.name, inspector)?)
            }
            _ => addresses.range_of(&asked.name, Purpose::Act)?,
        };
        let range = match asked.bytes {
            Some(bytes) => addresses.resized(range, bytes.try_into().unwrap_or(i64::MAX))?,
            None => range,
        };
        Ok((range.first, range.bytes))
    }
}

fn evaluated(level: usize, text: &str, inspector: &Inspector) -> Result<Item> {
    let expression = inspector.stack().compile(level, text)?;
    Ok(Item::of(
        text,
        &inspector.expressions().value_of(&expression)?,
        Some(expression.type_id()),
        inspector,
    ))
}
