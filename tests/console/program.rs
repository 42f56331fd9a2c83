//! Just enough of an assembler to drive the hardware.

use megascope::internals::{Console, Model, Region, Rom};

pub const START: u32 = 0x200;
pub const VDP_DATA: u32 = 0xC0_0000;
pub const VDP_CONTROL: u32 = 0xC0_0004;
pub const RAM: u32 = 0xFF_0000;
const NOP: u16 = 0x4E71;
const RETURN_FROM_EXCEPTION: u16 = 0x4E73;

#[derive(Clone, Default)]
pub struct Program(pub Vec<u16>);

impl Program {
    /// Mode 5, H40, with the display on and full colour.
    pub fn with_display() -> Self {
        let mut program = Self::default();
        program.register(0, 0x04).register(1, 0x54).register(12, 0x81).register(15, 2);
        program
    }

    pub fn words(&mut self, words: &[u16]) -> &mut Self {
        self.0.extend(words);
        self
    }

    pub fn long(&mut self, value: u32) -> &mut Self {
        self.words(&[(value >> 16) as u16, value as u16])
    }

    pub fn write_word(&mut self, address: u32, value: u16) -> &mut Self {
        self.words(&[0x33FC, value]).long(address)
    }

    pub fn write_byte(&mut self, address: u32, value: u8) -> &mut Self {
        self.words(&[0x13FC, value.into()]).long(address)
    }

    pub fn copy_word(&mut self, from: u32, to: u32) -> &mut Self {
        self.words(&[0x33F9]).long(from).long(to)
    }

    pub fn register(&mut self, number: u8, value: u8) -> &mut Self {
        self.write_word(VDP_CONTROL, 0x8000 | u16::from_be_bytes([number, value]))
    }

    pub fn command(&mut self, code: u8, address: u16) -> &mut Self {
        let code = u16::from(code);
        self.write_word(VDP_CONTROL, code << 14 | address & 0x3FFF);
        self.write_word(VDP_CONTROL, (code & 0x3C) << 2 | address >> 14)
    }

    pub fn colour(&mut self, index: u16, value: u16) -> &mut Self {
        self.command(3, 2 * index).write_word(VDP_DATA, value)
    }

    /// Takes the Z80's bus, ends its reset, and writes each byte at its address. The bus stays held.
    pub fn load_z80(&mut self, bytes: impl IntoIterator<Item = (u16, u8)>) -> &mut Self {
        self.write_word(0xA1_1100, 0x100).write_word(0xA1_1200, 0x100);
        for (address, byte) in bytes {
            self.write_byte(0xA0_0000 + u32::from(address), byte);
        }
        self
    }

    /// From the Z80's address 0 on, and sets it running.
    pub fn run_z80(&mut self, code: &[u8]) -> &mut Self {
        self.load_z80((0..).zip(code.iter().copied())).write_word(0xA1_1100, 0)
    }

    /// MOVE.W #turns,D0, and the body with a DBF back to it.
    pub fn repeat(&mut self, turns: u16, body: &[u16]) -> &mut Self {
        let back = (-2 * (body.len() as i16 + 1)) as u16;
        self.words(&[0x303C, turns - 1]).words(body).words(&[0x51C8, back])
    }

    pub fn wait_for_line(&mut self, line: u8) -> &mut Self {
        self.words(&[0x0C39, line.into()]).long(0xC0_0008).words(&[0x66F6])
    }

    /// As SGDK does it.
    pub fn wait_for_status(&mut self, bit: u16, is_set: bool) -> &mut Self {
        self.words(&[0x3239]).long(VDP_CONTROL).words(&[
            0x0801,
            bit,
            if is_set { 0x67F4 } else { 0x66F4 },
        ])
    }

    pub fn nops(&mut self, count: usize) -> &mut Self {
        self.words(&vec![NOP; count])
    }

    pub fn here(&self) -> u32 {
        START + 2 * self.0.len() as u32
    }

    pub fn jump(&mut self, target: u32) -> &mut Self {
        self.words(&[0x4EF9]).long(target)
    }

    pub fn hang(&mut self) -> &mut Self {
        self.words(&[0x60FE])
    }

    /// Interrupts count in RAM's last word. Other exceptions mark the word before it, and hang.
    pub fn rom(&self) -> Rom {
        const ON_INTERRUPT: u32 = 0x1C0;
        const ON_EXCEPTION: u32 = 0x1D0;
        let mut image = Self::default();
        image.long(0xFF_F000).long(START);
        for vector in 2..64 {
            image.long(if (25..32).contains(&vector) { ON_INTERRUPT } else { ON_EXCEPTION });
        }
        image.0.resize(ON_INTERRUPT as usize / 2, 0x2020);
        image.words(&[0x5278, 0xFFFE, RETURN_FROM_EXCEPTION]);
        image.0.resize(ON_EXCEPTION as usize / 2, 0x2020);
        image.write_word(0xFF_FFFC, 1).hang();
        image.0.resize(START as usize / 2, 0x2020);
        Rom::new(image.0.iter().chain(&self.0).flat_map(|word| word.to_be_bytes()).collect())
    }

    pub fn run_on(&self, model: Model, frames: u32) -> Console {
        let mut console = Console::new(self.rom(), model);
        (0..frames).for_each(|_| console.run_frame());
        console
    }

    pub fn run(&self, frames: u32) -> Console {
        self.run_on(Model::new(Region::Us), frames)
    }
}

pub fn ram_word(console: &Console, address: u32) -> u16 {
    u16::from_be_bytes(console.work_ram().as_chunks().0[address as usize % 0x1_0000 / 2])
}

pub fn took_exception(console: &Console) -> bool {
    ram_word(console, 0xFF_FFFC) == 1
}
