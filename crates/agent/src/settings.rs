use env::Reward;
use runtime::paper::Beam;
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

/// What KNN compares a scan with, for the first window and for hints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Neighbours {
    /// Single scans, by Euclidean distance, as in the paper. A training scan is never its own neighbour.
    Scans,
    /// The mean scan of each place, by Sørensen distance. A training scan mostly does without its own place and walk.
    Places,
}

/// What `knn_radius` and `env.target_radius` are measured in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Lengths {
    /// The survey's own units.
    Survey,
    /// KNN's median error at places that it has not seen, so that one setting suits every site.
    KnnErrors,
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
    #[serde(skip_serializing_if = "Option::is_none")]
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
    /// What those neighbours are.
    pub neighbours: Neighbours,
    /// The state also says where KNN would answer with each of these k.
    pub hints: Vec<usize>,
    /// What the radii are measured in.
    pub lengths: Lengths,
    /// How training scans are altered.
    pub augment: augment::Settings,
    /// The windows that a search follows.
    pub beam: Beam,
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
            neighbours: Neighbours::Scans,
            hints: Vec::new(),
            lengths: Lengths::Survey,
            augment: augment::Settings::default(),
            beam: Beam::default(),
            env: env::Settings::default(),
            learner: dqn::Settings::default(),
        }
    }
}

impl Settings {
    /// The method `dqn`: settings that were chosen at places held out of training. `experiments/generalise.toml` adds
    /// them one at a time.
    pub fn generalising() -> Self {
        Self {
            iterations: 400,
            episodes: Some(1000),
            noise: 0.0,
            augment: augment::Settings {
                blend: 0.8,
                drop: 0.4,
                fading: 3.0,
                stray: 0.2,
                offset: 5.0,
            },
            beam: Beam { width: 8, temperature: 0.2 },
            init: Init::Knn,
            neighbours: Neighbours::Places,
            knn_k: 4,
            knn_radius: 2.5,
            hints: vec![1, 2, 4, 8, 16],
            lengths: Lengths::KnnErrors,
            env: env::Settings {
                goes_on: true,
                reward: Reward::Approach { amount: 4.0 },
                target_radius: 0.2,
                history: 4,
                ..Default::default()
            },
            learner: dqn::Settings {
                hidden: vec![128, 128],
                dropout: 0.0,
                learning_rate: 0.003,
                learning_rate_decay: 0.992,
                epsilon_start: 0.6,
                epsilon_decay: 1.0,
                batch: 128,
                memory: 10_000,
                ..Default::default()
            },
            ..Self::default()
        }
    }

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
        within("hints (how many)", self.hints.len(), 0..=100)?;
        self.hints.iter().try_for_each(|&k| within("hints", k, 1..=10_000))?;
        self.augment.validate()?;
        self.beam.validate()?;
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
