//! The answers in words.

use super::{Chain, Change, DmaSource, FollowedWrite, Link, PixelPart, PixelReport, Write};
use crate::debug::pixel::Layer;
use crate::debug::provenance::End;
use crate::engine::stack::{StackEntry, leader_of};
use crate::symbols::value::Value;
use std::fmt;

fn indented(answer: &impl fmt::Display) -> String {
    format!("  {}", answer.to_string().replace('\n', "\n  "))
}

impl Write {
    /// What changed and when, in one line.
    pub fn summary(&self) -> String {
        self.to_string().lines().next().unwrap_or_default().into()
    }

    /// Its stack in the order in which it is told, each entry with the word that goes before it.
    pub fn told_stack(&self) -> impl Iterator<Item = (&'static str, &StackEntry)> {
        let (within, rest) = self.stack.split_at(leader_of(&self.stack));
        let leader = rest.first().map(|entry| ("in", entry));
        let through = within.iter().rev().map(|entry| ("through", entry));
        leader.into_iter().chain(through).chain(rest.iter().skip(1).map(|entry| ("from", entry)))
    }

    /// The function with its line or its address, or else what wrote in place of the 68000.
    pub fn writer(&self) -> String {
        match (self.stack.get(leader_of(&self.stack)), self.by) {
            (Some(entry), _) => entry.to_string(),
            (None, "z80") => "the Z80".into(),
            (None, _) => "the debugger".into(),
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Made(write) => {
                write!(out, "last changed by {} in frame {}", write.writer(), write.frame)
            }
            Self::NotSince(frame) => write!(out, "unchanged since frame {frame}"),
        }
    }
}

impl PixelReport {
    /// The pixel's layer, tile and colour, in one line.
    pub fn summary(&self) -> String {
        self.to_string().lines().next().unwrap_or_default().into()
    }
}

impl fmt::Display for Write {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |value: &Value| match value {
            Value::Text(unknown) if &**unknown == "?" => unknown.to_string(),
            Value::Integer(raw) if self.is_raw => format!("0x{raw:04X}"),
            value => value.to_string(),
        };
        let new = self.new.as_ref().map_or("a fill".into(), shown);
        write!(
            out,
            "{} -> {new} in frame {}, scanline {}",
            shown(&self.old),
            self.frame,
            self.scanline
        )?;
        out.write_str(match self.by {
            "interrupt" => ", as an interrupt pushed its frame",
            "z80" => ", by the Z80",
            "dma" => ", by DMA",
            "debugger" => ", set in the debugger",
            _ => "",
        })?;
        for (word, entry) in self.told_stack() {
            write!(out, "\n  {word} {entry}")?;
        }
        match self.source.as_deref() {
            Some(DmaSource { name, in_rom: true, .. }) => {
                write!(out, "\n  copied from {name} in the ROM")
            }
            Some(DmaSource { name, write: None, .. }) => {
                write!(out, "\n  copied from {name}, to which no write was found")
            }
            Some(DmaSource { name, write: Some(write), .. }) => {
                write!(
                    out,
                    "\n  copied from {name}, which went\n  {}",
                    indented(write).replace('\n', "\n  ")
                )
            }
            None => Ok(()),
        }
    }
}

impl fmt::Display for PixelReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "pixel {},{} of frame {}: ", self.x, self.y, self.frame)?;
        match self.layer {
            Layer::Backdrop => write!(out, "the backdrop"),
            Layer::PlaneA => write!(out, "plane A"),
            Layer::PlaneB => write!(out, "plane B"),
            Layer::Window => write!(out, "the window"),
            Layer::Sprite => write!(out, "sprite {}", self.sprite.unwrap_or(0)),
        }?;
        if let Some(tile) = self.tile {
            write!(out, ", tile {tile}")?;
        }
        write!(out, ", palette {}, colour {}", self.palette_entry / 16, self.palette_entry % 16)?;
        for PixelPart { what, location, write, chains } in &self.parts {
            let write = write.as_ref().map_or("  no write was found".into(), indented);
            write!(out, "\n\n{what} ({location})\n{write}")?;
            chains.iter().try_for_each(|chain| write!(out, "\n{}", indented(chain)))?;
        }
        Ok(())
    }
}

impl Link {
    /// Its name and its value, and how that was made.
    pub fn equation(&self) -> String {
        let Self { name, value, size, .. } = self;
        let value = match value {
            _ if self.is_typed => value.to_string(),
            Value::Integer(number @ 0x400..) => format!("0x{number:00$X}", 2 * usize::from(*size)),
            _ => format!("{} {value}", ["byte", "word", "long"][usize::from(size / 2)]),
        };
        let formula = self.formula.as_ref().map(|it| format!(" = {it}")).unwrap_or_default();
        match self.end {
            Some(End::Rom) => {
                format!("{name} ({value}) in the ROM{}", formula.replacen(" =", ",", 1))
            }
            Some(End::Constant) => format!("{name} ({value}) = a constant"),
            Some(End::Earlier) => format!("{name} ({value}), as it was earlier"),
            Some(End::Register) => format!("{name} ({value}), held since an earlier frame"),
            Some(End::Debugger) => format!("{name} ({value}), set or frozen in the debugger"),
            Some(End::Unwritten) => format!("{name} ({value}), which history has no write to"),
            Some(End::Limit) => format!("{name} ({value}), followed no further"),
            Some(End::State | End::Hardware | End::Aside) | None => {
                format!("{name} ({value}){formula}")
            }
        }
    }

    /// Who wrote it, and when.
    pub fn writer(&self) -> Option<String> {
        let write = self.write.as_ref()?;
        let means = if write.by == "dma" { "DMA in " } else { "" };
        Some(format!("{means}{}, frame {}", write.writer(), write.frame))
    }
}

impl fmt::Display for Chain {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.summary)?;
        let links = self.shown_links();
        // The summary has said all there is of a link that stands alone.
        for (depth, link) in links.iter().filter(|_| self.first.formula.is_some()) {
            write!(out, "\n{}{}", "  ".repeat(depth + 1), link.equation())?;
            if let Some(writer) = link.writer() {
                write!(out, "  // {writer}")?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for FollowedWrite {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write.fmt(out)?;
        self.chains.iter().try_for_each(|chain| write!(out, "\n\n{chain}"))
    }
}
