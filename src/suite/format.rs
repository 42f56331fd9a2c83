//! A test file as it is written.

use crate::console::region::Region;
use serde::Deserialize;
use toml::Spanned;

/// In version 1, a scalar that only the source gives a type is read raw.
pub(super) const VERSION: u32 = 2;

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "one value or a list of them: \"us\", \"jp\" or \"eu\" for region, numbers for pad and ram_seed"
)]
pub(super) enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

impl<T> OneOrMany<T> {
    /// `None` stands for the default.
    pub fn choices(given: Option<Self>) -> Vec<Option<T>> {
        match given {
            None => vec![None],
            Some(Self::One(value)) => vec![Some(value)],
            Some(Self::Many(values)) => values.into_iter().map(Some).collect(),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TestFile {
    #[serde(default, rename = "version")]
    _version: u32,
    pub name: Option<String>,
    pub rom: String,
    pub lock_on: Option<String>,
    pub patch: Option<String>,
    pub cheats: Option<Spanned<Cheats>>,
    pub symbols: Option<String>,
    pub profile: Option<String>,
    pub source: Option<String>,
    pub frames: Spanned<u64>,
    #[serde(default)]
    pub press: Vec<Spanned<String>>,
    pub input: Option<String>,
    pub load_state: Option<String>,
    pub sram: Option<String>,
    pub region: Option<OneOrMany<Region>>,
    pub pad: Option<OneOrMany<u8>>,
    pub port1: Option<Spanned<String>>,
    pub port2: Option<Spanned<String>>,
    pub ram_seed: Option<OneOrMany<u64>>,
    pub tmss: Option<bool>,
    pub tolerant: Option<bool>,
    #[serde(default)]
    pub may_crash: bool,
    #[serde(default)]
    pub step: Vec<Spanned<Step>>,
    #[serde(default)]
    pub expect: Vec<Spanned<Expect>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a code in quotes, such as \"SCRA-BJX0\", or a list of them")]
pub(super) enum Cheats {
    One(String),
    Many(Vec<String>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Step {
    pub name: Option<String>,
    pub wait: Option<String>,
    pub within: Option<u64>,
    #[serde(default)]
    pub delay: u64,
    pub set: Option<Assignments>,
    pub press: Option<String>,
    pub hold: Option<u64>,
    pub until: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "an assignment in quotes, such as \"lives = 9\", or a list of them")]
pub(super) enum Assignments {
    One(String),
    Many(Vec<String>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Expect {
    pub that: Option<String>,
    pub always: Option<String>,
    pub never: Option<String>,
    pub picture: Option<String>,
    pub sound: Option<String>,
    pub log: Option<String>,
    pub phases: Option<Vec<String>>,
    pub phase: Option<String>,
    pub lag: Option<bool>,
    pub findings: Option<bool>,
    pub signal: Option<String>,
    pub warnings: Option<bool>,
    pub hangs: Option<bool>,
    pub answers: Option<bool>,
    pub busy_cycles: Option<u32>,

    pub frame: Option<u64>,
    pub by: Option<u64>,
    pub from: Option<u64>,
    pub to: Option<u64>,
    pub area: Option<[usize; 4]>,
    pub tolerance: Option<u16>,
    pub budget: Option<u32>,
    pub allow: Option<Vec<String>>,
    pub after: Option<String>,
    pub within: Option<u64>,
}

impl Expect {
    /// The keys that say what is expected, and the keys that qualify it.
    pub fn keys(&self) -> [Vec<&'static str>; 2] {
        macro_rules! given {
            ($($key:ident)*) => {
                [$((stringify!($key), self.$key.is_some())),*].into_iter().filter(|key| key.1).map(|key| key.0).collect()
            };
        }
        [
            given!(that always never picture sound log phases phase lag findings signal warnings hangs answers busy_cycles),
            given!(frame by from to area tolerance budget allow after within),
        ]
    }
}
