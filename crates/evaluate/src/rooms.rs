use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};
use survey::{Cell, Label, Level};

/// How the scans of one room were answered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RoomFigures {
    /// Its name.
    pub room: String,
    /// How many scans it has.
    pub scans: usize,
    /// The share that were put in it.
    pub hit: f64,
    /// The other rooms that they were put in and how often, the commonest first.
    pub taken_for: Vec<(String, usize)>,
}

/// What rooms are called. Those that share a name with one on another floor are told apart by their floors.
pub struct RoomNames<'a>(HashMap<&'a Label, HashSet<&'a Level>>);

impl<'a> RoomNames<'a> {
    /// The names among `rooms`.
    pub fn among(rooms: impl IntoIterator<Item = &'a Cell>) -> Self {
        let mut levels: HashMap<_, HashSet<_>> = HashMap::new();
        for Cell { level, room } in rooms {
            levels.entry(room).or_default().insert(level);
        }
        Self(levels)
    }

    /// The name of one of them, if it has any.
    pub fn of(&self, Cell { level, room }: &Cell) -> Option<String> {
        let name = room.as_deref()?;
        let is_shared = self.0.get(room).is_some_and(|levels| levels.len() > 1);
        Some(if is_shared { format!("{name} ({level})") } else { name.into() })
    }
}

impl RoomFigures {
    /// The figures of each room in `pairs` of the truth and the answer, the worst first.
    pub fn of(pairs: &[[Cell; 2]]) -> Vec<Self> {
        let names = RoomNames::among(pairs.as_flattened());
        let mut counts: BTreeMap<String, BTreeMap<String, usize>> = BTreeMap::new();
        for [truth, answer] in pairs {
            if let Some(truth) = names.of(truth) {
                let answer = names.of(answer).unwrap_or("no room".into());
                *counts.entry(truth).or_default().entry(answer).or_default() += 1;
            }
        }
        let figures = |(room, mut answers): (String, BTreeMap<String, usize>)| {
            let scans = answers.values().sum();
            let right = answers.remove(&room).unwrap_or(0);
            let mut taken_for = Vec::from_iter(answers);
            taken_for.sort_by_key(|other| std::cmp::Reverse(other.1));
            Self { room, scans, hit: right as f64 / scans as f64, taken_for }
        };
        let mut all: Vec<Self> = counts.into_iter().map(figures).collect();
        all.sort_by(|a, b| a.hit.total_cmp(&b.hit));
        all
    }
}
