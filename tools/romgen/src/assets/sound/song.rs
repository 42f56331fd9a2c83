//! Makes a VGM file into a song for the Z80's driver: its samples, and then its operations.

pub(crate) use super::operations::PAGE;
use super::operations::{DRUM, MOST_COUNTED, Operation, WAIT};
use super::registers::Registers;
use super::ticks::{Ticks, in_bursts};
use super::vgm::{self, RATE, Write};
use super::{BLOCK, CARTRIDGE_BYTES, MASTER_CLOCKS, Reading, TICKS_PER_SAMPLE, drums, phrases};
use std::collections::BTreeMap;

/// A sample is mixed about this long before it is heard, so the notes are held back to meet it.
const MIXING_SECONDS: f64 = 0.016;
/// The master clock's ticks in a frame, at 60 Hz and at 50 Hz.
const FRAME_TICKS: [f64; 2] = [3420.0 * 262.0, 3420.0 * 313.0];
/// About what the Z80 plays in a second beside the tune's own samples.
const MOST_OPERATIONS_A_SECOND: usize = 3500;

/// Each pair is for 60 Hz and for 50 Hz.
pub(crate) struct Song {
    pub(crate) bytes: Vec<u8>,
    pub(crate) first_page: usize,
    /// In 256ths of the driver's samples.
    pub(crate) tick_lengths: [u32; 2],
    /// 0 if it loops.
    pub(crate) frames: [u32; 2],
    /// Each follows the file's name.
    pub(crate) warnings: Vec<String>,
}

#[derive(Default)]
struct Tick {
    drum: Option<Operation>,
    writes: Vec<Write>,
    /// The loop goes back to this tick, and skips this many of its writes.
    loop_skips: Option<usize>,
}

pub(crate) fn read(file: &[u8], plays_once: bool) -> Reading<Song> {
    let mut log = vgm::read(file)?;
    log.repeat = log.repeat.filter(|_| !plays_once);
    let writes = in_bursts(&log.writes);
    let ticks = Ticks::find(&log, &writes);
    let (mut bytes, places) = drums::store(&log.hits)?;
    bytes.resize(bytes.len().next_multiple_of(PAGE), 0);

    let delay = (MIXING_SECONDS * RATE / ticks.length).round() as usize;
    let (loop_time, first_looped) = log.repeat.unwrap_or((log.length, writes.len()));
    let loop_tick = ticks.at(loop_time);
    let looped = f64::from(log.length - loop_time);
    let loop_ticks = ((looped / ticks.length).round() as usize).max(log.repeat.iter().len());
    let end = loop_tick + loop_ticks;

    let mut timeline: BTreeMap<usize, Tick> = BTreeMap::new();
    let (intro, repeated) = writes.split_at(first_looped);
    for &(time, write) in intro {
        timeline.entry(ticks.at(time).min(loop_tick) + delay).or_default().writes.push(write);
    }
    if log.repeat.is_some() {
        let first = timeline.entry(loop_tick + delay).or_default();
        first.loop_skips = Some(first.writes.len());
    }
    for &(time, write) in repeated {
        let tick = ticks.at(time).clamp(loop_tick, end);
        timeline.entry(tick + delay).or_default().writes.push(write);
    }
    for (hit, place) in log.hits.iter().zip(places) {
        let blocks = (place.len() / BLOCK) as u16;
        let drum = Some(Operation::with_place(DRUM, place.start, &blocks.to_le_bytes()));
        let mut tick = ticks.at(hit.start).min(end);
        timeline.entry(tick).or_default().drum = drum;
        // The loop starts later by the delay, so its first drums are at its end.
        while log.repeat.is_some() && hit.start >= loop_time && tick < loop_tick + delay {
            tick += loop_ticks;
            timeline.entry(tick).or_default().drum = drum;
        }
    }
    timeline.entry(end + delay).or_default();
    timeline.split_off(&(end + delay + 1));

    let mut registers = Registers::new(&log);
    let (repeat, busiest) = play(&timeline, &mut registers, (RATE / ticks.length) as usize);
    let mut warnings = log.warnings;
    warnings.extend(registers.warnings);
    if busiest > MOST_OPERATIONS_A_SECOND {
        warnings.push(format!(
            "makes {busiest} writes in one second, and the driver keeps up with about {MOST_OPERATIONS_A_SECOND}; it will drag there"
        ));
    }
    let first_page = bytes.len() / PAGE;
    let bytes = phrases::lay_out(bytes, &registers.operations, repeat);
    if bytes.len() > CARTRIDGE_BYTES {
        return Err(format!(
            "takes {} bytes, more than a cartridge holds; shorten it",
            bytes.len()
        ));
    }
    // Stretched a little, the ticks make a loop of just the file's length.
    let tick_length = if looped > RATE { looped / loop_ticks as f64 } else { ticks.length };
    let master_ticks = MASTER_CLOCKS.map(|clock| tick_length / RATE * clock);
    let frames = |region: usize| (end + delay) as f64 * master_ticks[region] / FRAME_TICKS[region];
    Ok(Song {
        bytes,
        first_page,
        tick_lengths: master_ticks.map(|it| (it / TICKS_PER_SAMPLE * 256.0).round() as u32),
        frames: [0, 1].map(|it| if repeat.is_some() { 0 } else { frames(it).ceil() as u32 }),
        warnings,
    })
}

/// Gives the operation that the loop goes back to, and the most operations in one second.
fn play(
    timeline: &BTreeMap<usize, Tick>,
    registers: &mut Registers,
    ticks_a_second: usize,
) -> (Option<usize>, usize) {
    let mut repeat = None;
    let mut seconds = BTreeMap::new();
    let mut waited = 0;
    // A wait is put off until something follows it, as many ticks' writes change nothing.
    let mut wait_until = |tick: usize, operations: &mut Vec<Operation>, at: usize| {
        let ticks = tick - std::mem::replace(&mut waited, tick);
        let wait = |done| Operation::of(&[WAIT + (MOST_COUNTED.min(ticks - done) - 1) as u8]);
        operations.splice(at..at, (0..ticks).step_by(MOST_COUNTED).map(wait));
    };
    for (&number, tick) in timeline {
        let first = registers.operations.len();
        let (before, after) = tick.writes.split_at(tick.loop_skips.unwrap_or(0));
        if tick.loop_skips.is_some() {
            before.iter().for_each(|&write| registers.write(write));
            registers.end_tick();
            wait_until(number, &mut registers.operations, first);
            registers.forget();
            repeat = Some(registers.operations.len());
        }
        registers.operations.extend(tick.drum);
        after.iter().for_each(|&write| registers.write(write));
        registers.end_tick();
        let count = registers.operations.len() - first;
        if count > 0 || timeline.keys().next_back() == Some(&number) {
            wait_until(number, &mut registers.operations, first);
        }
        *seconds.entry(number / ticks_a_second).or_insert(0) += count;
    }
    if repeat.is_none() {
        registers.release();
    }
    (repeat, seconds.into_values().max().unwrap_or(0))
}
