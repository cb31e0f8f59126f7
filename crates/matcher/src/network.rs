//! The matcher in candle. `runtime::zoom::matcher` takes the same steps to answer.

use nn::Panels;
use nn::candle_core::{D, Device, Result, Tensor, Var};
use nn::candle_nn::ops::softmax;
use runtime::Layers;
use runtime::zoom::candidates::{CANDIDATES, FEATURES, LINKS};
use runtime::zoom::matcher::{LEAST_ATTENTION, LOG_DEVIATION, MESSAGE, Matcher, OUTPUTS, Round};
use survey::random::{Random, normal};

use crate::batch::Batch;

/// The numbers that a candidate keeps, the units of a hidden layer, and the rounds of attention.
const STATE: usize = 32;
const HIDDEN: usize = 64;
const ROUNDS: usize = 3;

/// Layers with ReLU between them, each as its weights and its biases.
struct Perceptron(Vec<(Var, Var)>);

impl Perceptron {
    /// The last layer's first weights are multiplied by `gain`, so that training starts from doing little.
    fn new(widths: &[usize], gain: f32, random: &mut Random) -> Result<Self> {
        let layer = |number: usize| {
            let (inputs, outputs) = (widths[number], widths[number + 1]);
            let gain = if number + 2 == widths.len() { gain } else { std::f32::consts::SQRT_2 };
            let weights =
                (0..inputs * outputs).map(|_| gain * normal(random) / (inputs as f32).sqrt());
            Ok((
                Var::from_vec(weights.collect(), (inputs, outputs), &Device::Cpu)?,
                Var::from_vec(vec![0.0_f32; outputs], (1, outputs), &Device::Cpu)?,
            ))
        };
        (0..widths.len() - 1).map(layer).collect::<Result<_>>().map(Self)
    }

    fn forward(&self, input: &Tensor) -> Result<Tensor> {
        // One product with a column of ones adds the biases far faster than candle broadcasts.
        let ones = Tensor::ones((input.dim(0)?, 1), input.dtype(), input.device())?;
        let mut values = input.clone();
        for (number, (weights, biases)) in self.0.iter().enumerate() {
            if number > 0 {
                values = values.relu()?;
            }
            values = (values.matmul(weights)? + ones.matmul(biases)?)?;
        }
        Ok(values)
    }

    fn layers(&self) -> Result<Layers> {
        let layer = |(weights, biases): &(Var, Var)| {
            let rows = Tensor::cat(&[weights.as_tensor(), biases], 0)?;
            Ok(Panels::of(&rows.flatten_all()?.to_vec1()?, rows.dim(1)?))
        };
        self.0.iter().map(layer).collect::<Result<_>>().map(Layers)
    }
}

/// What the matcher makes of a batch.
pub struct Verdicts {
    /// Where each candidate has been moved to, from the truth.
    pub offsets: Tensor,
    /// Its weight.
    pub weights: Tensor,
    /// Its share of the vote on the cell.
    pub votes: Tensor,
    /// The logarithm of each example's deviation.
    pub log_deviations: Tensor,
}

/// The weights, as they train.
pub struct Network {
    embed: Perceptron,
    /// Each round's layers to speak, and to update.
    rounds: Vec<[Perceptron; 2]>,
    decide: Perceptron,
}

impl Network {
    /// With random weights.
    pub fn new(random: &mut Random) -> Result<Self> {
        let round = |_| {
            let speak = Perceptron::new(&[STATE, MESSAGE], 1.0, random)?;
            Ok([speak, Perceptron::new(&[STATE + LINKS * MESSAGE, HIDDEN, STATE], 0.2, random)?])
        };
        Ok(Self {
            rounds: (0..ROUNDS).map(round).collect::<Result<_>>()?,
            embed: Perceptron::new(&[FEATURES, HIDDEN, STATE], 1.0, random)?,
            decide: Perceptron::new(&[STATE, OUTPUTS], 0.05, random)?,
        })
    }

    /// All that is trained.
    pub fn variables(&self) -> Vec<Var> {
        let all = [&self.embed, &self.decide].into_iter().chain(self.rounds.iter().flatten());
        all.flat_map(|part| part.0.iter().cloned()).flat_map(<[Var; 2]>::from).collect()
    }

    /// Judges a `batch`.
    pub fn forward(&self, batch: &Batch) -> Result<Verdicts> {
        let examples = batch.mask.dim(0)?;
        let rows = examples * CANDIDATES;
        let column =
            |table: &Tensor, column| table.narrow(1, column, 1)?.reshape((examples, CANDIDATES));
        let shares =
            |table: &Tensor, number| softmax(&(column(table, number)? + &batch.mask)?, D::Minus1);
        // Each row's one value, in all columns of a message.
        let across = Tensor::ones((1, MESSAGE - 1), batch.mask.dtype(), &Device::Cpu)?;

        let mut states = self.embed.forward(&batch.features.reshape((rows, FEATURES))?)?;
        for [speak, update] in &self.rounds {
            let messages = speak.forward(&states)?;
            let attention = shares(&messages, 0)?.reshape((rows, 1))?;
            let weighed = (messages.narrow(1, 1, MESSAGE - 1)? * attention.matmul(&across)?)?;
            let over_links = |spoken: &Tensor| {
                let heard = batch.links.matmul(&spoken.reshape((examples, CANDIDATES, ()))?)?;
                heard.reshape((rows * LINKS, ()))
            };
            let attention = (over_links(&attention)? + f64::from(LEAST_ATTENTION))?;
            let means = (over_links(&weighed)? * attention.recip()?.matmul(&across)?)?;
            let heard = [attention.log()?.reshape((rows, ()))?, means.reshape((rows, ()))?];
            states =
                (update.forward(&Tensor::cat(&[&states, &heard[0], &heard[1]], 1)?)? + states)?;
        }

        let outputs = self.decide.forward(&states)?;
        let weights = shares(&outputs, 0)?;
        let pulled = batch.pulls.matmul(&Tensor::stack(&[&weights, &shares(&outputs, 1)?], 2)?)?;
        let directions = Tensor::cat(&[&pulled, &batch.leads], 2)?.reshape((rows, 2, ()))?;
        let steps =
            directions.broadcast_mul(&outputs.narrow(1, 4, OUTPUTS - 4)?.unsqueeze(1)?)?.sum(2)?;
        Ok(Verdicts {
            offsets: (&batch.offsets + steps.reshape((examples, CANDIDATES, 2))?)?,
            votes: shares(&outputs, 2)?,
            log_deviations: (column(&outputs, 3)? * &weights)?
                .sum(1)?
                .clamp(-LOG_DEVIATION, LOG_DEVIATION)?,
            weights,
        })
    }

    /// The weights as the runtime takes them.
    pub fn matcher(&self) -> Result<Matcher> {
        let round = |[speak, update]: &[Perceptron; 2]| {
            Ok(Round { speak: speak.layers()?, update: update.layers()? })
        };
        Ok(Matcher {
            embed: self.embed.layers()?,
            rounds: self.rounds.iter().map(round).collect::<Result<_>>()?,
            decide: self.decide.layers()?,
        })
    }
}
