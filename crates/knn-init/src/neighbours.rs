use crate::{Point, Weights};

/// An exact match gets a large weight, not an infinite one.
const LEAST_DISTANCE: f64 = 1e-9;

/// A training row near a scan.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    /// Its index among the training rows.
    pub row: usize,
    /// Where it was taken.
    pub position: Point,
    /// How far its readings are from the scan's.
    pub distance: f64,
}

/// The nearest training rows of a scan: at least one, nearest first.
#[derive(Clone, Debug, PartialEq)]
pub struct Neighbours {
    pub(crate) nearest: Vec<Neighbour>,
    pub(crate) weights: Weights,
}

impl Neighbours {
    /// The neighbours, nearest first.
    pub fn as_slice(&self) -> &[Neighbour] {
        &self.nearest
    }

    /// The answer that a smaller `k` or other `weights` would give, without another search.
    pub fn reweighed(&self, k: usize, weights: Weights) -> Self {
        Self { nearest: self.nearest.iter().take(k.max(1)).copied().collect(), weights }
    }

    /// Those that lie within `reach` of the nearest, which is one of them.
    pub fn around_the_nearest(mut self, reach: f64) -> Self {
        let first = self.nearest[0];
        self.nearest.retain(|other| {
            other.row == first.row || other.position.distance(first.position) <= reach
        });
        self
    }

    /// Each neighbour with its weight. The weights add up to 1.
    pub fn weighted(&self) -> impl Iterator<Item = (&Neighbour, f64)> {
        let weight = |n: &Neighbour| match self.weights {
            Weights::Uniform => 1.0,
            Weights::InverseDistance => 1.0 / n.distance.max(LEAST_DISTANCE),
        };
        let total: f64 = self.nearest.iter().map(weight).sum();
        self.nearest.iter().map(move |n| (n, weight(n) / total))
    }

    /// The weighted mean of their positions.
    pub fn position(&self) -> Point {
        Point::mean(self.weighted().map(|(n, weight)| (n.position, weight)))
            .unwrap_or(self.nearest[0].position)
    }

    /// The label with the most weight, such as a floor, given each training row's. Of equal weights
    /// the nearer neighbour's wins.
    pub fn vote<L: PartialEq>(&self, label: impl Fn(usize) -> L) -> L {
        let mut tally: Vec<(L, f64)> = Vec::new();
        for (neighbour, weight) in self.weighted() {
            let label = label(neighbour.row);
            match tally.iter_mut().find(|(other, _)| *other == label) {
                Some((_, total)) => *total += weight,
                None => tally.push((label, weight)),
            }
        }
        let winner =
            tally.into_iter().reduce(|best, next| if next.1 > best.1 { next } else { best });
        winner.expect("there is at least one neighbour").0
    }
}
