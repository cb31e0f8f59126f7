//! How a belief is shared among rooms.

use belief::Layout;
use evaluate::RoomFigures;
use runtime::calibration::{Blur, Scale};
use survey::Cell;

use super::outcome::Outcome;

/// Rooms end at walls and errors do not, so a belief may give truer probabilities for rooms if it is this much narrower.
const NARROWINGS: [f64; 4] = [0.3, 0.5, 0.7, 1.0];
/// That is tried on at most this many scans.
const MOST_SCANS: usize = 2000;

/// The narrowing with the least Brier score for the rooms of the `outcomes`, and how each room then fares.
pub(super) fn fit(
    layout: &Layout,
    outcomes: &[Outcome],
    scale: Scale,
    blur: Blur,
) -> (f64, Vec<RoomFigures>) {
    let rooms = layout.rooms();
    let with = |narrowing: f64| {
        let mut loss = 0.0;
        let mut pairs = Vec::new();
        for Outcome { truth, sharp, .. } in
            outcomes.iter().step_by(outcomes.len().div_ceil(MOST_SCANS).max(1))
        {
            let truth = Cell { level: truth.level.clone(), room: truth.room.clone() };
            let shares =
                layout.room_probabilities(&blur.apply(&sharp.belief, scale.of(sharp)), narrowing);
            for &(room, share) in &shares {
                loss += share * (share - 2.0 * f64::from(rooms[room] == truth));
            }
            let best = shares.iter().max_by(|a, b| a.1.total_cmp(&b.1));
            pairs.extend(best.map(|best| [truth, rooms[best.0].clone()]));
        }
        (loss, (narrowing, RoomFigures::of(&pairs)))
    };
    let best = NARROWINGS.map(with).into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|best| best.1).unwrap_or_default()
}
