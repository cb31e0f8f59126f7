use candle_core::{Result, Tensor};
use store::Archive;

use crate::matrix::Matrix;
use crate::{Error, Rows, Width};
use kernels::{AdamConstants, AdamStep, Below, Panels};

/// The constants of Kingma and Ba, which are PyTorch's defaults too.
const BETA1: f64 = 0.9;
const BETA2: f64 = 0.999;
const EPSILON: f64 = 1e-8;

/// After this many steps without a gradient a row's momentum is down to 10⁻⁶ of what it was, and
/// the tuned path stops visiting the row until its input is live again.
pub(crate) const UNTIL_AT_REST: u32 = 130;

/// Adam's state for one matrix.
pub(crate) struct Adam {
    moments: [Matrix; 2],
    steps: u32,
    /// Steps for which each row has had no gradient.
    idle: Vec<u32>,
    patience: u32,
    rows: Vec<(u32, f32)>,
}

impl Adam {
    /// Rows are left alone once they have had no gradient for more than `patience` steps.
    pub fn new(weights: &Matrix, patience: u32) -> Result<Self> {
        let zeros = || Matrix::zeros(weights.shape, weights.var.device());
        let idle = vec![patience; weights.shape.rows];
        Ok(Self { moments: [zeros()?, zeros()?], steps: 0, idle, patience, rows: Vec::new() })
    }

    /// Counts a step, and gives the bias corrections of both moments.
    fn advance(&mut self) -> [f64; 2] {
        self.steps = self.steps.saturating_add(1);
        [BETA1, BETA2].map(|beta| 1.0 - beta.powf(self.steps.into()))
    }

    /// The textbook step, in candle's operations.
    pub fn step_plain(&mut self, weights: &Matrix, gradient: &Tensor, rate: f64) -> Result<()> {
        let [first_bias, second_bias] = self.advance();
        let [first, second] = &self.moments;
        let values = |matrix: &Matrix| matrix.stored(&matrix.var.as_detached_tensor());
        let gradient = weights.stored(gradient)?;
        let m = ((values(first)? * BETA1)? + (&gradient * (1.0 - BETA1))?)?;
        let v = ((values(second)? * BETA2)? + (gradient.sqr()? * (1.0 - BETA2))?)?;
        let step = ((&m / first_bias)? / ((&v / second_bias)?.sqrt()? + EPSILON)?)?;
        weights.store(&(values(weights)? - (step * rate)?)?)?;
        first.store(&m)?;
        second.store(&v)
    }

    /// [`Self::step_plain`] for the given `rows` alone, as the tuned path takes it with no patience.
    pub fn step_plain_rows(
        &mut self,
        weights: &Matrix,
        gradient: &Tensor,
        rows: &[u32],
        rate: f64,
    ) -> Result<()> {
        let mut mask = vec![0.0; weights.shape.rows * weights.shape.columns];
        for &row in rows {
            mask[row as usize * weights.shape.columns..][..weights.shape.columns].fill(1.0);
        }
        let mask = Matrix::from_row_major(weights.shape, &mask, weights.var.device())?;
        let values =
            |matrix: &Matrix| matrix.stored(&matrix.var.as_detached_tensor())?.affine(1.0, 0.0);
        let moves = values(&mask)?.gt(0.0)?;
        let before = [values(weights)?, values(&self.moments[0])?];
        self.step_plain(weights, gradient, rate)?;
        for (matrix, before) in [weights, &self.moments[0]].into_iter().zip(before) {
            matrix.store(&moves.where_cond(&values(matrix)?, &before)?)?;
        }
        Ok(())
    }

    /// The same step, fused with the product `columns × batch` that is its gradient.
    pub fn step_tuned(
        &mut self,
        width: Width,
        weights: &Matrix,
        columns: &Rows,
        batch: &Panels,
        rate: f64,
        below: Option<Below>,
    ) -> Result<()> {
        let [first_bias, second_bias] = self.advance();
        self.rows.clear();
        for (row, idle) in self.idle.iter_mut().enumerate() {
            let live = !columns.row(row).is_empty();
            if live || *idle < self.patience {
                // The second moment catches up on the decay of the steps that were skipped.
                let skipped = idle.saturating_sub(self.patience).min(1 << 20) as i32;
                self.rows.push((row as u32, (BETA2 as f32).powi(skipped + 1)));
            }
            *idle = if live { 0 } else { idle.saturating_add(1) };
        }
        let constants = AdamConstants {
            rate: (rate * second_bias.sqrt() / first_bias) as f32,
            epsilon: (EPSILON * second_bias.sqrt()) as f32,
            beta1: BETA1 as f32,
            beta2: BETA2 as f32,
        };
        let [first, second] = &self.moments;
        weights.write(|values| {
            first.write(|m| {
                second.write(|v| {
                    let step = AdamStep { constants, rows: &self.rows, moments: [m, v] };
                    kernels::backward(width, weights.shape, values, columns, batch, step, below);
                    Ok(())
                })
            })
        })
    }

    pub fn save(&self, name: &str, archive: &mut Archive) -> Result<()> {
        for (i, moment) in self.moments.iter().enumerate() {
            archive.put(&format!("{name}.moment{i}"), &moment.to_row_major()?);
        }
        archive.put_json(&format!("{name}.steps"), &(self.steps, &self.idle));
        Ok(())
    }

    pub fn restore(&mut self, name: &str, archive: &Archive) -> std::result::Result<(), Error> {
        for (i, moment) in self.moments.iter_mut().enumerate() {
            let shape = moment.shape;
            let values =
                archive.get_finite(&format!("{name}.moment{i}"), shape.rows * shape.columns)?;
            *moment = Matrix::from_row_major(shape, &values, moment.var.device())?;
        }
        (self.steps, self.idle) = archive.get_json(&format!("{name}.steps"))?;
        Ok(store::Error::unless(self.idle.len() == self.moments[0].shape.rows, name)?)
    }
}
