//! How fast scanners may post.

use std::sync::Mutex;
use std::time::Instant;

use axum::http::StatusCode;
use tokio::sync::Semaphore;

use crate::failure::Failure;
use crate::shared::locked;

/// Scans that are taken at once.
const BURST: f64 = 5000.0;
/// Scans that are taken in each second after that.
const RATE: f64 = 200.0;
/// A client whose token is in the body is a stranger until that is read, so few long lists may be on their way.
const MOST_BACKLOGS: usize = 4;

pub(crate) struct Rate {
    /// The scans that could still be taken at some moment.
    bucket: Mutex<(f64, Instant)>,
    pub backlogs: Semaphore,
}

impl Default for Rate {
    fn default() -> Self {
        Self { bucket: (BURST, Instant::now()).into(), backlogs: Semaphore::new(MOST_BACKLOGS) }
    }
}

impl Rate {
    pub fn take(&self, scans: usize) -> Result<(), Failure> {
        let (left, since) = &mut *locked(&self.bucket);
        *left = (*left + RATE * since.elapsed().as_secs_f64()).min(BURST);
        *since = Instant::now();
        if *left < scans as f64 {
            let limit =
                format!("More than {BURST} scans at once and {RATE} a second, which is the limit");
            return Err(Failure::new(StatusCode::TOO_MANY_REQUESTS, "rateLimitExceeded", limit));
        }
        *left -= scans as f64;
        Ok(())
    }
}
