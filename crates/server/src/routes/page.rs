//! The page's files, and the data that it asks for.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};
use survey::{Level, Plan, Survey};

use super::body::Body;
use crate::app::{App, Shared};
use crate::failure::Failure;
use crate::models::Served;

pub(crate) fn files() -> Router<Arc<App>> {
    macro_rules! scripts {
        ($($name:literal),*) => {
            [$((concat!("/page/", $name, ".js"), "text/javascript; charset=utf-8", include_str!(concat!("../../page/", $name, ".js")))),*]
        };
    }
    let others = [
        ("/", "text/html; charset=utf-8", include_str!("../../page/index.html")),
        ("/page/style.css", "text/css; charset=utf-8", include_str!("../../page/style.css")),
    ];
    let scripts = scripts!(
        "anchors",
        "app",
        "asking",
        "editing",
        "errors",
        "floors",
        "heat",
        "lists",
        "live",
        "map",
        "model",
        "plans",
        "receivers",
        "search",
        "server",
        "stage",
        "surveying",
        "text"
    );
    others.into_iter().chain(scripts).fold(Router::new(), |router, (path, kind, text)| {
        router.route(path, get(async move || ([(CONTENT_TYPE, kind)], text)))
    })
}

/// The floors of the model, of its test scans and of the site, in order.
fn levels(served: Option<&Served>, of_site: &HashSet<Level>) -> Vec<Level> {
    let surveys = served.into_iter().flat_map(|served| {
        [served.model.survey()].into_iter().chain(served.test.iter().map(|test| &test.survey))
    });
    let surveyed = surveys.filter(|survey| survey.has_positions()).flat_map(Survey::levels);
    let mut all = Vec::from_iter(surveyed.chain(of_site.iter().cloned()).collect::<HashSet<_>>());
    all.sort_by(Level::order);
    all
}

/// The site's plans, and the model's. They differ while the model is from before a plan was moved.
fn plans(app: &App, served: Option<&Served>) -> [Vec<Plan>; 2] {
    let of_site = app.models.site.as_ref().map(|site| site.plans());
    [of_site, served.map(|served| served.model.plans.clone())].map(Option::unwrap_or_default)
}

/// What the page asks for a picture by, and keeps it under.
fn key(plan: &Plan) -> String {
    format!("{:x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(&plan.picture))
}

/// Each floor's places and plan, and each test scan's truth and error.
pub(crate) async fn survey(State(app): Shared) -> Json<Value> {
    let served = app.models.current();
    tokio::task::block_in_place(|| {
        let site = app.models.site.as_ref();
        let of_site = site.map(|site| site.levels()).unwrap_or_default();
        let levels = levels(served.as_deref(), &of_site);
        let plans = plans(&app, served.as_deref());
        let model = served.as_ref().map(|served| &served.model);
        let survey = model.map(|model| model.survey());
        let test = served.as_ref().and_then(|served| served.test.as_ref());
        let number = |level: &Level| levels.iter().position(|known| known == level);
        let mut places = vec![Vec::new(); levels.len()];
        for place in
            survey.filter(|survey| survey.has_positions()).iter().flat_map(|survey| survey.places())
        {
            number(&place.level)
                .into_iter()
                .for_each(|level| places[level].push([place.position.x, place.position.y]));
        }
        let level = |(level, places): (&Level, _)| {
            let describe =
                |plan: &Plan| json!({ "world": plan.world, "size": plan.size, "key": key(plan) });
            let [plan, model_plan] =
                plans.each_ref().map(|plans| Plan::of(plans, level).map(describe));
            json!({
                "name": level.to_string(), "building": level.building.as_deref(), "floor": level.floor.as_deref(),
                "places": places, "plan": plan, "model_plan": model_plan, "is_surveyed_here": of_site.contains(level),
            })
        };
        let mut tests = Vec::new();
        if let Some(test) = test {
            let score = test.score(|_| true);
            let mut errors = score.errors().iter();
            for (record, fix) in test.survey.records.iter().zip(&test.fixes) {
                let at = test.survey.has_positions().then_some(record.position);
                let (error, (x, y)) = (
                    at.and(fix.position).and_then(|_| errors.next()),
                    at.map(|at| (at.x, at.y)).unzip(),
                );
                tests.push(json!({ "level": number(&record.level), "x": x, "y": y, "room": record.room.as_deref(), "error": error }));
            }
        }
        let about = model.zip(survey).map(|(model, survey)| {
            let held = &model.report.held_out;
            let worst = held.worst.iter().map(|(level, at, error)| json!({ "level": number(level), "x": at.x, "y": at.y, "error": error }));
            json!({
                "method": model.settings.method, "scans": survey.records.len(), "has_positions": survey.has_positions(),
                "is_georeferenced": model.runtime.frame().is_georeferenced(), "fits": site.is_none_or(|site| site.fits(model)),
                "rooms": model.runtime.rooms().iter().filter_map(|room| room.room.as_deref()).collect::<Value>(),
                "by_room": held.rooms, "worst": worst.collect::<Value>(),
            })
        });
        Json(json!({
            "model": about,
            "is_site": app.models.site.is_some(),
            "surroundings": site.map(|site| site.surroundings()),
            // A site's plans are scaled in metres.
            "unit": survey.filter(|_| app.models.site.is_none()).map_or("m", |survey| survey.frame.unit()),
            "levels": levels.iter().zip(places).map(level).collect::<Value>(),
            "tests": tests,
            "summary": test.map(|test| test.summary(|_| true)),
            "in_training": test.map(|test| test.in_training),
        }))
    })
}

/// The picture of a floor. Its type is what its bytes showed, and a browser that opens it saves it.
pub(crate) async fn plan(
    State(app): Shared,
    Path(wanted): Path<String>,
) -> Result<impl IntoResponse, Failure> {
    let all = || plans(&app, app.models.current().as_deref()).concat();
    let plan = tokio::task::block_in_place(|| all().into_iter().find(|plan| key(plan) == wanted));
    let plan = plan.ok_or_else(|| Failure::not_found("There is no such plan"))?;
    Ok((
        [(CONTENT_TYPE, plan.media_type()), (CONTENT_DISPOSITION, "attachment")],
        plan.picture.to_vec(),
    ))
}

fn readings(pairs: impl Iterator<Item = (impl Into<String>, f32)>) -> Json<Value> {
    Json(json!({ "readings": pairs.collect::<Value>() }))
}

/// A test scan, as `/v1/locate` takes it.
pub(crate) async fn test_scan(
    State(app): Shared,
    Path(number): Path<usize>,
) -> Result<Json<Value>, Failure> {
    let absent = || Failure::not_found("There is no such test scan");
    let served = app.models.required()?;
    let survey = &served.test.as_ref().ok_or_else(absent)?.survey;
    let scan = &survey.records.get(number).ok_or_else(absent)?.scan;
    Ok(readings(survey.access_points.named(scan)))
}

/// Pasted text, as `/v1/locate` takes it.
pub(crate) async fn pasted_scan(
    State(app): Shared,
    Body(bytes): Body,
) -> Result<Json<Value>, Failure> {
    // In place, so that the connection's slot is held for as long as the work is.
    let read = tokio::task::block_in_place(|| (app.read_scan)(&String::from_utf8_lossy(&bytes)));
    Ok(readings(read.map_err(Failure::malformed)?.into_iter()))
}
