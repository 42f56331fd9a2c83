//! The native half of the Python package. It is private to `python/megascope`, which has the
//! documentation, and `_native.pyi` there lists it. Whatever runs the game lets go of the GIL.

mod crew;
mod emulator;
mod environment;
mod episode;
mod errors;
mod observation;
mod rules;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::emulator::{Emulator, Recording, State, encode_png};
    #[pymodule_export]
    use super::environment::{Batch, Single};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
