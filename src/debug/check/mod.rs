//! Will it run on a console? A watcher that finds what emulators forgive and hardware does not.

mod definedness;
mod header;
mod picture;
mod propagation;
mod rules;
mod site;
mod sound;
mod split_command;
mod stack;
mod video;

pub(crate) use rules::{Rule, Severity};

use super::Moment;
use super::player::Watcher;
use super::tracker::Events;
use super::tracker::calls::Call;
use crate::console::Console;
use crate::console::address::Address;
use crate::console::cartridge::Save;
use crate::console::clock::MasterClock;
use crate::console::m68k::Vector;
use crate::console::observer::{Access, Event, Flow, Step, Watch};
use crate::symbols::Symbols;
use indexmap::IndexMap;
use site::{CallChain, Site};
use std::sync::Arc;

/// A crashed game can break a rule at every address. Past this, one finding counts the rest.
const MOST_PLACES_PER_RULE: usize = 20;
const SAVE_AREA: std::ops::Range<u32> = 0x20_0000..0x40_0000;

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

/// Where the checks of one step report.
struct Scene<'a> {
    breaches: &'a mut Breaches,
    console: &'a Console,
    symbols: &'a Symbols,
    pc: Address,
    chain: &'a CallChain,
    /// The event at hand comes of a write by the Z80, and not of the instruction at `pc`.
    by_z80: bool,
}

impl Scene<'_> {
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
    /// The stack pointer and the program counter that the ROM's first two vectors give.
    start: [Address; 2],
    /// The calls before the next step.
    chain: CallChain,
    /// Where the last step that it saw ended.
    seen_until: MasterClock,
}

impl Checker {
    /// Unless the console has not run yet, all of RAM counts as written.
    pub fn new(console: &Console, symbols: Arc<Symbols>, is_at_power_on: bool) -> Self {
        let mut breaches = Breaches::default();
        header::check(&mut Scene {
            breaches: &mut breaches,
            console,
            symbols: &symbols,
            pc: Address::default(),
            chain: &CallChain::default(),
            by_z80: false,
        });
        let vectors = console.rom().bytes().as_chunks().0;
        let vector = |number: usize| vectors.get(number).copied().map(u32::from_be_bytes);
        let (first_stack, first_instruction) = (vector(0), vector(1));
        Self {
            breaches,
            start: [first_stack, first_instruction].map(|it| Address::new(it.unwrap_or(0))),
            definedness: definedness::Definedness::new(console, is_at_power_on),
            stack: stack::StackCheck::new(console, &symbols, first_stack),
            video: video::VideoCheck::default(),
            sound: sound::SoundCheck::default(),
            chain: CallChain::default(),
            seen_until: console.now(),
            symbols,
        }
    }

    /// Whether the game starts over with this instruction. SGDK's soft reset enters past the reset
    /// vector, but like any start-up it masks the interrupts and takes the first stack again.
    #[inline(always)]
    fn is_restart(&self, pc: Address, opcode: u16, console: &Console) -> bool {
        let ([first_stack, first_instruction], registers) = (self.start, console.registers());
        pc == first_instruction
            || stack::loads_stack_pointer(opcode)
                && Address::new(registers.stack_pointer()) == first_stack
                && registers.interrupt_mask() == 7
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
            *self = Self { breaches, ..Self::new(console, self.symbols.clone(), false) };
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
        if opcode.is_some_and(|opcode| self.is_restart(pc, opcode, console)) {
            self.stack.forget_data(console);
            self.video.picture = picture::PictureWatch::default();
        }
        let mut scene = Scene {
            breaches: &mut self.breaches,
            console,
            symbols: &self.symbols,
            pc,
            chain: &self.chain,
            by_z80: false,
        };
        self.definedness.stepped(opcode, events, &mut scene);
        self.stack.stepped(opcode, events, &mut scene);
        for (_, event) in events {
            check_processor(event, opcode, &mut scene);
            self.video.saw(event, &mut scene);
            self.sound.saw(event, &mut scene);
            scene.by_z80 = matches!(event, Event::Z80Write(..));
        }
        self.video.stepped(step, &mut scene);
        self.chain.follow(calls);
        self.seen_until = console.now();
        if self.breaches.paused_by.is_some() { Flow::Stop } else { Flow::Continue }
    }

    fn may_skip_polling(&self) -> bool {
        true
    }
}

#[inline(always)]
fn check_processor(event: &Event, opcode: Option<u16>, scene: &mut Scene) {
    match *event {
        Event::OddAccess { address, is_write } => {
            let (verb, name) = (if is_write { "write" } else { "read" }, scene.name(address));
            scene
                .report(Rule::ADDRESS_ERROR, || format!("a word {verb} at the odd address {name}"));
        }
        Event::Exception(Vector::ILLEGAL_INSTRUCTION | Vector::LINE_A | Vector::LINE_F) => {
            scene.report(Rule::ILLEGAL_INSTRUCTION, || {
                format!("0x{:04X} is no instruction", opcode.unwrap_or(0))
            });
        }
        Event::Exception(Vector::PRIVILEGE_VIOLATION) => {
            scene.report(Rule::ILLEGAL_INSTRUCTION, || {
                format!(
                    "0x{:04X} is for supervisor mode, and this is user mode",
                    opcode.unwrap_or(0)
                )
            });
        }
        Event::Exception(Vector::DIVISION_BY_ZERO) => {
            scene.report(Rule::DIVISION_BY_ZERO, || "the divisor is 0".into())
        }
        Event::Unanswered(address) if !video::explains_lock_up(address, scene) => {
            scene.report(Rule::LOCK_UP, || format!("nothing answers at {address}"));
        }
        Event::Write(Access { address, .. }, _) if address.get() < SAVE_AREA.end => {
            check_cartridge_write(address, scene)
        }
        _ => {}
    }
}

fn check_cartridge_write(address: Address, scene: &mut Scene) {
    let rom = scene.console.rom();
    let (is_declared, is_save) = match rom.header().save {
        Save::None => (false, address.get() as usize >= rom.bytes().len()),
        Save::Ram(layout) => {
            (layout.declared && (layout.start & !1..=layout.end | 1).contains(&address.get()), true)
        }
        Save::Eeprom { .. } => (true, true),
    };
    if !is_save || !SAVE_AREA.contains(&address.get()) {
        let name = scene.name(address);
        scene.report(Rule::ROM_WRITE, || format!("a write to ROM, at {name}"));
    } else if !is_declared {
        scene.report(Rule::SAVE_RAM_UNDECLARED, || {
            format!("a write to save RAM at {address}, which the header lacks")
        });
    }
}
