use env::Episode;
use serde::{Deserialize, Serialize};
use survey::{Point, Score};

/// Means over the episodes of one pass: the four panels of Fig. 5.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Means {
    /// Moves in an episode.
    pub steps: f64,
    /// The sum of an episode's rewards.
    pub reward: f64,
    /// The last window's IoW.
    pub iow: f64,
    /// The distance from the last window's centre to the true position.
    pub error: f64,
}

/// Sums up episodes as they end.
#[derive(Default)]
pub(crate) struct Tally {
    pub reward: f64,
    steps: usize,
    iow: f64,
    ends: Vec<(Option<Point>, Point)>,
}

impl Tally {
    pub fn end(&mut self, episode: &Episode) {
        self.steps += episode.search().steps();
        self.iow += episode.iow();
        self.ends.push((Some(episode.search().window().centre), episode.position()));
    }

    pub fn means(self) -> Means {
        let episodes = self.ends.len() as f64;
        Means {
            steps: self.steps as f64 / episodes,
            reward: self.reward / episodes,
            iow: self.iow / episodes,
            error: Score::of(self.ends).mean().unwrap_or(f64::NAN),
        }
    }
}
