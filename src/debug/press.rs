//! Something that a player does for some frames, as `--press` gives it.

use crate::console::ports::{Controls, Hand, Lineup};
use std::ops::Range;
use std::str::FromStr;

/// `[pN:]BUTTON@FRAME[+HELD]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Press {
    player: usize,
    hand: Hand,
    first_frame: u64,
    frames: u64,
}

impl Press {
    pub const USUAL_FRAMES: u64 = 5;

    /// What to tell the user, if the game can never see it in these frames, on these controllers.
    pub fn warning_for(&self, run: &Range<u64>, lineup: Lineup) -> Option<String> {
        let cause = match run.end.checked_sub(1) {
            _ if self.end() <= run.start => format!("the run starts at frame {}", run.start),
            Some(last) if self.first_frame > last => format!("the run ends with frame {last}"),
            _ => lineup.obstacle_to(self.player, self.hand)?,
        };
        let done = self.hand.text_for(self.player);
        Some(format!("{done}@{} is never pressed, as {cause}", self.first_frame))
    }

    /// The frame after its last.
    pub fn end(&self) -> u64 {
        self.first_frame.saturating_add(self.frames)
    }

    /// Where two point one mouse or gun at once, the later in the list counts.
    pub fn held_in(presses: &[Self], frame: u64) -> Controls {
        let mut held = Controls::default();
        for press in presses {
            if frame.checked_sub(press.first_frame).is_some_and(|since| since < press.frames) {
                held.0[press.player] = held.0[press.player].joined(press.hand);
            }
        }
        held
    }
}

impl FromStr for Press {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const FORM: &str = "write BUTTON@FRAME[+HELD], as in start@60, right@100+200 or p2:a@10";
        let (done, time) = text.split_once('@').ok_or(FORM)?;
        let number = |text: &str| text.trim().parse::<u64>().map_err(|_| FORM);
        let (first_frame, frames) = match time.split_once('+') {
            Some((first, frames)) => (number(first)?, number(frames)?),
            None => (number(time)?, Self::USUAL_FRAMES),
        };
        if frames == 0 {
            return Err("a button is held for at least 1 frame".into());
        }
        let (player, hand) = Hand::of_player(done)?;
        Ok(Self { player, hand, first_frame, frames })
    }
}
