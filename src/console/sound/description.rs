//! The sound chips in a save state. The mixer is the listener's, and has no part in it.

use super::Sound;
use super::fm::Fm;
use super::psg::{Divider, Psg, TICKS_PER_COUNT};
use crate::console::clock::MasterClock;
use crate::console::description::{Checked, Description, Reader, list};

const LONGEST_PSG_PERIOD: u16 = 0x3FF;

impl Sound {
    pub(in crate::console) fn describe(&self) -> Description {
        Description::new()
            .with("heard_until", self.mixed_until)
            .with("ym2612", self.fm.describe())
            .with("psg", self.psg.describe())
    }

    pub(in crate::console) fn from_description(from: &Reader, now: MasterClock) -> Checked<Self> {
        Ok(Self {
            mixed_until: from.key("heard_until").recent_moment(now)?,
            fm: Fm::from_description(&from.key("ym2612"), now)?,
            psg: Psg::from_description(&from.key("psg"), now)?,
        })
    }
}

impl Psg {
    fn describe(&self) -> Description {
        let dividers = self.dividers.iter().map(|divider| {
            Description::new().with("count", divider.remaining).with("high", divider.high)
        });
        Description::new()
            .with("played_until", self.position * TICKS_PER_COUNT)
            .with("selected_register", self.selected_register)
            .with("tone_periods", list(self.tone_periods))
            .with("attenuations", list(self.attenuations))
            .with("noise_control", self.noise_control)
            .with("noise_shift_register", self.noise_shifter)
            .with("dividers", list(dividers))
    }

    fn from_description(from: &Reader, now: MasterClock) -> Checked<Self> {
        let period = |from: &Reader| from.within(0..=LONGEST_PSG_PERIOD);
        let divider = |from: &Reader| {
            Ok(Divider { remaining: period(&from.key("count"))?, high: from.key("high").read()? })
        };
        Ok(Self {
            position: from.key("played_until").recent_moment(now)?.0 / TICKS_PER_COUNT,
            selected_register: from.key("selected_register").within(0..=7)?,
            tone_periods: from.key("tone_periods").array(period)?,
            attenuations: from.key("attenuations").array(|it| it.within(0..=15))?,
            noise_control: from.key("noise_control").within(0..=7)?,
            noise_shifter: from.key("noise_shift_register").read()?,
            dividers: from.key("dividers").array(divider)?,
        })
    }
}
