use serde::{Deserialize, Serialize};
use survey::Survey;
use survey::setting::{Invalid, positive, within};

use crate::{Agent, Error, Training};

/// Where an episode starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Init {
    /// At the window around the whole site.
    General,
    /// At a window around the weighted-KNN estimate.
    Knn,
}

/// Which inputs get noise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NoiseOn {
    /// The access points that the scan heard.
    Heard,
    /// Every access point.
    All,
}

/// How playing and learning take turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Schedule {
    /// 128 episodes side by side, and an update every 128 transitions.
    Lockstep,
    /// One episode at a time, and an update after every step: Algorithm 1 to the letter.
    Online,
    /// Any other pair.
    Custom {
        /// Episodes played side by side.
        episodes: usize,
        /// Transitions per update.
        transitions: usize,
    },
}

impl Schedule {
    /// Episodes played side by side, and transitions per update.
    pub fn pace(self) -> (usize, usize) {
        match self {
            Self::Lockstep => (128, 128),
            Self::Online => (1, 1),
            Self::Custom { episodes, transitions } => (episodes, transitions),
        }
    }
}

impl std::fmt::Display for Schedule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Lockstep => write!(f, "lockstep"),
            Self::Online => write!(f, "online"),
            Self::Custom { episodes, transitions } => {
                write!(f, "custom ({episodes}, {transitions})")
            }
        }
    }
}

/// Every setting of the method. The defaults are the paper's, where it gives one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// How many iterations to train for.
    pub iterations: usize,
    /// Episodes in an iteration. Without it, there is one for every training scan.
    pub episodes: Option<usize>,
    /// How playing and learning take turns.
    pub schedule: Schedule,
    /// σ of the Gaussian noise on the RSSI at every step of an episode, in dB.
    pub noise: f64,
    /// Which inputs get noise.
    pub noise_on: NoiseOn,
    /// The dB above the noise floor that enter the network as 1.
    pub rssi_unit: f64,
    /// Where an episode starts.
    pub init: Init,
    /// The radius of the first window under KNN initialisation.
    pub knn_radius: f64,
    /// The neighbours that place that window.
    pub knn_k: usize,
    /// The rules of the game.
    pub env: env::Settings,
    /// The Q-network and how it learns.
    pub learner: dqn::Settings,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            iterations: 1000,
            episodes: None,
            schedule: Schedule::Lockstep,
            noise: 10.0,
            noise_on: NoiseOn::Heard,
            rssi_unit: 30.0,
            init: Init::General,
            knn_radius: 30.0,
            knn_k: 5,
            env: env::Settings::default(),
            learner: dqn::Settings::default(),
        }
    }
}

impl Settings {
    /// Fails on a value that is out of range.
    pub fn validate(&self) -> Result<(), Invalid> {
        let (episodes, transitions) = self.schedule.pace();
        within("iterations", self.iterations, 1..=1_000_000)?;
        within("episodes", self.episodes.unwrap_or(1), 1..=10_000_000)?;
        within("schedule.custom.episodes", episodes, 1..=65_536)?;
        within("schedule.custom.transitions", transitions, 1..=65_536)?;
        within("noise", self.noise, 0.0..=100.0)?;
        within("rssi_unit", self.rssi_unit, 0.1..=1000.0)?;
        positive("knn_radius", self.knn_radius)?;
        within("knn_k", self.knn_k, 1..=10_000)?;
        self.env.validate()?;
        self.learner.validate()
    }

    /// Trains an agent from start to end. [`Training`] does it an iteration at a time.
    pub fn fit(&self, survey: &Survey, seed: u64) -> Result<Agent, Error> {
        let mut training = Training::new(self, survey, seed)?;
        training.run(|_, _| Ok::<_, Error>(()))?;
        training.agent()
    }
}
