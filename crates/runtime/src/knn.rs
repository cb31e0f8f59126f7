//! The method `knn`: the nearest surveyed scans vote on the cell, and their positions are the evidence.

use belief::{Estimate, Evidence};
use survey::{Scan, Survey};

use crate::Error;

/// Of two cells with equal votes, this much makes the nearest neighbour's win.
const TIE_BREAK: f64 = 1e-9;
/// A room counts for at most this many times the scans of the smallest.
const MOST_WEIGHT: usize = 4;

/// What the scans of each room count for together, given how many each has. How long someone stood there
/// says nothing about where a device will be, so no room counts for more than the median room does. But a
/// handful of scans must not stand for as much as hundreds.
pub fn cell_weights(sizes: &[usize]) -> Vec<f64> {
    let mut sorted: Vec<usize> = sizes.iter().copied().filter(|&size| size > 0).collect();
    sorted.sort_unstable();
    let most = |fewest: &usize| sorted[(sorted.len() - 1) / 2].min(MOST_WEIGHT * fewest);
    let most = sorted.first().map_or(0, most);
    sizes.iter().map(|&size| size.min(most) as f64).collect()
}

/// The surveyed scans, indexed.
pub struct Knn {
    pub(crate) settings: knn_init::Settings,
    model: knn_init::Model,
    has_positions: bool,
    cell_of_row: Vec<usize>,
    /// What one row of each cell counts for.
    votes: Vec<f64>,
}

impl Knn {
    /// Indexes a `survey`.
    pub fn new(settings: knn_init::Settings, survey: &Survey) -> Result<Self, Error> {
        let (cells, cell_of_row) = survey.cells();
        let has_positions = survey.has_positions();
        let mut sizes = vec![0; cells.len()];
        cell_of_row.iter().for_each(|&cell| sizes[cell] += 1);
        // A floor with more scans is a larger floor, and a room with more is not.
        let vote =
            |(weight, &size): (f64, &usize)| if has_positions { 1.0 } else { weight / size as f64 };
        let votes = cell_weights(&sizes).into_iter().zip(&sizes).map(vote).collect();
        Ok(Self {
            settings,
            model: settings.fit_survey(survey)?,
            has_positions,
            cell_of_row,
            votes,
        })
    }

    pub(crate) fn cells(&self) -> usize {
        self.votes.len()
    }

    /// The evidence, and the nearest scan. `None` if `scan` heard no known access point.
    pub(crate) fn evidence(&self, scan: &Scan) -> Result<Option<(Evidence, Scan)>, Error> {
        let Some(neighbours) = self.model.neighbours(scan)? else { return Ok(None) };
        let nearest = neighbours.as_slice()[0].row;
        let mut cells = vec![0.0; self.cells()];
        let mut points = Vec::new();
        for (neighbour, weight) in neighbours.weighted() {
            let cell = self.cell_of_row[neighbour.row];
            cells[cell] += weight * self.votes[cell];
            points.extend(self.has_positions.then_some((neighbour.position, weight)));
        }
        let total: f64 = cells.iter().sum();
        cells.iter_mut().for_each(|share| *share /= total);
        cells[self.cell_of_row[nearest]] += TIE_BREAK;
        Ok(Some((Evidence { points, cells, estimate: Estimate::Mean }, self.model.row(nearest))))
    }
}
