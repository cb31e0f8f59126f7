//! Which values mean "not heard".

use survey::{FLOOR_DBM, Fillers};

use crate::{Error, Options};

/// A 0 in less than this share of the cells is a reading.
const RARE: f64 = 0.02;
/// After this many cells a marker is known, and need not be held in memory any longer.
const ENOUGH: u64 = 500_000;

/// The dBm in a value, or `None` for a marker that needs no counting.
pub(crate) fn reading_of(value: f32, missing: Option<f32>) -> Result<Option<f32>, Error> {
    if value.is_nan() || value == 100.0 || value <= FLOOR_DBM || Some(value) == missing {
        Ok(None)
    } else if value > 0.0 {
        Err(Error::new(
            format!("the reading {value} is not dBm, which are 0 or below"),
            format!(
                "If its column holds no readings, choose those that do with --aps, or without a header name the columns before them, as in --columns x,y.\nIf it means \"not heard\", pass --missing {value}. Convert percentages and other scales to dBm."
            ),
        ))
    } else {
        Ok(Some(value))
    }
}

/// Counts a table's cells, to tell whether 0 or its minimum is a marker too.
#[derive(Default)]
pub(crate) struct Markers {
    /// The marker that was given or found, beyond those that need no counting.
    pub missing: Option<f32>,
    /// The word that was given for it.
    pub word: Option<String>,
    also_missing: Option<f32>,
    fillers: Fillers,
    pub empty: u64,
    /// Cells with 100, the given marker or a value at or below the floor.
    pub marked: u64,
    minus_ones: u64,
    /// The weakest reading, and how often it stands.
    weakest: (f32, u64),
}

impl Markers {
    pub fn new(&Options { missing, ref missing_word, also_missing, .. }: &Options) -> Self {
        let also_missing = also_missing.filter(|_| missing.is_none());
        Self { missing, word: missing_word.clone(), also_missing, ..Self::default() }
    }

    /// Counts cells that hold 100 or nothing.
    pub fn count(&mut self, hundreds: u64, empty: u64) {
        self.fillers.cells += hundreds + empty;
        self.marked += hundreds;
        self.empty += empty;
    }

    /// Counts a cell, and gives its value if that may be a reading. NaN is an empty cell.
    pub fn sift(&mut self, value: f32) -> Result<Option<f32>, Error> {
        let reading =
            reading_of(value, self.also_missing.filter(|&also| also == value).or(self.missing))?;
        self.fillers.count(reading);
        self.minus_ones += u64::from(reading == Some(-1.0));
        match reading {
            None if value.is_nan() => self.empty += 1,
            None => self.marked += 1,
            Some(0.0) => {}
            Some(dbm) if dbm < self.weakest.0 => self.weakest = (dbm, 1),
            Some(dbm) => self.weakest.1 += u64::from(dbm == self.weakest.0),
        }
        Ok(reading)
    }

    /// Takes a marker out of the `rows` so far, once it is certain.
    pub fn settle(&mut self, rows: &mut [Vec<(u32, f32)>]) {
        if self.fillers.cells >= ENOUGH {
            self.remove_marker(rows);
        }
    }

    /// Takes a value that fills a large share of the cells out of the `rows`.
    pub fn remove_marker(&mut self, rows: &mut [Vec<(u32, f32)>]) {
        let Some((marker, count)) = self.fillers.marker().filter(|_| self.missing.is_none()) else {
            return;
        };
        self.missing = Some(marker);
        self.marked += count;
        for row in rows {
            row.retain(|&(_, dbm)| dbm != marker);
            row.shrink_to_fit();
        }
    }

    /// Takes any marker out of the `rows`, and says what was taken for "not heard".
    pub fn finish(&mut self, rows: &mut [Vec<(u32, f32)>]) -> Result<String, Error> {
        self.remove_marker(rows);
        let (zeros, (weakest, weakest_count)) = (self.fillers.zeros, self.weakest);
        // Each value that might be a marker, and the share from which it is in doubt. A file that
        // marks "not heard" in another way needs none of them.
        let unusual = if weakest <= -90.0 && weakest_count >= 5 { weakest_count } else { 0 };
        // 100 is a marker anyway, so naming it says that there is no other.
        let is_settled = self.missing.is_some() || self.also_missing == Some(100.0);
        for (value, count, doubtful) in [
            (0.0, zeros, RARE),
            (-1.0, self.minus_ones, Fillers::LARGE),
            (weakest, unusual, 2.0 * Fillers::LARGE),
        ] {
            let share = count as f64 / self.fillers.cells.max(1) as f64;
            if !is_settled && share >= doubtful && count > self.empty + self.marked {
                return Err(Error::new(
                    format!(
                        "{value} fills {:.0}% of the cells, so it cannot be told whether it means \"not heard\" or {value} dBm",
                        100.0 * share
                    ),
                    format!(
                        "Pass --missing {value} if it means \"not heard\", or --missing 100 to keep it as a reading."
                    ),
                ));
            }
        }
        if (-5.0..0.0).contains(&self.weakest.0) && rows.iter().map(Vec::len).sum::<usize>() > 3 {
            let cause = format!("no reading is below {}, so these are not dBm", self.weakest.0);
            return Err(Error::new(
                cause,
                "Give the readings as they were measured, or choose other columns with --aps.",
            ));
        }
        let marker = self
            .missing
            .filter(|&marker| marker != 100.0)
            .map_or(String::new(), |marker| format!("{marker}, "));
        let zeros = if self.missing != Some(0.0) && zeros > 0 {
            format!("; 0 is a reading, {zeros} times")
        } else {
            String::new()
        };
        Ok(format!(
            "{} cells are empty or NA, and {} hold {marker}100, or {FLOOR_DBM} and below{zeros}",
            self.empty, self.marked
        ))
    }
}
