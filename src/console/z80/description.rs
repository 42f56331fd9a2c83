//! The Z80's registers in a save state.

use super::{Aftermath, Z80};
use crate::console::description::{Checked, Description, Reader, named_values};

named_values!(Aftermath {
    Nothing => "nothing",
    WroteFlags => "wrote_flags",
    CopiedInterruptEnable => "copied_interrupt_enable",
    EnabledInterrupts => "enabled_interrupts",
    Halted => "halted",
    PrefixIx => "prefix_ix",
    PrefixIy => "prefix_iy",
});

impl Z80 {
    pub(in crate::console) fn describe(&self) -> Description {
        Description::new()
            .with("af", u16::from_be_bytes([self.a, self.f]))
            .with("bc", self.bc)
            .with("de", self.de)
            .with("hl", self.hl)
            .with("alternate_af", self.alternate_af)
            .with("alternate_bc", self.alternate_bc)
            .with("alternate_de", self.alternate_de)
            .with("alternate_hl", self.alternate_hl)
            .with("ix", self.ix)
            .with("iy", self.iy)
            .with("sp", self.sp)
            .with("pc", self.pc)
            .with("wz", self.wz)
            .with("i", self.i)
            .with("r", self.r())
            .with("iff1", self.iff1)
            .with("iff2", self.iff2)
            .with("interrupt_mode", self.interrupt_mode)
            .with("last_step", self.aftermath)
    }

    pub(in crate::console) fn from_description(from: &Reader) -> Checked<Self> {
        let [a, f] = from.key("af").read::<u16>()?.to_be_bytes();
        let r: u8 = from.key("r").read()?;
        Ok(Self {
            a,
            f,
            bc: from.key("bc").read()?,
            de: from.key("de").read()?,
            hl: from.key("hl").read()?,
            alternate_af: from.key("alternate_af").read()?,
            alternate_bc: from.key("alternate_bc").read()?,
            alternate_de: from.key("alternate_de").read()?,
            alternate_hl: from.key("alternate_hl").read()?,
            ix: from.key("ix").read()?,
            iy: from.key("iy").read()?,
            sp: from.key("sp").read()?,
            pc: from.key("pc").read()?,
            wz: from.key("wz").read()?,
            i: from.key("i").read()?,
            refresh_count: r,
            refresh_top_bit: r & 0x80,
            iff1: from.key("iff1").read()?,
            iff2: from.key("iff2").read()?,
            interrupt_mode: from.key("interrupt_mode").within(0..=2)?,
            aftermath: from.key("last_step").read()?,
        })
    }
}
