//! Surveys that would give a model which only looks sound.

use survey::{Bounds, Nearby, Point, Survey, quantile};

use crate::Error;

/// With fewer places, none can be held out and still leave something to tell apart.
const FEWEST_PLACES: usize = 3;
/// A place this many times the survey's size away from its nearest neighbour is a typing mistake.
/// Buildings far apart pass, since each has several places.
const ASTRAY: f64 = 5.0;

pub(crate) fn check(survey: &Survey) -> Result<(), Error> {
    if let Some(row) = survey.records.iter().position(|record| !record.position.is_finite()) {
        return Err(knn_init::Error::Position(row).into());
    }
    for reading in survey.records.iter().flat_map(|record| record.scan.readings()) {
        if reading.dbm > 0.0 {
            return Err(knn_init::Error::NotDbm { ap: reading.ap, value: reading.dbm }.into());
        }
        if reading.ap as usize >= survey.access_points.len() {
            return Err(Error::Survey(format!(
                "access point {} has no name in the survey",
                reading.ap
            )));
        }
    }
    let mut places = survey.places();
    places.retain(|place| {
        place.records.iter().any(|&record| !survey.records[record].scan.is_empty())
    });
    if places.len() < FEWEST_PLACES {
        return Err(Error::Survey(format!(
            "the survey has readings at {} place(s), and at least {FEWEST_PLACES} are needed to learn positions and their error\n  Record scans at more positions.",
            places.len()
        )));
    }

    let mut positions: Vec<Point> = places.iter().map(|place| place.position).collect();
    positions.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    positions.dedup();
    let nearby = Nearby::new(positions.iter().copied());
    let gap = |&point: &Point| nearby.nearest(point, 2).last().map_or(0.0, |nearest| nearest.1);
    let gaps: Vec<f64> = positions.iter().map(gap).collect();
    let usual = quantile(gaps.iter().copied(), 0.75).unwrap_or_default();
    let body = Bounds::of(
        positions
            .iter()
            .zip(&gaps)
            .filter(|&(_, &gap)| gap <= ASTRAY * usual)
            .map(|(&point, _)| point),
    );
    let size = body.map_or(0.0, |body| body.min.distance(body.max));
    match positions.iter().zip(gaps).find(|&(_, gap)| positions.len() > 4 && gap > ASTRAY * size) {
        Some((&point, gap)) => {
            let shown = survey
                .frame
                .to_degrees(point)
                .filter(|_| survey.frame != survey::Frame::WebMercator);
            let shown = shown.map_or(format!("{}, {}", point.x, point.y), |at| {
                format!("{:.7}, {:.7}", at.lat, at.lon)
            });
            Err(Error::Survey(format!(
                "the position {shown} lies {gap:.0} from any other, while the rest of the survey is {size:.0} across\n  It looks mistyped. Correct it, remove it, or survey more places near it."
            )))
        }
        None => Ok(()),
    }
}
