//! The 68000's operands as text.

use crate::console::address::Address;
use crate::console::m68k::instruction::{
    Displacement, EffectiveAddress, ExtensionWords, Operand, Register, Size,
};

pub(super) fn suffix(size: Size) -> &'static str {
    match size {
        Size::Byte => ".b",
        Size::Word => ".w",
        Size::Long => ".l",
    }
}

pub(super) fn signed(value: i32) -> String {
    match value {
        -9..=9 => value.to_string(),
        ..-9 => format!("-${:X}", value.unsigned_abs()),
        _ => format!("${value:X}"),
    }
}

pub(super) fn register(register: Register) -> String {
    match register {
        Register::STACK_POINTER => "sp".into(),
        _ if register.is_address_register() => format!("a{}", register.number() - 8),
        _ => format!("d{}", register.number()),
    }
}

/// Runs of registers, none of which goes on from D7 to A0.
pub(super) fn register_list(list: u16) -> String {
    if list == 0 {
        return "#0".into();
    }
    let numbers: Vec<u16> = (0..16).filter(|number| list >> number & 1 != 0).collect();
    let runs = numbers.chunk_by(|&before, &next| next == before + 1 && next != 8);
    let name = |number: u16| register(Register::numbered(number));
    let texts = runs.map(|run| match *run {
        [first, .., last] => format!("{}-{}", name(first), name(last)),
        _ => name(run[0]),
    });
    texts.collect::<Vec<_>>().join("/")
}

/// Reads one instruction's extension words, and writes out the operands that they belong to.
pub(super) struct OperandReader<'a> {
    pub position: Address,
    /// Where the instruction branches, jumps or calls, if that depends on no register.
    pub target: Option<Address>,
    pub word: &'a dyn Fn(Address) -> u16,
    pub name: &'a dyn Fn(Address) -> Option<String>,
}

impl ExtensionWords for OperandReader<'_> {
    fn position(&self) -> Address {
        self.position
    }

    fn next_word(&mut self) -> u16 {
        let word = (self.word)(self.position);
        self.position = self.position.offset(2);
        word
    }
}

impl OperandReader<'_> {
    pub fn operand(&mut self, operand: Operand, size: Size) -> String {
        match operand {
            Operand::DataRegister(direct) | Operand::AddressRegister(direct) => register(direct),
            Operand::Quick(value) => format!("#{value}"),
            Operand::Immediate => {
                let value = self.immediate(size);
                self.constant(value)
            }
            _ => {
                let address = self.effective_address(operand);
                self.memory(operand, address)
            }
        }
    }

    pub fn pair(&mut self, source: Operand, destination: Operand, size: Size) -> String {
        let source = self.operand(source, size);
        format!("{source},{}", self.operand(destination, size))
    }

    pub fn branch(&mut self, displacement: Displacement) -> String {
        let target = self.branch_target(displacement);
        self.target = Some(target);
        self.place(target)
    }

    pub fn jump(&mut self, operand: Operand) -> String {
        let address = self.effective_address(operand);
        if let EffectiveAddress { base: None, offset, index: None } = address {
            self.target = Some(Address::new(offset));
        }
        self.memory(operand, address)
    }

    fn place(&self, address: Address) -> String {
        (self.name)(address).unwrap_or_else(|| format!("${:X}", address.get()))
    }

    fn constant(&self, value: u32) -> String {
        // Any small number might be an address in ROM, but few numbers look like one in RAM.
        let is_in_ram = matches!(value >> 16, 0x00FF | 0xE0FF);
        match is_in_ram.then(|| (self.name)(Address::new(value))).flatten() {
            Some(name) => format!("#{name}"),
            None if value < 10 => format!("#{value}"),
            None => format!("#${value:X}"),
        }
    }

    fn memory(&self, operand: Operand, address: EffectiveAddress) -> String {
        let place = || self.place(Address::new(address.offset));
        let index =
            address.index.map(|(index, size)| format!(",{}{}", register(index), suffix(size)));
        let index = index.unwrap_or_default();
        match operand {
            Operand::Indirect(base) => format!("({})", register(base)),
            Operand::Postincrement(base) => format!("({})+", register(base)),
            Operand::Predecrement(base) => format!("-({})", register(base)),
            Operand::Displaced(base) | Operand::Indexed(base) => {
                format!("{}({}{index})", signed(address.offset as i32), register(base))
            }
            Operand::PcDisplaced | Operand::PcIndexed => format!("{}(pc{index})", place()),
            Operand::AbsoluteWord => format!("({}).w", place()),
            _ => place(),
        }
    }
}
