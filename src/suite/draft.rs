//! "Save as test": the play so far, and what it led to, as a test file.

use super::{SUFFIX, format};
use crate::debug::recording::Recording;
use crate::engine::Game;
use crate::files::{FileKind, Image, replace_file};
use crate::inspector::Inspector;
use anyhow::{Context, Result, ensure};
use std::path::{Component, Path, PathBuf};

/// The way from a folder to a file, so that the test still runs after the project has moved.
pub(crate) fn relative(folder: &Path, file: &Path) -> Result<toml::Value> {
    let folder = folder.canonicalize()?;
    let file = file.canonicalize()?;
    let shared = folder.components().zip(file.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let path =
        if shared == 0 { file.clone() } else { up.chain(file.components().skip(shared)).collect() };
    let path = if path.as_os_str().is_empty() { ".".into() } else { path };
    Ok(path.to_string_lossy().replace('\\', "/").into())
}

/// The first lines of a test in `folder`, which name the game's files.
pub(crate) fn heading(game: &Game, rom: &Path, folder: &Path) -> Result<String> {
    let mut text = format!("version = {}\nrom = {}\n", format::VERSION, relative(folder, rom)?);
    let source = game.symbols.source.as_ref().map(|source| source.folder.clone());
    for (key, path) in [
        ("lock_on", &game.lock_on),
        ("patch", &game.patch),
        ("symbols", &game.symbols.path),
        ("profile", &game.profile.path),
        ("source", &source),
    ] {
        if let Some(path) = path {
            text += &format!("{key} = {}\n", relative(folder, path)?);
        }
    }
    Ok(text)
}

/// The endings of a saved test's files: the test, its recording and its picture.
pub(crate) const ENDINGS: [&str; 3] = [SUFFIX, ".input.txt", ".expected.png"];

/// Writes `NAME.test.toml`, with its recording and picture beside it, and returns its path. It
/// expects the picture that is shown, and the value that each scalar watch has now.
pub(crate) fn save_as_test(
    inspector: &Inspector,
    chosen: &Path,
    watches: &[String],
) -> Result<PathBuf> {
    let conditions: Vec<_> = watches
        .iter()
        .filter_map(|watch| inspector.expressions().condition_for_present_value(watch))
        .collect();
    write_test(inspector, chosen, &conditions, true)
}

/// A file's name without the endings that a user may have typed.
pub(crate) fn stem_of(name: &str) -> &str {
    let bare = name.strip_suffix(".toml").unwrap_or(name);
    bare.strip_suffix(".test").unwrap_or(bare)
}

/// Refuses a play that no test could repeat. It gives the ROM's file, the last frame and the input.
pub(crate) fn check_play(inspector: &Inspector) -> Result<(&Path, u64, Recording)> {
    let rom = inspector
        .game()
        .path
        .as_deref()
        .context("the built-in demo has no file for a test to name; open a ROM first")?;
    ensure!(
        inspector.play.moment().is_between_frames(),
        "a test ends with a whole frame; step to the frame's end first"
    );
    let frame = inspector.play.shown_frame().context("nothing has been played yet")?;
    let recording = inspector.play.recording();
    ensure!(
        recording.frames.start == 0,
        "this play began at a save state; reload the game and play from power-on"
    );
    Ok((rom, frame, recording))
}

/// As [`save_as_test`], with conditions that need not hold yet.
pub(crate) fn write_test(
    inspector: &Inspector,
    chosen: &Path,
    conditions: &[String],
    expects_picture: bool,
) -> Result<PathBuf> {
    let game = inspector.game();
    let (rom, frame, mut recording) = check_play(inspector)?;
    // Without the ROM's checksum the test outlives this build, which edits by address cannot.
    if !recording.has_edits() {
        recording.rom = None;
    }

    let name = chosen.file_name().unwrap_or_default().to_string_lossy();
    let stem = stem_of(&name);
    let folder = chosen.parent().filter(|folder| folder.is_dir()).unwrap_or(Path::new("."));
    let [test, input, picture] = ENDINGS.map(|suffix| format!("{stem}{suffix}"));
    let mut text = heading(game, rom, folder)?;
    text += &format!("frames = {}\ninput = {}\n", frame + 1, toml::Value::from(&*input));
    let conditions = conditions.iter().map(|condition| ("that", condition));
    for (key, value) in conditions.chain(expects_picture.then_some(("picture", &picture))) {
        text +=
            &format!("\n[[expect]]\nframe = {frame}\n{key} = {}\n", toml::Value::from(&**value));
    }

    let kinds = [FileKind::Test, FileKind::Recording, FileKind::Picture];
    for (name, kind) in [&test, &input, &picture].into_iter().zip(kinds) {
        kind.check_may_replace(&folder.join(name))?;
    }
    recording.write(&folder.join(input))?;
    let shown = Image::without_borders(inspector.console().picture());
    let expected = expects_picture.then_some((&picture, shown.encode()?));
    for (name, bytes) in expected.into_iter().chain([(&test, text.into_bytes())]) {
        replace_file(&folder.join(name), &bytes)
            .with_context(|| format!("{name}: cannot write this file"))?;
    }
    Ok(folder.join(test))
}
