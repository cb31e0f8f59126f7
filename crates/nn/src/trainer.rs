use candle_core::backprop::GradStore;
use candle_core::{Tensor, Var};
use rand::Rng;
use store::Archive;
use survey::random::Random;

use crate::adam::{Adam, UNTIL_AT_REST};
use crate::{Error, Network, Rows, Scratch, Width, plain};
use kernels::{Below, Dropout, Panels};

/// Trains a [`Network`] with Adam.
///
/// [`Self::step`] takes a head and a loss in ordinary candle. Its two halves, [`Self::forward`] and
/// [`Self::descend`], are for a caller who already has the gradient, as an embedding gives it.
pub struct Trainer {
    adams: Vec<Adam>,
    dropout: Dropout,
    scratch: Scratch,
    /// The plain path's outputs, with the graph behind them.
    graph: Option<Tensor>,
    columns: Rows,
    /// The gradient of a layer's outputs, and of its inputs.
    gradients: [Panels; 2],
    sums: Panels,
}

impl Trainer {
    /// A trainer that drops each hidden unit with chance `dropout`.
    pub fn new(network: &Network, dropout: f32) -> Result<Self, Error> {
        let adams = network.layers.iter().map(|layer| Adam::new(layer, UNTIL_AT_REST));
        Ok(Self {
            adams: adams.collect::<Result<_, _>>()?,
            dropout: Dropout { chance: dropout, seed: 0 },
            scratch: Scratch::default(),
            graph: None,
            columns: Rows::default(),
            gradients: Default::default(),
            sums: Panels::default(),
        })
    }

    /// One step of Adam at `rate` on the `loss`, which is given the outputs as `batch × outputs`.
    ///
    /// candle's autograd takes the gradient from the loss back to the outputs, and the backend takes
    /// it on through the layers. Returns the loss before the step, and the gradients of any `Var`s
    /// that it used, for a `candle_nn::Optimizer`.
    pub fn step(
        &mut self,
        network: &mut Network,
        input: &Rows,
        rate: f64,
        random: &mut Random,
        loss: impl FnOnce(&Tensor) -> candle_core::Result<Tensor>,
    ) -> Result<(f32, GradStore), Error> {
        let shape = (input.len(), network.outputs());
        let outputs =
            Var::from_slice(self.forward(network, input, random)?, shape, network.device())?;
        let loss = loss(&outputs)?;
        let gradients = loss.backward()?;
        let gradient = gradients.get(&outputs).ok_or(Error::Detached)?;
        self.descend(network, &gradient.flatten_all()?.to_vec1()?, rate)?;
        Ok((loss.to_scalar()?, gradients))
    }

    /// The outputs for a batch, row after row, with dropout.
    pub fn forward(
        &mut self,
        network: &Network,
        input: &Rows,
        random: &mut Random,
    ) -> Result<&[f32], Error> {
        self.dropout.seed = random.random();
        if let Some(width) = network.backend.width() {
            network.forward_tuned(width, input, self.dropout, &mut self.scratch)?;
        } else {
            let output =
                plain::forward(&network.layers, &plain::tensor(network, input)?, self.dropout)?;
            self.scratch.output = output.flatten_all()?.to_vec1()?;
            self.graph = Some(output);
        }
        let output = &self.scratch.output;
        if output.iter().all(|value| value.is_finite()) { Ok(output) } else { Err(Error::Diverged) }
    }

    /// One step of Adam at `rate`, given the gradient for the outputs of the last forward pass.
    pub fn descend(
        &mut self,
        network: &mut Network,
        gradient: &[f32],
        rate: f64,
    ) -> Result<(), Error> {
        assert_eq!(gradient.len(), self.scratch.output.len(), "one gradient for each output");
        if let Some(width) = network.backend.width() {
            return self.descend_tuned(width, network, gradient, rate);
        }
        let output = self.graph.take().expect("a forward pass comes before each step");
        let gradient = Tensor::from_slice(gradient, output.shape(), output.device())?;
        let gradients = (output * gradient)?.sum_all()?.backward()?;
        for (layer, adam) in network.layers.iter().zip(&mut self.adams) {
            let gradient = gradients.get(&layer.var).expect("every layer feeds the output");
            adam.step_plain(layer, gradient, rate)?;
        }
        Ok(())
    }

    fn descend_tuned(
        &mut self,
        width: Width,
        network: &Network,
        output_gradient: &[f32],
        rate: f64,
    ) -> Result<(), Error> {
        let Self { adams, dropout, scratch, columns, gradients: [above, gradient], sums, .. } =
            self;
        above.pack(output_gradient, network.outputs());
        for (i, (layer, adam)) in network.layers.iter().zip(adams).enumerate().rev() {
            columns.transpose(&scratch.inputs[i], layer.shape.rows);
            let below = (i > 0).then_some(Below { gradient, gain: dropout.gain(), sums });
            adam.step_tuned(width, layer, columns, above, rate, below)?;
            std::mem::swap(above, gradient);
        }
        Ok(())
    }

    /// Stores Adam's state under `name`.
    pub fn save(&self, name: &str, archive: &mut Archive) -> Result<(), Error> {
        for (i, adam) in self.adams.iter().enumerate() {
            adam.save(&format!("{name}.{i}"), archive)?;
        }
        Ok(())
    }

    /// Takes up the state that [`Self::save`] stored.
    pub fn restore(&mut self, name: &str, archive: &Archive) -> Result<(), Error> {
        let mut adams = self.adams.iter_mut().enumerate();
        adams.try_for_each(|(i, adam)| adam.restore(&format!("{name}.{i}"), archive))
    }
}
