//! Stacks and disassembly, with the paths that the editor can open.

use super::memory::parse_reference;
use super::{FIRST_Z80_FRAME, cpu_of_thread};
use crate::inspector::{Cpu, Inspector};
use crate::symbols::code_map::{FileId, SourceLine};
use crate::symbols::names::file_name;
use anyhow::{Result, ensure};
use dapts::{
    DisassembleResponse, DisassembledInstruction, DisassembledInstructionPresentationHint, Source,
    SourcePresentationHint, StackFrame, StackTraceArguments, StackTraceResponse,
};
use serde::Deserialize;
use std::collections::HashMap;

const MOST_INSTRUCTIONS: usize = 10_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Disassemble {
    memory_reference: String,
    offset: Option<i32>,
    instruction_offset: Option<i32>,
    instruction_count: usize,
}

#[derive(Default)]
pub(super) struct Sources {
    /// 1 for an editor that counts lines from 0.
    pub line_shift: u32,
    pub first_column: u32,
    paths: HashMap<FileId, Option<String>>,
}

impl Sources {
    /// A file in which the editor sets breakpoints is shown under the editor's own path.
    pub fn note_editors_path(&mut self, path: &str, inspector: &Inspector) {
        for id in inspector.game().sources_meant_by(path) {
            self.paths.insert(id, Some(path.into()));
        }
    }

    /// The file and the line, as the editor counts.
    fn place(&mut self, source: SourceLine, inspector: &Inspector) -> (Source, u32) {
        let find = || Some(inspector.game().find_source(source.file)?.display().to_string());
        let path = self.paths.entry(source.file).or_insert_with(find).clone();
        let file = Source {
            name: Some(file_name(&inspector.symbols().lines.file(source.file).name).into()),
            presentation_hint: path.is_none().then_some(SourcePresentationHint::Deemphasize),
            path,
            ..Source::default()
        };
        (file, source.line.saturating_sub(self.line_shift))
    }

    /// A frame's id is one more than its level.
    pub fn stack_trace(
        &mut self,
        asked: StackTraceArguments,
        inspector: &Inspector,
    ) -> StackTraceResponse {
        let (first_id, all): (_, Vec<_>) = match cpu_of_thread(asked.thread_id) {
            Cpu::M68k => {
                let frames = inspector.stack().frames().into_iter();
                (1, frames.map(|it| (it.function, it.pc, it.source)).collect())
            }
            Cpu::Z80 => {
                let frames = inspector.z80_stack().into_iter();
                (FIRST_Z80_FRAME, frames.map(|it| (it.function, it.pc, None)).collect())
            }
        };
        let first = asked.start_frame.unwrap_or(0);
        let levels = asked.levels.filter(|&levels| levels > 0).unwrap_or(u64::MAX);
        let frames = (first_id..).zip(&all).skip(first as usize).take(levels as usize).map(
            |(id, (function, pc, source))| {
                let (source, line) = source.map(|it| self.place(it, inspector)).unzip();
                StackFrame {
                    id,
                    name: function.to_string(),
                    line: line.unwrap_or(0),
                    column: line.map_or(0, |_| self.first_column),
                    source,
                    instruction_pointer_reference: Some(pc.to_string()),
                    can_restart: None,
                    end_column: None,
                    end_line: None,
                    module_id: None,
                    presentation_hint: None,
                }
            },
        );
        StackTraceResponse { stack_frames: frames.collect(), total_frames: Some(all.len() as u64) }
    }

    pub fn disassemble(
        &mut self,
        asked: Disassemble,
        inspector: &Inspector,
    ) -> Result<DisassembleResponse> {
        let named = parse_reference(&asked.memory_reference, inspector)?;
        let (cpu, address) =
            Cpu::of_code_at(named.address.offset(asked.offset.unwrap_or(0) as u32));
        let shift = asked.instruction_offset.unwrap_or(0);
        let count = asked.instruction_count;
        let distance = shift.unsigned_abs() as usize;
        ensure!(
            distance.max(count) <= MOST_INSTRUCTIONS,
            "ask for at most {MOST_INSTRUCTIONS} instructions"
        );
        let (before, skipped) = if shift < 0 { (distance, 0) } else { (0, distance) };
        let start = inspector.listing(cpu).address_before(address, before);
        let lines = inspector.listing(cpu).lines(start, skipped + count.max(before));
        // The editor counts on the instruction that it named being at the place that it asked for.
        let missing =
            before.saturating_sub(lines.iter().take_while(|line| line.address < address).count());
        let filler = DisassembledInstruction {
            address: "-1".into(),
            instruction: String::new(),
            presentation_hint: Some(DisassembledInstructionPresentationHint::Invalid),
            column: None,
            end_column: None,
            end_line: None,
            instruction_bytes: None,
            line: None,
            location: None,
            symbol: None,
        };
        let mut instructions = vec![filler.clone(); missing];
        for line in &lines[skipped..] {
            let bytes: Vec<_> = line.bytes.iter().map(|byte| format!("{byte:02X}")).collect();
            let (location, number) = line.source.map(|it| self.place(it, inspector)).unzip();
            instructions.push(DisassembledInstruction {
                address: cpu.symbol_address(line.address).to_string(),
                instruction: line.text.to_string(),
                instruction_bytes: Some(bytes.join(" ")),
                symbol: line.label.as_ref().map(ToString::to_string),
                location,
                line: number,
                presentation_hint: None,
                ..filler.clone()
            });
        }
        instructions.truncate(count);
        Ok(DisassembleResponse { instructions })
    }
}
