//! Which two numbers are a position, and which of several positions is the game's own.

use super::members::{Member, is_number};
use super::words::{DERIVED_POSITION, NO_POSITION, POSITION, words};
use crate::symbols::source::usage::Uses;
use crate::symbols::types::{Kind, Types};
use indexmap::IndexMap;
use std::collections::HashSet;

#[derive(Clone, Debug)]
pub(super) struct Position<'m> {
    pub(super) x: &'m Member,
    pub(super) y: &'m Member,
    /// The words of its path that say whose it is: `enemy`, for `enemyPosX`.
    pub(super) owner: Vec<String>,
    /// Of two for one thing, the lower is likelier to be the original and not a copy.
    pub(super) doubt: i32,
}

/// The axis, 0 or 1, and the path's other words.
fn axis_of(member: &Member, paths: &HashSet<&str>) -> Option<(usize, Vec<String>)> {
    let name = member.last_name();
    let mut rest = words(member.owner());
    let mut own = words(name);
    if let Some(at) = own.iter().rposition(|word| word == "x" || word == "y") {
        let axis = usize::from(own.remove(at) == "y");
        rest.extend(own);
        return Some((axis, rest));
    }
    // In `plx` and `xpos` only the twin shows which letter is the axis.
    let start = member.path.len() - name.len();
    member.path.char_indices().skip_while(|(at, _)| *at < start).find_map(|(at, letter)| {
        let (axis, twin) = [('x', 0, "y"), ('X', 0, "Y"), ('y', 1, "x"), ('Y', 1, "X")]
            .into_iter()
            .find_map(|(own, axis, twin)| (own == letter).then_some((axis, twin)))?;
        let before = &member.path[..at];
        let after = &member.path[at + 1..];
        paths
            .contains(&*format!("{before}{twin}{after}"))
            .then(|| (axis, words(&format!("{before}_{after}"))))
    })
}

/// The positions among some members, the likeliest first.
pub(super) fn among<'m, 'u>(
    types: &Types,
    members: &'m [Member],
    uses: impl Fn(&Member) -> Option<&'u Uses>,
) -> Vec<Position<'m>> {
    let paths = members.iter().map(|member| &*member.path).collect();
    let mut axes: IndexMap<_, [Option<&Member>; 2]> = IndexMap::new();
    for member in members.iter().filter(|member| is_number(types, member.element(types))) {
        let Some((axis, mut rest)) = axis_of(member, &paths) else { continue };
        if !NO_POSITION.any(&rest[rest.len().saturating_sub(3)..]) {
            rest.retain(|word| !POSITION.has(word));
            let key = (member.owner(), rest, member.length(types));
            axes.entry(key).or_default()[axis].get_or_insert(member);
        }
    }
    let position =
        |((_, mut owner, _), [x, y]): ((&str, Vec<String>, _), [Option<&'m Member>; 2])| {
            let x = x?;
            let y = y?;
            let before = owner.len();
            owner.retain(|word| !DERIVED_POSITION.has(word));
            let is_fraction =
                matches!(types.kind(x.element(types)), Kind::Fixed { .. } | Kind::Float);
            let is_stepped = [x, y].into_iter().filter_map(&uses).any(|uses| uses.steps > 0);
            let is_in_world =
                ["world", "global"].iter().any(|it| x.path.to_lowercase().contains(it));
            let doubt = 3 * (before - owner.len()) as i32 + x.depth() as i32
                - 4 * i32::from(is_stepped)
                - i32::from(is_fraction)
                - 2 * i32::from(is_in_world);
            Some(Position { x, y, owner, doubt })
        };
    let mut positions: Vec<_> = axes.into_iter().filter_map(position).collect();
    positions.sort_by_key(|position| position.doubt);
    positions
}

/// The member that is this coordinate and says nothing more: `x`, or `pos_x`.
pub(super) fn lone<'m>(types: &Types, members: &'m [Member], axis: &str) -> Option<&'m Member> {
    members
        .iter()
        .filter(|member| is_number(types, member.type_id))
        .find(|member| words(&member.path).iter().filter(|word| !POSITION.has(word)).eq([axis]))
}
