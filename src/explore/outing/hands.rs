//! Random input that is like a person's: directions are held, and buttons are tapped or held.

use crate::console::ports::Buttons;
use crate::debug::actions::Pads;
use fastrand::Rng;
use std::ops::Range;

const DIRECTIONS: [Buttons; 4] = [Buttons::LEFT, Buttons::RIGHT, Buttons::UP, Buttons::DOWN];
const RARE_BUTTONS: [Buttons; 5] =
    [Buttons::START, Buttons::X, Buttons::Y, Buttons::Z, Buttons::MODE];
/// After so many frames against a wall, it may turn.
const FRAMES_OF_A_BUMP: u32 = 6;
const PERCENT_UNUSED: u8 = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Manner {
    /// Moves about, jumps and fires.
    Playing,
    /// Taps one button at a time, Start among them.
    Choosing,
    Waiting,
}

impl Manner {
    /// `is_in_control` is `None` if no player is known.
    pub fn drawn(rng: &mut Rng, is_in_control: Option<bool>) -> Self {
        let (playing, choosing) = match is_in_control {
            Some(true) => (94, 3),
            Some(false) => (55, 35),
            None => (55, 40),
        };
        match rng.u8(..100) {
            draw if draw < playing => Self::Playing,
            draw if draw < playing + choosing => Self::Choosing,
            _ => Self::Waiting,
        }
    }
}

/// One finger, which presses and lets go for lengths of its own.
struct Finger {
    button: Buttons,
    down: Range<u32>,
    up: Range<u32>,
    is_down: bool,
    frames_left: u32,
}

struct Hand {
    allowed: Buttons,
    manner: Manner,
    longest_course: u32,
    /// A direction, or in a menu any one button.
    course: Buttons,
    frames_left: u32,
    fingers: Vec<Finger>,
}

impl Hand {
    fn new(
        rng: &mut Rng,
        allowed: Buttons,
        manner: Manner,
        grip: Option<Buttons>,
        last: Buttons,
    ) -> Self {
        let has_action = !allowed.actions().is_empty();
        let mut finger = |button: Buttons| {
            let is_rare =
                RARE_BUTTONS.contains(&button) && (has_action || button == Buttons::START);
            let draws = match grip.filter(|_| Buttons::ACTIONS.contains(&button)) {
                Some(grip) if grip.contains(button) => PERCENT_UNUSED..100,
                Some(_) => return None,
                None => 0..100,
            };
            let (down, up) = match rng.u8(draws) {
                0..3 if is_rare => (2..8, 20..120),
                _ if is_rare => return None,
                0..PERCENT_UNUSED => return None,
                PERCENT_UNUSED..37 => (60..300, 1..4),
                37..55 => (1..8, 2..20),
                _ => (4..36, 2..44),
            };
            // A jump that is under way goes on.
            let is_down = last.contains(button) && rng.bool();
            let frames_left = rng.u32(..up.end.min(30));
            Some(Finger { button, down, up, is_down, frames_left })
        };
        let buttons =
            Buttons::ACTIONS.into_iter().chain(RARE_BUTTONS).filter(|&it| allowed.contains(it));
        let fingers =
            buttons.filter_map(&mut finger).filter(|_| manner == Manner::Playing).collect();
        let longest_course = [20, 32, 48, 100][rng.usize(..4)];
        let heading = last.directions();
        let goes_on = manner == Manner::Playing && !heading.is_empty() && rng.bool();
        let frames_left = if goes_on { rng.u32(4..longest_course) } else { 0 };
        Self { allowed, manner, longest_course, course: heading, frames_left, fingers }
    }

    fn turn(&mut self, rng: &mut Rng) {
        let [left, right, up, down] = DIRECTIONS;
        let mut one_of = |choices: &[Buttons]| {
            let allowed: Vec<_> = choices.iter().filter(|&&it| self.allowed.contains(it)).collect();
            rng.choice(allowed).copied().unwrap_or_default()
        };
        let (course, frames) = match self.manner {
            Manner::Waiting => (Buttons::NONE, 60..61),
            Manner::Choosing if !self.course.is_empty() => (Buttons::NONE, 4..30),
            Manner::Choosing => {
                let [start, a, b, c] = [Buttons::START, Buttons::A, Buttons::B, Buttons::C];
                (
                    one_of(&[
                        start, start, start, start, a, a, b, c, c, up, down, down, left, right,
                    ]),
                    2..8,
                )
            }
            Manner::Playing => {
                let straight = [
                    left,
                    left,
                    left,
                    right,
                    right,
                    right,
                    right,
                    up,
                    up,
                    down,
                    down,
                    Buttons::NONE,
                ];
                let slanting = [left | up, left | down, right | up, right | down];
                (one_of(&[&straight[..], &straight, &slanting].concat()), 2..self.longest_course)
            }
        };
        (self.course, self.frames_left) = (course, rng.u32(frames));
    }

    fn next(&mut self, rng: &mut Rng, frames_at_rest: u32) -> Buttons {
        let has_bumped = self.manner == Manner::Playing
            && frames_at_rest % FRAMES_OF_A_BUMP == FRAMES_OF_A_BUMP - 1;
        if self.frames_left == 0 || has_bumped && !self.course.is_empty() && rng.u8(..3) == 0 {
            self.turn(rng);
        }
        self.frames_left -= 1;
        let mut held = self.course;
        for finger in &mut self.fingers {
            if finger.frames_left == 0 {
                finger.is_down = !finger.is_down;
                finger.frames_left =
                    rng.u32(if finger.is_down { &finger.down } else { &finger.up }.clone());
            }
            finger.frames_left -= 1;
            if finger.is_down {
                held |= finger.button;
            }
        }
        held
    }
}

pub(super) struct Hands {
    hands: [Hand; 2],
}

impl Hands {
    /// `last` is what was held in the frame before.
    pub fn new(
        rng: &mut Rng,
        allowed: Pads,
        manner: Manner,
        grip: Option<Buttons>,
        last: Pads,
    ) -> Self {
        Self { hands: [0, 1].map(|pad| Hand::new(rng, allowed[pad], manner, grip, last[pad])) }
    }

    /// Turns the first hand that can to a direction, unless that is none.
    pub fn head(&mut self, rng: &mut Rng, heading: Buttons) {
        let can_turn =
            |hand: &&mut Hand| hand.manner == Manner::Playing && hand.allowed.contains(heading);
        if let Some(hand) = self.hands.iter_mut().find(can_turn).filter(|_| !heading.is_empty()) {
            (hand.course, hand.frames_left) = (heading, rng.u32(8..hand.longest_course));
        }
    }

    /// `frames_at_rest` is for how long a player that is known has not moved.
    pub fn next(&mut self, rng: &mut Rng, frames_at_rest: u32) -> Pads {
        self.hands.each_mut().map(|hand| hand.next(rng, frames_at_rest))
    }
}
