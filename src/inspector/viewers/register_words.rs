//! The VDP's registers in words.

use crate::console::vdp::{DmaKind, VdpRegisters};

fn switch(name: &str, is_on: bool) -> String {
    format!("{name} {}", if is_on { "on" } else { "off" })
}

/// The settings that are always told, and then those of the rare ones that are on.
fn listed(usual: &[String], rare: &[(bool, &str)]) -> String {
    let rare = rare.iter().filter(|setting| setting.0).map(|setting| setting.1);
    usual.iter().map(String::as_str).chain(rare).collect::<Vec<_>>().join(", ")
}

fn window_edge(value: u8, pixels_per_step: u16, [before, after]: [&str; 2]) -> String {
    match (value & 0x80 != 0, u16::from(value & 0x1F) * pixels_per_step) {
        (false, 0) => "none".into(),
        (false, edge) => format!("{before} {edge}"),
        (true, edge) => format!("{after} {edge}"),
    }
}

/// A register's name, and what its value means.
pub(crate) fn describe(registers: &VdpRegisters, number: usize) -> (&'static str, String) {
    let value = registers.values.get(number).copied().unwrap_or(0);
    let at = |address: usize| format!("at 0x{address:04X}");
    let cells = |bits: u8| ["32", "64", "an invalid number of", "128"][usize::from(bits & 3)];
    match number {
        0 => {
            let rare = [
                (registers.left_column_blanked(), "left column blanked"),
                (!registers.full_colour(), "only eight colours"),
                (registers.counter_latched(), "HV counter latched"),
            ];
            (
                "Mode 1",
                listed(&[switch("line interrupt", registers.line_interrupt_enabled())], &rare),
            )
        }
        1 => {
            let usual = [
                switch("display", registers.display_enabled()),
                switch("frame interrupt", registers.frame_interrupt_enabled()),
                switch("DMA", registers.dma_enabled()),
                format!("{} lines", registers.active_lines()),
            ];
            let rare = [
                (!registers.mode_5(), "Master System mode"),
                (registers.wide_vram(), "128 KiB of VRAM"),
            ];
            ("Mode 2", listed(&usual, &rare))
        }
        2 => ("Plane A", at(registers.plane_a_table())),
        3 => ("Window", at(registers.window_table())),
        4 => ("Plane B", at(registers.plane_b_table())),
        5 => ("Sprite table", at(registers.sprite_table() as usize)),
        7 => ("Backdrop", format!("palette {}, colour {}", value >> 4 & 3, value & 15)),
        10 if value == 0 => ("Line interrupt", "on every line".into()),
        10 => ("Line interrupt", format!("every {} lines", u16::from(value) + 1)),
        11 => {
            let across = ["as a whole", "by the first eight lines", "by cell", "by line"];
            let down = if registers.scrolls_by_column() { "by two cells" } else { "as a whole" };
            let usual = format!("scrolls across {}, down {down}", across[usize::from(value & 3)]);
            ("Mode 3", listed(&[usual], &[(value & 8 != 0, "external interrupt on")]))
        }
        12 => {
            let rare = [
                (registers.shadow_and_highlight(), "shadow and highlight"),
                (registers.interlaced(), "interlaced"),
                (registers.double_resolution(), "double resolution"),
            ];
            ("Mode 4", listed(&[format!("{} pixels wide", registers.active_width())], &rare))
        }
        13 => ("Scroll table", at(registers.horizontal_scroll_entry(0))),
        15 => ("Increment", format!("{value} after each access")),
        16 => ("Plane size", format!("{} by {} cells", cells(value), cells(value >> 4))),
        17 => ("Window across", window_edge(value, 16, ["left of x", "from x"])),
        18 => ("Window down", window_edge(value, 8, ["above line", "from line"])),
        19 | 20 => {
            let unit = if registers.dma_kind() == DmaKind::FromBus { "words" } else { "bytes" };
            ("DMA length", format!("{} {unit}", registers.dma_length()))
        }
        21..=23 => {
            let source = match registers.dma_kind() {
                DmaKind::FromBus => format!("from 0x{:06X}", registers.dma_bus_address()),
                DmaKind::Fill => "a fill".into(),
                DmaKind::Copy => format!("a copy from VRAM 0x{:04X}", registers.dma_counter()),
            };
            ("DMA source", source)
        }
        6 | 14 => ("Upper VRAM", "only for 128 KiB".into()),
        8 | 9 => ("Old scroll", "only for Master System mode".into()),
        _ => ("Missing", "the VDP has no such register".into()),
    }
}
