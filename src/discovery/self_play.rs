//! Plays a game that it knows nothing of, well enough to get past its menus and move about.
//!
//! Twice a second it tries the pad in a fork. If holding a direction or a button makes the picture go on
//! changing, the game is in play. Otherwise it taps the buttons that menus take.

use super::lab::{Lab, Stage};
use crate::console::Console;
use crate::console::ports::Buttons;

const FRAMES_OF_A_TURN: u64 = 30;
const FRAMES_OF_A_TAP: u64 = 4;
const FRAMES_OF_A_TRY: usize = 8;
/// A cursor moves once, or twice if its key repeats.
const FEWEST_MOVES: usize = 3;
/// In turns. A game that has answered lately is between lives, or has the player against a wall.
const PATIENCE: u32 = 3;
const MENU_BUTTONS: [Buttons; 6] =
    [Buttons::START, Buttons::A, Buttons::START, Buttons::C, Buttons::START, Buttons::B];
/// Most levels go on to the right.
const COURSE: [Buttons; 11] = {
    let [left, right, up, down] = [Buttons::LEFT, Buttons::RIGHT, Buttons::UP, Buttons::DOWN];
    [right, right, up, left, right, down, right, right, left, up, right]
};

pub(crate) struct SelfPlay {
    lab: Lab,
    frames: u64,
    turns_in_menus: usize,
    turns_in_play: usize,
    /// How many more turns may go unanswered before it takes the game to be in a menu.
    patience: u32,
}

impl SelfPlay {
    pub fn new(console: &Console) -> Self {
        let lab = Lab::new(console.rom().clone(), console.model());
        Self { lab, frames: 0, turns_in_menus: 0, turns_in_play: 0, patience: 0 }
    }

    /// Whether the game has ever answered the pad as one in play does.
    pub fn has_played(&self) -> bool {
        self.turns_in_play > 0
    }

    fn answers_pad(&mut self, console: &Console) -> bool {
        let start = console.state();
        let mut stages = |held: Buttons| -> Vec<Stage> {
            self.lab.restore(&start);
            let step = |_| {
                self.lab.run_frame([held, Buttons::NONE]);
                self.lab.stage()
            };
            (0..FRAMES_OF_A_TRY).map(step).collect()
        };
        let pairs = [
            [Buttons::LEFT, Buttons::RIGHT],
            [Buttons::UP, Buttons::DOWN],
            [Buttons::A | Buttons::B | Buttons::C, Buttons::NONE],
        ];
        pairs.into_iter().any(|pair| {
            let [one, other] = pair.map(&mut stages);
            let mut gaps: Vec<_> =
                one.iter().zip(&other).map(|(one, other)| gap(one, other)).collect();
            gaps.insert(0, 0);
            gaps.dedup();
            gaps.len() > FEWEST_MOVES
        })
    }

    /// What to hold in the frame that the console is about to run.
    pub fn buttons(&mut self, console: &Console) -> Buttons {
        let within_turn = self.frames % FRAMES_OF_A_TURN;
        self.frames += 1;
        if within_turn == 0 {
            self.patience =
                if self.answers_pad(console) { PATIENCE } else { self.patience.saturating_sub(1) };
            *if self.patience > 0 { &mut self.turns_in_play } else { &mut self.turns_in_menus } +=
                1;
        }
        if self.patience == 0 {
            let button = MENU_BUTTONS[(self.turns_in_menus - 1) % MENU_BUTTONS.len()];
            // A screen must be seen for a while to be known as a scene.
            return if within_turn >= FRAMES_OF_A_TURN - FRAMES_OF_A_TAP {
                button
            } else {
                Buttons::NONE
            };
        }
        let action = Buttons::ACTIONS[(self.frames / 20) as usize % Buttons::ACTIONS.len()];
        let tapped = if self.frames % 20 < 12 { action } else { Buttons::NONE };
        COURSE[self.turns_in_play % COURSE.len()] | tapped
    }
}

/// How far apart two stages are, in a way that ignores the order of their sprites.
fn gap(one: &Stage, other: &Stage) -> i32 {
    let sum = |stage: &Stage| {
        let places =
            stage.sprites.iter().map(|it| it.bounds[0] + 3 * it.bounds[1] + i32::from(it.name));
        places
            .chain(stage.scroll.as_flattened().iter().map(|&scroll| 5 * i32::from(scroll)))
            .sum::<i32>()
    };
    sum(one) - sum(other)
}
