//! Where a panel goes when it is opened.

use super::panels::GAME;
use egui::{Pos2, Vec2, vec2};
use egui_dock::{LeafNode, NodeIndex, Tree};

/// A group is split only if each half would be this large.
const ROOMY: Vec2 = vec2(480.0, 360.0);
/// About what a tab takes of its strip.
const TAB_WIDTH: f32 = 95.0;

/// The group at `typing_at` is left alone: a covered field would hand its keys to the game.
pub(super) fn open(tree: &mut Tree<String>, title: &str, typing_at: Option<Pos2>) {
    let is_free = |group: &LeafNode<String>| !typing_at.is_some_and(|at| group.rect.contains(at));
    match tree.find_tab(&title.to_owned()) {
        Some((index, tab)) if tree[index].get_leaf().is_some_and(is_free) => {
            let _ = tree.set_active_tab(index, tab);
        }
        Some(_) => {}
        None => add(tree, title, is_free),
    }
}

/// A new panel gets half of a group that is large enough. Otherwise it joins the group that has the most
/// room for each of its panels, among those whose strip can show another tab.
fn add(tree: &mut Tree<String>, title: &str, is_free: impl Fn(&LeafNode<String>) -> bool) {
    let tabs = vec![title.to_owned()];
    let groups: Vec<_> = (tree.iter().enumerate())
        .filter_map(|(index, node)| Some((NodeIndex(index), node.get_leaf()?)))
        .filter(|(_, group)| is_free(group) && group.tabs.iter().all(|tab| tab != GAME))
        .map(|(index, group)| (index, size_of(group), group.tabs.len()))
        .collect();
    let halves = groups.iter().filter_map(|&(index, size, _)| {
        let is_wide = size.x / ROOMY.x >= size.y / ROOMY.y;
        let half = size * if is_wide { vec2(0.5, 1.0) } else { vec2(1.0, 0.5) };
        (half.x >= ROOMY.x && half.y >= ROOMY.y).then_some((index, is_wide, half.x * half.y))
    });
    if let Some((index, is_wide, _)) = halves.max_by_key(|half| half.2 as u64) {
        let split = if is_wide { Tree::split_right } else { Tree::split_below };
        split(tree, index, 0.5, tabs);
        return;
    }
    let emptiest = groups.iter().max_by_key(|&&(_, size, count)| {
        let share = size / vec2(count as f32 + 1.0, 1.0);
        (share.x.min(TAB_WIDTH) as u64, (share.x * share.y) as u64, std::cmp::Reverse(count))
    });
    match emptiest.and_then(|group| tree[group.0].get_leaf_mut()) {
        Some(group) => {
            group.append_tab(title.into());
            // The tab bar limits this to its far end, where the new tab is.
            group.scroll = -1e5;
        }
        None => drop(tree.split_right(NodeIndex::root(), 0.5, tabs)),
    }
}

/// A group that has not been drawn yet counts as large, but not so large as to be split.
fn size_of(group: &LeafNode<String>) -> Vec2 {
    if group.rect.is_positive() { group.rect.size() } else { ROOMY }
}
