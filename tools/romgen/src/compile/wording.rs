//! Text with values in it. `{value}` prints a number or text, `{value:3}` a number of three digits,
//! and `{{` a brace. It becomes a string with a code for each value, and a list of those values.

use super::Compiler;
use super::code::hole;
use super::value::Value;
use crate::mistakes::Result;
use crate::names::c_string;
use crate::project::Kind;
use crate::source::Span;
use crate::syntax::{Expression, Node, Shape, parse_expression, unescape};

/// The engine's `WORDING_` codes.
const NUMBER: u8 = 1;
const TEXT: u8 = 2;
const FRACTION: u8 = 3;
const MOST_VALUES: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    /// On one row of the screen, where `\n` is only those two letters.
    Row,
    /// In the dialogue box, or kept in a variable.
    Lines,
    /// For a debugger, in UTF-8 and with fractions.
    Log,
}

#[derive(Default)]
pub(super) struct Wording {
    pub(super) bytes: Vec<u8>,
    pub(super) values: Vec<String>,
    pub(super) glyphs: Vec<u8>,
    pub(super) has_text_value: bool,
}

impl Wording {
    /// The string and the list, as two arguments.
    pub(super) fn arguments(&self) -> String {
        let values = if self.values.is_empty() {
            "NULL".into()
        } else {
            format!("(const s32[]){{{}}}", self.values.join(", "))
        };
        format!("{}, {values}", hole("const char *", c_string(&self.bytes)))
    }

    fn add_text(&mut self, text: &Value) {
        self.bytes.push(TEXT);
        self.values.push(format!("(s32){}", text.c));
        self.has_text_value = true;
    }
}

impl Compiler<'_> {
    pub(super) fn text(&mut self, node: &Node) -> Result {
        let place = format!("{}, {}", self.whole(&node["column"])?, self.whole(&node["row"])?);
        let mut wording = Wording::default();
        self.add_wording(&mut wording, &node["text"], Use::Row)?;
        let count = wording.values.len();
        self.needs.most_text_values = self.needs.most_text_values.max(count);
        self.write(format!("show_text({place}, {}, {count});", wording.arguments()));
        self.needs.glyphs.extend(wording.glyphs);
        Ok(())
    }

    pub(super) fn log(&mut self, node: &Node) -> Result {
        let written = &node["text"];
        let mut wording = Wording::default();
        if matches!(written.shape, Shape::Text(_)) {
            self.add_wording(&mut wording, written, Use::Log)?;
        } else {
            wording.bytes.extend(format!("{} = ", self.project.sources.text(written.span)).bytes());
            self.add_value(&mut wording, written, 1, Use::Log)?;
        }
        self.use_module("log");
        self.write(format!("write_log({});", wording.arguments()));
        Ok(())
    }

    /// Text for a variable that has room for it, which may start with what the variable holds.
    pub(super) fn composed(
        &mut self,
        start: Option<&Value>,
        written: &Expression,
    ) -> Result<Value> {
        let is_constant = self.project.fold(written, &|name| self.is_hidden(name))?.is_some();
        if start.is_none() && (is_constant || !matches!(written.shape, Shape::Text(_))) {
            return self.value_as(written, Kind::Text);
        }
        let mut wording = Wording::default();
        start.inspect(|start| wording.add_text(start));
        self.add_wording(&mut wording, written, Use::Lines)?;
        let value = Value::new(Kind::Text, format!("compose_text({})", wording.arguments()));
        self.needs.composed_glyphs.extend(wording.glyphs);
        Ok(value)
    }

    pub(super) fn add_wording(
        &mut self,
        wording: &mut Wording,
        written: &Expression,
        used: Use,
    ) -> Result {
        if !matches!(written.shape, Shape::Text(_)) {
            match self.value(written)? {
                text if text.kind == Kind::Text => wording.add_text(&text),
                _ => return written.span.fail(
                    "expected text in double quotes, where a number goes in braces: \"{score}\"",
                ),
            }
            return Ok(());
        }
        let sources = self.project.sources;
        let quoted = written.span;
        let source = sources.text(quoted);
        let start = quoted.start + source.find('"').map_or(0, |quote| quote + 1);
        let mut rest = Span { start, end: quoted.start + source.rfind('"').unwrap_or(0), ..quoted };
        while let Some(brace) = sources.text(rest).find('{') {
            let text = sources.text(rest);
            let opening = rest.start + brace;
            let is_doubled = text[brace + 1..].starts_with('{');
            self.add_letters(
                wording,
                Span { end: opening + usize::from(is_doubled), ..rest },
                used,
            )?;
            if is_doubled {
                rest.start = opening + 2;
                continue;
            }
            let Some((inside, _)) = text[brace + 1..].split_once('}') else {
                return Span { start: opening, end: opening + 1, ..rest }
                    .fail("this `{` is never closed; write `{{` for a brace");
            };
            let (value, digits) = inside.split_once(':').unwrap_or((inside, "1"));
            let span = Span { start: opening + 1, end: opening + 1 + value.len(), ..rest };
            let Ok(digits @ 1..=10) = digits.trim().parse::<u8>() else {
                return span.fail("after the colon comes a number of digits, from 1 to 10");
            };
            if used == Use::Row && wording.values.len() == MOST_VALUES {
                return span.fail(format!(
                    "too many values: one `text` has up to {MOST_VALUES}; write two"
                ));
            }
            self.add_value(wording, &parse_expression(sources, span)?, digits, used)?;
            rest.start = opening + inside.len() + 2;
        }
        self.add_letters(wording, rest, used)
    }

    fn add_value(
        &mut self,
        wording: &mut Wording,
        written: &Expression,
        digits: u8,
        used: Use,
    ) -> Result {
        let value = self.value(written)?;
        let c = match value.kind {
            Kind::Text => {
                wording.add_text(&value);
                return Ok(());
            }
            Kind::Actor if used == Use::Log => {
                wording.add_text(&Value::new(Kind::Text, format!("or_nobody({})->name", value.c)));
                return Ok(());
            }
            Kind::Fraction if used == Use::Log => {
                wording.bytes.push(FRACTION);
                wording.values.push(value.c);
                return Ok(());
            }
            // Format 1 wraps all but a long number to 16 bits.
            kind if kind == Kind::Long || !self.project.is_format_1() => {
                value.converted(Kind::Long, written.span)?.c
            }
            _ => format!("(s16){}", value.converted(Kind::Whole, written.span)?.c),
        };
        wording.bytes.extend([NUMBER, digits]);
        wording.values.push(c);
        wording.glyphs.extend(b"-0123456789");
        Ok(())
    }

    fn add_letters(&mut self, wording: &mut Wording, span: Span, used: Use) -> Result {
        let text = unescape(self.project.sources.text(span)).replace("}}", "}");
        let bytes = match used {
            Use::Row => self.project.font.encode(&text, span)?,
            Use::Lines => self.project.font.encode(&text.replace("\\n", "\n"), span)?,
            Use::Log => text.into_bytes(),
        };
        wording.glyphs.extend(&bytes);
        wording.bytes.extend(bytes);
        Ok(())
    }
}
