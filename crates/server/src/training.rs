//! The two jobs that make a new model.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use locator::Settings;
use locator::upkeep::Verdict;
use serde_json::Value;
use survey::{Recording, Truth};

use crate::app::Shared;
use crate::failure::Failure;
use crate::jobs::start;

pub(crate) async fn train(State(app): Shared) -> Result<(StatusCode, Json<Value>), Failure> {
    app.site()?.surveys()?;
    Ok(start(app, "training", |app, progress| {
        let (survey, mut notes) = app.site()?.survey()?;
        let healed = app.models.current().filter(|served| served.model.is_healed());
        let first = if healed.is_some() { 0.5 } else { 1.0 };
        let model = Settings::default().fit_with(&survey, &|share| progress(first * share))?;
        notes.extend_from_slice(model.findings());
        let Some(old) = healed else { return Ok((model, notes)) };
        // The folder has the scans as they were heard. What healing has learned since lies in the model alone.
        let mut today = Recording::from(old.model.survey().clone());
        today.observations.iter_mut().for_each(|own| own.truth = Truth::default());
        let again = model.heal(today, &|share| progress(first + first * share))?.model;
        notes.extend(again.is_some().then(|| "It is healed as the model before was.".into()));
        Ok((again.unwrap_or(model), notes))
    }))
}

pub(crate) async fn heal(State(app): Shared) -> Result<(StatusCode, Json<Value>), Failure> {
    app.models.required()?;
    Ok(start(app, "healing", |app, progress| {
        let model = &app.models.required()?.model;
        let healing = model.heal(app.drift.scans(model), progress)?;
        let cause = match healing.drift.verdict {
            Verdict::TooFew => "too few scans have been answered",
            Verdict::Elsewhere => "the scans do not fit the survey",
            Verdict::Sound | Verdict::Stale => "the survey is sound",
        };
        let healed = healing
            .model
            .ok_or_else(|| Failure::conflict(format!("Nothing was healed: {cause}")))?;
        let lasts = app
            .site
            .is_none()
            .then(|| "It lasts until the server stops. `zoomloc heal` writes one to keep.".into());
        Ok((
            healed,
            [format!("Learned {} access point(s).", healing.learned)]
                .into_iter()
                .chain(lasts)
                .collect(),
        ))
    }))
}
