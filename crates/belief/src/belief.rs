use std::f64::consts::TAU;
use std::sync::Arc;

use survey::{Level, Point};

/// Weiszfeld's iteration is within a thousandth of the rounding after this many steps.
const MEDIAN_STEPS: usize = 16;

/// A round Gaussian on one level.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Component {
    /// Its index in [`Belief::levels`].
    pub level: usize,
    /// Its middle.
    pub centre: Point,
    /// The standard deviation along each axis. With 0, it is a point.
    pub deviation: f64,
    /// Its share of the belief.
    pub probability: f64,
}

/// Which point stands for a belief.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Estimate {
    /// The mean, which has the least squared error.
    Mean,
    /// The geometric median, which has the least error. Distances below `rounding` are rounded off,
    /// so that within one cluster it is the mean, and does not cling to a component's centre.
    Median {
        /// A length above zero.
        rounding: f64,
    },
}

impl Estimate {
    /// The estimate for weighted points, or `None` if they weigh nothing.
    pub fn of(self, points: &[(Point, f64)]) -> Option<Point> {
        let mean = Point::mean(points.iter().copied())?;
        let Self::Median { rounding } = self else { return Some(mean) };
        let step = |at: Point, _| {
            let pull = |p: Point| {
                1.0 / ((p.x - at.x).powi(2) + (p.y - at.y).powi(2) + rounding * rounding).sqrt()
            };
            let next =
                Point::mean(points.iter().map(|&(point, weight)| (point, weight * pull(point))));
            next.filter(|next| next.is_finite()).unwrap_or(at)
        };
        Some((0..MEDIAN_STEPS).fold(mean, step))
    }
}

/// A probability over levels and points.
#[derive(Clone, Debug, PartialEq)]
pub struct Belief {
    levels: Arc<[Level]>,
    components: Vec<Component>,
    /// The likeliest level, and the estimate on it.
    best: (usize, Point),
    /// The components with those of different levels added up: the belief seen from above.
    pub(crate) plan: Vec<Component>,
}

impl Belief {
    /// A belief whose probabilities are in proportion to those of `components`. It is `None` if they
    /// weigh nothing, or if one is not finite or on none of the `levels`.
    pub fn new(
        levels: Arc<[Level]>,
        mut components: Vec<Component>,
        estimate: Estimate,
    ) -> Option<Self> {
        let is_sound = |c: &Component| {
            c.level < levels.len()
                && c.centre.is_finite()
                && (c.deviation + c.probability).is_finite()
        };
        components.iter().all(is_sound).then_some(())?;
        components.retain(|component| component.probability > 0.0);
        let total: f64 = components.iter().map(|component| component.probability).sum();
        components.iter_mut().for_each(|component| component.probability /= total);

        let shares = level_shares(levels.len(), &components);
        let level = (0..shares.len())
            .reduce(|best, next| if shares[next] > shares[best] { next } else { best })?;
        let here = components.iter().filter(|component| component.level == level);
        let position = estimate.of(&here.map(|c| (c.centre, c.probability)).collect::<Vec<_>>())?;
        Some(Self { levels, plan: from_above(&components), components, best: (level, position) })
    }

    /// The levels that the components are on.
    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// The components. Their probabilities add up to 1.
    pub fn components(&self) -> &[Component] {
        &self.components
    }

    /// The probability of each of [`Self::levels`].
    pub fn level_probabilities(&self) -> Vec<f64> {
        level_shares(self.levels.len(), &self.components)
    }

    /// The likeliest level, and its probability.
    pub fn level(&self) -> (&Level, f64) {
        (&self.levels[self.best.0], self.level_probabilities()[self.best.0].min(1.0))
    }

    /// The best point on the likeliest level. Other levels have no say in it, since each may have an
    /// origin of its own.
    pub fn position(&self) -> Point {
        self.best.1
    }

    /// The expected distance from the position to a component's centre, on the likeliest level.
    pub fn spread(&self) -> f64 {
        let here = || self.components.iter().filter(|component| component.level == self.best.0);
        let distance: f64 = here().map(|c| c.probability * c.centre.distance(self.best.1)).sum();
        distance / here().map(|component| component.probability).sum::<f64>()
    }

    /// `count` points that are spread over the likeliest level as the belief is, with its deviations times
    /// `narrowing`. They are the same every time, and more even than random ones.
    pub fn samples(&self, count: usize, narrowing: f64) -> Vec<Point> {
        let mut here = self.components.iter().filter(|component| component.level == self.best.0);
        let (total, mut passed, mut current) = (self.level().1, 0.0, None);
        let sample = |number: usize| {
            while passed <= (number as f64 + 0.5) / count as f64 * total
                && let Some(next) = here.next()
            {
                (passed, current) = (passed + next.probability, Some(next));
            }
            // Roberts's sequence in two dimensions, through Box and Muller's transform.
            let [u, v] =
                [0.754_877_666, 0.569_840_291].map(|step| (0.5 + step * number as f64).fract());
            let Component { centre, deviation, .. } = *current?;
            let (reach, (sin, cos)) =
                (narrowing * deviation * (-2.0 * (1.0 - u).ln()).sqrt(), (TAU * v).sin_cos());
            Some(Point::new(centre.x + reach * cos, centre.y + reach * sin))
        };
        (0..count).filter_map(sample).collect()
    }

    /// The belief with an error added that is a mixture of Gaussians, each given as its share and
    /// its deviation. The shares add up to 1. The level and the position stay as they are.
    pub fn blurred(&self, error: &[(f64, f64)]) -> Self {
        let blur = |components: &[Component]| {
            let widen = |&(share, deviation): &(f64, f64)| {
                components.iter().map(move |c| Component {
                    deviation: (c.deviation * c.deviation + deviation * deviation).sqrt(),
                    probability: c.probability * share,
                    ..*c
                })
            };
            error.iter().flat_map(widen).collect()
        };
        let (components, plan) = (blur(&self.components), blur(&self.plan));
        Self { levels: self.levels.clone(), components, best: self.best, plan }
    }
}

fn level_shares(levels: usize, components: &[Component]) -> Vec<f64> {
    let mut shares = vec![0.0; levels];
    components.iter().for_each(|component| shares[component.level] += component.probability);
    shares
}

fn from_above(components: &[Component]) -> Vec<Component> {
    let shape = |c: &Component| [c.centre.x, c.centre.y, c.deviation].map(f64::to_bits);
    let mut sorted = components.to_vec();
    sorted.sort_by_key(shape);
    let sum = |same: &[Component]| Component {
        probability: same.iter().map(|c| c.probability).sum(),
        ..same[0]
    };
    sorted.chunk_by(|a, b| shape(a) == shape(b)).map(sum).collect()
}
