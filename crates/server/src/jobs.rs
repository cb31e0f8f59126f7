//! Runs one job at a time beside the answers, and tells how it goes.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use locator::{Model, Progress};
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde::Serialize;
use serde_json::{Value, json};

use crate::app::{App, Shared};
use crate::failure::Failure;
use crate::locked;

/// Gives the new model, and what there is to say about it.
type Work = fn(&App, Progress) -> Result<(Model, Vec<String>), Failure>;

pub(crate) struct Jobs {
    /// Of its own and a core short, so that no answer waits behind a job.
    pool: ThreadPool,
    state: Mutex<Job>,
}

/// The latest job.
#[derive(Clone, Default, Serialize)]
struct Job {
    /// `training` or `healing`.
    kind: Option<&'static str>,
    running: bool,
    progress: f64,
    error: Option<String>,
    notes: Vec<String>,
    /// What was asked for meanwhile, and runs next.
    #[serde(skip)]
    next: Option<(&'static str, Work)>,
}

impl Job {
    fn report(&mut self, outcome: Result<Vec<String>, Failure>) {
        self.error = outcome.as_ref().err().map(|failure| failure.message.clone());
        self.progress = 1.0;
        self.notes = outcome.unwrap_or_default();
    }
}

impl Jobs {
    pub fn new() -> io::Result<Self> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let pool = ThreadPoolBuilder::new()
            .num_threads((cores - 1).max(1))
            .build()
            .map_err(io::Error::other)?;
        Ok(Self { pool, state: Mutex::default() })
    }
}

pub(crate) fn start(app: Arc<App>, kind: &'static str, work: Work) -> (StatusCode, Json<Value>) {
    let mut job = locked(&app.jobs.state);
    job.next = Some((kind, work));
    if !job.running {
        *job = Job { kind: Some(kind), running: true, next: job.next, ..Job::default() };
        let app = app.clone();
        std::thread::spawn(move || while run_next(&app) {});
    }
    (StatusCode::ACCEPTED, Json(json!({ "job": *job })))
}

/// Tells whether there was one to run.
fn run_next(app: &App) -> bool {
    let work = {
        let mut job = locked(&app.jobs.state);
        let Some((kind, work)) = job.next.take() else {
            job.running = false;
            return false;
        };
        *job = Job { kind: Some(kind), running: true, ..Job::default() };
        work
    };
    let progress = |share: f64| {
        locked(&app.jobs.state).progress = share;
        true
    };
    let run = || {
        let (model, notes) = app.jobs.pool.install(|| work(app, &progress))?;
        take_over(app, model).map(|()| notes)
    };
    // A panic must not leave the job running for ever, with all later ones waiting behind it.
    let outcome = catch_unwind(AssertUnwindSafe(run))
        .unwrap_or_else(|_| Err(Failure::conflict("It failed on a fault of zoomloc's own")));
    locked(&app.jobs.state).report(outcome);
    true
}

/// A site's plans and anchors may have changed since the `model` was made.
fn take_over(app: &App, model: Model) -> Result<(), Failure> {
    app.models.install(true, |_| match &app.site {
        Some(site) => site.with_plans_and_anchors(model).map(Some),
        None => Ok(Some(model)),
    })
}

pub(crate) async fn restore(State(app): Shared) -> Result<Json<Value>, Failure> {
    tokio::task::block_in_place(|| take_over(&app, app.models.previous()?))?;
    locked(&app.jobs.state).report(Ok(Vec::new()));
    Ok(status(State(app)).await)
}

pub(crate) async fn status(State(app): Shared) -> Json<Value> {
    let served = app.models.current();
    let model = served.as_ref().map(|served| {
        let held = served.model.held_out();
        json!({
            "checksum": served.checksum, "healed": served.model.is_healed(), "held_out_by": held.by,
            "held_out_mean": held.score.mean(), "held_out_room_hit": held.room_hit(),
        })
    });
    Json(json!({
        "model": model,
        "has_previous": app.models.has_previous(),
        "job": *locked(&app.jobs.state),
        "drift": served.and_then(|served| app.drift.findings(&served)),
        "revision": app.site.as_ref().map(|site| site.revision()),
    }))
}
