//! A track that mostly holds may still have scans in it that do not belong, as when a second device sometimes posts under
//! its name. Each is answered alone as far as it is likely to be one, which it is the sooner the more there have been.

/// The bounds of the share of a track's scans that are expected to be strays.
const SHARES: [f64; 2] = [0.02, 0.5];
/// How much the last scan counts in that share.
const GAIN: f64 = 0.05;
/// Above this share, strays are no accident.
const OFTEN: f64 = 0.1;
/// A scan that is less likely than this to be one is just as the track expected.
const NEGLIGIBLE: f64 = 1e-3;
/// Foresight has heavy tails, so that no one scan ends a track. It is sharpened by this factor to judge that scan itself.
const SHARPENING: f64 = 1.5;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Strays {
    /// The probability that the last scan was one.
    last: f64,
    /// Their share of the recent scans.
    share: f64,
}

impl Strays {
    /// After a scan that was foreseen this well.
    pub fn after(self, foresight: f64) -> Self {
        let share = self.share.clamp(SHARES[0], SHARES[1]);
        let last = share / (share + (1.0 - share) * (SHARPENING * foresight).exp());
        Self { last, share: share + GAIN * (last - share) }
    }

    /// How far the last scan is to be answered alone.
    pub fn alone(self) -> f64 {
        if self.last > NEGLIGIBLE { self.last } else { 0.0 }
    }

    /// Whether the last scan was a stray, and one of many.
    pub fn has_leapt(self) -> bool {
        self.last > 0.5 && self.share > OFTEN
    }

    /// Before the next scan.
    pub fn cleared(self) -> Self {
        Self { last: 0.0, ..self }
    }
}
