//! What `--plot` draws.

pub mod along;
pub mod answers;
pub mod drift;
pub mod errors;

use plot::{Figure, Ink, Panel};
use survey::{Level, Survey};

use crate::rooms;
use terminal::console::note;

/// A figure has a panel for at most this many floors.
const MOST_FLOORS: usize = 24;

fn floors_to_draw(mut levels: Vec<Level>) -> Vec<Level> {
    if levels.len() > MOST_FLOORS {
        note(format_args!(
            "note: the figure shows the first {MOST_FLOORS} of {} floors",
            levels.len()
        ));
        levels.truncate(MOST_FLOORS);
    }
    levels
}

/// The places of a survey called `name`, or how many scans each of its rooms has.
pub fn surveyed(survey: &Survey, name: &str) -> Figure {
    if survey.has_positions() {
        let panels =
            plot::floor_maps(survey, &floors_to_draw(survey.levels()), Ink::Series(0), &[]);
        return Figure::new(format!("Surveyed places of {name}"), 3, panels);
    }
    let rooms = rooms::sizes(survey).into_iter().map(|(room, scans)| (room, vec![scans as f64]));
    Figure::new(
        format!("Rooms of {name}"),
        1,
        vec![Panel::bars("scans", vec![String::new()], rooms.collect())],
    )
}
