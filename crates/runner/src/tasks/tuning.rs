//! KNN at its best: every setting chosen by cross-validation over the training places.

use std::collections::HashSet;

use knn_init::{Distance, Scale, Settings, Weights};
use survey::{Score, Survey, split};

use crate::Error;

const FOLDS: usize = 5;
const KS: [usize; 10] = [1, 2, 3, 5, 7, 9, 13, 20, 30, 50];
/// Held-out scans tried in each fold.
const MOST_SCANS: usize = 600;

pub(super) struct Tuned {
    pub settings: Settings,
    /// The training scans, without repeats if that proved better.
    pub survey: Survey,
    pub description: String,
}

pub(super) fn choose(survey: &Survey, seed: u64) -> Result<Tuned, Error> {
    let mut seen = HashSet::new();
    let distinct = survey
        .with(survey.records.iter().filter(|r| seen.insert((r.scan.key(), r.place()))).cloned());
    let held_out: Vec<Survey> = split::folds(survey, FOLDS, 1, seed)
        .into_iter()
        .map(|fold| split::hold_out(survey, fold).1)
        .collect();
    let mut best = (f64::INFINITY, Settings::default(), survey, "");
    for (rows, repeats) in [(survey, "repeats kept"), (&distinct, "repeats dropped")] {
        for distance in [Distance::Euclidean, Distance::Manhattan, Distance::Sorensen] {
            for scale in [Scale::Linear, Scale::Powed] {
                let widest =
                    Settings { k: KS[KS.len() - 1], distance, scale, ..Settings::default() };
                let mut found = Vec::new();
                for held in &held_out {
                    found.extend(neighbours(widest, rows, held)?);
                }
                for (k, weights) in KS
                    .into_iter()
                    .flat_map(|k| [(k, Weights::InverseDistance), (k, Weights::Uniform)])
                {
                    let score = Score::of(found.iter().map(|(neighbours, truth)| {
                        (Some(neighbours.reweighed(k, weights).position()), *truth)
                    }));
                    if let Some(error) = score.mean().filter(|&error| error < best.0) {
                        best = (error, Settings { k, weights, ..widest }, rows, repeats);
                    }
                }
            }
        }
    }
    let (_, settings, rows, repeats) = best;
    let Settings { k, distance, scale, weights, .. } = settings;
    Ok(Tuned {
        settings,
        survey: rows.clone(),
        description: format!("k = {k}, {distance:?}, {scale:?}, {weights:?}, {repeats}"),
    })
}

/// The neighbours of `held`'s scans among the `rows` of other places, and their true positions.
fn neighbours(
    settings: Settings,
    rows: &Survey,
    held: &Survey,
) -> Result<Vec<(knn_init::Neighbours, survey::Point)>, Error> {
    let places: HashSet<_> = held.records.iter().map(survey::Record::place).collect();
    let (scans, positions): (Vec<_>, Vec<_>) = rows
        .records
        .iter()
        .filter(|r| !places.contains(&r.place()))
        .map(|r| (&r.scan, r.position))
        .unzip();
    let model = settings.fit(&scans, &positions)?;
    let tried = held.records.iter().step_by(held.records.len().div_ceil(MOST_SCANS));
    tried
        .filter_map(|record| {
            model.neighbours(&record.scan).transpose().map(|found| Ok((found?, record.position)))
        })
        .collect()
}
