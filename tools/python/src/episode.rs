//! One game that an agent plays. All of a step happens here, without the GIL.

use crate::emulator::lock;
use crate::errors::raise;
use crate::observation::{Observation, Slot};
use crate::rules::{Readings, Rules};
use megascope::{Button, Emulator, ErrorKind, Pad, State, Value};
use pyo3::PyResult;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use serde::Deserialize;
use std::sync::{Arc, Mutex};

/// An interlaced picture is higher than this, and is woven from two frames.
const MOST_LINES: usize = 240;

#[derive(Deserialize)]
pub struct Setup {
    rules: Rules,
    pub observation: Observation,
    /// The expressions whose values each step reports.
    pub info: Vec<String>,
    /// Those of one player, in the order of an action's entries.
    buttons: Vec<String>,
    players: usize,
    frame_skip: u64,
    most_steps: Option<u64>,
    most_idle_frames: u64,
    draws: bool,
    /// At power-on all RAM is zero, so an ending such as `lives == 0` must first be false.
    awaits_play: bool,
}

impl Setup {
    pub fn action_length(&self) -> usize {
        self.buttons.len() * self.players
    }
}

#[derive(Default)]
pub struct Step {
    pub reward: f64,
    pub is_terminated: bool,
    pub is_truncated: bool,
    /// `None` for one that cannot be read.
    pub info: Vec<Option<Value>>,
}

pub struct Episode {
    game: Arc<Mutex<Emulator>>,
    start: State,
    setup: Arc<Setup>,
    buttons: Vec<Button>,
    random: fastrand::Rng,
    readings: Vec<Option<f64>>,
    may_end: bool,
    /// `None` before the first reset.
    steps: Option<u64>,
    pub has_ended: bool,
}

fn value_of(game: &Emulator, expression: &str) -> PyResult<Option<Value>> {
    match game.evaluate(expression) {
        Err(error) if error.kind() == ErrorKind::Unreadable => Ok(None),
        outcome => outcome.map(Some).map_err(raise),
    }
}

pub fn number_in(value: &Value) -> Option<f64> {
    match *value {
        Value::Integer(number) => Some(number as f64),
        Value::Real(number) => Some(number),
        _ => None,
    }
}

fn read_all(game: &Emulator, rules: &Rules) -> PyResult<Vec<Option<f64>>> {
    let read = |text: &String| {
        let Some(value) = value_of(game, text)? else { return Ok(None) };
        let no_number =
            || PyValueError::new_err(format!("`{text}` is no number; cast it, or compare it"));
        Ok(Some(number_in(&value).ok_or_else(no_number)?).filter(|it| it.is_finite()))
    };
    rules.expressions.iter().map(read).collect()
}

impl Episode {
    /// It evaluates each expression, so that a mistake shows at once.
    pub fn new(game: Arc<Mutex<Emulator>>, start: State, setup: Arc<Setup>) -> PyResult<Self> {
        let buttons = setup.buttons.iter().map(|name| name.parse().map_err(raise));
        let buttons = buttons.collect::<PyResult<_>>()?;
        let readings = read_all(&*lock(&game)?, &setup.rules)?;
        setup.info.iter().try_for_each(|text| value_of(&*lock(&game)?, text).map(drop))?;
        let random = fastrand::Rng::new();
        Ok(Self {
            game,
            start,
            setup,
            buttons,
            random,
            readings,
            may_end: false,
            steps: None,
            has_ended: false,
        })
    }

    pub fn reset(&mut self, seed: Option<u64>, slot: Slot) -> PyResult<Step> {
        seed.into_iter().for_each(|seed| self.random.seed(seed));
        let game = &mut *lock(&self.game)?;
        game.restore(&self.start).map_err(raise)?;
        Pad::ALL[..self.setup.players].iter().for_each(|&pad| game.press(pad, &[]));
        game.run(self.random.u64(..=self.setup.most_idle_frames));
        self.readings = read_all(game, &self.setup.rules)?;
        let at_start = Readings { before: &self.readings, now: &self.readings };
        self.may_end = !self.setup.awaits_play || !self.setup.rules.ending.is_met(at_start);
        (self.steps, self.has_ended) = (Some(0), false);
        self.observed(game, slot, Step::default())
    }

    pub fn step(&mut self, action: &[bool], slot: Slot) -> PyResult<Step> {
        let no_reset = || PyRuntimeError::new_err("call reset() before step()");
        let steps = self.steps.ok_or_else(no_reset)? + 1;
        let game = &mut *lock(&self.game)?;
        let Setup { rules, frame_skip, draws, most_steps, .. } = &*self.setup;
        for (entries, &pad) in action.chunks(self.buttons.len()).zip(Pad::ALL) {
            let asked = entries.iter().rfold(0, |bits, &is_down| bits << 1 | u32::from(is_down));
            let allowed = rules.allowed_part_of(asked);
            let down = (0..).zip(&self.buttons).filter(|(bit, _)| allowed >> bit & 1 == 1);
            game.press(pad, &down.map(|it| *it.1).collect::<Vec<_>>());
        }
        let mut step =
            Step { is_truncated: most_steps.is_some_and(|most| steps >= most), ..Step::default() };
        let drawn_frames = if game.pixels().height() > MOST_LINES { 2 } else { 1 };
        for left in (0..*frame_skip).rev() {
            game.set_drawing(*draws && left < drawn_frames);
            game.run(1);
            if !step.is_terminated {
                let now = read_all(game, rules)?;
                let readings = Readings { before: &self.readings, now: &now };
                let is_met = rules.ending.is_met(readings);
                step.reward += rules.reward(readings);
                step.is_terminated = is_met && self.may_end || game.crash().is_some();
                self.may_end |= !is_met;
                self.readings = now;
            }
        }
        game.set_drawing(true);
        (self.steps, self.has_ended) = (Some(steps), step.is_terminated || step.is_truncated);
        self.observed(game, slot, step)
    }

    fn observed(&self, game: &mut Emulator, slot: Slot, step: Step) -> PyResult<Step> {
        self.setup.observation.fill(game, slot);
        let info = self.setup.info.iter().map(|text| value_of(game, text));
        Ok(Step { info: info.collect::<PyResult<_>>()?, ..step })
    }
}
