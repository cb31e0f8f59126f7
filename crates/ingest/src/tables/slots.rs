//! Tables with numbered pairs of columns, such as `mac1` and `rssi1`. Each row names its own access points.

use std::collections::{BTreeMap, HashMap, HashSet};

use polars::prelude::Column;

use super::{Plan, block, headers, statistics};
use crate::{Error, Options, Role};

/// Words for the column that names an access point, the best first.
const NAMES: [&str; 5] = ["bssid", "mac", "address", "addr", "ssid"];

impl Plan {
    /// Finds none if the headers name the access points, or if the `first_rows` do not name several each.
    pub(super) fn find_slots(&mut self, first_rows: &[Vec<String>], options: &Options) {
        let is_reading = |header: &String| {
            let is_chosen = |aps: &glob::Pattern| aps.matches_with(header, headers::ANY_CASE);
            options.aps.as_ref().is_some_and(is_chosen) || headers::address(header).is_some()
        };
        let has_names =
            |header: &String| NAMES.iter().any(|name| header.to_lowercase().contains(name));
        if self.headers.iter().any(is_reading) || !self.headers.iter().any(has_names) {
            return;
        }
        // The two headers of a slot differ in one word.
        let mut strengths = BTreeMap::new();
        let mut names = HashMap::new();
        for (column, header) in
            statistics::one_for_each(&self.headers, (0..self.headers.len()).collect())
        {
            let header = header.to_lowercase();
            let number: String = header.matches(|c: char| c.is_ascii_digit()).collect();
            let is_strength = |word: &&str| headers::rank(word, Role::Rssi).is_some();
            let words = header.split(|c: char| !c.is_alphabetic());
            let (kind, rest): (Vec<&str>, Vec<&str>) =
                words.partition(|word| is_strength(word) || NAMES.contains(word));
            let slot = (rest.concat(), number);
            if kind.iter().any(is_strength) && !slot.1.is_empty() {
                strengths.entry(slot).or_insert(column);
            } else if let Some(rank) = NAMES.iter().position(|name| kind.contains(name)) {
                let best = names.entry(slot).or_insert((rank, column));
                *best = (rank, column).min(*best);
            }
        }
        let pair = |(slot, &strength): (_, &usize)| Some((strength, names.get(slot)?.1));
        let slots: BTreeMap<usize, usize> =
            strengths.iter().map(pair).collect::<Option<_>>().unwrap_or_default();
        let names_each_once = |row: &&Vec<String>| {
            let mut seen = HashSet::new();
            let is_heard = |cell: &String| cell.starts_with('-') && !survey::is_absent(cell);
            let mut heard = slots.iter().filter(|&(&strength, _)| is_heard(&row[strength]));
            heard.all(|(_, &name)| !row[name].is_empty() && seen.insert(&row[name]))
        };
        if slots.len() > 1
            && 2 * first_rows.iter().filter(names_each_once).count() >= first_rows.len()
        {
            self.slots = slots;
        }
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
