//! The host's mouse as the console's mouse or gun. It serves the first player who holds either, and
//! any other steers with the directions.

use crate::console::Console;
use crate::console::ports::{Buttons, Controller, Hand, Lineup, MOST_PLAYERS, Pointer};
use crate::desktop::screen::Screen;
use egui::emath::RectTransform;
use egui::{PointerButton, Rect, Ui, Vec2};
use winit::event::MouseButton;

/// Pixels or counts in each frame.
const STEERING_SPEED: i16 = 3;
const PICTURE_SIZE: [i16; 2] = [320, 240];
/// Left, middle and right.
const MOUSE_BUTTONS: [Buttons; 3] = [Buttons::A, Buttons::B, Buttons::C];
const GUN_BUTTONS: [Buttons; 3] = [Buttons::A, Buttons::START, Buttons::B];

#[derive(Default)]
pub(in crate::desktop) struct HostPointer {
    /// As a mouse it is hidden and kept in the window. This is its counts for each of the host's.
    capture: Option<f32>,
    /// In the console's counts, since the last frame.
    motion: Vec2,
    aim: Pointer,
    /// Left, middle and right.
    is_down: [bool; 3],
    /// Since the last frame, so that a click between two frames is not lost.
    was_clicked: [bool; 3],
    steered_aims: [Option<[i16; 2]>; MOST_PLAYERS],
}

/// The player who gets the host's mouse.
pub(in crate::desktop) fn pointing_player(lineup: Lineup) -> Option<(usize, Controller)> {
    lineup.players().find(|(_, held)| !matches!(held, Controller::Pad(_)))
}

/// From the pixels in which a gun aims to the window. Interlace doubles the rows, and not the lines.
pub(in crate::desktop) fn aim_to_window(console: &Console, screen: &Screen) -> RectTransform {
    let rows_in_a_line = console.picture().fields() as f32;
    let from = screen.to_window.from();
    let [min, max] = [from.min, from.max].map(|at| egui::pos2(at.x, at.y / rows_in_a_line));
    RectTransform::from_to(Rect { min, max }, *screen.to_window.to())
}

impl HostPointer {
    pub fn is_captured(&self) -> bool {
        self.capture.is_some()
    }

    /// Returns whether it was captured.
    pub fn let_go(&mut self) -> bool {
        (self.is_down, self.was_clicked, self.motion) = Default::default();
        self.capture.take().is_some()
    }

    pub fn aim(&self) -> Pointer {
        self.aim
    }

    pub fn take_motion(&mut self, by: Vec2) {
        self.motion += by * self.capture.unwrap_or(0.0);
    }

    /// Returns whether the button was the console's. Otherwise it is for the window.
    pub fn take_button(&mut self, button: MouseButton, is_down: bool) -> bool {
        let place = [MouseButton::Left, MouseButton::Middle, MouseButton::Right]
            .iter()
            .position(|it| *it == button);
        let Some(place) = place.filter(|_| self.is_captured()) else { return false };
        self.is_down[place] = is_down;
        self.was_clicked[place] |= is_down;
        true
    }

    /// A click on the picture captures it. Returns whether that has just happened.
    pub fn follow_as_mouse(&mut self, ui: &Ui, screen: &Screen) -> bool {
        let is_clicked =
            ui.rect_contains_pointer(screen.space) && ui.input(|it| it.pointer.primary_clicked());
        let is_new = is_clicked && !self.is_captured();
        if is_new {
            // So the game's pointer crosses the picture about as the host's would.
            self.capture = Some(1.0 / (screen.to_window.scale().y * ui.pixels_per_point()));
        }
        if self.is_captured() {
            ui.ctx().set_cursor_icon(egui::CursorIcon::None);
        }
        is_new
    }

    pub fn follow_as_gun(&mut self, ui: &Ui, console: &Console, screen: &Screen) {
        let at = ui.ctx().pointer_hover_pos().filter(|_| ui.rect_contains_pointer(screen.space));
        let on_picture = at.filter(|&at| screen.to_window.to().contains(at));
        let pixel = on_picture.map(|at| (aim_to_window(console, screen).inverse() * at).floor());
        self.aim = pixel.map_or(Pointer::Away, |at| Pointer::Aim([at.x as i16, at.y as i16]));
        if pixel.is_some() {
            ui.ctx().set_cursor_icon(egui::CursorIcon::None);
        }
        let buttons = [PointerButton::Primary, PointerButton::Middle, PointerButton::Secondary];
        for (place, button) in buttons.into_iter().enumerate() {
            let (is_pressed, is_down) =
                ui.input(|it| (it.pointer.button_pressed(button), it.pointer.button_down(button)));
            // A press that began on a menu or a panel is not a shot.
            let is_shot = is_pressed && at.is_some();
            self.is_down[place] = is_down && (is_shot || self.is_down[place]);
            self.was_clicked[place] |= is_shot;
        }
    }

    /// What a player does in the next frame, given the buttons of that player's keys and game pad.
    pub(super) fn take_hand(&mut self, lineup: Lineup, player: usize, held: Buttons) -> Hand {
        let along = |less, more| {
            STEERING_SPEED * (i16::from(held.contains(more)) - i16::from(held.contains(less)))
        };
        let steering = [along(Buttons::LEFT, Buttons::RIGHT), along(Buttons::UP, Buttons::DOWN)];
        let (controller, pointer) = match lineup.0[player] {
            None | Some(Controller::Pad(_)) => return held.into(),
            Some(Controller::Mouse) => (Controller::Mouse, Pointer::moving(steering)),
            Some(gun) => (gun, self.steer_gun(player, steering)),
        };
        let mut hand = Hand { buttons: held, pointer };
        if pointing_player(lineup) == Some((player, controller)) {
            hand = hand.joined(self.take_own_hand(controller));
        }
        Hand { buttons: hand.buttons.common(controller.buttons()), ..hand }
    }

    fn steer_gun(&mut self, player: usize, by: [i16; 2]) -> Pointer {
        let aim = &mut self.steered_aims[player];
        if by != [0, 0] {
            let from = aim.unwrap_or(PICTURE_SIZE.map(|size| size / 2));
            *aim = Some([0, 1].map(|axis| (from[axis] + by[axis]).clamp(-1, PICTURE_SIZE[axis])));
        }
        aim.map_or(Pointer::Rest, Pointer::Aim)
    }

    fn take_own_hand(&mut self, controller: Controller) -> Hand {
        let was_clicked = std::mem::take(&mut self.was_clicked);
        let is_held = [0, 1, 2].map(|place| self.is_down[place] || was_clicked[place]);
        let of = |buttons: [Buttons; 3]| {
            let held = buttons.into_iter().zip(is_held).filter(|(_, is_held)| *is_held);
            held.fold(Buttons::NONE, |all, (button, _)| all | button)
        };
        match (controller, is_held) {
            (Controller::Mouse, _) => {
                let whole = self.motion.round();
                self.motion -= whole;
                Hand {
                    buttons: of(MOUSE_BUTTONS),
                    pointer: Pointer::moving([whole.x as i16, whole.y as i16]),
                }
            }
            // Its games reload on a shot away from the screen.
            (Controller::Justifier, [.., true]) => {
                Hand { buttons: Buttons::A, pointer: Pointer::Away }
            }
            _ => Hand { buttons: of(GUN_BUTTONS), pointer: self.aim },
        }
    }
}
