//! Finding where a breakpoint lies in this build, and refusing one that can never be hit.

use super::{Breakpoint, BreakpointId, SetBreakpoint, Trigger, log_points};
use crate::console::address::Address;
use crate::console::clock::MasterClock;
use crate::debug::provenance::Storage;
use crate::debug::watchpoint::Watchpoint;
use crate::engine::Game;
use crate::inspector::Play;
use crate::inspector::m68k::Viewpoint;
use crate::symbols::Symbols;
use crate::symbols::code_map::SourceLine;
use crate::symbols::expression::{Wanted, hexadecimal};
use crate::symbols::locals::{CallRegisters, Local};
use crate::symbols::names::{Rewrite, file_name, suggestion};
use anyhow::{Result, anyhow, bail, ensure};

/// A command has five bits for a register's number, though the VDP has only 24 registers.
const VDP_REGISTER_NUMBERS: u8 = 32;

pub(super) fn resolve(
    id: BreakpointId,
    mut asked: Breakpoint,
    play: &Play,
) -> Result<SetBreakpoint> {
    asked.condition = asked.condition.trim().into();
    let (line, addresses) = locate(&asked.trigger, play)?;
    let last_counted = MasterClock(0);
    let set = SetBreakpoint { id, asked, addresses, line, hits: 0, last_counted, armed_at: None };
    let scope = &play.profile().scope;
    if !set.asked.condition.is_empty() {
        scope.compile_among(&set.locals(play), &set.asked.condition, Wanted::Number)?;
    }
    if !set.asked.log.is_empty() {
        log_points::compile(&set.asked.log, scope, &set.locals(play))?;
    }
    Ok(set)
}

impl SetBreakpoint {
    /// Those that its condition and its log may name, without their values.
    pub(in crate::inspector) fn locals(&self, play: &Play) -> Vec<Local> {
        let Some(&pc) = self.addresses.first() else { return Vec::new() };
        let inlined = Viewpoint::at_breakpoint(play.symbols(), pc, self.line).inlined;
        play.symbols().locals_at(pc, inlined, &CallRegisters::default(), &play.machine())
    }
}

impl Trigger {
    /// Where in the code it would stop, or the first of several such places.
    pub fn first_place(&self, play: &Play) -> Result<(Option<SourceLine>, Address)> {
        let (line, addresses) = locate(self, play)?;
        ensure!(
            !addresses.is_empty(),
            "`{self}` is no place in the code; name a function, FILE:LINE or an address"
        );
        Ok((line, addresses[0]))
    }
}

/// The source line and the instructions that a trigger stands for, if it is in code.
fn locate(trigger: &Trigger, play: &Play) -> Result<(Option<SourceLine>, Vec<Address>)> {
    let lines_per_frame = play.console().model().region.lines_per_frame();
    let addresses = match *trigger {
        Trigger::Address(address) if address.on_z80_side().is_some() => vec![address],
        Trigger::Address(address) | Trigger::Trap(address) => {
            ensure!(address.get() % 2 == 0, "{address} is odd, so no instruction starts there");
            vec![address]
        }
        Trigger::Function(ref name) => function_entries(play.symbols(), name)?,
        Trigger::Line { ref path, line } => return first_line_with_code(play.game(), path, line),
        Trigger::Scanline(wanted) if wanted >= lines_per_frame => {
            bail!("this console's scanlines go from 0 to {}", lines_per_frame - 1)
        }
        Trigger::Interrupt(Some(level)) if !matches!(level, 2 | 4 | 6) => {
            bail!("the interrupts are of level 2 (external), 4 (horizontal) and 6 (vertical)")
        }
        Trigger::Watch(Watchpoint { storage: Storage::VdpRegister(number), writes, .. }) => {
            ensure!(number < VDP_REGISTER_NUMBERS, "the VDP's registers go from 0 to 23");
            ensure!(writes, "a VDP register cannot be read; watch its writes");
            Vec::new()
        }
        Trigger::Watch(Watchpoint { storage: Storage::Sound(_), writes, .. }) => {
            ensure!(writes, "a sound register cannot be read; watch its writes");
            Vec::new()
        }
        _ => Vec::new(),
    };
    Ok((None, addresses))
}

fn first_line_with_code(
    game: &Game,
    path: &str,
    wanted: u32,
) -> Result<(Option<SourceLine>, Vec<Address>)> {
    let lines = &game.symbols.lines;
    ensure!(!lines.rows().is_empty(), "this ROM has no line numbers; build it with -g");
    let files = game.sources_meant_by(path);
    ensure!(
        !files.is_empty() || lines.files_like(path, |_| true).is_empty(),
        "this ROM has lines only for another file called {}; build this one with -g, or give more of the other's path",
        file_name(path)
    );
    let no_code = || anyhow!("this ROM has no code from line {wanted} of {} on", file_name(path));
    if let Some(&file) = files.iter().find(|file| game.symbols.scripts.files.contains(file)) {
        let found = game.symbols.script_line_from(SourceLine { file, line: wanted });
        return found.map(|(line, addresses)| (Some(line), addresses)).ok_or_else(no_code);
    }
    let (found, addresses) = lines.addresses_in(&files, wanted).ok_or_else(no_code)?;
    let mut sources = lines.rows_at(addresses[0]).iter().flat_map(|row| row.source);
    let line = sources.find(|source| source.line == found && files.contains(&source.file));
    Ok((line, addresses))
}

fn function_entries(symbols: &Symbols, name: &str) -> Result<Vec<Address>> {
    let whole = symbols.functions_named(name).filter(|found| found.rewrite != Rewrite::Fragment);
    let inlined = symbols.inlines.calls().iter().filter(|call| &*call.name == name);
    let sharers = symbols.scripts.sharers.iter().filter(|sharer| &*sharer.name == name);
    let entries: Vec<_> = (whole.map(|function| function.start))
        .chain(inlined.map(|call| call.start))
        .chain(sharers.map(|sharer| sharer.code[0].start))
        .collect();
    let known = symbols.functions().iter().map(|function| &*function.name);
    if entries.is_empty() {
        let advice = hexadecimal::advice(name).map(|advice| format!("; {advice}"));
        let near = Some(suggestion(name, known)).filter(|near| !near.is_empty());
        bail!("there is no function `{name}`{}", near.or(advice).unwrap_or_default());
    }
    Ok(entries)
}
