use candle_core::{Tensor, Var};

use crate::adam::Adam;
use crate::matrix::Matrix;
use crate::{Backend, Error, Rows};
use kernels::{Panels, Shape};

/// An output layer too large to compute whole: a learned vector for each of many choices, whose
/// score is its dot product with a network's output, the code.
pub struct Embedding {
    vectors: Matrix,
    backend: Backend,
}

impl Embedding {
    /// An embedding in which every choice scores zero.
    pub fn new(choices: usize, code: usize, backend: Backend) -> Result<Self, Error> {
        let vectors = Matrix::zeros(Shape { rows: choices, columns: code }, &backend.device()?)?;
        Ok(Self { vectors, backend })
    }

    /// An embedding with these `vectors`, one after the other.
    pub fn with(vectors: &[f32], code: usize, backend: Backend) -> Result<Self, Error> {
        let shape = Shape { rows: vectors.len() / code, columns: code };
        Ok(Self { vectors: Matrix::from_row_major(shape, vectors, &backend.device()?)?, backend })
    }

    /// A copy of the vectors outside candle, a row each.
    pub fn vectors(&self) -> Result<Panels, Error> {
        Ok(self.vectors.to_panels()?)
    }

    /// Sets the value of each entry of `choices` to its score. Each row has one of the `codes`.
    pub fn score(&self, codes: &[f32], choices: &mut Rows) -> Result<(), Error> {
        let shape = self.vectors.shape;
        if let Some(width) = self.backend.width() {
            self.vectors.read(|vectors| kernels::scores(width, shape, vectors, codes, choices))?;
        } else if !choices.entries().is_empty() {
            let codes = Tensor::from_slice(
                codes,
                (choices.len(), shape.columns),
                self.vectors.var.device(),
            )?;
            let scores = self.score_plain(&codes, choices)?.to_vec1()?;
            choices.values_mut().zip(scores).for_each(|(value, score)| *value = score);
        }
        Ok(())
    }

    fn score_plain(&self, codes: &Tensor, choices: &Rows) -> candle_core::Result<Tensor> {
        let rows = (0..)
            .zip(choices.iter())
            .flat_map(|(row, scored): (u32, _)| scored.iter().map(move |_| row));
        let rows = Tensor::from_iter(rows, codes.device())?;
        let chosen =
            Tensor::from_iter(choices.entries().iter().map(|entry| entry.0), codes.device())?;
        let vectors = self.vectors.tensor()?.contiguous()?.index_select(&chosen, 0)?;
        (vectors * codes.index_select(&rows, 0)?)?.sum(1)
    }
}

/// Trains an [`Embedding`] with lazy Adam: only the choices that a batch scored move.
pub struct EmbeddingTrainer {
    adam: Adam,
    columns: Rows,
    panels: Panels,
    code_gradient: Vec<f32>,
}

impl EmbeddingTrainer {
    /// A trainer for `embedding`.
    pub fn new(embedding: &Embedding) -> Result<Self, Error> {
        let (columns, panels, code_gradient) = Default::default();
        Ok(Self { adam: Adam::new(&embedding.vectors, 0)?, columns, panels, code_gradient })
    }

    /// One step at `rate`, given the loss's `gradient` for each score. Returns its gradient for the
    /// codes.
    pub fn descend(
        &mut self,
        embedding: &mut Embedding,
        codes: &[f32],
        gradient: &Rows,
        rate: f64,
    ) -> Result<&[f32], Error> {
        let vectors = &embedding.vectors;
        let shape = embedding.vectors.shape;
        if let Some(width) = embedding.backend.width() {
            vectors.read(|all| kernels::multiply(width, shape, all, gradient, &mut self.panels))?;
            self.panels.shape().unpack(self.panels.values(), &mut self.code_gradient);
            self.columns.transpose(gradient, shape.rows);
            self.panels.pack(codes, shape.columns);
            self.adam.step_tuned(width, vectors, &self.columns, &self.panels, rate, None)?;
        } else {
            let codes =
                Var::from_slice(codes, (gradient.len(), shape.columns), vectors.var.device())?;
            let (scored, slopes): (Vec<u32>, Vec<f32>) = gradient.entries().iter().copied().unzip();
            let slopes = Tensor::new(slopes, codes.device())?;
            let gradients =
                (embedding.score_plain(&codes, gradient)? * slopes)?.sum_all()?.backward()?;
            let of = |var: &Var| gradients.get(var).ok_or(Error::Detached);
            self.code_gradient = of(&codes)?.flatten_all()?.to_vec1()?;
            self.adam.step_plain_rows(vectors, of(&vectors.var)?, &scored, rate)?;
        }
        Ok(&self.code_gradient)
    }
}
