use store::Archive;
use survey::random::Random;

use crate::{Error, Network, Replay, Rows, Scratch, Settings, Target, Trainer, Transition};

/// The index of the largest value; the first, if several are.
pub fn best(values: &[f32]) -> usize {
    (0..values.len()).fold(0, |best, i| if values[i] > values[best] { i } else { best })
}

/// A Q-network with its replay memory and optimiser.
pub struct Learner {
    settings: Settings,
    network: Network,
    /// The network of the previous iteration, if that one gives the targets.
    frozen: Option<Network>,
    trainer: Trainer,
    replay: Replay,
    rows: Rows,
    scratch: Scratch,
}

impl Learner {
    /// A learner that starts from `network`.
    pub fn new(settings: &Settings, network: Network) -> Result<Self, Error> {
        Ok(Self {
            settings: settings.clone(),
            trainer: Trainer::new(&network, settings.dropout as f32)?,
            network,
            frozen: None,
            replay: Replay::new(settings.memory),
            rows: Rows::default(),
            scratch: Scratch::default(),
        })
    }

    /// The Q-network.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The replay memory.
    pub fn replay(&self) -> &Replay {
        &self.replay
    }

    /// Call before each iteration.
    pub fn begin_iteration(&mut self) -> Result<(), Error> {
        if self.settings.target == Target::PreviousIteration {
            self.frozen = Some(self.network.snapshot()?);
        }
        Ok(())
    }

    /// Stores a transition.
    pub fn remember(&mut self, transition: Transition) {
        self.replay.push(transition);
    }

    /// One gradient step on a batch from memory, once the memory holds one. Returns the mean
    /// squared error before the step.
    pub fn update(&mut self, random: &mut Random) -> Result<Option<f64>, Error> {
        let Some(batch) = self.replay.sample(self.settings.batch, random) else { return Ok(None) };
        let actions = self.network.outputs();

        self.rows.clear();
        for next in batch.iter().filter_map(|transition| transition.next.as_ref()) {
            self.rows.push(next.iter().copied());
        }
        let judge = self.frozen.as_ref().unwrap_or(&self.network);
        let mut next_values = judge.predict(&self.rows, &mut self.scratch)?.chunks(actions);

        self.rows.clear();
        batch.iter().for_each(|transition| self.rows.push(transition.state.iter().copied()));
        let values = self.trainer.forward(&self.network, &self.rows, random)?;

        let (mut loss, mut gradient) = (0.0, vec![0.0; values.len()]);
        for (row, transition) in batch.iter().enumerate() {
            let next = transition.next.as_ref().and_then(|_| next_values.next());
            let future = next.map_or(0.0, |values| values[best(values)]);
            let taken = row * actions + transition.action;
            let error =
                values[taken] - (transition.reward + self.settings.discount as f32 * future);
            gradient[taken] = 2.0 * error / batch.len() as f32;
            loss += f64::from(error * error) / batch.len() as f64;
        }
        self.trainer.descend(&mut self.network, &gradient, self.settings.learning_rate)?;
        Ok(Some(loss))
    }

    /// Stores all that is needed to go on from the end of an iteration.
    pub fn save(&self, archive: &mut Archive) -> Result<(), Error> {
        archive.put_json("replay", &self.replay);
        self.network.save("network", archive)?;
        self.trainer.save("adam", archive)
    }

    /// Takes up the state that a learner with the same settings saved.
    pub fn restore(&mut self, archive: &Archive) -> Result<(), Error> {
        let widths = self.settings.widths(self.network.inputs(), self.network.outputs());
        self.network = Network::load(&widths, self.settings.backend, "network", archive)?;
        self.replay = archive.get_json("replay")?;
        self.trainer.restore("adam", archive)
    }
}
