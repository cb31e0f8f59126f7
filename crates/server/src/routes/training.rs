//! The routes that put another model in use.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use locator::upkeep::Verdict;
use locator::{Model, Progress};
use serde_json::{Value, json};

use super::status::status;
use crate::app::{App, Shared};
use crate::failure::Failure;

type Accepted = (StatusCode, Json<Value>);
/// Gives a new model, and what there is to say about it.
type Make = fn(&App, Progress) -> Result<(Model, Vec<String>), Failure>;

fn start(State(app): Shared, kind: &'static str, make: Make) -> Accepted {
    let jobs = app.jobs.clone();
    let work = move |progress: Progress| {
        let (model, notes) = make(&app, progress)?;
        app.models.install(true, |_| Some(model)).map(|()| notes)
    };
    jobs.start(kind, Box::new(work));
    (StatusCode::ACCEPTED, Json(json!({ "job": jobs.to_json() })))
}

pub(crate) async fn train(app: Shared) -> Result<Accepted, Failure> {
    app.site()?.check_surveyed()?;
    Ok(start(app, "training", trained))
}

/// Goes on with a training that the server was stopped in.
pub(crate) fn resume(app: Shared) {
    let is_preliminary = app.models.current().is_some_and(|own| own.model.report.is_preliminary);
    if is_preliminary && app.site().is_ok() {
        drop(start(app, "training", trained));
    }
}

fn trained(app: &App, progress: Progress) -> Result<(Model, Vec<String>), Failure> {
    let served = app.models.current();
    let current = served.as_ref().map(|served| &served.model);
    let preliminary = app.site()?.train_preliminary(current)?;
    app.models.install(true, |_| preliminary)?;
    Ok(app.site()?.train(current, progress)?)
}

pub(crate) async fn heal(app: Shared) -> Result<Accepted, Failure> {
    app.models.required()?;
    Ok(start(app, "healing", |app, progress| {
        let model = &app.models.required()?.model;
        let healing = model.heal(app.drift.scans(model), progress)?;
        let cause = match healing.drift.verdict {
            Verdict::TooFew => "too few scans have been answered",
            Verdict::Elsewhere => "the scans do not fit the survey",
            Verdict::Sound => "the survey is sound",
            Verdict::Stale => "it would make the answers for held-out surveyed scans worse",
        };
        let healed = healing
            .model
            .ok_or_else(|| Failure::conflict(format!("Nothing was healed: {cause}")))?;
        let mut notes = vec![format!("Learned {} access point(s).", healing.learned)];
        notes.extend(healing.fit.map(|fit| {
            let [before, after] = fit.map(|share| 100.0 * share);
            format!("Recent scans fitted the model by {before:.0}%, and now by {after:.0}%.")
        }));
        if app.models.site.is_none() {
            notes
                .push("It lasts until the server stops. `zoomloc heal` writes one to keep.".into());
        }
        Ok((healed, notes))
    }))
}

pub(crate) async fn restore(app: Shared) -> Result<Json<Value>, Failure> {
    tokio::task::block_in_place(|| {
        let previous = app.models.previous()?;
        app.models.install(true, |_| Some(previous))
    })?;
    app.jobs.clear_report();
    Ok(status(app).await)
}
