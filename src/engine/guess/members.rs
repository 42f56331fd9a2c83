//! A variable or a member of one, with the ways to name it.

use super::words::words;
use crate::symbols::types::{Field, Kind, TypeId, Types};

/// How far into structs members are looked for, and how many of one struct's.
pub(super) const DEEPEST: usize = 4;
const MOST_MEMBERS: usize = 512;

#[derive(Clone, Debug)]
pub(super) struct Member {
    /// An expression: `game->player.x`, or within a row, `pos.x`.
    pub(super) text: String,
    /// As the source's uses know it: `game.player.x`.
    pub(super) path: String,
    pub(super) type_id: TypeId,
    /// The source file of its variable.
    pub(super) file: Option<std::sync::Arc<str>>,
}

impl Member {
    /// A row, whose members go by their own names.
    pub(super) fn row(type_id: TypeId) -> Self {
        Self { text: String::new(), path: String::new(), type_id, file: None }
    }

    pub(super) fn last_name(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }

    /// The path of what it is a member of.
    pub(super) fn owner(&self) -> &str {
        self.path.rsplit_once('.').map_or("", |(owner, _)| owner)
    }

    pub(super) fn depth(&self) -> usize {
        self.path.matches('.').count()
    }

    pub(super) fn words(&self) -> Vec<String> {
        words(self.last_name())
    }

    /// The type of its elements, or its own if it is no array.
    pub(super) fn element(&self, types: &Types) -> TypeId {
        types.dimensions(self.type_id).1
    }

    /// The length of an array of one dimension. An array of more has the length 0.
    pub(super) fn length(&self, types: &Types) -> Option<u32> {
        let lengths = types.dimensions(self.type_id).0;
        lengths.first().map(|&length| if lengths.len() == 1 { length } else { 0 })
    }

    /// Of this struct, or of the one that this points to.
    pub(super) fn members(&self, types: &Types) -> Vec<Self> {
        let pointee = self.type_id.pointee();
        let (arrow, dot) = match (self.text.is_empty(), pointee) {
            (true, _) => ("", ""),
            (false, Some(_)) => ("->", "."),
            (false, None) => (".", "."),
        };
        let member = |field: &Field| Self {
            text: format!("{}{arrow}{}", self.text, field.name),
            path: format!("{}{dot}{}", self.path, field.name),
            type_id: field.type_id,
            file: self.file.clone(),
        };
        types
            .fields(pointee.unwrap_or(self.type_id))
            .unwrap_or_default()
            .iter()
            .map(member)
            .collect()
    }

    /// All members, nearest first, through the structs and pointers that `enters` lets in.
    pub(super) fn descendants(&self, types: &Types, enters: impl Fn(&Self) -> bool) -> Vec<Self> {
        let mut all = self.members(types);
        let mut next = 0;
        while let Some(member) = all.get(next).filter(|_| all.len() < MOST_MEMBERS) {
            if member.depth() < self.depth() + DEEPEST && enters(member) {
                all.extend(member.members(types));
            }
            next += 1;
        }
        all
    }
}

pub(super) fn is_number(types: &Types, id: TypeId) -> bool {
    matches!(
        types.kind(id),
        Kind::Integer { .. }
            | Kind::Character
            | Kind::Fixed { .. }
            | Kind::Float
            | Kind::Enum { .. }
    )
}

/// Whether it points to one of the engine's sprites.
pub(super) fn is_sprite_pointer(types: &Types, id: TypeId) -> bool {
    id.pointee().is_some_and(|pointee| types.name(pointee).trim_matches('_') == "Sprite")
}
