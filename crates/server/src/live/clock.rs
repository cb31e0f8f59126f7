//! A device's clock beside ours. It tells a scan that is late from one whose clock has been set back.

use std::time::Instant;

/// Until its scans show more, a device's clock may be this many seconds behind ours.
const SLOW: f64 = 30.0;
/// No backlog is this many seconds old, so such a time comes from a clock that was never set.
const OLDEST: f64 = 7.0 * 86_400.0;
/// Scans come at their own pace if the time between their arrivals is within this factor of that on their clock.
const PACE: f64 = 1.4;

#[derive(Clone)]
pub(super) struct Clock {
    /// The time of the newest scan.
    pub newest: Option<f64>,
    /// The time of the scan that ended the last batch, and when it came.
    last: Option<(f64, Instant)>,
    /// By how many seconds it is behind ours.
    delay: f64,
}

/// What the time of a scan shows.
pub(crate) struct Timing {
    /// How many seconds ago it was taken.
    pub age: f64,
    /// Whether the device has sent a newer one.
    pub is_late: bool,
}

impl Default for Clock {
    fn default() -> Self {
        Self { newest: None, last: None, delay: SLOW }
    }
}

impl Clock {
    /// Notes a scan that says it was taken at so many `seconds`. Of scans that come together, only the one that
    /// `ends_batch` shows their pace.
    pub fn read(&mut self, seconds: f64, ends_batch: bool) -> Timing {
        let now = crate::shared::now();
        // A backlog comes faster than it was scanned. Scans that come at their own pace are new, whatever the clock says.
        let last = if ends_batch { self.last.replace((seconds, Instant::now())) } else { None };
        let is_live = last.is_some_and(|(before, came)| {
            (1.0 / PACE..PACE).contains(&(came.elapsed().as_secs_f64() / (seconds - before)))
        });
        // A time that has yet to come says only that the clock was wrong.
        let is_late =
            !is_live && self.newest.is_some_and(|newest| seconds < newest && newest < now + SLOW);
        let delay = if is_live { now - seconds } else { self.delay.min(now - seconds) };
        if !is_late {
            self.delay = delay;
            self.newest = Some(seconds);
        }
        Timing {
            age: Some(now - seconds - delay).filter(|&age| age < OLDEST).unwrap_or(0.0),
            is_late,
        }
    }
}
