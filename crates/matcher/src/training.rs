//! Fits the matcher to examples.

use anyhow::{Result, ensure};
use nn::candle_core::{self, Tensor};
use nn::candle_nn::{AdamW, Optimizer, ParamsAdamW};
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use runtime::zoom::candidates::TELLTALES;
use survey::random::{normal, stream};

use crate::batch::Batch;
use crate::examples::Example;
use crate::network::{Network, Verdicts};

/// The examples in an update. They are worked on in shards, which fit a core's cache.
const BATCH: usize = 64;
const SHARD: usize = 16;
/// The share of the steps over which the learning rate rises from zero. It then falls back to zero.
const WARM_UP: f64 = 0.03;
/// AdamW's largest step, and its decay of the weights.
const RATE: f64 = 0.003;
const DECAY: f64 = 0.3;
/// The deviations by which an example's features are shifted. Those that tell one site from another get far more,
/// or the matcher would learn each real site by heart.
const TELLTALE_SHIFT: f32 = 0.4;
const SHIFT: f32 = 0.05;
/// What an unlikely position and an unlikely cell count for in the loss, beside the error.
const SURPRISE: f64 = 0.05;
const MISS: f64 = 0.5;
/// Errors beyond so many times KNN's count less and less: many are mistakes in the labels.
const OUTLYING: f64 = 6.0;
/// No label is more exact than this many units.
const LABEL_ERROR: f64 = 0.1;
/// Weiszfeld's iteration towards the median is followed this far.
const MEDIAN_STEPS: usize = 4;
/// That median is rounded off within so many units, which is more than an answer's, so that every point gets a gradient.
const SOFTENING: f64 = 0.6;

/// Examples, and the weight with which one of them is drawn.
pub type Pool<'a> = (&'a [Example], f64);

/// Trains for so many `steps`.
pub fn train(pools: &[Pool], steps: usize, seed: u64) -> Result<Network> {
    let random = &mut stream(seed, "matcher", 0);
    let network = Network::new(random)?;
    let variables = network.variables();
    let mut adam = AdamW::new(
        variables.clone(),
        ParamsAdamW { beta2: 0.99, weight_decay: DECAY, ..Default::default() },
    )?;
    for step in 0..steps {
        let mut examples = Vec::new();
        while examples.len() < BATCH {
            let pool = pools.choose_weighted(random, |pool| pool.1)?.0;
            let example = pool.choose(random);
            let shift =
                |feature| normal(random) * if feature < TELLTALES { TELLTALE_SHIFT } else { SHIFT };
            examples.extend(example.zip(Some(std::array::from_fn(shift))));
        }
        let gradient = |shard: &[_]| {
            let batch = Batch::of(shard)?;
            loss(&batch, &network.forward(&batch)?)?.backward()
        };
        let mut shards: Vec<_> =
            examples.par_chunks(SHARD).map(gradient).collect::<Result<_, _>>()?;
        let mut sums = Vec::new();
        let mut squares = 0.0;
        for variable in &variables {
            let parts: Vec<&Tensor> =
                shards.iter().filter_map(|shard| shard.get(variable)).collect();
            let sum = parts[1..].iter().try_fold(parts[0].clone(), |sum, &part| sum + part)?;
            squares += f64::from(sum.sqr()?.sum_all()?.to_scalar::<f32>()?);
            sums.push(sum);
        }
        ensure!(squares.is_finite(), "training diverged");
        // Every update has the same length, so that one wild example cannot throw the weights off.
        for (variable, sum) in variables.iter().zip(sums) {
            shards[0].insert(variable, (sum / squares.sqrt().max(1e-9))?);
        }
        let done = (step as f64 + 0.5) / steps as f64;
        adam.set_learning_rate(RATE * (done / WARM_UP).min((1.0 - done) / (1.0 - WARM_UP)));
        adam.step(&shards[0])?;
    }
    Ok(network)
}

/// The error of the answer as a share of KNN's, how unlikely the belief finds the true position, and how unlikely
/// the vote finds the true cell.
fn loss(batch: &Batch, verdicts: &Verdicts) -> candle_core::Result<Tensor> {
    let Verdicts { offsets, weights, votes, log_deviations } = verdicts;
    let mean = |weights: &Tensor| weights.unsqueeze(1)?.matmul(offsets);
    let mut answer = mean(weights)?;
    for _ in 0..MEDIAN_STEPS {
        let distances =
            (offsets.broadcast_sub(&answer)?.sqr()?.sum(2)? + SOFTENING.powi(2))?.sqrt()?;
        let pulls = (weights / distances)?;
        answer = mean(&pulls.broadcast_div(&pulls.sum_keepdim(1)?)?)?;
    }
    let errors = ((answer.sqr()?.sum((1, 2))? + 1e-4)?.sqrt()? / &batch.baselines)?;
    let errors = (((errors / OUTLYING)? + 1.0)?.log()? * OUTLYING)?;

    // Around each point, the density is Student's with four degrees of freedom.
    let precisions = (log_deviations * -2.0)?.exp()?.unsqueeze(1)?;
    let squares = (offsets.sqr()?.sum(2)? + LABEL_ERROR.powi(2))?.broadcast_mul(&precisions)?;
    let densities = ((squares + 1.0)?.powf(-3.0)? * weights)?.sum(1)?;
    let surprises = ((log_deviations * 2.0)? - (densities + 1e-7)?.log()?)?;

    let misses = ((votes * &batch.hits)?.sum(1)? + 1e-3)?.log()?.neg()?;
    ((errors + (surprises * SURPRISE)?)? + (misses * MISS)?)?.sum_all()
}
