//! Tables with numbered pairs of columns, such as `mac1` and `rssi1`. Each row names its own access points.

use std::collections::{BTreeMap, HashMap};

use polars::prelude::Column;

use super::{Plan, block, headers};
use crate::{Error, Role};

/// Words for the column that names an access point, the best first.
const NAMES: [&str; 7] = ["bssid", "mac", "address", "addr", "uuid", "id", "ssid"];

impl Plan {
    pub(super) fn find_slots(&mut self) {
        let mut strengths = BTreeMap::new();
        let mut names = HashMap::new();
        for (column, header) in self.headers.iter().enumerate() {
            let number: String = header.matches(|c: char| c.is_ascii_digit()).collect();
            let header = header.to_lowercase();
            if number.is_empty() || headers::address(&header).is_some() {
                continue;
            }
            let words = || header.split(|c: char| !c.is_alphabetic());
            if words().any(|word| headers::rank(word, Role::Rssi).is_some()) {
                strengths.entry(number).or_insert(column);
            } else if let Some(rank) =
                NAMES.iter().position(|name| words().any(|word| word == *name))
            {
                let best = names.entry(number).or_insert((rank, column));
                *best = (rank, column).min(*best);
            }
        }
        let pair = |(number, &strength): (&String, &usize)| Some((strength, names.get(number)?.1));
        let slots: Option<BTreeMap<usize, usize>> = strengths.iter().map(pair).collect();
        self.slots = slots.filter(|slots| slots.len() > 1).unwrap_or_default();
    }

    /// For the column of each slot's strength, the access point of each row, which is among some `labels`.
    pub(super) fn slot_access_points(
        &mut self,
        labels: &[&(usize, Column)],
    ) -> Result<HashMap<usize, Vec<Option<u32>>>, Error> {
        let mut all = HashMap::new();
        for (&strength, named) in &self.slots {
            let Some((_, cells)) = labels.iter().find(|(column, _)| column == named) else {
                continue;
            };
            let number = |cell: Option<&str>| {
                Some(self.access_points.add(cell.filter(|name| !survey::is_absent(name))?))
            };
            all.insert(strength, block::text(cells)?.iter().map(number).collect());
        }
        Ok(all)
    }
}
