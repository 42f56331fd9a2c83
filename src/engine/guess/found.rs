//! Something that seems to be an actor, or a crowd of them, before it is described.

use super::evidence::Evidence;
use super::members::Member;
use super::words::{FILLER, SHOT, THING, Vocabulary};
use crate::symbols::source::usage::Uses;
use std::sync::Arc;

/// Each `used` is a variable that says how many of the first rows are in use.
#[derive(Clone, Debug)]
pub(super) enum Rows {
    Struct(String),
    Pointer(String),
    Array {
        array: String,
        count: Option<String>,
        used: Option<String>,
    },
    List {
        first: String,
        next: String,
    },
    /// Plain variables, or with a count, parallel arrays.
    Loose {
        count: Option<u32>,
        used: Option<String>,
    },
}

#[derive(Clone, Debug)]
pub(super) struct Found {
    pub(super) name: String,
    /// Of its variable, or of its x.
    pub(super) path: String,
    pub(super) words: Vec<String>,
    pub(super) file: Option<Arc<str>>,
    pub(super) length: Option<u32>,
    pub(super) rows: Rows,
    /// These and `sprite` are expressions about a row.
    pub(super) coordinates: [Option<String>; 2],
    pub(super) sprite: Option<String>,
    /// What the source places at its position, once for each call.
    pub(super) sprite_paths: Vec<String>,
    /// A row's members, or the variables that go with it.
    pub(super) members: Vec<Member>,
    pub(super) reason: &'static str,
}

impl Found {
    pub(super) fn is_single(&self) -> bool {
        matches!(self.rows, Rows::Struct(_) | Rows::Pointer(_) | Rows::Loose { count: None, .. })
    }

    /// Several structs may have a member of one name, so its uses through this variable go first.
    pub(super) fn uses<'a>(&self, evidence: &Evidence<'a>, member: &Member) -> Option<&'a Uses> {
        if let Rows::Loose { .. } = self.rows {
            return evidence.uses(member);
        }
        let direct = evidence.usage?.of_path(&format!("{}.{}", self.path, member.path));
        direct.filter(|uses| uses.writes > 0 && uses.tests > 0).or(evidence.uses_as_member(member))
    }

    /// The words of a member's name, less those that only say whose it is.
    pub(super) fn own_words(&self, member: &Member) -> Vec<String> {
        let mut words = member.words();
        words.retain(|word| !FILLER.has(word) && !self.words.contains(word) && !THING.has(word));
        words
    }

    /// The members whose whole name is one of these words.
    pub(super) fn members_named(&self, vocabulary: Vocabulary) -> impl Iterator<Item = &Member> {
        let is_named = move |member: &&Member| vocabulary.has(&self.own_words(member).concat());
        self.members.iter().filter(is_named)
    }

    pub(super) fn is_named_as(&self, vocabulary: Vocabulary) -> bool {
        let names_other = |word: &String| {
            SHOT.has(word)
                || THING.has(word)
                    && !["actor", "entity", "object", "obj", "car", "tank"].contains(&&**word)
        };
        vocabulary.any(&self.words) && !self.words.iter().any(names_other)
    }
}
