//! The question as a user types it: a variable, an address or a sound register.

use super::{Change, FollowedWrite, Why};
use crate::console::sound::SoundRegister;
use crate::debug::provenance::Storage;
use crate::inspector::expressions::Expressions;
use anyhow::{Context, Result, ensure};

pub(crate) enum Answer {
    Found(Box<FollowedWrite>),
    /// The search went back to the start of `first_frame`.
    NotFound {
        name: String,
        first_frame: u64,
    },
}

impl Why<'_> {
    /// Refuses a question that [`Self::ask`] would refuse on any frame.
    pub fn check_question(&self, text: &str, wants_change: bool) -> Result<()> {
        if self.sound_register(text, wants_change)?.is_none() {
            Expressions::new(self.play).addressed(text).with_context(|| format!("`{text}`"))?;
        }
        Ok(())
    }

    fn sound_register(&self, text: &str, wants_change: bool) -> Result<Option<SoundRegister>> {
        let register = Expressions::new(self.play).sound_register_of(text);
        let register = register.with_context(|| format!("`{text}`"))?;
        ensure!(
            register.is_none() || !wants_change,
            "`{text}`: changes are found only in work RAM; ask for its last write"
        );
        Ok(register)
    }

    /// The last write up to the present, or the last that stored another value.
    pub fn ask(&self, text: &str, wants_change: bool) -> Result<Answer> {
        let first_frame = self.play.frames().start;
        if let Some(register) = self.sound_register(text, wants_change)? {
            let storage = Storage::Sound(register);
            return Ok(match self.last_write_before(storage, self.play.moment())? {
                Some(write) => Answer::Found(self.follow(storage, write).into()),
                None => Answer::NotFound { name: format!("`{text}`"), first_frame },
            });
        }
        let place = Expressions::new(self.play).place_of(text);
        let frame = self.play.shown_frame().unwrap_or(0);
        let place = place.with_context(|| format!("`{text}` at frame {frame}"))?;
        let (write, first_frame) = match wants_change {
            false => (self.last_write(&place)?, first_frame),
            true => match self.last_changes(&[place])?.remove(0) {
                Change::Made(write) => (Some(*write), first_frame),
                Change::NotSince(frame) => (None, frame),
            },
        };
        Ok(match write {
            Some(write) => Answer::Found(self.follow_place(&place, write).into()),
            None => {
                Answer::NotFound { name: format!("`{text}` ({})", place.location), first_frame }
            }
        })
    }
}
