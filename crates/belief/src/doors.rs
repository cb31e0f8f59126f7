//! Which rooms lead to which.

use serde::{Deserialize, Serialize};

/// The doors that a survey was walked through.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Doors {
    /// For each room, a bit for each room that it has a door to.
    open: [u32; Self::MOST_ROOMS],
    /// How likely a change between two other rooms is, beside one through a door.
    leak: f64,
}

impl Doors {
    /// A building with more rooms goes without.
    pub const MOST_ROOMS: usize = 32;

    /// Those that some `changes` among so many `rooms` went through, in either direction.
    pub fn walked(changes: &[[usize; 2]], rooms: usize) -> Option<Self> {
        if !(3..=Self::MOST_ROOMS).contains(&rooms) {
            return None;
        }
        let mut open = [0; Self::MOST_ROOMS];
        let mut counts = std::collections::HashMap::<_, usize>::new();
        for &[from, to] in changes {
            open[from] |= 1 << to;
            open[to] |= 1 << from;
            *counts.entry((from.min(to), from.max(to))).or_default() += 1;
        }
        // The doors that were used once tell how often an unknown one will be (Good and Turing).
        let once = counts.values().filter(|&&count| count == 1).count();
        let unknown = (once + 1) as f64 / (changes.len() + 1) as f64;
        let walls = rooms * (rooms - 1) / 2 - counts.len();
        let leak = unknown * counts.len() as f64 / walls as f64;
        (leak > 0.0 && leak < 1.0).then_some(Self { open, leak })
    }

    pub(crate) fn is_sound(&self) -> bool {
        let has = |from: usize, to: usize| self.open[from] >> to & 1 == 1;
        let rooms = 0..Self::MOST_ROOMS;
        (1e-12..=1.0).contains(&self.leak)
            && rooms.clone().all(|a| rooms.clone().all(|b| has(a, b) == has(b, a)))
    }

    /// `shares` after up to a `leaving` part of each has gone on. As much goes from one room to another as back, so the
    /// same step serves backwards in time.
    pub(crate) fn spread(&self, shares: &[f64], leaving: f64) -> Vec<f64> {
        // Given long enough, a device passes several doors.
        let leak = self.leak.max(leaving * leaving);
        let weight = |from: usize, to: usize| {
            let is_open = self
                .open
                .get(from)
                .and_then(|open| open.checked_shr(to as u32))
                .is_some_and(|bits| bits & 1 == 1);
            if is_open { 1.0 } else { leak }
        };
        let rooms = 0..shares.len();
        let busiest = rooms
            .clone()
            .map(|from| rooms.clone().map(|to| weight(from, to)).sum())
            .fold(0.0, f64::max);
        let gain = |room: usize| {
            rooms
                .clone()
                .map(|other| weight(room, other) * (shares[other] - shares[room]))
                .sum::<f64>()
        };
        rooms.clone().map(|room| shares[room] + leaving * gain(room) / busiest).collect()
    }
}
