//! Does the game still answer the pad, and if not, why not?
//!
//! Two consoles run side by side from one state, with other buttons held. The game answers if they
//! come to show different things. Its RAM would not tell, as that holds a copy of the pad. Start
//! is tapped on both alike, so a pause alone is no answer, but the play after it is.

mod dead_end;
mod scenery;
mod stretch;

pub(crate) use dead_end::{DeadEnd, DeadEndKind};
pub(crate) use scenery::Scenery;

use crate::console::ports::Buttons;
use crate::console::{Console, State};
use crate::debug::actions::Pads;

const FRAMES_OF_A_GLANCE: usize = 20;
const FRAMES_WITH_START: usize = 600;
/// Forty seconds. A cut scene that takes longer and never changes its screen is not told from a lock.
const LONGEST_CUT_SCENE: usize = 2400;
/// Another input takes other cycles, so one console may be a frame ahead with what it shows.
const FEWEST_DIFFERING_FRAMES: usize = 3;
const FRAMES_OF_A_PRESS: usize = 5;
const FRAMES_BETWEEN_STARTS: usize = 45;

/// Each button alone, and the jumps and moves that need two.
const PRESSES: [&[Buttons]; 17] = [
    &[Buttons::RIGHT, Buttons::C],
    &[Buttons::LEFT, Buttons::A],
    &[Buttons::DOWN, Buttons::B],
    &[Buttons::UP],
    &[Buttons::LEFT],
    &[Buttons::A],
    &[Buttons::DOWN],
    &[Buttons::B],
    &[Buttons::RIGHT],
    &[Buttons::C],
    &[Buttons::X],
    &[Buttons::Y],
    &[Buttons::Z],
    &[Buttons::MODE],
    &[Buttons::UP, Buttons::A],
    &[Buttons::DOWN, Buttons::C],
    &[],
];

type ButtonsByFrame = fn(usize) -> Buttons;

/// Every other round through the presses holds each for six times as long.
fn press_in(frame: usize) -> Buttons {
    let short_round = PRESSES.len() * FRAMES_OF_A_PRESS;
    let within = frame % (7 * short_round);
    let slowed = within.checked_sub(short_round).map_or(within, |later| later / 6);
    PRESSES[slowed / FRAMES_OF_A_PRESS].iter().fold(Buttons::NONE, |all, &button| all | button)
}

fn start_in(frame: usize) -> Buttons {
    if frame % FRAMES_BETWEEN_STARTS < FRAMES_OF_A_PRESS { Buttons::START } else { Buttons::NONE }
}

pub(crate) struct Liveness {
    consoles: [Console; 2],
    /// On all of its consoles, over its whole life.
    pub frames_run: u64,
}

impl Liveness {
    /// The most that [`Self::way_on`] adds to `frames_run`.
    pub const MOST_FRAMES: u64 = 2 * (FRAMES_WITH_START + LONGEST_CUT_SCENE) as u64;
    /// The most that [`Self::answers_at_once`] runs, on its two consoles.
    pub const FRAMES_OF_A_GLANCE: u64 = 2 * FRAMES_OF_A_GLANCE as u64;

    pub fn new(like: &Console) -> Self {
        let consoles = [(); 2].map(|()| Console::without_outputs(like.rom().clone(), like.model()));
        Self { consoles, frames_run: 0 }
    }

    /// As a game in play does, or a menu with a cursor.
    pub fn answers_at_once(&mut self, state: &State) -> bool {
        self.first_answer(state, FRAMES_OF_A_GLANCE, |_| Buttons::NONE).is_some()
    }

    /// Inputs that lead to where the game answers, or to another screen. `None` is a dead end.
    pub fn way_on(&mut self, state: &State) -> Option<Vec<Pads>> {
        let before = Scenery::of(&state.hardware.vdp);
        let tries: [(usize, ButtonsByFrame); 2] =
            [(FRAMES_WITH_START, start_in), (LONGEST_CUT_SCENE, |_| Buttons::NONE)];
        tries.into_iter().find_map(|(frames, on_both)| {
            let answer = self.first_answer(state, frames, on_both);
            let console = &self.consoles[1];
            let has_moved_on = before.is_replaced_in(&console.hardware().vdp);
            let frames = answer.or(has_moved_on.then_some(frames))?;
            Some(
                (0..frames)
                    .map(|frame| [on_both(frame) | press_in(frame), press_in(frame)])
                    .collect(),
            )
        })
    }

    /// How many frames it took. Some games are played with the second pad, so that joins in.
    fn first_answer(
        &mut self,
        state: &State,
        frames: usize,
        on_both: ButtonsByFrame,
    ) -> Option<usize> {
        self.consoles.iter_mut().for_each(|console| console.restore(state));
        let mut differing = 0;
        (1..=frames).find(|&count| {
            let (common, press) = (on_both(count - 1), press_in(count - 1));
            let [still, pressed] = &mut self.consoles;
            still.set_buttons([common, Buttons::NONE]);
            pressed.set_buttons([common | press, press]);
            for console in [&mut *still, &mut *pressed] {
                console.run_frame();
                console.store_cheats();
            }
            self.frames_run += 2;
            differing = if shows_the_same(still, pressed) { 0 } else { differing + 1 };
            differing == FEWEST_DIFFERING_FRAMES
        })
    }
}

fn shows_the_same(one: &Console, other: &Console) -> bool {
    let (one, other) = (&one.hardware().vdp, &other.hardware().vdp);
    one.vram == other.vram && one.cram == other.cram && one.vsram == other.vsram
}
