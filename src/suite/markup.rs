//! Users' text inside XML and HTML.

use std::fmt::{self, Write};

/// Stays text in an element and in a quoted attribute.
pub(super) struct Escaped<'a>(pub &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|letter| match letter {
            '<' | '>' | '&' | '"' | '\'' | '\n' | '\t' | '\r' => {
                write!(out, "&#{};", u32::from(letter))
            }
            // XML cannot hold these even by number.
            '\0'..' ' | '\u{FFFE}' | '\u{FFFF}' => out.write_char(char::REPLACEMENT_CHARACTER),
            _ => out.write_char(letter),
        })
    }
}
