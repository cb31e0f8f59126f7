//! What is said about rooms.

use std::collections::BTreeMap;

use locator::evaluate::{RoomFigures, RoomNames};
use survey::{Cell, Record, Survey};

use terminal::console::{percent, table};

/// Rooms that are listed, and rooms that each is said to be taken for.
const MOST_LISTED: usize = 15;
const MOST_CONFUSIONS: usize = 3;
/// A room needs more scans if fewer than this share of them are right, or if it has fewer than these.
const ENOUGH_HITS: f64 = 0.9;
const ENOUGH_SCANS: usize = 10;

/// The scans of each room.
pub fn sizes(survey: &Survey) -> BTreeMap<String, usize> {
    let room = |record: &Record| Cell { level: record.level.clone(), room: record.room.clone() };
    let rooms: Vec<Cell> = survey.records.iter().map(room).collect();
    let names = RoomNames::among(&rooms);
    let mut sizes = BTreeMap::new();
    for name in rooms.iter().filter_map(|room| names.of(room)) {
        *sizes.entry(name).or_default() += 1;
    }
    sizes
}

/// A table of `rooms`, which begin with the worst, and where the `trained` survey needs more scans.
pub fn confusion(rooms: &[RoomFigures], trained: &Survey) -> String {
    if rooms.is_empty() {
        return String::new();
    }
    let mut rows = vec![["room", "scans", "right", "taken for"].map(String::from).to_vec()];
    for RoomFigures { room, scans, hit, taken_for } in rooms.iter().take(MOST_LISTED) {
        let others: Vec<_> = taken_for
            .iter()
            .take(MOST_CONFUSIONS)
            .map(|(other, count)| format!("{other} ({count})"))
            .collect();
        let others = if others.is_empty() { "-".into() } else { others.join(", ") };
        rows.push(vec![room.clone(), scans.to_string(), percent(Some(*hit)), others]);
    }
    let mut text = format!("\n{}", table(&rows));
    if let left @ 1.. = rooms.len().saturating_sub(MOST_LISTED) {
        text += &format!("{left} more room(s) do as well or better.\n");
    }
    let sizes = sizes(trained);
    let confused =
        rooms.iter().filter(|figures| figures.hit < ENOUGH_HITS).map(|figures| &figures.room);
    let mut needy: Vec<&str> = confused.take(MOST_LISTED).map(String::as_str).collect();
    // Where places have positions, a room of a few scans is as well known as its surroundings.
    let small = sizes
        .iter()
        .filter(|(room, scans)| **scans < ENOUGH_SCANS && !needy.contains(&room.as_str()));
    let small: Vec<&str> =
        small.filter(|_| !trained.has_positions()).map(|(room, _)| room.as_str()).collect();
    needy.extend(small);
    needy.truncate(MOST_LISTED);
    if !needy.is_empty() {
        text +=
            &format!("Collect more scans, at other spots and times, in: {}.\n", needy.join(", "));
    }
    text
}
