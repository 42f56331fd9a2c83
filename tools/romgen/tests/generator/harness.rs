//! Projects in scratch folders, and questions about their ROMs.

use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub const ROMGEN: &str = env!("CARGO_BIN_EXE_romgen");

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

pub fn megascope() -> Command {
    Command::new(
        Path::new(ROMGEN).with_file_name(format!("megascope{}", std::env::consts::EXE_SUFFIX)),
    )
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// An empty folder, which stays in the target folder for a look after a failure.
pub fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("romgen").join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// The files of `romgen new`, with `source` in place of its `main.game`.
pub fn project(name: &str, source: impl AsRef<[u8]>) -> PathBuf {
    let folder = scratch(name);
    romgen::new_project(&folder).unwrap();
    fs::write(folder.join("main.game"), source).unwrap();
    folder
}

pub fn try_build(project: &Path, out: &Path, options: &[&str]) -> Output {
    Command::new(ROMGEN)
        .arg("build")
        .arg(project)
        .arg("-o")
        .arg(out)
        .args(options)
        .output()
        .unwrap()
}

/// What a build that must fail says.
pub fn refusal(folder: &Path) -> String {
    let output = try_build(folder, &folder.join("refused"), &[]);
    assert_eq!(output.status.code(), Some(2), "{}", text(&output.stderr));
    text(&output.stderr)
}

#[derive(Clone)]
pub struct Rom {
    pub folder: PathBuf,
    /// What the build printed.
    pub said: String,
    presses: Vec<String>,
}

impl Rom {
    pub fn at(folder: PathBuf) -> Self {
        Self { folder, said: String::new(), presses: Vec::new() }
    }

    pub fn build(project: &Path, out: PathBuf, options: &[&str]) -> Self {
        let output = try_build(project, &out, &[&["--strict"], options].concat());
        assert!(output.status.success(), "{}", text(&output.stderr));
        Self { said: text(&output.stdout) + &text(&output.stderr), ..Self::at(out) }
    }

    pub fn of(name: &str, source: impl AsRef<[u8]>) -> Self {
        let folder = project(name, source);
        Self::build(&folder, folder.join("out"), &[])
    }

    /// `prepare` adds the project's other files.
    pub fn with(name: &str, source: impl AsRef<[u8]>, prepare: impl FnOnce(&Path)) -> Self {
        let folder = project(name, source);
        prepare(&folder);
        Self::build(&folder, folder.join("out"), &[])
    }

    pub fn assert_said(&self, parts: &[&str]) {
        assert!(parts.iter().all(|part| self.said.contains(part)), "{}", self.said);
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.folder.join(name)).unwrap()
    }

    /// Presses with spaces between them.
    pub fn pressing(&self, presses: &str) -> Self {
        let mut rom = self.clone();
        rom.presses.extend(presses.split_whitespace().map(|press| format!("--press={press}")));
        rom
    }

    pub fn megascope(&self, command: &str, arguments: &[&str]) -> String {
        let mut megascope = megascope();
        megascope.arg(command).arg(self.folder.join("rom.bin")).args(arguments).args(&self.presses);
        let output = megascope.args(["--tmss", "--ram-seed", "5"]).output();
        let output = output
            .expect("megascope is not built: run `cargo test --workspace`, or `cargo build` first");
        assert!(
            output.status.success(),
            "{arguments:?}: {}{}",
            text(&output.stdout),
            text(&output.stderr)
        );
        text(&output.stdout)
    }

    /// Nor any note.
    pub fn assert_no_lag(&self, first: u32, last: u32) {
        let frames = self.frames_with_actors(first, last);
        let lagging: Vec<_> = frames
            .iter()
            .filter(|frame| frame["timing"]["lag"] == true)
            .map(|frame| &frame["frame"])
            .collect();
        assert!(lagging.is_empty(), "{lagging:?} lag");
        assert_eq!(notes(&frames), "");
    }

    pub fn assert_clean(&self, last: u32) {
        self.assert_no_lag(0, last);
        let found = self.megascope("check", &["--frames", &last.to_string()]);
        assert_eq!(found, "");
    }

    /// Compares the whole screen with the levels that `expected` gives.
    pub fn assert_shows(&self, frame: u32, expected: impl Fn(u32, u32) -> [u8; 3]) {
        let (width, pixels) = self.picture(frame);
        for (at, pixel) in pixels.chunks(3).enumerate() {
            let (x, y) = ((at % width) as u32, (at / width) as u32);
            assert_eq!(levels(pixel), expected(x, y), "at {x}, {y} in frame {frame}");
        }
    }

    pub fn eval(&self, frame: u32, expression: &str) -> String {
        self.megascope("inspect", &["--frame", &frame.to_string(), "--eval", expression])
            .trim()
            .to_owned()
    }

    pub fn frames(&self, first: u32, last: u32) -> Vec<Value> {
        self.inspect(first, last, &[])
    }

    /// Without the other tables, which are most of a long stretch's text.
    pub fn frames_with_actors(&self, first: u32, last: u32) -> Vec<Value> {
        self.inspect(first, last, &["--table", "actors"])
    }

    fn inspect(&self, first: u32, last: u32, options: &[&str]) -> Vec<Value> {
        let range = ["--frame", &first.to_string(), "--to", &last.to_string(), "--json"];
        let lines = self.megascope("inspect", &[&range, options].concat());
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The picture, as its width and its RGB bytes.
    pub fn picture(&self, frame: u32) -> (usize, Vec<u8>) {
        let path = tempfile::Builder::new().suffix(".png").tempfile().unwrap().into_temp_path();
        self.megascope(
            "run",
            &[
                "--headless",
                "--frames",
                &(frame + 1).to_string(),
                "--screenshot",
                path.to_str().unwrap(),
            ],
        );
        let mut reader =
            png::Decoder::new(std::io::Cursor::new(fs::read(&path).unwrap())).read_info().unwrap();
        let mut samples = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut samples).unwrap();
        (
            info.width as usize,
            samples
                .chunks(info.color_type.samples())
                .flat_map(|pixel| pixel[..3].to_vec())
                .collect(),
        )
    }
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Some fields of each row of a table, as in `a 1, b 2`.
pub fn rows(frame: &Value, table: &str, fields: &[&str]) -> String {
    let cell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let row = |row: &Value| {
        fields.iter().map(|field| cell(&row["fields"][field])).collect::<Vec<_>>().join(" ")
    };
    items(&frame["tables"][table]).iter().map(row).collect::<Vec<_>>().join(", ")
}

pub fn notes(frames: &[Value]) -> String {
    frames.iter().flat_map(|frame| items(&frame["notes"])).map(Value::to_string).collect()
}

/// The console's level of each channel, from 0 to 7.
pub fn levels(pixel: &[u8]) -> [u8; 3] {
    // The ramp that the VDP's DAC has been measured to give.
    const RAMP: [u8; 8] = [0, 52, 87, 116, 144, 172, 206, 255];
    [0, 1, 2].map(|channel| {
        (0..8).min_by_key(|&level| RAMP[usize::from(level)].abs_diff(pixel[channel])).unwrap()
    })
}

pub fn write_indexed_png(
    path: &Path,
    width: u32,
    height: u32,
    palette: &[[u8; 3]],
    index: impl Fn(u32, u32) -> u8,
) {
    let mut encoder = png::Encoder::new(fs::File::create(path).unwrap(), width, height);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(palette.as_flattened());
    let indices: Vec<_> = (0..width * height).map(|at| index(at % width, at / width)).collect();
    encoder.write_header().unwrap().write_image_data(&indices).unwrap();
}

/// A number that looks random, and is the same each time.
pub fn scramble(seed: u32) -> u32 {
    let mixed = (seed ^ seed >> 15).wrapping_mul(2_654_435_761);
    (mixed ^ mixed >> 13).wrapping_mul(2_246_822_519) >> 8
}

pub fn write_png(path: &Path, width: u32, height: u32, pixel: impl Fn(u32, u32) -> [u8; 3]) {
    let mut encoder = png::Encoder::new(fs::File::create(path).unwrap(), width, height);
    encoder.set_color(png::ColorType::Rgb);
    let pixels: Vec<_> = (0..width * height).flat_map(|at| pixel(at % width, at / width)).collect();
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
}

/// `yard.tmx`: a floor at 192 with a hill, a ladder up to a ledge, and bricks before a plant.
fn write_yard(folder: &Path) {
    const ROWS: [&str; 6] = [
        "............=H=.....",
        ".............H......",
        ".............H...BB.",
        "....../#\\....H......",
        "...../###\\...H......",
        "####################",
    ];
    let number = |sign| if sign == '\\' { 2 | 1 << 31 } else { ".#/H=B".find(sign).unwrap() };
    let tiles = [0; 7 * 20]
        .into_iter()
        .chain(ROWS.concat().chars().map(number).collect::<Vec<_>>())
        .chain([1; 20]);
    let layer = |tiles: Vec<usize>| {
        format!(
            "<layer><data encoding=\"csv\">{}</data></layer>",
            format!("{tiles:?}").trim_matches(['[', ']'])
        )
    };
    let map = format!(
        r#"<map orientation="orthogonal" width="20" height="14" tilewidth="16" tileheight="16">
        <tileset firstgid="1" tilewidth="16" tileheight="16"><image source="art/ground.png"/>
          <tile id="0" type="solid"/><tile id="2" type="ladder"/><tile id="3" type="platform"/>
          <tile id="1"><objectgroup><object x="0" y="16"><polygon points="0,0 16,-16 16,0"/></object></objectgroup></tile>
          <tile id="4" type="brick"><properties><property name="solid" type="bool" value="true"/></properties></tile>
        </tileset>{}{}</map>"#,
        layer((0..280).map(|place| if place == 9 * 20 + 17 { 7 } else { 0 }).collect()),
        layer(tiles.collect())
    );
    fs::write(folder.join("yard.tmx"), map).unwrap();
}

/// A file of `tests/rules`, with a scene for each rule. They share one ROM, whose first scene goes
/// to the rule that the pad's buttons spell out. Scripts append numbers to a log with `log N`.
pub struct Rules {
    rom: Rom,
    scenes: Vec<String>,
}

/// By this frame every rule's scene has done its work.
pub const SETTLED: u32 = 70;
const BUTTONS: [&str; 5] = ["up", "left", "a", "b", "c"];

impl Rules {
    pub fn build(name: &str, source: &str) -> Self {
        let names =
            source.lines().filter_map(|line| line.strip_prefix("scene ")?.split(' ').next());
        let scenes: Vec<_> = names.map(str::to_owned).collect();
        let code: Vec<_> = BUTTONS
            .iter()
            .enumerate()
            .map(|(bit, button)| format!("held({button}) * {}", 1 << bit))
            .collect();
        let choices: String = (1..)
            .zip(&scenes)
            .map(|(number, scene)| format!("if code == {number} {{ go to {scene} }}\n"))
            .collect();
        let menu = format!(
            "array log[24]\nvar logged = 0\nscene menu {{ on update {{\nlet code = {}\n{choices}}} }}\n",
            code.join(" + ")
        );
        let mut expanded = String::new();
        for (index, piece) in source.split(" log ").enumerate() {
            let end = piece.find([';', '}', '\n']).filter(|_| index > 0);
            expanded += &end.map_or(piece.into(), |end| {
                format!(" log[logged] = {}; logged += 1{}", &piece[..end], &piece[end..])
            });
        }
        let folder = project(name, expanded + &menu);
        write_png(&folder.join("wide.png"), 640, 8, |_, _| [0; 3]);
        write_yard(&folder);
        Self { rom: Rom::build(&folder, folder.join("out"), &[]), scenes }
    }

    pub fn scene(&self, name: &str) -> Rom {
        let number = 1 + self.scenes.iter().position(|scene| scene == name).unwrap();
        let held = BUTTONS.iter().enumerate().filter(|(bit, _)| number >> bit & 1 == 1);
        self.rom.pressing(&held.map(|(_, button)| format!("{button}@0+20 ")).collect::<String>())
    }

    pub fn log(rom: &Rom) -> String {
        rom.eval(SETTLED, "list(log, it, $index < logged)").trim_matches('"').replace(',', "")
    }
}

/// A test for each scene of a file of rules: what it must log, and perhaps more to check.
macro_rules! rules {
    ($file:ident { $($scene:ident logs $log:literal $(pressing $presses:literal)? $(and $check:expr)?;)* }) => {
        mod $file {
            use super::*;
            use std::sync::LazyLock;

            static RULES: LazyLock<Rules> = LazyLock::new(|| {
                Rules::build(stringify!($file), include_str!(concat!("../rules/", stringify!($file), ".game")))
            });

            $(#[test]
            fn $scene() {
                let rom = RULES.scene(stringify!($scene))$(.pressing($presses))?;
                assert_eq!(Rules::log(&rom), $log);
                $($check(&rom);)?
            })*
        }
    };
}
pub(crate) use rules;
