//! The run loop. The 68000 leads, and the other chips catch up when it touches them or at the next
//! moment at which they could affect it.

use std::ops::ControlFlow;
use std::sync::LazyLock;

use super::Console;
use super::address::Address;
use super::board::{Board, Turn};
use super::m68k::{Activity, Decoder};
use super::observer::{BusOwner, Flow, Leeway, Observer, Step, Unobserved};
use super::polling::PollingLoop;

static DECODER: LazyLock<Decoder<Board>> = LazyLock::new(Decoder::default);

/// The ways of saving work. None changes the state, the pictures or the sound, which tests show by
/// switching them off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shortcuts {
    /// Without it, every chip catches up after each of the 68000's instructions, and the Z80 takes
    /// its own one at a time.
    pub catch_up_late: bool,
    /// Without it, the VDP serves and draws each access slot by itself, takes no burst, and passes over no line.
    pub batch_slots: bool,
    /// Without it, both CPUs run every turn of their polling loops.
    pub skip_polling: bool,
    /// Without it, the 68000 makes every bus cycle of every instruction, and no observer takes one in passing.
    pub chain_instructions: bool,
    /// Without it, every line's cells are drawn and its pixels coloured afresh.
    pub reuse_drawing: bool,
}

impl Shortcuts {
    pub const ALL: Self = Self::each(true);
    pub const NONE: Self = Self::each(false);

    const fn each(is_on: bool) -> Self {
        Self {
            catch_up_late: is_on,
            batch_slots: is_on,
            skip_polling: is_on,
            chain_instructions: is_on,
            reuse_drawing: is_on,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// At the first instruction boundary from the frame's end on.
    FrameEnded,
    /// The observer asked.
    Requested,
}

impl Console {
    /// Runs to the end of the current frame.
    pub fn run_frame(&mut self) {
        self.run(&mut Unobserved);
    }

    /// Runs to the end of the current frame, or until the observer asks for a stop.
    pub(crate) fn run<O: Observer>(&mut self, observer: &mut O) -> Stop {
        let decoder = &*DECODER;
        self.cpu.bus.set_journalling(O::IS_PRESENT, O::HEARS_VIDEO_WRITES);
        self.cpu.bus.set_leeway(Leeway::ANY);
        self.cpu.bus.watch_z80(observer.z80_watch());
        // The last run may have stopped at the Z80's stall.
        self.cpu.bus.pay_for_ram_refresh();
        loop {
            if O::IS_PRESENT || !self.cpu.bus.vdp_may_lag() {
                self.cpu.bus.catch_up_vdp();
                self.cpu.bus.pass_light_on();
            }
            if self.report_z80(observer) == Flow::Stop {
                return Stop::Requested;
            }
            let board = &mut self.cpu.bus;
            let flow = if board.is_time_to_settle() {
                self.settle(observer)
            } else if board.hardware.vdp.frames_ended() > board.hardware.frame {
                board.catch_up_vdp();
                board.finish_frame();
                return Stop::FrameEnded;
            } else {
                self.run_slice(decoder, observer)
            };
            if flow == Flow::Stop {
                self.cpu.bus.catch_up_vdp();
                if self.report_z80(observer) == Flow::Continue {
                    self.cpu.bus.catch_up_z80_and_sound();
                }
                return Stop::Requested;
            }
        }
    }

    #[inline(always)]
    fn settle<O: Observer>(&mut self, observer: &mut O) -> Flow {
        let is_running = self.cpu.registers.activity() == Activity::Running;
        let flow = match self.cpu.bus.settle_with_z80(is_running) {
            true => self.report(observer, Step::Stalled(BusOwner::Z80)),
            false => Flow::Continue,
        };
        if flow == Flow::Continue {
            self.cpu.bus.pay_for_ram_refresh();
        }
        flow
    }

    /// Lets a watched Z80 catch up, an instruction at a time. A stop leaves it where it is.
    #[inline(always)]
    fn report_z80<O: Observer>(&mut self, observer: &mut O) -> Flow {
        while O::IS_PRESENT
            && self.cpu.bus.is_watching_z80()
            && let Some(step) = self.cpu.bus.next_z80_step()
        {
            if observer.z80_stepped(&step, self) == Flow::Stop {
                return Flow::Stop;
            }
        }
        Flow::Continue
    }

    /// Runs the 68000 until something else may need attention.
    #[inline(always)]
    fn run_slice<O: Observer>(&mut self, decoder: &Decoder<Board>, observer: &mut O) -> Flow {
        let has_crashed = self.crash().is_some();
        let registers = &self.cpu.registers;
        let board = &mut self.cpu.bus;
        let mask = if has_crashed { 7 } else { registers.interrupt_mask() };
        if board.hardware.vdp.holds_bus() {
            board.wait_for_dma();
            return self.report(observer, Step::Stalled(BusOwner::Dma));
        }
        if !board.shortcuts.catch_up_late {
            board.catch_up_z80_and_sound();
        }
        if O::IS_PRESENT {
            board.set_watch(observer.watch());
        }
        let level = board.hardware.vdp.interrupt_level(board.now());
        if level > mask {
            let from = Address::new(registers.pc());
            self.cpu.take_interrupt(level);
            return self.report(observer, Step::Interrupt { level, from });
        }
        if has_crashed || registers.activity() == Activity::Stopped {
            board.hardware.clock.wait_until(board.next_event(mask));
            return self.report(observer, Step::Stopped);
        }
        if registers.is_tracing() {
            let step = self.next_instruction();
            self.cpu.execute_traced(decoder);
            return self.report(observer, step);
        }
        board.start_slice(board.hardware.vdp.next_event(mask));
        loop {
            if self.run_to_deadline(decoder, observer) == Flow::Stop {
                return Flow::Stop;
            }
            // An observer finds the VDP and the Z80 as they are at most a line ago.
            let board = &self.cpu.bus;
            let must_catch_up =
                O::IS_PRESENT && (board.hardware.vdp.is_busy() || observer.leeway(self).is_none());
            if !board.is_undisturbed() || must_catch_up {
                return Flow::Continue;
            }
            if self.settle(observer) == Flow::Stop {
                return Flow::Stop;
            }
            self.cpu.bus.renew_slice();
            if self.cpu.bus.slice_is_over() {
                return Flow::Continue;
            }
        }
    }

    #[inline(always)]
    fn run_to_deadline<O: Observer>(&mut self, decoder: &Decoder<Board>, observer: &mut O) -> Flow {
        let registers = &self.cpu.registers;
        let board = &mut self.cpu.bus;
        if board.shortcuts.skip_polling
            && !board.hardware.z80.is_followed_closely()
            && !(O::IS_PRESENT && board.is_watching_z80_closely())
            && let Some(polling) = PollingLoop::around(registers, board)
            && let ControlFlow::Break(flow) = self.run_polling_loop(polling, decoder, observer)
        {
            return flow;
        }
        let mut may_chain = self.ask_for_leeway(observer);
        loop {
            let step = match may_chain.then(|| self.cpu.run_chain()).flatten() {
                Some(pc) => Step::Instruction { pc, opcode: self.cpu.bus.rom_word(pc) },
                None => self.execute(decoder),
            };
            if O::IS_PRESENT
                && let Step::Instruction { pc, opcode } = step
            {
                let board = &self.cpu.bus;
                let is_silent = board.journal.is_empty();
                if is_silent && observer.ignores(step, self) {
                    self.cpu.bus.allow_loop(pc.get(), self.cpu.registers.pc());
                } else if is_silent
                    && board.shortcuts.chain_instructions
                    && let Some(code) = observer.follows_in_passing(pc, opcode, self)
                {
                    self.cpu.bus.move_leeway(code);
                    may_chain = may_chain || self.ask_for_leeway(observer);
                } else if let ControlFlow::Break(flow) = self.report_and_go_on(step, observer) {
                    return flow;
                } else {
                    may_chain = self.ask_for_leeway(observer);
                }
            }
            if self.cpu.bus.slice_is_over() {
                return Flow::Continue;
            }
        }
    }

    /// Returns whether instructions may be chained.
    #[inline(always)]
    fn ask_for_leeway<O: Observer>(&mut self, observer: &O) -> bool {
        let leeway = observer.leeway(self).filter(|_| self.cpu.bus.shortcuts.chain_instructions);
        if let Some(leeway) = leeway.filter(|_| O::IS_PRESENT) {
            self.cpu.bus.set_leeway(leeway);
        }
        leeway.is_some()
    }

    #[inline(always)]
    fn execute(&mut self, decoder: &Decoder<Board>) -> Step {
        let step = self.next_instruction();
        self.cpu.execute(decoder);
        step
    }

    /// Breaks at the slice's end.
    #[inline(always)]
    fn report_and_go_on<O: Observer>(&mut self, step: Step, observer: &mut O) -> ControlFlow<Flow> {
        let flow = self.report(observer, step);
        if flow == Flow::Stop || self.cpu.bus.slice_is_over() {
            return ControlFlow::Break(flow);
        }
        self.cpu.bus.set_watch(observer.watch());
        ControlFlow::Continue(())
    }

    /// Times one whole turn, which also shows that the loop goes on, and then skips more.
    #[inline(never)]
    fn run_polling_loop<O: Observer>(
        &mut self,
        polling: PollingLoop,
        decoder: &Decoder<Board>,
        observer: &mut O,
    ) -> ControlFlow<Flow> {
        let PollingLoop { head, tail } = polling;
        let pc = |console: &Self| Address::new(console.registers().pc());
        let mut turn = Turn::begin(&self.cpu.bus);
        let mut is_timing = pc(self) == head;
        loop {
            let step = self.execute(decoder);
            if O::IS_PRESENT && !(self.cpu.bus.journal.is_empty() && observer.ignores(step, self)) {
                self.report_and_go_on(step, observer)?;
            } else if self.cpu.bus.slice_is_over() {
                return ControlFlow::Break(Flow::Continue);
            }
            if !polling.contains(pc(self)) {
                return ControlFlow::Continue(());
            }
            if is_timing {
                turn.add_instruction(&self.cpu.bus);
            }
            match pc(self) == head {
                true if is_timing => break,
                true => (turn, is_timing) = (Turn::begin(&self.cpu.bus), true),
                false => {}
            }
        }
        if !observer.may_skip(head, tail) {
            return ControlFlow::Continue(());
        }
        let board = &mut self.cpu.bus;
        let mask = self.cpu.registers.interrupt_mask();
        let before = board.hardware.clock;
        let wake = board.hardware.vdp.next_event(mask);
        let turns = board.skip_turns(&turn, wake);
        board.renew_slice();
        if board.hardware.clock != before
            && self.report(observer, Step::Polled { head, tail, turns }) == Flow::Stop
        {
            return ControlFlow::Break(Flow::Stop);
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn next_instruction(&self) -> Step {
        let registers = &self.cpu.registers;
        Step::Instruction {
            pc: Address::new(registers.pc()),
            opcode: registers.prefetch_queue()[0],
        }
    }

    #[inline(always)]
    fn report<O: Observer>(&mut self, observer: &mut O, step: Step) -> Flow {
        if !O::IS_PRESENT {
            return Flow::Continue;
        }
        let flow = observer.stepped(step, &self.cpu.bus.journal, self);
        self.cpu.bus.journal.clear();
        flow
    }
}
