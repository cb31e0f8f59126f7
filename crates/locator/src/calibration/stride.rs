//! Learns the stride and the site's north from walks that have motion.

use belief::{Measurement, Stride};
use runtime::{Movement, Tracking};
use survey::{Point, mean};

use super::walks::{self, Step};

/// Ways are compared over this many scans. Over one, the surveyor's marks are too rough.
const SPAN: usize = 4;
/// Fewer ways than this say too little.
const FEWEST_WAYS: usize = 20;
/// Android gives an app a scan about this often, in seconds.
const THROTTLED: f64 = 30.0;
/// What else [`Stride::noise`] may be. More makes bad motion worse, so it must leave no more than this share of the error.
const NOISES: [f64; 2] = [0.5, 0.7];
const ENOUGH_GAIN: f64 = 0.96;
/// How often the width between scans is corrected.
const ROUNDS: usize = 3;
/// A way counts if the phone was held, and gave samples, for this share of it.
const COMPLETE: f64 = 0.9;

/// The stride of the held-out `walks`, if they are followed better with it than `without`.
pub(super) fn fit(
    without: Movement,
    walks: &[Vec<Step>],
    tracking: Tracking,
    allowance: f64,
) -> Option<Stride> {
    let walks: Vec<Vec<Step>> = walks
        .iter()
        .filter(|walk| walk.windows(2).any(|pair| way(pair).is_some()))
        .cloned()
        .collect();
    let spans = walks.iter().flat_map(|walk| walk.windows(SPAN.min(walk.len())));
    let ways: Vec<(Point, Point)> = spans.filter_map(way).collect();
    let stride = Stride::fit(&ways).filter(|_| ways.len() >= FEWEST_WAYS)?;

    let errors = |stride| walks::errors(Movement { stride, ..without }, &walks, tracking);
    let error = |stride| mean(errors(stride).map(|(error, _)| error));
    let tried = |stride: Stride| (error(Some(stride)), stride);
    let better = |best: (Option<f64>, Stride), noise: f64| {
        let other = tried(Stride { noise, ..stride });
        if other.0 < best.0.map(|error| ENOUGH_GAIN * error) { other } else { best }
    };
    let (least, stride) = NOISES.into_iter().fold(tried(stride), better);
    let near = walks::width(errors(Some(stride)));
    let throttled: Vec<Vec<Step>> = walks.iter().map(|walk| throttled(walk)).collect();
    // Soon after a scan, `near` counts too. So the factor that is still lacking is found again and again.
    let closer = |far: f64, _| {
        let stride = Some(Stride { widths: [near, far], ..stride });
        far * walks::width(walks::errors(Movement { stride, ..without }, &throttled, tracking))
    };
    let far = (0..ROUNDS).fold(near, closer);
    let widths = [near, far].map(|width| allowance * width);
    (least < error(None)).then_some(Stride { widths, ..stride })
}

/// The `walk` with questions in the place of the scans that Android would have withheld.
fn throttled(walk: &[Step]) -> Vec<Step> {
    let mut walk = walk.to_vec();
    let mut due = f64::NEG_INFINITY;
    for Step { measurement, .. } in &mut walk {
        let Measurement { seconds, odometer, .. } = *measurement;
        match seconds.filter(|&seconds| seconds >= due) {
            Some(seconds) => due = seconds + THROTTLED,
            None => *measurement = Measurement { seconds, odometer, ..Measurement::default() },
        }
    }
    walk
}

/// From the first of some `steps` to the last: by the compass, and in truth.
fn way(steps: &[Step]) -> Option<(Point, Point)> {
    let [first, .., last] = steps else { return None };
    let from = first.measurement.odometer?;
    let to = last.measurement.odometer?;
    let is_complete = first.cell == last.cell
        && to.sensed - from.sensed > COMPLETE * (to.seconds - from.seconds)
        && to.pocketed - from.pocketed < (1.0 - COMPLETE) * (to.length - from.length);
    is_complete.then(|| (from.way.way_to(to.way), first.position.way_to(last.position)))
}
