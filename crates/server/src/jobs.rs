//! Runs one job at a time beside the answers, and tells how it goes.

use std::collections::VecDeque;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use locator::Progress;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::Serialize;
use utoipa::ToSchema;

use crate::failure::Failure;
use crate::shared::locked;

/// Notes that are carried from job to job.
const MOST_NOTES: usize = 20;

/// Gives what there is to say about what it did.
type Work = Box<dyn FnOnce(Progress) -> Result<Vec<String>, Failure> + Send>;

pub(crate) struct Jobs {
    /// Of its own and a core short, so that no answer waits behind a job.
    pool: ThreadPool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    latest: Job,
    /// What was asked for meanwhile, each with its kind.
    waiting: VecDeque<(&'static str, Work)>,
}

/// The latest training or healing.
#[derive(Clone, Default, Serialize, ToSchema)]
pub(crate) struct Job {
    /// `training` or `healing`.
    kind: Option<&'static str>,
    running: bool,
    /// From 0 to 1.
    progress: f64,
    error: Option<String>,
    notes: Vec<String>,
    /// The kinds of those that come after it.
    waiting: Vec<&'static str>,
}

impl Jobs {
    pub fn new() -> io::Result<Self> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let pool = ThreadPoolBuilder::new().num_threads((cores - 1).max(1)).build();
        Ok(Self { pool: pool.map_err(io::Error::other)?, state: Mutex::default() })
    }

    pub fn latest(&self) -> Job {
        let state = locked(&self.state);
        Job {
            waiting: state.waiting.iter().map(|(kind, _)| *kind).collect(),
            ..state.latest.clone()
        }
    }

    pub fn is_running(&self) -> bool {
        locked(&self.state).latest.running
    }

    /// Has `work` done in its turn. One of its `kind` that is still waiting would do the same, and gives way.
    pub fn start(self: &Arc<Self>, kind: &'static str, work: Work) {
        let mut state = locked(&self.state);
        if state.latest.running {
            state.waiting.retain(|(other, _)| *other != kind);
            return state.waiting.push_back((kind, work));
        }
        state.latest = Job { kind: Some(kind), running: true, ..Job::default() };
        let jobs = self.clone();
        std::thread::spawn(move || {
            let mut next = Some(work);
            while let Some(work) = next {
                next = jobs.run(work);
            }
        });
    }

    /// Forgets what the latest job said, once its model is gone.
    pub fn clear_report(&self) {
        let latest = &mut locked(&self.state).latest;
        latest.error = None;
        latest.notes.clear();
    }

    /// Does `work`, and gives the next.
    fn run(&self, work: Work) -> Option<Work> {
        let progress = |share: f64| {
            locked(&self.state).latest.progress = share;
            true
        };
        // A panic must not leave the job running for ever, with all later ones waiting behind it.
        let outcome = catch_unwind(AssertUnwindSafe(|| self.pool.install(|| work(&progress))))
            .unwrap_or_else(|_| Err(Failure::conflict("It failed on a fault of zoomloc's own")));
        let State { latest, waiting } = &mut *locked(&self.state);
        let Some((kind, next)) = waiting.pop_front() else {
            latest.running = false;
            latest.progress = 1.0;
            match outcome {
                Ok(notes) => latest.notes.extend(notes),
                Err(failure) => latest.error = Some(failure.message),
            }
            return None;
        };
        // No one has seen how it ended, so the next job says that too.
        let mut notes = std::mem::take(&mut latest.notes);
        notes.extend(outcome.unwrap_or_else(|failure| vec![failure.message]));
        notes.drain(..notes.len().saturating_sub(MOST_NOTES));
        *latest = Job { kind: Some(kind), running: true, notes, ..Job::default() };
        Some(next)
    }
}
