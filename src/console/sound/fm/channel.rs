//! A channel: four operators, wired by one of eight algorithms, summed into nine bits.

use super::operator::{Block, Frequency, Operator};
use super::waves::{BLOCK_SAMPLES, FirstOperator, TABLES, Tables, Trace, play_with_feedback};
use crate::console::sound::mixer::{FmTrack, Speakers};
use serde::{Deserialize, Serialize};

static NO_OUTPUT: [i16; BLOCK_SAMPLES] = [0; _];

/// Room for the blocks in progress.
pub(in crate::console::sound) struct Workspace {
    tables: &'static Tables,
    firsts: [FirstOperator; 6],
    rest: LaterOperators,
}

struct LaterOperators {
    trace: Trace,
    /// The last output before the block, and then the block's.
    second: [i16; 1 + BLOCK_SAMPLES],
    third: [i16; BLOCK_SAMPLES],
    fourth: [i16; BLOCK_SAMPLES],
}

impl Default for Workspace {
    fn default() -> Self {
        let rest = LaterOperators {
            trace: Trace::default(),
            second: [0; _],
            third: [0; _],
            fourth: [0; _],
        };
        Self { tables: &TABLES, firsts: Default::default(), rest }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Channel {
    /// In the order of their registers: first, third, second, fourth.
    pub(super) operators: [Operator; 4],
    pub(super) frequency: Frequency,
    pub(super) feedback_and_algorithm: u8,
    pub(super) speakers: Speakers,
    /// The samples that have been played.
    pub(super) position: u64,
    /// The first operator's last two outputs, and the second's last.
    pub(super) first_history: [i16; 2],
    pub(super) second_history: i16,
}

/// Plays a block on each of `channels`, which comes with whether anybody hears it.
pub(super) fn play_block<'a>(
    channels: impl Iterator<Item = (&'a mut Channel, bool)>,
    block: &Block,
    out: &mut FmTrack,
) {
    let FmTrack { workspace, pins, .. } = out;
    let Workspace { tables, firsts, rest } = &mut **workspace;
    let length = block.length;
    let mut finish = |channel: &mut Channel, heard, first: &FirstOperator| {
        if let Some(levels) = channel.play_later_operators(block, heard, tables, first, rest) {
            pins.add(block.start, levels, channel.speakers);
        }
    };
    let mut with_feedback = [const { None }; 6];
    let mut waiting = 0;
    for (channel, heard) in channels {
        channel.position = block.start + length as u64;
        if channel.is_idle(block) {
            continue;
        }
        let first = &mut firsts[waiting];
        first.outputs[..2].copy_from_slice(&channel.first_history);
        let feedback = channel.feedback_and_algorithm >> 3 & 7;
        if !channel.operators[0].run(block, true, &mut first.trace) {
            first.outputs[2..][..length].fill(0);
        } else if feedback == 0 {
            let from = if heard { 0 } else { length.saturating_sub(2) };
            first.trace.play(tables, from, &mut first.outputs[2..][..length]);
        } else {
            first.feedback_shift = 10 - feedback;
            with_feedback[waiting] = Some((channel, heard));
            waiting += 1;
            continue;
        }
        finish(channel, heard, first);
    }
    play_with_feedback(tables, &mut firsts[..waiting], length);
    for ((channel, heard), first) in with_feedback.into_iter().flatten().zip(firsts) {
        finish(channel, heard, first);
    }
}

impl Channel {
    fn is_idle(&self, block: &Block) -> bool {
        self.operators.iter().all(|operator| operator.is_idle(block))
            && (self.first_history, self.second_history) == ([0; 2], 0)
    }

    /// Returns the channel's levels if it is `heard`. If not, only what is kept as state is made.
    ///
    /// The chip's pipeline makes some operators hear their modulator's previous output.
    fn play_later_operators<'a>(
        &mut self,
        block: &Block,
        heard: bool,
        tables: &Tables,
        first: &FirstOperator,
        rest: &'a mut LaterOperators,
    ) -> Option<&'a [i16]> {
        let length = block.length;
        let algorithm = self.feedback_and_algorithm & 7;
        let LaterOperators { trace, second, third, fourth } = rest;
        let none: &[i16] = &[];
        let mut play = |index: usize, from: usize, inputs: [&[i16]; 2], outputs: &mut [i16]| {
            if self.operators[index].run(block, from < length, trace) {
                trace.modulate(inputs[0], inputs[1]);
                trace.play(tables, from, &mut outputs[..length]);
            } else {
                outputs[from..length].fill(0);
            }
        };

        let first_now = &first.outputs[2..][..length];
        let first_before = &first.outputs[1..][..length];
        let input = if matches!(algorithm, 0 | 3..=6) { first_now } else { none };
        second[0] = self.second_history;
        play(2, if heard { 0 } else { length - 1 }, [input, none], &mut second[1..]);
        self.first_history = [first.outputs[length], first.outputs[length + 1]];
        self.second_history = second[length];

        let second_now = &second[1..][..length];
        let second_before = &second[..length];
        let from = if heard { 0 } else { length };
        let inputs = match algorithm {
            0 | 2 => [second_before, none],
            1 => [second_before, first_before],
            5 => [first_before, none],
            _ => [none, none],
        };
        play(1, from, inputs, third);

        let third = &third[..length];
        let inputs = match algorithm {
            0 | 1 | 4 => [third, none],
            2 => [third, first_now],
            3 => [third, second_before],
            5 => [first_now, none],
            _ => [none, none],
        };
        play(3, from, inputs, fourth);

        let carriers = match algorithm {
            _ if !heard => return None,
            0..=3 => {
                fourth[..length].iter_mut().for_each(|output| *output >>= 5);
                return Some(&fourth[..length]);
            }
            4 => [&NO_OUTPUT, &NO_OUTPUT, second_now],
            5 | 6 => [&NO_OUTPUT, third, second_now],
            _ => [first_now, third, second_now],
        };
        Some(sum_carriers(carriers, &mut fourth[..length]))
    }
}

/// Each carrier loses its five low bits, and the sum saturates after every one.
#[inline(always)]
fn sum_carriers<'a>([first, third, second]: [&[i16]; 3], fourth: &'a mut [i16]) -> &'a [i16] {
    let add = |sum: i16, output: i16| (sum + (output >> 5)).clamp(-256, 255);
    for (((level, &first), &third), &second) in fourth.iter_mut().zip(first).zip(third).zip(second)
    {
        *level = add(add(add(first >> 5, third), second), *level);
    }
    fourth
}
