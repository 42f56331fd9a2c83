//! What single-instruction vectors cannot show: interrupts, HALT and runs of prefixes. The times
//! are those of Zilog's manual.

use super::arithmetic::PARITY;
use super::{Z80, Z80Bus};

const EI: u8 = 0xFB;
const HALT: u8 = 0x76;

struct Board {
    memory: Vec<u8>,
    t_states: u32,
    interrupt: bool,
}

impl Z80Bus for &mut Board {
    fn fetch_opcode(&mut self, address: u16) -> u8 {
        self.idle(1);
        self.read(address)
    }

    fn read(&mut self, address: u16) -> u8 {
        self.idle(3);
        self.memory[usize::from(address)]
    }

    fn write(&mut self, address: u16, value: u8) {
        self.idle(3);
        self.memory[usize::from(address)] = value;
    }

    fn input(&mut self, _: u16) -> u8 {
        self.idle(4);
        0xFF
    }

    fn output(&mut self, _: u16, _: u8) {
        self.idle(4);
    }

    fn idle(&mut self, t_states: u32) {
        self.t_states += t_states;
    }

    fn interrupt_requested(&self) -> bool {
        self.interrupt
    }
}

impl Board {
    fn new(program: &[u8], interrupt: bool) -> (Self, Z80) {
        let mut memory = program.to_vec();
        memory.resize(0x10000, 0);
        (Self { memory, t_states: 0, interrupt }, Z80::default())
    }

    /// The T-states that the steps took.
    fn run(&mut self, cpu: &mut Z80, steps: u32) -> u32 {
        self.t_states = 0;
        for _ in 0..steps {
            cpu.step(&mut *self);
        }
        self.t_states
    }
}

#[test]
fn an_interrupt_waits_for_the_instruction_after_ei() {
    for (mode, t_states, handler) in [(0, 13, 0x38), (1, 13, 0x38), (2, 19, 0x1234)] {
        let (mut board, mut cpu) = Board::new(&[EI, EI, 0], true);
        board.memory[0x40FF..0x4101].copy_from_slice(&[0x34, 0x12]);
        cpu.interrupt_mode = mode;
        cpu.i = 0x40;
        assert_eq!(board.run(&mut cpu, 3), 12);
        assert_eq!(board.run(&mut cpu, 1), t_states);
        assert_eq!((cpu.pc, cpu.r(), cpu.iff1, cpu.iff2), (handler, 4, false, false));
        assert_eq!(cpu.pop(&mut &mut board), 3);
    }
}

#[test]
fn a_masked_interrupt_neither_diverts_nor_wakes() {
    let (mut board, mut cpu) = Board::new(&[0, HALT], true);
    assert_eq!(board.run(&mut cpu, 5), 20);
    assert_eq!((cpu.is_halted(), cpu.pc), (true, 2));
}

#[test]
fn halt_counts_refreshes_until_an_interrupt_and_resumes_after_itself() {
    let (mut board, mut cpu) = Board::new(&[EI, HALT], false);
    board.run(&mut cpu, 2);
    let mut skipped = cpu.clone();
    assert_eq!(board.run(&mut cpu, 200), 800);
    assert_eq!(cpu.fetches_since(&skipped), Some(200));
    skipped.advance_refresh(200);
    assert!(cpu.is_halted() && cpu == skipped);
    assert_eq!(cpu.r(), 202 - 128);
    board.interrupt = true;
    board.run(&mut cpu, 1);
    assert_eq!(cpu.fetches_since(&skipped), None);
    assert_eq!((cpu.is_halted(), cpu.pop(&mut &mut board)), (false, 2));
}

#[test]
fn the_last_of_many_prefixes_counts_and_no_interrupt_splits_them() {
    let (mut board, mut cpu) = Board::new(&[EI, 0xDD, 0xDD, 0xDD, 0xFD, 0x21, 0x34, 0x12], true);
    assert_eq!(board.run(&mut cpu, 5), 4 + 12 + 14);
    assert_eq!((cpu.iy, cpu.ix, cpu.hl, cpu.pc), (0x1234, 0xFFFF, 0, 8));
}

#[test]
fn an_interrupt_after_reading_i_clears_the_parity_flag() {
    let (mut board, mut cpu) = Board::new(&[EI, 0xED, 0x57], true);
    board.run(&mut cpu, 2);
    assert_eq!(cpu.f & PARITY, PARITY);
    board.run(&mut cpu, 1);
    assert_eq!(cpu.f & PARITY, 0);
}

#[test]
fn reset_ends_a_halt_and_keeps_the_general_registers() {
    let (mut board, mut cpu) = Board::new(&[0x06, 0x55, 0xED, 0x5E, EI, HALT], false);
    board.run(&mut cpu, 4);
    cpu.reset();
    assert_eq!(cpu, Z80 { bc: 0x5500, ..Z80::default() });
}
