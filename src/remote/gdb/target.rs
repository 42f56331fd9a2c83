//! What GDB's requests do to the game.

use super::arch::{M68000, RegisterFile};
use super::{Debuggee, Job, Point, StopReason};
use crate::console::Space;
use crate::console::address::Address;
use crate::debug::provenance::Storage;
use crate::debug::registers::CpuRegister;
use crate::debug::watchpoint::Watchpoint;
use crate::inspector::Inspector;
use crate::inspector::breakpoints::{Breakpoint, Trigger};
use crate::inspector::stepping::{Direction, Grain, Motion};
use crate::remote::Progress;
use crate::symbols::machine::Location;
use gdbstub::common::Signal;
use gdbstub::target::ext::base::single_register_access::{
    SingleRegisterAccess, SingleRegisterAccessOps,
};
use gdbstub::target::ext::base::{BaseOps, reverse_exec, singlethread};
use gdbstub::target::ext::breakpoints::{self, WatchKind};
use gdbstub::target::ext::monitor_cmd::MonitorCmdOps;
use gdbstub::target::{Target, TargetError, TargetResult};
use std::sync::mpsc::{self, Receiver, Sender};

/// The host has ended.
#[derive(Debug)]
pub(super) struct Gone;

/// The game, as the client's thread reaches it.
pub(super) struct Remote {
    jobs: Sender<Job>,
    /// Brings the end of the last run or step.
    pub stops: Receiver<StopReason>,
}

impl Remote {
    pub fn new(jobs: Sender<Job>) -> Self {
        Self { jobs, stops: mpsc::channel().1 }
    }

    /// Has the host do a job, and waits for it.
    pub fn ask<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Debuggee, &mut Inspector) -> T + Send + 'static,
    ) -> Result<T, Gone> {
        let (sender, answer) = mpsc::channel();
        let job: Job =
            Box::new(move |debuggee, inspector| drop(sender.send(job(debuggee, inspector))));
        self.jobs.send(job).map_err(|_| Gone)?;
        answer.recv().map_err(|_| Gone)
    }

    fn look<T: Send + 'static>(
        &self,
        job: impl FnOnce(&Inspector) -> T + Send + 'static,
    ) -> TargetResult<T, Self> {
        self.ask(|_, inspector| job(inspector)).map_err(TargetError::Fatal)
    }

    fn change(
        &self,
        job: impl FnOnce(&mut Inspector) -> anyhow::Result<()> + Send + 'static,
    ) -> TargetResult<(), Self> {
        let changed = self.ask(|debuggee, inspector| {
            debuggee.has_changed_game = true;
            job(inspector)
        });
        changed.map_err(TargetError::Fatal)?.map_err(|_| TargetError::NonFatal)
    }

    fn start(&mut self, motion: Motion, direction: Direction) -> Result<(), Gone> {
        let sender;
        (sender, self.stops) = mpsc::channel();
        self.ask(move |debuggee, inspector| {
            debuggee.stops = Some(sender);
            debuggee.progress = Progress::new(inspector, motion, direction);
        })
    }

    /// As the protocol asks, adding one twice is the same as adding it once.
    fn add(&self, point: Point, trigger: Trigger) -> TargetResult<bool, Self> {
        let added = self.ask(move |debuggee, inspector| {
            debuggee.remove_points(inspector, |old| old == point);
            let id = inspector.breakpoints.add(Breakpoint::new(trigger), &inspector.play);
            id.map(|id| debuggee.points.push((point, id))).is_ok()
        });
        added.map_err(TargetError::Fatal)
    }

    fn remove(&self, point: Point) -> TargetResult<bool, Self> {
        self.ask(move |debuggee, inspector| debuggee.remove_points(inspector, |old| old == point))
            .map_err(TargetError::Fatal)
    }
}

impl Target for Remote {
    type Arch = M68000;
    type Error = Gone;

    fn base_ops(&mut self) -> BaseOps<'_, M68000, Gone> {
        BaseOps::SingleThread(self)
    }

    /// A garbled packet is asked for again, which needs acknowledgements.
    fn use_no_ack_mode(&self) -> bool {
        false
    }

    fn use_rle(&self) -> bool {
        false
    }

    fn support_breakpoints(&mut self) -> Option<breakpoints::BreakpointsOps<'_, Self>> {
        Some(self)
    }

    fn support_monitor_cmd(&mut self) -> Option<MonitorCmdOps<'_, Self>> {
        Some(self)
    }
}

impl singlethread::SingleThreadBase for Remote {
    fn read_registers(&mut self, file: &mut RegisterFile) -> TargetResult<(), Self> {
        *file = self.look(|inspector| {
            let mut file = RegisterFile::default();
            for (value, register) in file.0.iter_mut().zip(CpuRegister::all()) {
                *value = register.read(inspector.console());
            }
            file
        })?;
        Ok(())
    }

    fn write_registers(&mut self, &file: &RegisterFile) -> TargetResult<(), Self> {
        self.change(move |inspector| {
            // The status comes before A7, as it chooses the stack pointer.
            let values: Vec<_> = CpuRegister::all().zip(file.0).collect();
            values
                .into_iter()
                .rev()
                .try_for_each(|(register, value)| inspector.edit().set_register(register, value))
        })
    }

    fn read_addrs(&mut self, start: u32, data: &mut [u8]) -> TargetResult<usize, Self> {
        let offsets = 0..data.len() as u32;
        let bytes: Vec<u8> = self.look(move |inspector| {
            offsets
                .map_while(|at| inspector.console().peek(Space::Bus, start.wrapping_add(at)))
                .collect()
        })?;
        data[..bytes.len()].copy_from_slice(&bytes);
        if bytes.is_empty() { Err(TargetError::NonFatal) } else { Ok(bytes.len()) }
    }

    fn write_addrs(&mut self, start: u32, data: &[u8]) -> TargetResult<(), Self> {
        let data = data.to_vec();
        self.change(move |inspector| inspector.edit().set_memory(Space::Bus, start, &data))
    }

    fn support_single_register_access(&mut self) -> Option<SingleRegisterAccessOps<'_, (), Self>> {
        Some(self)
    }

    fn support_resume(&mut self) -> Option<singlethread::SingleThreadResumeOps<'_, Self>> {
        Some(self)
    }
}

impl SingleRegisterAccess<()> for Remote {
    fn read_register(
        &mut self,
        (): (),
        register: CpuRegister,
        mut buffer: &mut [u8],
    ) -> TargetResult<usize, Self> {
        let value = self.look(move |inspector| register.read(inspector.console()))?;
        Ok(std::io::Write::write(&mut buffer, &value.to_be_bytes())?)
    }

    fn write_register(
        &mut self,
        (): (),
        register: CpuRegister,
        bytes: &[u8],
    ) -> TargetResult<(), Self> {
        let value = u32::from_be_bytes(bytes.try_into().map_err(|_| TargetError::NonFatal)?);
        self.change(move |inspector| inspector.edit().set_register(register, value))
    }
}

/// The console has no signals to deliver: after a fault, going on takes the exception.
impl singlethread::SingleThreadResume for Remote {
    fn resume(&mut self, _: Option<Signal>) -> Result<(), Gone> {
        self.start(Motion::Continue, Direction::Forward)
    }

    fn support_single_step(&mut self) -> Option<singlethread::SingleThreadSingleStepOps<'_, Self>> {
        Some(self)
    }

    fn support_reverse_step(&mut self) -> Option<reverse_exec::ReverseStepOps<'_, (), Self>> {
        Some(self)
    }

    fn support_reverse_cont(&mut self) -> Option<reverse_exec::ReverseContOps<'_, (), Self>> {
        Some(self)
    }
}

impl singlethread::SingleThreadSingleStep for Remote {
    fn step(&mut self, _: Option<Signal>) -> Result<(), Gone> {
        let motion = self.ask(|debuggee, _| debuggee.next_step.take())?;
        self.start(motion.unwrap_or(Motion::Into(Grain::Instruction)), Direction::Forward)
    }
}

impl reverse_exec::ReverseStep<()> for Remote {
    fn reverse_step(&mut self, (): ()) -> Result<(), Gone> {
        let motion =
            self.ask(|debuggee, _| debuggee.next_step.take().or(debuggee.step_back.clone()))?;
        self.start(motion.unwrap_or(Motion::Into(Grain::Instruction)), Direction::Back)
    }
}

impl reverse_exec::ReverseCont<()> for Remote {
    fn reverse_cont(&mut self) -> Result<(), Gone> {
        self.start(Motion::Continue, Direction::Back)
    }
}

impl breakpoints::Breakpoints for Remote {
    fn support_sw_breakpoint(&mut self) -> Option<breakpoints::SwBreakpointOps<'_, Self>> {
        Some(self)
    }

    fn support_hw_breakpoint(&mut self) -> Option<breakpoints::HwBreakpointOps<'_, Self>> {
        Some(self)
    }

    fn support_hw_watchpoint(&mut self) -> Option<breakpoints::HwWatchpointOps<'_, Self>> {
        Some(self)
    }
}

impl breakpoints::SwBreakpoint for Remote {
    fn add_sw_breakpoint(&mut self, address: u32, _: usize) -> TargetResult<bool, Self> {
        self.add(Point::Software(address), Trigger::Trap(Address::new(address)))
    }

    fn remove_sw_breakpoint(&mut self, address: u32, _: usize) -> TargetResult<bool, Self> {
        self.remove(Point::Software(address))
    }
}

impl breakpoints::HwBreakpoint for Remote {
    fn add_hw_breakpoint(&mut self, address: u32, _: usize) -> TargetResult<bool, Self> {
        self.add(Point::Hardware(address), Trigger::Trap(Address::new(address)))
    }

    fn remove_hw_breakpoint(&mut self, address: u32, _: usize) -> TargetResult<bool, Self> {
        self.remove(Point::Hardware(address))
    }
}

impl breakpoints::HwWatchpoint for Remote {
    fn add_hw_watchpoint(
        &mut self,
        address: u32,
        size: u32,
        kind: WatchKind,
    ) -> TargetResult<bool, Self> {
        let storage = Storage::Memory(Location::main(Address::new(address)), size);
        let reads = kind != WatchKind::Write;
        let writes = kind != WatchKind::Read;
        self.add(
            Point::Watch(address, size, kind),
            Trigger::Watch(Watchpoint { storage, reads, writes }),
        )
    }

    fn remove_hw_watchpoint(
        &mut self,
        address: u32,
        size: u32,
        kind: WatchKind,
    ) -> TargetResult<bool, Self> {
        self.remove(Point::Watch(address, size, kind))
    }
}
