//! The error that a site allows. Every length in the method is a multiple of it, so that neither the survey's units nor
//! its density needs a setting.

use knn_init::{Distance, Inverted};
use survey::{Draws, Point, Scan, Survey, quantile};

/// The scans that are located, and the most that they are located from.
const TRIED: usize = 300;
const KNOWN: usize = 20_000;
const NEIGHBOURS: usize = 5;

/// The median error of KNN on scans of the `survey`, each without its own walk or place.
pub(crate) fn allowed_error(survey: &Survey, draws: &Draws) -> Option<f64> {
    let groups = draws.walks.iter().chain(draws.places.iter().map(|place| &place.records));
    let all = groups.enumerate().flat_map(|(group, records)| {
        records.iter().map(move |&record| (group, &survey.records[record]))
    });
    let known: Vec<_> = all.step_by(survey.records.len().div_ceil(KNOWN).max(1)).collect();
    let row = |scan: &Scan| -> Vec<(u32, f64)> {
        let heard = scan.readings().iter().filter(|reading| reading.strength() > 0.0);
        heard.map(|reading| (reading.ap, f64::from(reading.strength()).powi(2))).collect()
    };
    let rows: Vec<_> = known.iter().map(|(_, record)| row(&record.scan)).collect();
    let index = Inverted::new(&rows, Distance::Sorensen);
    let error = |tried: usize| {
        let (group, record) = known[tried];
        let mut others = Vec::new();
        index.within(&rows[tried], 1.0, |row, distance| {
            others.extend((known[row].0 != group).then_some((distance.to_bits(), row)));
        });
        if others.len() > NEIGHBOURS {
            others.select_nth_unstable(NEIGHBOURS);
        }
        let nearest = others.iter().take(NEIGHBOURS).map(|&(_, row)| (known[row].1.position, 1.0));
        Some(Point::mean(nearest)?.distance(record.position))
    };
    quantile((0..known.len()).step_by(known.len().div_ceil(TRIED).max(1)).filter_map(error), 0.5)
}
