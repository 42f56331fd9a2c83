//! The arrangement of the panels, in a form of our own that outlasts the docking library's.

use egui_dock::{DockState, Node, NodeIndex, Tree};
use serde::{Deserialize, Serialize};

/// The library keeps a tree in an array that doubles with each level.
const DEEPEST: usize = 10;
/// Titles that stored layouts may hold, each with that of the panel that now does its job.
const FORMER_TITLES: [(&str, &str); 1] = [("Breaks", "Breakpoints")];

fn present_title(stored: &str) -> String {
    let renamed = FORMER_TITLES.iter().find(|(former, _)| *former == stored);
    renamed.map_or(stored, |(_, present)| present).into()
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(in crate::desktop) enum Layout {
    Tabs {
        tabs: Vec<String>,
        active: usize,
    },
    /// `percent` is the first part's share.
    Split {
        side_by_side: bool,
        percent: u8,
        parts: Box<[Layout; 2]>,
    },
}

impl Layout {
    pub fn panel(title: &str) -> Self {
        Self::Tabs { tabs: vec![title.into()], active: 0 }
    }

    pub fn of(dock: &DockState<String>) -> Option<Self> {
        let tree = dock.main_surface();
        if tree.is_empty() { None } else { Self::of_node(tree, NodeIndex::root()) }
    }

    fn of_node(tree: &Tree<String>, index: NodeIndex) -> Option<Self> {
        let (side_by_side, split) = match &tree[index] {
            Node::Empty => return None,
            Node::Leaf(leaf) => {
                return Some(Self::Tabs { tabs: leaf.tabs.clone(), active: leaf.active.0 });
            }
            Node::Horizontal(split) => (true, split),
            Node::Vertical(split) => (false, split),
        };
        let parts = [Self::of_node(tree, index.left())?, Self::of_node(tree, index.right())?];
        let percent = (split.fraction * 100.0).round() as u8;
        Some(Self::Split { side_by_side, percent, parts: Box::new(parts) })
    }

    /// Panels that `exists` does not know, as from another version, are left out.
    pub fn to_dock(&self, exists: impl Fn(&str) -> bool) -> DockState<String> {
        let mut dock = DockState::new(vec![String::new()]);
        self.fill(dock.main_surface_mut(), NodeIndex::root());
        let mut seen = std::collections::HashSet::new();
        let unwanted: Vec<_> = (dock.iter_all_tabs().map(|(_, title)| title.clone()))
            .filter(|title| !exists(title) || !seen.insert(title.clone()))
            .collect();
        for title in unwanted {
            dock.find_tab(&title).map(|path| dock.remove_tab(path));
        }
        dock
    }

    /// Turns a leaf into this layout.
    fn fill(&self, tree: &mut Tree<String>, index: NodeIndex) {
        match self {
            Self::Tabs { tabs, active } if *active < tabs.len() => {
                tree[index] = Node::leaf_with(tabs.iter().map(|it| present_title(it)).collect());
                let _ = tree.set_active_tab(index, *active);
            }
            Self::Split { side_by_side, percent, parts } if index.level() < DEEPEST => {
                let split = if *side_by_side { Tree::split_right } else { Tree::split_below };
                let share = f32::from(*percent).clamp(5.0, 95.0) / 100.0;
                let leaves = split(tree, index, share, vec![String::new()]);
                parts.iter().zip(leaves).for_each(|(part, leaf)| part.fill(tree, leaf));
            }
            _ => {}
        }
    }
}
