//! A Kalman filter over three things that each have an x and a y, the first of them a device's position.
//!
//! Each is one complex number. So both axes share one covariance, and to turn something is to multiply it.

use std::array::from_fn;

use num_complex::Complex64 as Complex;
use survey::Point;

pub(crate) type Vector = [Complex; 3];
pub(crate) type Matrix = [Vector; 3];

/// Before its first scan, a position is this many of that scan's deviations in doubt.
pub(crate) const UNKNOWN: f64 = 100.0;
/// A scan that is more than this far off, in squared deviations, is taken to be that much noisier. One in
/// twenty Gaussian ones is.
const GATE: f64 = 6.0;

pub(crate) fn complex(Point { x, y }: Point) -> Complex {
    Complex::new(x, y)
}

pub(crate) fn real(matrix: [[f64; 3]; 3]) -> Matrix {
    matrix.map(|row| row.map(Complex::from))
}

pub(crate) fn diagonal(values: [f64; 3]) -> Matrix {
    real(from_fn(|i| from_fn(|j| if i == j { values[i] } else { 0.0 })))
}

fn dot(a: Vector, b: Vector) -> Complex {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn conjugate(vector: Vector) -> Vector {
    vector.map(|value| value.conj())
}

fn apply(matrix: Matrix, vector: Vector) -> Vector {
    matrix.map(|row| dot(row, vector))
}

/// `outer × inner × outerᴴ`, for a Hermitian `inner`.
fn sandwich(outer: Matrix, inner: Matrix) -> Matrix {
    outer.map(|row| conjugate(apply(outer, apply(inner, conjugate(row)))))
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Kalman {
    mean: Vector,
    /// Along each axis.
    covariance: Matrix,
    /// What the last step did, for the way back.
    transition: Matrix,
    update: Option<Update>,
}

#[derive(Clone, Copy, Debug)]
struct Update {
    observation: Vector,
    gain: Vector,
    innovation: Complex,
    variance: f64,
}

/// How far a scan's position was from where a filter expected it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Miss {
    pub distance: f64,
    /// The variance that it expected along each axis.
    pub variance: f64,
}

impl Miss {
    pub fn squared_deviations(self) -> f64 {
        self.distance * self.distance / self.variance
    }
}

impl Kalman {
    pub fn new(mean: Vector, variances: [f64; 3]) -> Self {
        let transition = Matrix::default();
        Self { mean, covariance: diagonal(variances), transition, update: None }
    }

    /// The position, and its deviation along each axis.
    pub fn position(&self) -> (Point, f64) {
        (Point::new(self.mean[0].re, self.mean[0].im), self.covariance[0][0].re.max(0.0).sqrt())
    }

    pub fn predict(&mut self, transition: Matrix, noise: Matrix) {
        let moved = sandwich(transition, self.covariance);
        self.covariance = from_fn(|i| from_fn(|j| moved[i][j] + noise[i][j]));
        self.mean = apply(transition, self.mean);
        self.transition = transition;
        self.update = None;
    }

    /// Takes in a scan that is `at` the `observation` of the state, but for a new error of this `variance`.
    pub fn update(&mut self, observation: [f64; 3], variance: f64, at: Point) -> Miss {
        let observation = observation.map(Complex::from);
        let shared = apply(self.covariance, observation);
        let innovation = complex(at) - dot(observation, self.mean);
        let miss = Miss {
            distance: innovation.norm_sqr().sqrt(),
            variance: dot(observation, shared).re + variance,
        };
        let variance = miss.variance * (miss.squared_deviations() / GATE).max(1.0);
        let gain = shared.map(|shared| shared / variance);
        self.mean = from_fn(|i| self.mean[i] + gain[i] * innovation);
        self.covariance =
            from_fn(|i| from_fn(|j| self.covariance[i][j] - gain[i] * shared[j].conj()));
        self.update = Some(Update { observation, gain, innovation, variance });
        miss
    }
}

/// What later scans say about a state. This is the smoother of Bryson and Frazier, which inverts no matrix.
#[derive(Default)]
pub(crate) struct Smoother {
    adjoint: Vector,
    information: Matrix,
}

impl Smoother {
    /// Gives the position of each state of a filter, from its last back to its first.
    pub fn position(&mut self, state: &Kalman) -> (Point, f64) {
        let row = state.covariance[0];
        let position = state.mean[0] + dot(row, self.adjoint);
        let variance = row[0] - dot(row, apply(self.information, conjugate(row)));
        if let Some(Update { observation, gain, innovation, variance }) = state.update {
            let past: Matrix =
                from_fn(|i| from_fn(|j| f64::from(i == j) - observation[i] * gain[j].conj()));
            let adjoint = apply(past, self.adjoint);
            let information = sandwich(past, self.information);
            self.adjoint = from_fn(|i| adjoint[i] + observation[i] * innovation / variance);
            self.information = from_fn(|i| {
                from_fn(|j| information[i][j] + observation[i] * observation[j] / variance)
            });
        }
        let back: Matrix = from_fn(|i| from_fn(|j| state.transition[j][i].conj()));
        self.adjoint = apply(back, self.adjoint);
        self.information = sandwich(back, self.information);
        (Point::new(position.re, position.im), variance.re.max(0.0).sqrt())
    }
}
