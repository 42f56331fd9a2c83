//! What each word of RAM and of the video tables was made from, kept from frame to frame.
//!
//! A frame's lineage graph is dropped at its end, so it is first boiled down to a tree of cells for
//! each word that was written. The tree stops at *state*: a cell whose new value was made from the
//! one that it had in an earlier frame, as in `x += speed`. Copies have no such loop.

use crate::console::address::{Address, WORK_RAM_BYTES};
use crate::debug::lineage::{Lineage, Load, Share, Store, Trace, power_of_two};
use crate::discovery::ram::{ByteSet, Cell, Ram};
use foldhash::HashMap;
use std::ops::Range;
use std::rc::Rc;

/// Further from a sprite than any engine keeps its actors. It also ends a history of positions.
const MOST_LEVELS: u8 = 8;
/// Of stores within one frame, those on the stack among them.
const DEEPEST_RECURSION: u32 = 48;
const MOST_INPUTS: usize = 8;
/// Between one store and the next. What takes more is a random number or a checksum.
const MOST_OPERATIONS: u32 = 32;

/// A byte or a word as some store left it.
pub(crate) struct Origin {
    pub cell: Cell,
    pub number: u16,
    /// Of the store. It is `None` if that is not known.
    pub frame: Option<u64>,
    pub is_state: bool,
    pub inputs: Vec<Input>,
    levels: u8,
}

#[derive(Clone)]
pub(crate) struct Input {
    pub origin: Rc<Origin>,
    pub share: Share,
    /// The instruction that loaded it.
    pub pc: Address,
    /// It was stored in an earlier frame than it was loaded in.
    is_carried: bool,
    /// It only chose an entry of a table in the ROM.
    is_index: bool,
}

impl Origin {
    fn visit_inputs(&self, visit: &mut impl FnMut(Cell), visits_left: &mut u32) {
        for input in &self.inputs {
            let Some(left) = visits_left.checked_sub(1) else { return };
            *visits_left = left;
            visit(input.origin.cell);
            input.origin.visit_inputs(visit, visits_left);
        }
    }

    fn without_inputs(&self) -> Rc<Self> {
        Rc::new(Self { inputs: Vec::new(), levels: 0, ..*self })
    }
}

/// The origins of RAM as the last frame left it.
pub(crate) struct Origins {
    /// By a cell's first byte.
    carried: Vec<Option<Rc<Origin>>>,
    /// For each cell that was state, as it was stored, in how many frames.
    pub state_cells: HashMap<Cell, u32>,
}

impl Default for Origins {
    fn default() -> Self {
        Self { carried: vec![None; WORK_RAM_BYTES], state_cells: HashMap::default() }
    }
}

impl Origins {
    /// The cells from before this frame that went into a value in any way, and those behind them.
    pub fn cells_behind(&self, value: Lineage, note: &mut impl FnMut(Cell), loads_left: &mut u32) {
        value.loads(|term| {
            let Some(left) = loads_left.checked_sub(1) else { return };
            *loads_left = left;
            let Some(cell) = Cell::of(term.of.cell) else {
                return self.cells_behind(term.of.address, note, loads_left);
            };
            let contents = term.of.contents.masked(term.bits);
            if !contents.is_unfollowed() {
                return contents.stores(|it| self.cells_behind(it.of.value, note, loads_left));
            }
            note(cell);
            let origins = cell.bytes().filter_map(|byte| self.carried[byte].as_deref());
            origins.for_each(|origin| origin.visit_inputs(note, loads_left));
        });
    }

    pub fn reading<'o, 'a>(&'o mut self, trace: &'o Trace<'a>, frame: u64) -> Reading<'o, 'a> {
        Reading {
            origins: self,
            trace,
            frame,
            known: HashMap::default(),
            read_as_carried: ByteSet::default(),
        }
    }
}

/// Works out the origins of one frame's values.
pub(crate) struct Reading<'o, 'a> {
    origins: &'o mut Origins,
    trace: &'o Trace<'a>,
    frame: u64,
    /// By a store's ordinal, and the part of it.
    known: HashMap<(u32, Cell), Rc<Origin>>,
    read_as_carried: ByteSet,
}

/// A long's two words, or a smaller cell itself.
fn words_of(cell: Cell) -> impl Iterator<Item = Cell> {
    let first = Cell::new(cell.offset, cell.size.min(2));
    [Some(first), (cell.size == 4).then(|| first.moved(2))].into_iter().flatten()
}

fn mask_of(whole: Cell, part: Cell) -> u32 {
    (u32::MAX >> (32 - 8 * u32::from(part.size))).unbounded_shl(whole.bits_below(part) as u32)
}

fn weight_of(whole: Cell, part: Cell) -> f64 {
    power_of_two(whole.bits_below(part))
}

fn common_part(one: Cell, other: Cell) -> Option<Cell> {
    let start = one.bytes().start.max(other.bytes().start);
    let end = one.bytes().end.min(other.bytes().end);
    (start < end).then(|| Cell::new(start as u16, (end - start) as u8))
}

fn add_input(inputs: &mut Vec<Input>, input: Input) {
    let has_room = inputs.len() < 2 * MOST_INPUTS;
    let same = inputs.iter_mut().find(|known| Rc::ptr_eq(&known.origin, &input.origin));
    match same {
        Some(known) => match (&mut known.share, input.share) {
            (Share::Linear(sum), Share::Linear(factor)) => *sum += factor,
            (Share::Mixed { .. }, Share::Linear(_)) if known.is_index => *known = input,
            _ => {}
        },
        None if has_room => inputs.push(input),
        None => {}
    }
}

/// Whether some inputs lead, within this frame, to an earlier frame's value of the cell.
fn leads_back_to(cell: Cell, inputs: &[Input], visits_left: &mut u32) -> bool {
    inputs.iter().filter(|input| !input.is_index).any(|Input { origin, is_carried, .. }| {
        *visits_left = visits_left.saturating_sub(1);
        match origin.cell.overlaps(cell) && (*is_carried || origin.is_state) {
            true => true,
            false => {
                !is_carried && *visits_left > 0 && leads_back_to(cell, &origin.inputs, visits_left)
            }
        }
    })
}

impl<'a> Reading<'_, 'a> {
    /// The cells from which a word was made.
    pub fn inputs_of(&mut self, value: Lineage<'a>) -> Vec<Input> {
        self.inputs_at_depth(value, 1.0, 0)
    }

    fn inputs_at_depth(&mut self, value: Lineage<'a>, scale: f64, depth: u32) -> Vec<Input> {
        let mut inputs = Vec::new();
        self.gather(value, Share::Linear(scale), false, depth, &mut inputs);
        inputs.retain(|input| input.share != Share::Linear(0.0));
        // Nearly every sprite is a position plus an offset that the ROM has for its picture.
        if inputs.iter().any(|input| !input.is_index) {
            inputs.retain(|input| !input.is_index);
        }
        inputs.truncate(MOST_INPUTS);
        for input in inputs.iter_mut().filter(|input| input.origin.levels >= MOST_LEVELS) {
            input.origin = input.origin.without_inputs();
        }
        inputs
    }

    fn gather(
        &mut self,
        value: Lineage<'a>,
        outer: Share,
        is_index: bool,
        depth: u32,
        inputs: &mut Vec<Input>,
    ) {
        if depth > DEEPEST_RECURSION {
            return;
        }
        let mut tables = Vec::new();
        value.nearest_loads(MOST_OPERATIONS, |term| {
            let share = outer.then(term.share);
            let Some(cell) = Cell::of(term.of.cell) else {
                return tables.push((term.of.address, share));
            };
            for word in words_of(cell).filter(|&word| mask_of(cell, word) & term.bits != 0) {
                let bytes = [Cell::new(word.offset, 1), Cell::new(word.offset | 1, 1)];
                let is_split = word.size == 2 && self.is_split(term.of, cell, word);
                let parts = if is_split { &bytes[..] } else { std::slice::from_ref(&word) };
                for &part in parts.iter().filter(|&&part| mask_of(cell, part) & term.bits != 0) {
                    let share = share.then(Share::Linear(weight_of(cell, part)));
                    self.gather_part(term.of, cell, part, (share, is_index), depth, inputs);
                }
            }
        });
        if inputs.iter().all(|input| input.is_index) {
            // A table of tables gives the index of each a deeper place.
            for (index, share) in tables.into_iter().take(2) {
                let share = share.then(Share::Mixed { is_negated: false });
                self.gather(index, share, true, depth + DEEPEST_RECURSION / 4, inputs);
            }
        }
    }

    /// Whether a word's bytes were stored one by one.
    fn is_split(&self, load: &Load<'a>, cell: Cell, word: Cell) -> bool {
        let mut store_size = None;
        load.contents
            .masked(mask_of(cell, word))
            .stores(|term| store_size = Some(term.of.cell.size));
        let carried = |offset: u16| {
            Some(
                self.origins.carried[usize::from(offset)]
                    .as_ref()
                    .filter(|it| it.frame.is_some())?
                    .cell
                    .size,
            )
        };
        store_size.or_else(|| carried(word.offset | 1)).or_else(|| carried(word.offset)) == Some(1)
    }

    fn gather_part(
        &mut self,
        load: &Load<'a>,
        cell: Cell,
        part: Cell,
        (share, is_index): (Share, bool),
        depth: u32,
        inputs: &mut Vec<Input>,
    ) {
        let mut store = None;
        load.contents.masked(mask_of(cell, part)).stores(|term| store = Some(term.of));
        let origin = match store {
            Some(store) => self.of_store(store, part, depth + 1),
            None => self.carried(part, (load.number >> cell.bits_below(part)) as u16),
        };
        if store.is_some() && load.is_from_stack && !origin.is_state {
            for inner in &origin.inputs {
                let is_index = is_index || inner.is_index;
                add_input(
                    inputs,
                    Input { share: share.then(inner.share), is_index, ..inner.clone() },
                );
            }
        } else {
            add_input(
                inputs,
                Input { origin, share, pc: load.pc, is_carried: store.is_none(), is_index },
            );
        }
    }

    fn carried(&mut self, cell: Cell, number: u16) -> Rc<Origin> {
        self.read_as_carried.add(cell);
        let number = number & mask_of(cell, cell) as u16;
        let unknown = || {
            Rc::new(Origin {
                cell,
                number,
                frame: None,
                is_state: false,
                inputs: Vec::new(),
                levels: 0,
            })
        };
        match &mut self.origins.carried[usize::from(cell.offset)] {
            Some(origin) if origin.cell == cell && origin.number == number => origin.clone(),
            // It was changed in a frame that was not followed.
            Some(origin) if origin.cell == cell => {
                *origin = unknown();
                origin.clone()
            }
            Some(_) => unknown(),
            empty => empty.insert(unknown()).clone(),
        }
    }

    fn of_store(&mut self, store: &Store<'a>, part: Cell, depth: u32) -> Rc<Origin> {
        if let Some(known) = self.known.get(&(store.ordinal, part)) {
            return known.clone();
        }
        let whole = Cell::of(store.cell).unwrap_or(part);
        let stored = common_part(whole, part).unwrap_or(whole);
        let value = store.value.masked(mask_of(whole, stored));
        let mut inputs = self.inputs_at_depth(value, 1.0 / weight_of(whole, stored), depth);
        let is_state = self.read_as_carried.touches(part) && leads_back_to(part, &inputs, &mut 64);
        if is_state {
            inputs = Vec::new();
        }
        let origin = Rc::new(Origin {
            cell: part,
            number: (store.number >> whole.bits_below(stored) & mask_of(stored, stored)) as u16,
            frame: Some(self.frame),
            is_state,
            levels: inputs.iter().map(|input| input.origin.levels + 1).max().unwrap_or(0),
            inputs,
        });
        self.known.insert((store.ordinal, part), origin.clone());
        origin
    }

    /// Keeps the origins of what the frame stored, but for the part of the stack that is free, and
    /// for what the last frame wrote too without this one's having read it.
    pub fn finish(mut self, free_stack: Range<usize>, before: &Ram, written_before: &ByteSet) {
        let trace = self.trace;
        let mut carried_loads = ByteSet::default();
        let from_before = trace.loads.iter().filter(|load| !load.contents.covers(load.cell.mask()));
        from_before.filter_map(|load| Cell::of(load.cell)).for_each(|cell| carried_loads.add(cell));
        let mut updates = Vec::new();
        let mut states = Vec::new();
        for &store in &trace.stores {
            let Some(cell) = Cell::of(store.cell) else { continue };
            let is_last = |offset: u16| {
                trace.last_store(offset).is_some_and(|last| last.ordinal == store.ordinal)
            };
            for word in words_of(cell) {
                let last_byte = word.moved(i32::from(word.size) - 1).offset;
                let part = match (is_last(word.offset), is_last(last_byte)) {
                    (true, true) => word,
                    (true, false) => Cell::new(word.offset, 1),
                    (false, true) => Cell::new(last_byte, 1),
                    (false, false) => continue,
                };
                let is_wanted = !store.value.masked(mask_of(cell, part)).is_unfollowed()
                    && !free_stack.contains(&part.offset.into())
                    && (carried_loads.touches(part) || !written_before.touches(part));
                let origin = is_wanted.then(|| self.of_store(store, part, 0));
                // Saving a register and restoring it makes a loop too, but changes nothing.
                if origin
                    .as_ref()
                    .is_some_and(|it| it.is_state && u32::from(it.number) != part.unsigned(before))
                    && states.last() != Some(&cell)
                {
                    states.push(cell);
                }
                updates.push((part, origin));
            }
        }
        for (part, origin) in updates {
            let carried = &mut self.origins.carried;
            let word = usize::from(part.offset & !1);
            if part.size == 2 || carried[word].as_ref().is_some_and(|it| it.cell.size == 2) {
                carried[word..word + 2].fill(None);
            }
            carried[usize::from(part.offset)] = origin;
        }
        states.into_iter().for_each(|cell| *self.origins.state_cells.entry(cell).or_default() += 1);
    }
}
