//! The probability within a circle, on whichever level: errors are measured from above.

use survey::Point;

use crate::{Belief, Component, normal};

/// Halvings of the interval in which a radius is looked for.
const BISECTIONS: usize = 18;

/// The distance from a point to a Gaussian has no distribution function in closed form, but its
/// power 2/3 is close to normal (Abdel-Aty, 1954). Probabilities are then right to about 0.01.
struct Distance {
    probability: f64,
    /// The mean of that power, and one over its deviation.
    mean: f64,
    precision: f64,
}

impl Distance {
    fn new(component: &Component, from: Point) -> Self {
        let offset = component.centre.distance(from).powi(2);
        let variance = component.deviation.powi(2);
        let square = (offset + 2.0 * variance).max(f64::MIN_POSITIVE);
        let width = 4.0 / 9.0 * (variance / square) * ((offset + variance) / square);
        let scale = square.cbrt();
        let precision = (scale * width.sqrt()).max(f64::MIN_POSITIVE).recip();
        Self { probability: component.probability, mean: scale * (1.0 - width), precision }
    }
}

fn probability_below(distances: &[Distance], power: f64) -> f64 {
    distances.iter().map(|d| d.probability * normal::below((power - d.mean) * d.precision)).sum()
}

impl Belief {
    /// The probability that the device is within `radius` of `centre`.
    pub fn probability_within(&self, centre: Point, radius: f64) -> f64 {
        probability_below(&self.distances(centre), (radius * radius).cbrt()).min(1.0)
    }

    /// The radius of the circle around `centre` that holds the device with probability `coverage`.
    pub fn radius(&self, centre: Point, coverage: f64) -> f64 {
        let distances = self.distances(centre);
        let beyond_all = distances.iter().map(|d| d.mean + 8.0 / d.precision).fold(0.0, f64::max);
        let mut low = 0.0;
        let mut high = beyond_all;
        for _ in 0..BISECTIONS {
            let middle = (low + high) / 2.0;
            *(if probability_below(&distances, middle) < coverage {
                &mut low
            } else {
                &mut high
            }) = middle;
        }
        high.powf(1.5)
    }

    fn distances(&self, from: Point) -> Vec<Distance> {
        self.plan.iter().map(|component| Distance::new(component, from)).collect()
    }
}
