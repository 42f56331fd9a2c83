//! The YM2612 in a save state. What the chip counts in samples is written in master ticks.
//!
//! An operator's frequency and LFO depths are copies of its channel's, and are made again on load.

use super::channel::Channel;
use super::envelope::{Envelope, SILENCE, Shape, Stage};
use super::lfo::Lfo;
use super::operator::{Frequency, Operator, PHASE_SHIFT};
use super::registers::{LEFT_SPEAKER, LFO_DEPTHS, RIGHT_SPEAKER};
use super::status::StatusPort;
use super::timer::{Run, Timer};
use super::{Dac, Fm, SpecialMode, TICKS_PER_SAMPLE};
use crate::console::clock::MasterClock;
use crate::console::description::{Checked, Description, Reader, list, named_values, optional};
use crate::console::sound::mixer::Speakers;
use std::ops::RangeInclusive;

const OPERATOR_OUTPUTS: RangeInclusive<i16> = -(1 << 13)..=(1 << 13) - 1;
const DAC_LEVELS: RangeInclusive<i16> = -(1 << 8)..=(1 << 8) - 1;
const HIGHEST_FREQUENCY: u16 = 0x3FFF;
const LAST_ADDRESS: u16 = 0x1FF;
const LAST_LFO_STEP: u8 = 0x7F;

named_values!(SpecialMode {
    Off => "off",
    SeparateFrequencies => "separate_frequencies",
    Speech => "speech",
});
named_values!(Stage { Attack => "attack", Decay => "decay", Sustain => "sustain", Release => "release" });

fn start_of(sample: u64) -> MasterClock {
    MasterClock(sample * TICKS_PER_SAMPLE)
}

fn sample_at(moment: MasterClock) -> u64 {
    moment.0 / TICKS_PER_SAMPLE
}

fn read_frequency(from: &Reader) -> Checked<Frequency> {
    from.within(0..=HIGHEST_FREQUENCY).map(Frequency)
}

impl Fm {
    pub(in crate::console::sound) fn describe(&self) -> Description {
        Description::new()
            .with("reset_at", start_of(self.reset_at))
            .with("last_reached_at", self.latest)
            .with("address", self.address)
            .with("frequency_latches", list(self.frequency_latches))
            .with("channel_3_mode", self.special_mode)
            .with("channel_3_frequencies", list(self.separate_frequencies.map(|it| it.0)))
            .with("channels", list(self.channels.iter().map(Channel::describe)))
            .with("dac", self.dac.describe())
            .with("lfo", self.lfo.describe())
            .with("timer_a", self.timer_a.describe())
            .with("timer_b", self.timer_b.describe())
            .with("status", self.status_port.describe())
    }

    pub(in crate::console::sound) fn from_description(
        from: &Reader,
        now: MasterClock,
    ) -> Checked<Self> {
        let mut fm = Self {
            reset_at: sample_at(from.key("reset_at").moment(now)?),
            latest: from.key("last_reached_at").recent_moment(now)?,
            address: from.key("address").within(0..=LAST_ADDRESS)?,
            frequency_latches: from.key("frequency_latches").read()?,
            special_mode: from.key("channel_3_mode").read()?,
            separate_frequencies: from.key("channel_3_frequencies").array(read_frequency)?,
            channels: from.key("channels").array(|it| Channel::from_description(it, now))?,
            dac: Dac::from_description(&from.key("dac"), now)?,
            lfo: Lfo::from_description(&from.key("lfo"), now)?,
            timer_a: Timer::from_description(&from.key("timer_a"), now)?,
            timer_b: Timer::from_description(&from.key("timer_b"), now)?,
            status_port: StatusPort::from_description(&from.key("status"), now)?,
        };
        for channel in 0..fm.channels.len() {
            let frequencies = fm.operator_frequencies(channel, fm.special_mode);
            for (operator, frequency) in fm.channels[channel].operators.iter_mut().zip(frequencies)
            {
                operator.frequency = frequency;
            }
        }
        Ok(fm)
    }
}

impl Channel {
    fn describe(&self) -> Description {
        let left = if self.speakers.left { LEFT_SPEAKER } else { 0 };
        let right = if self.speakers.right { RIGHT_SPEAKER } else { 0 };
        Description::new()
            .with("played_until", start_of(self.position))
            .with("frequency", self.frequency.0)
            .with("feedback_and_algorithm", self.feedback_and_algorithm)
            .with("speakers_and_lfo_depths", left | right | self.operators[0].lfo_depths)
            .with("operator_1_outputs", list(self.first_history))
            .with("operator_2_output", self.second_history)
            .with("operators", list(self.operators.iter().map(Operator::describe)))
    }

    fn from_description(from: &Reader, now: MasterClock) -> Checked<Self> {
        let output = |from: &Reader| from.within(OPERATOR_OUTPUTS);
        let register: u8 = from.key("speakers_and_lfo_depths").read()?;
        let operator = |from: &Reader| Operator::from_description(from, register & LFO_DEPTHS);
        Ok(Self {
            position: sample_at(from.key("played_until").recent_moment(now)?),
            frequency: read_frequency(&from.key("frequency"))?,
            feedback_and_algorithm: from.key("feedback_and_algorithm").read()?,
            speakers: Speakers {
                left: register & LEFT_SPEAKER != 0,
                right: register & RIGHT_SPEAKER != 0,
            },
            first_history: from.key("operator_1_outputs").array(output)?,
            second_history: output(&from.key("operator_2_output"))?,
            operators: from.key("operators").array(operator)?,
        })
    }
}

impl Operator {
    fn describe(&self) -> Description {
        Description::new()
            .with("detune_and_multiple", self.detune_and_multiple)
            .with("total_level", self.total_level)
            .with("scaling_and_attack", self.shape.scaling_and_attack)
            .with("tremolo_and_decay", self.shape.tremolo_and_decay)
            .with("sustain_rate", self.shape.sustain_rate)
            .with("sustain_level_and_release", self.shape.sustain_level_and_release)
            .with("ssg_eg", self.shape.ssg)
            .with("key_on", self.key)
            .with("phase", self.phase >> PHASE_SHIFT)
            .with("envelope", self.envelope.describe())
    }

    /// The caller sets the frequency.
    fn from_description(from: &Reader, lfo_depths: u8) -> Checked<Self> {
        Ok(Self {
            detune_and_multiple: from.key("detune_and_multiple").read()?,
            total_level: from.key("total_level").read()?,
            shape: Shape {
                scaling_and_attack: from.key("scaling_and_attack").read()?,
                tremolo_and_decay: from.key("tremolo_and_decay").read()?,
                sustain_rate: from.key("sustain_rate").read()?,
                sustain_level_and_release: from.key("sustain_level_and_release").read()?,
                ssg: from.key("ssg_eg").read()?,
            },
            frequency: Frequency::default(),
            lfo_depths,
            key: from.key("key_on").read()?,
            phase: from.key("phase").within(0..=u32::MAX >> PHASE_SHIFT)? << PHASE_SHIFT,
            envelope: Envelope::from_description(&from.key("envelope"))?,
        })
    }
}

impl Envelope {
    fn describe(&self) -> Description {
        Description::new()
            .with("attenuation", self.level)
            .with("stage", self.stage)
            .with("key_was_on", self.keyed)
            .with("flipped_by_ssg_eg", self.flipped)
    }

    fn from_description(from: &Reader) -> Checked<Self> {
        Ok(Self {
            level: from.key("attenuation").within(0..=SILENCE)?,
            stage: from.key("stage").read()?,
            keyed: from.key("key_was_on").read()?,
            flipped: from.key("flipped_by_ssg_eg").read()?,
        })
    }
}

impl Dac {
    fn describe(&self) -> Description {
        Description::new()
            .with("played_until", start_of(self.position))
            .with("enabled", self.enabled)
            .with("level", self.level)
    }

    fn from_description(from: &Reader, now: MasterClock) -> Checked<Self> {
        Ok(Self {
            position: sample_at(from.key("played_until").recent_moment(now)?),
            enabled: from.key("enabled").read()?,
            level: from.key("level").within(DAC_LEVELS)?,
        })
    }
}

impl Lfo {
    fn describe(&self) -> Description {
        Description::new()
            .with("control", self.control)
            .with("step", self.step)
            .with("next_step_at", start_of(self.next_step_at))
            .with("divider_was_zero_at", start_of(self.divider_origin))
    }

    fn from_description(from: &Reader, now: MasterClock) -> Checked<Self> {
        let next_step = from.key("next_step_at");
        let next_step_at = sample_at(next_step.moment(now)?);
        next_step.require(next_step_at > 0, "lie after the first sample")?;
        Ok(Self {
            control: from.key("control").read()?,
            step: from.key("step").within(0..=LAST_LFO_STEP)?,
            next_step_at,
            divider_origin: sample_at(from.key("divider_was_zero_at").moment(now)?),
        })
    }
}

impl<const LIMIT: u64, const PRESCALE: u64> Timer<LIMIT, PRESCALE> {
    fn describe(&self) -> Description {
        let running = self.run.map(|run| {
            Description::new()
                .with("since", start_of(run.started))
                .with("overflows_at", start_of(run.overflow))
        });
        Description::new()
            .with("start_value", self.start_value)
            .with("sets_flag", self.sets_flag)
            .with("flag", self.flag)
            .with("running", optional(running))
    }

    fn from_description(from: &Reader, now: MasterClock) -> Checked<Self> {
        let run = |from: &Reader| {
            let started = sample_at(from.key("since").moment(now)?);
            Ok(Run { started, overflow: sample_at(from.key("overflows_at").moment(now)?) })
        };
        Ok(Self {
            start_value: from.key("start_value").within(0..=LIMIT as u16 - 1)?,
            sets_flag: from.key("sets_flag").read()?,
            flag: from.key("flag").read()?,
            run: from.key("running").optional(run)?,
        })
    }
}

impl StatusPort {
    fn describe(&self) -> Description {
        Description::new()
            .with("busy_from", self.busy_from)
            .with("busy_until", self.busy_until)
            .with("last_read", self.last_read)
            .with("leaks_away_at", self.leaked_at)
    }

    fn from_description(from: &Reader, now: MasterClock) -> Checked<Self> {
        Ok(Self {
            busy_from: from.key("busy_from").moment(now)?,
            busy_until: from.key("busy_until").moment(now)?,
            last_read: from.key("last_read").read()?,
            leaked_at: from.key("leaks_away_at").moment(now)?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::console::region::Region;
    use crate::console::sound::{Mixer, Sound};

    #[test]
    fn the_sound_chips_come_back_whole_after_any_writes() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut sound = Sound::default();
        let mut mixer = Mixer::new(Region::Us, Mixer::DEFAULT_SAMPLE_RATE_HZ);
        let mut now = MasterClock(0);
        for _ in 0..400 {
            for _ in 0..30 {
                now += random.u64(..3000);
                let port = 2 * random.u8(..2);
                let global = random.u8(0x22..0x2D);
                let register = if random.u8(..4) == 0 { global } else { random.u8(0x30..0xB8) };
                sound.write_fm(now, port, register, &mut mixer);
                sound.write_fm(now, port + 1, random.u8(..), &mut mixer);
                sound.read_fm_status(now, port, &mut mixer);
                sound.write_psg(now, random.u8(..), &mut mixer);
            }
            sound.run_to(now, &mut mixer);
            let description = sound.describe().into();
            assert_eq!(Sound::from_description(&Reader::new(&description), now).unwrap(), sound);
        }
    }
}
