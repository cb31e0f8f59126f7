use std::f64::consts::TAU;
use std::sync::Arc;

use survey::{Cell, Level, Point};

/// Weiszfeld's iteration is within a thousandth of the rounding after this many steps.
const MEDIAN_STEPS: usize = 16;

/// A round Gaussian on one level.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Component {
    /// The index of its floor in [`Belief::cells`].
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

/// A probability over cells, and over the points of those that have positions.
#[derive(Clone, Debug, PartialEq)]
pub struct Belief {
    cells: Arc<[Cell]>,
    /// The probability of each.
    shares: Vec<f64>,
    likeliest: usize,
    /// The estimate in the likeliest cell, if that has positions.
    point: Option<Point>,
    components: Vec<Component>,
    /// The components with those of different levels added up: the belief seen from above.
    pub(crate) plan: Vec<Component>,
}

impl Belief {
    /// A belief over whole floors, whose probabilities are in proportion to those of `components`. It is
    /// `None` if they weigh nothing, or if one is not finite or on none of the `levels`.
    pub fn new(
        levels: Arc<[Level]>,
        components: Vec<Component>,
        estimate: Estimate,
    ) -> Option<Self> {
        let cells = levels.iter().cloned().map(Cell::from).collect();
        Self::over(cells, vec![0.0; levels.len()], components, estimate)
    }

    /// Each cell weighs what its components do, and what `shares` gives it without a position.
    pub(crate) fn over(
        cells: Arc<[Cell]>,
        mut shares: Vec<f64>,
        mut components: Vec<Component>,
        estimate: Estimate,
    ) -> Option<Self> {
        let is_sound = |c: &Component| {
            c.level < cells.len()
                && c.centre.is_finite()
                && (c.deviation + c.probability).is_finite()
        };
        components.iter().all(is_sound).then_some(())?;
        components.retain(|component| component.probability > 0.0);
        let placed: f64 = components.iter().map(|component| component.probability).sum();
        let total = Some(placed + shares.iter().sum::<f64>()).filter(|&total| total > 0.0)?;
        shares.iter_mut().for_each(|share| *share /= total);
        for component in &mut components {
            component.probability /= total;
            shares[component.level] += component.probability;
        }
        let likeliest = (0..shares.len())
            .reduce(|best, next| if shares[next] > shares[best] { next } else { best })?;
        let here = components.iter().filter(|component| component.level == likeliest);
        let point = estimate.of(&here.map(|c| (c.centre, c.probability)).collect::<Vec<_>>());
        Some(Self { cells, shares, likeliest, point, plan: from_above(&components), components })
    }

    /// The cells that it is over.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// The probability of each of them.
    pub fn shares(&self) -> &[f64] {
        &self.shares
    }

    /// The components. Where every cell has positions, their probabilities add up to 1.
    pub fn components(&self) -> &[Component] {
        &self.components
    }

    /// The level of the likeliest cell, and the probability of that level.
    pub fn level(&self) -> (&Level, f64) {
        let level = &self.cells[self.likeliest].level;
        let here = self.cells.iter().zip(&self.shares).filter(|(cell, _)| cell.level == *level);
        (level, here.map(|(_, share)| share).sum::<f64>().min(1.0))
    }

    /// The best point in the likeliest cell, if that has positions. Other levels have no say in it, since
    /// each may have an origin of its own.
    pub fn point(&self) -> Option<Point> {
        self.point
    }

    /// [`Self::point`], or else the origin.
    pub fn position(&self) -> Point {
        self.point.unwrap_or_default()
    }

    /// The expected distance from the position to a component's centre, on the likeliest level.
    pub fn spread(&self) -> f64 {
        let here = || self.components.iter().filter(|component| component.level == self.likeliest);
        let distance: f64 =
            here().map(|c| c.probability * c.centre.distance(self.position())).sum();
        distance / self.shares[self.likeliest]
    }

    /// `count` points that are spread over the likeliest level as the belief is, with its deviations times
    /// `narrowing`. They are the same every time, and more even than random ones.
    pub fn samples(&self, count: usize, narrowing: f64) -> Vec<Point> {
        let mut here = self.components.iter().filter(|component| component.level == self.likeliest);
        let total = self.level().1;
        let mut passed = 0.0;
        let mut current = None;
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
        Self {
            cells: self.cells.clone(),
            shares: self.shares.clone(),
            components: blur(&self.components),
            plan: blur(&self.plan),
            ..*self
        }
    }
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
