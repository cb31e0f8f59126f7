use crate::markers::Counts;
use crate::{Doubt, FLOOR_DBM, Markers, NotDbm, Scan};

/// After this many cells a marker is known, and need not be held in memory any longer.
const ENOUGH: u64 = 500_000;

/// Turns the values of one input into scans, and tells readings from markers for "not heard".
pub struct ScanBuilder {
    counts: Counts,
    rows: Vec<Vec<(u32, f32)>>,
}

/// What a [`ScanBuilder`] made of its input.
pub struct Built {
    /// The scans, without tags.
    pub scans: Vec<Scan>,
    /// The input's own marker, if later scans need to be told of it.
    pub marker: Option<f32>,
    /// Why a table should not be taken as it is. One scan is too little to doubt.
    pub doubt: Option<Doubt>,
    /// Readings that were left out because their scan has a stronger one of the same access point.
    pub repeats: usize,
    /// How many cells were empty, and how many held a marker.
    pub unheard: (u64, u64),
    /// What was taken for "not heard", for the user to see.
    pub description: String,
}

impl ScanBuilder {
    /// A builder without any scans.
    pub fn new(markers: Markers) -> Self {
        Self { counts: Counts::new(markers), rows: Vec::new() }
    }

    /// One scan by itself, from pairs of an access point and a value.
    pub fn single(
        markers: Markers,
        values: impl IntoIterator<Item = (u32, f32)>,
    ) -> Result<Scan, NotDbm> {
        let mut builder = Self::new(markers);
        let scan = builder.begin_scan();
        for (ap, value) in values {
            builder.add(scan, Some(ap), value)?;
        }
        Ok(builder.finish().scans.swap_remove(scan))
    }

    /// Adds a scan that has heard nothing yet, and returns its number.
    pub fn begin_scan(&mut self) -> usize {
        self.rows.push(Vec::new());
        self.rows.len() - 1
    }

    /// Makes room for so many more `cells` in a scan.
    pub fn reserve(&mut self, scan: usize, cells: usize) {
        self.rows[scan].reserve(cells);
    }

    /// Adds a cell to a scan, and tells whether it may be a reading. NaN is an empty cell. A cell
    /// without an access point is only counted.
    pub fn add(&mut self, scan: usize, ap: Option<u32>, value: f32) -> Result<bool, NotDbm> {
        let heard = self.counts.count(value)?;
        self.rows[scan].extend(ap.filter(|_| heard).map(|ap| (ap, value)));
        if self.counts.cells >= ENOUGH && self.counts.cells.is_multiple_of(4096) {
            self.remove_filler();
        }
        Ok(heard)
    }

    /// Counts cells that a reader passed over because they hold 100 or nothing.
    pub fn skip(&mut self, hundreds: u64, empty: u64) {
        self.counts.cells += hundreds + empty;
        self.counts.marked += hundreds;
        self.counts.empty += empty;
    }

    /// How many cells so far may be readings.
    pub fn readings(&self) -> usize {
        (self.counts.cells - self.counts.empty - self.counts.marked) as usize
    }

    /// The scans, once all cells are in.
    pub fn finish(mut self) -> Built {
        self.remove_filler();
        let Self { mut counts, rows } = self;
        let is_weak_marker = counts.weak_markers();
        let drops_unmeasured = counts.drop_unmeasured(rows.len() == 1);
        let is_marker =
            |dbm: f32| is_weak_marker(dbm) || drops_unmeasured && (dbm == 0.0 || dbm == -1.0);
        let mut repeats = 0;
        let scan = |mut row: Vec<(u32, f32)>| {
            let cells = row.len();
            row.retain(|&(_, dbm)| !is_marker(dbm));
            counts.marked += (cells - row.len()) as u64;
            let scan: Scan = row.iter().copied().collect();
            repeats += row.len() - scan.readings().len();
            scan
        };
        let scans: Vec<Scan> = rows.into_iter().map(scan).collect();
        Built {
            marker: counts.markers.own.filter(|&own| own > FLOOR_DBM || counts.has_weak_readings()),
            doubt: counts.doubt(scans.iter().map(|scan| scan.readings().len()).sum()),
            repeats,
            unheard: (counts.empty, counts.marked),
            description: counts.describe(),
            scans,
        }
    }

    fn remove_filler(&mut self) {
        let Some(marker) = self.counts.filler() else { return };
        self.counts.adopt(marker);
        for row in &mut self.rows {
            row.retain(|&(_, dbm)| dbm != marker);
            row.shrink_to_fit();
        }
    }
}
