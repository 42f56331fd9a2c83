//! An operator: a sine wave's phase and its envelope, traced over a block of samples.

use super::envelope::{Envelope, EnvelopeClock, SILENCE, Shape};
use super::lfo::Lfo;
use super::waves::{INAUDIBLE, Trace};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// The phase has 20 bits, kept at the top of a `u32` so that it wraps by itself.
pub(super) const PHASE_SHIFT: u32 = 12;

/// Three bits of octave above an eleven-bit number, as the registers give them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Frequency(pub(super) u16);

impl Frequency {
    pub(super) fn number(self) -> u16 {
        self.0 & 0x7FF
    }

    pub(super) fn octave(self) -> u8 {
        (self.0 >> 11) as u8 & 7
    }

    /// The octave and its quarter, which scale detune and the envelope's rates.
    fn key_code(self) -> u8 {
        self.octave() << 2 | (self.number() >> 7).saturating_sub(6).min(3) as u8
    }
}

/// What all of a channel's operators share during a block.
#[derive(Clone, Copy)]
pub(super) struct Block {
    pub(super) start: u64,
    pub(super) length: usize,
    pub(super) clock: EnvelopeClock,
    pub(super) lfo: Lfo,
    /// In CSM mode the total level is where the envelope starts, and is not added to it.
    pub(super) speech_mode: bool,
    /// Timer A holds the key down. Such a block is one sample long.
    pub(super) speech_key: bool,
}

impl Block {
    /// Where `sample` lies in the block, or `end` if that is sooner.
    fn offset_of(&self, sample: u64, end: usize) -> usize {
        (sample - self.start).min(end as u64) as usize
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Operator {
    pub(super) detune_and_multiple: u8,
    pub(super) total_level: u8,
    pub(super) shape: Shape,
    // These three are the channel's, but each operator learns of a change in its own cycle.
    pub(super) frequency: Frequency,
    pub(super) lfo_depths: u8,
    pub(super) key: bool,
    pub(super) phase: u32,
    pub(super) envelope: Envelope,
}

impl Operator {
    pub(super) fn is_idle(&self, block: &Block) -> bool {
        !self.key && !block.speech_key && self.envelope == Envelope::IDLE
    }

    /// Runs through the block. Returns whether `trace` is wanted and holds anything audible.
    #[inline(always)]
    pub(super) fn run(&mut self, block: &Block, wanted: bool, trace: &mut Trace) -> bool {
        if self.is_idle(block) {
            return false;
        }
        let total_level = u16::from(self.total_level & 0x7F) << 3;
        let offset = if block.speech_mode { 0 } else { total_level };
        let mut trace = (wanted && offset < INAUDIBLE).then_some(trace);
        let (loudest, phase_from) =
            self.run_envelope(block, total_level, offset, trace.as_deref_mut());
        let mut trace = trace.filter(|_| loudest + offset < INAUDIBLE);
        self.run_phase(block, phase_from..block.length, trace.as_deref_mut());
        // Nobody can hear an idle operator's phase, and a key-on restarts it, so it need not run.
        if self.envelope == Envelope::IDLE {
            self.phase = 0;
        }
        trace.map(|trace| self.add_tremolo(block, trace)).is_some()
    }

    /// Runs the phase too, up to its last restart. Returns the loudest level, and that place.
    #[inline(always)]
    fn run_envelope(
        &mut self,
        block: &Block,
        total_level: u16,
        offset: u16,
        mut trace: Option<&mut Trace>,
    ) -> (u16, usize) {
        let shape = self.shape;
        let key_code = self.frequency.key_code();
        let key = self.key || block.speech_key;
        let mut envelope = self.envelope;
        let mut clock = block.clock;
        let length = block.length;
        let mut at = 0;
        let mut phase_from = 0;
        let mut loudest = SILENCE;
        let mut hold = |level: u16, span: Range<usize>, trace: &mut Option<&mut Trace>| {
            loudest = loudest.min(level);
            if let Some(trace) = trace {
                trace.hold_level(span, level + offset);
            }
        };
        while at < length {
            if !block.speech_key
                && envelope.is_undisturbed(&shape, key)
                && envelope.stage_continues(&shape)
            {
                let rate = envelope.rate(&shape, key_code);
                loop {
                    clock.skip_idle_ticks(rate);
                    let moves = rate != 0 && clock.tick_at < length;
                    let end = if moves { clock.tick_at + 1 } else { length };
                    hold(envelope.audible_level(&shape), at..end, &mut trace);
                    at = end;
                    if moves {
                        envelope.glide(&shape, clock.stride(rate));
                        clock.skip(1);
                    }
                    if at == length || !envelope.stage_continues(&shape) {
                        break;
                    }
                }
                continue;
            }
            let before = envelope;
            let tick = (clock.tick_at == at).then_some(clock);
            clock.skip(tick.is_some().into());
            let forced_level = if block.speech_key { total_level } else { 0 };
            let step = envelope.step(&shape, key_code, key, tick, forced_level);
            let at_rest = envelope == before && envelope.has_ended(&shape);
            let end = if at_rest { length } else { at + 1 };
            hold(step.level, at..end, &mut trace);
            if step.restarts_phase {
                self.run_phase(block, phase_from..end, trace.as_deref_mut());
                self.phase = 0;
                phase_from = end;
            }
            at = end;
        }
        self.envelope = envelope;
        (loudest, phase_from)
    }

    #[inline(always)]
    fn run_phase(&mut self, block: &Block, span: Range<usize>, mut trace: Option<&mut Trace>) {
        let depth = self.lfo_depths & 7;
        let mut at = span.start;
        let mut lfo = block.lfo;
        while at < span.end {
            let mut end = span.end;
            let mut vibrato = 0;
            if depth != 0 {
                lfo = lfo.at(block.start + at as u64);
                end = block.offset_of(lfo.vibrato_holds_until(), end);
                vibrato = lfo.vibrato(depth, self.frequency.number());
            }
            let increment = self.increment(vibrato);
            if let Some(trace) = &mut trace {
                trace.ramp_phase(at..end, self.phase, increment);
            }
            self.phase = self.phase.wrapping_add(increment.wrapping_mul((end - at) as u32));
            at = end;
        }
    }

    /// Detuning a very low note downwards wraps to a very high one.
    #[inline(always)]
    fn increment(&self, vibrato: i32) -> u32 {
        let halves = (2 * i32::from(self.frequency.number()) + vibrato) & 0xFFF;
        let base = ((halves << self.frequency.octave() >> 2) + self.detune()) as u32 & 0x1_FFFF;
        let doubled_multiple = (2 * u32::from(self.detune_and_multiple & 0x0F)).max(1);
        (base * doubled_multiple) >> 1 << PHASE_SHIFT
    }

    /// Detune doubles every two octaves, along these eight steps.
    #[inline(always)]
    fn detune(&self) -> i32 {
        const STEPS: [i32; 8] = [16, 17, 19, 20, 22, 24, 27, 29];
        let lift = match self.detune_and_multiple >> 4 & 3 {
            0 => return 0,
            amount => [0, 4, 12, 16][usize::from(amount)],
        };
        let place = self.frequency.key_code().min(28) + lift;
        let size = STEPS[usize::from(place & 7)] >> (5 - (place >> 3));
        if self.detune_and_multiple & 0x40 == 0 { size } else { -size }
    }

    #[inline(always)]
    fn add_tremolo(&self, block: &Block, trace: &mut Trace) {
        let depth = usize::from(self.lfo_depths >> 4 & 3);
        if self.shape.tremolo_and_decay & 0x80 == 0 || depth == 0 {
            return;
        }
        let mut at = 0;
        let mut lfo = block.lfo;
        while at < block.length {
            lfo = lfo.at(block.start + at as u64);
            let end = block.offset_of(lfo.tremolo_holds_until(), block.length);
            trace.attenuate(at..end, lfo.tremolo() >> [7, 3, 1, 0][depth]);
            at = end;
        }
    }
}
