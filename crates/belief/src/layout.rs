//! From what a method found to a belief in which the floor and the position agree.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use survey::{Bounds, Cell, Level, Point, Survey, Window, quantile, usual_gap};

use crate::room_map::RoomMap;
use crate::{Belief, Component, Estimate, SearchWindow};

/// A floor reaches beyond its surveyed places by this share of its longer side.
const MARGIN: f64 = 0.1;
/// A search ends at a window this much smaller than the usual gap between places.
const FINEST: f64 = 0.01;
/// Floors that are less likely than this are left out of a belief.
const NEGLIGIBLE: f64 = 1e-4;

/// What a method found for one scan. Floors that lie above each other sound alike, so a method
/// weighs points and cells apart, and each floor learns from the others.
#[derive(Clone, Debug, PartialEq)]
pub struct Evidence {
    /// Points seen from above, with their weights.
    pub points: Vec<(Point, f64)>,
    /// The probability of each of the layout's cells.
    pub cells: Vec<f64>,
    /// Which point stands for them.
    pub estimate: Estimate,
}

/// The rectangle around a floor's places, and how far the floor reaches beyond it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Footprint {
    bounds: Bounds,
    margin: f64,
}

/// A site's cells, and where each of them lies.
#[derive(Serialize, Deserialize)]
pub struct Layout {
    cells: Arc<[Cell]>,
    /// A cell without positions has none.
    footprints: Vec<Option<Footprint>>,
    /// The rooms of the cells that have positions, if any are named.
    room_map: Option<RoomMap>,
    /// The first window of a search.
    site: Window,
    gap: f64,
}

impl Layout {
    /// The layout of a survey, unless it is empty.
    pub fn of(survey: &Survey) -> Option<Self> {
        let mut points: HashMap<Level, Vec<Point>> = HashMap::new();
        for place in survey.places() {
            if let Some(point) = survey.records[place.records[0]].point() {
                points.entry(place.level).or_default().push(point);
            }
        }
        let gap = quantile(points.values().filter_map(|floor| usual_gap(floor)), 0.5)
            .filter(|&gap| gap > 0.0)
            .unwrap_or(1.0);
        let footprint = |cell: &Cell| {
            let bounds = Bounds::of(points.get(&cell.level)?.iter().copied())?;
            Some(Footprint { bounds, margin: gap + MARGIN * bounds.width().max(bounds.height()) })
        };
        let (cells, _) = survey.cells();
        Some(Self {
            site: survey.bounds()?.window(gap),
            footprints: cells.iter().map(footprint).collect(),
            cells: cells.into(),
            room_map: RoomMap::of(survey),
            gap,
        })
    }

    /// The cells, in the order in which evidence and beliefs number them.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// Whether its cells have positions.
    pub fn has_positions(&self) -> bool {
        self.footprints.iter().any(Option::is_some)
    }

    /// The rooms, in the order in which [`Self::room_probabilities`] numbers them.
    pub fn rooms(&self) -> &[Cell] {
        match &self.room_map {
            Some(map) => map.rooms(),
            None if self.has_positions() => &[],
            None => &self.cells,
        }
    }

    /// The number and the probability of each room that has any. Where rooms are parts of floors, the
    /// belief's deviations are first multiplied by `narrowing`.
    pub fn room_probabilities(&self, belief: &Belief, narrowing: f64) -> Vec<(usize, f64)> {
        if let Some(map) = &self.room_map {
            return map.probabilities(belief, narrowing);
        }
        // A copy that was trained without some scans may number its cells in another way.
        let number = |(index, cell): (usize, &Cell)| match self.rooms().get(index) {
            Some(room) if room == cell => Some(index),
            _ => self.rooms().iter().position(|room| room == cell),
        };
        let numbers = belief.cells().iter().enumerate().map(number);
        numbers.zip(belief.shares()).filter_map(|(number, &share)| Some((number?, share))).collect()
    }

    /// The usual distance from a place to the nearest other.
    pub fn gap(&self) -> f64 {
        self.gap
    }

    /// Whether a layout that was read from a file can be used.
    pub fn is_sound(&self) -> bool {
        let Window { centre, radius } = self.site;
        let is_area = |Footprint { bounds, margin }: &Footprint| {
            bounds.width() >= 0.0 && bounds.height() >= 0.0 && *margin >= 0.0
        };
        let lengths = [centre.x.abs(), centre.y.abs(), radius, self.gap];
        self.cells.len() == self.footprints.len()
            && self.footprints.iter().flatten().all(is_area)
            && lengths.iter().all(|length| (0.0..1e14).contains(length))
    }

    /// For each cell, whether `point` may be in it: whether it lies about as near to that floor as
    /// to any. Where floors have origins of their own, a point is on one of them only.
    pub fn admits(&self, point: Point) -> impl Iterator<Item = bool> {
        let distances = self.footprints.iter().flatten().map(|floor| floor.bounds.distance(point));
        let nearest = distances.fold(f64::INFINITY, f64::min);
        let is_near =
            move |floor: Footprint| floor.bounds.distance(point) <= nearest + floor.margin;
        self.footprints.iter().map(move |floor| floor.is_some_and(is_near))
    }

    /// The probability that `evidence` gives each cell, or `None` for a floor that admits none of its points.
    pub fn possible_cells(&self, evidence: &Evidence) -> Vec<Option<f64>> {
        self.possible(evidence, &self.admitted(evidence).1)
    }

    /// Shares each floor's probability among the points that it admits. `calibrate` turns the
    /// probability that the method gave a cell into its weight.
    pub fn belief(&self, evidence: &Evidence, calibrate: impl Fn(f64) -> f64) -> Option<Belief> {
        let (admitted, weights) = self.admitted(evidence);
        let possible = self.possible(evidence, &weights).into_iter();
        let shares = possible.map(|share| share.map_or(0.0, &calibrate)).collect();
        let parts =
            admitted.into_iter().map(|(cell, at, weight)| (cell, at, weight / weights[cell]));
        self.share_out(shares, parts, evidence.estimate)
    }

    /// The belief that the device is in each cell with its share, and at `centre` in those with positions.
    pub fn belief_at(&self, centre: Point, shares: &[f64]) -> Option<Belief> {
        let floors = (0..self.cells.len()).filter(|&cell| self.footprints[cell].is_some());
        self.share_out(shares.into(), floors.map(|cell| (cell, centre, 1.0)), Estimate::Mean)
    }

    /// [`Belief::search`] from the whole site down to a window far smaller than any error. A belief
    /// without a position has no search.
    pub fn search(&self, belief: &Belief) -> Vec<SearchWindow> {
        belief.point().map_or(Vec::new(), |_| belief.search(self.site, FINEST * self.gap))
    }

    /// `parts` are points, each with its floor and its part of that floor's share.
    fn share_out(
        &self,
        mut shares: Vec<f64>,
        parts: impl Iterator<Item = (usize, Point, f64)>,
        estimate: Estimate,
    ) -> Option<Belief> {
        (shares.len() == self.cells.len()).then_some(())?;
        let least = NEGLIGIBLE * shares.iter().copied().fold(0.0, f64::max);
        let component = |(level, centre, part): (usize, Point, f64)| Component {
            level,
            centre,
            deviation: 0.0,
            probability: shares[level] * part,
        };
        let components = parts.filter(|&(cell, ..)| shares[cell] > least).map(component).collect();
        for (share, footprint) in shares.iter_mut().zip(&self.footprints) {
            if footprint.is_some() {
                *share = 0.0;
            }
        }
        Belief::over(self.cells.clone(), shares, components, estimate)
    }

    fn possible(&self, evidence: &Evidence, weights: &[f64]) -> Vec<Option<f64>> {
        let cells = evidence.cells.iter().zip(weights).zip(&self.footprints);
        cells
            .map(|((&share, &weight), floor)| (weight > 0.0 || floor.is_none()).then_some(share))
            .collect()
    }

    /// Each point in each cell that admits it, and the weight that each cell admits.
    fn admitted(&self, evidence: &Evidence) -> (Vec<(usize, Point, f64)>, Vec<f64>) {
        let mut admitted = Vec::new();
        let mut weights = vec![0.0; self.cells.len()];
        for &(point, weight) in &evidence.points {
            for (cell, _) in self.admits(point).enumerate().filter(|&(_, admits)| admits) {
                admitted.push((cell, point, weight));
                weights[cell] += weight;
            }
        }
        (admitted, weights)
    }
}
