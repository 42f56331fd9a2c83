//! The 68000 as GDB numbers its registers: D0 to D7, A0 to A7, the status and the program counter.

use crate::debug::registers::CpuRegister;
use gdbstub::arch::{Arch, RegId, Registers};
use std::num::NonZeroUsize;

const REGISTER_COUNT: usize = 18;
const REGISTER_BYTES: usize = 4;

const DESCRIPTION: &str = r#"<?xml version="1.0"?>
<target version="1.0">
<architecture>m68k:68000</architecture>
<osabi>none</osabi>
<feature name="org.gnu.gdb.m68k.core">
<reg name="d0" bitsize="32"/><reg name="d1" bitsize="32"/>
<reg name="d2" bitsize="32"/><reg name="d3" bitsize="32"/>
<reg name="d4" bitsize="32"/><reg name="d5" bitsize="32"/>
<reg name="d6" bitsize="32"/><reg name="d7" bitsize="32"/>
<reg name="a0" bitsize="32" type="data_ptr"/><reg name="a1" bitsize="32" type="data_ptr"/>
<reg name="a2" bitsize="32" type="data_ptr"/><reg name="a3" bitsize="32" type="data_ptr"/>
<reg name="a4" bitsize="32" type="data_ptr"/><reg name="a5" bitsize="32" type="data_ptr"/>
<reg name="fp" bitsize="32" type="data_ptr"/><reg name="sp" bitsize="32" type="data_ptr"/>
<reg name="ps" bitsize="32"/><reg name="pc" bitsize="32" type="code_ptr"/>
</feature>
</target>"#;

pub(super) enum M68000 {}

impl Arch for M68000 {
    type Usize = u32;
    type Registers = RegisterFile;
    type BreakpointKind = usize;
    type RegId = CpuRegister;

    fn target_description_xml() -> Option<&'static str> {
        Some(DESCRIPTION)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct RegisterFile(pub [u32; REGISTER_COUNT]);

impl Registers for RegisterFile {
    type ProgramCounter = u32;

    fn pc(&self) -> u32 {
        self.0[REGISTER_COUNT - 1]
    }

    fn gdb_serialize(&self, write_byte: impl FnMut(Option<u8>)) {
        self.0.iter().flat_map(|value| value.to_be_bytes()).map(Some).for_each(write_byte);
    }

    fn gdb_deserialize(&mut self, bytes: &[u8]) -> Result<(), ()> {
        let (values, []) = bytes.as_chunks() else { return Err(()) };
        self.0 = <[_; REGISTER_COUNT]>::try_from(values).map_err(drop)?.map(u32::from_be_bytes);
        Ok(())
    }
}

impl RegId for CpuRegister {
    fn from_raw_id(id: usize) -> Option<(Self, Option<NonZeroUsize>)> {
        Some((Self::all().take(REGISTER_COUNT).nth(id)?, NonZeroUsize::new(REGISTER_BYTES)))
    }
}
