//! From what a method found to a belief in which the floor and the position agree.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use survey::{Bounds, Level, Point, Survey, Window, quantile, usual_gap};

use crate::{Belief, Component, Estimate, SearchWindow};

/// A level reaches beyond its surveyed places by this share of its longer side.
const MARGIN: f64 = 0.1;
/// A search ends at a window this much smaller than the usual gap between places.
const FINEST: f64 = 0.01;
/// Levels that are less likely than this are left out of a belief.
const NEGLIGIBLE: f64 = 1e-4;

/// What a method found for one scan. Floors that lie above each other sound alike, so a method
/// weighs points and levels apart, and each floor learns from the others.
#[derive(Clone, Debug, PartialEq)]
pub struct Evidence {
    /// Points seen from above, with their weights.
    pub points: Vec<(Point, f64)>,
    /// The probability of each of the layout's levels.
    pub levels: Vec<f64>,
    /// Which point stands for them.
    pub estimate: Estimate,
}

/// A site's levels, and where each of them lies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    #[serde(serialize_with = "write_levels", deserialize_with = "read_levels")]
    levels: Arc<[Level]>,
    /// The rectangle around each level's places, and how far the level reaches beyond it.
    footprints: Vec<(Bounds, f64)>,
    /// The first window of a search, and the radius at which it ends.
    site: Window,
    finest: f64,
    gap: f64,
}

impl Layout {
    /// The layout of a survey, unless it is empty.
    pub fn of(survey: &Survey) -> Option<Self> {
        let (site, levels) = (survey.bounds()?, survey.levels());
        let mut points: HashMap<Level, Vec<Point>> = HashMap::new();
        for place in survey.places() {
            points.entry(place.level).or_default().push(place.position);
        }
        let gap = quantile(points.values().filter_map(|own| usual_gap(own)), 0.5)
            .filter(|&gap| gap > 0.0)
            .unwrap_or(1.0);
        let footprint = |level: &Level| {
            Bounds::of(points[level].iter().copied())
                .map(|own| (own, gap + MARGIN * own.width().max(own.height())))
        };
        let footprints = levels.iter().map(footprint).collect::<Option<_>>()?;
        Some(Self {
            levels: levels.into(),
            footprints,
            site: site.window(gap),
            finest: FINEST * gap,
            gap,
        })
    }

    /// The levels, in the order in which evidence and beliefs number them.
    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// The usual distance from a place to the nearest other.
    pub fn gap(&self) -> f64 {
        self.gap
    }

    /// Whether a layout that was read from a file can be used.
    pub fn is_sound(&self) -> bool {
        let Window { centre, radius } = self.site;
        let footprint = |(bounds, margin): &(Bounds, f64)| {
            bounds.width() >= 0.0 && bounds.height() >= 0.0 && *margin >= 0.0
        };
        self.levels.len() == self.footprints.len()
            && self.footprints.iter().all(footprint)
            && [centre.x.abs(), centre.y.abs(), radius, self.finest]
                .iter()
                .all(|v| (0.0..1e14).contains(v))
    }

    /// For each level, whether `point` may be on it: whether it lies about as near to that level as
    /// to any. Where floors have origins of their own, a point is on one of them only.
    pub fn admits(&self, point: Point) -> impl Iterator<Item = bool> {
        let nearest = self
            .footprints
            .iter()
            .map(|(own, _)| own.distance(point))
            .fold(f64::INFINITY, f64::min);
        self.footprints.iter().map(move |(own, margin)| own.distance(point) <= nearest + margin)
    }

    /// The probability that `evidence` gives each level, or `None` if it admits none of the points.
    pub fn possible_levels(&self, evidence: &Evidence) -> Vec<Option<f64>> {
        let weights = self.admitted(evidence).1;
        evidence
            .levels
            .iter()
            .zip(weights)
            .map(|(&level, weight)| (weight > 0.0).then_some(level))
            .collect()
    }

    /// Shares each level's probability among the points that it admits. `calibrate` turns the
    /// probability that the method gave a level into its weight.
    pub fn belief(&self, evidence: &Evidence, calibrate: impl Fn(f64) -> f64) -> Option<Belief> {
        let (admitted, weights) = self.admitted(evidence);
        let share =
            |(&level, &weight): (&f64, &f64)| if weight > 0.0 { calibrate(level) } else { 0.0 };
        let shares: Vec<f64> = evidence.levels.iter().zip(&weights).map(share).collect();
        let least = NEGLIGIBLE * shares.iter().copied().fold(0.0, f64::max);
        let component = |(level, centre, weight): (usize, Point, f64)| {
            let share = shares.get(level).filter(|&&share| share > least)?;
            Some(Component {
                level,
                centre,
                deviation: 0.0,
                probability: share * weight / weights[level],
            })
        };
        Belief::new(
            self.levels.clone(),
            admitted.into_iter().filter_map(component).collect(),
            evidence.estimate,
        )
    }

    /// The belief that the device is at `centre`, on each level with its share.
    pub fn belief_at(&self, centre: Point, shares: &[f64]) -> Option<Belief> {
        let least = NEGLIGIBLE * shares.iter().copied().fold(0.0, f64::max);
        let likely = shares.iter().enumerate().filter(|&(_, &share)| share > least);
        let component =
            |(level, &probability)| Component { level, centre, deviation: 0.0, probability };
        Belief::new(self.levels.clone(), likely.map(component).collect(), Estimate::Mean)
    }

    /// [`Belief::search`] from the whole site down to a window far smaller than any error.
    pub fn search(&self, belief: &Belief) -> Vec<SearchWindow> {
        belief.search(self.site, self.finest)
    }

    /// Each point on each level that admits it, and the weight that each level admits.
    fn admitted(&self, evidence: &Evidence) -> (Vec<(usize, Point, f64)>, Vec<f64>) {
        let (mut admitted, mut weights) = (Vec::new(), vec![0.0; self.levels.len()]);
        for &(point, weight) in &evidence.points {
            for (level, _) in self.admits(point).enumerate().filter(|&(_, admits)| admits) {
                admitted.push((level, point, weight));
                weights[level] += weight;
            }
        }
        (admitted, weights)
    }
}

fn write_levels<S: Serializer>(levels: &[Level], to: S) -> Result<S::Ok, S::Error> {
    levels.serialize(to)
}

fn read_levels<'a, D: Deserializer<'a>>(from: D) -> Result<Arc<[Level]>, D::Error> {
    Vec::deserialize(from).map(Into::into)
}
