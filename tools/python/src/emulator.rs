//! The library's emulator behind a lock, so that any Python thread may use it. Records go over as JSON.

use crate::errors::raise;
use megascope::{Button, Memory, Options, Pad, Picture, Value};
use numpy::ndarray::{Array2, Array3};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArray3};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use serde::Serialize;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

type Outcome<T> = Result<T, megascope::Error>;

const MEMORIES: [(&str, Memory); 5] = [
    ("bus", Memory::Bus),
    ("vram", Memory::Vram),
    ("cram", Memory::Cram),
    ("vsram", Memory::Vsram),
    ("z80", Memory::Z80Ram),
];

/// To be called without the GIL, which the lock's holder may be waiting for.
pub fn lock<T>(mutex: &Mutex<T>) -> PyResult<MutexGuard<'_, T>> {
    mutex
        .lock()
        .map_err(|_| PyRuntimeError::new_err("this emulator has failed before; open another"))
}

fn memory_named(name: &str) -> PyResult<Memory> {
    let found = MEMORIES.iter().find(|it| it.0.eq_ignore_ascii_case(name.trim()));
    let unknown = || format!("{name:?} is not a memory; use bus, vram, cram, vsram or z80");
    found.map(|it| it.1).ok_or_else(|| PyValueError::new_err(unknown()))
}

fn pad_of(player: i64) -> PyResult<Pad> {
    let found = (1..).zip(Pad::ALL).find(|it| it.0 == player);
    let unknown = || format!("there is no player {player}; they go from 1 to {}", Pad::ALL.len());
    found.map(|it| *it.1).ok_or_else(|| PyValueError::new_err(unknown()))
}

pub fn to_python(py: Python, value: Value) -> PyResult<Py<PyAny>> {
    match value {
        Value::Integer(number) => number.into_py_any(py),
        Value::Real(number) => number.into_py_any(py),
        Value::Text(text) => text.into_py_any(py),
        _ => Ok(py.None()),
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Choices {
    region: Option<String>,
    ports: [Option<String>; 2],
    six_buttons: Option<bool>,
    tmss: bool,
    tolerant: bool,
    ram_seed: Option<u64>,
    symbols: Option<PathBuf>,
    profile: Option<PathBuf>,
    source: Option<PathBuf>,
    patch: Option<PathBuf>,
    no_patch: bool,
    lock_on: Option<PathBuf>,
}

impl Choices {
    fn options(self) -> Outcome<Options> {
        let [first, second] = self.ports.map(|name| name.map(|name| name.parse()).transpose());
        let mut options = Options::default();
        options.region = self.region.map(|name| name.parse()).transpose()?;
        options.ports = [first?, second?];
        options.six_buttons = self.six_buttons;
        options.tmss = self.tmss;
        options.tolerant = self.tolerant;
        options.ram_seed = self.ram_seed;
        options.symbols = self.symbols;
        options.profile = self.profile;
        options.source = self.source;
        options.patch = self.patch;
        options.no_patch = self.no_patch;
        options.lock_on = self.lock_on;
        Ok(options)
    }
}

#[pyclass(frozen, module = "megascope._native")]
pub struct State(pub megascope::State);

#[pymethods]
impl State {
    fn frames(&self) -> u64 {
        self.0.frames()
    }

    fn to_bytes(&self, py: Python) -> Vec<u8> {
        py.detach(|| self.0.to_bytes())
    }

    fn write(&self, py: Python, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.write(path)).map_err(raise)
    }
}

#[pyclass(frozen, module = "megascope._native")]
pub struct Recording(megascope::Recording);

#[pymethods]
impl Recording {
    fn frames(&self) -> u64 {
        self.0.frames()
    }

    fn write(&self, py: Python, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.write(path)).map_err(raise)
    }
}

#[pyfunction]
pub fn encode_png(py: Python, width: usize, rgb: &[u8]) -> PyResult<Vec<u8>> {
    let picture = Picture::from_rgb(width, rgb.to_vec());
    let picture = picture.ok_or_else(|| PyValueError::new_err("this picture has no pixels"))?;
    Ok(py.detach(|| picture.to_png()))
}

#[pyclass(frozen, module = "megascope._native")]
pub struct Emulator(pub Arc<Mutex<megascope::Emulator>>);

impl Emulator {
    fn holding(emulator: megascope::Emulator) -> Self {
        Self(Arc::new(emulator.into()))
    }

    fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut megascope::Emulator) -> T + Send,
    ) -> PyResult<T> {
        py.detach(|| Ok(work(&mut *lock(&self.0)?)))
    }

    fn attempt<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut megascope::Emulator) -> Outcome<T> + Send,
    ) -> PyResult<T> {
        self.with(py, work)?.map_err(raise)
    }

    fn json<T: Serialize>(
        &self,
        py: Python,
        work: impl FnOnce(&mut megascope::Emulator) -> Outcome<T> + Send,
    ) -> PyResult<String> {
        self.attempt(py, |game| Ok(serde_json::to_string(&work(game)?).expect("it is plain data")))
    }
}

#[pymethods]
impl Emulator {
    #[staticmethod]
    fn open(py: Python, path: PathBuf, choices: Choices) -> PyResult<Self> {
        let opened = py.detach(|| megascope::Emulator::open(path, &choices.options()?));
        opened.map(Self::holding).map_err(raise)
    }

    #[staticmethod]
    fn from_bytes(py: Python, rom: &[u8], choices: Choices) -> PyResult<Self> {
        let opened = py.detach(|| megascope::Emulator::from_bytes(rom, &choices.options()?));
        opened.map(Self::holding).map_err(raise)
    }

    fn take_warnings(&self, py: Python) -> PyResult<Vec<String>> {
        self.with(py, |game| game.take_warnings())
    }

    fn press(&self, py: Python, player: i64, names: Vec<String>) -> PyResult<()> {
        let pad = pad_of(player)?;
        let buttons = names.iter().map(|name| name.parse()).collect::<Outcome<Vec<Button>>>();
        self.attempt(py, |game| buttons.map(|buttons| game.press(pad, &buttons)))
    }

    fn move_mouse(&self, py: Python, player: i64, right: i16, down: i16) -> PyResult<()> {
        let pad = pad_of(player)?;
        self.with(py, |game| game.move_mouse(pad, right, down))
    }

    fn aim(&self, py: Python, player: i64, pixel: Option<(i16, i16)>) -> PyResult<()> {
        let pad = pad_of(player)?;
        self.with(py, |game| game.aim(pad, pixel))
    }

    fn press_reset(&self, py: Python) -> PyResult<()> {
        self.with(py, |game| game.press_reset())
    }

    fn run(&self, py: Python, frames: u64) -> PyResult<()> {
        self.with(py, |game| game.run(frames))
    }

    fn run_until(&self, py: Python, condition: &str, frames: u64) -> PyResult<bool> {
        self.attempt(py, |game| game.run_until(condition, frames))
    }

    fn frames(&self, py: Python) -> PyResult<u64> {
        self.with(py, |game| game.frames())
    }

    fn frames_per_second(&self, py: Python) -> PyResult<f64> {
        self.with(py, |game| game.frames_per_second())
    }

    fn crash(&self, py: Python) -> PyResult<Option<String>> {
        self.with(py, |game| game.crash())
    }

    fn is_tracking(&self, py: Python) -> PyResult<bool> {
        self.with(py, |game| game.is_tracking())
    }

    fn evaluate(&self, py: Python, expression: &str) -> PyResult<Py<PyAny>> {
        to_python(py, self.attempt(py, |game| game.evaluate(expression))?)
    }

    fn set(&self, py: Python, target: &str, value: &str) -> PyResult<()> {
        self.attempt(py, |game| game.set(target, value))
    }

    fn read<'py>(
        &self,
        py: Python<'py>,
        memory: &str,
        address: u32,
        length: usize,
    ) -> PyResult<Bound<'py, PyArray1<u8>>> {
        let memory = memory_named(memory)?;
        Ok(self.attempt(py, |game| game.read(memory, address, length))?.into_pyarray(py))
    }

    fn write(&self, py: Python, memory: &str, address: u32, bytes: &[u8]) -> PyResult<()> {
        let memory = memory_named(memory)?;
        self.attempt(py, |game| game.write(memory, address, bytes))
    }

    fn battery_save(&self, py: Python) -> PyResult<Option<Vec<u8>>> {
        self.with(py, |game| game.battery_save())
    }

    fn load_battery_save(&self, py: Python, save: &[u8]) -> PyResult<()> {
        self.attempt(py, |game| game.load_battery_save(save))
    }

    fn read_battery_save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        self.attempt(py, |game| game.read_battery_save(path))
    }

    fn set_cheats(&self, py: Python, codes: Vec<String>) -> PyResult<()> {
        self.attempt(py, |game| {
            game.set_cheats(&codes.iter().map(String::as_str).collect::<Vec<_>>())
        })
    }

    fn picture<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray3<u8>>> {
        let Picture { width, height, rgb, .. } = self.with(py, |game| game.picture())?;
        Ok(Array3::from_shape_vec((height, width, 3), rgb)
            .expect("it has its size")
            .into_pyarray(py))
    }

    fn set_sample_rate(&self, py: Python, hertz: Option<u32>) -> PyResult<()> {
        self.with(py, |game| game.set_sample_rate(hertz))
    }

    fn take_sound<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<i16>>> {
        Ok(Array2::from(self.with(py, |game| game.take_sound())?).into_pyarray(py))
    }

    fn save(&self, py: Python) -> PyResult<State> {
        self.with(py, |game| State(game.save()))
    }

    fn restore(&self, py: Python, state: &State) -> PyResult<()> {
        self.attempt(py, |game| game.restore(&state.0))
    }

    fn read_state(&self, py: Python, path: PathBuf) -> PyResult<State> {
        self.attempt(py, |game| game.read_state(path)).map(State)
    }

    fn state_from_bytes(&self, py: Python, bytes: &[u8]) -> PyResult<State> {
        self.attempt(py, |game| game.state_from_bytes(bytes)).map(State)
    }

    fn fork(&self, py: Python) -> PyResult<Self> {
        self.with(py, |game| Self::holding(game.fork()))
    }

    fn recording(&self, py: Python) -> PyResult<Recording> {
        self.with(py, |game| Recording(game.recording()))
    }

    fn read_recording(&self, py: Python, path: PathBuf) -> PyResult<Recording> {
        self.attempt(py, |game| game.read_recording(path)).map(Recording)
    }

    fn play(&self, py: Python, recording: &Recording) -> PyResult<()> {
        self.attempt(py, |game| game.play(&recording.0))
    }

    fn export_moment(&self, py: Python, folder: PathBuf) -> PyResult<String> {
        self.attempt(py, |game| game.export_moment(folder))
    }

    fn knows_actors(&self, py: Python) -> PyResult<bool> {
        self.with(py, |game| game.knows_actors())
    }

    fn scene(&self, py: Python) -> PyResult<Option<String>> {
        self.with(py, |game| game.scene())
    }

    fn table_names(&self, py: Python) -> PyResult<Vec<String>> {
        self.with(py, |game| game.table_names())
    }

    fn log(&self, py: Python) -> PyResult<Vec<String>> {
        self.with(py, |game| game.log())
    }

    fn actors(&self, py: Python) -> PyResult<String> {
        self.json(py, |game| Ok(game.actors()))
    }

    fn table(&self, py: Python, name: &str) -> PyResult<String> {
        self.json(py, |game| game.table(name))
    }

    fn timing(&self, py: Python) -> PyResult<String> {
        self.json(py, |game| Ok(game.timing()))
    }

    fn phases(&self, py: Python) -> PyResult<String> {
        self.json(py, |game| Ok(game.phases()))
    }

    fn why(&self, py: Python, expression: &str, changed: bool) -> PyResult<String> {
        self.json(
            py,
            |game| if changed { game.why_changed(expression) } else { game.why(expression) },
        )
    }

    fn why_pixel(&self, py: Python, x: usize, y: usize) -> PyResult<String> {
        self.json(py, |game| game.why_pixel(x, y))
    }

    fn findings(&self, py: Python) -> PyResult<String> {
        self.json(py, |game| Ok(game.findings()))
    }
}
