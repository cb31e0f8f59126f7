//! The error that a site allows. Every length in the method is a multiple of it, so that neither the survey's units nor
//! its density needs a setting.

use knn_init::{Distance, Inverted};
use survey::{Cell, Draws, Level, Point, Scan, Survey, quantile, usual_gap};

/// The scans that are located, and the most that they are located from.
const TRIED: usize = 300;
const KNOWN: usize = 20_000;
const NEIGHBOURS: usize = 5;

/// A floor's own figure is of few scans, so it counts only if it differs from the site's by more than this factor.
const UNLIKE: f64 = 2.5;

/// For each cell of the `survey`: the median error of KNN, and at least the usual `gap` between places.
pub(crate) fn of_cells(survey: &Survey, draws: &Draws, gap: f64) -> Vec<f64> {
    let errors = errors(survey, draws);
    let site = quantile(errors.iter().map(|error| error.1), 0.5).unwrap_or(0.0).max(gap);
    let places = survey.places();
    let of_cell = |Cell { level, .. }: &Cell| {
        let here = places.iter().filter(|place| place.level == *level);
        let gap = usual_gap(&here.map(|place| place.position).collect::<Vec<_>>())?;
        let errors = errors.iter().filter(|error| error.0 == level).map(|error| error.1);
        let unit = quantile(errors, 0.5).unwrap_or(0.0).max(gap);
        (unit > 0.0 && (unit / site).max(site / unit) > UNLIKE).then_some(unit)
    };
    survey.cells().0.iter().map(|cell| of_cell(cell).unwrap_or(site)).collect()
}

/// The levels and the errors of KNN for some scans of the `survey`, each without its own walk or place.
fn errors<'a>(survey: &'a Survey, draws: &Draws) -> Vec<(&'a Level, f64)> {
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
        Some((&record.level, Point::mean(nearest)?.distance(record.position)))
    };
    (0..known.len()).step_by(known.len().div_ceil(TRIED).max(1)).filter_map(error).collect()
}
