use candle_core::Device;
use store::Archive;

use crate::adam::Adam;
use crate::kernels::{self, Panels, Shape};
use crate::matrix::Matrix;
use crate::{Error, Rows, Width};

/// An output layer too large to compute whole: a learned vector for each of many choices, whose
/// score is its dot product with a network's output, the code. It runs on the CPU.
pub struct Table(Matrix);

impl Table {
    /// A table in which every choice scores zero.
    pub fn new(choices: usize, code: usize) -> Result<Self, Error> {
        Ok(Self(Matrix::zeros(Shape { rows: choices, columns: code }, &Device::Cpu)?))
    }

    /// The table that [`Self::save`] stored under `name`.
    pub fn load(choices: usize, code: usize, name: &str, archive: &Archive) -> Result<Self, Error> {
        let values = archive.get_finite(name, choices.saturating_mul(code))?;
        Ok(Self(Matrix::from_row_major(
            Shape { rows: choices, columns: code },
            &values,
            &Device::Cpu,
        )?))
    }

    /// Stores the vectors, one after the other.
    pub fn save(&self, name: &str, archive: &mut Archive) -> Result<(), Error> {
        archive.put(name, &self.0.to_row_major()?);
        Ok(())
    }

    /// Sets the value of each entry of `choices` to its score. Each row has one of the `codes`.
    pub fn score(&self, codes: &[f32], choices: &mut Rows) -> Result<(), Error> {
        let shape = self.0.shape;
        Ok(self
            .0
            .read(|vectors| kernels::scores(Width::widest(), shape, vectors, codes, choices))?)
    }
}

/// Trains a [`Table`] with lazy Adam: only the choices that a batch scored move.
pub struct TableTrainer {
    adam: Adam,
    columns: Rows,
    panels: Panels,
    code_gradient: Vec<f32>,
}

impl TableTrainer {
    /// A trainer for `table`.
    pub fn new(table: &Table) -> Result<Self, Error> {
        let adam = Adam::new(&table.0, 0)?;
        Ok(Self {
            adam,
            columns: Rows::default(),
            panels: Panels::default(),
            code_gradient: Vec::new(),
        })
    }

    /// One step at `rate`, given the loss's `gradient` for each score. Returns its gradient for the
    /// codes.
    pub fn descend(
        &mut self,
        table: &mut Table,
        codes: &[f32],
        gradient: &Rows,
        rate: f64,
    ) -> Result<&[f32], Error> {
        let (width, shape) = (Width::widest(), table.0.shape);
        table
            .0
            .read(|vectors| kernels::multiply(width, shape, vectors, gradient, &mut self.panels))?;
        self.panels.shape().unpack(self.panels.values(), &mut self.code_gradient);
        self.columns.transpose(gradient, shape.rows);
        self.panels.pack(codes, shape.columns);
        self.adam.step_tuned(width, &table.0, &self.columns, &self.panels, rate)?;
        Ok(&self.code_gradient)
    }
}
