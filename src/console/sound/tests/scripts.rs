//! Seeded scripts of YM2612 register writes, which between them use every feature.

pub const TICKS_PER_CYCLE: u64 = 42;

#[derive(Clone, Copy, Debug)]
pub struct PortWrite {
    /// In the chip's internal cycles, 24 to a sample.
    pub cycle: u64,
    pub port: u8,
    pub value: u8,
}

pub struct Script {
    pub writes: Vec<PortWrite>,
    pub cycles: u64,
    random: u64,
}

impl Script {
    /// Sets every register, and then only keys notes on and off.
    pub fn notes(seed: u64) -> Self {
        let mut script = Self::set_up(seed);
        for _ in 0..40 {
            script.press_keys();
            script.pause();
        }
        script
    }

    /// Also writes any register while notes play.
    pub fn with_changes(seed: u64) -> Self {
        let mut script = Self::set_up(seed);
        for _ in 0..40 {
            script.press_keys();
            for _ in 0..script.below(6) {
                let any = 0x30 + script.below(0x87) + 0x100 * script.below(2);
                let register = if script.below(5) == 0 { 0x22 + script.below(11) } else { any };
                script.write_at_random(register);
            }
            script.pause();
        }
        script
    }

    fn set_up(seed: u64) -> Self {
        let mut script = Self { writes: Vec::new(), cycles: 0, random: seed };
        for bank in [0, 0x100] {
            (0x30..0xA0).chain(0xB0..0xB7).for_each(|low| script.write_at_random(bank + low));
            for frequency in [0xA0, 0xA1, 0xA2, 0xA8, 0xA9, 0xAA] {
                script.write_at_random(bank + frequency + 4);
                script.write_at_random(bank + frequency);
            }
        }
        for register in [0x22, 0x24, 0x25, 0x26, 0x2B, 0x2A, 0x2C, 0x27] {
            script.write_at_random(register);
        }
        script
    }

    /// A generator of our own, so that no update of a crate can change the scripts.
    fn below(&mut self, limit: u64) -> u64 {
        self.random = self.random.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(0x1405_7B7F);
        (self.random >> 33) % limit
    }

    fn press_keys(&mut self) {
        let operators = [0x00, 0xF0, 0xF0, self.below(16) << 4][self.below(4) as usize];
        let channel = self.below(8);
        self.write(0x28, operators | channel);
    }

    fn pause(&mut self) {
        let longest = [50, 2_000, 20_000, 100_000][self.below(4) as usize];
        self.cycles += self.below(longest);
    }

    /// Leans towards values that can be heard.
    fn write_at_random(&mut self, register: u64) {
        let value = self.below(256);
        let usual = self.below(4) != 0;
        let value = match register & 0xFF {
            // The other bits are test modes.
            0x2C => value & 0x08,
            0x2B if usual => 0,
            0x40..0x50 if usual => value & 0x1F,
            0x50..0x60 if usual => value | 0x10,
            0x90..0xA0 if usual => value & 0x07,
            _ => value,
        };
        self.write(register, value);
    }

    /// As a driver does that waits for the busy flag.
    fn write(&mut self, register: u64, value: u64) {
        let port = 2 * (register >> 8) as u8;
        self.writes.push(PortWrite { cycle: self.cycles, port, value: register as u8 });
        self.cycles += 3 + self.below(8);
        self.writes.push(PortWrite { cycle: self.cycles, port: port + 1, value: value as u8 });
        self.cycles += 34 + self.below(48);
    }
}
