//! Which columns of a wide table hold readings, and of which access points.

use std::collections::BTreeMap;

use survey::Recording;

use super::headers::{self, Hint};
use super::{Plan, statistics};
use crate::error::{listed, quoted};
use crate::{Error, Options};

impl Plan {
    pub(super) fn find_readings(&mut self, options: &Options) -> Result<(), Error> {
        let free = (0..self.headers.len())
            .filter(|&column| self.is_free(column) && !self.headers[column].is_empty());
        if let Some(pattern) = &options.aps {
            let columns: Vec<_> = free
                .filter(|&column| pattern.matches_with(&self.headers[column], headers::ANY_CASE))
                .collect();
            if columns.is_empty() {
                return Err(Error::new(
                    format!("the pattern {} matches no header", quoted(pattern.as_str())),
                    format!(
                        "It is one pattern; '*' takes every column without a role.\nThe columns are {}.",
                        listed(&self.headers)
                    ),
                ));
            }
            let columns = statistics::one_for_each(&self.headers, columns);
            return self.take_readings(columns.into_iter().map(|(column, _)| column).collect());
        }
        let mut sure = Vec::new();
        let mut named = Vec::new();
        let mut families = BTreeMap::<_, Vec<_>>::new();
        for (column, name) in statistics::one_for_each(&self.headers, free.collect()) {
            match headers::hint(&name) {
                Some(Hint::Sure) => sure.push(column),
                Some(Hint::Named) => named.push(column),
                Some(Hint::Family(prefix)) => families.entry(prefix).or_default().push(column),
                None => {}
            }
        }
        families.retain(|_, members| members.len() > 1);
        // One column that says "RSS" is a summary of the scan; several are access points.
        if named.len() > 1 {
            sure.extend(named);
            sure.sort_unstable();
        }
        if sure.is_empty() && families.len() == 1 {
            sure = families.into_values().flatten().collect();
        }
        if sure.is_empty() {
            let counting = headers::counting(&self.headers).into_iter();
            self.number_readings(counting.filter(|&column| self.is_free(column)).collect());
            return Ok(());
        }
        self.take_readings(sure)
    }

    /// One address may head several columns, as it does when its network was renamed.
    pub(super) fn take_readings(&mut self, columns: Vec<usize>) -> Result<(), Error> {
        for column in columns {
            let header = &self.headers[column];
            let known = self.access_points.len();
            let address = headers::address(header);
            let ap = self.access_points.add(address.unwrap_or(header));
            if address.is_none() && self.access_points.len() == known {
                return Err(twice(header));
            }
            self.readings.insert(column, ap);
        }
        Ok(())
    }

    /// A renamed network is in one of its columns at a time. Columns that are mostly filled together, so that
    /// this many readings were `displaced`, are different measurements of one address.
    pub(super) fn check_joined(
        &self,
        recording: &Recording,
        displaced: usize,
    ) -> Result<(), Error> {
        let mut columns = vec![Vec::new(); self.access_points.len()];
        self.readings
            .iter()
            .for_each(|(&column, &ap)| columns[ap as usize].push(&self.headers[column]));
        let Some(first) =
            columns.iter().find(|same_name| same_name.len() > 1).filter(|_| displaced > 2)
        else {
            return Ok(());
        };
        let readings = recording.scans().flat_map(|scan| scan.readings());
        if 2 * displaced
            <= readings.filter(|reading| columns[reading.ap as usize].len() > 1).count()
        {
            return Ok(());
        }
        let cause = format!(
            "the columns {} have one address, and values in the same rows",
            listed(first.iter().copied())
        );
        Err(Error::new(cause, "Keep the one that is the strength, or name those with `--aps`."))
    }

    /// For columns that have no names.
    pub(super) fn number_readings(&mut self, columns: Vec<usize>) {
        self.access_points = survey::numbered(columns.len()).iter().collect();
        self.readings = columns.into_iter().zip(0..).collect();
    }
}

pub(super) fn twice(header: &str) -> Error {
    Error::new(
        format!("the header {} stands twice", quoted(header)),
        "Rename or remove one of the columns.",
    )
}
