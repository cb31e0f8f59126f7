use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Point, quantile};

/// A transform must leave at most this share of a simpler one's error to be preferred.
const BETTER: f64 = 0.7;

/// A change of axes, units and origin, in that order.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transform {
    /// Whether x and y change places.
    pub swapped: bool,
    /// The turn about the origin, anticlockwise, in radians.
    pub angle: f64,
    /// What lengths are multiplied by.
    pub scale: f64,
    /// What is then added.
    pub offset: Point,
}

impl Transform {
    /// The one that changes nothing.
    pub const NONE: Self =
        Self { swapped: false, angle: 0.0, scale: 1.0, offset: Point::new(0.0, 0.0) };

    /// Where `point` goes.
    pub fn apply(&self, Point { x, y }: Point) -> Point {
        let ((x, y), (sin, cos)) =
            (if self.swapped { (y, x) } else { (x, y) }, self.angle.sin_cos());
        Point::new(
            self.scale * (cos * x - sin * y) + self.offset.x,
            self.scale * (sin * x + cos * y) + self.offset.y,
        )
    }

    /// The point that goes to `point`.
    pub fn undo(&self, point: Point) -> Point {
        let back = Self { angle: -self.angle, scale: 1.0 / self.scale, ..Self::NONE };
        let Point { x, y } = back.apply(self.offset.way_to(point));
        if self.swapped { Point::new(y, x) } else { Point::new(x, y) }
    }

    /// The median distance from where the first of each pair goes to the second.
    pub fn error(&self, pairs: &[(Point, Point)]) -> f64 {
        quantile(pairs.iter().map(|&(from, to)| self.apply(from).distance(to)), 0.5)
            .unwrap_or_default()
    }

    /// The simplest transform that takes the first of most pairs close to the second.
    pub fn fit(pairs: &[(Point, Point)]) -> Self {
        let fitted = [(false, false), (true, false), (true, true)].map(|(free, swapped)| {
            let first = Self::least_squares(pairs, free, swapped);
            // Again without the worst quarter, which are mostly wrong matches.
            let mut best = pairs.to_vec();
            best.sort_by(|a, b| first.error(&[*a]).total_cmp(&first.error(&[*b])));
            Self::least_squares(&best[..(3 * best.len()).div_ceil(4)], free, swapped)
        });
        let better = |best: Self, next: Self| {
            if next.error(pairs) < BETTER * best.error(pairs) { next } else { best }
        };
        fitted.into_iter().reduce(better).unwrap_or(Self::NONE)
    }

    /// Procrustes' solution. Unless it is `free` to turn and scale, it only shifts.
    pub fn least_squares(pairs: &[(Point, Point)], free: bool, swapped: bool) -> Self {
        let mut fit = Self { swapped, ..Self::NONE };
        let middle = |points: &mut dyn Iterator<Item = Point>| {
            Point::mean(points.map(|p| (p, 1.0))).unwrap_or_default()
        };
        let from = middle(&mut pairs.iter().map(|p| p.0));
        let to = middle(&mut pairs.iter().map(|p| p.1));
        let mut along = 0.0;
        let mut across = 0.0;
        let mut squares = 0.0;
        for &(a, b) in pairs {
            let a = fit.apply(Point::new(a.x - from.x, a.y - from.y));
            let b = Point::new(b.x - to.x, b.y - to.y);
            along += a.x * b.x + a.y * b.y;
            across += a.x * b.y - a.y * b.x;
            squares += a.x * a.x + a.y * a.y;
        }
        if free && squares > 0.0 {
            (fit.angle, fit.scale) =
                (f64::atan2(across, along), f64::hypot(along, across) / squares);
        }
        let moved = fit.apply(from);
        Self { offset: moved.way_to(to), ..fit }
    }
}

impl fmt::Display for Transform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (degrees, Point { x, y }) = (self.angle.to_degrees(), self.offset);
        let decimals = (2.0 - self.scale.log10().floor()).clamp(0.0, 12.0) as usize;
        let steps = [
            self.swapped.then(|| "swapped, x for y".into()),
            (degrees.abs() >= 5.0).then(|| format!("turned by {degrees:.0}°")),
            ((self.scale - 1.0).abs() >= 0.1)
                .then(|| format!("scaled by {:.decimals$}", self.scale)),
            Some(format!("shifted by an offset of {x:.1}, {y:.1}")),
        ];
        f.write_str(&steps.into_iter().flatten().collect::<Vec<String>>().join(", then "))
    }
}
