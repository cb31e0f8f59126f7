use candle_core::Tensor;
use store::Archive;
use survey::random::Random;

use crate::{Error, Network, Replay, Rows, Scratch, Settings, Target, Trainer, Transition};

/// A Q-network with its replay memory and optimiser.
pub struct Learner {
    settings: Settings,
    network: Network,
    /// An earlier copy of the network, if one gives the targets.
    frozen: Option<Network>,
    updates: usize,
    /// This iteration's learning rate.
    rate: f64,
    trainer: Trainer,
    replay: Replay,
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
            updates: 0,
            rate: settings.learning_rate,
            replay: Replay::new(settings.memory),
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

    /// Call before each iteration, with the number of those that are `done`.
    pub fn begin_iteration(&mut self, done: usize) -> Result<(), Error> {
        self.rate =
            self.settings.learning_rate * self.settings.learning_rate_decay.powf(done as f64);
        if self.settings.target() == Target::PreviousIteration {
            self.frozen = Some(self.network.snapshot()?);
        }
        Ok(())
    }

    /// Line 8: stores a transition.
    pub fn remember(&mut self, transition: Transition) {
        self.replay.push(transition);
    }

    /// One gradient step on a batch from memory, once the memory holds one. Returns the loss before
    /// the step.
    pub fn update(&mut self, random: &mut Random) -> Result<Option<f64>, Error> {
        let Self { settings, network, frozen, updates, rate, trainer, replay, scratch } = self;
        // Line 9.
        let Some(batch) = replay.sample(settings.batch, random) else { return Ok(None) };
        if matches!(settings.target, Target::Every(period) if updates.is_multiple_of(period)) {
            *frozen = Some(network.snapshot()?);
        }
        *updates += 1;

        // Line 10.
        let targets = settings.targets(network, frozen.as_ref(), &batch, scratch)?;

        // Line 11.
        let states: Rows = batch.iter().map(|transition| &transition.state[..]).collect();
        let loss = |outputs: &Tensor| {
            let device = outputs.device();
            let actions = Tensor::from_iter(batch.iter().map(|t| t.action as u32), device)?;
            let taken = settings.head(outputs)?.gather(&actions.unsqueeze(1)?, 1)?.squeeze(1)?;
            settings.loss.of(&taken, &Tensor::new(targets, device)?)
        };
        let (loss, _) = trainer.step(network, &states, *rate, random, loss)?;
        Ok(Some(loss.into()))
    }

    /// Q for each of the `states` and each action, row after row.
    pub fn values(&self, states: &Rows, scratch: &mut Scratch) -> Result<Vec<f32>, Error> {
        self.settings.values(&self.network, states, scratch)
    }

    /// Stores all that is needed to go on from the end of an iteration.
    pub fn save(&self, archive: &mut Archive) -> Result<(), Error> {
        archive.put_json("replay", &self.replay);
        archive.put_json("updates", &(self.updates, self.frozen.is_some()));
        self.network.save("network", archive)?;
        self.frozen.iter().try_for_each(|frozen| frozen.save("frozen", archive))?;
        self.trainer.save("adam", archive)
    }

    /// Takes up the state that a learner with the same settings saved.
    pub fn restore(&mut self, archive: &Archive) -> Result<(), Error> {
        let widths =
            self.settings.widths(self.network.inputs(), self.settings.actions(&self.network));
        let load = |name| Network::load(&widths, self.settings.backend, name, archive);
        let (updates, is_frozen): (usize, bool) = archive.get_json("updates")?;
        (self.network, self.updates) = (load("network")?, updates);
        self.frozen = is_frozen.then(|| load("frozen")).transpose()?;
        self.replay = archive.get_json("replay")?;
        self.trainer.restore("adam", archive)
    }
}
