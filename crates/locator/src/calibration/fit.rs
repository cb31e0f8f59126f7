use belief::Layout;
use rayon::prelude::*;
use runtime::calibration::{Calibration, LEAST_MISMATCH};
use survey::{HeldOutBy, Level, Point, Score, Survey, mean, quantile};

use super::outcome::Outcome;
use super::{blur, movement, rooms, scale, tempering};
use crate::folds::Folds;
use crate::holdout::HeldOutScan;
use crate::{Error, HeldOut};

/// The share of the held-out scans that count as fitting poorly.
const POOREST: f64 = 0.05;
/// Buildings drift, so the familiarity of those would flag many ordinary scans a few months on. The
/// bound is this share of it.
const FAMILIAR_SHARE: f64 = 0.63;
/// Scans that are held out by time span their whole room, and the next room differs little more.
/// There a scan may differ this many times as much as those do.
const DIFFERENCE_FACTOR: f64 = 1.3;
/// What they are taken to differ by where every one has a twin.
const LEAST_DIFFERENCE: f64 = 0.05 / DIFFERENCE_FACTOR;
/// The same for a few receivers' packets. The way a watch is worn changes those as much as another room does.
const PACKETS_FACTOR: f64 = 5.0;
const WORST_PLACES: usize = 5;

/// The calibration that suits the `answers` for the `folds` of a survey, and how good those were.
pub(crate) fn fit(
    survey: &Survey,
    folds: &Folds,
    answers: &[HeldOutScan],
    is_of_packets: bool,
) -> Result<(Calibration, HeldOut), Error> {
    let untestable = || {
        Error::Survey("no held-out scan shares an access point with the others, so the error cannot be measured\n  Survey places closer together, or record several scans in each room.".into())
    };
    let layout = Layout::of(survey).ok_or_else(untestable)?;
    let fits = || {
        answers.iter().filter(|answer| !answer.is_aged).map(|answer| answer.prediction.resemblance)
    };
    let mismatch =
        quantile(fits().map(|fit| fit.mismatch), 0.5).ok_or_else(untestable)?.max(LEAST_MISMATCH);
    let poorest = quantile(fits().map(|fit| fit.familiarity), POOREST).unwrap_or_default();

    let tempering = tempering::fit(survey, answers, mismatch, folds.count);
    let outcomes = answers.par_iter().filter_map(|answer| {
        let sharp = tempering.sharp(&answer.layout, &answer.prediction, mismatch)?;
        Some(Outcome { answer, truth: &survey.records[answer.record], sharp })
    });
    let (aged, fresh): (Vec<Outcome>, Vec<Outcome>) =
        outcomes.partition(|outcome| outcome.answer.is_aged);
    let placed = fresh.iter().filter(|outcome| !outcome.truth.is_unplaced);
    let score =
        Score::of(placed.map(|outcome| (outcome.sharp.belief.point(), outcome.truth.position)));

    // Aged scans show how errors grow. How large they are is for real scans to say.
    let scale = scale::fit(&score, mismatch, fresh.iter().chain(&aged));
    let blur = blur::fit(&fresh, scale, folds.count);
    let (room_narrowing, rooms) = rooms::fit(&layout, &fresh, scale, blur);
    let [track, smooth] = movement::fit(survey, folds, &layout, &fresh, scale);
    let least_familiarity = match folds.by {
        _ if is_of_packets => 1.0 - PACKETS_FACTOR * (1.0 - poorest).max(LEAST_DIFFERENCE),
        HeldOutBy::Time => 1.0 - DIFFERENCE_FACTOR * (1.0 - poorest).max(LEAST_DIFFERENCE),
        _ => FAMILIAR_SHARE * poorest,
    };

    let is_on_level =
        |outcome: &Outcome| f64::from(*outcome.sharp.belief.level().0 == outcome.truth.level);
    let held_out = HeldOut {
        by: folds.by,
        count: folds.count,
        score,
        level_hit: mean(fresh.iter().map(is_on_level)).unwrap_or_default(),
        rooms,
        worst: worst_places(&fresh),
    };
    Ok((
        Calibration { tempering, scale, blur, least_familiarity, room_narrowing, track, smooth },
        held_out,
    ))
}

fn worst_places(outcomes: &[Outcome]) -> Vec<(Level, Point, f64)> {
    let place = |here: &[Outcome]| {
        let error = mean(here.iter().filter_map(Outcome::error))?;
        Some((here[0].truth.level.clone(), here[0].truth.position, error))
    };
    let mut places: Vec<_> =
        outcomes.chunk_by(|a, b| a.truth.place() == b.truth.place()).filter_map(place).collect();
    places.sort_by(|a, b| b.2.total_cmp(&a.2));
    places.truncate(WORST_PLACES);
    places
}
