//! The Z80's instructions in Zilog's syntax, with the undocumented ones.

use super::Disassembled;

pub(crate) const LONGEST_INSTRUCTION: u32 = 4;

const REGISTERS: [&str; 8] = ["b", "c", "d", "e", "h", "l", "(hl)", "a"];
const MEMORY: usize = 6;
const CONDITIONS: [&str; 8] = ["nz", "z", "nc", "c", "po", "pe", "p", "m"];
const ARITHMETIC: [&str; 8] = ["add a,", "adc a,", "sub ", "sbc a,", "and ", "xor ", "or ", "cp "];
const SHIFTS: [&str; 8] = ["rlc", "rrc", "rl", "rr", "sla", "sra", "sll", "srl"];
const BLOCK_OPERATIONS: [[&str; 4]; 4] = [
    ["ldi", "cpi", "ini", "outi"],
    ["ldd", "cpd", "ind", "outd"],
    ["ldir", "cpir", "inir", "otir"],
    ["lddr", "cpdr", "indr", "otdr"],
];

pub(crate) fn disassemble(address: u16, byte: &dyn Fn(u16) -> u8) -> Disassembled {
    let first = byte(address);
    let index = match first {
        0xDD => Some("ix"),
        0xFD => Some("iy"),
        _ => None,
    };
    let length = index.is_some().into();
    let mut decoder = Decoder { address, length, index, uses_index: false, target: None, byte };
    let text = decoder.instruction();
    if index.is_some() && !decoder.uses_index {
        // A prefix that changes nothing is a step of its own.
        return Disassembled { length: 1, text: format!("db ${first:02X}"), target: None };
    }
    Disassembled { length: decoder.length.into(), text, target: decoder.target }
}

struct Decoder<'a> {
    address: u16,
    length: u16,
    /// The register that a prefix puts in HL's place.
    index: Option<&'static str>,
    uses_index: bool,
    target: Option<u32>,
    byte: &'a dyn Fn(u16) -> u8,
}

/// An opcode's three octal digits.
fn digits(opcode: u8) -> (usize, usize, usize) {
    let opcode = usize::from(opcode);
    (opcode >> 6, opcode >> 3 & 7, opcode & 7)
}

impl Decoder<'_> {
    fn next(&mut self) -> u8 {
        self.length += 1;
        (self.byte)(self.address.wrapping_add(self.length - 1))
    }

    fn byte(&mut self) -> String {
        format!("${:02X}", self.next())
    }

    fn word(&mut self) -> String {
        format!("${:04X}", u16::from_le_bytes([self.next(), self.next()]))
    }

    fn jump_to(&mut self, target: u16) -> String {
        self.target = Some(target.into());
        format!("${target:04X}")
    }

    fn absolute(&mut self) -> String {
        let target = u16::from_le_bytes([self.next(), self.next()]);
        self.jump_to(target)
    }

    fn relative(&mut self) -> String {
        let distance = self.next() as i8;
        self.jump_to(self.address.wrapping_add(self.length).wrapping_add(distance as u16))
    }

    fn hl(&mut self) -> &'static str {
        self.uses_index = true;
        self.index.unwrap_or("hl")
    }

    fn pair(&mut self, number: usize, last: &'static str) -> &'static str {
        if number == 2 { self.hl() } else { ["bc", "de", "", last][number] }
    }

    fn register(&mut self, number: usize) -> String {
        match (number, self.index) {
            (MEMORY, Some(_)) => format!("({}{:+})", self.hl(), self.next() as i8),
            (4 | 5, Some(_)) => format!("{}{}", self.hl(), REGISTERS[number]),
            _ => REGISTERS[number].into(),
        }
    }

    fn instruction(&mut self) -> String {
        let (group, middle, low) = digits(self.next());
        let pair = middle / 2;
        match (group, middle, low) {
            (0, 0, 0) => "nop".into(),
            (0, 1, 0) => "ex af,af'".into(),
            (0, 2, 0) => format!("djnz {}", self.relative()),
            (0, 3, 0) => format!("jr {}", self.relative()),
            (0, _, 0) => format!("jr {},{}", CONDITIONS[middle - 4], self.relative()),
            (0, 0 | 2 | 4 | 6, 1) => format!("ld {},{}", self.pair(pair, "sp"), self.word()),
            (0, _, 1) => format!("add {},{}", self.hl(), self.pair(pair, "sp")),
            (0, _, 2) => {
                let memory = if pair < 2 { self.pair(pair, "").into() } else { self.word() };
                let register = if pair == 2 { self.hl() } else { "a" };
                load(middle % 2 == 1, register, &memory)
            }
            (0, _, 3) => format!("{} {}", ["inc", "dec"][middle % 2], self.pair(pair, "sp")),
            (0, _, 4 | 5) => format!("{} {}", ["inc", "dec"][low - 4], self.register(middle)),
            (0, _, 6) => format!("ld {},{}", self.register(middle), self.byte()),
            (0, ..) => ["rlca", "rrca", "rla", "rra", "daa", "cpl", "scf", "ccf"][middle].into(),
            (1, MEMORY, MEMORY) => "halt".into(),
            (1, MEMORY, _) => format!("ld {},{}", self.register(MEMORY), REGISTERS[low]),
            (1, _, MEMORY) => format!("ld {},{}", REGISTERS[middle], self.register(MEMORY)),
            (1, ..) => format!("ld {},{}", self.register(middle), self.register(low)),
            (2, ..) => format!("{}{}", ARITHMETIC[middle], self.register(low)),
            (_, _, 0) => format!("ret {}", CONDITIONS[middle]),
            (_, 1, 1) => "ret".into(),
            (_, 3, 1) => "exx".into(),
            (_, 5, 1) => format!("jp ({})", self.hl()),
            (_, 7, 1) => format!("ld sp,{}", self.hl()),
            (_, _, 1) => format!("pop {}", self.pair(pair, "af")),
            (_, _, 2) => format!("jp {},{}", CONDITIONS[middle], self.absolute()),
            (_, 0, 3) => format!("jp {}", self.absolute()),
            (_, 1, 3) => self.bit_operation(),
            (_, 2, 3) => format!("out ({}),a", self.byte()),
            (_, 3, 3) => format!("in a,({})", self.byte()),
            (_, 4, 3) => format!("ex (sp),{}", self.hl()),
            (_, _, 3) => ["ex de,hl", "di", "ei"][middle - 5].into(),
            (_, _, 4) => format!("call {},{}", CONDITIONS[middle], self.absolute()),
            (_, 1, 5) => format!("call {}", self.absolute()),
            (_, 5, 5) if self.index.is_none() => self.extended(),
            (_, 3 | 5 | 7, 5) => String::new(),
            (_, _, 5) => format!("push {}", self.pair(pair, "af")),
            (_, _, 6) => format!("{}{}", ARITHMETIC[middle], self.byte()),
            _ => {
                self.target = Some(8 * middle as u32);
                format!("rst ${:02X}", 8 * middle)
            }
        }
    }

    /// With an index, the displacement comes before the opcode, and a register gets a copy.
    fn bit_operation(&mut self) -> String {
        let indexed = self.index.map(|_| self.register(MEMORY));
        let (group, middle, low) = digits(self.next());
        let operand = match indexed {
            Some(memory) if low == MEMORY || group == 1 => memory,
            Some(memory) => format!("{memory},{}", REGISTERS[low]),
            None => REGISTERS[low].into(),
        };
        match group {
            0 => format!("{} {operand}", SHIFTS[middle]),
            _ => format!("{} {middle},{operand}", ["bit", "res", "set"][group - 1]),
        }
    }

    fn extended(&mut self) -> String {
        let opcode = self.next();
        let (group, middle, low) = digits(opcode);
        let pair = self.pair(middle / 2, "sp");
        match (group, middle, low) {
            (1, MEMORY, 0) => "in f,(c)".into(),
            (1, _, 0) => format!("in {},(c)", REGISTERS[middle]),
            (1, MEMORY, 1) => "out (c),0".into(),
            (1, _, 1) => format!("out (c),{}", REGISTERS[middle]),
            (1, _, 2) => format!("{} hl,{pair}", ["sbc", "adc"][middle % 2]),
            (1, _, 3) => load(middle % 2 == 1, pair, &self.word()),
            (1, _, 4) => "neg".into(),
            (1, 1, 5) => "reti".into(),
            (1, _, 5) => "retn".into(),
            (1, _, 6) => format!("im {}", [0, 0, 1, 2][middle % 4]),
            (1, ..6, 7) => ["ld i,a", "ld r,a", "ld a,i", "ld a,r", "rrd", "rld"][middle].into(),
            (2, 4.., ..4) => BLOCK_OPERATIONS[middle - 4][low].into(),
            _ => format!("db $ED,${opcode:02X}"),
        }
    }
}

fn load(from_memory: bool, register: &str, address: &str) -> String {
    match from_memory {
        true => format!("ld {register},({address})"),
        false => format!("ld ({address}),{register}"),
    }
}
