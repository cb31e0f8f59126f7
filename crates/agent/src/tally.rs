use env::Episode;
use serde::{Deserialize, Serialize};
use survey::{Point, Score, mean};

/// Means over the episodes of one pass. The first four are the panels of Fig. 5.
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
    /// The highest Q of a state, over the moves that were not random.
    pub q: Option<f64>,
    /// The loss of the updates, if the pass made any.
    pub loss: Option<f64>,
}

/// Sums up episodes as they end.
#[derive(Default)]
pub(crate) struct Tally {
    pub reward: f64,
    steps: usize,
    iow: f64,
    chosen_values: Vec<f64>,
    ends: Vec<(Option<Point>, Point)>,
}

impl Tally {
    pub fn choose(&mut self, q: f32) {
        self.chosen_values.push(q.into());
    }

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
            q: mean(self.chosen_values),
            loss: None,
        }
    }
}
