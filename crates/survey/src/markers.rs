//! Which values mean "not heard". Files, scanners, requests and Python's arrays all go by these
//! rules, through [`ScanBuilder`](crate::ScanBuilder).

use crate::FLOOR_DBM;

/// The marker that most public surveys use.
const HUNDRED: f32 = 100.0;
/// Bluetooth's "not available".
const NOT_AVAILABLE: f32 = 127.0;
/// No receiver hears this little, so such a value is a marker wherever it stands.
const IMPOSSIBLE_DBM: f32 = -160.0;
/// Values from here down are counted decibel by decibel.
const LOW_DBM: f32 = -100.0;
const BINS: usize = (LOW_DBM - IMPOSSIBLE_DBM) as usize + 1;
const FIRST_WEAK_BIN: usize = (LOW_DBM - FLOOR_DBM) as usize;
/// A favourite marker, which is a possible reading too.
const LOWEST_OF_TWO_DIGITS: f32 = -99.0;
/// A value that fills this share of the cells is a marker.
const LARGE: f64 = 0.2;
/// A 0 in less than this share of the cells is a reading.
const RARE: f64 = 0.02;
/// Where no other reading is louder than this, a 0 or a −1 is one that the driver never measured.
const LOUDEST_USUAL: f32 = -20.0;
/// Among weak readings, a marker stands at least this often, and this many times as often as any
/// value within 5 dB of it.
const SPIKE_COUNT: u64 = 10;
const SPIKE_FACTOR: u64 = 4;

/// What is known about "not heard" before any value is seen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Markers {
    /// The input's own marker. With one, no other is looked for above [`FLOOR_DBM`].
    pub own: Option<f32>,
    /// The marker of the survey that a model was trained on. The input may still have another.
    pub inherited: Option<f32>,
    /// Whether the radio is known to report readings at or below [`FLOOR_DBM`].
    pub weak_radio: bool,
    /// Whether placeholder addresses are access points, as they are for a model that knows one.
    pub placeholders: bool,
    /// The seconds after its last packet at which a receiver no longer hears a device, if the survey was of packets.
    pub window: Option<f64>,
    /// Whether the input is for a trained model, so that its labels must decide nothing.
    pub is_for_model: bool,
}

impl Markers {
    /// For a list of what was heard, which has no cells to fill.
    pub const NONE: Self = Self {
        own: Some(HUNDRED),
        inherited: None,
        weak_radio: false,
        placeholders: false,
        window: None,
        is_for_model: false,
    };
}

/// A value that is neither a reading nor a marker.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("the reading {0} is not dBm, which are 0 or below{sign}", sign = if self.may_lack_its_sign() { "; its minus sign may be missing" } else { "" })]
pub struct NotDbm(pub f32);

impl NotDbm {
    /// Whether it would be an ordinary reading if it were negative.
    pub fn may_lack_its_sign(self) -> bool {
        (FLOOR_DBM..LOUDEST_USUAL).contains(&-self.0)
    }
}

/// Why a table's values cannot be taken as they are.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Doubt {
    /// A value is too common for a reading and too rare for a marker.
    #[error(
        "{value} fills {percent:.0}% of the cells, so it cannot be told whether it means \"not heard\" or {value} dBm"
    )]
    Marker {
        /// The value.
        value: f32,
        /// How much of the table it fills.
        percent: f64,
    },
    /// All readings are close to zero, as scaled ones are.
    #[error("no reading is below {0}, so these are not dBm")]
    Scaled(f32),
}

/// How often each value that may be a marker stands in one input.
pub(crate) struct Counts {
    pub markers: Markers,
    pub cells: u64,
    pub empty: u64,
    /// Cells that are known to hold a marker.
    pub marked: u64,
    zeros: u64,
    minus_ones: u64,
    /// Whether any other value is louder than [`LOUDEST_USUAL`], or the input's marker was given.
    may_be_loud: bool,
    /// Whole decibels from [`LOW_DBM`] down, and fractions too at or below the floor.
    low: [u64; BINS],
    /// The weakest value above the floor, and how often it stands.
    weakest: (f32, u64),
}

fn bin(dbm: f32) -> Option<usize> {
    let counted = dbm <= FLOOR_DBM || dbm <= LOW_DBM && dbm.fract() == 0.0;
    counted.then(|| (LOW_DBM - dbm).round() as usize)
}

impl Counts {
    pub fn new(markers: Markers) -> Self {
        let (cells, empty, marked, zeros, minus_ones) = Default::default();
        let markers =
            Markers { inherited: markers.inherited.filter(|_| markers.own.is_none()), ..markers };
        Self {
            markers,
            cells,
            empty,
            marked,
            zeros,
            minus_ones,
            may_be_loud: markers.own.is_some(),
            low: [0; BINS],
            weakest: (0.0, 0),
        }
    }

    /// Counts a cell, and tells whether it may be a reading. NaN is an empty cell.
    pub fn count(&mut self, value: f32) -> Result<bool, NotDbm> {
        let Markers { own, inherited, .. } = self.markers;
        self.cells += 1;
        if value.is_nan() {
            self.empty += 1;
            return Ok(false);
        }
        if value <= IMPOSSIBLE_DBM
            || [Some(HUNDRED), Some(NOT_AVAILABLE), own, inherited].contains(&Some(value))
        {
            self.marked += 1;
            return Ok(false);
        }
        if value > 0.0 {
            return Err(NotDbm(value));
        }
        self.zeros += u64::from(value == 0.0);
        self.minus_ones += u64::from(value == -1.0);
        self.may_be_loud |= (LOUDEST_USUAL..-1.0).contains(&value);
        if let Some(bin) = bin(value) {
            self.low[bin] += 1;
        }
        if value < self.weakest.0 && value > FLOOR_DBM {
            self.weakest = (value, 0);
        }
        self.weakest.1 += u64::from(value == self.weakest.0);
        Ok(true)
    }

    fn share(&self, count: u64) -> f64 {
        count as f64 / self.cells.max(1) as f64
    }

    fn is_spike(&self, bin: usize) -> bool {
        let around = (bin.saturating_sub(5)..BINS.min(bin + 6)).filter(|&other| other != bin);
        let most = around.map(|other| self.low[other]).max().unwrap_or(0);
        self.low[bin] >= SPIKE_COUNT && self.low[bin] > SPIKE_FACTOR * most
    }

    /// A marker is one repeated value, while the readings of a weak radio are spread out.
    pub fn has_weak_readings(&self) -> bool {
        let spread = (FIRST_WEAK_BIN..BINS).filter(|&bin| self.low[bin] > 0 && !self.is_spike(bin));
        self.markers.weak_radio || spread.count() > 1
    }

    /// The value that fills a large share of the cells, unless the input's marker is known.
    pub fn filler(&self) -> Option<f32> {
        let (count, bin) = self.low.into_iter().zip(0..).max().unwrap_or_default();
        let stands_out = count > 1 && (self.is_spike(bin) || !self.has_weak_readings());
        let low = stands_out.then_some((LOW_DBM - bin as f32, count));
        let found =
            [(0.0, self.zeros)].into_iter().chain(low).find(|&(_, n)| self.share(n) >= LARGE);
        found.map(|(value, _)| value).filter(|_| self.markers.own.is_none())
    }

    /// Takes `marker` for "not heard" from here on, as if it had been given.
    pub fn adopt(&mut self, marker: f32) {
        self.markers.own = Some(marker);
        let count = bin(marker).map_or(&mut self.zeros, |bin| &mut self.low[bin]);
        self.marked += std::mem::take(count);
    }

    /// Tells which of the values at or below the floor are markers.
    pub fn weak_markers(&self) -> impl Fn(f32) -> bool + use<> {
        let has_readings = self.has_weak_readings();
        let is_marker: [bool; BINS] =
            std::array::from_fn(|bin| !has_readings || self.is_spike(bin));
        move |dbm| dbm <= FLOOR_DBM && bin(dbm).is_some_and(|bin| is_marker[bin])
    }

    /// Takes rare values of 0 and −1 for markers if nothing else comes near them, and tells whether it has. A scan
    /// that `is_alone` cannot show how rare they are.
    pub fn drop_unmeasured(&mut self, is_alone: bool) -> bool {
        let is_rare = is_alone || self.share(self.zeros + self.minus_ones) < RARE;
        let is_dropped = is_rare && !self.may_be_loud;
        if is_dropped {
            self.zeros = 0;
            self.minus_ones = 0;
        }
        is_dropped
    }

    /// What is still in doubt once the markers are known, among so many `readings`.
    pub fn doubt(&self, readings: usize) -> Option<Doubt> {
        let (weakest, often) = self.weakest;
        let unusual =
            if weakest <= -90.0 && often >= 5 && !self.has_weak_readings() { often } else { 0 };
        // 100 is a marker anyway, so naming it says that there is no other.
        let is_settled = self.markers.own.is_some() || self.markers.inherited == Some(HUNDRED);
        // Each value that might be a marker, and the share from which it is in doubt. An input that
        // marks "not heard" in another way needs none of them.
        let suspects = [
            (0.0, self.zeros, RARE),
            (-1.0, self.minus_ones, LARGE),
            (weakest, unusual, if weakest == LOWEST_OF_TWO_DIGITS { LARGE } else { 2.0 * LARGE }),
        ];
        let marker = suspects.into_iter().find(|&(_, count, doubtful)| {
            !is_settled && self.share(count) >= doubtful && count > self.empty + self.marked
        });
        let is_scaled = (-5.0..0.0).contains(&weakest) && readings > 3 && !self.has_weak_readings();
        marker
            .map(|(value, count, _)| Doubt::Marker { value, percent: 100.0 * self.share(count) })
            .or(is_scaled.then_some(Doubt::Scaled(weakest)))
    }

    /// What was taken for "not heard", for the user to see.
    pub fn describe(&self) -> String {
        let own = self.markers.own.filter(|&own| own != HUNDRED);
        let own = own.map_or(String::new(), |own| format!("{own}, "));
        let mut text =
            format!("{} cells are empty or NA, and {} hold {own}100", self.empty, self.marked);
        if self.has_weak_readings() {
            text += &format!(
                " or another marker; the spread of values from {FLOOR_DBM} down is readings"
            );
        } else {
            text += &format!(", or a marker of {FLOOR_DBM} or below");
        }
        if self.zeros > 0 {
            text += &format!("; 0 is a reading, {} times", self.zeros);
        }
        text
    }
}
