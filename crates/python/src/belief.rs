use pyo3::prelude::*;
use survey::{Point, Window};

/// A level's building and floor, and its probability.
type Level = (Option<String>, Option<String>, f64);

/// One scan's probability over levels and points.
#[pyclass(frozen)]
pub struct Belief(pub locator::Belief);

#[pymethods]
impl Belief {
    fn levels(&self) -> Vec<Level> {
        let level = |(cell, &probability): (&survey::Cell, &f64)| {
            let [building, floor] = cell.level.clone().into();
            (building, floor, probability)
        };
        self.0.cells().iter().zip(self.0.shares()).map(level).collect()
    }

    /// The level, x, y, deviation and probability of each Gaussian.
    fn components(&self) -> Vec<(usize, f64, f64, f64, f64)> {
        self.0
            .components()
            .iter()
            .map(|c| (c.level, c.centre.x, c.centre.y, c.deviation, c.probability))
            .collect()
    }

    fn position(&self) -> (f64, f64) {
        (self.0.position().x, self.0.position().y)
    }

    fn radius(&self, coverage: f64) -> PyResult<f64> {
        locator::Query { coverage, resolution: None }.validate().map_err(crate::errors::value)?;
        Ok(self.0.radius(self.0.position(), coverage))
    }

    fn probability_in(&self, x: f64, y: f64, radius: f64) -> f64 {
        self.0.probability_in(Window::new(Point::new(x, y), radius))
    }

    fn heat_map(&self, level: usize, area: (f64, f64, f64), cells: usize) -> PyResult<Vec<f64>> {
        let (x, y, radius) = area;
        survey::setting::within("cells", cells, 1..=4096).map_err(crate::errors::value)?;
        Ok(self.0.heat_map(level, Window::new(Point::new(x, y), radius), cells))
    }
}
