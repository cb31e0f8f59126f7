use survey::Window;

use crate::{Action, Settings};

/// A window and the moves that led to it. It has no access to the answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Search {
    window: Window,
    actions: Vec<Action>,
}

impl Search {
    /// A search that starts at `window`.
    pub fn new(window: Window) -> Self {
        Self { window, actions: Vec::new() }
    }

    /// The current window.
    pub fn window(&self) -> Window {
        self.window
    }

    /// How many moves were made.
    pub fn steps(&self) -> usize {
        self.actions.len()
    }

    /// Makes a move.
    pub fn step(&mut self, settings: &Settings, action: Action) {
        self.window = action.apply(self.window, settings.scaling.alpha(self.steps()));
        self.actions.push(action);
    }

    /// The search's part of the state, as indices and values with the history's zeros left out:
    /// the window relative to the `site`, then the recent actions one-hot, the latest first.
    pub fn observe(&self, settings: &Settings, site: Window) -> impl Iterator<Item = (usize, f32)> {
        let Window { centre, radius } = self.window;
        let window = [centre.x - site.centre.x, centre.y - site.centre.y, radius];
        let recent = self.actions.iter().rev().take(settings.history).enumerate();
        let history =
            recent.map(|(age, &action)| (3 + age * Action::ALL.len() + action as usize, 1.0));
        window.map(|value| (value / site.radius) as f32).into_iter().enumerate().chain(history)
    }
}
