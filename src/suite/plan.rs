//! A test file, checked as far as that is possible without its ROM.

use super::expectation::{Expectation, Kind};
use super::format::{self, Cheats, OneOrMany, TestFile};
use super::step::Step;
use crate::console::Model;
use crate::console::ports::{DeviceKind, PadKind};
use crate::console::region::Region;
use crate::debug::press::Press;
use crate::engine::GameFiles;
use crate::files::PatchChoice;
use crate::symbols::expression::Scalars;
use crate::symbols::expression::is_nameless;
use crate::text_file::{self, BACKSLASH_CURE};
use std::ops::Range;
use std::path::{Path, PathBuf};

const LARGEST_FILE: u64 = 1 << 20;
const MOST_VARIANTS: usize = 1000;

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
    /// As they were written, with their line.
    pub cheats: (Vec<String>, usize),
    pub may_crash: bool,
    pub ports: [Option<DeviceKind>; 2],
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
            ports: model.ports,
            timing: model.timing,
            ram_seed: self.ram_seed.or(model.ram_seed),
            tmss: self.tmss.unwrap_or(model.tmss),
            tolerant: self.tolerant.unwrap_or(model.tolerant),
        }
    }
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
        self.steps.iter().any(|step| step.expressions().next().is_some())
            || !self.expectations.iter().all(is_of_outputs)
    }

    /// Whether all its expressions are made of numbers and casts, so that it runs without a look at the
    /// game's code. Knowing a bare ROM's library takes as long as one or two hundred frames.
    pub fn names_nothing(&self) -> bool {
        let is_met_without_names = |expectation: &Expectation| match &expectation.kind {
            Kind::Holds(text, _) | Kind::BecomesTrue(text) => is_nameless(text),
            kind => matches!(
                kind,
                Kind::Picture { .. } | Kind::Sound { .. } | Kind::Log(_) | Kind::Signal
            ),
        };
        self.game.profile.is_none()
            && self.steps.iter().flat_map(Step::expressions).all(|text| is_nameless(text))
            && self.expectations.iter().all(is_met_without_names)
    }

    /// The line of the first step or expectation whose expression quotes a name.
    pub fn line_quoting(&self, name: &str) -> usize {
        let waits =
            self.steps.iter().flat_map(|step| step.expressions().map(|text| (step.line, text)));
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
        let paths = [
            &file.lock_on,
            &file.patch,
            &file.symbols,
            &file.profile,
            &file.source,
            &file.input,
            &file.load_state,
            &file.sram,
        ];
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
        let cheats = match file.cheats.map(|it| (line_of(it.span()), it.into_inner())) {
            None => (Vec::new(), 1),
            Some((line, Cheats::One(code))) => (vec![code], line),
            Some((line, Cheats::Many(codes))) => (codes, line),
        };
        let device = |name: Option<toml::Spanned<String>>| {
            name.map(|it| it.get_ref().parse().map_err(|cause| (line_of(it.span()), cause)))
                .transpose()
        };
        let steps = each_with_line(file.step, line_of, Step::of)?;
        Step::check_names(&steps)?;
        let expectation = |given, line| Expectation::of(given, line, &steps);
        Ok(Self {
            expectations: each_with_line(file.expect, line_of, expectation)?,
            path: path.into(),
            name: file
                .name
                .unwrap_or_else(|| shown.strip_suffix(super::SUFFIX).unwrap_or(&shown).into()),
            game: GameFiles {
                bytes: None,
                rom: beside(Some(file.rom)),
                lock_on: beside(file.lock_on),
                patch: beside(file.patch).map_or(PatchChoice::None, PatchChoice::File),
                symbols: beside(file.symbols),
                profile: beside(file.profile),
                z80_symbols: None,
                source: beside(file.source),
                scalars: if version == Some(2) { Scalars::Typed } else { Scalars::Raw },
            },
            frames: file.frames.into_inner(),
            presses: presses.collect::<Result<_, _>>()?,
            input: beside(file.input),
            load_state: beside(file.load_state),
            sram: beside(file.sram),
            cheats,
            may_crash: file.may_crash,
            ports: [device(file.port1)?, device(file.port2)?],
            variants: variants(file.region, file.pad, file.ram_seed, file.tmss, file.tolerant)
                .map_err(|cause| (1, cause))?,
            steps,
        })
    }
}

fn each_with_line<T, U>(
    items: Vec<toml::Spanned<T>>,
    line_of: &dyn Fn(Range<usize>) -> usize,
    convert: impl Fn(T, usize) -> Result<U, String>,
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
