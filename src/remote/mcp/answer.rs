//! A tool's answer: one JSON object of bounded size. A game's text is only ever a string within it,
//! so it cannot pass for a word of ours.

use base64::Engine;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject};
use serde::Serialize;
use serde_json::Value;

const MOST_BYTES: usize = 8000;

/// How much of a value is kept.
#[derive(Clone, Copy)]
struct Limits {
    items: usize,
    letters: usize,
    depth: usize,
}

/// The first under which an answer fits is taken. The last fits any.
const LIMITS: [Limits; 6] = [
    Limits { items: 100, letters: 500, depth: 8 },
    Limits { items: 40, letters: 400, depth: 8 },
    Limits { items: 20, letters: 300, depth: 6 },
    Limits { items: 12, letters: 200, depth: 4 },
    Limits { items: 6, letters: 100, depth: 3 },
    Limits { items: 1, letters: 40, depth: 1 },
];

#[derive(Default)]
pub(super) struct Answer {
    fields: JsonObject,
    png: Option<Vec<u8>>,
    is_error: bool,
}

fn is_nothing(value: &Value) -> bool {
    value.is_null() || value.as_array().is_some_and(Vec::is_empty)
}

/// Spells out what a reader would not see, such as a change of direction or Unicode's tag letters.
fn visible(text: &str, most_letters: usize) -> String {
    let mut shown = String::new();
    for letter in text.chars().take(most_letters) {
        match letter {
            ' '..='~' | '\n' | '\t' => shown.push(letter),
            _ => shown.extend(letter.escape_debug()),
        }
    }
    match text.chars().count().saturating_sub(most_letters) {
        0 => shown,
        rest => format!("{shown}... ({rest} more characters)"),
    }
}

fn cut(value: &Value, limits: Limits) -> Value {
    let inner = Limits { depth: limits.depth.saturating_sub(1), ..limits };
    let rest_of = |length: usize| {
        (length > limits.items)
            .then(|| Value::from(format!("... ({} more)", length - limits.items)))
    };
    match value {
        Value::String(text) => visible(text, limits.letters).into(),
        Value::Array(_) | Value::Object(_) if limits.depth == 0 => "...".into(),
        Value::Array(items) => {
            let kept = items.iter().take(limits.items).map(|item| cut(item, inner));
            kept.chain(rest_of(items.len())).collect()
        }
        Value::Object(fields) => {
            let kept = fields.iter().take(limits.items);
            let kept = kept.map(|(key, value)| (visible(key, limits.letters), cut(value, inner)));
            Value::Object(kept.chain(rest_of(fields.len()).map(|it| ("...".into(), it))).collect())
        }
        other => other.clone(),
    }
}

impl Answer {
    pub fn error(cause: anyhow::Error) -> Self {
        Self { is_error: true, ..Self::default() }.with("error", format!("{cause:#}"))
    }

    /// Null and an empty list are left out.
    pub fn with(self, key: &str, value: impl Serialize) -> Self {
        let value = serde_json::to_value(value).unwrap_or_default();
        if is_nothing(&value) { self } else { self.with_even_nothing(key, value) }
    }

    pub fn with_even_nothing(mut self, key: &str, value: impl Serialize) -> Self {
        self.fields.insert(key.into(), serde_json::to_value(value).unwrap_or_default());
        self
    }

    pub fn with_lines(self, key: &str, text: impl ToString) -> Self {
        self.with(key, text.to_string().lines().filter(|it| !it.is_empty()).collect::<Vec<_>>())
    }

    pub fn with_picture(self, png: Vec<u8>) -> Self {
        Self { png: Some(png), ..self }
    }

    fn bounded(&self) -> Value {
        let under = |limits| {
            Value::Object(
                self.fields.iter().map(|(key, it)| (key.clone(), cut(it, limits))).collect(),
            )
        };
        let mut attempts = LIMITS.into_iter().map(under);
        attempts.find(|it| it.to_string().len() <= MOST_BYTES).unwrap_or_default()
    }

    pub fn into_result(self) -> CallToolResult {
        let mut result = match self.is_error {
            true => CallToolResult::structured_error(self.bounded()),
            false => CallToolResult::structured(self.bounded()),
        };
        if let Some(png) = self.png {
            let encoded = base64::engine::general_purpose::STANDARD.encode(png);
            result.content.push(ContentBlock::image(encoded, "image/png"));
            // A client that is given structured content may show nothing else.
            result.structured_content = None;
        }
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn an_answer_of_any_size_is_cut_to_fit_and_says_so() {
        let wide: JsonObject = (0..300).map(|at| (format!("{at:0>200}"), json!([at]))).collect();
        let answer = Answer::default()
            .with("text", "\u{e0041}".repeat(100_000))
            .with("rows", vec![wide; 300])
            .with("last", 7);
        let bounded = answer.bounded();
        assert!(bounded.to_string().len() <= MOST_BYTES);
        assert!(bounded["text"].as_str().unwrap().ends_with("more characters)"));
        assert!(
            bounded["rows"].as_array().unwrap().last().unwrap().as_str().unwrap().contains("more")
        );
        assert_eq!(bounded["last"], 7);
    }

    #[test]
    fn hidden_letters_are_spelt_out() {
        let answer = Answer::default().with("title", "é\"\u{1b}[2J\u{202e}\u{200b}\u{e0041}");
        assert_eq!(answer.bounded()["title"], "é\"\\u{1b}[2J\\u{202e}\\u{200b}\\u{e0041}");
    }
}
