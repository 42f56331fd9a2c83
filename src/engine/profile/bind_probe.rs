//! The probes that a profile sets, and the per-frame tables that they fill.

use super::bind::{Binder, Bound};
use super::format::{self, Text};
use super::probe::{Actions, Probe, ProbeTiming};
use crate::console::address::Address;
use crate::engine::tables::TableDefinition;
use crate::symbols::Function;
use crate::symbols::expression::rows::{RowType, Rows, Shape, Walk};
use crate::symbols::expression::{Call, Expression, Setting, Wanted};
use crate::symbols::names::Rewrite;
use crate::symbols::types::TypeId;
use std::collections::BTreeSet;
use std::sync::Arc;
use toml::Spanned;

const MOST_LISTED_PROBES: usize = 1 << 20;

impl Binder<'_> {
    pub(super) fn bind_probe(&mut self, written: &Spanned<format::Probe>) -> Bound {
        let probe = written.get_ref();
        let complaint = if [&probe.enter, &probe.leave, &probe.label, &probe.listed_in]
            .iter()
            .all(|places| places.0.is_empty())
        {
            Some("a probe needs a place: `enter`, `return` or `label`")
        } else if probe.table.is_some() == probe.record.0.is_empty() {
            Some("a probe's `table` and `record` go together")
        } else if [&probe.table, &probe.phase, &probe.warn, &probe.stop]
            .iter()
            .all(|action| action.is_none())
        {
            Some("a probe needs something to do: `record`, `phase`, `warn` or `stop`")
        } else {
            None
        };
        if let Some(complaint) = complaint {
            return Err(self.error(&written.span(), complaint));
        }
        for (functions, timing) in
            [(&probe.enter, ProbeTiming::Reaching), (&probe.leave, ProbeTiming::Returning)]
        {
            for function in &functions.0 {
                self.attempt(probe.optional, |binder| {
                    binder.probe_function(probe, function, timing)
                })?;
            }
        }
        for label in &probe.label.0 {
            self.attempt(probe.optional, |binder| {
                for address in binder.label_addresses(label)? {
                    let bound = binder.probe_at(probe, address, ProbeTiming::Reaching, None)?;
                    binder.profile.probes.push(bound);
                }
                Ok(())
            })?;
        }
        for section in &probe.listed_in.0 {
            self.attempt(probe.optional, |binder| binder.probe_listed(probe, section))?;
        }
        Ok(())
    }

    fn probe_listed(&mut self, probe: &format::Probe, section: &Text) -> Bound {
        let Some(listed) = self.profile.scope.symbols.address_lists.get(&section.text) else {
            let message = format!("the symbols have no section `{}` of addresses", section.text);
            return Err(self.missing(section, message));
        };
        let addresses: BTreeSet<_> = listed.iter().copied().collect();
        let bound = self.probe_at(probe, Address::default(), ProbeTiming::Reaching, None)?;
        let probes = addresses.into_iter().map(|address| Probe { address, ..bound.clone() });
        self.profile.probes.extend(probes);
        if self.profile.probes.len() > MOST_LISTED_PROBES {
            let message = format!("a profile may probe {MOST_LISTED_PROBES} places at most");
            return Err(self.error(&section.span, message));
        }
        Ok(())
    }

    /// A function with the copies that the optimiser made of it, or what starts at an address.
    pub(super) fn function_copies(&self, text: &Text) -> Bound<Vec<Function>> {
        let symbols = &self.profile.scope.symbols;
        let mut copies: Vec<_> = symbols.functions_named(&text.text).cloned().collect();
        // A fragment runs within a call of the whole, if the whole is still there.
        if copies.iter().any(|copy| copy.rewrite != Rewrite::Fragment) {
            copies.retain(|copy| copy.rewrite != Rewrite::Fragment);
        }
        if !copies.is_empty() {
            return Ok(copies);
        }
        if symbols.inlines.calls().iter().any(|call| *call.name == text.text) {
            return Err(self.missing(
                text,
                format!(
                    "`{}` was inlined wherever it is called; give it __attribute__((noipa))",
                    text.text
                ),
            ));
        }
        Ok(vec![Function { start: self.address(text)?, ..Function::default() }])
    }

    /// A label, an address, or `file.c:line`.
    fn label_addresses(&self, text: &Text) -> Bound<Vec<Address>> {
        let source = text.text.rsplit_once(':').filter(|(file, _)| file.contains('.'));
        let Some((file, Ok(line))) = source.map(|(file, line)| (file, line.parse())) else {
            return Ok(vec![self.address(text)?]);
        };
        let found = self.profile.scope.symbols.lines.addresses_of(file, line);
        found.map(|(_, addresses)| addresses).ok_or_else(|| {
            self.missing(text, format!("the symbols have no code for {}", text.text))
        })
    }

    fn probe_function(
        &mut self,
        probe: &format::Probe,
        function: &Text,
        timing: ProbeTiming,
    ) -> Bound {
        let before = self.profile.probes.len();
        for copy in self.function_copies(function)? {
            let call = Call {
                signature: copy.signature.as_ref(),
                has_returned: timing == ProbeTiming::Returning,
                rewrite: Rewrite::None,
            };
            // The first binding finds mistakes. The second finds what an optimised copy has lost.
            let mut bound = Some(self.probe_at(probe, copy.start, timing, Some(call))?);
            if copy.rewrite != Rewrite::None {
                bound = self
                    .probe_at(
                        probe,
                        copy.start,
                        timing,
                        Some(Call { rewrite: copy.rewrite, ..call }),
                    )
                    .ok();
            }
            self.profile.probes.extend(bound);
        }
        if self.profile.probes.len() == before {
            let message = format!(
                "the optimiser changed how `{}` is called; give it __attribute__((noipa))",
                function.text
            );
            return Err(self.missing(function, message));
        }
        Ok(())
    }

    fn probe_at(
        &mut self,
        probe: &format::Probe,
        address: Address,
        timing: ProbeTiming,
        call: Option<Call>,
    ) -> Bound<Probe> {
        let setting = Setting { call, ..Setting::default() };
        let is_rewritten = call.is_some_and(|call| call.rewrite != Rewrite::None);
        let template = |text: &Option<Text>| {
            text.as_ref().map(|text| self.template(text, setting, is_rewritten)).transpose()
        };
        let phase = template(&probe.phase)?;
        let warning = template(&probe.warn)?;
        let stop = template(&probe.stop)?;
        let condition = probe
            .when
            .as_ref()
            .map(|text| self.compile(text, setting, Wanted::Number))
            .transpose()?;
        let column = |(name, text): &(Text, Text)| {
            Ok((name.text.as_str().into(), self.compile(text, setting, Wanted::Scalar)?))
        };
        let columns = probe.record.0.iter().map(column).collect::<Bound<_>>()?;
        let record = probe.table.as_ref().map(|table| self.record_in(&table.text, columns));
        let actions = Actions { condition, record, phase, warning, stop, sharers: None };
        Ok(Probe { address, timing, actions: actions.into() })
    }

    /// Adds a probe's columns to a per-frame table, which several probes may share.
    fn record_in(
        &mut self,
        name: &str,
        values: Vec<(Arc<str>, Expression)>,
    ) -> (usize, Vec<Option<Expression>>) {
        let entry = self.recorded.entry(name.to_owned());
        let table = entry.index();
        let known = entry.or_default();
        for (column, value) in &values {
            let type_id = known.entry(column.clone()).or_insert(value.type_id());
            if *type_id != value.type_id() {
                *type_id = TypeId::INTEGER;
            }
        }
        let value_of = |column: &Arc<str>| {
            values.iter().find(|value| value.0 == *column).map(|value| value.1.clone())
        };
        let cells = known.keys().map(value_of).collect();
        let columns = known.iter().enumerate().map(|(column, (name, &type_id))| {
            (name.clone(), Expression::recorded(table, column, type_id))
        });
        let row = RowType { type_id: TypeId::VOID, columns: columns.collect() };
        let types = &self.profile.scope.types;
        let shape =
            Shape { rows: Arc::new(Rows::new(types, Walk::Recorded(table), row.type_id)), row };
        self.add_table(TableDefinition::new(name, types, shape));
        (table, cells)
    }
}
