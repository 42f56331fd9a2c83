//! What an environment rewards and ends on, as `rules.py` describes it in JSON.

use serde::Deserialize;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Operation {
    Equal,
    NegativeEqual,
    NotEqual,
    LessThan,
    GreaterThan,
    LessOrEqual,
    GreaterOrEqual,
    Nonzero,
    Zero,
    Positive,
    Negative,
    Sign,
}

/// The values of [`Rules::expressions`] at two frames' ends. One that could not be read is `None`.
#[derive(Clone, Copy)]
pub struct Readings<'a> {
    pub before: &'a [Option<f64>],
    pub now: &'a [Option<f64>],
}

#[derive(Deserialize)]
pub struct Measure {
    /// Its place among [`Rules::expressions`].
    expression: usize,
    is_increase: bool,
    operation: Option<Operation>,
    reference: f64,
}

impl Measure {
    /// 0 if it cannot be read.
    fn of(&self, Readings { before, now }: Readings) -> f64 {
        let base = if self.is_increase { before[self.expression] } else { Some(0.0) };
        let (Some(base), Some(now)) = (base, now[self.expression]) else { return 0.0 };
        let (value, reference) = (now - base, self.reference);
        f64::from(match self.operation {
            None => return value,
            Some(Operation::Sign) => return f64::from(value > 0.0) - f64::from(value < 0.0),
            Some(Operation::Equal) => value == reference,
            Some(Operation::NegativeEqual) => value == -reference,
            Some(Operation::NotEqual) => value != reference,
            Some(Operation::LessThan) => value < reference,
            Some(Operation::GreaterThan) => value > reference,
            Some(Operation::LessOrEqual) => value <= reference,
            Some(Operation::GreaterOrEqual) => value >= reference,
            Some(Operation::Nonzero) => value != 0.0,
            Some(Operation::Zero) => value == 0.0,
            Some(Operation::Positive) => value > 0.0,
            Some(Operation::Negative) => value < 0.0,
        })
    }
}

#[derive(Deserialize)]
struct Reward {
    measure: Measure,
    /// The factors for a measure above zero and below it.
    gain: f64,
    loss: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    Any(Vec<Ending>),
    All(Vec<Ending>),
    Positive(Measure),
}

impl Ending {
    pub fn is_met(&self, readings: Readings) -> bool {
        match self {
            Self::Any(parts) => parts.iter().any(|part| part.is_met(readings)),
            Self::All(parts) => parts.iter().all(|part| part.is_met(readings)),
            Self::Positive(measure) => measure.of(readings) > 0.0,
        }
    }
}

#[derive(Deserialize)]
pub struct Rules {
    /// Those that are read in every frame.
    pub expressions: Vec<String>,
    rewards: Vec<Reward>,
    reward_per_frame: f64,
    pub ending: Ending,
    /// The buttons that count, as bits. Of each group's, they count only in one of its combinations.
    button_groups: Option<Vec<Vec<u32>>>,
}

impl Rules {
    pub fn reward(&self, readings: Readings) -> f64 {
        let of_each = self.rewards.iter().map(|Reward { measure, gain, loss }| {
            let measured = measure.of(readings);
            measured * if measured > 0.0 { gain } else { loss }
        });
        of_each.fold(self.reward_per_frame, |sum, reward| sum + reward)
    }

    pub fn allowed_part_of(&self, buttons: u32) -> u32 {
        let Some(groups) = &self.button_groups else { return buttons };
        let part = |group: &Vec<u32>| {
            let pressed = buttons & group.iter().fold(0, |all, bits| all | bits);
            if group.contains(&pressed) { pressed } else { 0 }
        };
        groups.iter().map(part).fold(0, |all, bits| all | bits)
    }
}
