use std::num::NonZero;

use kiddo::{ImmutableKdTree, SquaredEuclidean};

use crate::Point;

/// Finds the points of a floor plan that lie nearest to a position.
pub struct Nearby {
    points: Vec<Point>,
    tree: Option<ImmutableKdTree<f64, 2>>,
}

impl Nearby {
    /// Indexes `points`, which are finite and keep their numbers.
    pub fn new(points: impl IntoIterator<Item = Point>) -> Self {
        let points: Vec<Point> = points.into_iter().collect();
        let pairs: Vec<[f64; 2]> = points.iter().map(|point| [point.x, point.y]).collect();
        let tree = (!pairs.is_empty()).then(|| ImmutableKdTree::new_from_slice(&pairs).ok());
        Self { points, tree: tree.flatten() }
    }

    /// The numbers and distances of the `k` nearest points: nearest first, ties by number.
    pub fn nearest(&self, to: Point, k: usize) -> Vec<(usize, f64)> {
        let Some((tree, k)) = self.tree.as_ref().zip(NonZero::new(k.min(self.points.len()))) else {
            return Vec::new();
        };
        // kiddo breaks ties in no fixed order, so all that are as near as the k-th are ranked here.
        let first = tree.query(&[to.x, to.y]).nearest_n::<SquaredEuclidean<f64>>(k).execute();
        let farthest = first.iter().map(|found| self.points[found.item as usize].distance(to));
        let mut nearest = self.within(to, farthest.fold(0.0, f64::max));
        nearest.truncate(k.get());
        nearest
    }

    /// The number of a nearest point. It is quicker than [`Self::nearest`], and breaks ties as it may.
    pub fn any_nearest(&self, to: Point) -> Option<usize> {
        let query = [to.x, to.y];
        Some(
            self.tree.as_ref()?.query(&query).nearest_one::<SquaredEuclidean<f64>>().execute().item
                as usize,
        )
    }

    /// The numbers and distances of the points at most `radius` away, ordered likewise.
    pub fn within(&self, to: Point, radius: f64) -> Vec<(usize, f64)> {
        let Some(tree) = &self.tree else { return Vec::new() };
        let with_rounding = (radius * radius * (1.0 + 1e-12)).next_up();
        let query = [to.x, to.y];
        let found = tree.query(&query).within::<SquaredEuclidean<f64>>(with_rounding).unsorted();
        let measure = |number: usize| (number, self.points[number].distance(to));
        let mut found: Vec<_> =
            found.execute().iter().map(|near| measure(near.item as usize)).collect();
        found.retain(|&(_, distance)| distance <= radius);
        found.sort_unstable_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
        found
    }
}

/// The median distance from one of `points` to its nearest neighbour, if there are two.
pub fn usual_gap(points: &[Point]) -> Option<f64> {
    let nearby = Nearby::new(points.iter().copied());
    crate::quantile(
        points.iter().filter_map(|&point| Some(nearby.nearest(point, 2).get(1)?.1)),
        0.5,
    )
}
