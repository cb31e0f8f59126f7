//! A phone's motion, as requests bring it.

use serde::Deserialize;
use serde_json::Value;
use survey::{NotMotion, Pedometer, Sample, Scan, Time};
use utoipa::ToSchema;

use crate::failure::Failure;
use crate::schemas::TextOrNumber;

/// Android's accelerometer, in m/s² with gravity, and its rotation vector.
#[derive(Deserialize, ToSchema)]
pub(super) struct Sensed {
    /// On the clock of the scans.
    #[schema(value_type = TextOrNumber)]
    time: Value,
    ax: f64,
    ay: f64,
    az: f64,
    qx: f64,
    qy: f64,
    qz: f64,
    qw: Option<f64>,
}

/// In the order of time.
pub(super) fn samples<'a>(
    all: impl IntoIterator<Item = &'a Sensed>,
) -> Result<Vec<Sample>, Failure> {
    let sample = |&Sensed { ref time, ax, ay, az, qx, qy, qz, qw }: &Sensed| {
        let time = Time::new(&time.as_str().map_or_else(|| time.to_string(), Into::into));
        let rotation = [qx, qy, qz, qw.unwrap_or(1.0)];
        Sample::new(time.seconds().unwrap_or(f64::NAN), &[ax, ay, az], &rotation)
            .map_err(Failure::malformed)
    };
    let mut samples = all.into_iter().map(sample).collect::<Result<Vec<_>, _>>()?;
    samples.sort_by(|a, b| a.seconds().total_cmp(&b.seconds()));
    Ok(samples)
}

/// Gives each of one device's `scans` that has a time the steps that the `samples` show until then.
pub(super) fn attach(samples: &[Sample], scans: &mut [Scan]) -> Result<(), Failure> {
    if samples.is_empty() {
        return Ok(());
    }
    if scans.iter().any(|scan| scan.tags.device != scans[0].tags.device) {
        return Err(Failure::malformed("With `motion`, all scans must be of one `device`"));
    }
    let mut pedometer = Pedometer::default();
    samples.iter().for_each(|&sample| pedometer.add(sample));
    pedometer.check().map_err(Failure::malformed)?;
    if !scans.iter().filter_map(Scan::seconds).any(|seconds| pedometer.covers(seconds)) {
        return Err(Failure::malformed(NotMotion::Clock));
    }
    for scan in scans {
        scan.tags.odometer = scan.seconds().map(|seconds| pedometer.at(seconds).into());
    }
    Ok(())
}
