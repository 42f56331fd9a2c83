//! Where the loop of each of a game's screens lies in its ROM.
//!
//! Link-time optimisation inlines a screen that is called once, so a release build often has one
//! huge `main` and no symbol for `title_screen`. The source still tells what only that screen uses:
//! its pictures, its strings, its variables. An instruction that holds the address of one is a
//! landmark, and every other instruction belongs with the nearest landmark that must run before it.

use crate::console::address::Address;
use crate::console::m68k::instruction::{Condition, Instruction, Operand};
use crate::debug::disassembly::m68k::disassemble;
use crate::symbols::machine::{Location, RomOnly};
use crate::symbols::memory::Memory;
use crate::symbols::source::usage::Usage;
use crate::symbols::value::read_text;
use crate::symbols::{Function, Symbols};
use petgraph::algo::dominators;
use petgraph::graph::{DiGraph, NodeIndex};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

type Stretch = (Range<Address>, Arc<str>);

/// In bytes. A longer function is not looked into.
const LONGEST_FUNCTION: u32 = 0x4_0000;
/// `jmp 2(pc,Dn.w)`, which GCC follows with a table of 16-bit offsets for a `switch`.
const JUMP_BY_TABLE: Instruction = Instruction::Jump { target: Operand::PcIndexed };

/// The code of these functions, in order of address. A function that is not found has none.
pub(super) fn stretches(names: &[&str], symbols: &Symbols, rom: &[u8]) -> Vec<Stretch> {
    let mut stretches = Vec::new();
    for function in symbols.functions() {
        let whole = function.start..function.start.offset(function.size);
        let is_listed = names.contains(&&*function.name);
        let inlined = from_dwarf(names, function, symbols);
        let usage = symbols.source.as_ref().map(|source| &source.usage);
        match usage.and_then(|usage| Landmarks::new(names, function, symbols, usage)) {
            _ if !inlined.is_empty() => stretches.extend(inlined),
            Some(landmarks) => stretches.extend(landmarks.stretches(function, symbols, rom)),
            None => stretches.extend(is_listed.then(|| (whole, function.name.clone()))),
        }
    }
    stretches.retain(|(_, name)| names.contains(&&**name));
    stretches
}

/// What a loop that is given by its addresses is called: by a label at its start, or by that address.
pub(crate) fn name_of_loop(start: Address, symbols: &Symbols) -> Arc<str> {
    let label = symbols.label_at(start).map(|label| label.name.clone());
    label.unwrap_or_else(|| start.to_string().into())
}

/// Empty unless DWARF shows one of the functions inlined in this one.
fn from_dwarf(names: &[&str], function: &Function, symbols: &Symbols) -> Vec<Stretch> {
    let spans = symbols.inlines.spans();
    let end = function.start.offset(function.size);
    let inner = spans[spans.partition_point(|span| span.0 <= function.start)..].iter();
    let inner = inner.map(|span| span.0).take_while(|&start| start < end);
    let edges: Vec<_> = [function.start].into_iter().chain(inner).chain([end]).collect();
    let stretch = |edges: &[Address]| {
        let call = symbols.inlines.chain_at(edges[0]).find(|call| names.contains(&&*call.name));
        (edges[0]..edges[1], call.map_or(&function.name, |call| &call.name).clone())
    };
    let stretches: Vec<_> = edges.windows(2).map(stretch).collect();
    if stretches.iter().any(|(_, name)| *name != function.name) { stretches } else { Vec::new() }
}

/// For each name or string that only one of the loops in a function uses, that loop.
struct Landmarks<'a>(HashMap<&'a str, Option<&'a str>>);

impl<'a> Landmarks<'a> {
    /// `None` unless a loop without a symbol can have been inlined in this function.
    fn new(
        names: &[&str],
        host: &'a Function,
        symbols: &Symbols,
        usage: &'a Usage,
    ) -> Option<Self> {
        let mut owners = HashMap::new();
        let mut loops = vec![&*host.name];
        let mut next = 0;
        while let Some(&owner) = loops.get(next) {
            next += 1;
            let mut waiting = vec![owner];
            let mut seen = HashSet::new();
            while let Some(function) = waiting.pop().and_then(|name| usage.functions.get(name)) {
                for name in &function.mentions {
                    owners.entry(&**name).or_insert(Some(owner)).take_if(|known| *known != owner);
                }
                for callee in &function.calls {
                    let is_gone = symbols.functions_named(callee).next().is_none();
                    match names.contains(&&**callee) {
                        true if is_gone && !loops.contains(&&**callee) => loops.push(callee),
                        // The library's functions call one another, which the source does not show.
                        false if !usage.functions.contains_key(callee) => {
                            _ = owners.insert(callee, None)
                        }
                        // One that has a symbol may be inlined here as well.
                        false if seen.insert(callee) => waiting.push(callee),
                        _ => {}
                    }
                }
            }
        }
        (loops.len() > 1 && host.size <= LONGEST_FUNCTION).then_some(Self(owners))
    }

    /// The loop that alone uses an address among this instruction's operands.
    fn owner(&self, instruction: &[u8], symbols: &Symbols, rom: &[u8]) -> Option<&'a str> {
        let operands = instruction.get(2..)?.windows(4).step_by(2);
        let longs = operands.filter_map(|bytes| Some(u32::from_be_bytes(bytes.try_into().ok()?)));
        longs.filter(|long| matches!(long >> 24, 0 | 0xE0 | 0xFF) && *long >= 0x200).find_map(
            |long| {
                let at = Address::new(long);
                let variable =
                    symbols.variable_at(at).map(|(variable, _)| variable.name.to_string());
                let label = symbols
                    .function_at(at)
                    .filter(|it| it.start == at)
                    .map(|it| it.name.to_string());
                let text = || {
                    read_text(&Memory::of(&RomOnly(rom)), Location::main(at), None)
                        .ok()
                        .filter(|it| it.len() > 2)
                        .map(|it| format!("\"{it}\""))
                };
                *self.0.get(&*variable.or(label).or_else(text)?)?
            },
        )
    }

    fn stretches(&self, host: &Function, symbols: &Symbols, rom: &[u8]) -> Vec<Stretch> {
        let flow = control_flow(host, rom);
        let dominators = dominators::simple_fast(&flow, NodeIndex::new(0));
        let bytes = |code: &Range<u32>| rom.get(code.start as usize..code.end as usize);
        let mut owners: Vec<_> =
            flow.node_weights().map(|code| self.owner(bytes(code)?, symbols, rom)).collect();
        let mut stretches: Vec<Stretch> = Vec::new();
        for node in flow.node_indices() {
            let chain = || dominators.dominators(node).into_iter().flatten();
            let unowned: Vec<_> = chain().take_while(|it| owners[it.index()].is_none()).collect();
            let owner =
                chain().nth(unowned.len()).and_then(|it| owners[it.index()]).unwrap_or(&host.name);
            unowned.iter().for_each(|it| owners[it.index()] = Some(owner));
            let code = Address::new(flow[node].start)..Address::new(flow[node].end);
            match stretches.last_mut().filter(|(_, name)| **name == *owner) {
                Some((last, _)) => last.end = code.end,
                None => stretches.push((code, owner.into())),
            }
        }
        stretches
    }
}

fn may_go_on_to_next(instruction: Instruction) -> bool {
    !matches!(
        instruction,
        Instruction::Branch { condition: Condition::True, .. }
            | Instruction::Jump { .. }
            | Instruction::ReturnFromSubroutine
            | Instruction::ReturnFromException
    )
}

/// A function's instructions in order of address, each with an edge to those that can follow it.
fn control_flow(function: &Function, rom: &[u8]) -> DiGraph<Range<u32>, ()> {
    let word = |at: Address| {
        rom.get(at.get() as usize..)
            .and_then(<[u8]>::first_chunk)
            .map_or(0, |it| u16::from_be_bytes(*it))
    };
    let mut at = function.start.get();
    let end = function.start.get() + function.size;
    let mut flow = DiGraph::new();
    let mut nodes = BTreeMap::new();
    let mut edges = Vec::new();
    while at < end {
        let instruction = *Instruction::of(word(Address::new(at)));
        let target = disassemble(Address::new(at), &word, &|_| None).target;
        let node = flow.add_node(at..at + instruction.length());
        nodes.insert(at, node);
        let has_table = instruction == JUMP_BY_TABLE;
        at += instruction.length();
        edges.extend(target.map(|target| (node, target)));
        edges.extend(may_go_on_to_next(instruction).then_some((node, at)));
        // A table ends where the first of the cases after it starts.
        let table = at;
        let mut table_end = end;
        while has_table && at < table_end {
            let case = table.wrapping_add_signed((word(Address::new(at)) as i16).into());
            if case % 2 == 1 || !(function.start.get()..end).contains(&case) {
                break;
            }
            edges.push((node, case));
            table_end = if case > at { table_end.min(case) } else { table_end };
            at += 2;
        }
    }
    flow.extend_with_edges(
        edges.into_iter().filter_map(|(from, to)| Some((from, *nodes.get(&to)?))),
    );
    flow
}
