//! Which columns of a wide table hold readings, and of which access points.

use std::collections::BTreeMap;

use super::Plan;
use super::headers::{self, Hint};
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
                    format!("--aps {} matches no header", quoted(pattern.as_str())),
                    format!(
                        "It is one pattern; '*' takes every column without a role.\nThe columns are {}.",
                        listed(&self.headers)
                    ),
                ));
            }
            return self.take_readings(columns);
        }
        let (mut sure, mut named, mut families) =
            (Vec::new(), Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for column in free {
            match headers::hint(&self.headers[column]) {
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
            self.readings = counting.filter(|&column| self.is_free(column)).collect();
            self.access_points = survey::numbered(self.readings.len()).iter().collect();
            return Ok(());
        }
        self.take_readings(sure)
    }

    pub(super) fn take_readings(&mut self, columns: Vec<usize>) -> Result<(), Error> {
        for (count, &column) in columns.iter().enumerate() {
            let earlier =
                self.access_points.add(headers::access_point(&self.headers[column])) as usize;
            if earlier < count {
                let (first, second) =
                    (quoted(&self.headers[columns[earlier]]), quoted(&self.headers[column]));
                let cause = format!("the headers {first} and {second} name the same access point");
                return Err(Error::new(cause, "Remove one of the columns, or choose with --aps."));
            }
        }
        self.readings = columns;
        Ok(())
    }
}
