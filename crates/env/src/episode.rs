use survey::{Point, Window};

use crate::{Action, Search, Settings};

/// How one move turned out (Eq. 4).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The IoW reached the threshold, which ends the episode.
    Found,
    /// The IoW rose, but is still below the threshold.
    Closer,
    /// The IoW did not rise, which ends the episode.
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
}

impl Step {
    /// Whether the episode ended by its own rules, so that nothing follows to bootstrap from.
    pub fn terminated(&self) -> bool {
        self.outcome != Outcome::Closer
    }
}

/// A search whose target is known.
#[derive(Clone, Debug)]
pub struct Episode {
    search: Search,
    target: Window,
}

impl Episode {
    /// Starts at `window`, with the device at `position`.
    pub fn reset(settings: &Settings, window: Window, position: Point) -> Self {
        Self { search: Search::new(window), target: Window::new(position, settings.target_radius) }
    }

    /// All that an agent may see of the episode.
    pub fn search(&self) -> &Search {
        &self.search
    }

    /// The true position.
    pub fn position(&self) -> Point {
        self.target.centre
    }

    /// The share of the window that lies in the target.
    pub fn iow(&self) -> f64 {
        self.search.window().iow(&self.target)
    }

    /// Makes a move and judges it.
    pub fn step(&mut self, settings: &Settings, action: Action) -> Step {
        let before = self.iow();
        self.search.step(settings, action);
        let after = self.iow();
        let outcome = match after {
            _ if after >= settings.threshold => Outcome::Found,
            _ if after > before => Outcome::Closer,
            _ => Outcome::Lost,
        };
        let tiny = self.search.window().radius < settings.truncate_below * self.target.radius;
        let reward = settings.reward.pay(outcome, before, after);
        Step { outcome, reward, truncated: tiny && outcome == Outcome::Closer }
    }
}
