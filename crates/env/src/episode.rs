use survey::{Point, Window};

use crate::{Action, Change, ONE_FLOOR, Region, Search, Settings};

/// How one move turned out (Eq. 4).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The IoW reached the threshold, which ends the episode.
    Found,
    /// The IoW rose, but is still below the threshold.
    Closer,
    /// The IoW did not rise, which ends the episode unless it [goes on](Settings::goes_on).
    Lost,
}

/// The result of one move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    /// How it turned out.
    pub outcome: Outcome,
    /// What it earned.
    pub reward: f32,
    /// The episode would go on, but its window is too small to be worth it.
    pub truncated: bool,
    terminated: bool,
}

impl Step {
    /// Whether the episode ended by its own rules, so that nothing follows to bootstrap from.
    pub fn terminated(&self) -> bool {
        self.terminated
    }
}

/// A search whose target is known.
#[derive(Clone, Debug)]
pub struct Episode {
    search: Search,
    target: Region,
}

impl Episode {
    /// Starts at `window`, with the device at `position`.
    pub fn reset(settings: &Settings, window: impl Into<Region>, position: Point) -> Self {
        let target = Window::new(position, settings.target_radius).into();
        Self { search: Search::new(window), target }
    }

    /// The same, with the device on the floor of this number. The lowest is 0.
    pub fn on_floor(mut self, floor: usize) -> Self {
        self.target.centre[2] = floor as f64;
        self
    }

    /// All that an agent may see of the episode.
    pub fn search(&self) -> &Search {
        &self.search
    }

    /// The true position.
    pub fn position(&self) -> Point {
        self.target.window().centre
    }

    /// The share of the window that lies in the target.
    pub fn iow(&self) -> f64 {
        self.search.region().iow(&self.target)
    }

    /// Makes a move and judges it.
    pub fn step(&mut self, settings: &Settings, action: Action) -> Step {
        let before = self.search.region();
        self.search.step(settings, action);
        let change = Change { before, after: self.search.region(), target: self.target };
        let outcome = match self.iow() {
            iow if iow >= settings.threshold && change.after.radii[2] <= ONE_FLOOR => {
                Outcome::Found
            }
            iow if iow > before.iow(&self.target) => Outcome::Closer,
            _ => Outcome::Lost,
        };
        let is_needed = |&action: &Action| self.search.needs(action, settings.target_radius);
        let terminated = match outcome {
            Outcome::Found => true,
            Outcome::Closer => false,
            // A move that shrinks only what is small enough could be made for ever.
            Outcome::Lost if settings.goes_on => {
                !Search::new(before).needs(action, settings.target_radius)
                    || !settings.moves.actions().iter().any(is_needed)
            }
            Outcome::Lost => true,
        };
        let tiny = self.search.window().radius < settings.truncate_below * settings.target_radius;
        let truncated = tiny && change.after.radii[2] <= ONE_FLOOR && !terminated;
        Step { outcome, reward: settings.reward.pay(outcome, &change), truncated, terminated }
    }
}
