//! `zoomloc._native`: the crates, for the Python package in `python/` to wrap. Arrays cross as
//! buffers, and settings as JSON.

mod belief;
mod environment;
mod errors;
mod model;
mod scans;
mod score;
mod waiting;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        belief::Belief, environment::Environment, model::Model, scans::Scans, score::score,
    };

    #[pymodule_init]
    fn init(_module: &Bound<PyModule>) -> PyResult<()> {
        terminal::console::hide_caught_panics();
        Ok(())
    }

    /// Runs the command line, and returns its exit status.
    #[pyfunction]
    fn main(py: Python, args: Vec<std::ffi::OsString>) -> u8 {
        py.detach(|| zoomloc::run(args))
    }

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
