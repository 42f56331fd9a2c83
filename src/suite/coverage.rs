//! Which lines of the game's source ran, and how often, in lcov's format.

use crate::console::Console;
use crate::console::address::Address;
use crate::console::observer::{Flow, Step};
use crate::debug::code_set::{CODE_SLOTS, slot_of};
use crate::debug::player::Watcher;
use crate::debug::tracker::Events;
use crate::debug::tracker::calls::Call;
use crate::engine::Game;
use std::collections::{BTreeMap, HashMap};
use std::fmt;

/// How often an instruction started at each word of the cartridge, and then of work RAM.
pub(super) struct Counter(Vec<u64>);

impl Default for Counter {
    fn default() -> Self {
        Self(vec![0; CODE_SLOTS])
    }
}

impl Watcher for Counter {
    fn stepped(&mut self, step: Step, _: Events, _: &Console, _: &[Call]) -> Flow {
        match step {
            Step::Instruction { pc, .. } => self.0[slot_of(pc)] += 1,
            // A turn has just run, so the loop's instructions are the words that have a count.
            Step::Polled { head, tail, turns } => {
                let words = self.0.get_mut(slot_of(head)..=slot_of(tail)).unwrap_or_default();
                words.iter_mut().filter(|count| **count > 0).for_each(|count| *count += turns);
            }
            _ => {}
        }
        Flow::Continue
    }

    fn may_skip_polling(&self) -> bool {
        true
    }
}

#[derive(Default)]
struct FileCoverage {
    lines: BTreeMap<u32, u64>,
    /// Each one's line and calls.
    functions: BTreeMap<String, (u32, u64)>,
}

/// By source file, summed over the tests.
#[derive(Default)]
pub(crate) struct Coverage(BTreeMap<String, FileCoverage>);

impl Coverage {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Of a game in which these instructions ran.
    pub fn of(instructions: &[Address], game: &Game) -> Self {
        let mut counter = Counter::default();
        instructions.iter().for_each(|&pc| counter.0[slot_of(pc)] = 1);
        let mut coverage = Self::default();
        coverage.add(&counter, game);
        coverage
    }

    /// Each file's path, with each line that has code and how often that ran.
    pub fn files(&self) -> impl Iterator<Item = (&str, &BTreeMap<u32, u64>)> {
        self.0.iter().map(|(path, file)| (&**path, &file.lines))
    }

    /// A line counts as often as its busiest statement started.
    pub(super) fn add(&mut self, counter: &Counter, game: &Game) {
        let symbols = &game.symbols;
        // A listing's lines include its data, which never runs.
        if !symbols.game_has_dwarf() {
            return;
        }
        // Coverage tools look for the files here, and not where the ROM was built.
        let own = symbols.lines.files().filter(|(_, file)| !file.in_library);
        let paths: HashMap<_, _> = own
            .map(|(id, file)| {
                (
                    id,
                    game.find_source(id)
                        .map_or(file.path.clone(), |path| path.display().to_string()),
                )
            })
            .collect();
        let own_path = |file| paths.get(&file);
        let mut hits = BTreeMap::new();
        for pair in
            symbols.lines.rows().windows(2).filter(|pair| pair[0].address <= pair[1].address)
        {
            // The linker leaves the rows of functions that it dropped at address 0.
            let Some(source) = pair[0]
                .source
                .filter(|source| source.line > 0 && symbols.function_at(pair[0].address).is_some())
            else {
                continue;
            };
            if let Some(path) = own_path(source.file) {
                let count = hits.entry((path, source.line)).or_insert(0);
                *count = counter.0[slot_of(pair[0].address)].max(*count);
            }
        }
        for ((path, line), count) in hits {
            *self.0.entry(path.clone()).or_default().lines.entry(line).or_default() += count;
        }
        for function in symbols.functions().iter().filter(|function| !function.is_label) {
            if let Some(source) = symbols.lines.at(function.start)
                && let Some(file) = own_path(source.file).and_then(|path| self.0.get_mut(path))
            {
                file.functions.entry(function.name.to_string()).or_insert((source.line, 0)).1 +=
                    counter.0[slot_of(function.start)];
            }
        }
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (path, FileCoverage { lines, functions }) in &self.0 {
            writeln!(out, "TN:\nSF:{}", path.replace(['\n', '\r'], " "))?;
            for (name, (line, calls)) in functions {
                writeln!(out, "FN:{line},{name}\nFNDA:{calls},{name}")?;
            }
            let called = functions.values().filter(|(_, calls)| *calls > 0).count();
            writeln!(out, "FNF:{}\nFNH:{called}", functions.len())?;
            lines.iter().try_for_each(|(line, count)| writeln!(out, "DA:{line},{count}"))?;
            writeln!(
                out,
                "LF:{}\nLH:{}\nend_of_record",
                lines.len(),
                lines.values().filter(|&&count| count > 0).count()
            )?;
        }
        Ok(())
    }
}
