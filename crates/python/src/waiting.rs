//! Long work that leaves the interpreter free, shows progress and stops on Ctrl-C.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

const POLL: Duration = Duration::from_millis(50);

/// What the work and the waiting thread share.
#[derive(Default)]
pub struct Watch {
    share: AtomicU64,
    stop: AtomicBool,
}

impl Watch {
    /// Tells the share that is done, and answers whether to go on.
    pub fn report(&self, share: f64) -> bool {
        self.share.store(share.to_bits(), Relaxed);
        !self.stop.load(Relaxed)
    }
}

/// Runs `work` on a thread of its own, since only the main thread hears signals. `show` is called
/// with the share that is done. An interrupted call returns at once, and the work ends at its next report.
pub fn wait<T: Send + 'static>(
    py: Python,
    show: Option<&Bound<PyAny>>,
    work: impl FnOnce(&Watch) -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    let (watch, (sender, receiver)) = (Arc::new(Watch::default()), mpsc::channel());
    let shared = watch.clone();
    let receiver = Mutex::new(receiver);
    std::thread::Builder::new().spawn(move || sender.send(work(&shared)).ok())?;
    loop {
        match py.detach(|| {
            receiver.lock().map_or(Err(mpsc::RecvTimeoutError::Disconnected), |receiver| {
                receiver.recv_timeout(POLL)
            })
        }) {
            Ok(result) => return result,
            Err(mpsc::RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("zoomloc failed unexpectedly"));
            }
            Err(mpsc::RecvTimeoutError::Timeout) => {}
        }
        let share = f64::from_bits(watch.share.load(Relaxed));
        let shown = py
            .check_signals()
            .and_then(|()| show.map_or(Ok(()), |show| show.call1((share,)).map(drop)));
        shown.inspect_err(|_| watch.stop.store(true, Relaxed))?;
    }
}
