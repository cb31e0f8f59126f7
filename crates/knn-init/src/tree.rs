use std::collections::BTreeMap;
use std::num::NonZero;

use kiddo::{ImmutableKdTree, SquaredEuclidean};

use crate::Distance;
use crate::metric::Row;

/// kiddo splits only about log₂(n / 32) axes, so raw scans would make it a slow linear search.
pub(crate) const AXES: usize = 16;
/// Rows and rounds spent on finding good axes. Poor ones cost time, never exactness.
const SAMPLE: usize = 1000;
const ROUNDS: usize = 6;

type Projection = [f64; AXES];

/// A k-d tree over the rows' principal components. A projection onto orthonormal axes never
/// overstates a distance, so a row that is far in the tree is far in truth.
pub(crate) struct Tree {
    /// Each access point's share of each axis.
    axes: BTreeMap<u32, Projection>,
    tree: ImmutableKdTree<f64, AXES>,
}

impl Tree {
    pub fn new(rows: &[Row]) -> Option<Self> {
        let sample: Vec<&Row> = rows.iter().step_by(rows.len().div_ceil(SAMPLE)).collect();
        let start = |ap: u32| {
            let noise = |axis: usize| survey::mix(u64::from(ap) << 8 | axis as u64) as i64;
            (ap, std::array::from_fn(|axis| noise(axis) as f64 / i64::MAX as f64))
        };
        let mut axes: BTreeMap<u32, Projection> =
            sample.iter().copied().flatten().map(|e| start(e.0)).collect();
        // Subspace iteration: multiply by XᵀX, then make the axes orthonormal again.
        for _ in 0..ROUNDS {
            let projected: Vec<Projection> = sample.iter().map(|row| project(&axes, row)).collect();
            axes.values_mut().for_each(|shares| *shares = [0.0; AXES]);
            for (row, point) in sample.iter().zip(&projected) {
                for (ap, value) in row.iter() {
                    add(axes.get_mut(ap)?, point, *value);
                }
            }
            orthonormalise(&mut axes.values_mut().collect::<Vec<_>>());
        }
        let points: Vec<Projection> = rows.iter().map(|row| project(&axes, row)).collect();
        Some(Self { axes, tree: ImmutableKdTree::new_from_slice(&points).ok()? })
    }

    /// Rows among which the `k` nearest are.
    pub fn candidates(&self, rows: &[Row], query: &Row, k: NonZero<usize>) -> Vec<usize> {
        let point = project(&self.axes, query);
        let first = self.tree.query(&point).nearest_n::<SquaredEuclidean<f64>>(k).execute();
        let real = |row: u32| Distance::Euclidean.between(&rows[row as usize], query);
        let bound = first.iter().map(|found| real(found.item)).fold(0.0, f64::max);
        let with_rounding = bound * bound * (1.0 + 1e-9) + 1e-9 * Distance::Euclidean.mass(query);
        let within =
            self.tree.query(&point).within::<SquaredEuclidean<f64>>(with_rounding).unsorted();
        within.execute().iter().map(|found| found.item as usize).collect()
    }
}

fn add(sum: &mut Projection, term: &Projection, times: f64) {
    sum.iter_mut().zip(term).for_each(|(sum, term)| *sum += times * term);
}

fn project(axes: &BTreeMap<u32, Projection>, row: &Row) -> Projection {
    let mut point = [0.0; AXES];
    for (ap, value) in row {
        if let Some(shares) = axes.get(ap) {
            add(&mut point, shares, *value);
        }
    }
    point
}

/// Gram–Schmidt. An axis that the earlier ones already span becomes zero.
fn orthonormalise(shares: &mut [&mut Projection]) {
    let dot = |shares: &[&mut Projection], a: usize, b: usize| {
        shares.iter().map(|s| s[a] * s[b]).sum::<f64>()
    };
    for axis in 0..AXES {
        let before = dot(shares, axis, axis);
        // Twice, since the first pass leaves rounding errors along the earlier axes.
        for earlier in (0..axis).chain(0..axis) {
            let along = dot(shares, axis, earlier);
            shares.iter_mut().for_each(|s| s[axis] -= along * s[earlier]);
        }
        let after = dot(shares, axis, axis);
        let scale = if after > 1e-16 * before { after.sqrt().recip() } else { 0.0 };
        shares.iter_mut().for_each(|s| s[axis] *= scale);
    }
}
