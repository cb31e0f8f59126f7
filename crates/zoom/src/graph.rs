use std::collections::HashMap;

use env::Action;
use store::Archive;
use survey::{Bounds, Nearby, Point, Window};

use crate::places::Places;

/// Each move halves the radius, as under the paper's hard scaling. Paths then meet again, so there
/// are about as many windows as places.
const ALPHA: f64 = 0.5;
/// Enough for centimetres on a campus a hundred kilometres wide.
const DEEPEST: usize = 24;
/// The network scores no move from a window of this radius, in reaches.
const LEAF: f64 = 0.25;

/// Every window that a search can reach, down to a fraction of the distance between places.
/// Windows far from all surveyed places are left out.
#[derive(Default)]
pub(crate) struct Graph {
    /// The first is the whole site; a window comes after all that lead to it.
    pub windows: Vec<Window>,
    /// The windows that each one's moves lead to, and where each one's list ends.
    children: Vec<u32>,
    ends: Vec<u32>,
}

impl Graph {
    pub fn new(places: &Places) -> Self {
        let positions = || places.all.iter().map(|place| place.position);
        let (nearby, bounds) =
            (Nearby::new(positions()), Bounds::of(positions()).expect("there are places"));
        let is_near = |window: Window| {
            let (place, distance) = nearby.nearest(window.centre, 1)[0];
            distance <= std::f64::consts::SQRT_2 * window.radius + places.all[place].reach / 2.0
        };
        let mut graph =
            Self { windows: vec![bounds.window(places.reach / 2.0)], ..Self::default() };
        // The windows of one depth, by their centres in radii from the middle of the site.
        let mut cells = vec![(0_i64, 0_i64)];
        for depth in 0..=DEEPEST {
            let mut next = HashMap::new();
            for (x, y) in std::mem::take(&mut cells) {
                let window = graph.windows[graph.ends.len()];
                let is_leaf = depth == DEEPEST || window.radius <= LEAF * places.reach;
                let mut children = Vec::new();
                for action in Action::ALL {
                    let (child, (dx, dy)) = (action.apply(window, ALPHA), action.direction());
                    if !is_leaf && is_near(child) {
                        let cell = (2 * x + i64::from(dx), 2 * y + i64::from(dy));
                        children.push(*next.entry(cell).or_insert_with(|| {
                            cells.push(cell);
                            graph.windows.push(child);
                            graph.windows.len() as u32 - 1
                        }));
                    }
                }
                graph.link(children);
            }
        }
        graph
    }

    /// The same finest windows, each one step from the whole site.
    pub fn flattened(self) -> Self {
        let finest = self.windows[self.windows.len() - 1].radius;
        let leaves = self.windows[1..].iter().filter(|window| window.radius == finest);
        let mut flat = Self {
            windows: self.windows[..1].iter().chain(leaves).copied().collect(),
            ..Self::default()
        };
        let count = flat.windows.len() as u32;
        flat.link(1..count);
        (1..count).for_each(|_| flat.link([]));
        flat
    }

    /// Gives the next window in order its children.
    pub fn link(&mut self, children: impl IntoIterator<Item = u32>) {
        self.children.extend(children);
        self.ends.push(self.children.len() as u32);
    }

    /// The windows that one move from `window` leads to.
    pub fn children(&self, window: u32) -> &[u32] {
        let start = window.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.children[start as usize..self.ends[window as usize] as usize]
    }

    pub fn save(&self, archive: &mut Archive) {
        let windows = self
            .windows
            .iter()
            .flat_map(|window| [window.centre.x, window.centre.y, window.radius]);
        archive.put("graph.windows", &windows.collect::<Vec<_>>());
        archive.put("graph.children", &self.children);
        archive.put("graph.ends", &self.ends);
    }

    pub fn load(archive: &Archive) -> Result<Self, store::Error> {
        let numbers: Vec<f64> = archive.get("graph.windows")?;
        let window = |&[x, y, radius]: &[f64; 3]| Window::new(Point::new(x, y), radius);
        let graph = Self {
            windows: numbers.as_chunks().0.iter().map(window).collect(),
            children: archive.get("graph.children")?,
            ends: archive.get("graph.ends")?,
        };
        let count = graph.windows.len() as u32;
        // Every move leads to a later window, so every search ends.
        let leads_on = |window: u32| {
            graph.children(window).iter().all(|child| (window + 1..count).contains(child))
        };
        let sound = numbers.iter().all(|number| number.abs() < 1e14)
            && graph.ends.len() == graph.windows.len()
            && graph.ends.is_sorted()
            && graph.ends.last() == Some(&(graph.children.len() as u32))
            && (0..count).all(leads_on);
        store::Error::unless(sound, "windows").map(|()| graph)
    }
}
