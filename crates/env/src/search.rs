use survey::Window;

use crate::{Action, ONE_FLOOR, Region, Settings};

/// A window and the moves that led to it. It has no access to the answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Search {
    start: Region,
    region: Region,
    actions: Vec<Action>,
}

impl Search {
    /// A search from the window `start`.
    pub fn new(start: impl Into<Region>) -> Self {
        let start = start.into();
        Self { start, region: start, actions: Vec::new() }
    }

    /// The current window.
    pub fn region(&self) -> Region {
        self.region
    }

    /// The square around that.
    pub fn window(&self) -> Window {
        self.region.window()
    }

    /// The moves that were made, the first first.
    pub fn actions(&self) -> &[Action] {
        &self.actions
    }

    /// How many there are.
    pub fn steps(&self) -> usize {
        self.actions.len()
    }

    /// Makes a move.
    pub fn step(&mut self, settings: &Settings, action: Action) {
        self.region = action.shrink(self.region, settings.scaling.alpha(self.steps()));
        self.actions.push(action);
    }

    /// Whether `action` would shrink a radius that is still above `resolution`, or a height of several floors.
    /// A search for that resolution is over when no action would.
    pub fn needs(&self, action: Action, resolution: f64) -> bool {
        let enough = [resolution, resolution, ONE_FLOOR];
        (0..3).any(|axis| action.0[axis].is_some() && self.region.radii[axis] > enough[axis])
    }

    /// Every window from the first to the current one.
    pub fn path(&self, settings: &Settings) -> Vec<Region> {
        let mut path = vec![self.start];
        for (steps, action) in self.actions.iter().enumerate() {
            path.push(action.shrink(path[steps], settings.scaling.alpha(steps)));
        }
        path
    }
}
