//! Stacks and disassembly, with the paths that the editor can open.

use super::wire::Request;
use crate::engine::Inspector;
use crate::engine::code::Cpu;
use crate::symbols::code_map::{FileId, SourceLine};
use crate::symbols::names::file_name;
use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::HashMap;

const MOST_INSTRUCTIONS: usize = 10_000;

pub(super) fn parse_reference(reference: &str, offset: Option<i64>) -> Result<u32> {
    let hexadecimal = reference.strip_prefix("0x").map(|digits| u32::from_str_radix(digits, 16));
    let address =
        hexadecimal.unwrap_or_else(|| reference.parse()).ok().context("this is not an address")?;
    Ok(address.wrapping_add(offset.unwrap_or(0) as u32))
}

#[derive(Default)]
pub(super) struct Sources {
    /// 1 for an editor that counts lines from 0.
    pub line_shift: u32,
    paths: HashMap<FileId, Option<String>>,
}

impl Sources {
    /// A file in which the editor sets breakpoints is shown under the editor's own path.
    pub fn note_editors_path(&mut self, path: &str, inspector: &Inspector) {
        for id in inspector.game().sources_meant_by(path) {
            self.paths.insert(id, Some(path.into()));
        }
    }

    /// Adds the file, under `key`, and the line.
    fn place(&mut self, object: &mut Value, key: &str, source: SourceLine, inspector: &Inspector) {
        let find = || Some(inspector.game().find_source(source.file)?.display().to_string());
        let name = file_name(&inspector.symbols().lines.file(source.file).name);
        object[key] = match self.paths.entry(source.file).or_insert_with(find) {
            Some(path) => json!({ "name": name, "path": path }),
            None => json!({ "name": name, "presentationHint": "deemphasize" }),
        };
        object["line"] = source.line.saturating_sub(self.line_shift).into();
    }

    /// A frame's id is one more than its level.
    pub fn stack_trace(&mut self, request: &Request, inspector: &Inspector) -> Result<Value> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Arguments {
            start_frame: Option<usize>,
            levels: Option<usize>,
        }
        let Arguments { start_frame, levels } = request.arguments()?;
        let (all, levels) = (inspector.stack_frames(), levels.filter(|&levels| levels > 0));
        let wanted =
            (1..).zip(&all).skip(start_frame.unwrap_or(0)).take(levels.unwrap_or(usize::MAX));
        let mut frames = Vec::new();
        for (id, frame) in wanted {
            let mut shown = json!({
                "id": id, "name": frame.function, "line": 0, "column": 0,
                "instructionPointerReference": frame.pc.to_string(),
            });
            frame.source.inspect(|&source| self.place(&mut shown, "source", source, inspector));
            frames.push(shown);
        }
        Ok(json!({ "stackFrames": frames, "totalFrames": all.len() }))
    }

    pub fn disassemble(&mut self, request: &Request, inspector: &Inspector) -> Result<Value> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Arguments {
            memory_reference: String,
            offset: Option<i64>,
            instruction_offset: Option<i32>,
            instruction_count: usize,
        }
        let asked: Arguments = request.arguments()?;
        let address = parse_reference(&asked.memory_reference, asked.offset)?;
        let (shift, count) = (asked.instruction_offset.unwrap_or(0), asked.instruction_count);
        let distance = shift.unsigned_abs() as usize;
        ensure!(
            distance.max(count) <= MOST_INSTRUCTIONS,
            "ask for at most {MOST_INSTRUCTIONS} instructions"
        );
        let (before, skipped) = if shift < 0 { (distance, 0) } else { (0, distance) };
        let start = inspector.address_before(Cpu::M68k, address, before);
        let lines = inspector.disassemble(Cpu::M68k, start, skipped + count.max(before));
        // The editor counts on the instruction that it named being at the place that it asked for.
        let missing =
            before.saturating_sub(lines.iter().take_while(|line| line.address < address).count());
        let filler = json!({ "address": "-1", "instruction": "", "presentationHint": "invalid" });
        let mut instructions = vec![filler; missing];
        for line in &lines[skipped..] {
            let bytes: Vec<_> = line.bytes.iter().map(|byte| format!("{byte:02X}")).collect();
            let mut shown = json!({
                "address": format!("0x{:06X}", line.address), "instruction": line.text,
                "instructionBytes": bytes.join(" "),
            });
            line.label.as_ref().inspect(|label| shown["symbol"] = label.to_string().into());
            line.source.inspect(|&source| self.place(&mut shown, "location", source, inspector));
            instructions.push(shown);
        }
        instructions.truncate(count);
        Ok(json!({ "instructions": instructions }))
    }
}
