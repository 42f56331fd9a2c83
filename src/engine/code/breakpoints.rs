//! The list of breakpoints.

use super::Trigger;
use crate::console::address::Address;
use crate::console::clock::MasterClock;
use crate::debug::provenance::Sought;
use crate::engine::Inspector;
use crate::symbols::Symbols;
use crate::symbols::code_map::SourceLine;
use crate::symbols::expression::Wanted;
use crate::symbols::locals::CallRegisters;
use crate::symbols::names::{Rewrite, file_name, suggestion};
use anyhow::{Result, anyhow, bail, ensure};

const MOST_BREAKPOINTS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BreakpointId(pub u32);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Breakpoint {
    pub trigger: Trigger,
    /// The user's words for the trigger, to be read again for the next build.
    pub typed: Option<String>,
    /// An expression, which may name locals. One that cannot be read counts as true.
    pub condition: String,
    /// Hits before this one, counted from 1, do not stop.
    pub from_hit: u64,
    /// If there is one, it is logged in place of stopping, with the values of its `{expressions}`.
    pub log: String,
    pub is_enabled: bool,
}

impl Breakpoint {
    pub fn new(trigger: Trigger) -> Self {
        let (condition, log) = Default::default();
        Self { trigger, typed: None, condition, log, from_hit: 0, is_enabled: true }
    }

    pub fn name(&self) -> String {
        self.typed.clone().unwrap_or_else(|| self.trigger.to_string())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct SetBreakpoint {
    pub id: BreakpointId,
    pub asked: Breakpoint,
    /// Empty unless it is in code.
    pub addresses: Vec<Address>,
    pub line: Option<SourceLine>,
    /// The times that it was reached with its condition true. A replay does not count again.
    pub hits: u64,
    pub(super) last_counted: MasterClock,
    /// When the first hit that stops came.
    pub(super) armed_at: Option<MasterClock>,
}

impl SetBreakpoint {
    /// Returns whether the hit stops.
    pub(super) fn hit(&mut self, now: MasterClock, counts: bool) -> bool {
        if counts && now > self.last_counted {
            (self.hits, self.last_counted) = (self.hits + 1, now);
            if self.hits >= self.asked.from_hit {
                self.armed_at = Some(self.armed_at.map_or(now, |then| then.min(now)));
            }
        }
        self.asked.from_hit <= 1 || self.armed_at.is_some_and(|then| then <= now)
    }
}

fn function_entries(symbols: &Symbols, name: &str) -> Result<Vec<Address>> {
    let whole = symbols.functions_named(name).filter(|found| found.rewrite != Rewrite::Fragment);
    let inlined = symbols.inlines.calls().iter().filter(|call| &*call.name == name);
    let entries: Vec<_> =
        whole.map(|function| function.start).chain(inlined.map(|call| call.start)).collect();
    let known = symbols.functions().iter().map(|function| &*function.name);
    ensure!(!entries.is_empty(), "there is no function `{name}`{}", suggestion(name, known));
    Ok(entries)
}

impl Inspector {
    pub fn breakpoints(&self) -> &[SetBreakpoint] {
        &self.code.breakpoints
    }

    pub fn add_breakpoint(&mut self, breakpoint: Breakpoint) -> Result<BreakpointId> {
        ensure!(
            self.code.breakpoints.len() < MOST_BREAKPOINTS,
            "there are {MOST_BREAKPOINTS} breakpoints already; remove some"
        );
        let id = BreakpointId(self.code.last_id.wrapping_add(1));
        let set = self.resolve(id, breakpoint)?;
        self.code.breakpoints.push(set);
        self.code.last_id = id.0;
        Ok(id)
    }

    /// Its hits count afresh, unless it is only switched on or off. After an error it is as it was.
    pub fn change_breakpoint(&mut self, id: BreakpointId, breakpoint: Breakpoint) -> Result<()> {
        let new = self.resolve(id, breakpoint)?;
        let Some(old) = self.code.breakpoints.iter_mut().find(|old| old.id == id) else {
            bail!("there is no breakpoint {}", id.0);
        };
        old.asked.is_enabled = new.asked.is_enabled;
        if old.asked != new.asked {
            *old = new;
        }
        Ok(())
    }

    pub fn remove_breakpoint(&mut self, id: BreakpointId) {
        self.code.breakpoints.retain(|breakpoint| breakpoint.id != id);
    }

    /// Play has left the old timeline here, so hits from here on are new.
    pub(in crate::engine) fn forget_later_hits(&mut self) {
        let now = self.console().now();
        for breakpoint in &mut self.code.breakpoints {
            breakpoint.last_counted = breakpoint.last_counted.min(now);
        }
    }

    fn resolve(&self, id: BreakpointId, mut asked: Breakpoint) -> Result<SetBreakpoint> {
        let (symbols, mut line) = (self.symbols(), None);
        let lines_per_frame = self.console().model().region.lines_per_frame();
        let addresses = match asked.trigger {
            Trigger::Address(address) | Trigger::Trap(address) => {
                ensure!(address.get() % 2 == 0, "{address} is odd, so no instruction starts there");
                vec![address]
            }
            Trigger::Function(ref name) => function_entries(symbols, name)?,
            Trigger::Line { ref path, line: wanted } => {
                ensure!(
                    !symbols.lines.rows().is_empty(),
                    "this ROM has no line numbers; build it with -g"
                );
                let files = self.game().sources_meant_by(path);
                ensure!(
                    !files.is_empty() || symbols.lines.files_like(path, |_| true).is_empty(),
                    "this ROM has lines only for another file called {}; build this one with -g, or give more of the other's path",
                    file_name(path)
                );
                let (found, addresses) =
                    symbols.lines.addresses_in(&files, wanted).ok_or_else(|| {
                        anyhow!("this ROM has no code from line {wanted} of {} on", file_name(path))
                    })?;
                let mut sources =
                    symbols.lines.rows_at(addresses[0]).iter().flat_map(|row| row.source);
                line = sources.find(|source| source.line == found && files.contains(&source.file));
                addresses
            }
            Trigger::Scanline(wanted) if wanted >= lines_per_frame => {
                bail!("this console's scanlines go from 0 to {}", lines_per_frame - 1)
            }
            Trigger::Interrupt(Some(level)) if !matches!(level, 2 | 4 | 6) => {
                bail!("the interrupts are of level 2 (external), 4 (horizontal) and 6 (vertical)")
            }
            Trigger::Watch(watchpoint) => {
                if let Sought::VdpRegister(number) = watchpoint.sought {
                    ensure!(number < 32, "the VDP's registers go from 0 to 23");
                    ensure!(watchpoint.writes, "a VDP register cannot be read; watch its writes");
                }
                Vec::new()
            }
            _ => Vec::new(),
        };
        asked.condition = asked.condition.trim().into();
        let locals = || {
            let (view, registers) = (self.session.player().view(), CallRegisters::default());
            addresses.first().map_or(Vec::new(), |&pc| {
                let inlined = super::Viewpoint::at_breakpoint(symbols, pc, line).inlined;
                symbols.locals.at(pc, inlined, &registers, &view)
            })
        };
        if !asked.condition.is_empty() {
            self.profile().scope.compile_among(&locals(), &asked.condition, Wanted::Number)?;
        }
        if !asked.log.is_empty() {
            super::log_points::compile(&asked.log, &self.profile().scope, &locals())?;
        }
        let last_counted = MasterClock(0);
        Ok(SetBreakpoint { id, asked, addresses, line, hits: 0, last_counted, armed_at: None })
    }
}
