use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use survey::Label;

/// How the scans of one room were answered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RoomFigures {
    /// Its name.
    pub room: String,
    /// How many of its scans were answered.
    pub scans: usize,
    /// The share that were put in it.
    pub hit: f64,
    /// The other rooms that they were put in and how often, the commonest first.
    pub taken_for: Vec<(String, usize)>,
}

impl RoomFigures {
    /// The figures of each room in pairs of the truth and the answer, the worst first.
    pub fn of<'a>(pairs: impl IntoIterator<Item = (&'a Label, &'a Label)>) -> Vec<Self> {
        let mut counts: BTreeMap<&str, BTreeMap<&str, usize>> = BTreeMap::new();
        for (truth, answer) in pairs {
            if let Some(truth) = truth {
                *counts
                    .entry(truth)
                    .or_default()
                    .entry(answer.as_deref().unwrap_or("no room"))
                    .or_default() += 1;
            }
        }
        let figures = |(room, mut answers): (&str, BTreeMap<&str, usize>)| {
            let (scans, right) = (answers.values().sum(), answers.remove(room).unwrap_or(0));
            let mut taken_for: Vec<_> =
                answers.into_iter().map(|(other, count)| (other.to_owned(), count)).collect();
            taken_for.sort_by_key(|other| std::cmp::Reverse(other.1));
            Self { room: room.into(), scans, hit: right as f64 / scans as f64, taken_for }
        };
        let mut all: Vec<Self> = counts.into_iter().map(figures).collect();
        all.sort_by(|a, b| a.hit.total_cmp(&b.hit));
        all
    }
}
