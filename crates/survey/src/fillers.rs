/// Counts values, to tell one that fills the cells of access points that were not heard from a
/// reading. Files and requests go by the same rule.
#[derive(Clone, Debug, Default)]
pub struct Fillers {
    /// How many cells were counted.
    pub cells: u64,
    /// How many of them hold 0.
    pub zeros: u64,
    /// How many hold each of −100 to −104.
    low: [u64; 5],
}

impl Fillers {
    /// A value that fills this share of the cells is a marker.
    pub const LARGE: f64 = 0.2;

    /// Counts a cell, given its value if that may be a reading.
    pub fn count(&mut self, dbm: Option<f32>) {
        self.cells += 1;
        match dbm {
            Some(0.0) => self.zeros += 1,
            Some(dbm @ -104.0..=-100.0) if dbm.fract() == 0.0 => {
                self.low[(-100.0 - dbm) as usize] += 1;
            }
            _ => {}
        }
    }

    /// The marker among the values so far, and how often it stands.
    pub fn marker(&self) -> Option<(f32, u64)> {
        let (count, below) = self.low.into_iter().zip(0_u8..).max().unwrap_or_default();
        let low = (count > 1).then_some((-100.0 - f32::from(below), count));
        let is_large =
            |&(_, count): &(f32, u64)| count > 0 && count as f64 >= Self::LARGE * self.cells as f64;
        [(0.0, self.zeros)].into_iter().chain(low).find(is_large)
    }
}
