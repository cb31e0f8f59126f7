//! Dead reckoning: a device's steps carry its position from scan to scan, and on between scans.
//!
//! Each [`Guess`] about the steps counts by how well it foresees the scans. One of them is that the steps are useless,
//! and its share of the answer goes to the track that does without them. So bad motion does no harm.

use std::array::from_fn;

use survey::{CLOCK_SET, Odometer, Point};

use crate::guesses::{Guesses, Spot, TURNED, USELESS};
use crate::kalman::{Kalman, Miss, Smoother, UNKNOWN};
use crate::stride::{Guess, Leg, Stride};
use crate::{Measurement, Tracked};

/// The seconds after which a phone may be carried in another way.
const HABIT: f64 = 600.0;
/// So many seconds without samples, or in a pocket, leave as much doubt about the steps. So do as many right angles.
const BLIND: f64 = 10.0;
const TURNS: f64 = 10.0;
/// A device that has taken no step since its last scan may have rolled so many steps a second.
const ROLLING: f64 = 1.0;
/// The seconds over which the first of [`Stride::widths`] gives way to the second.
const LONG_AFTER: f64 = 5.0;
/// What a scan's distance from the smoothed path is multiplied by, to be added to its deviation.
const DOUBT: f64 = 2.0;
/// Scans miss with heavy tails: Student's t, with these degrees of freedom.
const FREEDOM: f64 = 30.0;
/// Scans in a row err alike, so each counts for this much in the choice among the guesses.
const NOVELTY: f64 = 0.7;
/// A device is elsewhere if every guess misses its scan by more than these squared deviations.
const LEAPT: f64 = 25.0;

/// One device, as its steps and scans so far place it.
#[derive(Clone, Debug)]
pub struct Reckoning {
    filters: [Kalman; 4],
    /// The probability of each guess.
    weights: [f64; 4],
    /// How likely each found the last scan, and the chance that each became the right one just before it.
    likelihoods: [f64; 4],
    changes: [f64; 4],
    /// The last scan's own position, and its time.
    scanned: (Point, f64),
    odometer: Odometer,
    scans: usize,
}

impl Reckoning {
    fn new(stride: &Stride, odometer: Odometer, first: Spot) -> Self {
        Self {
            filters: Guess::ALL.map(|guess| guess.start(stride, first)),
            weights: stride.prior(),
            likelihoods: [1.0; 4],
            changes: [0.0; 4],
            scanned: (first.0, odometer.seconds),
            odometer,
            scans: 0,
        }
    }

    /// Improves what is `tracked` of a device for its next `measurement`. One without a point only asks where the
    /// device is, and changes nothing, so a scan may still come after a question about a later moment.
    pub fn update(
        state: &mut Option<Box<Self>>,
        stride: &Stride,
        measurement: &Measurement,
        tracked: &mut Tracked,
    ) {
        let Some(odometer) = measurement.odometer else { return };
        let gap = state.as_ref().map(|state| odometer.seconds - state.odometer.seconds);
        if measurement.point.is_some() && gap.is_some_and(|gap| (-CLOCK_SET..0.0).contains(&gap)) {
            return;
        }
        let known = state.as_deref().filter(|_| gap > Some(-CLOCK_SET)).cloned();
        let first = || Some(Self::new(stride, odometer, measurement.point?));
        let Some(before) = known.or_else(first) else { return };
        let next = before.after(stride, measurement);
        let mut positions = next.filters.map(|filter| filter.position());
        // Without steps, a dot waits.
        positions[USELESS].0 = next.scanned.0;
        if next.scans > 1 || measurement.evidence().is_none() {
            let guesses = Guesses { weights: next.weights, positions, width: next.width(stride) };
            guesses.blend(stride, measurement, tracked);
        }
        if measurement.point.is_some() {
            *state = Some(next.into());
        }
    }

    /// Improves what is `tracked` for each of one device's `measurements`, in the light of all of them.
    ///
    /// A filter can doubt a scan only by those before it. So the path is found twice, and the second time each scan
    /// counts for less the farther it lay from the first. The guesses keep their first weights, or a wrong one
    /// would be proved by the scans that it had chosen.
    pub fn smooth(stride: &Stride, measurements: &[Measurement], tracked: &mut [Tracked]) {
        let first = Self::hindsight(stride, measurements);
        if first.is_empty() {
            return;
        }
        let mut doubted = measurements.to_vec();
        for (number, guesses) in &first {
            if let Some(((at, deviation), mean)) =
                doubted[*number].point.as_mut().zip(guesses.mean())
            {
                *deviation = deviation.hypot(DOUBT * mean.distance(*at));
            }
        }
        let is_alone = measurements.iter().filter_map(Measurement::evidence).count() == 1;
        for ((number, guesses), (_, again)) in
            first.into_iter().zip(Self::hindsight(stride, &doubted))
        {
            let measurement = &measurements[number];
            if !is_alone || measurement.evidence().is_none() {
                Guesses { positions: again.positions, ..guesses }.blend(
                    stride,
                    measurement,
                    &mut tracked[number],
                );
            }
        }
    }

    /// The number of each of the `measurements` that has steps, and where they all place the device then.
    fn hindsight(stride: &Stride, measurements: &[Measurement]) -> Vec<(usize, Guesses)> {
        let Some(first) = measurements.iter().find_map(|measurement| measurement.point) else {
            return Vec::new();
        };
        let mut states: Vec<(usize, Self)> = Vec::new();
        for (number, measurement) in measurements.iter().enumerate() {
            let Some(odometer) = measurement.odometer else { continue };
            let start = Self::new(stride, odometer, first);
            let before = states.last().map_or(&start, |(_, state)| state);
            states.push((number, before.after(stride, measurement)));
        }
        let mut smoothers: [Smoother; 4] = Default::default();
        let mut later = [1.0; 4];
        let smoothed = |(number, state): &(usize, Self)| {
            let positions = from_fn(|guess| smoothers[guess].position(&state.filters[guess]));
            let weights = normalised(from_fn(|guess| state.weights[guess] * later[guess]));
            let since = normalised(from_fn(|guess| state.likelihoods[guess] * later[guess]));
            let changed: f64 = since.iter().zip(state.changes).map(|(a, b)| a * b).sum();
            later = since.map(|same| same * (1.0 - state.changes.iter().sum::<f64>()) + changed);
            (*number, Guesses { weights, positions, width: state.width(stride) })
        };
        states.iter().rev().map(smoothed).collect()
    }

    fn width(&self, &Stride { widths: [near, far], .. }: &Stride) -> f64 {
        far + (near - far) * ((self.scanned.1 - self.odometer.seconds) / LONG_AFTER).exp()
    }

    fn after(&self, stride: &Stride, measurement: &Measurement) -> Self {
        let moves_on = |odometer: &Odometer| {
            odometer.seconds >= self.odometer.seconds && odometer.length >= self.odometer.length
        };
        let odometer = measurement.odometer.filter(moves_on).unwrap_or(self.odometer);
        let leg = Leg::between(&self.odometer, &odometer);
        let moved = |leap: f64| {
            let mut filters = self.filters;
            for (guess, filter) in Guess::ALL.into_iter().zip(&mut filters) {
                guess.predict(stride, filter, &leg, leap);
            }
            filters
        };
        let mut filters = moved(0.0);
        let mut likelihoods = [1.0; 4];
        let scan = measurement.evidence();
        if let Some((at, deviation)) = scan {
            let update = |filter: &mut Kalman| stride.gait().update(filter, at, deviation);
            let misses = filters.each_mut().map(update);
            likelihoods = normalised(misses.map(|miss| likelihood(stride.as_usual(miss))));
            let has_leapt = misses.iter().all(|miss| miss.squared_deviations() > LEAPT);
            if has_leapt || leg.length == 0.0 {
                let rolled = ROLLING * stride.length() * leg.seconds;
                filters = moved(if has_leapt { UNKNOWN * deviation } else { rolled });
                filters.iter_mut().for_each(|filter| _ = update(filter));
            }
        }
        let changes = changes(stride, &leg);
        let kept = 1.0 - changes.iter().sum::<f64>();
        let weights =
            from_fn(|guess| (kept * self.weights[guess] + changes[guess]) * likelihoods[guess]);
        Self {
            filters,
            weights: normalised(weights),
            likelihoods,
            changes,
            scanned: scan.map_or(self.scanned, |(at, _)| (at, odometer.seconds)),
            odometer,
            scans: self.scans + usize::from(scan.is_some()),
        }
    }
}

/// The chance that each guess becomes the right one along a `leg`, whichever was before.
fn changes(stride: &Stride, leg: &Leg) -> [f64; 4] {
    let mut rates = stride.prior().map(|prior| prior * leg.seconds / HABIT);
    rates[TURNED] += leg.pocketed / BLIND / 2.0;
    rates[USELESS] += (leg.pocketed / 2.0 + leg.blind) / BLIND + leg.turning / TURNS;
    let total = rates.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    rates.map(|rate| -(-total).exp_m1() * rate / total)
}

fn likelihood(miss: Miss) -> f64 {
    let density = (1.0 + miss.squared_deviations() / FREEDOM).powf(-FREEDOM / 2.0 - 1.0);
    (density / miss.variance + 1e-300).powf(NOVELTY)
}

fn normalised(weights: [f64; 4]) -> [f64; 4] {
    let total: f64 = weights.iter().sum();
    weights.map(|weight| weight / total)
}
