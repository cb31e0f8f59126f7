use belief::Evidence;
use env::Region;
use survey::Scan;

/// What a method makes of a scan.
pub struct Found {
    /// Its weights for cells and points.
    pub evidence: Evidence,
    /// The surveyed fingerprint that is most like the scan.
    pub closest: Scan,
    /// How far from those points the device may be, if the method can tell, and otherwise 0.
    pub deviation: f64,
    /// The method's windows, if it searches by moves of its own.
    pub path: Option<Vec<Region>>,
}
