//! A test file, checked as far as that is possible without its ROM.

use super::format::{self, OneOrMany, TestFile};
use crate::console::Model;
use crate::console::pads::{Buttons, PadKind};
use crate::console::region::Region;
use crate::debug::actions::Press;
use crate::engine::GameFiles;
use crate::inspector::checks::Allowance;
use crate::symbols::expression::Scalars;
use crate::text_file::{self, BACKSLASH_CURE};
use std::ops::Range;
use std::path::{Path, PathBuf};

const LARGEST_FILE: u64 = 1 << 20;
const MOST_VARIANTS: usize = 1000;
/// Of 32,767: room for a resampler's rounding, and none for a wrong note.
const USUAL_SOUND_TOLERANCE: u16 = 64;

pub(super) struct Plan {
    pub path: PathBuf,
    pub name: String,
    pub game: GameFiles,
    pub frames: u64,
    /// Each as it was written, too.
    pub presses: Vec<(String, Press)>,
    pub input: Option<PathBuf>,
    pub load_state: Option<PathBuf>,
    pub sram: Option<PathBuf>,
    pub may_crash: bool,
    pub variants: Vec<Variant>,
    pub steps: Vec<Step>,
    pub expectations: Vec<Expectation>,
}

/// What a test asks of the console. `None` leaves it to the ROM, the state or the recording.
#[derive(Clone, Copy)]
pub(super) struct Variant {
    pub region: Option<Region>,
    pub pad: Option<PadKind>,
    pub ram_seed: Option<u64>,
    pub tmss: Option<bool>,
    pub tolerant: Option<bool>,
}

impl Variant {
    pub fn applied_to(self, model: Model) -> Model {
        Model {
            region: self.region.unwrap_or(model.region),
            pad: self.pad.unwrap_or(model.pad),
            ram_seed: self.ram_seed.or(model.ram_seed),
            tmss: self.tmss.unwrap_or(model.tmss),
            tolerant: self.tolerant.unwrap_or(model.tolerant),
        }
    }
}

pub(super) struct Step {
    pub line: usize,
    pub wait: Option<String>,
    pub within: Option<u64>,
    pub delay: u64,
    /// The pad's number from 0, and its buttons.
    pub press: Option<(usize, Buttons)>,
    pub hold: u64,
}

pub(super) struct Expectation {
    pub line: usize,
    pub kind: Kind,
    /// The first and last frame that it is about. `None` is the test's own first or last.
    pub from: Option<u64>,
    pub to: Option<u64>,
    /// It is about the last of those frames alone.
    pub is_instant: bool,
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
    NoFindings(Vec<Allowance>),
    Signal,
}

impl Plan {
    pub fn read(path: &Path) -> Result<Self, String> {
        let text = text_file::read(path, LARGEST_FILE)
            .map_err(|cause| format!("{}: cannot read this test: {cause}", path.display()))?;
        let line_of = |span: Range<usize>| {
            text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1
        };
        Self::parse(path, &text, &line_of)
            .map_err(|(line, cause)| format!("{}:{line}: {cause}", path.display()))
    }

    /// Pictures, sounds and the log are the same whatever the symbols say.
    pub fn needs_symbols(&self) -> bool {
        let is_of_outputs = |expectation: &Expectation| {
            matches!(
                expectation.kind,
                Kind::Picture { .. } | Kind::Sound { .. } | Kind::Log(_) | Kind::Signal
            )
        };
        self.steps.iter().any(|step| step.wait.is_some())
            || !self.expectations.iter().all(is_of_outputs)
    }

    /// The line of the first step or expectation whose expression quotes a name.
    pub fn line_quoting(&self, name: &str) -> usize {
        let waits = self.steps.iter().filter_map(|step| Some((step.line, step.wait.as_ref()?)));
        let expected = self.expectations.iter().filter_map(|expectation| match &expectation.kind {
            Kind::Holds(text, _) | Kind::BecomesTrue(text) => Some((expectation.line, text)),
            _ => None,
        });
        let quoted = format!("{name:?}");
        waits.chain(expected).find(|(_, text)| text.contains(&quoted)).map_or(1, |(line, _)| line)
    }

    /// A path as a test writes it: from the test's own folder, with either kind of slash.
    pub fn beside(path: &Path, name: &str) -> PathBuf {
        path.parent().unwrap_or(Path::new("")).join(name.trim().replace('\\', "/"))
    }

    fn parse(
        path: &Path,
        text: &str,
        line_of: &dyn Fn(Range<usize>) -> usize,
    ) -> Result<Self, (usize, String)> {
        let from_toml = |error| text_file::explain_toml(text, &error);
        let version = text
            .parse::<toml::Table>()
            .map_err(from_toml)?
            .get("version")
            .and_then(toml::Value::as_integer);
        if let Some(version) = version.filter(|&version| version > format::VERSION.into()) {
            return Err((
                1,
                format!("this test has format version {version}; a newer Megascope can run it"),
            ));
        }
        let file: TestFile = toml::from_str(text).map_err(from_toml)?;
        if *file.frames.get_ref() == 0 {
            return Err((
                line_of(file.frames.span()),
                "`frames` is 0; a test runs at least one".into(),
            ));
        }
        if file.expect.is_empty() {
            return Err((1, "this test expects nothing; add an [[expect]] with `that`, `picture` or another kind".into()));
        }
        let paths =
            [&file.symbols, &file.profile, &file.source, &file.input, &file.load_state, &file.sram];
        if let Some(name) = paths
            .into_iter()
            .flatten()
            .chain([&file.rom])
            .find(|name| name.trim().contains(char::is_control))
        {
            return Err((
                1,
                format!("the path {name:?} holds a control character{BACKSLASH_CURE}"),
            ));
        }
        let beside = |name: Option<String>| name.map(|name| Self::beside(path, &name));
        let shown = path.display().to_string();
        let presses = file.press.into_iter().map(|press| match press.get_ref().parse() {
            Ok(parsed) => Ok((press.into_inner().trim().into(), parsed)),
            Err(cause) => Err((line_of(press.span()), format!("{:?}: {cause}", press.get_ref()))),
        });
        Ok(Self {
            path: path.into(),
            name: file
                .name
                .unwrap_or_else(|| shown.strip_suffix(super::SUFFIX).unwrap_or(&shown).into()),
            game: GameFiles {
                rom: beside(Some(file.rom)),
                symbols: beside(file.symbols),
                profile: beside(file.profile),
                source: beside(file.source),
                scalars: if version == Some(2) { Scalars::Typed } else { Scalars::Raw },
            },
            frames: file.frames.into_inner(),
            presses: presses.collect::<Result<_, _>>()?,
            input: beside(file.input),
            load_state: beside(file.load_state),
            sram: beside(file.sram),
            may_crash: file.may_crash,
            variants: variants(file.region, file.pad, file.ram_seed, file.tmss, file.tolerant)
                .map_err(|cause| (1, cause))?,
            steps: each_with_line(file.step, line_of, step)?,
            expectations: each_with_line(file.expect, line_of, expectation)?,
        })
    }
}

fn each_with_line<T, U>(
    items: Vec<toml::Spanned<T>>,
    line_of: &dyn Fn(Range<usize>) -> usize,
    convert: fn(T, usize) -> Result<U, String>,
) -> Result<Vec<U>, (usize, String)> {
    let converted = items.into_iter().map(|item| {
        let line = line_of(item.span());
        convert(item.into_inner(), line).map_err(|cause| (line, cause))
    });
    converted.collect()
}

fn variants(
    regions: Option<OneOrMany<Region>>,
    pads: Option<OneOrMany<u8>>,
    seeds: Option<OneOrMany<u64>>,
    tmss: Option<bool>,
    tolerant: Option<bool>,
) -> Result<Vec<Variant>, String> {
    let regions = OneOrMany::choices(regions);
    let pads = OneOrMany::choices(pads);
    let seeds = OneOrMany::choices(seeds);
    if !(1..=MOST_VARIANTS).contains(&(regions.len() * pads.len()).saturating_mul(seeds.len())) {
        return Err(format!(
            "the lists in `region`, `pad` and `ram_seed` must make from 1 to {MOST_VARIANTS} combinations"
        ));
    }
    let mut variants = Vec::new();
    for &region in &regions {
        for buttons in &pads {
            let pad = match buttons {
                None => None,
                Some(3) => Some(PadKind::ThreeButton),
                Some(6) => Some(PadKind::SixButton),
                Some(other) => return Err(format!("no pad has {other} buttons; `pad` is 3 or 6")),
            };
            variants.extend(seeds.iter().map(|&ram_seed| Variant {
                region,
                pad,
                ram_seed,
                tmss,
                tolerant,
            }));
        }
    }
    Ok(variants)
}

fn step(given: format::Step, line: usize) -> Result<Step, String> {
    match (&given.wait, given.within, &given.press, given.hold) {
        (None, _, None, _) if given.delay == 0 => {
            return Err("this step does nothing; give it `wait`, `delay` or `press`".into());
        }
        (None, Some(_), ..) => {
            return Err("`within` limits a `wait`, and this step has none".into());
        }
        (.., None, Some(_)) | (.., Some(0)) => {
            return Err("`hold` needs a `press`, and is at least 1".into());
        }
        _ => {}
    }
    let press = given.press.map(|text| {
        let text = text.trim().to_lowercase();
        let (pad, names) = text
            .strip_prefix("p2:")
            .map_or((0, text.trim_start_matches("p1:")), |names| (1, names));
        names.parse::<Buttons>().map(|buttons| (pad, buttons)).map_err(|cause| cause.to_string())
    });
    let hold = given.hold.unwrap_or(Press::USUAL_FRAMES);
    Ok(Step {
        line,
        wait: given.wait,
        within: given.within,
        delay: given.delay,
        press: press.transpose()?,
        hold,
    })
}

fn expectation(given: format::Expect, line: usize) -> Result<Expectation, String> {
    let [kinds, qualifiers] = given.keys();
    let [key] = kinds[..] else {
        return Err("an [[expect]] takes exactly one of that, always, never, picture, sound, log, phases, phase, lag, findings and signal".into());
    };
    let allowed: &[&str] = match key {
        "that" if given.by.is_some() => &["by", "from"],
        "that" | "phases" => &["frame"],
        "picture" => &["frame", "area"],
        "sound" => &["from", "to", "tolerance"],
        "log" if given.frame.is_some() => &["frame"],
        "log" | "signal" => &["by", "from"],
        "phase" => &["budget", "from", "to"],
        "findings" => &["allow"],
        _ => &["from", "to"],
    };
    if let Some(stray) = qualifiers.iter().find(|qualifier| !allowed.contains(qualifier)) {
        return Err(format!(
            "`{stray}` does not go with `{key}` here, which takes {}",
            allowed.join(", ")
        ));
    }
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
        "that" if given.by.is_some() => Kind::BecomesTrue(text),
        "that" | "always" => Kind::Holds(text, true),
        "never" => Kind::Holds(text, false),
        "picture" if given.area.is_some_and(|[.., width, height]| width == 0 || height == 0) => {
            return Err("`area` is empty; write [left, top, width, height]".into());
        }
        "picture" if !text.trim().to_lowercase().ends_with(".png") => {
            return Err("`picture` names a .png file".into());
        }
        "picture" => Kind::Picture { file: text, area: given.area },
        "sound" if !text.trim().to_lowercase().ends_with(".wav") => {
            return Err("`sound` names a .wav file".into());
        }
        "sound" => {
            Kind::Sound { file: text, tolerance: given.tolerance.unwrap_or(USUAL_SOUND_TOLERANCE) }
        }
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
        "findings" if given.findings == Some(true) => {
            return Err("write `findings = false`, and `allow` those that you expect".into());
        }
        "findings" => Kind::NoFindings(
            given.allow.iter().flatten().map(|text| text.parse()).collect::<Result<_, _>>()?,
        ),
        _ if text == "pass" => Kind::Signal,
        _ => return Err("write `signal = \"pass\"`".into()),
    };
    let is_instant =
        given.frame.is_some() || matches!(key, "that" | "picture" | "phases") && given.by.is_none();
    Ok(Expectation {
        line,
        kind,
        from: given.from,
        to: given.frame.or(given.by).or(given.to),
        is_instant,
    })
}
