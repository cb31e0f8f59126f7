use survey::{Bounds, Point};

/// Okabe and Ito's colours, which stay apart in every common kind of colour blindness, and a ninth.
const SERIES: [&str; 9] = [
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#8c8c00",
    "#6a3d9a",
];
/// The dashes of each series' line, which tell them apart in black and white. The first has none.
const DASHES: [&str; 8] =
    ["7 3", "1.6 2.4", "8 2.5 1.6 2.5", "15 3", "3.5 3.5", "7 2 1.6 2 1.6 2", "1.6 6", "12 2 4 2"];
/// From good to bad, light to dark, so that it reads in grey too.
const RAMP: [&str; 5] = ["#9ecae1", "#fecc5c", "#fd8d3c", "#e31a1c", "#67000d"];
/// From likely to unlikely, dark to light.
const HEAT: [&str; 4] = ["#f98e3c", "#fdb863", "#fed98e", "#fff3c4"];
/// A CDF is drawn through at most this many of its steps.
const CDF_POINTS: usize = 400;

/// A colour, by what it is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    /// The series with this number.
    Series(usize),
    /// A step from 0, good, to 4, bad.
    Ramp(usize),
    /// A step from 0, the likeliest, to 3.
    Heat(usize),
    /// Context, such as the surveyed places.
    Faint,
    /// The truth.
    Black,
}

impl Ink {
    pub(crate) fn dashes(self) -> Option<&'static str> {
        let Self::Series(number) = self else { return None };
        Some(DASHES[(number % SERIES.len()).checked_sub(1)?])
    }

    pub(crate) fn css(self) -> &'static str {
        match self {
            Self::Series(number) => SERIES[number % SERIES.len()],
            Self::Ramp(step) => RAMP[step.min(RAMP.len() - 1)],
            Self::Heat(step) => HEAT[step.min(HEAT.len() - 1)],
            Self::Faint => "#a8a8a8",
            Self::Black => "#000000",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Line {
        band: Option<Vec<(f64, f64)>>,
    },
    Dots {
        radius: f64,
    },
    /// Filled rectangles, each from one point to the next.
    Cells,
}

/// A line, or a set of dots or cells. One with a name appears in the legend.
#[derive(Clone, Debug)]
pub struct Mark {
    pub(crate) name: String,
    pub(crate) ink: Ink,
    pub(crate) points: Vec<Point>,
    pub(crate) shape: Shape,
}

impl Mark {
    /// A line through `points`.
    pub fn line(name: &str, ink: Ink, points: impl IntoIterator<Item = impl Into<Point>>) -> Self {
        let points = points.into_iter().map(Into::into).collect();
        Self { name: name.into(), ink, points, shape: Shape::Line { band: None } }
    }

    /// A dot of `radius` pixels at each of `points`.
    pub fn dots(
        name: &str,
        ink: Ink,
        radius: f64,
        points: impl IntoIterator<Item = impl Into<Point>>,
    ) -> Self {
        Self { shape: Shape::Dots { radius }, ..Self::line(name, ink, points) }
    }

    /// Filled rectangles.
    pub fn cells(name: &str, ink: Ink, cells: impl IntoIterator<Item = Bounds>) -> Self {
        let corners = cells.into_iter().flat_map(|cell| [cell.min, cell.max]);
        Self { shape: Shape::Cells, ..Self::line(name, ink, corners) }
    }

    /// The share of `values` at or below each value.
    pub fn cdf(name: &str, series: usize, values: &[f64]) -> Self {
        let mut sorted = values.to_vec();
        sorted.sort_by(f64::total_cmp);
        let count = sorted.len();
        let stride = sorted.len().div_ceil(CDF_POINTS).max(1);
        let steps = (0..count).step_by(stride).flat_map(|first| {
            let last = (first + stride).min(count);
            [
                (sorted[first], first as f64 / count as f64),
                (sorted[last - 1], last as f64 / count as f64),
            ]
        });
        Self::line(name, Ink::Series(series), steps)
    }

    /// The outline of a rectangle.
    pub fn outline(name: &str, ink: Ink, Bounds { min, max }: Bounds) -> Self {
        Self::line(name, ink, [min, Point::new(max.x, min.y), max, Point::new(min.x, max.y), min])
    }

    /// A circle.
    pub fn circle(name: &str, ink: Ink, centre: Point, radius: f64) -> Self {
        let point = |step: i32| {
            let (sin, cos) = (f64::from(step) * 6.0).to_radians().sin_cos();
            (centre.x + radius * cos, centre.y + radius * sin)
        };
        Self::line(name, ink, (0..=60).map(point))
    }

    /// The same line inside a band, given the band's bottom and top at each point.
    pub fn banded(mut self, edges: Vec<(f64, f64)>) -> Self {
        if let Shape::Line { band, .. } = &mut self.shape {
            *band = Some(edges);
        }
        self
    }
}
