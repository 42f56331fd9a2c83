//! Will it run on a console? A watcher that finds what emulators forgive and hardware does not.

mod definedness;
mod header;
mod memory;
mod packed;
mod picture;
mod rules;
mod site;
mod sound;
mod split_command;
mod stack;
mod video;

pub(crate) use memory::{Knowledge, facts, inlined_library_calls};
pub(crate) use packed::PackedChecker;
pub(crate) use rules::{Rule, RuleText, Severity};

use super::Moment;
use super::player::Watcher;
use super::tracker::Events;
use super::tracker::calls::Call;
use crate::console::Console;
use crate::console::address::Address;
use crate::console::cartridge::Save;
use crate::console::clock::MasterClock;
use crate::console::m68k::Vector;
use crate::console::m68k::instruction::Instruction;
use crate::console::observer::{Access, Event, Flow, Step, Watch};
use crate::symbols::Symbols;
use indexmap::IndexMap;
use site::CallChain;
pub(crate) use site::Site;
use std::sync::Arc;

/// A crashed game can break a rule at every address. Past this, one finding counts the rest.
const MOST_PLACES_PER_RULE: usize = 20;
const SAVE_AREA: std::ops::Range<u32> = 0x20_0000..0x40_0000;
/// The interrupt mask that lets none through.
const ALL_INTERRUPTS_MASKED: u8 = 7;

/// In the mirror of work RAM that programs usually name.
fn address_in_ram(offset: u32) -> Address {
    Address::new(0xFF_0000 + offset)
}

/// The breaches of one rule at one instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Breach {
    pub rule: Rule,
    /// What happened the first time, as are the time and place.
    pub detail: String,
    pub count: u64,
    pub moment: Moment,
    pub scanline: u16,
    /// `None` for the header's and the Z80's.
    pub site: Option<Site>,
}

#[derive(Default)]
pub(crate) struct Breaches {
    found: IndexMap<(&'static str, Option<Address>), Breach>,
    /// A breach of one of these asks for a stop.
    pub pausing: Vec<Rule>,
    /// The one that asked.
    pub paused_by: Option<Rule>,
}

/// Takes the reports of one step's checks, and knows the time and place to put on them.
struct Reporter<'a> {
    breaches: &'a mut Breaches,
    console: &'a Console,
    symbols: &'a Symbols,
    pc: Address,
    chain: &'a CallChain,
    /// The event at hand comes of a write by the Z80, and not of the instruction at `pc`.
    by_z80: bool,
}

impl Reporter<'_> {
    fn site(&self) -> Site {
        Site { pc: self.pc, chain: self.chain.clone() }
    }

    #[cold]
    fn report_at(&mut self, rule: Rule, site: Option<Site>, detail: impl FnOnce() -> String) {
        let pc = site.as_ref().map(|site| site.pc);
        let Breaches { found, pausing, paused_by } = self.breaches;
        if pausing.contains(&rule) {
            *paused_by = Some(rule);
        }
        if let Some(breach) = found.get_mut(&(rule.name(), pc)) {
            breach.count += 1;
        } else if let Some(last) =
            found.values_mut().filter(|breach| breach.rule == rule).nth(MOST_PLACES_PER_RULE - 1)
        {
            last.count += 1;
        } else {
            let moment = Moment { frame: self.console.frame(), clock: self.console.now() };
            let scanline = self.console.scanline();
            found.insert(
                (rule.name(), pc),
                Breach { rule, detail: detail(), count: 1, moment, scanline, site },
            );
        }
    }

    fn report(&mut self, rule: Rule, detail: impl FnOnce() -> String) {
        if self.by_z80 {
            self.report_at(rule, None, || format!("from the Z80, {}", detail()));
        } else {
            self.report_at(rule, Some(self.site()), detail);
        }
    }

    fn name(&self, address: Address) -> String {
        let variable = self.symbols.variable_at(address).and(self.symbols.describe(address));
        variable.map_or(address.to_string(), |name| format!("`{name}` at {address}"))
    }
}

pub(crate) struct Checker {
    pub breaches: Breaches,
    symbols: Arc<Symbols>,
    definedness: definedness::Definedness,
    stack: stack::StackCheck,
    video: video::VideoCheck,
    sound: sound::SoundCheck,
    memory: memory::MemoryRules,
    /// The stack pointer and the program counter that the ROM's first two vectors give.
    first_stack: Address,
    first_instruction: Address,
    /// The calls before the next step.
    chain: CallChain,
    /// Where the last step that it saw ended.
    seen_until: MasterClock,
}

impl Checker {
    /// Unless the console has not run yet, all of RAM counts as written.
    pub fn new(
        console: &Console,
        symbols: Arc<Symbols>,
        knowledge: Arc<Knowledge>,
        is_at_power_on: bool,
    ) -> Self {
        let mut breaches = Breaches::default();
        header::check(&mut Reporter {
            breaches: &mut breaches,
            console,
            symbols: &symbols,
            pc: Address::default(),
            chain: &CallChain::default(),
            by_z80: false,
        });
        let vectors = console.rom().bytes().as_chunks().0;
        let vector = |number: usize| vectors.get(number).copied().map(u32::from_be_bytes);
        let first_stack = vector(0);
        Self {
            breaches,
            first_stack: Address::new(first_stack.unwrap_or(0)),
            first_instruction: Address::new(vector(1).unwrap_or(0)),
            definedness: definedness::Definedness::new(console, is_at_power_on),
            stack: stack::StackCheck::new(console, &symbols, first_stack),
            video: video::VideoCheck::default(),
            sound: sound::SoundCheck::default(),
            memory: memory::MemoryRules::new(console, knowledge, is_at_power_on),
            chain: CallChain::default(),
            seen_until: console.now(),
            symbols,
        }
    }

    /// Whether the game starts over with this instruction. SGDK's soft reset enters past the reset
    /// vector, but like any start-up it masks the interrupts and takes the first stack again.
    #[inline(always)]
    fn is_restart(&self, pc: Address, instruction: &Instruction, console: &Console) -> bool {
        let registers = console.registers();
        pc == self.first_instruction
            || stack::loads_stack_pointer(instruction)
                && Address::new(registers.stack_pointer()) == self.first_stack
                && registers.interrupt_mask() == ALL_INTERRUPTS_MASKED
    }

    /// In order of first occurrence.
    pub fn found(&self) -> impl Iterator<Item = &Breach> {
        self.breaches.found.values()
    }

    /// To be called as a frame ends in which the game waited for it.
    pub fn game_waited(&mut self, console: &Console) {
        self.video.picture.game_waited(&console.hardware().vdp);
    }

    /// To be called before each run. After a jump in time, it keeps its findings and nothing else.
    pub fn resume(&mut self, console: &Console, calls: &[Call]) {
        if console.now() != self.seen_until {
            let breaches = std::mem::take(&mut self.breaches);
            let known = self.memory.knowledge();
            *self = Self { breaches, ..Self::new(console, self.symbols.clone(), known, false) };
        }
        self.chain.follow(calls);
    }
}

impl Watcher for Checker {
    fn watch(&self) -> Watch {
        Watch { reads: true, writes: true }
    }

    fn stepped(&mut self, step: Step, events: Events, console: &Console, calls: &[Call]) -> Flow {
        let (pc, opcode) = match step {
            Step::Instruction { pc, opcode } => (pc, Some(opcode)),
            Step::Interrupt { from, .. } => (from, None),
            _ => (Address::new(console.registers().pc()), None),
        };
        let instruction = opcode.map(Instruction::of);
        if instruction.is_some_and(|it| self.is_restart(pc, it, console)) {
            self.stack.forget_data(console);
            self.memory.forget_heap();
            self.video.picture = picture::PictureWatch::default();
        }
        let mut reporter = Reporter {
            breaches: &mut self.breaches,
            console,
            symbols: &self.symbols,
            pc,
            chain: &self.chain,
            by_z80: false,
        };
        self.definedness.stepped(instruction, events, &mut reporter);
        self.stack.stepped(instruction, events, &mut reporter);
        self.memory.stepped(step, events, calls, &mut reporter);
        for (_, event) in events {
            if !event.is_access_to_work_ram() {
                check_processor(event, opcode, &mut reporter);
                self.video.saw(event, &mut reporter);
                self.sound.saw(event, &mut reporter);
            }
            reporter.by_z80 = matches!(event, Event::Z80Write(..));
        }
        self.video.stepped(step, instruction, &mut reporter);
        self.chain.follow(calls);
        self.seen_until = console.now();
        if self.breaches.paused_by.is_some() { Flow::Stop } else { Flow::Continue }
    }

    fn may_skip_polling(&self) -> bool {
        true
    }
}

#[inline(always)]
fn check_processor(event: &Event, opcode: Option<u16>, reporter: &mut Reporter) {
    match *event {
        Event::OddAccess { address, is_write } => {
            let verb = if is_write { "write" } else { "read" };
            let name = reporter.name(address);
            reporter
                .report(Rule::ADDRESS_ERROR, || format!("a word {verb} at the odd address {name}"));
        }
        Event::Exception(Vector::ILLEGAL_INSTRUCTION | Vector::LINE_A | Vector::LINE_F) => {
            reporter.report(Rule::ILLEGAL_INSTRUCTION, || {
                format!("0x{:04X} is no instruction", opcode.unwrap_or(0))
            });
        }
        Event::Exception(Vector::PRIVILEGE_VIOLATION) => {
            reporter.report(Rule::ILLEGAL_INSTRUCTION, || {
                format!(
                    "0x{:04X} is for supervisor mode, and this is user mode",
                    opcode.unwrap_or(0)
                )
            });
        }
        Event::Exception(Vector::DIVISION_BY_ZERO) => {
            reporter.report(Rule::DIVISION_BY_ZERO, || "the divisor is 0".into())
        }
        Event::Unanswered(address) if !video::explains_lock_up(address, reporter) => {
            reporter.report(Rule::LOCK_UP, || format!("nothing answers at {address}"));
        }
        Event::Z80Unanswered { address, is_write } => {
            let access = if is_write { "write to" } else { "read of" };
            reporter.report_at(Rule::LOCK_UP, None, || {
                format!("nothing answers the Z80's {access} {address}, so it keeps the 68000's bus")
            });
        }
        Event::Write(Access { address, .. }, _) if address.get() < SAVE_AREA.end => {
            check_cartridge_write(address, reporter)
        }
        _ => {}
    }
}

fn check_cartridge_write(address: Address, reporter: &mut Reporter) {
    if reporter.console.cartridge().takes_commands_at(address.get()) {
        return;
    }
    let rom = reporter.console.rom();
    let save = &rom.header().save;
    // A game whose header declares nothing may still expect save RAM beyond its ROM.
    let is_save = !matches!(save, Save::None) || address.get() as usize >= rom.bytes().len();
    let is_declared = match save {
        Save::None => false,
        Save::Ram(layout) => {
            let whole_words = layout.start & !1..=layout.end | 1;
            layout.declared && whole_words.contains(&address.get())
        }
        Save::Eeprom { .. } => true,
    };
    if !is_save || !SAVE_AREA.contains(&address.get()) {
        let name = reporter.name(address);
        reporter.report(Rule::ROM_WRITE, || format!("a write to ROM, at {name}"));
    } else if !is_declared {
        reporter.report(Rule::SAVE_RAM_UNDECLARED, || {
            format!("a write to save RAM at {address}, which the header lacks")
        });
    }
}
