//! One `[[expect]]` of a test, checked as far as that is possible without its ROM.

use super::format;
use super::step::Step;
use crate::inspector::checks::Allowance;

/// Of 32,767: room for a resampler's rounding, and none for a wrong note.
const USUAL_SOUND_TOLERANCE: u16 = 64;

pub(super) struct Expectation {
    pub line: usize,
    pub kind: Kind,
    /// The first and last frame that it is about. `None` is the test's own first or last.
    pub from: Option<u64>,
    pub to: Option<u64>,
    /// It is about the last of those frames alone.
    pub is_instant: bool,
    /// In place of `from` and `to`.
    pub after: Option<AfterStep>,
}

pub(super) enum Kind {
    /// An expression has this truth on every frame.
    Holds(String, bool),
    BecomesTrue(String),
    Picture {
        file: String,
        area: Option<[usize; 4]>,
    },
    Sound {
        file: String,
        tolerance: u16,
    },
    Log(String),
    Phases(Vec<String>),
    Budget {
        phase: String,
        cycles: u32,
    },
    /// No frame lags, or some frame does.
    Lag(bool),
    MostBusyCycles(u32),
    NoFindings(Vec<Allowance>),
    /// The profile gives no warning and no stop, or it gives some.
    Warns(bool),
    Hangs(bool),
    /// The pad still changes what the game shows.
    Answers(bool),
    Signal,
}

/// Frames that count from the one in which a step acts.
#[derive(Clone, Copy)]
pub(super) struct AfterStep {
    /// Its place among the steps.
    pub step: usize,
    /// `None` is up to the test's end.
    pub frames: Option<u64>,
}

impl AfterStep {
    fn of(given: &format::Expect, steps: &[Step]) -> Result<Option<Self>, String> {
        let Some(name) = &given.after else { return Ok(None) };
        if given.within == Some(0) {
            return Err("`within` is at least 1".into());
        }
        let step = steps.iter().position(|step| step.is_named(name)).ok_or_else(|| {
            format!("`after`: no step is called {name:?}; give that `name` to a [[step]]")
        })?;
        Ok(Some(Self { step, frames: given.within }))
    }
}

/// The keys that may go with an expectation's own.
fn qualifiers_of(key: &str, given: &format::Expect) -> &'static [&'static str] {
    match (key, given.after.is_some()) {
        ("phases" | "hangs" | "answers", _) => &["frame"],
        ("picture", _) => &["frame", "area"],
        ("sound", _) => &["from", "to", "tolerance"],
        ("findings", _) => &["allow"],
        ("phase", true) => &["budget", "after", "within"],
        (_, true) => &["after", "within"],
        ("that", _) if given.by.is_some() => &["by", "from"],
        ("that", _) => &["frame"],
        ("log", _) if given.frame.is_some() => &["frame"],
        ("log" | "signal", _) => &["by", "from"],
        ("phase", _) => &["budget", "from", "to"],
        _ => &["from", "to"],
    }
}

impl Expectation {
    pub fn of(given: format::Expect, line: usize, steps: &[Step]) -> Result<Self, String> {
        let [kinds, qualifiers] = given.keys();
        let [key] = kinds[..] else {
            return Err("an [[expect]] takes exactly one of that, always, never, picture, sound, log, phases, phase, lag, busy_cycles, findings, warnings, hangs, answers and signal".into());
        };
        if given.within.is_some() && given.after.is_none() {
            return Err("`within` counts from a step; name it with `after`".into());
        }
        let allowed = qualifiers_of(key, &given);
        if let Some(stray) = qualifiers.iter().find(|qualifier| !allowed.contains(qualifier)) {
            return Err(format!(
                "`{stray}` does not go with `{key}` here, which takes {}",
                allowed.join(", ")
            ));
        }
        let after = AfterStep::of(&given, steps)?;
        let has_deadline = given.by.is_some() || after.is_some();
        let text = given
            .that
            .or(given.always)
            .or(given.never)
            .or(given.picture)
            .or(given.sound)
            .or(given.log)
            .or(given.phase)
            .or(given.signal);
        let text = text.unwrap_or_default();
        let kind = match key {
            "that" if has_deadline => Kind::BecomesTrue(text),
            "that" | "always" => Kind::Holds(text, true),
            "never" => Kind::Holds(text, false),
            "picture"
                if given.area.is_some_and(|[.., width, height]| width == 0 || height == 0) =>
            {
                return Err("`area` is empty; write [left, top, width, height]".into());
            }
            "picture" if !text.trim().to_lowercase().ends_with(".png") => {
                return Err("`picture` names a .png file".into());
            }
            "picture" => Kind::Picture { file: text, area: given.area },
            "sound" if !text.trim().to_lowercase().ends_with(".wav") => {
                return Err("`sound` names a .wav file".into());
            }
            "sound" => Kind::Sound {
                file: text,
                tolerance: given.tolerance.unwrap_or(USUAL_SOUND_TOLERANCE),
            },
            "log" => Kind::Log(text),
            "phases" => Kind::Phases(
                given
                    .phases
                    .filter(|names| !names.is_empty())
                    .ok_or("`phases` is empty; list them in order")?,
            ),
            "phase" => Kind::Budget {
                phase: text,
                cycles: given.budget.ok_or("`phase` needs a `budget`, in 68000 cycles a frame")?,
            },
            "lag" => Kind::Lag(given.lag == Some(true)),
            "busy_cycles" => Kind::MostBusyCycles(given.busy_cycles.unwrap_or_default()),
            "warnings" => Kind::Warns(given.warnings == Some(true)),
            "hangs" => Kind::Hangs(given.hangs == Some(true)),
            "answers" => Kind::Answers(given.answers == Some(true)),
            "findings" if given.findings == Some(true) => {
                return Err("write `findings = false`, and `allow` those that you expect".into());
            }
            "findings" => Kind::NoFindings(
                given.allow.iter().flatten().map(|text| text.parse()).collect::<Result<_, _>>()?,
            ),
            _ if text == "pass" => Kind::Signal,
            _ => return Err("write `signal = \"pass\"`".into()),
        };
        let is_instant = given.frame.is_some()
            || matches!(key, "that" | "picture" | "phases" | "hangs" | "answers") && !has_deadline;
        Ok(Self {
            after,
            line,
            kind,
            from: given.from,
            to: given.frame.or(given.by).or(given.to),
            is_instant,
        })
    }
}
