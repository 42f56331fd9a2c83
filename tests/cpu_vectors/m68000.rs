//! The 68000 against SingleStepTests/m68000: registers, the prefetch queue, memory, the cycle
//! count, and each bus access at its cycle. No case is set aside.

use megascope::internals::{Activity, Decoder, FunctionCode, M68k, M68kBus, Registers};
use std::collections::BTreeMap;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Write,
    Read,
    RefusedRead,
    RefusedWrite,
}

#[derive(Debug, PartialEq)]
struct Access {
    cycle: u32,
    kind: Kind,
    function_code: u8,
    address: u32,
    /// Which halves of the data bus are strobed, and what they carry. A refused access has none.
    lanes: u16,
    data: u16,
}

#[derive(Debug, PartialEq)]
struct State {
    general: Vec<u32>,
    stack_pointers: [u32; 2],
    status: u16,
    pc: u32,
    queue: [u16; 2],
    memory: BTreeMap<u32, u16>,
}

struct Case {
    name: String,
    initial: State,
    expected: State,
    cycles: u32,
    accesses: Vec<Access>,
}

/// Reads the upstream `.json.bin` format: little-endian records behind a length and a magic number.
struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn take(&mut self, count: usize) -> &[u8] {
        self.0.split_off(..count).expect("the vector file is cut short")
    }

    fn number(&mut self, bytes: usize) -> u32 {
        self.take(bytes).iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte))
    }

    fn open_record(&mut self, magic: u32) {
        self.number(4);
        assert_eq!(self.number(4), magic, "the vector file is in another format");
    }

    fn state(&mut self) -> State {
        self.open_record(0x0123_4567);
        State {
            general: (0..15).map(|_| self.number(4)).collect(),
            stack_pointers: [self.number(4), self.number(4)],
            status: self.number(4) as u16,
            // The vectors give the address of the next prefetch.
            pc: self.number(4).wrapping_sub(4),
            queue: [self.number(4) as u16, self.number(4) as u16],
            memory: (0..self.number(4)).map(|_| (self.number(4), self.number(2) as u16)).collect(),
        }
    }

    fn case(&mut self) -> Case {
        self.open_record(0xABC1_2367);
        self.open_record(0x89AB_CDEF);
        let length = self.number(4) as usize;
        let name = String::from_utf8_lossy(self.take(length)).into_owned();
        let initial = self.state();
        let expected = self.state();
        self.open_record(0x4567_89AB);
        let cycles = self.number(4);
        let mut cycle = 0;
        let mut accesses = Vec::new();
        for _ in 0..self.number(4) {
            let tag = self.number(1);
            let length = self.number(4);
            if tag != 0 {
                let [function_code, address, data, upper, lower] = [0; 5].map(|_| self.number(4));
                let strobed = (upper * 0xFF00 + lower * 0xFF) as u16;
                let (kind, lanes) = match tag {
                    1 => (Kind::Write, strobed),
                    2 => (Kind::Read, strobed),
                    4 => (Kind::RefusedRead, 0),
                    5 => (Kind::RefusedWrite, 0),
                    _ => panic!("{name}: unknown kind of bus cycle, {tag}"),
                };
                let function_code = function_code as u8;
                let data = data as u16 & lanes;
                accesses.push(Access { cycle, kind, function_code, address, lanes, data });
            }
            cycle += length;
        }
        Case { name, initial, expected, cycles, accesses }
    }
}

#[derive(Default)]
struct RecordingBus {
    memory: BTreeMap<u32, u16>,
    cycle: u32,
    accesses: Vec<Access>,
}

impl RecordingBus {
    fn access(
        &mut self,
        kind: Kind,
        address: u32,
        code: FunctionCode,
        lanes: u16,
        value: u16,
    ) -> u16 {
        let address = address & 0xFF_FFFE;
        let mut word = self.memory.get(&address).copied().unwrap_or(0);
        if kind == Kind::Write {
            word = word & !lanes | value & lanes;
            self.memory.insert(address, word);
        }
        let cycle = self.cycle;
        let function_code = code.0;
        let data = word & lanes;
        self.accesses.push(Access { cycle, kind, function_code, address, lanes, data });
        self.cycle += 4;
        data
    }
}

fn lane_of(address: u32) -> u16 {
    if address & 1 == 0 { 0xFF00 } else { 0x00FF }
}

impl M68kBus for RecordingBus {
    fn fetch(&mut self, address: u32, code: FunctionCode, floating: u16) -> u16 {
        self.read_word(address, code, floating)
    }

    fn read_word(&mut self, address: u32, code: FunctionCode, _: u16) -> u16 {
        self.access(Kind::Read, address, code, 0xFFFF, 0)
    }

    fn read_byte(&mut self, address: u32, code: FunctionCode, _: u16) -> u8 {
        self.access(Kind::Read, address, code, lane_of(address), 0).to_be_bytes()
            [address as usize & 1]
    }

    fn write_word(&mut self, address: u32, code: FunctionCode, value: u16) {
        self.access(Kind::Write, address, code, 0xFFFF, value);
    }

    fn write_byte(&mut self, address: u32, code: FunctionCode, value: u8) {
        self.access(Kind::Write, address, code, lane_of(address), u16::from(value) * 0x101);
    }

    fn idle(&mut self, cycles: u32) {
        self.cycle += cycles;
    }

    fn refuse_odd_access(&mut self, address: u32, code: FunctionCode, is_write: bool) -> bool {
        let kind = if is_write { Kind::RefusedWrite } else { Kind::RefusedRead };
        self.access(kind, address, code, 0, 0);
        true
    }
}

fn run_case(case: Case, decoder: &Decoder<RecordingBus>) -> Result<(), String> {
    let Case { name, initial, expected, cycles, accesses } = case;
    let mut registers = Registers::default();
    registers.general[..15].copy_from_slice(&initial.general);
    registers.set_status(initial.status);
    registers.set_stack_pointers(initial.stack_pointers);
    registers.set_pc(initial.pc, initial.queue);
    let bus = RecordingBus { memory: initial.memory, ..RecordingBus::default() };
    let mut cpu = M68k { registers, bus };
    cpu.execute(decoder);

    let M68k { registers, bus } = cpu;
    // A stopped CPU's program counter is past the STOP, where the vectors' has not moved yet.
    let stop_length = if registers.activity() == Activity::Stopped { 4 } else { 0 };
    let actual = State {
        general: registers.general[..15].to_vec(),
        stack_pointers: registers.stack_pointers(),
        status: registers.status(),
        pc: registers.pc().wrapping_sub(stop_length),
        queue: registers.prefetch_queue(),
        memory: bus.memory,
    };
    if (bus.cycle, &bus.accesses) != (cycles, &accesses) {
        let same = bus.accesses.iter().zip(&accesses).take_while(|(a, b)| a == b).count();
        let ours = bus.accesses.get(same);
        let theirs = accesses.get(same);
        let took = bus.cycle;
        return Err(format!(
            "{name}: {took} cycles for {cycles}; access {same} is {ours:X?} for {theirs:X?}"
        ));
    }
    if actual != expected {
        return Err(format!("{name}:\n  got {actual:X?}\n  for {expected:X?}"));
    }
    Ok(())
}

fn run_file(path: &Path, decoder: &Decoder<RecordingBus>) -> Vec<Result<(), String>> {
    let bytes = std::fs::read(path).unwrap();
    let mut reader = Reader(&bytes);
    assert_eq!(reader.number(4), 0x1A3F_5D71, "{} is no vector file", path.display());
    (0..reader.number(4)).map(|_| run_case(reader.case(), decoder)).collect()
}

pub fn run_all() -> Result<(), libtest_mimic::Failed> {
    let decoder = Decoder::default();
    crate::run_folder("m68000", ".json.bin", |path| run_file(path, &decoder))
}
