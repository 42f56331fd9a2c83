//! The overlay: panels that dock beside the game. Each is a view of the engine's `Inspector`.

mod cached;
mod canvas;
mod cell;
mod earlier_ram;
mod expression_field;
pub(super) mod layout;
mod links;
mod naming;
pub(super) mod panels;
mod placement;
mod source;
mod table_cache;
mod table_view;

use super::file_dialog::FileDialog;
use super::game::RunningGame;
use super::notices::Notices;
use super::screen::Screen;
use super::settings::Settings;
use super::theme;
use crate::inspector::Inspector;
use crate::inspector::reports::FrameReport;
use egui_dock::{DockArea, DockState, TabViewer};
use layout::Layout;
use panels::{COLUMN_HEADS, GAME, INPUT_EDITOR, PANELS, Panel, Request};
use std::sync::Arc;
use table_cache::TableCache;

/// The parts of the application that panels may use.
pub(super) struct Surroundings<'a> {
    pub game: &'a mut RunningGame,
    pub notices: &'a mut Notices,
    pub settings: &'a Settings,
    pub screen: &'a mut Screen,
    pub file_dialog: &'a mut FileDialog,
}

/// What the panels have in common.
#[derive(Default)]
pub(super) struct Shared {
    tables: TableCache,
    earlier_ram: earlier_ram::EarlierRam,
    /// With the revision of the game that it is about.
    report: Option<(u64, Arc<FrameReport>)>,
    edit: Option<cell::Edit>,
    place_form: Option<naming::PlaceForm>,
    /// The pixel that `why` is explaining, with the last of egui's passes in which it did.
    asked_pixel: Option<(u64, [usize; 2])>,
    /// A table's name and a row's index.
    selection: Option<(Arc<str>, i64)>,
    /// For other panels. Whichever takes one up is brought to the front.
    requests: Vec<Request>,
}

impl Shared {
    fn report(&mut self, game: &RunningGame) -> Arc<FrameReport> {
        self.report.take_if(|report| report.0 != game.revision());
        self.report
            .get_or_insert_with(|| (game.revision(), game.inspector().report().into()))
            .1
            .clone()
    }
}

/// All that a panel is given.
pub(super) struct View<'a> {
    game: &'a mut RunningGame,
    notices: &'a mut Notices,
    settings: &'a Settings,
    screen: &'a mut Screen,
    file_dialog: &'a mut FileDialog,
    shared: &'a mut Shared,
}

pub(super) struct Overlay {
    dock: DockState<String>,
    /// In the order of `PANELS`. A closed panel keeps its state.
    panels: Vec<Box<dyn Panel>>,
    shared: Shared,
}

fn usual_layout() -> Layout {
    let split = |side_by_side, percent, parts| Layout::Split {
        side_by_side,
        percent,
        parts: Box::new(parts),
    };
    let above = split(true, 47, [GAME, "Actors"].map(Layout::panel));
    let below = split(true, 62, ["Phases", "Timing"].map(Layout::panel));
    split(false, 62, [above, below])
}

fn dock_for(layout: Option<&Layout>) -> DockState<String> {
    let dock =
        |layout: &Layout| layout.to_dock(|title| PANELS.iter().any(|entry| entry.0 == title));
    let has_game = |dock: &DockState<String>| dock.find_tab(&GAME.into()).is_some();
    layout.map(dock).filter(has_game).unwrap_or_else(|| dock(&usual_layout()))
}

impl Overlay {
    pub fn new(layout: Option<&Layout>) -> Self {
        let panels = PANELS.iter().map(|entry| entry.1()).collect();
        Self { dock: dock_for(layout), panels, shared: Shared::default() }
    }

    /// `None` if it is the usual one.
    pub fn layout(&self) -> Option<Layout> {
        Layout::of(&self.dock).filter(|layout| *layout != usual_layout())
    }

    /// For another game: only the layout stays.
    pub fn forget_game(&mut self) {
        *self = Self::new(self.layout().as_ref());
    }

    /// To be called before the last frame that runs before drawing, so that its changes show.
    pub fn note_values(&mut self, inspector: &Inspector) {
        self.shared.tables.note_values(inspector);
        self.shared.earlier_ram.note(inspector);
    }

    #[cfg(test)]
    pub fn selection(&self) -> Option<(&str, i64)> {
        self.shared.selection.as_ref().map(|(table, index)| (&**table, *index))
    }

    pub fn report(&mut self, game: &RunningGame) -> Arc<FrameReport> {
        self.shared.report(game)
    }

    /// Returns whether a panel was opened.
    pub fn panels_menu(&mut self, ui: &mut egui::Ui) -> bool {
        let mut has_opened = false;
        ui.separator();
        ui.horizontal_top(|ui| {
            for column in PANELS.chunk_by(|_, next| !COLUMN_HEADS.contains(&next.0)) {
                let titles = column.iter().map(|entry| entry.0).filter(|title| *title != GAME);
                ui.vertical(|ui| titles.for_each(|title| has_opened |= self.menu_item(ui, title)));
            }
        });
        ui.separator();
        if ui.button("Restore the usual layout").clicked() {
            self.dock = dock_for(None);
        }
        has_opened
    }

    fn menu_item(&mut self, ui: &mut egui::Ui, title: &str) -> bool {
        let place = self.dock.find_tab(&title.to_owned());
        let is_clicked = ui.checkbox(&mut place.is_some(), title).clicked();
        match place {
            _ if !is_clicked => {}
            Some(place) => drop(self.dock.remove_tab(place)),
            None => self.open(title),
        }
        is_clicked && place.is_none()
    }

    /// Brings a panel to the front, or finds it a place.
    pub fn open(&mut self, title: &str) {
        placement::open(self.dock.main_surface_mut(), title, None);
    }

    /// It needs height, which the usual layout has only where Actors is.
    pub fn open_input_editor(&mut self) {
        if self.dock.find_tab(&INPUT_EDITOR.into()).is_none()
            && let Some((group, _)) = self.dock.main_surface().find_tab(&"Actors".into())
        {
            self.dock.main_surface_mut()[group].append_tab(INPUT_EDITOR.into());
        }
        self.open(INPUT_EDITOR);
    }

    pub fn show(&mut self, ui: &mut egui::Ui, surroundings: Surroundings) {
        let Surroundings { game, notices, settings, screen, file_dialog } = surroundings;
        self.shared.tables.follow(game);
        if std::mem::take(&mut game.has_stopped_in_code) {
            self.shared.requests.push(Request::ShowCode(None));
        }
        let view = View { game, notices, settings, screen, file_dialog, shared: &mut self.shared };
        let mut viewer = Viewer { panels: &mut self.panels, view };
        DockArea::new(&mut self.dock)
            .style(dock_style(ui.style()))
            .show_leaf_collapse_buttons(false)
            .show_leaf_close_all_buttons(false)
            .show_inside(ui, &mut viewer);
        if let Some(mut form) = viewer.view.shared.place_form.take()
            && form.show(ui.ctx(), &mut viewer.view)
        {
            self.shared.place_form = Some(form);
        }
        self.keep_game_in_sight();
        for request in std::mem::take(&mut self.shared.requests) {
            if let Some(taker) = self.panels.iter_mut().position(|panel| panel.take(&request)) {
                placement::open(self.dock.main_surface_mut(), PANELS[taker].0, typing_at(ui));
                ui.ctx().request_repaint();
            }
        }
    }

    /// A panel that is dropped on the game's tab would cover it, so it goes elsewhere.
    fn keep_game_in_sight(&mut self) {
        let Some(game) = self.dock.find_tab(&GAME.into()) else { return };
        let neighbours = self.dock.leaf(game.node_path()).map(|leaf| leaf.tabs.clone());
        for title in neighbours.iter().flatten().filter(|title| *title != GAME) {
            self.dock.find_tab(title).map(|place| self.dock.remove_tab(place));
            self.open(title);
        }
    }
}

/// Where the text field is that has the focus.
fn typing_at(ui: &egui::Ui) -> Option<egui::Pos2> {
    let field = ui.memory(|memory| memory.focused()).filter(|_| ui.ctx().text_edit_focused())?;
    Some(ui.ctx().read_response(field)?.rect.left_center())
}

fn dock_style(style: &egui::Style) -> egui_dock::Style {
    let mut dock = egui_dock::Style::from_egui(style);
    dock.separator.color_idle = theme::RULE;
    dock.separator.extra = 60.0;
    dock.tab.tab_body.stroke = egui::Stroke::NONE;
    dock.tab.tab_body.inner_margin = 6.into();
    for tab in [&mut dock.tab.active, &mut dock.tab.focused] {
        tab.text_color = theme::ACCENT;
    }
    dock
}

struct Viewer<'a> {
    panels: &'a mut [Box<dyn Panel>],
    view: View<'a>,
}

impl TabViewer for Viewer<'_> {
    type Tab = String;

    fn title(&mut self, title: &mut String) -> egui::WidgetText {
        title.as_str().into()
    }

    fn ui(&mut self, ui: &mut egui::Ui, title: &mut String) {
        if let Some(index) = PANELS.iter().position(|entry| entry.0 == title) {
            self.panels[index].show(ui, &mut self.view);
        }
    }

    fn is_closeable(&self, title: &String) -> bool {
        title != GAME
    }

    /// A floating panel could hide the game.
    fn allowed_in_windows(&self, _: &mut String) -> bool {
        false
    }

    fn scroll_bars(&self, _: &String) -> [bool; 2] {
        [false; 2]
    }
}
