//! The radio map, which corrects the network's answer.
//!
//! The network knows the site as a whole, but smooths over the detail of single scans. The map takes
//! the surveyed places that best fit both the scan and the network's belief, and interpolates
//! between them by simple kriging, with Sørensen similarity for the covariance. Unlike weights of
//! one over the distance, kriging discounts places that are alike, and can reach beyond them.

use knn_init::{Distance, Inverted};
use survey::Scan;

use crate::site::Site;

/// Places that kriging weighs, and the most similar places that they are chosen from.
const PLACES: usize = 16;
const CANDIDATES: usize = 80;
/// The Sørensen distance that a factor of e in the network's belief is worth.
const BELIEF: f64 = 0.05;
/// The Sørensen distance over which a place's vote falls by a factor of e.
const VOTE: f64 = 0.025;
/// The variance of a scan that no other shares.
const NUGGET: f64 = 0.02;
/// Rows are divided by this power of their sum, which takes out part of a device's gain and keeps
/// part of what the overall strength says about the place.
const LEVELLING: f64 = 1.0 / 3.0;

type Row = Vec<(u32, f64)>;

/// Two weightings of the surveyed places.
pub(crate) struct Evidence {
    /// Kriging's. They may be negative, and add up to less than 1 where the map has little to say.
    pub weights: Vec<(usize, f64)>,
    /// By similarity alone, adding up to 1. They owe nothing to the network, so they can outvote it
    /// on the floor.
    pub votes: Vec<(usize, f64)>,
}

pub(crate) struct Map {
    rows: Vec<Row>,
    /// Each row's place.
    spots: Vec<usize>,
    index: Inverted,
}

fn row(site: &Site, scan: &Scan) -> Row {
    let scale = site
        .values(scan.readings())
        .map(|(_, value)| f64::from(value))
        .sum::<f64>()
        .powf(LEVELLING);
    site.values(scan.readings()).map(|(ap, value)| (ap, f64::from(value) / scale)).collect()
}

impl Map {
    pub fn new(site: &Site) -> Self {
        let scans = site
            .spots
            .iter()
            .enumerate()
            .flat_map(|(number, spot)| spot.scans.iter().map(move |scan| (number, scan)));
        let (spots, rows): (_, Vec<Row>) =
            scans.map(|(number, scan)| (number, row(site, scan))).unzip();
        Self { index: Inverted::new(&rows, Distance::Sorensen), rows, spots }
    }

    /// What the map says about `scan`, given the network's `belief` in each place.
    pub fn consult(&self, site: &Site, scan: &Scan, belief: impl Fn(usize) -> f64) -> Evidence {
        let query = row(site, scan);
        // A place is represented by its most similar scan, which is often from a similar device.
        let mut closest = vec![(1.0, usize::MAX); site.spots.len()];
        self.index.within(&query, 1.0, |row, distance| {
            let best = &mut closest[self.spots[row]];
            if f64::from(distance) < best.0 {
                *best = (distance.into(), row);
            }
        });
        closest.retain(|&(_, row)| row != usize::MAX);
        keep_least(&mut closest, CANDIDATES);
        let mut votes: Vec<f32> =
            closest.iter().map(|(distance, _)| (-distance / VOTE) as f32).collect();
        dqn::softmax(&mut votes);
        let votes = self.by_place(&closest, votes.into_iter().map(f64::from));

        closest
            .iter_mut()
            .for_each(|(distance, row)| *distance -= BELIEF * belief(self.spots[*row]).ln());
        keep_least(&mut closest, PLACES);

        let rows: Vec<&Row> = closest.iter().map(|&(_, row)| &self.rows[row]).collect();
        let similarity = |a: &Row, b: &Row| 1.0 - Distance::Sorensen.between(a, b);
        let covariance =
            |i: usize, j: usize| if i == j { 1.0 + NUGGET } else { similarity(rows[i], rows[j]) };
        let weights = solve(covariance, rows.iter().map(|row| similarity(row, &query)).collect());
        Evidence { weights: self.by_place(&closest, weights), votes }
    }

    fn by_place(
        &self,
        rows: &[(f64, usize)],
        values: impl IntoIterator<Item = f64>,
    ) -> Vec<(usize, f64)> {
        rows.iter().map(|&(_, row)| self.spots[row]).zip(values).collect()
    }
}

fn keep_least(entries: &mut Vec<(f64, usize)>, count: usize) {
    if entries.len() > count {
        entries.select_nth_unstable_by(count, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        entries.truncate(count);
    }
}

/// Solves `matrix · x = values` by Cholesky's method. Sørensen similarity is positive definite, and
/// the nugget keeps it well so.
fn solve(matrix: impl Fn(usize, usize) -> f64, mut values: Vec<f64>) -> Vec<f64> {
    let mut lower = [[0.0; PLACES]; PLACES];
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    for i in 0..values.len() {
        for j in 0..=i {
            let rest = matrix(i, j) - dot(&lower[i][..j], &lower[j][..j]);
            lower[i][j] = if i == j { rest.sqrt() } else { rest / lower[j][j] };
        }
        values[i] = (values[i] - dot(&lower[i][..i], &values[..i])) / lower[i][i];
    }
    for i in (0..values.len()).rev() {
        let later: f64 = (i + 1..values.len()).map(|j| lower[j][i] * values[j]).sum();
        values[i] = (values[i] - later) / lower[i][i];
    }
    values
}
