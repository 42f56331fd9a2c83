//! The Z80 against SingleStepTests/z80: registers, memory, the cycle count, and each bus access at
//! its cycle.

use megascope::internals::{Aftermath, Z80, Z80Bus};
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Deserialize)]
struct Case {
    name: String,
    initial: State,
    #[serde(rename = "final")]
    expected: State,
    /// The address, data and control pins in each T-state.
    cycles: Vec<(Option<u16>, Option<u8>, String)>,
    #[serde(default)]
    ports: Vec<(u16, u8, String)>,
}

#[derive(Deserialize)]
struct State {
    ram: Vec<(u16, u8)>,
    #[serde(flatten)]
    registers: BTreeMap<String, u16>,
}

#[derive(Debug, PartialEq)]
struct Access<'a> {
    cycle: usize,
    pins: &'a str,
    address: Option<u16>,
    data: Option<u8>,
}

struct RecordingBus {
    memory: BTreeMap<u16, u8>,
    port_value: u8,
    cycle: usize,
    accesses: Vec<Access<'static>>,
}

impl RecordingBus {
    /// The vectors show a memory access in its second T-state, and a port access in its third.
    fn record(&mut self, pins: &'static str, length: usize, address: u16, data: u8) -> u8 {
        self.cycle += length;
        let cycle = self.cycle - 2;
        self.accesses.push(Access { cycle, pins, address: Some(address), data: Some(data) });
        data
    }
}

impl Z80Bus for &mut RecordingBus {
    fn fetch_opcode(&mut self, address: u16) -> u8 {
        let opcode = self.read(address);
        self.idle(1);
        opcode
    }

    fn read(&mut self, address: u16) -> u8 {
        self.record("r-m-", 3, address, self.memory.get(&address).copied().unwrap_or(0))
    }

    fn write(&mut self, address: u16, value: u8) {
        self.memory.insert(address, value);
        self.record("-wm-", 3, address, value);
    }

    fn input(&mut self, port: u16) -> u8 {
        self.record("r--i", 4, port, self.port_value)
    }

    fn output(&mut self, port: u16, value: u8) {
        self.record("-w-i", 4, port, value);
    }

    fn idle(&mut self, t_states: u32) {
        self.cycle += t_states as usize;
    }

    fn interrupt_requested(&self) -> bool {
        false
    }
}

fn load(registers: &BTreeMap<String, u16>) -> Z80 {
    let word = |name: &str| registers[name];
    let byte = |name| word(name) as u8;
    let pair = |high, low| word(high) << 8 | word(low);
    let mut cpu = Z80::default();
    cpu.a = byte("a");
    cpu.f = byte("f");
    cpu.i = byte("i");
    cpu.interrupt_mode = byte("im");
    cpu.bc = pair("b", "c");
    cpu.de = pair("d", "e");
    cpu.hl = pair("h", "l");
    cpu.ix = word("ix");
    cpu.iy = word("iy");
    cpu.sp = word("sp");
    cpu.pc = word("pc");
    cpu.alternate_af = word("af_");
    cpu.alternate_bc = word("bc_");
    cpu.alternate_de = word("de_");
    cpu.alternate_hl = word("hl_");
    cpu.wz = word("wz");
    cpu.iff1 = word("iff1") != 0;
    cpu.iff2 = word("iff2") != 0;
    cpu.set_r(byte("r"));
    // `ei` and `p` only matter to an interrupt, and the vectors have none.
    if word("q") != 0 {
        cpu.aftermath = Aftermath::WroteFlags;
    }
    cpu
}

/// The latches `q`, `p` and `ei`, as the vectors give them.
fn latches(cpu: &Z80) -> [u16; 3] {
    match cpu.aftermath {
        Aftermath::WroteFlags => [cpu.f.into(), 0, 0],
        Aftermath::CopiedInterruptEnable => [cpu.f.into(), 1, 0],
        Aftermath::EnabledInterrupts => [0, 0, 1],
        _ => [0; 3],
    }
}

fn expected_accesses(case: &Case) -> Vec<Access<'_>> {
    let active = case.cycles.iter().enumerate().filter(|(_, (_, _, pins))| pins != "----");
    active
        .map(|(cycle, (address, data, pins))| {
            // What is read appears on the pins one T-state later.
            let data = if pins.starts_with('r') { case.cycles[cycle + 1].1 } else { *data };
            Access { cycle, pins, address: *address, data }
        })
        .collect()
}

fn compare<T: PartialEq + std::fmt::Debug>(what: &str, ours: T, theirs: T) -> Result<(), String> {
    if ours == theirs { Ok(()) } else { Err(format!("{what}: {ours:X?}, expected {theirs:X?}")) }
}

fn run(case: &Case) -> Result<(), String> {
    let mut cpu = load(&case.initial.registers);
    let mut bus = RecordingBus {
        memory: case.initial.ram.iter().copied().collect(),
        port_value: case.ports.first().map_or(0, |port| port.1),
        cycle: 0,
        accesses: Vec::new(),
    };
    cpu.step(&mut bus);

    let registers = &case.expected.registers;
    compare("q, p and ei", latches(&cpu), ["q", "p", "ei"].map(|name| registers[name]))?;
    let mut expected = load(registers);
    expected.aftermath = cpu.aftermath;
    cpu.set_r(cpu.r());
    compare("registers", cpu, expected)?;
    compare("memory", bus.memory, case.expected.ram.iter().copied().collect())?;
    compare("cycles", bus.cycle, case.cycles.len())?;
    compare("accesses", bus.accesses, expected_accesses(case))
}

pub fn run_all() -> Result<(), libtest_mimic::Failed> {
    crate::run_folder("z80", ".json", |path| {
        let cases: Vec<Case> = serde_json::from_slice(&std::fs::read(path).unwrap())
            .unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        cases
            .iter()
            .map(|case| run(case).map_err(|difference| format!("{}: {difference}", case.name)))
            .collect()
    })
}
