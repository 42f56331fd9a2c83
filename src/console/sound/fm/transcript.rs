//! The chip's registers, and the writes to them, in a form that every model of the chip takes alike.

use super::envelope::Stage;
use super::operator::{Frequency, Operator};
use super::registers::*;
use super::{Fm, SpecialMode};
use crate::console::clock::MasterClock;
use crate::console::sound::log::{SoundWrite, WriteLog};

const FIRST_OPERATOR_REGISTER: u16 = 0x30;
/// From a frequency's low byte to its high byte.
const TO_HIGH_BYTE: u16 = FREQUENCY_HIGH - FREQUENCY_LOW;
/// 48 dB down.
const FADED_LEVEL: u16 = 0x200;

impl Operator {
    /// Pressing its key again starts the note afresh, which must not wake one that has died away.
    fn holds_note(&self) -> bool {
        let envelope = &self.envelope;
        let has_faded = envelope.keyed
            && envelope.stage != Stage::Attack
            && envelope.level >= FADED_LEVEL
            && !self.shape.has_ssg(0);
        self.key && !has_faded
    }
}

fn frequency_writes(low_register: u16, frequency: Frequency) -> [(u16, u8); 2] {
    let [high, low] = frequency.0.to_be_bytes();
    [(low_register + TO_HIGH_BYTE, high), (low_register, low)]
}

impl Fm {
    /// Leaves out what the chip ignores. A frequency's high byte waits in a latch that all channels
    /// share, which not every model knows, so it is logged along with its low byte.
    #[cold]
    pub(in crate::console::sound) fn log_data(
        &self,
        now: MasterClock,
        port: u8,
        value: u8,
        log: &mut WriteLog,
    ) {
        let address = self.address;
        let mut add = |register, value| log.add(now, SoundWrite::Fm(register, value));
        let is_global = matches!(address, LFO | TIMER_A_HIGH..=KEYS | DAC_LEVEL | DAC_ENABLE);
        match address & 0xFC {
            _ if is_global && port & 2 == 0 => add(address, value),
            _ if address & 3 == 3 => {}
            SEPARATE_FREQUENCY_LOW if address > 0xFF => {}
            low @ (FREQUENCY_LOW | SEPARATE_FREQUENCY_LOW) => {
                let latch = self.frequency_latches[usize::from(low == SEPARATE_FREQUENCY_LOW)];
                add(address + TO_HIGH_BYTE, latch);
                add(address, value);
            }
            FIRST_OPERATOR_REGISTER..FREQUENCY_LOW
            | FEEDBACK_AND_ALGORITHM
            | SPEAKERS_AND_LFO_DEPTHS => add(address, value),
            _ => {}
        }
    }

    /// Registers and their values, with the keys last.
    pub(in crate::console::sound) fn transcript(&self) -> Vec<(u16, u8)> {
        let mode = match self.special_mode {
            SpecialMode::Off => 0,
            SpecialMode::SeparateFrequencies => 0x40,
            SpecialMode::Speech => 0x80,
        };
        let mut writes = vec![
            (LFO, self.lfo.control),
            (TIMER_A_HIGH, (self.timer_a.start_value >> 2) as u8),
            (TIMER_A_LOW, self.timer_a.start_value as u8 & 3),
            (TIMER_CONTROL, mode | u8::from(self.timer_a.run.is_some())),
            (DAC_ENABLE, u8::from(self.dac.enabled) << 7),
            (DAC_LEVEL, ((self.dac.level >> 1) + 0x80) as u8),
        ];
        for (register, frequency) in (SEPARATE_FREQUENCY_LOW..).zip(self.separate_frequencies) {
            writes.extend(frequency_writes(register, frequency));
        }
        let mut keys = Vec::new();
        for (number, channel) in (0..).zip(&self.channels) {
            let (bank, place): (u16, u16) = (number / 3, number % 3);
            let offset = bank << 8 | place;
            let mut pressed = (bank << 2 | place) as u8;
            for (index, operator) in channel.operators.iter().enumerate() {
                let values = [
                    operator.detune_and_multiple,
                    operator.total_level,
                    operator.shape.scaling_and_attack,
                    operator.shape.tremolo_and_decay,
                    operator.shape.sustain_rate,
                    operator.shape.sustain_level_and_release,
                    operator.shape.ssg,
                ];
                let first = FIRST_OPERATOR_REGISTER + offset + 4 * index as u16;
                writes.extend((first..).step_by(0x10).zip(values));
                pressed |= u8::from(operator.holds_note()) * KEY_BITS[index];
            }
            writes.extend(frequency_writes(FREQUENCY_LOW + offset, channel.frequency));
            writes.push((FEEDBACK_AND_ALGORITHM + offset, channel.feedback_and_algorithm));
            let left = u8::from(channel.speakers.left) * LEFT_SPEAKER;
            let right = u8::from(channel.speakers.right) * RIGHT_SPEAKER;
            let depths = channel.operators[0].lfo_depths;
            writes.push((SPEAKERS_AND_LFO_DEPTHS + offset, left | right | depths));
            keys.push((KEYS, pressed));
        }
        [writes, keys].concat()
    }
}
