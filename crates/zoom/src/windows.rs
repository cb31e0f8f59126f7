//! The windows that a search can reach.

use std::collections::HashMap;

use augment::Places;
use env::Action;
use runtime::zoom::Graph;
use survey::{Bounds, Nearby, Window};

/// Each move halves the radius, as under the paper's hard scaling. Paths then meet again, so there
/// are about as many windows as places.
const ALPHA: f64 = 0.5;
/// Enough for centimetres on a campus a hundred kilometres wide.
const DEEPEST: usize = 24;
/// The network scores no move from a window of this radius, in units of the allowed error.
const LEAF: f64 = 0.5;

/// The windows from the whole site down. Those far from all `places` are left out.
pub(crate) fn top_down(places: &Places) -> Graph {
    let positions = || places.all.iter().map(|place| place.position);
    let nearby = Nearby::new(positions());
    let is_near = |window: Window| {
        let (place, distance) = nearby.nearest(window.centre, 1)[0];
        distance <= std::f64::consts::SQRT_2 * window.radius + places.all[place].reach / 2.0
    };
    let site = Bounds::of(positions()).expect("there are places").window(places.finest);
    let mut graph = Graph::of(vec![site]);
    // The windows of one depth, by their centres in radii from the middle of the site.
    let mut centres = vec![(0_i64, 0_i64)];
    for depth in 0..=DEEPEST {
        let first = graph.windows.len() - centres.len();
        let mut next = HashMap::new();
        for (number, (x, y)) in (first..).zip(std::mem::take(&mut centres)) {
            let window = graph.windows[number];
            let is_leaf = depth == DEEPEST || window.radius <= LEAF * places.finest;
            let mut children = Vec::new();
            for action in Action::FIVE {
                let child = action.apply(window, ALPHA);
                if !is_leaf && is_near(child) {
                    let [dx, dy, _] = action.0.map(|shift| (shift.unwrap_or(0.0) / ALPHA) as i64);
                    let centre = (2 * x + dx, 2 * y + dy);
                    children.push(*next.entry(centre).or_insert_with(|| {
                        centres.push(centre);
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

/// The finest windows of a `graph`, each one step from the whole site.
pub(crate) fn flattened(Graph { windows, .. }: Graph) -> Graph {
    let finest = windows[windows.len() - 1].radius;
    let leaves = windows[1..].iter().filter(|window| window.radius == finest);
    let mut flat = Graph::of(windows[..1].iter().chain(leaves).copied().collect());
    let count = flat.windows.len() as u32;
    flat.link(1..count);
    (1..count).for_each(|_| flat.link([]));
    flat
}
