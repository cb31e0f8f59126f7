use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use survey::random::Random;

use crate::Entry;

/// One step of experience.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transition {
    /// What the agent saw.
    pub state: Vec<Entry>,
    /// What it did.
    pub action: usize,
    /// What it earned.
    pub reward: f32,
    /// What it saw next, or `None` if the episode ended.
    pub next: Option<Vec<Entry>>,
}

/// The most recent transitions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Replay {
    capacity: usize,
    transitions: VecDeque<Transition>,
}

impl Replay {
    /// An empty memory for `capacity` transitions.
    pub(crate) fn new(capacity: usize) -> Self {
        Self { capacity, transitions: VecDeque::new() }
    }

    /// Adds a transition, and forgets the oldest if the memory is full.
    pub(crate) fn push(&mut self, transition: Transition) {
        self.transitions.push_back(transition);
        if self.transitions.len() > self.capacity {
            self.transitions.pop_front();
        }
    }

    /// The transitions, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = &Transition> {
        self.transitions.iter()
    }

    /// `count` different transitions, once there are that many.
    pub(crate) fn sample(&self, count: usize, random: &mut Random) -> Option<Vec<&Transition>> {
        let len = self.transitions.len();
        let draw = || {
            rand::seq::index::sample(random, len, count)
                .iter()
                .map(|i| &self.transitions[i])
                .collect()
        };
        (count <= len).then(draw)
    }
}
