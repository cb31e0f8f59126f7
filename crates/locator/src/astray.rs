//! Mistyped positions. One would draw every scan that is taken near the real place out to it.

use survey::{Bounds, Frame, Nearby, Point, Record, Survey, quantile, split};

use crate::estimator::Estimator;
use crate::{Error, Method, Settings};

/// A position is lone when its neighbours are this many times as far away as usual. Buildings far
/// apart are not, since each has several places.
const LONE: f64 = 5.0;
/// A single position this many times the survey's size away is mistyped, whatever it hears.
const ASTRAY: f64 = 5.0;
/// A mistake that was copied down makes up to this many positions.
const COPIES: usize = 3;
/// Positions that it takes to know the usual gap, and to know how alike neighbours sound.
const FEWEST_FOR_GAPS: usize = 5;
const FEWEST_FOR_SIGNALS: usize = 20;
/// Scans that are enough for a quantile.
const SAMPLE: usize = 500;

/// Fails, naming the position, if one looks mistyped. Training asks this of every survey.
pub fn check_positions(survey: &Survey) -> Result<(), Error> {
    let heard = survey.records.iter().filter(|record| !record.scan.is_empty());
    let mut positions: Vec<Point> = heard.map(|record| record.position).collect();
    positions.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    positions.dedup();
    if positions.len() < FEWEST_FOR_GAPS {
        return Ok(());
    }
    let nearby = Nearby::new(positions.iter().copied());
    let (lone, size) = outside(&positions, &nearby, 1);
    if let Some(&(point, gap)) = lone.iter().find(|&&(_, gap)| gap > ASTRAY * size) {
        return Err(mistyped(survey, point, gap, size, ""));
    }
    if positions.len() < FEWEST_FOR_SIGNALS {
        return Ok(());
    }
    let (few, size) = outside(&positions, &nearby, COPIES);
    match sounding_within(survey, &few)? {
        Some((point, gap)) => Err(mistyped(
            survey,
            point,
            gap,
            size,
            ", and its scans are like those of a place within",
        )),
        None => Ok(()),
    }
}

/// The positions whose `rank`-th neighbour is further away than the rest are across, each with that
/// gap; and how far across the rest are.
fn outside(positions: &[Point], nearby: &Nearby, rank: usize) -> (Vec<(Point, f64)>, f64) {
    let gaps: Vec<(Point, f64)> =
        positions.iter().map(|&point| (point, nearby.nearest(point, rank + 1)[rank].1)).collect();
    let usual = quantile(gaps.iter().map(|&(_, gap)| gap), 0.75).unwrap_or_default();
    let (mut lone, rest): (Vec<_>, Vec<_>) =
        gaps.into_iter().partition(|&(_, gap)| gap > LONE * usual);
    let size = Bounds::of(rest.into_iter().map(|(point, _)| point))
        .map_or(0.0, |rest| rest.min.distance(rest.max));
    lone.retain(|&(_, gap)| gap > size);
    (lone, size)
}

fn mistyped(survey: &Survey, point: Point, gap: f64, size: f64, why: &str) -> Error {
    let at = match survey.frame.to_degrees(point) {
        Some(at) if survey.frame != Frame::WebMercator => {
            format!("{:.7}, {:.7}", at.lat, at.lon)
        }
        _ => format!("{}, {}", point.x, point.y),
    };
    Error::Survey(format!(
        "the position {at} lies {gap:.1} from the rest of the survey, which is {size:.1} across{why}\n  It looks mistyped. Correct it, remove it, or survey more places near it."
    ))
}

/// The first of the `suspects` whose scans match the other places as well as those match their
/// neighbours. A place that really is far away does not.
fn sounding_within(
    survey: &Survey,
    suspects: &[(Point, f64)],
) -> Result<Option<(Point, f64)>, Error> {
    if suspects.is_empty() {
        return Ok(None);
    }
    let nearby = Nearby::new(suspects.iter().map(|&(point, _)| point));
    let mut own = vec![Vec::new(); suspects.len()];
    let others = survey.filter(|i, record| match nearby.nearest(record.position, 1)[0] {
        (suspect, 0.0) => {
            own[suspect].push(&survey.records[i]);
            false
        }
        _ => !record.scan.is_empty(),
    });
    let (rest, neighbours) = split::by_place(&others, 0.25, 0);
    let knn = Settings { method: Method::Knn, ..Settings::default() };
    let knn = Estimator::fit(&knn, &rest, &|_| true)?;
    let similarity = |records: &[&Record], share: f64| {
        let sample = records.iter().step_by(records.len().div_ceil(SAMPLE).max(1));
        let of = |record: &&Record| {
            Ok(knn.guess(&record.scan, None)?.map_or(0.0, |guess| guess.similarity()))
        };
        Ok::<_, Error>(quantile(sample.map(of).collect::<Result<Vec<_>, Error>>()?, share))
    };
    let poor = similarity(&neighbours.records.iter().collect::<Vec<_>>(), 0.1)?;
    for (&suspect, records) in suspects.iter().zip(&own) {
        if similarity(records, 0.5)? > poor {
            return Ok(Some(suspect));
        }
    }
    Ok(None)
}
