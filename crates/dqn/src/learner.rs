use candle_core::Tensor;
use store::Archive;
use survey::random::Random;

use crate::{Error, Network, Replay, Rows, Scratch, Settings, Target, Trainer, Transition};

/// A Q-network with its replay memory and optimiser.
pub struct Learner {
    settings: Settings,
    network: Network,
    /// The network of the previous iteration, if that one gives the targets.
    frozen: Option<Network>,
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
        let target_network = self.frozen.as_ref().unwrap_or(&self.network);
        let targets = targets(&self.settings, target_network, &batch, &mut self.scratch)?;
        let actions =
            Tensor::from_iter(batch.iter().map(|t| t.action as u32), self.network.device())?;
        let loss = |outputs: &Tensor| {
            let taken = self.settings.head(outputs)?.gather(&actions.unsqueeze(1)?, 1)?;
            (taken.squeeze(1)? - targets)?.sqr()?.mean_all()
        };
        let states: Rows = batch.iter().map(|transition| &transition.state[..]).collect();
        let rate = self.settings.learning_rate;
        let (loss, _) = self.trainer.step(&mut self.network, &states, rate, random, loss)?;
        Ok(Some(loss.into()))
    }

    /// Q for each of the `states` and each action, row after row.
    pub fn values(&self, states: &Rows, scratch: &mut Scratch) -> Result<Vec<f32>, Error> {
        self.settings.values(&self.network, states, scratch)
    }

    /// Stores all that is needed to go on from the end of an iteration.
    pub fn save(&self, archive: &mut Archive) -> Result<(), Error> {
        archive.put_json("replay", &self.replay);
        self.network.save("network", archive)?;
        self.trainer.save("adam", archive)
    }

    /// Takes up the state that a learner with the same settings saved.
    pub fn restore(&mut self, archive: &Archive) -> Result<(), Error> {
        let widths =
            self.settings.widths(self.network.inputs(), self.settings.actions(&self.network));
        self.network = Network::load(&widths, self.settings.backend, "network", archive)?;
        self.replay = archive.get_json("replay")?;
        self.trainer.restore("adam", archive)
    }
}

/// r + γ·max Q(next state) for each transition. One that ended its episode has only its reward.
fn targets(
    settings: &Settings,
    network: &Network,
    batch: &[&Transition],
    scratch: &mut Scratch,
) -> Result<Tensor, Error> {
    let next: Rows = batch.iter().filter_map(|transition| transition.next.as_deref()).collect();
    let values = settings.values(network, &next, scratch)?;
    let mut futures = values.chunks(settings.actions(network)).map(|q| q[nn::best(q)]);
    let target = |transition: &&Transition| {
        let future = transition.next.as_ref().and_then(|_| futures.next()).unwrap_or(0.0);
        transition.reward + settings.discount as f32 * future
    };
    Ok(Tensor::from_iter(batch.iter().map(target), network.device())?)
}
