//! What the tracker knows about the code, cut into stretches within which nothing needs its notice.

use crate::console::address::Address;
use crate::debug::written::CARTRIDGE_END;
use crate::symbols::Symbols;
use std::collections::BTreeMap;
use std::ops::Range;

const BYTES_PER_INDEX_ENTRY: u32 = 32;

/// The addresses that a profile cares about.
#[derive(Clone, Debug, Default)]
pub(crate) struct Marks {
    pub probes: Vec<Address>,
    pub return_probes: Vec<Address>,
    pub wait_functions: Vec<Address>,
    pub wait_ranges: Vec<(Address, Address)>,
    /// The offsets in work RAM at which a write may change the phase variable.
    pub phase_variable: Option<Range<u32>>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct CodeStretch {
    pub start: u32,
    pub end: u32,
    pub inlined: Option<u32>,
    pub is_wait: bool,
    /// What holds at `start` alone.
    pub entry: EntryPoint,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct EntryPoint {
    pub is_function: bool,
    pub is_wait_function: bool,
    pub has_probe: bool,
    pub has_return_probe: bool,
}

#[derive(Debug)]
pub(crate) struct CodePlan {
    /// They cover the address space.
    stretches: Vec<CodeStretch>,
    /// The stretch at each multiple of `BYTES_PER_INDEX_ENTRY`, as far as cartridge code reaches.
    index: Vec<u32>,
    inlined_parents: Vec<Option<u32>>,
    pub(super) main: Option<Address>,
    pub(super) phase_variable: Option<Range<u32>>,
}

impl Default for CodePlan {
    fn default() -> Self {
        Self::new(&Symbols::default(), &Marks::default())
    }
}

impl CodePlan {
    pub fn new(symbols: &Symbols, marks: &Marks) -> Self {
        let mut edges = BTreeMap::from([(Address::new(0), EntryPoint::default())]);
        let mut mark = |addresses: &mut dyn Iterator<Item = Address>, set: fn(&mut EntryPoint)| {
            addresses.for_each(|address| set(edges.entry(address).or_default()));
        };
        mark(&mut symbols.function_starts(), |entry| entry.is_function = true);
        mark(&mut marks.probes.iter().copied(), |entry| entry.has_probe = true);
        mark(&mut marks.return_probes.iter().copied(), |entry| entry.has_return_probe = true);
        mark(&mut marks.wait_functions.iter().copied(), |entry| entry.is_wait_function = true);
        mark(&mut marks.wait_ranges.iter().flat_map(|&(start, end)| [start, end]), |_| {});
        mark(&mut symbols.inlines.spans().iter().map(|span| span.0), |_| {});

        let ends = edges.keys().skip(1).map(|end| end.get()).chain([Address::MASK + 1]);
        let stretch = |((&start, &entry), end): ((&Address, &EntryPoint), u32)| CodeStretch {
            start: start.get(),
            end,
            inlined: symbols.inlines.innermost_at(start),
            is_wait: marks.wait_ranges.iter().any(|&(from, to)| (from..to).contains(&start)),
            entry,
        };
        let stretches: Vec<_> = edges.iter().zip(ends).map(stretch).collect();
        let starts = stretches.iter().map(|stretch| stretch.start);
        let indexed = starts.filter(|&start| start < CARTRIDGE_END).max().unwrap_or(0);
        let first_at = |address| stretches.partition_point(|stretch| stretch.end <= address) as u32;
        Self {
            index: (0..indexed).step_by(BYTES_PER_INDEX_ENTRY as usize).map(first_at).collect(),
            stretches,
            inlined_parents: symbols.inlines.calls().iter().map(|call| call.parent).collect(),
            main: symbols.functions_named("main").next().map(|main| main.start),
            phase_variable: marks.phase_variable.clone(),
        }
    }

    #[inline(always)]
    pub(super) fn inlined_parent(&self, call: u32) -> Option<u32> {
        *self.inlined_parents.get(call as usize)?
    }

    #[inline(always)]
    pub(super) fn stretch_at(&self, address: Address) -> CodeStretch {
        let address = address.get();
        let mut number = match self.index.get((address / BYTES_PER_INDEX_ENTRY) as usize) {
            Some(&number) => number as usize,
            None => self.number_beyond_index(address),
        };
        while self.stretches[number].end <= address {
            number += 1;
        }
        self.stretches[number]
    }

    /// Interrupts often go through a jump in RAM, which few plans cut up.
    #[inline(always)]
    fn number_beyond_index(&self, address: u32) -> usize {
        match self.stretches.last() {
            Some(last) if last.start <= address => self.stretches.len() - 1,
            _ => self.stretches.partition_point(|stretch| stretch.end <= address),
        }
    }
}
