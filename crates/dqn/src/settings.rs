use serde::{Deserialize, Serialize};
use survey::setting::{Invalid, within};

use crate::Backend;

/// Which network gives the value of the next state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Target {
    /// The one being trained (Algorithm 1).
    Current,
    /// The one at the end of the previous iteration (Eq. 9).
    PreviousIteration,
    /// A copy that is renewed after every so many updates (Mnih et al., 2015).
    Every(usize),
}

/// How an error in Q is punished.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    /// By its square, as in the paper.
    Squared,
    /// By half its square up to 1, and linearly beyond.
    Huber,
}

/// The learner's settings. The defaults are the paper's, where it gives one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Units in each hidden layer.
    pub hidden: Vec<usize>,
    /// Whether the last layer gives a state's value and each action's advantage (Wang et al., 2016).
    pub dueling: bool,
    /// The chance that a hidden unit is dropped in an update.
    pub dropout: f64,
    /// Adam's step size.
    pub learning_rate: f64,
    /// What that is multiplied by after each iteration.
    pub learning_rate_decay: f64,
    /// γ.
    pub discount: f64,
    /// Which network gives the value of the next state.
    pub target: Target,
    /// Whether the network being trained chooses the next action, and the `target` only values it (van
    /// Hasselt et al., 2016). That takes two networks, so [`Target::Current`] then means the previous
    /// iteration's.
    pub double: bool,
    /// How an error in Q is punished.
    pub loss: Loss,
    /// Transitions in the replay memory.
    pub memory: usize,
    /// Transitions in an update.
    pub batch: usize,
    /// ε in the first iteration.
    pub epsilon_start: f64,
    /// What ε is multiplied by after each iteration.
    pub epsilon_decay: f64,
    /// What does the arithmetic.
    pub backend: Backend,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            hidden: vec![512, 512],
            dueling: false,
            dropout: 0.1,
            learning_rate: 0.001,
            learning_rate_decay: 1.0,
            discount: 0.1,
            target: Target::Current,
            double: false,
            loss: Loss::Squared,
            memory: 2000,
            batch: 100,
            epsilon_start: 1.0,
            epsilon_decay: 0.995,
            backend: Backend::Tuned,
        }
    }
}

impl Settings {
    /// Fails on a value that is out of range.
    pub fn validate(&self) -> Result<(), Invalid> {
        within("hidden (the number of layers)", self.hidden.len(), 0..=16)?;
        self.hidden.iter().try_for_each(|&units| within("hidden", units, 1..=8192))?;
        within("dropout", self.dropout, 0.0..=0.95)?;
        within("learning_rate", self.learning_rate, 1e-9..=1.0)?;
        within("learning_rate_decay", self.learning_rate_decay, 0.0..=1.0)?;
        within("discount", self.discount, 0.0..=1.0)?;
        if let Target::Every(updates) = self.target {
            within("target.every", updates, 1..=1_000_000_000)?;
        }
        within("memory", self.memory, 1..=10_000_000)?;
        within("batch", self.batch, 1..=self.memory.min(65_536))?;
        within("epsilon_start", self.epsilon_start, 0.0..=1.0)?;
        within("epsilon_decay", self.epsilon_decay, 0.0..=1.0)
    }

    /// The chance of a random action after `iterations` finished ones.
    pub fn epsilon(&self, iterations: usize) -> f64 {
        self.epsilon_start * self.epsilon_decay.powf(iterations as f64)
    }

    /// The target network in use.
    pub(crate) fn target(&self) -> Target {
        match self.target {
            Target::Current if self.double => Target::PreviousIteration,
            target => target,
        }
    }

    /// The widths of a network with these hidden layers, for so many `actions`.
    pub fn widths(&self, inputs: usize, actions: usize) -> Vec<usize> {
        [&[inputs], &self.hidden[..], &[actions + usize::from(self.dueling)]].concat()
    }
}
