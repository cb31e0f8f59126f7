//! Learns how a device goes from room to room, where the survey was walked through them: its doors, how long a stay
//! lasts, and how much one scan counts.

use belief::{Doors, Motion, Track, likeliest};
use rayon::prelude::*;

use super::walks::Step;

const STAYS: [f64; 6] = [5.0, 15.0, 45.0, 180.0, 900.0, 5000.0];
const TRUSTS: [f64; 5] = [0.2, 0.3, 0.45, 0.65, 1.0];
/// With more [`Motion::surprises`], a track is slower to give way to a scan that it did not foresee.
const SURPRISES: [f64; 3] = [0.0, 0.15, 0.45];
/// A survey with fewer changes of room says too little.
const FEWEST_CHANGES: usize = 8;
/// Scans that are more than this many usual intervals apart show no door.
const LONGEST_STEP: f64 = 3.0;
/// A change to a wrong room sets off an automation, so it counts as this many seconds in the wrong room.
const FALSE_CHANGE: f64 = 4.0;

/// The `motion` with what suits some held-out `walks` best, or `None` if they were not walked from room to room.
pub(super) fn fit(motion: Motion, walks: &[Vec<Step>], rooms: usize) -> Option<Motion> {
    let is_change = |pair: &&[Step]| {
        let gap = pair[1]
            .measurement
            .seconds
            .zip(pair[0].measurement.seconds)
            .map(|(now, then)| now - then);
        pair[0].cell != pair[1].cell && gap.is_some_and(|gap| gap <= LONGEST_STEP * motion.interval)
    };
    let pairs = walks.iter().flat_map(|walk| walk.windows(2));
    let changes: Vec<_> =
        pairs.filter(is_change).map(|pair| [pair[0].cell, pair[1].cell]).collect();
    if changes.len() < FEWEST_CHANGES {
        return None;
    }
    let doors = Doors::walked(&changes, rooms);
    let with = |(stay, trust, doors)| Motion { stay, trust, doors, ..motion };
    let door_choices = move || [None].into_iter().chain(doors.map(Some));
    let tried = STAYS.iter().flat_map(|&stay| {
        TRUSTS.iter().flat_map(move |&trust| door_choices().map(move |doors| (stay, trust, doors)))
    });
    let wary = |motion: Motion| {
        SURPRISES.map(|least| Motion { surprises: motion.surprises.max(least), ..motion })
    };
    let tried: Vec<Motion> = tried.map(with).flat_map(wary).collect();
    let total = |motion: &Motion| walks.iter().map(|walk| cost(motion, walk)).sum();
    let costs: Vec<f64> = tried.par_iter().map(total).collect();
    tried.into_iter().zip(costs).min_by(|a, b| a.1.total_cmp(&b.1)).map(|best| best.0)
}

/// In seconds.
fn cost(motion: &Motion, walk: &[Step]) -> f64 {
    let mut track = Track::default();
    let mut before = None;
    let cost = |step: &Step| {
        let room = likeliest(&track.update(motion, &step.measurement).shares);
        let has_changed = std::mem::replace(&mut before, room) != room;
        f64::from(room != Some(step.cell))
            * (motion.interval + FALSE_CHANGE * f64::from(has_changed))
    };
    walk.iter().map(cost).sum()
}
