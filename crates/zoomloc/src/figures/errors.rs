//! How large the errors are, and where.

use locator::{Evaluation, Model};
use plot::{Figure, Ink, Mark, Panel};
use survey::Score;

use super::floors_to_draw;

/// The distribution of each named set of errors.
pub fn cdf(scores: &[(&str, Score)], unit: &str) -> Panel {
    let widest = scores.iter().filter_map(|(_, score)| score.quantile(0.99)).fold(0.0, f64::max);
    Panel::new(&format!("error ({unit})"), "share of scans")
        .y_range(0.0, 1.0)
        .x_range(0.0, if widest > 0.0 { 1.05 * widest } else { 1.0 })
        .with_all(
            (0..)
                .zip(scores)
                .map(|(series, (name, score))| Mark::cdf(name, series, score.errors())),
        )
}

pub fn draw(model: &Model, evaluation: &Evaluation) -> Figure {
    let score = evaluation.score(|_| true);
    let located = evaluation.located();
    let cdf = cdf(&[("", score.clone())], model.runtime.frame().unit()).titled("All scans");
    let steps = [0.5, 0.75, 0.9, 0.97].map(|p| score.quantile(p).unwrap_or_default());
    let levels = floors_to_draw(evaluation.survey.levels());
    let truths: Vec<_> =
        located.iter().map(|(record, ..)| (record.level.clone(), record.position)).collect();
    let maps = plot::floor_maps(model.survey(), &levels, Ink::Faint, &truths)
        .into_iter()
        .zip(&levels)
        .map(|(panel, level)| {
            let here = located.iter().filter(|(record, ..)| record.level == *level);
            let errors: Vec<_> = here.map(|(record, _, error)| (record.position, *error)).collect();
            panel.with_all(plot::error_map(&errors, steps))
        });
    Figure::new(
        "Errors, and where the scans were taken",
        if levels.len() > 3 { 3 } else { 2 },
        [cdf].into_iter().chain(maps).collect(),
    )
}
