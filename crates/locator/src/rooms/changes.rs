use survey::mean;

use crate::Evaluation;

/// How often the room changes along each sequence, over the scans that have a room and an answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RoomChanges {
    /// In the answers.
    pub answered: usize,
    /// In truth.
    pub real: usize,
    /// The mean number of scans in a new room before the answer is that room, or else before it is left.
    pub delay: Option<f64>,
}

impl Evaluation {
    /// `None` unless both the scans and the answers have rooms.
    pub fn room_changes(&self) -> Option<RoomChanges> {
        let (truth, answer) =
            (|scan: usize| &self.survey.records[scan].room, |scan: usize| &self.fixes[scan].room);
        let (mut answered, mut delays, mut scans) = (0, Vec::new(), 0);
        for mut sequence in self.survey.sequences() {
            sequence.retain(|&scan| truth(scan).is_some() && self.fixes[scan].is_answer());
            scans += sequence.len();
            answered +=
                sequence.windows(2).filter(|pair| answer(pair[0]) != answer(pair[1])).count();
            let stays = sequence.chunk_by(|&a, &b| truth(a) == truth(b)).skip(1);
            delays.extend(stays.map(|stay| {
                stay.iter().take_while(|&&scan| answer(scan) != truth(scan)).count() as f64
            }));
        }
        (self.knows[crate::evaluation::ROOM] && scans > 0).then(|| RoomChanges {
            answered,
            real: delays.len(),
            delay: mean(delays),
        })
    }
}
