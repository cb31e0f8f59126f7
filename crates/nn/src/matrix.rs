use std::cell::RefCell;

use candle_core::{CpuStorage, Device, InplaceOp1, Layout, Result, Storage, Tensor, Var, bail};

use kernels::{Panels, Shape};

/// A matrix in a candle `Var`, stored panel by panel as the kernels want it. [`Self::tensor`] is
/// the ordinary view of the same memory, through which autograd reaches the `Var`.
pub(crate) struct Matrix {
    pub shape: Shape,
    pub var: Var,
    /// Where the values begin in `var`, so that they start a cache line.
    start: usize,
}

impl Matrix {
    pub fn zeros(shape: Shape, device: &Device) -> Result<Self> {
        let var = Var::zeros(shape.stored() + Shape::SPARE, candle_core::DType::F32, device)?;
        let start = match &*var.storage_and_layout().0 {
            Storage::Cpu(storage) => Shape::aligned(storage.as_slice()?),
            _ => 0,
        };
        Ok(Self { shape, var, start })
    }

    pub fn from_row_major(shape: Shape, values: &[f32], device: &Device) -> Result<Self> {
        let matrix = Self::zeros(shape, device)?;
        if device.is_cpu() {
            // In place, since a large model would otherwise be in memory three times as it opens.
            matrix.write(|panels| {
                shape.pack(values, panels);
                Ok(())
            })?;
            return Ok(matrix);
        }
        let mut all = vec![0.0; shape.stored() + Shape::SPARE];
        shape.pack(values, &mut all[matrix.start..]);
        matrix.var.set(&Tensor::new(all, device)?)?;
        Ok(matrix)
    }

    pub fn to_row_major(&self) -> Result<Vec<f32>> {
        let mut values = Vec::new();
        self.shape.unpack(&self.stored(&self.var)?.to_vec1()?, &mut values);
        Ok(values)
    }

    pub fn to_panels(&self) -> Result<Panels> {
        Ok(Panels::of(&self.to_row_major()?, self.shape.columns))
    }

    /// The matrix as `rows × columns`.
    pub fn tensor(&self) -> Result<Tensor> {
        let Shape { rows, columns } = self.shape;
        let panels = self.shape.panels();
        let lanes = self.shape.lanes();
        let by_row = self.stored(&self.var)?.reshape((panels, rows, lanes))?.transpose(0, 1)?;
        by_row.reshape((rows, panels * lanes))?.narrow(1, 0, columns)
    }

    /// The stored values within `all`, which is the `Var` or its gradient.
    pub fn stored(&self, all: &Tensor) -> Result<Tensor> {
        all.narrow(0, self.start, self.shape.stored())
    }

    /// Replaces the stored values.
    pub fn store(&self, values: &Tensor) -> Result<()> {
        self.var.set(&values.detach().pad_with_zeros(0, self.start, Shape::SPARE - self.start)?)
    }

    /// Lends the stored values to a kernel.
    pub fn read(&self, kernel: impl FnOnce(&[f32])) -> Result<()> {
        let Storage::Cpu(storage) = &*self.var.storage_and_layout().0 else {
            bail!("the tuned kernels run on the CPU only")
        };
        kernel(&storage.as_slice()?[self.start..][..self.shape.stored()]);
        Ok(())
    }

    /// Runs a kernel on the stored values as a candle in-place operation.
    pub fn write(&self, kernel: impl FnOnce(&mut [f32]) -> Result<()>) -> Result<()> {
        let kernel = |all: &mut [f32]| kernel(&mut all[self.start..][..self.shape.stored()]);
        self.var.inplace_op1(&InPlace(RefCell::new(Some(kernel))))
    }
}

struct InPlace<F>(RefCell<Option<F>>);

impl<F: FnOnce(&mut [f32]) -> Result<()>> InplaceOp1 for InPlace<F> {
    fn name(&self) -> &'static str {
        "tuned-kernel"
    }

    fn cpu_fwd(&self, storage: &mut CpuStorage, _: &Layout) -> Result<()> {
        match (storage, self.0.take()) {
            (CpuStorage::F32(values), Some(kernel)) => kernel(values),
            _ => bail!("a tuned kernel runs once, on f32"),
        }
    }
}
