//! One `[[step]]` of a test, checked as far as that is possible without its ROM.

use super::format::{self, Assignments};
use crate::console::ports::Hand;
use crate::debug::press::Press;

pub(super) struct Step {
    pub line: usize,
    name: Option<String>,
    pub wait: Option<String>,
    /// How long the wait may take, and then the hold.
    pub within: Option<u64>,
    pub delay: u64,
    /// Each place, with its new value.
    pub assignments: Vec<(String, String)>,
    /// The player's number from 0, and what that player does.
    pub press: Option<(usize, Hand)>,
    pub hold: u64,
    /// In place of `hold`.
    pub until: Option<String>,
}

fn check_keys(given: &format::Step) -> Result<(), &'static str> {
    let has_press = given.press.is_some();
    if given.until.is_some() && (!has_press || given.hold.is_some()) {
        Err("`until` needs a `press`, and takes the place of `hold`")
    } else if given.wait.is_none() && !has_press && given.set.is_none() && given.delay == 0 {
        Err("this step does nothing; give it `wait`, `delay`, `set` or `press`")
    } else if given.within.is_some() && given.wait.is_none() && given.until.is_none() {
        Err("`within` limits a `wait` or an `until`, and this step has none")
    } else if given.hold.is_some_and(|hold| hold == 0 || !has_press) {
        Err("`hold` needs a `press`, and is at least 1")
    } else {
        Ok(())
    }
}

fn assignment_of(text: &str) -> Result<(String, String), String> {
    let halves = text.split_once('=').map(|(place, value)| (place.trim(), value.trim()));
    let is_whole = |(place, value): &(&str, &str)| {
        !place.is_empty() && !value.is_empty() && !value.starts_with('=')
    };
    let (place, value) = halves
        .filter(is_whole)
        .ok_or_else(|| format!("`set`: {text:?} is no assignment; write it like \"lives = 9\""))?;
    Ok((place.into(), value.into()))
}

impl Step {
    pub fn of(given: format::Step, line: usize) -> Result<Self, String> {
        check_keys(&given)?;
        let press = given.press.map(|text| Hand::of_player(&text));
        let assignments = match given.set {
            None => Vec::new(),
            Some(Assignments::One(text)) => vec![text],
            Some(Assignments::Many(texts)) => texts,
        };
        let assignments = assignments.iter().map(|text| assignment_of(text));
        Ok(Self {
            line,
            name: given.name,
            wait: given.wait,
            within: given.within,
            delay: given.delay,
            assignments: assignments.collect::<Result<_, _>>()?,
            press: press.transpose()?,
            hold: given.hold.unwrap_or(Press::USUAL_FRAMES),
            until: given.until,
        })
    }

    /// Refuses two steps of one name, with the line of the second.
    pub fn check_names(steps: &[Self]) -> Result<(), (usize, String)> {
        for (number, step) in steps.iter().enumerate() {
            if let Some(name) = &step.name
                && steps[..number].iter().any(|earlier| earlier.is_named(name))
            {
                return Err((step.line, format!("two steps are called {name:?}; rename one")));
            }
        }
        Ok(())
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.name.as_ref().is_some_and(|own| own.trim().eq_ignore_ascii_case(name.trim()))
    }

    pub fn expressions(&self) -> impl Iterator<Item = &String> {
        let of_assignments = self.assignments.iter().flat_map(|(place, value)| [place, value]);
        self.wait.iter().chain(&self.until).chain(of_assignments)
    }
}
