//! How a belief is shared among the rooms of a survey with positions.

use survey::Survey;

use super::{Blur, Outcome, Scale, blurred};
use crate::rooms::{RoomFigures, RoomMap};

/// Rooms end at walls and errors do not, so a belief may give truer probabilities for rooms if it is this much narrower.
const NARROWINGS: [f64; 4] = [0.3, 0.5, 0.7, 1.0];
/// That is tried on at most this many scans.
const ROOM_SCANS: usize = 2000;

/// The narrowing with the least Brier score for the rooms of the `outcomes`, and how each room then fares.
pub(super) fn fit_rooms(
    survey: &Survey,
    outcomes: &[Outcome],
    scale: Scale,
    blur: Blur,
) -> (f64, Vec<RoomFigures>) {
    let truths = survey.records.iter().map(|r| (r.position, r.level.clone(), r.room.clone()));
    let Some(map) = RoomMap::new(truths) else { return (1.0, Vec::new()) };
    let tried = || outcomes.iter().step_by(outcomes.len().div_ceil(ROOM_SCANS).max(1));
    let with = |narrowing: f64| {
        let (mut loss, mut pairs) = (0.0, Vec::new());
        for outcome @ Outcome { truth, belief, .. } in tried() {
            let shares = map.probabilities(&blurred(belief, blur, outcome.scale(scale)), narrowing);
            let is_right = |room: usize| f64::from(map.rooms[room].1 == truth.room);
            loss += shares
                .iter()
                .map(|&(room, share)| share * (share - 2.0 * is_right(room)))
                .sum::<f64>();
            let best = shares.iter().max_by(|a, b| a.1.total_cmp(&b.1));
            pairs.extend(best.map(|best| (&truth.room, &map.rooms[best.0].1)));
        }
        (loss, (narrowing, RoomFigures::of(pairs)))
    };
    NARROWINGS
        .map(with)
        .into_iter()
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|best| best.1)
        .unwrap_or_default()
}
