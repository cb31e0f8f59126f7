//! From the last layer's outputs to Q. It is ordinary candle, so a change needs no gradient.

use candle_core::{Device, Tensor};
use nn::Panels;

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

    /// The weights of a `network` with the head made part of its last layer, or `None` if the head is not linear.
    pub fn with_head(&self, network: &Network) -> Result<Option<Vec<Panels>>, Error> {
        let mut layers = network.weights()?;
        let Some(last) = layers.pop() else { return Ok(None) };
        let shape = (last.shape().rows, last.shape().columns);
        let weights = Tensor::from_vec(last.row_major(), shape, &Device::Cpu)?;
        let folded = self.head(&weights)?;
        // A linear head gives the same for a sum of rows as for each row by itself, added up.
        let of_sum = self.head(&weights.sum_keepdim(0)?.neg()?)?;
        let gap: f32 = (of_sum + folded.sum_keepdim(0)?)?.abs()?.max_all()?.to_scalar()?;
        let size: f32 = weights.abs()?.sum_all()?.to_scalar()?;
        layers.push(Panels::of(&folded.flatten_all()?.to_vec1()?, folded.dim(1)?));
        Ok((gap <= 1e-5 * size).then_some(layers))
    }

    pub(crate) fn actions(&self, network: &Network) -> usize {
        network.outputs() - usize::from(self.dueling)
    }
}
