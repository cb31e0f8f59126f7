use serde::{Deserialize, Serialize};

/// A position on a floor, in the survey's units.
///
/// `f64`, because `f32` has steps of half a metre at the northings of projected maps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// To the east.
    pub x: f64,
    /// To the north.
    pub y: f64,
}

impl Point {
    /// The point at `x`, `y`.
    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    /// The straight-line distance to `other`.
    pub fn distance(self, other: Self) -> f64 {
        let dx = self.x - other.x;
        let dy = self.y - other.y;
        (dx * dx + dy * dy).sqrt()
    }

    /// What must be added to it to get to `other`.
    pub fn way_to(self, other: Self) -> Self {
        Self::new(other.x - self.x, other.y - self.y)
    }

    /// The point that lies `share` of the way to `other`.
    pub fn towards(self, other: Self, share: f64) -> Self {
        Self::new(self.x + share * (other.x - self.x), self.y + share * (other.y - self.y))
    }

    /// Equal for equal points, and hashable.
    pub fn key(self) -> [u64; 2] {
        // Adding zero turns −0 into 0.
        [self.x, self.y].map(|coordinate| (coordinate + 0.0).to_bits())
    }

    /// Whether both coordinates are numbers.
    pub fn is_finite(self) -> bool {
        self.x.is_finite() && self.y.is_finite()
    }

    /// The weighted mean of points, or `None` if they weigh nothing.
    pub fn mean(weighted: impl IntoIterator<Item = (Self, f64)>) -> Option<Self> {
        let mut x = 0.0;
        let mut y = 0.0;
        let mut total = 0.0;
        for (point, weight) in weighted {
            x += weight * point.x;
            y += weight * point.y;
            total += weight;
        }
        (total > 0.0).then(|| Self::new(x / total, y / total))
    }
}

impl From<[f64; 2]> for Point {
    fn from([x, y]: [f64; 2]) -> Self {
        Self { x, y }
    }
}

impl From<(f64, f64)> for Point {
    fn from((x, y): (f64, f64)) -> Self {
        Self { x, y }
    }
}

/// A square with sides along the axes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    /// Its middle.
    pub centre: Point,
    /// Half its side.
    pub radius: f64,
}

impl Window {
    /// The window of `radius` around `centre`.
    pub const fn new(centre: Point, radius: f64) -> Self {
        Self { centre, radius }
    }

    /// The radius that a window around this centre needs to hold `point`.
    pub fn radius_to(&self, point: Point) -> f64 {
        (point.x - self.centre.x).abs().max((point.y - self.centre.y).abs())
    }

    /// Its corners.
    pub fn bounds(&self) -> Bounds {
        let corner = |by: f64| Point::new(self.centre.x + by, self.centre.y + by);
        Bounds { min: corner(-self.radius), max: corner(self.radius) }
    }

    /// Whether `point` lies inside or on the edge.
    pub fn holds(&self, point: Point) -> bool {
        self.radius_to(point) <= self.radius
    }
}

/// The smallest rectangle around some points.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    /// The south-west corner.
    pub min: Point,
    /// The north-east corner.
    pub max: Point,
}

impl Bounds {
    /// The bounds of `points`, if there are any.
    pub fn of(points: impl IntoIterator<Item = Point>) -> Option<Self> {
        points.into_iter().map(|p| Self { min: p, max: p }).reduce(|a, b| Self {
            min: Point::new(a.min.x.min(b.min.x), a.min.y.min(b.min.y)),
            max: Point::new(a.max.x.max(b.max.x), a.max.y.max(b.max.y)),
        })
    }

    /// The extent from west to east.
    pub fn width(&self) -> f64 {
        self.max.x - self.min.x
    }

    /// The extent from south to north.
    pub fn height(&self) -> f64 {
        self.max.y - self.min.y
    }

    /// The middle of the rectangle.
    pub fn centre(&self) -> Point {
        self.min.towards(self.max, 0.5)
    }

    /// How far `point` lies outside the rectangle.
    pub fn distance(&self, point: Point) -> f64 {
        let Self { min, max } = self;
        point.distance(Point::new(point.x.max(min.x).min(max.x), point.y.max(min.y).min(max.y)))
    }

    /// The smallest window around the rectangle, with `margin` to spare.
    pub fn window(&self, margin: f64) -> Window {
        Window::new(self.centre(), self.width().max(self.height()) / 2.0 + margin)
    }
}
