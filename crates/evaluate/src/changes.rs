use survey::{Cell, mean};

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

impl RoomChanges {
    /// Each of the `sequences` is pairs of the true room and the answer. `None` if there are no pairs.
    pub(crate) fn of(sequences: impl Iterator<Item = Vec<[Cell; 2]>>) -> Option<Self> {
        let mut scans = 0;
        let mut answered = 0;
        let mut delays = Vec::new();
        for sequence in sequences {
            scans += sequence.len();
            answered += sequence.windows(2).filter(|pair| pair[0][1] != pair[1][1]).count();
            for stay in sequence.chunk_by(|a, b| a[0] == b[0]).skip(1) {
                delays
                    .push(stay.iter().take_while(|[truth, answer]| truth != answer).count() as f64);
            }
        }
        (scans > 0).then(|| Self { answered, real: delays.len(), delay: mean(delays) })
    }
}
