//! Users' text and pictures inside XML and HTML.

use base64::display::Base64Display;
use base64::engine::general_purpose::STANDARD;
use std::fmt::{self, Write};

/// Stays text in an element and in a quoted attribute.
pub(crate) struct Escaped<'a>(pub &'a str);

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

/// A PNG file as the address of a picture within the page.
pub(crate) struct Png<'a>(pub &'a [u8]);

impl fmt::Display for Png<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "data:image/png;base64,{}", Base64Display::new(self.0, &STANDARD))
    }
}
