//! Lets more runs than there are cores end together. Three on two cores would otherwise leave one core idle for the
//! whole of the last.

use std::sync::{Condvar, Mutex, PoisonError};

/// A run gives way to those that are this far behind. Any less, and they would keep changing places.
const LEAD: f64 = 0.01;

pub(crate) struct Turns {
    cores: usize,
    /// How far each run that is under way has come.
    shares: Mutex<Vec<Option<f64>>>,
    changed: Condvar,
}

impl Turns {
    pub fn new(runs: usize, cores: usize) -> Self {
        Self { cores, shares: Mutex::new(vec![None; runs]), changed: Condvar::new() }
    }

    /// Notes the `share` of a `run` that is done, or that it has ended. Waits while there is a run for every core
    /// that has more to do.
    pub fn take(&self, run: usize, share: Option<f64>) {
        let mut shares = self.shares.lock().unwrap_or_else(PoisonError::into_inner);
        shares[run] = share;
        self.changed.notify_all();
        let behind = |shares: &[Option<f64>], lead: f64| {
            shares.iter().flatten().filter(|&&other| Some(other + lead) < share).count()
        };
        if behind(&shares, LEAD) >= self.cores {
            drop(self.changed.wait_while(shares, |shares| behind(shares, 0.0) >= self.cores));
        }
    }
}
