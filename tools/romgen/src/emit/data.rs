//! The arrays of `assets.c`. Those that are equal are written once.

use super::Emitter;
use crate::names::c_string;
use std::collections::HashMap;
use std::fmt::{Display, LowerHex, Write};

#[derive(Default)]
pub(super) struct Data {
    pub(super) text: String,
    /// For `game.c`.
    pub(super) declarations: String,
    known: HashMap<String, String>,
}

pub(super) fn rows(items: impl IntoIterator<Item = impl Display>, per_row: usize) -> String {
    let mut text = String::from("{");
    for (index, item) in items.into_iter().enumerate() {
        let _ = write!(text, "{}{item},", if index % per_row == 0 { "\n    " } else { " " });
    }
    text + "\n}"
}

impl Emitter<'_> {
    /// The array's name, or `NULL` if it is empty. Its type is that of the items.
    pub(super) fn numbers<T: LowerHex>(&mut self, hint: &str, items: &[T]) -> String {
        let digits = size_of::<T>() * 2;
        let body = rows(
            items.iter().map(|item| format!("0x{item:0digits$x}")),
            if digits == 8 { 8 } else { 16 },
        );
        if items.is_empty() {
            "NULL".into()
        } else {
            self.array(&format!("u{}", digits * 4), hint, body)
        }
    }

    pub(super) fn array(&mut self, c_type: &str, hint: &str, body: String) -> String {
        let data = &mut self.data;
        let name = data.known.entry(body).or_insert_with_key(|body| {
            let name = self.names.fresh(hint);
            let _ = writeln!(data.text, "const {c_type} {name}[] = {body};\n");
            let _ = writeln!(data.declarations, "extern const {c_type} {name}[];");
            name
        });
        name.clone()
    }

    /// The name of an array that is read only as bytes, or by DMA. It is written as a string, which
    /// the compiler reads many times faster than numbers, and is linked after all tables.
    pub(super) fn bytes(&mut self, hint: &str, bytes: &[u8], alignment: usize) -> String {
        let lines: Vec<_> = bytes.chunks(64).map(c_string).collect();
        let body =
            format!("\n    {}", if lines.is_empty() { c_string("") } else { lines.join("\n    ") });
        let data = &mut self.data;
        let name = data.known.entry(format!("{alignment}{body}")).or_insert_with(|| {
            let name = self.names.fresh(hint);
            let length = bytes.len().max(1);
            let _ = writeln!(data.text, "BULK({alignment}) const u8 {name}[{length}] ={body};\n");
            let _ = writeln!(data.declarations, "extern const u8 {name}[];");
            name
        });
        name.clone()
    }

    /// The same for an array of words, which is given as a pointer to them.
    pub(super) fn words(&mut self, hint: &str, words: &[u16]) -> String {
        let bytes: Vec<_> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
        if words.is_empty() {
            "NULL".into()
        } else {
            format!("(const u16 *){}", self.bytes(hint, &bytes, 2))
        }
    }

    /// An array of `game.c`.
    pub(super) fn table(&mut self, c_type: &str, hint: &str, items: &[String]) -> String {
        let name = self.names.fresh(hint);
        let _ = writeln!(self.tables, "static const {c_type} {name}[] = {};\n", rows(items, 1));
        name
    }
}
