//! Writes recordings, pictures and tests, and the commands that open them.

use super::cover::Cover;
use super::evidence::{Evidence, Expectation, Proved};
use super::folder::Folder;
use super::lag::LagFigures;
use super::summary::{Found, GoalReport, LagReport, Moment, Sight, Summary, TestReport};
use crate::debug::check::Rule;
use crate::debug::recording::Recording;
use crate::engine::Game;
use crate::explore::subject::Subject;
use crate::files::Image;
use crate::suite::{self, draft};
use crate::terminal;
use anyhow::Result;
use std::path::{Path, PathBuf};

const RECORDING: &str = ".input.txt";
const PICTURE: &str = ".png";

pub(super) struct Writer<'a> {
    subject: &'a Subject,
    folder: &'a Folder,
    rom: PathBuf,
}

fn line(key: &str, value: impl Into<toml::Value>) -> String {
    format!("{key} = {}\n", value.into())
}

impl<'a> Writer<'a> {
    /// The built-in demo is written out, since a test must name a file.
    pub fn new(subject: &'a Subject, folder: &'a Folder) -> Result<Self> {
        let rom = match &subject.game().path {
            Some(path) => path.clone(),
            None => {
                let [rom, _] = folder.add("demo", |_| {
                    Game::DEMO_FILES.map(|(ending, bytes)| (ending, bytes.to_vec()))
                })?;
                rom
            }
        };
        Ok(Self { subject, folder, rom })
    }

    /// The command that opens the last frame of a recording in the window.
    fn command(&self, recording: &Path, frame: u64) -> String {
        let origin = &self.subject.origin;
        let given = &origin.files;
        let valued = [
            ("--symbols", given.symbols.as_deref()),
            ("--profile", given.profile.as_deref()),
            ("--source", given.source.as_deref()),
            ("--load-state", origin.state_path.as_deref()),
            ("--input", Some(recording)),
        ];
        let mut words = vec![
            "megascope".into(),
            "run".into(),
            self.rom.display().to_string(),
            "--debug".into(),
        ];
        words.extend(origin.game.cartridge_options());
        words.extend(
            valued
                .into_iter()
                .filter_map(|(flag, path)| Some([flag.into(), path?.display().to_string()]))
                .flatten(),
        );
        words.extend(["--pause-at".into(), frame.to_string()]);
        terminal::command_of(&words)
    }

    fn moment_of(&self, path: PathBuf, recording: &Recording) -> Moment {
        let frame = recording.frames.end.saturating_sub(1);
        Moment { frame, command: self.command(&path, frame), recording: path }
    }

    pub fn moment(&self, part: &str, name: &str, recording: &Recording) -> Result<Moment> {
        let [path] =
            self.folder.part(part)?.add(name, |_| [(RECORDING, recording.to_string().into())])?;
        Ok(self.moment_of(path, recording))
    }

    pub fn lag(&self, (figures, recording): (LagFigures, Recording)) -> Result<LagReport> {
        let name = format!("lag {}", figures.phase.as_deref().unwrap_or_default());
        Ok(LagReport { moment: self.moment("peaks", &name, &recording)?, figures })
    }

    /// A recording, its last picture, and a test of it. `expectations` is given the picture's name.
    fn test(
        &self,
        part: &str,
        name: &str,
        (recording, picture): (&Recording, &Image),
        expectations: impl Fn(&str) -> Vec<String>,
    ) -> Result<(Sight, PathBuf)> {
        let folder = self.folder.part(part)?;
        let mut heading = draft::heading(self.subject.game(), &self.rom, folder.path())?;
        if let Some(state) = &self.subject.origin.state_path {
            heading += &line("load_state", draft::relative(folder.path(), state)?);
        }
        let first = self.subject.origin.start.state.as_ref().map_or(0, |state| state.frame());
        heading += &line("frames", recording.frames.end.saturating_sub(first).max(1) as i64);
        let png = picture.encode()?;
        let [input, picture, test] = folder.add(name, |stem| {
            let expected = expectations(&format!("{stem}{PICTURE}"))
                .into_iter()
                .map(|it| format!("\n[[expect]]\n{it}"));
            let text = format!(
                "{heading}{}{}",
                line("input", format!("{stem}{RECORDING}")),
                expected.collect::<String>()
            );
            [
                (RECORDING, recording.to_string().into()),
                (PICTURE, png.clone()),
                (suite::SUFFIX, text.into()),
            ]
        })?;
        Ok((Sight { moment: self.moment_of(input, recording), picture, png }, test))
    }

    fn no_findings_but(&self, rules: &[Rule]) -> String {
        let of_user = self.subject.settings.allowed.iter().map(ToString::to_string);
        let mut allowed: Vec<_> =
            rules.iter().map(|rule| rule.name().into()).chain(of_user).collect();
        allowed.sort();
        allowed.dedup();
        line("findings", false)
            + &if allowed.is_empty() { String::new() } else { line("allow", allowed) }
    }

    /// `tmss` is whether the game locks up a later console, which `findings` also tries.
    pub fn passing_test(&self, number: usize, cover: Cover, tmss: bool) -> Result<TestReport> {
        let Cover { recording, picture, scene, mut rules_broken, new_instructions } = cover;
        rules_broken.extend(tmss.then_some(Rule::TMSS));
        let name = format!("play {number:02} {}", scene.as_ref().map_or("", |(name, _)| name));
        let expectations = |picture: &str| {
            let of_scene = scene.iter().map(|(_, condition)| line("that", &**condition));
            of_scene
                .chain([line("picture", picture), self.no_findings_but(&rules_broken)])
                .collect()
        };
        let (_, test) = self.test("tests", &name, (&recording, &picture), expectations)?;
        Ok(TestReport { test, frames: recording.frames.end, new_instructions })
    }

    pub fn add_evidence(&self, evidence: Evidence, summary: &mut Summary) -> Result<()> {
        let Evidence { of, recording, picture, place, found_after } = evidence;
        let settings = &self.subject.settings;
        let play = (&recording, &picture);
        match of {
            Proved::Bug(finding, expectation) => {
                let expected = match expectation {
                    Expectation::NoFindings(others) => self.no_findings_but(&others),
                    Expectation::NoWarning => line("warnings", false),
                    Expectation::Never(number) => line("never", &*settings.nevers[number]),
                    Expectation::NoHang => line("hangs", false),
                    Expectation::Answers => line("answers", true),
                };
                let function = finding.function.as_deref().filter(|_| finding.rule != Rule::NEVER);
                let name = format!("{} {}", finding.rule.name(), function.unwrap_or_default());
                let (Sight { moment, picture, png, .. }, test) =
                    self.test("findings", &name, play, |_| vec![expected.clone()])?;
                let Moment { recording, command, .. } = moment;
                summary.findings.push(Found {
                    finding: *finding,
                    recording,
                    test,
                    picture,
                    command,
                    found_after,
                    png,
                    place,
                });
            }
            Proved::Goal => {
                let expression = settings.goal.clone().unwrap_or_default();
                let (sight, test) =
                    self.test("tests", "goal", play, |_| vec![line("that", &*expression)])?;
                summary.goal = Some(GoalReport {
                    expression,
                    reached: true,
                    sight: Some(sight),
                    test: Some(test),
                });
            }
            Proved::Ending => {
                let png = picture.encode()?;
                let contents =
                    |_: &str| [(RECORDING, recording.to_string().into()), (PICTURE, png.clone())];
                let [input, picture] = self.folder.part("endings")?.add("ending", contents)?;
                summary.endings.push(Sight {
                    moment: self.moment_of(input, &recording),
                    picture,
                    png,
                });
            }
            Proved::Nothing(headline) => {
                let moment = self.moment("unproved", &headline, &recording)?;
                summary.warnings.push(format!(
                    "{headline} was seen in the search, but not when {} was replayed",
                    moment.recording.display()
                ));
            }
        }
        Ok(())
    }
}
