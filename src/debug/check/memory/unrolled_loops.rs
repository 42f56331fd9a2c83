//! A short loop that walks off the end of an array, and that the compiler has unrolled.
//!
//! Each turn then has instructions of its own, with constant addresses, so the mistake can be read
//! from the code: one source line does the same to the last elements of an array and to the place
//! just past them. Without source lines that place could be the next statement's, and is let be.

use super::arrays::Array;
use super::{Context, verb};
use crate::console::address::Address;
use crate::debug::check::Rule;
use crate::symbols::Symbols;
use crate::symbols::flow::{Decoded, Use};
use crate::symbols::types::Kind;
use std::collections::{BTreeMap, HashMap};

/// So many elements, or all of a shorter array, must be treated alike before it counts as a loop.
const TURNS_SEEN: u32 = 3;

/// What one line does to each address that it names: the uses, their sizes, and the last instruction.
type UsesByAddress = BTreeMap<u32, (Vec<(Use, u32)>, Address)>;

struct Overrun {
    address: Address,
    is_write: bool,
    array: Array,
}

/// By the instruction that makes each.
#[derive(Default)]
pub(super) struct UnrolledOverruns(BTreeMap<Address, Overrun>);

fn uses_by_line(symbols: &Symbols, rom: &[u8]) -> Vec<UsesByAddress> {
    let mut lines: HashMap<_, UsesByAddress> = HashMap::new();
    for pair in symbols.lines.rows().windows(2) {
        let source = pair[0].source.filter(|it| !symbols.lines.file(it.file).in_library);
        let Some(source) = source else { continue };
        let decode = |at| Decoded::in_rom(rom, at).filter(|it| it.end() <= pair[1].address);
        for decoded in std::iter::successors(decode(pair[0].address), |it| decode(it.end())) {
            for operand in decoded.operands().filter(|it| it.parts.index.is_none()) {
                if let (Some(address), Use::Read | Use::Write | Use::Modify) =
                    (operand.named_address(), operand.used)
                {
                    let line = lines
                        .entry((source, symbols.inlines.innermost_at(decoded.address)))
                        .or_default();
                    let (uses, pc) = line.entry(address.without_mirror().get()).or_default();
                    uses.push((operand.used, operand.size.bytes()));
                    *pc = decoded.address;
                }
            }
        }
    }
    lines.into_values().collect()
}

/// Whether the line goes on from `last`, in an array's last element, to one element more.
fn overrun_after(last: u32, line: &UsesByAddress, symbols: &Symbols) -> Option<(Address, Overrun)> {
    let (variable, offset) = symbols.variable_at(Address::new(last))?;
    let Kind::Array { element, length } = *symbols.types.kind(variable.type_id?) else {
        return None;
    };
    let size = symbols.types.size(element);
    if length < 2 || offset.checked_div(size)? != length - 1 {
        return None;
    }
    let ((uses, last_pc), (stray_uses, pc)) = (line.get(&last)?, line.get(&(last + size))?);
    let is_alike =
        |back| line.get(&(last - back * size)).is_some_and(|it| it.0 == *uses && it.1 < *pc);
    let is_loop = stray_uses == uses && last_pc < pc && (1..TURNS_SEEN.min(length)).all(is_alike);
    // A line that goes on further is working through the next array too.
    (is_loop && !line.contains_key(&(last + 2 * size))).then(|| {
        let is_write = uses.iter().any(|(used, _)| *used != Use::Read);
        (
            *pc,
            Overrun {
                address: Address::new(last + size),
                is_write,
                array: Array::whole(variable, size),
            },
        )
    })
}

impl UnrolledOverruns {
    pub fn find(symbols: &Symbols, rom: &[u8]) -> Self {
        if !symbols.game_has_dwarf() {
            return Self::default();
        }
        let lines = uses_by_line(symbols, rom);
        let each = lines.iter().flat_map(|line| line.keys().map(move |&address| (address, line)));
        Self(each.filter_map(|(address, line)| overrun_after(address, line, symbols)).collect())
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn check(&self, context: &mut Context) {
        if let Some(Overrun { address, is_write, array }) = self.0.get(&context.reporter.pc) {
            context.report(Rule::ARRAY_OVERRUN, |_| {
                format!(
                    "a loop made {} {address}, past the end of {}",
                    verb(*is_write),
                    array.describe()
                )
            });
        }
    }
}
