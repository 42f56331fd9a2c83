//! Has discovery find the player, in a game whose profile has none.

use crate::console::ports::Buttons;
use crate::discovery::{self, Progress, SelfPlay};
use crate::engine::profile::Profile;
use crate::explore::archive::Situation;
use crate::explore::crew::Worker;
use crate::explore::subject::Subject;

const MOST_FRAMES_TO_GET_INTO_PLAY: usize = 1500;
const FRAMES_OF_PLAY: usize = 600;
/// Discovery forks the play many times over, and follows every value. What that costs is taken
/// from the budget, at so many frames for each that it studies.
const COST_OF_A_STUDIED_FRAME: u64 = 12;
/// Playing by itself, it tries the pad in forks.
const COST_OF_A_PLAYED_FRAME: u64 = 1;

/// A smaller budget is better spent on play, with the first sprite for the player.
pub(in crate::explore) const FEWEST_FRAMES_FOR_A_STUDY: u64 = 40_000;

/// Plays on from a situation, and returns the game's profile with the player that this shows.
pub(in crate::explore) fn study(
    worker: &mut Worker,
    subject: &Subject,
    from: &Situation,
) -> Option<Profile> {
    let trial = &mut worker.trial;
    trial.unpack(&from.packed);
    let mut self_play = SelfPlay::new(trial.console());
    let mut inputs = from.trail.inputs();
    let (mut in_menus, mut in_play) = (0, 0);
    while in_menus < MOST_FRAMES_TO_GET_INTO_PLAY && in_play < FRAMES_OF_PLAY {
        let pads = [self_play.buttons(trial.console()), Buttons::NONE];
        trial.run_frame(pads);
        inputs.push(pads);
        *if self_play.has_played() { &mut in_play } else { &mut in_menus } += 1;
    }
    worker.other_frames += COST_OF_A_PLAYED_FRAME * (in_menus + in_play) as u64;
    if in_play == 0 {
        return None;
    }
    let mut play = subject.prefix.continued(&inputs);
    worker.other_frames +=
        play.frames.end - play.frames.start + COST_OF_A_STUDIED_FRAME * in_play as u64;
    play.frames.start = play.frames.end - in_play as u64;
    let known = &subject.game().profile;
    let found = discovery::discover(&play, known, Progress(&mut || Ok(()))).ok()?;
    known.unsaved_with(&found.profile, play.rom.bytes()).ok().filter(|_| found.has_player())
}
