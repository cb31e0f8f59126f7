//! The probability within squares, and the top-down search through them.

use env::{Action, Region};
use survey::{Bounds, Point, Window};

use crate::{Belief, Component, normal};

/// Each move halves the radius, as under the paper's hard scaling.
const ALPHA: f64 = 0.5;
/// After this many moves a window is as small as its coordinates can tell.
const MOST_MOVES: usize = 48;

/// A window of a search.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SearchWindow {
    /// The window, or the square around it if it is oblong.
    pub window: Window,
    /// Its true outline.
    pub outline: Bounds,
    /// The probability that it holds the device, on whichever level.
    pub probability: f64,
}

impl Belief {
    /// The probability that `window` holds the device, on whichever level.
    pub fn probability_in(&self, Window { centre, radius }: Window) -> f64 {
        let inside = |c: &Component| {
            let along = |offset: f64| normal::within(radius, offset, c.deviation);
            c.probability * along(centre.x - c.centre.x) * along(centre.y - c.centre.y)
        };
        self.plan.iter().map(inside).sum::<f64>().clamp(0.0, 1.0)
    }

    /// Each of `windows` with its probability.
    pub fn steps(&self, windows: impl IntoIterator<Item = impl Into<Region>>) -> Vec<SearchWindow> {
        let step = |region: Region| {
            let window = region.window();
            SearchWindow {
                window,
                outline: region.outline(),
                probability: self.probability_in(window),
            }
        };
        windows.into_iter().map(Into::into).map(step).collect()
    }

    /// Searches from `site` down to a radius of `finest`. Each window is one of the paper's five moves
    /// from the last: the likeliest of those that still hold [`Self::position`].
    ///
    /// The moves end within `finest` of the position, and the whole path is shifted by that remainder,
    /// so that the last window is centred on it.
    pub fn search(&self, site: Window, finest: f64) -> Vec<SearchWindow> {
        let goal = self.position();
        let next = |&window: &Window| {
            // Whatever the rounding, the move that comes closest counts as holding the position.
            let closest = Action::towards(window, goal);
            let others = Action::FIVE.into_iter().filter(|&action| action != closest);
            let others =
                others.map(|action| action.apply(window, ALPHA)).filter(|other| other.holds(goal));
            let likelier =
                |a, b| if self.probability_in(b) > self.probability_in(a) { b } else { a };
            (window.radius > finest).then(|| others.fold(closest.apply(window, ALPHA), likelier))
        };
        let first = Window::new(site.centre, site.radius.max(site.radius_to(goal)));
        let path: Vec<Window> = std::iter::successors(Some(first), next).take(MOST_MOVES).collect();
        let end = path[path.len() - 1].centre;
        let shifted = |Window { centre, radius }| {
            Window::new(
                Point::new(goal.x + (centre.x - end.x), goal.y + (centre.y - end.y)),
                radius,
            )
        };
        self.steps(path.into_iter().map(shifted))
    }

    /// The probability in each of `cells` × `cells` squares that tile `area` on one of
    /// [`Self::cells`], row after row from the south-west.
    pub fn heat_map(&self, level: usize, area: Window, cells: usize) -> Vec<f64> {
        let mut map = vec![0.0; cells * cells];
        let half = area.radius / cells as f64;
        for c in self.components().iter().filter(|component| component.level == level) {
            let along = |offset: f64| -> Vec<f64> {
                let middle = |cell: usize| offset - area.radius + (2 * cell + 1) as f64 * half;
                (0..cells).map(|cell| normal::within(half, middle(cell), c.deviation)).collect()
            };
            let columns = along(area.centre.x - c.centre.x);
            let rows = along(area.centre.y - c.centre.y);
            for (row, share) in map.chunks_mut(cells.max(1)).zip(rows) {
                row.iter_mut()
                    .zip(&columns)
                    .for_each(|(cell, column)| *cell += c.probability * share * column);
            }
        }
        map
    }
}
