//! Which values mean "not heard".

use survey::FLOOR_DBM;

use crate::Error;

/// A value that fills this share of the cells is a marker, and one below `RARE` is a reading.
const LARGE: f64 = 0.2;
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
                "If it means \"not heard\", pass --missing {value}. If its column holds no readings, choose those that do with --aps, or without a header name the columns before them, as in --columns x,y.\nConvert percentages and other scales to dBm."
            ),
        ))
    } else {
        Ok(Some(value))
    }
}

/// Counts a table's cells, to tell whether 0 or its minimum is a marker too.
pub(crate) struct Markers {
    /// The marker that was given or found, beyond those that need no counting.
    pub missing: Option<f32>,
    cells: u64,
    pub empty: u64,
    /// Cells with 100, the given marker or a value at or below the floor.
    pub marked: u64,
    zeros: u64,
    /// How often each reading from −100 to −104 stands, and how often −1 does.
    low: [u64; 5],
    minus_ones: u64,
    /// The weakest reading, and how often it stands.
    weakest: (f32, u64),
}

impl Markers {
    pub fn new(missing: Option<f32>) -> Self {
        Self {
            missing,
            cells: 0,
            empty: 0,
            marked: 0,
            zeros: 0,
            low: [0; 5],
            minus_ones: 0,
            weakest: (0.0, 0),
        }
    }

    /// Counts cells that hold 100 or nothing.
    pub fn count(&mut self, hundreds: u64, empty: u64) {
        self.cells += hundreds + empty;
        self.marked += hundreds;
        self.empty += empty;
    }

    /// Counts a cell, and gives its value if that may be a reading. NaN is an empty cell.
    pub fn sift(&mut self, value: f32) -> Result<Option<f32>, Error> {
        self.cells += 1;
        let reading = reading_of(value, self.missing)?;
        if let Some(dbm) = reading.filter(|dbm| dbm.fract() == 0.0) {
            self.minus_ones += u64::from(dbm == -1.0);
            if dbm <= -100.0 {
                self.low[(-100.0 - dbm) as usize] += 1;
            }
        }
        match reading {
            None if value.is_nan() => self.empty += 1,
            None => self.marked += 1,
            Some(0.0) => self.zeros += 1,
            Some(dbm) if dbm < self.weakest.0 => self.weakest = (dbm, 1),
            Some(dbm) => self.weakest.1 += u64::from(dbm == self.weakest.0),
        }
        Ok(reading)
    }

    /// Takes a marker out of the `rows` so far, once it is certain.
    pub fn settle(&mut self, rows: &mut [Vec<(u32, f32)>]) {
        if self.cells >= ENOUGH {
            self.remove_marker(rows);
        }
    }

    /// Takes a value that fills a large share of the cells out of the `rows`.
    pub fn remove_marker(&mut self, rows: &mut [Vec<(u32, f32)>]) {
        let large = |count: u64| count > 0 && count as f64 >= LARGE * self.cells as f64;
        let (count, low) =
            (0..5_u8).map(|i| (self.low[usize::from(i)], i)).max().unwrap_or_default();
        let marker = match self.missing {
            None if large(self.zeros) => 0.0,
            None if count > 1 && large(count) => -100.0 - f32::from(low),
            _ => return,
        };
        self.missing = Some(marker);
        self.marked += if marker == 0.0 { self.zeros } else { count };
        for row in rows {
            row.retain(|&(_, dbm)| dbm != marker);
            row.shrink_to_fit();
        }
    }

    /// Takes any marker out of the `rows`, and says what was taken for "not heard".
    pub fn finish(&mut self, rows: &mut [Vec<(u32, f32)>]) -> Result<String, Error> {
        self.remove_marker(rows);
        let (zeros, (weakest, weakest_count)) = (self.zeros, self.weakest);
        // Each value that might be a marker, and the share from which it is in doubt. A file that
        // marks "not heard" in another way needs none of them.
        let unusual = if weakest <= -90.0 && weakest_count >= 5 { weakest_count } else { 0 };
        for (value, count, doubtful) in
            [(0.0, zeros, RARE), (-1.0, self.minus_ones, LARGE), (weakest, unusual, 2.0 * LARGE)]
        {
            let share = count as f64 / self.cells.max(1) as f64;
            if self.missing.is_none() && share >= doubtful && count > self.empty + self.marked {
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
        let marker = self.missing.map_or(String::new(), |marker| format!("{marker}, "));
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
