//! What `train` and `inspect` say about a model.

use locator::{HeldOutBy, Method, Model, RoomFigures, TrainingFile};
use serde::Serialize;
use serde_json::Value;
use survey::{LatLon, Survey};

use crate::rooms;
use terminal::console::{length, percent};

/// A model, under the keys of `train --json` and `inspect --json`.
#[derive(Serialize)]
pub struct ModelFacts<'a> {
    method: Method,
    format: u32,
    scans: usize,
    places: Option<usize>,
    rooms: usize,
    floors: usize,
    access_points: usize,
    surveys: &'a [TrainingFile],
    plans: usize,
    georeferenced: bool,
    healed: bool,
    export: bool,
    window: Option<f64>,
    stride: Option<f64>,
    held_out_by: HeldOutBy,
    held_out_count: usize,
    held_out_scans: usize,
    held_out_mean: Option<f64>,
    held_out_median: Option<f64>,
    held_out_p95: Option<f64>,
    held_out_floor_hit: Option<f64>,
    held_out_room_hit: Option<f64>,
    held_out_by_room: &'a [RoomFigures],
    findings: &'a [String],
    settings: Value,
}

impl<'a> ModelFacts<'a> {
    pub fn of(model: &'a Model) -> Self {
        let survey = model.survey();
        let held = &model.report.held_out;
        let floors = survey.levels().len();
        Self {
            method: model.settings.method,
            format: model.format,
            scans: if model.report.is_export {
                model.report.sources.iter().map(|file| file.scans).sum()
            } else {
                survey.records.len()
            },
            places: survey.has_positions().then(|| survey.places().len()),
            rooms: model.runtime.rooms().iter().filter(|room| room.room.is_some()).count(),
            floors,
            access_points: model.runtime.predictor.access_points_heard(),
            surveys: &model.report.sources,
            plans: model.plans.len(),
            georeferenced: model.runtime.frame().is_georeferenced(),
            healed: model.is_healed(),
            export: model.report.is_export,
            window: model.runtime.conventions.window,
            stride: model.runtime.calibration.track.stride.map(|stride| stride.length()),
            held_out_by: held.by,
            held_out_count: held.count,
            held_out_scans: held.scans(),
            held_out_mean: held.score.mean(),
            held_out_median: held.score.quantile(0.5),
            held_out_p95: held.score.quantile(0.95),
            held_out_floor_hit: (floors > 1).then_some(held.level_hit),
            held_out_room_hit: held.room_hit(),
            held_out_by_room: &held.rooms,
            findings: &model.report.findings,
            settings: model.settings.to_json(),
        }
    }
}

/// Where the scans of a survey were taken: "at 40 places", or "in 3 rooms".
pub fn extent(survey: &Survey) -> String {
    if survey.has_positions() {
        format!("at {} places", survey.places().len())
    } else {
        format!("in {} rooms", rooms::sizes(survey).len())
    }
}

/// The held-out error, in one line.
pub fn held_out(model: &Model) -> String {
    let held = &model.report.held_out;
    let [median, p95] = [0.5, 0.95].map(|p| length(held.score.quantile(p)));
    let floors = (model.survey().levels().len() > 1)
        .then(|| format!("; right floor {}", percent(Some(held.level_hit))));
    let floors = floors.unwrap_or_default();
    let scans = held.scans();
    let room_hit = percent(held.room_hit());
    let apart = match held.by {
        HeldOutBy::Places => format!("at {} held-out places", held.count),
        HeldOutBy::Walks => format!("of {} held-out walks", held.count),
        HeldOutBy::Time => {
            return format!(
                "on {scans} scans of {} held-out stretches of time: right room {room_hit}{floors}",
                held.count
            );
        }
    };
    let rooms = held.room_hit().map(|_| format!("; right room {room_hit}")).unwrap_or_default();
    let mean = length(held.score.mean());
    let unit = model.runtime.frame().unit();
    format!(
        "error on {scans} scans {apart}: mean {mean} {unit}, median {median}, 95th percentile {p95}{floors}{rooms}"
    )
}

/// Where on the Earth it lies, and at what scale. That is how a mistyped anchor shows.
pub fn on_earth(model: &Model) -> Option<String> {
    let frame = model.runtime.frame();
    let at = model.survey().bounds()?.centre();
    let (LatLon { lat, lon }, metres) = (frame.to_degrees(at)?, length(frame.metres_per_unit(at)));
    Some(format!("around latitude {lat:.5}, longitude {lon:.5}; one unit is {metres} m"))
}

/// What it has learned about steps.
pub fn stride(model: &Model) -> Option<String> {
    let stride = model.runtime.calibration.track.stride?;
    let east = stride.step.y.atan2(stride.step.x).to_degrees();
    let north = east + if stride.is_mirrored { -90.0 } else { 90.0 };
    Some(format!(
        "a usual step is {:.2} {}, and the compass's north is {:.0}° from the x axis towards the y axis",
        stride.length(),
        model.runtime.frame().unit(),
        north.rem_euclid(360.0)
    ))
}

/// Topics and findings, as `inspect` lists them.
pub fn describe(model: &Model) -> Vec<(&'static str, String)> {
    let ModelFacts {
        method,
        format,
        scans,
        floors,
        access_points,
        surveys,
        findings,
        settings,
        ..
    } = ModelFacts::of(model);
    let converted = if format < store::FORMAT { ", converted as it opens" } else { "" };
    let mut lines = vec![
        ("method", format!("{}, seed {}", method.name(), model.settings.seed)),
        ("format", format!("{format}{converted}")),
        (
            "trained on",
            format!(
                "{scans} scans {} on {floors} floor(s), with {access_points} access points",
                extent(model.survey())
            ),
        ),
    ];
    let survey = |TrainingFile { scans, date }: &TrainingFile| {
        format!("{scans} scans, {}", date.as_deref().unwrap_or("undated"))
    };
    lines.extend(surveys.iter().map(|source| ("survey", survey(source))));
    lines.extend(
        model
            .is_healed()
            .then(|| ("healed", "yes; it still holds the survey as it was heard".into())),
    );
    lines.extend(
        model
            .report
            .is_export
            .then(|| ("export", "yes; it answers as its model does, and cannot be healed".into())),
    );
    lines.extend(
        model.runtime.conventions.window.map(|window| ("window", format!("{window} s of packets"))),
    );
    lines.extend(stride(model).map(|stride| ("motion", stride)));
    lines.extend(model.plans.iter().map(|plan| {
        ("plan", format!("{}, {} × {} pixels", plan.level, plan.size[0], plan.size[1]))
    }));
    lines.extend(on_earth(model).map(|place| ("on Earth", place)));
    lines.extend(findings.iter().map(|finding| ("left out", finding.clone())));
    lines
        .extend([("accuracy", held_out(model)), ("settings", settings[method.name()].to_string())]);
    lines
}
