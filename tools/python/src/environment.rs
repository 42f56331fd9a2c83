//! Episodes as Gymnasium's two kinds of environment need them: one alone, or many on threads. Each call
//! fills an array of observations that Python has made.

use crate::crew::Crew;
use crate::emulator::{Emulator, State, lock, to_python};
use crate::episode::{Episode, Setup, Step, number_in};
use crate::observation::Slot;
use numpy::ndarray::Array2;
use numpy::{
    IntoPyArray, PyArray1, PyArray2, PyReadonlyArrayDyn, PyReadwriteArrayDyn, PyUntypedArrayMethods,
};
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use std::sync::{Arc, Mutex};

#[derive(FromPyObject)]
enum Observations<'py> {
    Bytes(PyReadwriteArrayDyn<'py, u8>),
    Reals(PyReadwriteArrayDyn<'py, f32>),
}

impl Observations<'_> {
    fn slots(&mut self, count: usize) -> PyResult<Vec<Slot<'_>>> {
        fn parts<T>(all: &mut [T], count: usize) -> impl Iterator<Item = &mut [T]> {
            all.chunks_mut(all.len() / count)
        }
        Ok(match self {
            Self::Bytes(all) => parts(all.as_slice_mut()?, count).map(Slot::Bytes).collect(),
            Self::Reals(all) => parts(all.as_slice_mut()?, count).map(Slot::Reals).collect(),
        })
    }
}

fn setup_from(json: &str) -> PyResult<Arc<Setup>> {
    serde_json::from_str(json)
        .map(Arc::new)
        .map_err(|cause| PyValueError::new_err(cause.to_string()))
}

fn entries_of(action: &PyReadonlyArrayDyn<bool>, shape: &[usize]) -> PyResult<Vec<bool>> {
    if action.shape() != shape {
        let cause = format!("the action has the shape {:?}; give one of {shape:?}", action.shape());
        return Err(PyValueError::new_err(cause));
    }
    Ok(action.as_array().iter().copied().collect())
}

/// The reward, whether it is terminated or truncated, and the values for `info`.
type SingleStep = (f64, bool, bool, Vec<Py<PyAny>>);

#[pyclass(frozen, module = "megascope._native")]
pub struct Single {
    setup: Arc<Setup>,
    episode: Mutex<Episode>,
}

impl Single {
    fn advance(
        &self,
        py: Python,
        mut out: Observations,
        work: impl FnOnce(&mut Episode, Slot) -> PyResult<Step> + Send,
    ) -> PyResult<SingleStep> {
        let slot = out.slots(1)?.remove(0);
        let step = py.detach(|| work(&mut *lock(&self.episode)?, slot))?;
        let info = step.info.into_iter().map(|it| it.map_or(Ok(py.None()), |it| to_python(py, it)));
        Ok((step.reward, step.is_terminated, step.is_truncated, info.collect::<PyResult<_>>()?))
    }
}

#[pymethods]
impl Single {
    #[new]
    fn new(py: Python, game: &Emulator, start: &State, setup: &str) -> PyResult<Self> {
        let setup = setup_from(setup)?;
        let episode = py.detach(|| Episode::new(game.0.clone(), start.0.clone(), setup.clone()))?;
        Ok(Self { setup, episode: episode.into() })
    }

    fn reset(&self, py: Python, seed: Option<u64>, out: Observations) -> PyResult<SingleStep> {
        self.advance(py, out, |episode, slot| episode.reset(seed, slot))
    }

    fn step(
        &self,
        py: Python,
        action: PyReadonlyArrayDyn<bool>,
        out: Observations,
    ) -> PyResult<SingleStep> {
        let entries = entries_of(&action, &[self.setup.action_length()])?;
        self.advance(py, out, |episode, slot| episode.step(&entries, slot))
    }
}

/// As [`SingleStep`], with a row of numbers for each of `info`'s expressions.
type BatchStep<'py> = (
    Bound<'py, PyArray1<f64>>,
    Bound<'py, PyArray1<bool>>,
    Bound<'py, PyArray1<bool>>,
    Bound<'py, PyArray2<f64>>,
);

#[pyclass(frozen, module = "megascope._native")]
pub struct Batch {
    setup: Arc<Setup>,
    count: usize,
    episodes: Mutex<Vec<Episode>>,
    crew: Crew,
}

impl Batch {
    fn advance<'py>(
        &self,
        py: Python<'py>,
        mut out: Observations,
        work: impl Fn(usize, &mut Episode, Slot) -> PyResult<Step> + Send + Sync,
    ) -> PyResult<BatchStep<'py>> {
        let slots = out.slots(self.count)?;
        let steps = py.detach(|| {
            let mut episodes = lock(&self.episodes)?;
            let mut steps: Vec<_> = episodes.iter().map(|_| Ok(Step::default())).collect();
            let jobs = episodes.iter_mut().zip(slots).zip(&mut steps).enumerate();
            self.crew.share_out(jobs, |(index, ((episode, slot), step))| {
                *step = work(index, episode, slot)
            });
            steps.into_iter().collect::<PyResult<Vec<_>>>()
        })?;
        let info = Array2::from_shape_fn((self.setup.info.len(), self.count), |(row, index)| {
            steps[index].info[row].as_ref().and_then(number_in).unwrap_or(f64::NAN)
        });
        Ok((
            PyArray1::from_iter(py, steps.iter().map(|step| step.reward)),
            PyArray1::from_iter(py, steps.iter().map(|step| step.is_terminated)),
            PyArray1::from_iter(py, steps.iter().map(|step| step.is_truncated)),
            info.into_pyarray(py),
        ))
    }
}

#[pymethods]
impl Batch {
    #[new]
    fn new(
        py: Python,
        games: Vec<Py<Emulator>>,
        start: &State,
        setup: &str,
        threads: usize,
    ) -> PyResult<Self> {
        let setup = setup_from(setup)?;
        let episode = |game: &Py<Emulator>| {
            Episode::new(game.get().0.clone(), start.0.clone(), setup.clone())
        };
        let episodes = py.detach(|| games.iter().map(episode).collect::<PyResult<Vec<_>>>())?;
        let crew = Crew::new(threads).map_err(|cause| PyOSError::new_err(cause.to_string()))?;
        Ok(Self { setup, count: games.len(), episodes: episodes.into(), crew })
    }

    /// The episodes are seeded from `seed` upwards, as in Gymnasium's own vector environments.
    fn reset<'py>(
        &self,
        py: Python<'py>,
        seed: Option<u64>,
        out: Observations,
    ) -> PyResult<BatchStep<'py>> {
        self.advance(py, out, |index, episode, slot| {
            episode.reset(seed.map(|first| first.wrapping_add(index as u64)), slot)
        })
    }

    /// An episode that has ended starts again, in place of taking its action.
    fn step<'py>(
        &self,
        py: Python<'py>,
        actions: PyReadonlyArrayDyn<bool>,
        out: Observations,
    ) -> PyResult<BatchStep<'py>> {
        let length = self.setup.action_length();
        let entries = entries_of(&actions, &[self.count, length])?;
        self.advance(py, out, |index, episode, slot| match episode.has_ended {
            true => episode.reset(None, slot),
            false => episode.step(&entries[index * length..][..length], slot),
        })
    }
}
