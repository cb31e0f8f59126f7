use std::collections::HashMap;

use survey::{Label, Level, Nearby, Point};

/// Each floor's surveyed places, and their rooms.
pub(crate) struct Rooms(HashMap<Level, (Nearby, Vec<Label>)>);

impl Rooms {
    /// A place has the first room that any of its scans names.
    pub fn new(scans: impl Iterator<Item = (Point, Level, Label)>) -> Self {
        let (mut floors, mut numbers) =
            (HashMap::<Level, (Vec<Point>, Vec<Label>)>::new(), HashMap::new());
        for (position, level, room) in scans {
            let (points, rooms) = floors.entry(level.clone()).or_default();
            let number = *numbers.entry((position.key(), level)).or_insert_with(|| {
                points.push(position);
                rooms.push(None);
                rooms.len() - 1
            });
            rooms[number] = rooms[number].take().or(room);
        }
        Self(
            floors
                .into_iter()
                .map(|(level, (points, rooms))| (level, (Nearby::new(points), rooms)))
                .collect(),
        )
    }

    pub fn nearest(&self, level: &Level, to: Point) -> Label {
        let (places, rooms) = self.0.get(level)?;
        rooms[places.nearest(to, 1).first()?.0].clone()
    }
}
