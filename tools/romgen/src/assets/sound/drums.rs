//! A tune's own samples. What its file does with the DAC is cut into hits, and hits that are the
//! same share one sample.

use super::samples::{self, BLOCK};
use super::vgm::RATE;
use super::{CARTRIDGE_BYTES, Reading, number_at};
use std::collections::HashMap;
use std::ops::Range;

const MOST_LEVELS: usize = 64 << 20;
/// A longer silence between two logged writes ends a hit. Shorter ones are a Z80 kept waiting.
const LONGEST_GAP: u32 = 400;
/// A hit starts on a tick, so logged runs that are shorter than this are played as one.
const SHORTEST_RUN: u32 = 1500;
/// Logs have a few stray writes around a hit.
const STRAY_LEVELS: usize = 32;

enum Timing {
    /// Levels a second.
    Even(f64),
    /// When each level was written.
    Logged(Vec<u32>),
}

pub(super) struct Hit {
    pub(super) start: u32,
    levels: Vec<u8>,
    timing: Timing,
}

impl Hit {
    /// How long its first `count` levels last.
    fn seconds(&self, count: usize) -> f64 {
        match &self.timing {
            Timing::Even(rate) => count as f64 / rate,
            Timing::Logged(times) => f64::from(times[count.max(1) - 1] - self.start + 1) / RATE,
        }
    }

    fn length(&self) -> f64 {
        self.seconds(self.levels.len())
    }

    fn is_start_of(&self, longer: &Self) -> bool {
        let (strays, tolerance) = match self.timing {
            Timing::Even(_) => (0, 0.004),
            Timing::Logged(_) => (STRAY_LEVELS.min(self.levels.len() / 8), 0.03),
        };
        let count = self.levels.len() - strays;
        longer.levels.starts_with(&self.levels[..count])
            && (self.seconds(count) / longer.seconds(count) - 1.0).abs() < tolerance
    }

    fn for_driver(&self) -> Vec<u8> {
        let wave = self.levels.iter().map(|&level| (f32::from(level) - 128.0) / 128.0);
        match &self.timing {
            Timing::Even(rate) => samples::for_driver(&wave.collect::<Vec<_>>(), *rate),
            Timing::Logged(times) => {
                let mut held = Vec::new();
                for (level, &time) in wave.zip(times) {
                    held.resize((time - self.start) as usize, held.last().copied().unwrap_or(0.0));
                    held.push(level);
                }
                samples::for_driver(&held, RATE)
            }
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Stream {
    is_dac: bool,
    step: usize,
    base: usize,
    rate: f64,
    start: usize,
    count: usize,
}

/// The stream that has the DAC.
struct Playing {
    id: u8,
    loops: bool,
    is_reversed: bool,
    /// It had played this many levels at this time.
    done: usize,
    since: u32,
}

/// Levels that were written one by one, from one place in the bank.
#[derive(Default)]
struct Run {
    levels: Vec<u8>,
    times: Vec<u32>,
    starts_loop: bool,
}

impl Run {
    fn is_short(&self) -> bool {
        self.times[self.times.len() - 1] - self.times[0] < SHORTEST_RUN
    }
}

#[derive(Default)]
pub(super) struct Dac {
    bank: Vec<u8>,
    blocks: Vec<Range<usize>>,
    position: usize,
    is_enabled: bool,
    streams: HashMap<u8, Stream>,
    playing: Option<Playing>,
    run: Run,
    runs: Vec<Run>,
    hits: Vec<Hit>,
    level_count: usize,
}

impl Dac {
    pub(super) fn is_overfull(&self) -> bool {
        self.level_count + 100 * (self.hits.len() + self.runs.len()) > MOST_LEVELS
    }

    pub(super) fn add_block(&mut self, block: &[u8]) {
        self.blocks.push(self.bank.len()..self.bank.len() + block.len());
        self.bank.extend(block);
    }

    pub(super) fn enable(&mut self, now: u32, is_enabled: bool) {
        if is_enabled != self.is_enabled {
            self.hear_stream(now);
            self.is_enabled = is_enabled;
        }
    }

    pub(super) fn seek(&mut self, position: usize) {
        self.position = position;
        self.end_run();
    }

    pub(super) fn mark_loop(&mut self) {
        self.end_run();
        self.run.starts_loop = true;
    }

    pub(super) fn write_from_bank(&mut self, now: u32) {
        if let Some(&level) = self.bank.get(self.position) {
            self.position += 1;
            self.write(now, level);
        }
    }

    pub(super) fn write(&mut self, now: u32, level: u8) {
        if !self.is_enabled {
            return;
        }
        if self.run.times.last().is_some_and(|last| now - last > LONGEST_GAP) {
            self.end_run();
        }
        self.run.levels.push(level);
        self.run.times.push(now);
        self.level_count += 1;
    }

    fn end_run(&mut self) {
        if !self.run.levels.is_empty() {
            self.runs.push(std::mem::take(&mut self.run));
        }
    }

    /// Obeys one of the commands from 0x90 to 0x95.
    pub(super) fn control_stream(&mut self, now: u32, command: &[u8]) {
        let number = |at, length| number_at(command, at, length).unwrap_or(0);
        let (code, id) = (command[0], command[1]);
        let mut stream = self.streams.get(&id).copied().unwrap_or_default();
        let is_playing = self.playing.as_ref().is_some_and(|playing| playing.id == id);
        let mut starts = None;
        match code {
            0x90 => stream.is_dac = command[2..] == [0x02, 0x00, 0x2A],
            0x91 => (stream.step, stream.base) = (number(3, 1), number(4, 1)),
            0x92 if number(2, 4) as f64 == stream.rate => return,
            0x92 => stream.rate = number(2, 4) as f64,
            0x93 => {
                if number(2, 4) != 0xFFFF_FFFF {
                    stream.start = number(2, 4) + stream.base;
                }
                stream.count = match command[6] & 3 {
                    0 => stream.count,
                    1 => number(7, 4),
                    2 => (number(7, 4) as f64 * stream.rate / 1000.0) as usize,
                    _ => usize::MAX,
                };
                starts = Some((command[6] & 0x80 != 0, command[6] & 0x10 != 0));
            }
            0x95 => {
                let block = self.blocks.get(number(2, 2)).cloned().unwrap_or_default();
                stream.start = block.start + stream.base;
                stream.count = block.len() / stream.step.max(1);
                starts = Some((command[4] & 1 != 0, command[4] & 0x10 != 0));
            }
            _ if is_playing || id == 0xFF => {
                self.hear_stream(now);
                self.playing = None;
            }
            _ => {}
        }
        let starts = starts.filter(|_| stream.is_dac);
        if is_playing || starts.is_some() {
            self.hear_stream(now);
        }
        if let Some((loops, is_reversed)) = starts {
            self.playing = Some(Playing { id, loops, is_reversed, done: 0, since: now });
        }
        self.streams.insert(id, stream);
    }

    /// Makes a hit of what the stream has played since the last one.
    fn hear_stream(&mut self, now: u32) {
        let Some(playing) = &mut self.playing else { return };
        let Stream { step, rate, start, count, .. } = self.streams[&playing.id];
        let step = step.max(1);
        let count = count.min(self.bank.len().saturating_sub(start).div_ceil(step));
        let due = (f64::from(now - playing.since) * rate / RATE) as usize;
        let end = playing.done + due.min(MOST_LEVELS);
        let heard = playing.done..if playing.loops && count > 0 { end } else { end.min(count) };
        if self.is_enabled && !heard.is_empty() {
            let level = |index: usize| {
                let index = index % count;
                self.bank
                    [start + step * if playing.is_reversed { count - 1 - index } else { index }]
            };
            self.level_count += heard.len();
            let levels = heard.map(level).collect();
            self.hits.push(Hit { start: playing.since, levels, timing: Timing::Even(rate) });
        }
        (playing.done, playing.since) = (end, now);
    }

    /// `None` if they are too many.
    pub(super) fn finish(mut self, end: u32) -> Option<Vec<Hit>> {
        // The last sample rings on past the end, unless it would do so for ever.
        let rings = self.playing.as_ref().is_some_and(|playing| !playing.loops);
        self.hear_stream(if rings { end + 10 * RATE as u32 } else { end });
        self.end_run();
        if self.is_overfull() {
            return None;
        }
        let mut joined: Vec<Run> = Vec::new();
        for run in self.runs {
            let follows = |last: &&mut Run| {
                !run.starts_loop && run.times[0] - last.times[last.times.len() - 1] <= LONGEST_GAP
            };
            match joined.last_mut().filter(follows) {
                Some(last) if last.levels.len() < STRAY_LEVELS && !run.is_short() => *last = run,
                Some(last) if last.is_short() || run.is_short() => {
                    last.levels.extend(run.levels);
                    last.times.extend(run.times);
                }
                _ => joined.push(run),
            }
        }
        // A level that never changes is silence.
        joined.retain(|run| run.levels.iter().any(|&level| level != run.levels[0]));
        self.hits.extend(joined.into_iter().map(|run| Hit {
            start: run.times[0],
            levels: run.levels,
            timing: Timing::Logged(run.times),
        }));
        self.hits.sort_by_key(|hit| hit.start);
        Some(self.hits)
    }
}

/// The samples of all the hits, and the bytes of them that each plays.
pub(super) fn store(hits: &[Hit]) -> Reading<(Vec<u8>, Vec<Range<usize>>)> {
    let mut order: Vec<_> = (0..hits.len()).collect();
    order.sort_by_key(|&index| std::cmp::Reverse(hits[index].levels.len()));
    let mut stored: Vec<(&Hit, Range<usize>)> = Vec::new();
    let mut by_start: HashMap<&[u8], Vec<usize>> = HashMap::new();
    let mut places = vec![0..0; hits.len()];
    let mut size = 0;
    for index in order {
        let hit = &hits[index];
        let length = samples::blocks_in(hit.length()) * BLOCK;
        let alike = by_start.entry(&hit.levels[..hit.levels.len().min(16)]).or_default();
        let found = alike.iter().take(1000).find(|&&other| hit.is_start_of(stored[other].0));
        let whole = found.copied().unwrap_or_else(|| {
            alike.push(stored.len());
            stored.push((hit, size..size + length));
            size += length;
            stored.len() - 1
        });
        let whole = &stored[whole].1;
        places[index] = whole.start..whole.end.min(whole.start + length);
        if size >= CARTRIDGE_BYTES {
            return Err("has more samples than a cartridge holds; use fewer or shorter ones".into());
        }
    }
    let mut bytes = Vec::new();
    for (hit, place) in stored {
        bytes.extend(hit.for_driver());
        bytes.resize(place.end, 0);
    }
    Ok((bytes, places))
}
