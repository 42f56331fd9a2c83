//! The tables that a profile describes.

use super::bind::{Binder, Bound};
use super::format::{Table, Text};
use crate::engine::tables::{ActorDefinition, TableDefinition, automatic};
use crate::symbols::expression::rows::{Extent, RowType, Rows, Shape, Walk};
use crate::symbols::expression::template::Template;
use crate::symbols::expression::{Expression, Setting, Wanted};
use crate::symbols::names::suggestion;
use crate::symbols::types::{Field, TypeId};
use std::sync::Arc;

/// What a table's way of keeping rows works out to.
struct Layout {
    walk: Walk,
    row_type: TypeId,
    dimensions: Vec<u32>,
}

impl Binder<'_> {
    pub(super) fn bind_table(&mut self, name: &Text, table: &Table) -> Bound {
        self.table_definition(name, table, false).map(|definition| self.add_table(definition))
    }

    /// What `is_only_actors` may be plain variables or parallel arrays, with no rows in memory.
    pub(super) fn table_definition(
        &mut self,
        name: &Text,
        table: &Table,
        is_only_actors: bool,
    ) -> Bound<TableDefinition> {
        let is_loose = is_only_actors
            && [&table.array, &table.from, &table.list, &table.tree].iter().all(|it| it.is_none());
        let Layout { walk, row_type, dimensions } =
            if is_loose { self.loose_layout(table)? } else { self.layout(name, table)? };
        let mut row = RowType { type_id: row_type, columns: Vec::new() };
        for (name, text) in &table.columns.0 {
            let column = self.attempt(None, |binder| binder.about(&row, text, Wanted::Anything))?;
            row.columns.extend(column.map(|column| (name.text.as_str().into(), column)));
        }
        let mut rows = Rows::new(&self.profile.scope.types, walk, row_type);
        rows.live = self.number_about(&row, &table.live)?;
        rows.index = self.number_about(&row, &table.index)?;
        let actor = ActorDefinition { is_only_actors, ..self.actor(&row, table)? };
        let mut warnings = Vec::new();
        for warning in &table.warnings {
            warnings.extend(self.attempt(None, |binder| {
                let message = binder.template(
                    &warning.warn,
                    Setting { row: Some(&row), ..Setting::default() },
                    false,
                )?;
                Ok((binder.about(&row, &warning.when, Wanted::Number)?, message))
            })?);
        }
        let coordinates = ["x", "y"].into_iter().zip(&actor.coordinates).filter(|_| is_loose);
        row.columns
            .splice(..0, coordinates.filter_map(|(name, it)| Some((name.into(), it.clone()?))));
        let mut definition = TableDefinition::new(
            &name.text,
            &self.profile.scope.types,
            Shape { rows: Arc::new(rows), row },
        );
        if let Some(chosen) = &table.fields {
            definition.fields = self.chosen_fields(&definition.fields, &chosen.0)?;
        }
        Ok(TableDefinition { is_folded: table.folded, dimensions, actor, warnings, ..definition })
    }

    fn loose_layout(&self, table: &Table) -> Bound<Layout> {
        let one = Expression::number(1, TypeId::INTEGER);
        let count = table.count.as_ref().map_or(Ok(one), |count| self.number(count))?;
        Ok(Layout { walk: Walk::Counted(count), row_type: TypeId::VOID, dimensions: Vec::new() })
    }

    pub(super) fn template(
        &self,
        text: &Text,
        setting: Setting,
        tolerant: bool,
    ) -> Bound<Template> {
        Template::compile(&self.profile.scope, &text.text, setting, tolerant)
            .map_err(|error| self.compile_error(text, error))
    }

    pub(super) fn about(&self, row: &RowType, text: &Text, wanted: Wanted) -> Bound<Expression> {
        self.compile(text, Setting { row: Some(row), ..Setting::default() }, wanted)
    }

    fn number_about(&self, row: &RowType, text: &Option<Text>) -> Bound<Option<Expression>> {
        text.as_ref().map(|text| self.about(row, text, Wanted::Number)).transpose()
    }

    pub(super) fn numbers_about<const N: usize>(
        &mut self,
        row: &RowType,
        texts: &Option<[Text; N]>,
    ) -> Bound<Option<[Expression; N]>> {
        let all = |binder: &mut Self| {
            texts
                .iter()
                .flatten()
                .map(|text| binder.about(row, text, Wanted::Number))
                .collect::<Bound<Vec<_>>>()
        };
        Ok(self.attempt(None, all)?.and_then(|all| all.try_into().ok()))
    }

    /// A name may lead into a struct within the row: `pos.x`.
    fn chosen_fields(&mut self, fields: &[Field], names: &[Text]) -> Bound<Vec<Field>> {
        let find = |binder: &mut Self, name: &Text| {
            let mut within = fields;
            let mut found = None::<Field>;
            for part in name.text.split('.') {
                let field = within.iter().find(|field| *field.name == *part).ok_or_else(|| {
                    let near = suggestion(part, within.iter().map(|field| &*field.name));
                    binder.missing(name, format!("the rows have no field `{}`{near}", name.text))
                })?;
                let offset = found.map_or(0, |outer| outer.offset).wrapping_add(field.offset);
                found = Some(Field { name: name.text.as_str().into(), offset, ..*field });
                within = binder.profile.scope.types.fields(field.type_id).unwrap_or_default();
            }
            Ok(found)
        };
        let mut chosen = Vec::new();
        for name in names {
            chosen.extend(self.attempt(None, |binder| find(binder, name))?.flatten());
        }
        Ok(chosen)
    }

    fn layout(&mut self, name: &Text, table: &Table) -> Bound<Layout> {
        let Table {
            array,
            count,
            from,
            to,
            stride,
            pointers,
            list,
            tree,
            child,
            next,
            until,
            circular,
            ..
        } = table;
        let (first, needed, allowed): (_, &[_], &[_]) = match (array, from, list, tree) {
            (Some(first), None, None, None) => (first, &[], &["count", "stride", "pointers"]),
            (None, Some(first), None, None) => (first, &["to"], &["stride", "pointers"]),
            (None, None, Some(first), None) => (first, &["next"], &["until", "circular"]),
            (None, None, None, Some(first)) => (first, &["child", "next"], &["until"]),
            _ => {
                return Err(self.error(
                    &name.span,
                    "a table needs exactly one of `array`, `from`, `list` and `tree`",
                ));
            }
        };
        let texts = [
            ("count", count),
            ("to", to),
            ("stride", stride),
            ("child", child),
            ("next", next),
            ("until", until),
        ];
        let flags = [("pointers", pointers.is_some()), ("circular", circular.is_some())];
        for (key, is_given) in
            texts.map(|(key, text)| (key, text.is_some())).into_iter().chain(flags)
        {
            if is_given != needed.contains(&key) && !allowed.contains(&key) {
                let complaint = if is_given { "has no use for" } else { "needs" };
                return Err(
                    self.error(&name.span, format!("this kind of table {complaint} `{key}`"))
                );
            }
        }
        let declared = table.row_type.as_ref().map(|text| self.sized_type(text)).transpose()?;
        match next {
            Some(next) => self.linked_layout(table, first, next, declared),
            None => self.array_layout(table, first, declared),
        }
    }

    fn row_type(&self, first: &Text, type_id: Option<TypeId>) -> Bound<TypeId> {
        let unknown = || {
            self.missing(
                first,
                format!("`{}` does not tell what a row is; give the table a `type`", first.text),
            )
        };
        type_id.filter(|&type_id| self.profile.scope.types.size(type_id) > 0).ok_or_else(unknown)
    }

    fn linked_layout(
        &self,
        table: &Table,
        head: &Text,
        next: &Text,
        declared: Option<TypeId>,
    ) -> Bound<Layout> {
        let first = self.number(head)?;
        let row = RowType {
            type_id: self.row_type(head, declared.or(first.type_id().pointee()))?,
            columns: Vec::new(),
        };
        let walk = Walk::Links {
            first,
            next: self.about(&row, next, Wanted::Number)?,
            child: self.number_about(&row, &table.child)?,
            until: self.number_about(&row, &table.until)?,
            is_circular: table.circular == Some(true),
        };
        Ok(Layout { walk, row_type: row.type_id, dimensions: Vec::new() })
    }

    fn array_layout(&self, table: &Table, start: &Text, declared: Option<TypeId>) -> Bound<Layout> {
        let types = &self.profile.scope.types;
        let extent = match (&table.count, &table.to) {
            (Some(count), _) => Extent::Count(self.number(count)?),
            (_, Some(end)) => Extent::End(self.number(end)?),
            _ => {
                let whole = self.compile(start, Setting::default(), Wanted::Anything)?;
                let shape = Shape::over(types, &whole)
                    .filter(|_| table.stride.is_none() && table.pointers.is_none());
                let shape =
                    shape.ok_or_else(|| self.error(&start.span, "this table needs a `count`"))?;
                let row_type = declared.unwrap_or(shape.row.type_id);
                return Ok(Layout {
                    walk: shape.rows.walk.clone(),
                    row_type,
                    dimensions: automatic::dimensions(types, &whole),
                });
            }
        };
        let first = self.number(start)?;
        let element = first.type_id().pointee();
        let pointee = element.and_then(TypeId::pointee);
        let holds_pointers = table.pointers.unwrap_or(pointee.is_some());
        let row_type =
            self.row_type(start, declared.or(if holds_pointers { pointee } else { element }))?;
        let natural = types.size(if holds_pointers { row_type.pointer() } else { row_type });
        let stride = table.stride.as_ref().map_or(Ok(natural), |stride| self.size(stride))?;
        Ok(Layout {
            walk: Walk::Array { first, extent, stride, holds_pointers },
            row_type,
            dimensions: Vec::new(),
        })
    }
}
