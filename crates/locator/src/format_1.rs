//! Converts a model in format 1 as it opens. The networks stay as they were trained.
//!
//! The format has no calibration of a belief, and its networks cannot be held out without training
//! again. The width of the blur comes from the errors that the file stores. What measures scans against
//! the survey, the floors' odds and the status, is calibrated anew with KNN, which needs no training.

use serde::Deserialize;
use store::Archive;
use survey::{Frame, Level, Point, Record, Score, Survey, quantile};

use crate::calibration::{COVERAGE, allowance};
use crate::holdout::aged;
use crate::method::Fitted;
use crate::predictor::Predictor;
use crate::stored_survey::StoredSurvey;
use crate::{Error, HeldOut, HeldOutBy, Method, Model, Settings};

/// Scans on which the blur is matched to the stored errors.
const SAMPLE: usize = 200;
/// The radio map now narrows `zoom`'s spread, which the stored errors were divided by. With this factor
/// its radii stay as they were.
const ZOOM_SPREAD: f64 = 1.2;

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

pub(crate) fn convert(settings: Settings, archive: &mut Archive) -> Result<Model, Error> {
    let survey = survey(archive)?;
    let fitted = match settings.method {
        Method::Zoom => {
            Fitted::Zoom(zoom::Model::from_format_1(&settings.zoom, &survey, archive)?.into())
        }
        Method::Paper | Method::Knn => Fitted::load(&settings, || survey.clone(), archive)?,
    };
    let predictor = Predictor::new(fitted, &survey)?;

    let StoredCalibration { held_out: StoredHeldOut { places, score, level_hit }, ratios } =
        archive.get_json("calibration")?;
    let mut calibration =
        Settings { method: Method::Knn, ..settings.clone() }.calibrate(&survey, &|_| true)?;
    if settings.method != Method::Knn {
        calibration.scale.error = score.quantile(0.5).unwrap_or(f64::NAN).max(1e-9);
        // Aged, since a scan of the survey itself gives a far narrower belief than any later one.
        let sample = aged(&survey.filter(|i, _| i % survey.records.len().div_ceil(SAMPLE) == 0), 0);
        let predictions = sample
            .records
            .iter()
            .filter_map(|record| predictor.predict(&record.scan, None).transpose());
        let spread = if settings.method == Method::Zoom { ZOOM_SPREAD } else { 1.0 };
        let ratio =
            spread * allowance(places) * quantile(ratios, COVERAGE).unwrap_or(f64::INFINITY);
        calibration.match_radius(
            &predictor.layout,
            &predictions.collect::<Result<Vec<_>, _>>()?,
            ratio,
        );
    }
    calibration.held_out = HeldOut {
        by: HeldOutBy::Places,
        count: places,
        score,
        level_hit,
        rooms: Vec::new(),
        worst: Vec::new(),
    };
    store::Error::unless(calibration.is_sound(), "calibration")?;
    Ok(Model::of_points(settings, StoredSurvey::new(&survey, Vec::new()), predictor, calibration))
}

fn survey(archive: &Archive) -> Result<Survey, store::Error> {
    let Header { access_points: names, frame, labels } = archive.get_json("survey")?;
    let access_points: survey::AccessPoints = names.iter().collect();
    let [numbers, counts, aps] =
        ["scans.labels", "scans.readings", "readings.ap"].map(|name| archive.get::<u32>(name));
    let (numbers, counts, aps) = (numbers?, counts?, aps?);
    let (positions, dbm) =
        (archive.get::<f64>("scans.positions")?, archive.get_finite("readings.dbm", aps.len())?);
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
    };
    let records =
        counts.into_iter().zip(numbers).zip(positions.as_chunks().0).map(record).collect();
    Ok(Survey { access_points, records, frame })
}
