//! The cartridge's header and reset vector.

use super::{Reporter, Rule};

pub(super) fn check(reporter: &mut Reporter) {
    let bytes = reporter.console.rom().bytes();
    let header = reporter.console.rom().header();
    let mut report = |rule, detail: String| reporter.report_at(rule, None, || detail);
    let name = bytes.get(0x100..).unwrap_or_default();
    if !name.starts_with(b"SEGA") && !name.starts_with(b" SEGA") {
        report(Rule::TMSS, "the header does not start with SEGA".into());
    }
    // This fault comes at power-on, before there is any step to watch.
    if bytes.get(7).is_some_and(|low| low % 2 == 1) {
        report(Rule::ADDRESS_ERROR, "the reset vector is odd".into());
    }
    if header.regions.is_empty() {
        report(Rule::HEADER_REGION, "the region field names no region".into());
    }
    if header.checksum != header.computed_checksum && !header.has_sgdk_checksum {
        let stated = header.checksum;
        let real = header.computed_checksum;
        report(
            Rule::HEADER_CHECKSUM,
            format!("the checksum is 0x{stated:04X}, and the sum 0x{real:04X}"),
        );
    }
    let last = header.last_address;
    if (last as usize) < header.size - 1 {
        report(
            Rule::HEADER_SIZE,
            format!("the header ends the ROM at 0x{last:X}, but it has 0x{:X} bytes", header.size),
        );
    }
}
