use std::collections::HashMap;

use env::Action;
use store::Archive;
use survey::{Bounds, Nearby, Point, Window};

use crate::site::Site;

/// Each move halves the radius, as under the paper's hard scaling. Paths then meet again, so there
/// are about as many windows as places.
pub(crate) const ALPHA: f64 = 0.5;
/// Enough for centimetres on a campus a hundred kilometres wide.
const DEEPEST: usize = 24;
/// The network scores no move from a window of this radius, in reaches.
const LEAF: f64 = 0.25;
const NONE: u32 = u32::MAX;

/// Every window that a search can reach, down to a fraction of the distance between places.
/// Windows far from all surveyed places are left out.
pub(crate) struct Tree {
    /// The first is the whole site; a window comes after all that lead to it.
    pub windows: Vec<Window>,
    /// The window that each action leads to.
    moves: Vec<[u32; Action::ALL.len()]>,
}

impl Tree {
    pub fn new(site: &Site) -> Self {
        let positions = || site.spots.iter().map(|spot| spot.position);
        let (nearby, bounds) =
            (Nearby::new(positions()), Bounds::of(positions()).expect("a site has places"));
        let mut tree = Self { windows: vec![bounds.window(site.reach / 2.0)], moves: Vec::new() };
        // The windows of one depth, by their centres in radii from the middle of the site.
        let mut cells = vec![(0_i64, 0_i64)];
        for depth in 0..=DEEPEST {
            let mut next = HashMap::new();
            for (x, y) in std::mem::take(&mut cells) {
                let window = tree.windows[tree.moves.len()];
                let moves = Action::ALL.map(|action| {
                    let (child, (dx, dy)) = (action.apply(window, ALPHA), action.direction());
                    let (spot, distance) = nearby.nearest(child.centre, 1)[0];
                    let near = distance
                        <= std::f64::consts::SQRT_2 * child.radius + site.spots[spot].reach / 2.0;
                    if depth == DEEPEST || window.radius <= LEAF * site.reach || !near {
                        return NONE;
                    }
                    let cell = (2 * x + i64::from(dx), 2 * y + i64::from(dy));
                    *next.entry(cell).or_insert_with(|| {
                        cells.push(cell);
                        tree.windows.push(child);
                        tree.windows.len() as u32 - 1
                    })
                });
                tree.moves.push(moves);
            }
        }
        tree
    }

    /// The windows that one move from `window` leads to.
    pub fn children(&self, window: u32) -> impl Iterator<Item = u32> + Clone {
        self.moves[window as usize].into_iter().filter(|&child| child != NONE)
    }

    pub fn save(&self, archive: &mut Archive) {
        let Window { centre, radius } = self.windows[0];
        archive.put("tree.root", &[centre.x, centre.y, radius]);
        archive.put("tree.moves", self.moves.as_flattened());
    }

    pub fn load(archive: &Archive) -> Result<Self, store::Error> {
        let root: Vec<f64> = archive.get("tree.root")?;
        let moves = archive.get::<u32>("tree.moves")?.as_chunks().0.to_vec();
        let sound = root.len() == 3
            && root.iter().all(|value| value.abs() < 1e13)
            && root[2] > 0.0
            && !moves.is_empty();
        store::Error::unless(sound, "windows")?;
        let mut tree = Self {
            windows: vec![Window::new(Point::new(root[0], root[1]), root[2]); moves.len()],
            moves,
        };
        for parent in 0..tree.moves.len() {
            for (action, child) in
                Action::ALL.into_iter().zip(tree.moves[parent]).filter(|&(_, child)| child != NONE)
            {
                let window = action.apply(tree.windows[parent], ALPHA);
                let in_order = (parent + 1..tree.moves.len()).contains(&(child as usize));
                store::Error::unless(
                    in_order && window.radius >= root[2] * ALPHA.powi(DEEPEST as i32),
                    "windows",
                )?;
                // The first path to a window placed it; another may round differently.
                if tree.windows[child as usize].radius == root[2] {
                    tree.windows[child as usize] = window;
                }
            }
        }
        Ok(tree)
    }
}
