//! What the scripts turn out to need from the rest of the build.

use super::functions::Instance;
use crate::names::identifier;
use crate::source::Span;
use std::collections::BTreeSet;

/// Something that a script can bring into a scene, for which the scene must then be ready.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Thing {
    Type(usize),
    Sprite(usize),
    Trigger(usize),
    Scene(usize),
    DialogueBox,
    /// A `scroll` of some rows only.
    Bands,
    TileReading,
    TileChanging,
}

#[derive(Default)]
pub(crate) struct Needs {
    pub(crate) modules: BTreeSet<&'static str>,
    /// Who brings in what.
    pub(crate) brings: BTreeSet<(Thing, Thing)>,
    /// What scripts make, and so may be there in any number.
    pub(crate) made_in_play: BTreeSet<Thing>,
    /// The types whose own scripts move them.
    pub(crate) dynamic: BTreeSet<usize>,
    /// Where a script moves another type.
    pub(crate) moved: Vec<(usize, Span)>,
    /// The types that something gives a parent, which may be dynamic.
    pub(crate) children: BTreeSet<usize>,
    /// The codes of the letters in `text`, and of those in the dialogue box.
    pub(crate) glyphs: BTreeSet<u8>,
    pub(crate) dialogue_glyphs: BTreeSet<u8>,
    /// The codes in text that is put together in play, which either may then show.
    pub(crate) composed_glyphs: BTreeSet<u8>,
    pub(crate) most_text_values: usize,
    pub(crate) longest_speech: usize,
    pub(crate) most_choices: usize,
    /// The most that one wait keeps, and where it is.
    pub(crate) kept_words: usize,
    pub(crate) largest_wait: Option<Span>,
    pub(crate) waits_in_pause: bool,
    pub(crate) reads_second_pad: bool,
    pub(crate) reads_six_buttons: bool,
    /// The numbers that `set tile` is given as constants.
    pub(crate) tiles_set: BTreeSet<i32>,
    pub(crate) variables_read: BTreeSet<usize>,
    pub(crate) functions: Vec<Instance>,
    pub(crate) functions_called: BTreeSet<usize>,
    /// Actors' names and keys. Each is one string in ROM, so that pointers can be compared.
    pub(crate) labels: Vec<String>,
}

impl Needs {
    pub(crate) fn label(&mut self, text: &str) -> String {
        let index = self.labels.iter().position(|known| known == text).unwrap_or_else(|| {
            self.labels.push(text.into());
            self.labels.len() - 1
        });
        label_name(index, text)
    }
}

pub(crate) fn label_name(index: usize, text: &str) -> String {
    format!("name_of_{}_{index}", identifier(text))
}
