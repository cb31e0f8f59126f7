//! From the last layer's outputs to Q. It is ordinary candle, so a change needs no gradient.

use candle_core::Tensor;

use crate::{Error, Network, Rows, Scratch, Settings};

impl Settings {
    /// Q as `batch × actions`, given the outputs of the layers.
    pub fn head(&self, outputs: &Tensor) -> candle_core::Result<Tensor> {
        if !self.dueling {
            return Ok(outputs.clone());
        }
        let value = outputs.narrow(1, 0, 1)?;
        let advantages = outputs.narrow(1, 1, outputs.dim(1)? - 1)?;
        advantages.broadcast_add(&(value - advantages.mean_keepdim(1)?)?)
    }

    /// Q for each of the `states` and each action, row after row.
    pub fn values(
        &self,
        network: &Network,
        states: &Rows,
        scratch: &mut Scratch,
    ) -> Result<Vec<f32>, Error> {
        if states.is_empty() {
            return Ok(Vec::new());
        }
        let shape = (states.len(), network.outputs());
        let outputs =
            Tensor::from_slice(network.predict(states, scratch)?, shape, network.device())?;
        Ok(self.head(&outputs)?.flatten_all()?.to_vec1()?)
    }

    pub(crate) fn actions(&self, network: &Network) -> usize {
        network.outputs() - usize::from(self.dueling)
    }
}
