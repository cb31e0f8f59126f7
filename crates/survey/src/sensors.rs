//! What a phone's sensors would say along simulated walks.

use std::f64::consts::{FRAC_PI_2, TAU};

use crate::random::{normal, stream};
use crate::{Record, Survey};

const SAMPLES_A_SECOND: f64 = 25.0;
/// In metres.
const STEP: f64 = 0.5;
/// How far the acceleration swings either way, and its noise, in m/s².
const BOUNCE: f64 = 2.5;
const SHAKE: f64 = 0.3;
/// The radians by which the building's y axis is to the left of north, and the noise of the compass.
const ASKEW: f64 = 0.5;
const COMPASS: f64 = 0.1;

/// For the walks of a `survey`: a scan of the walk, the time, the upward acceleration, and the z of the rotation vector of
/// a phone that is held flat.
pub fn simulated_motion(survey: &Survey, seed: u64) -> Vec<(&Record, f64, f64, f64)> {
    let random = &mut stream(seed, "sensors", 0);
    let mut samples = Vec::new();
    for walk in survey.walks() {
        let mut walked = 0.0;
        for pair in walk.windows(2) {
            let [from, to] = [pair[0], pair[1]].map(|record| &survey.records[record]);
            let Some((start, end)) = from.scan.seconds().zip(to.scan.seconds()) else { continue };
            let heading = (to.position.y - from.position.y).atan2(to.position.x - from.position.x);
            let count = (SAMPLES_A_SECOND * (end - start)).round();
            for sample in 0..count as usize {
                walked += from.position.distance(to.position) / count;
                let bounce =
                    BOUNCE * (TAU * walked / STEP).sin() + SHAKE * f64::from(normal(random));
                let turn = heading - FRAC_PI_2 + ASKEW + COMPASS * f64::from(normal(random));
                let (sine, cosine) = (turn / 2.0).sin_cos();
                let seconds = start + sample as f64 / SAMPLES_A_SECOND;
                samples.push((from, seconds, 9.81 + bounce, sine * cosine.signum()));
            }
        }
    }
    samples
}
