//! Whether a track has earned its say. Scans out of order, two devices under one name and a wrong clock all
//! show in the same way: the track foresees its next scan no better than chance does.

/// Evidence for a track is kept up to this many nats, so that one scan that is plainly elsewhere can outweigh it.
const MOST: f64 = 3.0;
/// Evidence against its points is kept longer.
const LEAST: f64 = -12.0;
/// Cells earn their evidence back more slowly, so less is kept against them.
const LEAST_OF_CELLS: f64 = -3.0;
/// A track gives way below this. It starts at 0.
const ENOUGH: f64 = -0.3;
/// By chance, a position is off by this many times the variance that a sound track shows.
const CHANCE_VARIANCE: f64 = 10.0;
/// Both expect heavy tails: Student's t, with these degrees of freedom.
const FREEDOM: f64 = 4.0;
/// What is to be foreseen is a scan's answer, so its likeliest cells count most: by this power of their shares.
const SHARPNESS: i32 = 3;

/// The log of how much likelier the track found some scans than chance did. Cells and points are kept apart, since
/// foreseeing the floor must not make up for missing the position.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Foresight {
    pub cells: f64,
    pub point: f64,
}

impl Foresight {
    /// For a scan that gives the cells these `shares`, where the track `expected` some and `chance` others. Even a
    /// sound track has this share of `surprises`.
    pub fn of_cells(expected: &[f64], chance: &[f64], shares: &[f64], surprises: f64) -> f64 {
        let agreement =
            |with: &[f64]| with.iter().zip(shares).map(|(a, b)| a * b.powi(SHARPNESS)).sum::<f64>();
        let ratio = Some(agreement(expected) / agreement(chance)).filter(|ratio| ratio.is_finite());
        ratio.map_or(0.0, |ratio| (surprises + (1.0 - surprises) * ratio).ln())
    }

    /// For a scan that was off by so many `squared_deviations` of a sound track.
    pub fn of_point(squared_deviations: f64) -> f64 {
        let density = |variance: f64| {
            -variance.ln()
                - (FREEDOM / 2.0 + 1.0) * (squared_deviations / variance / FREEDOM).ln_1p()
        };
        density(1.0) - density(CHANCE_VARIANCE)
    }

    pub fn and(self, next: Self) -> Self {
        Self {
            cells: (self.cells + next.cells).clamp(LEAST_OF_CELLS, MOST),
            point: (self.point + next.point).clamp(LEAST, MOST),
        }
    }

    pub fn is_proven(self) -> bool {
        self.cells.min(self.point) > ENOUGH
    }

    /// The same with that of the `later` scans too. Two scans may lie close together by luck, so where they
    /// have points, it takes more than that.
    pub fn is_proven_with(self, later: Self, has_points: bool) -> bool {
        self.is_proven() && later.is_proven() && (!has_points || self.point + later.point >= MOST)
    }
}
