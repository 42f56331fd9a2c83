//! What an outing notes of the load on the console: frames that lag, and peaks of its resources.

use super::Outing;
use crate::debug::tracker::calls::Callee;
use crate::debug::tracker::record::FrameRecord;
use crate::explore::archive::FrontId;
use crate::explore::leads::{Lag, Peak};
use crate::explore::learning::Place;
use crate::explore::trail::Trail;
use std::sync::Arc;

/// A gauge may walk a whole heap, which would cost a good part of a frame.
const FRAMES_BETWEEN_GAUGES: u64 = 8;
/// A longer lag is a game that never waits, or a hang.
const LONGEST_LAG: usize = 120;
/// A lag is the loading of a level if the player's position jumps within so many frames.
const FRAMES_AFTER_A_LOAD: u32 = 6;
const STACK: &str = "stack";
const SPRITES: &str = "hardware sprites";
const BUSY_CYCLES: &str = "busy cycles";

struct LagFrame {
    trail: Trail,
    callee: Option<Callee>,
}

struct LagRun {
    first_frame: u32,
    frames: Vec<LagFrame>,
    busy_cycles: u64,
    /// The player was moving, the display stayed on, and the scene is still this one.
    seems_in_play: bool,
    scene: Option<Arc<str>>,
}

impl LagRun {
    fn end(&self) -> u32 {
        self.first_frame + self.frames.len() as u32
    }
}

#[derive(Default)]
pub(super) struct Load {
    under_way: Option<LagRun>,
    ended: Vec<LagRun>,
    last_scene: Option<Arc<str>>,
}

impl Load {
    pub fn is_undecided(&self, frame: u32) -> bool {
        let is_young = |run: &LagRun| {
            run.seems_in_play
                && run.frames.len() < LONGEST_LAG
                && frame < run.end() + FRAMES_AFTER_A_LOAD
        };
        // A game that lags all the time must not keep an outing going.
        self.ended.len() < 2 && self.under_way.as_ref().or(self.ended.last()).is_some_and(is_young)
    }
}

/// The innermost call that takes most of a frame.
fn main_callee(record: &FrameRecord) -> Option<Callee> {
    let is_long =
        |start: u32, end: u32| 2 * end.min(record.length).saturating_sub(start) > record.length;
    record.spans.iter().rfind(|span| is_long(span.start, span.end)).map(|span| span.callee)
}

impl Outing<'_> {
    pub(super) fn note_load(&mut self) {
        let player = self.worker.trial.player();
        let (record, console) = (player.raw_record(), &player.console);
        let (timing, callee) = (record.timing(), record.lag.then(|| main_callee(record)).flatten());
        let vdp = &console.hardware().vdp;
        let is_shown = vdp.registers.display_enabled();
        let sprites = vdp.linked_sprites().count();
        let stack_top = console.rom().first_stack_pointer();
        let stack = record.lowest_stack.map_or(0, |lowest| stack_top.wrapping_sub(lowest) as u16);
        let most_sprites = vdp.sprite_capacity();
        let is_due = record.frame.is_multiple_of(FRAMES_BETWEEN_GAUGES);
        let gauges =
            if is_due { self.subject.game().profile.gauges(&player.view()) } else { Vec::new() };

        self.note_lag(timing.lag.then_some(callee), timing.busy_cycles, is_shown);
        for gauge in gauges {
            self.note_peak(&gauge.name, gauge.value, Some(gauge.limit), &gauge.unit);
        }
        // A game that moves its stack above its first one has no depth that can be told.
        self.note_peak(STACK, if stack < 0x8000 { stack.into() } else { 0.0 }, None, "bytes");
        self.note_peak(SPRITES, sprites as f64, Some(most_sprites as f64), "sprites");
        if is_shown
            && !timing.lag
            && self.movement.is_in_control(self.frame)
            && !self.movement.has_jumped_near(self.frame, FRAMES_AFTER_A_LOAD)
        {
            self.note_peak(
                BUSY_CYCLES,
                timing.busy_cycles.into(),
                Some(timing.cycles.into()),
                "cycles",
            );
        }
    }

    /// `lag` is the main callee of a frame that lags.
    fn note_lag(&mut self, lag: Option<Option<Callee>>, busy_cycles: u32, is_shown: bool) {
        let scene = self.reading.scene.clone();
        let last_scene = std::mem::replace(&mut self.load.last_scene, scene.clone());
        let is_too_long =
            self.load.under_way.as_ref().is_some_and(|run| run.frames.len() >= LONGEST_LAG);
        if let Some(callee) = lag.filter(|_| !is_too_long) {
            let frame = LagFrame { trail: self.trail(), callee };
            let run = self.load.under_way.get_or_insert_with(|| LagRun {
                first_frame: self.frame,
                frames: Vec::new(),
                busy_cycles: 0,
                // The start of a lag that is under way as an outing begins is not known.
                seems_in_play: self.frame > 1
                    && self.movement.has_moved_since(self.frame.saturating_sub(90)),
                scene: last_scene,
            });
            run.frames.push(frame);
        }
        let Some(run) = &mut self.load.under_way else { return };
        run.busy_cycles += u64::from(busy_cycles);
        run.seems_in_play &= is_shown && run.scene == scene;
        if lag.is_none() {
            self.load.ended.extend(self.load.under_way.take());
        }
    }

    fn note_peak(&mut self, name: &str, value: f64, limit: Option<f64>, unit: &str) {
        let own = self.haul.peaks.iter().rfind(|(known, _)| **known == *name).map(|(_, peak)| peak);
        let best = own.or(self.known.leads.peaks.get(name));
        let gains_limit = best.is_some_and(|best| best.limit.is_none()) && limit.is_some();
        if let Some(best) = best.filter(|best| gains_limit && best.value >= value) {
            self.haul.peaks.push((name.into(), Peak { limit, ..best.clone() }));
        } else if value > best.map_or(0.0, |best| best.value) {
            let limit = limit.or(best.and_then(|best| best.limit));
            let peak = Peak { value, limit, unit: unit.into(), trail: self.trail() };
            self.haul.peaks.push((name.into(), peak));
            if !self.subject.settings.is_random {
                self.offer(FrontId::Peaks, Place::named(name), value as i64);
            }
        }
    }

    pub(super) fn finish_load(&mut self) {
        for run in std::mem::take(&mut self.load.ended) {
            let has_jumped = |frame| self.movement.has_jumped_near(frame, FRAMES_AFTER_A_LOAD);
            let is_in_play = run.seems_in_play && !(run.first_frame..=run.end()).any(has_jumped);
            let is_sure = !is_in_play || run.end() + FRAMES_AFTER_A_LOAD <= self.frame;
            let LagFrame { trail, callee } = &run.frames[run.frames.len() / 2];
            if is_sure && self.known.leads.wants_lag(*callee, is_in_play, run.busy_cycles) {
                let frames = run.frames.len() as u32;
                self.haul.lags.push(Lag {
                    trail: trail.clone(),
                    frames,
                    busy_cycles: run.busy_cycles,
                    is_in_play,
                    callee: *callee,
                });
            }
        }
    }
}
