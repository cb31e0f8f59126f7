//! Format 1. The networks stay as they were trained. They depend on values that the format did not store,
//! which therefore stand here and must never change.
//!
//! The format has no calibration of a belief, so one is made. The paper's agent cannot be held out without training
//! again: KNN stands in for it, and the width of its blur comes from the errors that the file stores.

use agent::env::Action;
use runtime::zoom::{Graph, Input};
use runtime::{Conventions, Fitted, PackedSurvey, Predictor, Runtime};
use serde::Deserialize;
use store::Archive;
use survey::{Frame, Level, Point, Record, Score, Survey, Window, quantile};

use super::{format_2, networks};
use crate::calibration::{COVERAGE, allowance, with_radius};
use crate::holdout::aged;
use crate::{Error, HeldOut, Method, Report, Settings, TrainingFile, train};

const NO_MOVE: u32 = u32::MAX;
/// Scans on which the blur is matched to the stored errors.
const SAMPLE: usize = 200;

#[derive(Deserialize)]
struct Header {
    access_points: Vec<String>,
    frame: Frame,
    /// A building, a floor and a room.
    labels: Vec<[Option<String>; 3]>,
}

#[derive(Deserialize)]
struct StoredCalibration {
    held_out: StoredHeldOut,
    /// Each held-out error over its scale, which had the form that it has today.
    ratios: Vec<f64>,
}

#[derive(Deserialize)]
struct StoredHeldOut {
    places: usize,
    score: Score,
    level_hit: f64,
}

pub(super) fn upgrade(settings: &mut Settings, archive: &mut Archive) -> Result<(), Error> {
    let survey = survey(archive)?;
    let fitted = match settings.method {
        Method::Zoom => zoom(&mut settings.zoom, &survey, archive)?,
        _ => format_2::by_neighbours(settings, &survey, archive)?,
    };
    let is_paper = settings.method == Method::Paper;
    let quick = Settings {
        method: if is_paper { Method::Knn } else { settings.method },
        ..settings.clone()
    };
    let mut runtime = Runtime::new(
        Conventions::of(&survey, settings.missing),
        Predictor::new(fitted, &survey)?,
        train::calibrate(&quick, &survey.clone().into(), &|_| true)?.0,
    );

    let StoredCalibration { held_out: StoredHeldOut { places, score, level_hit }, ratios } =
        archive.get_json("calibration")?;
    if is_paper {
        runtime.calibration.scale.error = score.quantile(0.5).unwrap_or(f64::NAN).max(1e-9);
        // Aged, since a scan of the survey itself gives a far narrower belief than any later one.
        let sample = aged(&survey.filter(|i, _| i % survey.records.len().div_ceil(SAMPLE) == 0), 0);
        let mut beliefs = Vec::new();
        for record in &sample.records {
            beliefs.extend(runtime.predict(&record.scan, None)?.map(|(_, sharp)| sharp));
        }
        let ratio = allowance(places) * quantile(ratios, COVERAGE).unwrap_or(f64::INFINITY);
        runtime.calibration.blur = with_radius(&beliefs, runtime.calibration.scale, ratio);
    }

    let held_out = HeldOut { count: places, score, level_hit, ..HeldOut::default() };
    *archive = Archive::default();
    archive.put_json(
        "report",
        &Report {
            sources: TrainingFile::all(&survey),
            findings: Vec::new(),
            held_out,
            ..Report::default()
        },
    );
    archive.put("plans", b"[]");
    runtime.save(&PackedSurvey::new(&survey), archive);
    Ok(())
}

fn zoom(
    settings: &mut zoom::Settings,
    survey: &Survey,
    archive: &mut Archive,
) -> Result<Fitted, Error> {
    let places = survey.filter(|_, record| !record.scan.is_empty()).places().len();
    let enough = (settings.trusted_at as f32).min(places as f32 / 20.0).max(1.0);
    let trust = survey.places_hearing().into_iter().map(|n| (n as f32 / enough).min(1.0).powi(2));
    let input = Input { loudest: 80.0, typical: 35.0, power: 2.0, trust: trust.collect() };
    let graph = graph(archive)?;
    networks::with_matcher(settings, survey, input, graph, archive)
}

/// The format has the first window, and for each window the one that each action leads to.
fn graph(archive: &Archive) -> Result<Graph, store::Error> {
    let root: Vec<f64> = archive.get("tree.root")?;
    let moves: Vec<u32> = archive.get("tree.moves")?;
    let moves = moves.as_chunks::<5>().0;
    let is_sound =
        root.len() == 3 && root.iter().all(|value| value.abs() < 1e13) && !moves.is_empty();
    store::Error::unless(is_sound, "windows")?;
    let mut graph =
        Graph::of(vec![Window::new(Point::new(root[0], root[1]), root[2]); moves.len()]);
    for (parent, children) in moves.iter().enumerate() {
        for (action, &child) in
            Action::FIVE.into_iter().zip(children).filter(|&(_, &child)| child != NO_MOVE)
        {
            store::Error::unless((parent + 1..moves.len()).contains(&(child as usize)), "windows")?;
            graph.windows[child as usize] = action.apply(graph.windows[parent], 0.5);
        }
        graph.link(children.iter().copied().filter(|&child| child != NO_MOVE));
    }
    Ok(graph)
}

fn survey(archive: &Archive) -> Result<Survey, store::Error> {
    let Header { access_points: names, frame, labels } = archive.get_json("survey")?;
    let access_points: survey::AccessPoints = names.iter().collect();
    let [numbers, counts, aps] =
        ["scans.labels", "scans.readings", "readings.ap"].map(|name| archive.get::<u32>(name));
    let numbers = numbers?;
    let counts = counts?;
    let aps = aps?;
    let positions = archive.get::<f64>("scans.positions")?;
    let dbm = archive.get_finite("readings.dbm", aps.len())?;
    let sizes = numbers.len() == counts.len()
        && positions.len() == 2 * counts.len()
        && counts.iter().map(|&count| count as usize).sum::<usize>() == aps.len()
        && access_points.len() == names.len()
        && !counts.is_empty();
    let values = aps.iter().all(|&ap| (ap as usize) < names.len())
        && numbers.iter().all(|&number| (number as usize) < labels.len())
        && dbm.iter().all(|&dbm| dbm <= 0.0)
        && positions.iter().all(|coordinate| coordinate.abs() < 1e13);
    store::Error::unless(sizes && values, "survey")?;

    // They are spelled as today's readers would spell them, or a survey's floors would not be its model's.
    let label = |names: [Option<String>; 3]| {
        let [building, floor, room] = names.map(|name| survey::label(&name?));
        (Level { building, floor }, room)
    };
    let labels: Vec<(Level, survey::Label)> = labels.into_iter().map(label).collect();
    let mut readings = aps.into_iter().zip(dbm);
    let record = |((count, number), &position): ((u32, u32), &[f64; 2])| Record {
        scan: readings.by_ref().take(count as usize).collect(),
        position: Point::from(position),
        level: labels[number as usize].0.clone(),
        room: labels[number as usize].1.clone(),
        is_unplaced: false,
    };
    let records =
        counts.into_iter().zip(numbers).zip(positions.as_chunks().0).map(record).collect();
    Ok(Survey { access_points, records, frame })
}
