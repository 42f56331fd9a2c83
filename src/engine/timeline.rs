//! What else happened along a frame, beside its phases.

use crate::console::address::Address;
use crate::console::vdp::{DmaKind, Transfer, VideoMemory};
use crate::debug::tracker::record::FrameRecord;
use crate::symbols::Symbols;
use serde::Serialize;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

/// A game may stream from any number of addresses.
const MOST_DESCRIPTIONS: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Stretch {
    pub start_line: u16,
    pub end_line: u16,
    pub cycles: u32,
    /// Master ticks from the frame's start.
    #[serde(skip)]
    pub ticks: Range<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<Arc<str>>,
}

impl Stretch {
    pub(super) fn new(record: &FrameRecord, ticks: Range<u32>, cycles: u32) -> Self {
        Self {
            start_line: record.line_at(ticks.start),
            end_line: record.line_at(ticks.end),
            cycles,
            ticks: ticks.start.min(record.length)..ticks.end.min(record.length),
            description: None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Timeline {
    /// The frame's length in master ticks, as far as it has run. A scanline has 3,420.
    #[serde(skip)]
    pub ticks: u32,
    /// The scanline with which it starts: the first below the picture.
    #[serde(skip)]
    pub first_line: u16,
    pub waits: Vec<Stretch>,
    pub dma: Vec<Stretch>,
    /// While the 68000 held the Z80's bus.
    pub z80_holds: Vec<Stretch>,
}

impl Timeline {
    pub fn new(
        record: &FrameRecord,
        symbols: &Symbols,
        descriptions: &mut DmaDescriptions,
    ) -> Self {
        let stretch =
            |ticks: &Range<u32>| Stretch::new(record, ticks.clone(), record.cycles(ticks.clone()));
        let dma = record.dma.iter().map(|dma| Stretch {
            description: Some(descriptions.of(&dma.transfer, symbols)),
            ..stretch(&dma.ticks)
        });
        Self {
            ticks: record.length,
            first_line: record.line_at(0),
            waits: record.waits.iter().map(stretch).filter(|wait| wait.cycles > 0).collect(),
            dma: dma.collect(),
            z80_holds: record.z80_holds.iter().map(stretch).collect(),
        }
    }
}

/// Most transfers come again frame after frame, so their words are kept.
#[derive(Default)]
pub(crate) struct DmaDescriptions(HashMap<Transfer, Arc<str>, foldhash::fast::RandomState>);

impl DmaDescriptions {
    fn of(&mut self, transfer: &Transfer, symbols: &Symbols) -> Arc<str> {
        if self.0.len() == MOST_DESCRIPTIONS {
            self.0.clear();
        }
        self.0.entry(*transfer).or_insert_with(|| describe(transfer, symbols).into()).clone()
    }
}

fn describe(transfer: &Transfer, symbols: &Symbols) -> String {
    let Transfer { source, destination, length, .. } = *transfer;
    let memory = match transfer.memory {
        Some(VideoMemory::Vram) => "VRAM",
        Some(VideoMemory::Cram) => "CRAM",
        Some(VideoMemory::Vsram) => "VSRAM",
        None => "no memory at",
    };
    match transfer.kind {
        DmaKind::Fill => format!("fill of {length} bytes at {memory} 0x{destination:04X}"),
        DmaKind::Copy => {
            format!("copy of {length} bytes from VRAM 0x{source:04X} to 0x{destination:04X}")
        }
        DmaKind::FromBus => {
            let source = Address::new(source);
            let source = symbols.describe(source).unwrap_or_else(|| source.to_string());
            format!("{} bytes from {source} to {memory} 0x{destination:04X}", 2 * length)
        }
    }
}
