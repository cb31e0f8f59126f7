//! All that the matcher is told about a scan. Nothing here names an access point or a site, and every length is in
//! units of the error that the site allows, so one matcher serves everywhere.

/// The most candidates that a scan has.
pub const CANDIDATES: usize = 32;
/// The numbers that describe each.
pub const FEATURES: usize = 81;
/// The first so many of them say more about the site than about the candidate.
pub const TELLTALES: usize = 14;
/// The ways in which two of them may be related.
pub const LINKS: usize = 5;
/// The directions in which the survey suggests that each be moved.
pub const LEADS: usize = 2;

/// The lengths within which candidates count as neighbours, and as of one area.
const NEAR: f32 = 0.7;
const AREA: f32 = 2.5;
/// A place much farther away than this draws no other. It is a rival, or on a floor with another origin.
const PULL: f32 = 12.0;

/// A position or a direction, in units.
pub type Vector = [f32; 2];

/// A place that the scan may have been taken near.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// Where it lies from the first candidate.
    pub position: Vector,
    /// Its cell's index in the layout.
    pub cell: usize,
    /// How it fits the scan, the survey around it and the network's belief.
    pub features: [f32; FEATURES],
    /// Where kriging would move it, and where the network would.
    pub leads: [Vector; LEADS],
    /// How much it sounds like each candidate, from 0 to 1.
    pub likeness: [f32; CANDIDATES],
}

/// Falls from 1 with the length of an `offset`, in terms of a `width`. Its tails are heavy, so that one wrong opinion
/// rules nothing out.
pub(super) fn nearness([x, y]: Vector, width: f32) -> f32 {
    (1.0 + (x * x + y * y) / (width * width)).powi(-2)
}

impl Candidate {
    pub(super) fn offset_to(&self, [x, y]: Vector) -> Vector {
        [x - self.position[0], y - self.position[1]]
    }

    /// How much it heeds the `other`, which is candidate `number`: as a neighbour on its floor, as a place in its
    /// area on any floor, as one in its cell, as one that sounds alike, and as any.
    pub fn links(&self, other: &Self, number: usize) -> [f32; LINKS] {
        let offset = self.offset_to(other.position);
        let in_cell = f32::from(self.cell == other.cell);
        [
            in_cell * nearness(offset, NEAR),
            nearness(offset, AREA),
            in_cell,
            self.likeness[number],
            1.0,
        ]
    }

    /// The way from it to a `position`, which fades to nothing if that is far away.
    pub fn pull(&self, position: Vector) -> Vector {
        let offset = self.offset_to(position);
        offset.map(|along| along * nearness(offset, PULL))
    }
}
