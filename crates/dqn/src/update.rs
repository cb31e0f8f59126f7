//! What an update aims at: the target and the loss. Line numbers are those of Algorithm 1 in the manual.

use candle_core::Tensor;

use crate::{Error, Loss, Network, Rows, Scratch, Settings, Transition, best};

impl Settings {
    /// Line 10: y = r + γ·max Q(next state), for each transition. One that ended its episode has only
    /// its reward.
    ///
    /// The `frozen` network, if there is one, gives Q in place of the `network` being trained.
    pub fn targets(
        &self,
        network: &Network,
        frozen: Option<&Network>,
        batch: &[&Transition],
        scratch: &mut Scratch,
    ) -> Result<Vec<f32>, Error> {
        let next: Rows = batch.iter().filter_map(|transition| transition.next.as_deref()).collect();
        let values = self.values(frozen.unwrap_or(network), &next, scratch)?;
        let choosing =
            if self.double { self.values(network, &next, scratch)? } else { values.clone() };
        let actions = self.actions(network);
        let mut futures = values
            .chunks(actions)
            .zip(choosing.chunks(actions))
            .map(|(q, choosing)| q[best(choosing)]);
        let target = |transition: &&Transition| {
            let future = transition.next.as_ref().and_then(|_| futures.next()).unwrap_or(0.0);
            transition.reward + self.discount as f32 * future
        };
        Ok(batch.iter().map(target).collect())
    }
}

impl Loss {
    /// Line 11: the mean loss of Q for the actions `taken`. It is ordinary candle, so a change needs no
    /// gradient.
    pub fn of(self, taken: &Tensor, targets: &Tensor) -> candle_core::Result<Tensor> {
        match self {
            Self::Squared => (taken - targets)?.sqr()?.mean_all(),
            Self::Huber => nn::candle_nn::loss::huber(taken, targets, 1.0),
        }
    }
}
