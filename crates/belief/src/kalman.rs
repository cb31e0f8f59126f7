//! A Kalman filter over a device's position, its velocity, and the lasting part of its scans' error.
//!
//! A filter that takes each scan's error as new grows too sure, and gains little. This one expects the error
//! to last, and so trusts how the scans change more than where they lie. Both axes share one covariance.

use std::array::from_fn;

use survey::Point;

use crate::Gait;

/// Position, velocity, and the lasting error in deviations.
type Vector = [f64; 3];
type Matrix = [Vector; 3];

/// Before its first scan, a position is this many of that scan's deviations in doubt.
const UNKNOWN: f64 = 100.0;
/// A scan that is more than this far off, in squared deviations, is taken to be that much noisier. One in
/// twenty Gaussian ones is.
const GATE: f64 = 6.0;

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn apply(matrix: Matrix, vector: Vector) -> Vector {
    matrix.map(|row| dot(row, vector))
}

fn transposed(matrix: Matrix) -> Matrix {
    from_fn(|i| from_fn(|j| matrix[j][i]))
}

/// `outer × inner × outerᵀ`, for a symmetric `inner`.
fn sandwich(outer: Matrix, inner: Matrix) -> Matrix {
    outer.map(|row| apply(outer, apply(inner, row)))
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Kalman {
    means: [Vector; 2],
    covariance: Matrix,
    /// What the last step did, for the way back.
    transition: Matrix,
    update: Option<Update>,
}

#[derive(Clone, Copy, Debug)]
struct Update {
    observation: Vector,
    gain: Vector,
    innovations: [f64; 2],
    variance: f64,
}

impl Kalman {
    /// A filter that has seen one scan.
    pub fn new(gait: &Gait, at: Point, deviation: f64) -> Self {
        let variances = [(UNKNOWN * deviation).powi(2), gait.speed.powi(2), 1.0];
        let covariance = from_fn(|i| from_fn(|j| if i == j { variances[i] } else { 0.0 }));
        let mut new = Self {
            means: [at.x, at.y].map(|at| [at, 0.0, 0.0]),
            covariance,
            transition: [[0.0; 3]; 3],
            update: None,
        };
        new.update(gait, at, deviation);
        new
    }

    /// The position, and its deviation along each axis.
    pub fn position(&self) -> (Point, f64) {
        (Point::new(self.means[0][0], self.means[1][0]), self.covariance[0][0].max(0.0).sqrt())
    }

    /// Lets `seconds` pass. The velocity is an Ornstein–Uhlenbeck process, as is the lasting error.
    pub fn predict(&mut self, gait: &Gait, seconds: f64) {
        let Gait { speed, heading_time, correlation_time, .. } = *gait;
        let lost = -(-seconds / heading_time).exp_m1();
        let kept = (-seconds / correlation_time).exp();
        self.transition =
            [[1.0, heading_time * lost, 0.0], [0.0, 1.0 - lost, 0.0], [0.0, 0.0, kept]];
        let wander = (heading_time * (2.0 * seconds - heading_time * lost * (2.0 + lost))).max(0.0);
        let [wander, both, turn] =
            [wander, heading_time * lost * lost, lost * (2.0 - lost)].map(|v| v * speed * speed);
        let noise = [[wander, both, 0.0], [both, turn, 0.0], [0.0, 0.0, 1.0 - kept * kept]];
        let moved = sandwich(self.transition, self.covariance);
        self.covariance = from_fn(|i| from_fn(|j| moved[i][j] + noise[i][j]));
        (self.means, self.update) = (self.means.map(|mean| apply(self.transition, mean)), None);
    }

    /// Takes in a scan's position, and tells how far off it was: in units, and in squared deviations.
    pub fn update(&mut self, gait: &Gait, at: Point, deviation: f64) -> (f64, f64) {
        let deviation = gait.noise * deviation;
        let observation = [1.0, -gait.lag, deviation * (1.0 - gait.white_share).sqrt()];
        let shared = apply(self.covariance, observation);
        let expected = dot(observation, shared) + gait.white_share * deviation * deviation;
        let innovations =
            [at.x - dot(observation, self.means[0]), at.y - dot(observation, self.means[1])];
        let mahalanobis = (innovations[0].powi(2) + innovations[1].powi(2)) / expected;
        let variance = expected * (mahalanobis / GATE).max(1.0);
        let gain = shared.map(|shared| shared / variance);
        self.means = from_fn(|axis| from_fn(|i| self.means[axis][i] + gain[i] * innovations[axis]));
        self.covariance = from_fn(|i| from_fn(|j| self.covariance[i][j] - gain[i] * shared[j]));
        self.update = Some(Update { observation, gain, innovations, variance });
        (innovations[0].hypot(innovations[1]), mahalanobis)
    }
}

/// What later scans say about a state. This is the smoother of Bryson and Frazier, which inverts no matrix.
#[derive(Default)]
pub(crate) struct Smoother {
    adjoints: [Vector; 2],
    information: Matrix,
}

impl Smoother {
    /// Gives the position of each state of a filter, from its last back to its first.
    pub fn position(&mut self, state: &Kalman) -> (Point, f64) {
        let row = state.covariance[0];
        let [x, y] = from_fn(|axis| state.means[axis][0] + dot(row, self.adjoints[axis]));
        let variance = row[0] - dot(row, apply(self.information, row));
        if let Some(Update { observation, gain, innovations, variance }) = state.update {
            let past: Matrix =
                from_fn(|i| from_fn(|j| f64::from(i == j) - observation[i] * gain[j]));
            let adjoints = self.adjoints.map(|adjoint| apply(past, adjoint));
            let information = sandwich(past, self.information);
            self.adjoints = from_fn(|axis| {
                from_fn(|i| adjoints[axis][i] + observation[i] * innovations[axis] / variance)
            });
            self.information = from_fn(|i| {
                from_fn(|j| information[i][j] + observation[i] * observation[j] / variance)
            });
        }
        let back = transposed(state.transition);
        (self.adjoints, self.information) =
            (self.adjoints.map(|adjoint| apply(back, adjoint)), sandwich(back, self.information));
        (Point::new(x, y), variance.max(0.0).sqrt())
    }
}
