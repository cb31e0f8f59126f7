//! What the network sees. Training, searching and Python's environment all take their state, and its width, from
//! [`State::of`].

use env::Search;
use kernels::Entry;

use super::{Observer, Senses};

/// The values of a state that are not zero, and how many it has in all.
pub(super) struct State {
    pub entries: Vec<Entry>,
    pub width: u32,
}

impl State {
    /// It must be equally wide for every scan and every search.
    pub fn of(observer: &Observer, rssi: Vec<Entry>, senses: &Senses, search: &Search) -> Self {
        let rules = &observer.rules;
        let site = observer.site;
        let window = search.region();
        let mut state = Self { entries: rssi, width: observer.rssi_width() as u32 };

        // The window, relative to the site. A square's second radius would say nothing.
        let centre = |axis: usize| (window.centre[axis] - site.centre[axis]) / site.radii[axis];
        let radius = |axis: usize| window.radii[axis] / site.radii[axis];
        state.push([centre(0), centre(1), radius(0)]);
        if !rules.env.moves.keep_squares() {
            state.push([radius(1)]);
        }
        if rules.env.moves.find_floors() {
            state.push([centre(2), radius(2)]);
        }

        // The recent actions, the latest first.
        let actions = rules.env.moves.actions();
        let mut recent = search.actions().iter().rev();
        for _ in 0..rules.env.history {
            let made = recent.next().and_then(|made| actions.iter().position(|a| a == made));
            state.push_one_hot(made, actions.len());
        }

        // Where neighbours put the scan, seen from the window. asinh keeps far ones from drowning the rest.
        for number in 0..rules.hints.len() {
            let along = |axis: usize, at: f64| (at - window.centre[axis]) / window.radii[axis];
            state.push(senses.hints.get(number).map_or([0.0; 3], |hint| {
                let [x, y] = [along(0, hint.position.x), along(1, hint.position.y)];
                [x.asinh(), y.asinh(), hint.remoteness.ln()]
            }));
        }
        state
    }

    fn push<const COUNT: usize>(&mut self, values: [f64; COUNT]) {
        self.entries.extend((self.width..).zip(values.map(|value| value as f32)));
        self.width += COUNT as u32;
    }

    /// So many values, of which the one with this `number` is 1.
    fn push_one_hot(&mut self, number: Option<usize>, count: usize) {
        self.entries.extend(number.map(|number| (self.width + number as u32, 1.0)));
        self.width += count as u32;
    }
}
