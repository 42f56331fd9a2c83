//! The rules: what each finds, how bad it is, and how to mend it.

use serde::Serialize;
use std::fmt;
use std::str::FromStr;

/// An error breaks on a console, a warning may, and a note is advice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Severity {
    Error,
    Warning,
    Note,
}

impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        })
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct RuleText {
    pub name: &'static str,
    /// What a console would do, and how to mend it.
    pub advice: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rule {
    pub severity: Severity,
    pub text: &'static RuleText,
}

macro_rules! rules {
    ($($constant:ident, $severity:ident, $name:literal, $advice:literal;)*) => {
        impl Rule {
            $(pub const $constant: Self =
                Self { severity: Severity::$severity, text: &RuleText { name: $name, advice: $advice } };)*
            pub const ALL: &[Self] = &[$(Self::$constant),*];
        }
    };
}

rules! {
    ADDRESS_ERROR, Error, "address-error",
        "A console takes an address error. Align the data, or access it a byte at a time.";
    ILLEGAL_INSTRUCTION, Error, "illegal-instruction",
        "A console takes an exception. Build for the 68000 alone, and look for a jump into data.";
    DIVISION_BY_ZERO, Error, "division-by-zero",
        "A console takes an exception. Test the divisor first.";
    LOCK_UP, Error, "lock-up",
        "A console waits for ever. Look for a wild pointer.";
    ROM_WRITE, Warning, "rom-write",
        "A cartridge loses the write, and a flash cartridge may act on it. Look for a null pointer or const data.";
    STACK_OVERFLOW, Error, "stack-overflow",
        "The stack and the data overwrite each other. Use less of either: smaller locals, no deep recursion.";
    UNINITIALISED_READ, Warning, "uninitialised-read",
        "A console's RAM starts with noise, which differs each time. Write the value first, or clear RAM at start-up.";
    NULL_READ, Warning, "null-read",
        "It gives a piece of the vector table, or of what follows that. Test the pointer first.";
    USE_AFTER_FREE, Warning, "use-after-free",
        "The next allocation may take that memory. Free a block after its last use, and then set the pointer to NULL.";
    HEAP_HEADER, Error, "heap-header",
        "A later allocation hangs, or hands out memory that is in use. Allocate more, or write less.";
    RELEASED_SPRITE, Warning, "released-sprite",
        "The next sprite that is added may take its place. Set the pointer to NULL on releasing it, and test that.";
    SPRITE_TILES, Warning, "sprite-tiles",
        "Those tiles and the sprites' overwrite each other. Load fewer or lower, or give the sprite engine less VRAM.";
    ARRAY_OVERRUN, Warning, "array-overrun",
        "That memory belongs to something else. Look at the loop's bounds: the last index is one less than the length.";
    TMSS, Error, "tmss",
        "Most consoles lock up. Start the header with SEGA, and write SEGA to 0xA14000 before using the VDP if the version is not 0.";
    DMA_CROSSES_128K, Error, "dma-crosses-128k",
        "The source wraps to the start of its 128 KiB. Split the transfer there, or align the data.";
    DMA_IN_PICTURE, Note, "dma-in-picture",
        "The rest is eleven times slower, and may show as tearing or dots. Move less in each frame, or start earlier.";
    VDP_DIRECTION, Warning, "vdp-direction",
        "A console loses such a write, and locks up on such a read. Set the address again; a register write also ends a command.";
    VDP_COMMAND_SPLIT, Error, "vdp-command-split",
        "The halves of two commands mix. Write a command as one long, or mask interrupts around it.";
    SPRITE_OVERFLOW, Note, "sprite-overflow",
        "The line's last sprites vanish. A line holds 20 sprites and 320 pixels, or 16 and 256 in H32.";
    SPRITE_LIST_LOOP, Warning, "sprite-list-loop",
        "The VDP draws the same sprites again until the line is full. Give the last sprite a link of 0.";
    V30_ON_NTSC, Error, "v30-on-ntsc",
        "The picture rolls. Use 30 rows only when the status register says PAL.";
    Z80_BUS_NOT_HELD, Error, "z80-bus-not-held",
        "A console loses the write, or reads noise. Request the bus at 0xA11100, end the reset at 0xA11200, and wait for the grant.";
    FM_BUSY, Warning, "fm-busy",
        "The earlier write may be lost. Wait until bit 7 of the status is clear.";
    Z80_BUS_DURING_DMA, Note, "z80-bus-during-dma",
        "The Z80 stalls until the DMA ends, which distorts samples; with DMA from RAM, some consoles corrupt data. Hold the Z80's bus during DMA, or let the driver buffer.";
    HEADER_REGION, Warning, "header-region",
        "Flash cartridges and emulators may choose the wrong console. Write J, U or E at 0x1F0.";
    SAVE_RAM_UNDECLARED, Warning, "save-ram-undeclared",
        "Flash cartridges give no save RAM unless the header asks. Declare it at 0x1B0.";
    HEADER_CHECKSUM, Note, "header-checksum",
        "A console never reads it, but some tools warn. Write the sum of the words from 0x200 on at 0x18E.";
    HEADER_SIZE, Note, "header-size",
        "A console never reads it, but some tools cut the ROM there. Write the last address at 0x1A4.";
}

impl Rule {
    pub fn name(self) -> &'static str {
        self.text.name
    }

    /// Whether a breach within a library is the mistake of the game's line that called it.
    pub fn blames_the_caller(self) -> bool {
        [
            Self::NULL_READ,
            Self::USE_AFTER_FREE,
            Self::HEAP_HEADER,
            Self::RELEASED_SPRITE,
            Self::SPRITE_TILES,
            Self::ARRAY_OVERRUN,
        ]
        .contains(&self)
    }
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let likeness = |rule: &Self| (strsim::jaro(rule.name(), name) * 1000.0) as u32;
        match Self::ALL.iter().copied().max_by_key(likeness) {
            Some(rule) if rule.name() == name => Ok(rule),
            near => Err(format!(
                "there is no rule `{name}`; did you mean `{}`?",
                near.map_or("", Self::name)
            )),
        }
    }
}
