//! Mistyped positions. One would draw every scan that is taken near the real place out to it.

use survey::{Bounds, Frame, Nearby, Place, Point, Record, Survey, quantile, split};

use crate::estimator::Estimator;
use crate::{Error, Method, Settings};

/// A position is lone when the next is this many times as far away as usual. Buildings far apart are
/// not, since each has several places.
const LONE: f64 = 5.0;
/// A lone position this many times the survey's size away is mistyped, whatever it hears.
const ASTRAY: f64 = 5.0;
/// Positions that it takes to know the usual gap, and to know how alike neighbours sound.
const FEWEST_FOR_GAPS: usize = 5;
const FEWEST_FOR_SIGNALS: usize = 20;
/// Scans that are enough for a quantile.
const SAMPLE: usize = 500;

pub(crate) fn check(survey: &Survey, places: &[Place]) -> Result<(), Error> {
    let mut positions: Vec<Point> = places.iter().map(|place| place.position).collect();
    positions.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    positions.dedup();
    if positions.len() < FEWEST_FOR_GAPS {
        return Ok(());
    }
    let nearby = Nearby::new(positions.iter().copied());
    let gaps: Vec<(Point, f64)> =
        positions.iter().map(|&point| (point, nearby.nearest(point, 2)[1].1)).collect();
    let usual = quantile(gaps.iter().map(|&(_, gap)| gap), 0.75).unwrap_or_default();
    let (lone, rest): (Vec<_>, Vec<_>) = gaps.into_iter().partition(|&(_, gap)| gap > LONE * usual);
    let size = Bounds::of(rest.into_iter().map(|(point, _)| point))
        .map_or(0.0, |rest| rest.min.distance(rest.max));
    for (point, gap) in lone.into_iter().filter(|&(_, gap)| gap > size) {
        let why = if gap > ASTRAY * size {
            ""
        } else if positions.len() >= FEWEST_FOR_SIGNALS && sounds_within(survey, point)? {
            ", and its scans are like those of a place within"
        } else {
            continue;
        };
        let at = match survey.frame.to_degrees(point) {
            Some(at) if survey.frame != Frame::WebMercator => {
                format!("{:.7}, {:.7}", at.lat, at.lon)
            }
            _ => format!("{}, {}", point.x, point.y),
        };
        return Err(Error::Survey(format!(
            "the position {at} lies {gap:.1} from any other, while the rest of the survey is {size:.1} across{why}\n  It looks mistyped. Correct it, remove it, or survey more places near it."
        )));
    }
    Ok(())
}

/// Whether the scans at `point` match other places as well as those match their neighbours. A place
/// that really is far away does not.
fn sounds_within(survey: &Survey, point: Point) -> Result<bool, Error> {
    let (rest, neighbours) = split::by_place(&survey.filter(|_, r| r.position != point), 0.25, 0);
    let knn =
        Estimator::fit(&Settings { method: Method::Knn, ..Settings::default() }, &rest, &|_| true)?;
    let similarity = |scans: &Survey, share: f64| {
        let sample = scans.records.iter().step_by(scans.records.len().div_ceil(SAMPLE));
        let of = |record: &Record| {
            Ok(knn.guess(&record.scan, None)?.map_or(0.0, |guess| guess.similarity()))
        };
        Ok::<_, Error>(quantile(sample.map(of).collect::<Result<Vec<_>, Error>>()?, share))
    };
    Ok(similarity(&survey.filter(|_, r| r.position == point), 0.5)? > similarity(&neighbours, 0.1)?)
}
