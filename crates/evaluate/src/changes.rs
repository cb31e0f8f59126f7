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
    /// The same in seconds, if the scans have times.
    pub seconds: Option<f64>,
}

/// A scan's time, its true room and the answer.
pub(crate) type Answered = (Option<f64>, [Cell; 2]);

impl RoomChanges {
    /// `None` if the `sequences` have no scans.
    pub(crate) fn of(sequences: impl Iterator<Item = Vec<Answered>>) -> Option<Self> {
        let mut scans = 0;
        let mut answered = 0;
        let mut delays = Vec::new();
        let mut seconds = Vec::new();
        for sequence in sequences {
            scans += sequence.len();
            answered += sequence.windows(2).filter(|pair| pair[0].1[1] != pair[1].1[1]).count();
            for stay in sequence.chunk_by(|a, b| a.1[0] == b.1[0]).skip(1) {
                let wrong = stay.iter().take_while(|(_, [truth, answer])| truth != answer).count();
                delays.push(wrong as f64);
                // A stay that is never found lasts for one more of its own steps. The next stay may be a day later.
                let last = wrong.min(stay.len() - 1);
                let stretch = wrong as f64 / last.max(1) as f64;
                seconds.extend(
                    stay[last].0.zip(stay[0].0).map(|(end, start)| stretch * (end - start)),
                );
            }
        }
        (scans > 0).then(|| Self {
            answered,
            real: delays.len(),
            delay: mean(delays),
            seconds: mean(seconds),
        })
    }
}
