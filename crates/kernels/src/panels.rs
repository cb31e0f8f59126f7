pub(crate) const NARROW: usize = 16;
pub(crate) const MEDIUM: usize = 32;
pub(crate) const WIDE: usize = 64;

/// The size of a matrix that is stored panel by panel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    /// Its rows.
    pub rows: usize,
    /// Its columns.
    pub columns: usize,
}

impl Shape {
    /// Values to allocate beyond [`Self::stored`], so that the first can start a cache line. A vector
    /// that straddles two lines costs two loads.
    pub const SPARE: usize = 16;

    /// How many values to skip so that the next one starts a cache line.
    pub fn aligned(values: &[f32]) -> usize {
        values.as_ptr().addr().wrapping_neg() % 64 / size_of::<f32>()
    }

    /// Columns in a panel. Only AVX-512 has the registers for a wide row with its gradient.
    pub fn lanes(self) -> usize {
        match self.columns {
            ..=NARROW => NARROW,
            #[cfg(target_arch = "x86_64")]
            _ if is_x86_feature_detected!("avx512f") => WIDE,
            _ => MEDIUM,
        }
    }

    /// How many panels there are.
    pub fn panels(self) -> usize {
        self.columns.div_ceil(self.lanes())
    }

    /// Values stored, with the zeros that fill the last panel.
    pub fn stored(self) -> usize {
        self.panels() * self.rows * self.lanes()
    }

    /// Where a value is stored.
    pub fn at(self, row: usize, column: usize) -> usize {
        let lanes = self.lanes();
        let panel = column >> lanes.trailing_zeros();
        (panel * self.rows + row) * lanes + (column & (lanes - 1))
    }

    /// Stores a row-major matrix.
    pub fn pack(self, row_major: &[f32], panels: &mut [f32]) {
        for (row, values) in row_major.chunks(self.columns).enumerate() {
            for (panel, values) in values.chunks(self.lanes()).enumerate() {
                panels[self.at(row, panel * self.lanes())..][..values.len()]
                    .copy_from_slice(values);
            }
        }
    }

    /// Reads a stored matrix back, row by row.
    pub fn unpack(self, panels: &[f32], row_major: &mut Vec<f32>) {
        row_major.resize(self.rows * self.columns, 0.0);
        for (row, values) in row_major.chunks_mut(self.columns).enumerate() {
            for (panel, values) in values.chunks_mut(self.lanes()).enumerate() {
                values
                    .copy_from_slice(&panels[self.at(row, panel * self.lanes())..][..values.len()]);
            }
        }
    }
}

/// A dense matrix, stored panel by panel. A batch reuses its memory from step to step.
#[derive(Debug, Default)]
pub struct Panels {
    shape: Shape,
    memory: Vec<f32>,
}

impl Panels {
    /// A copy of a row-major matrix.
    pub fn of(row_major: &[f32], columns: usize) -> Self {
        let mut panels = Self::default();
        panels.pack(row_major, columns);
        panels
    }

    /// Takes a new shape, and leaves the values as they happen to be.
    pub fn reshape(&mut self, rows: usize, columns: usize) -> &mut [f32] {
        self.shape = Shape { rows, columns };
        let needed = self.shape.stored() + Shape::SPARE;
        if self.memory.len() < needed {
            self.memory = vec![0.0; needed];
        }
        let start = Shape::aligned(&self.memory);
        &mut self.memory[start..][..self.shape.stored()]
    }

    /// Becomes a copy of a row-major matrix.
    pub fn pack(&mut self, row_major: &[f32], columns: usize) {
        let shape = Shape { rows: row_major.len() / columns, columns };
        let values = self.reshape(shape.rows, columns);
        values.fill(0.0);
        shape.pack(row_major, values);
    }

    /// Its values, row after row.
    pub fn row_major(&self) -> Vec<f32> {
        let mut values = Vec::new();
        self.shape.unpack(self.values(), &mut values);
        values
    }

    /// Its size.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// A row's part of each panel.
    pub fn row(&self, row: usize) -> impl Iterator<Item = &[f32]> {
        let lanes = self.shape.lanes();
        self.values()
            .chunks(self.shape.rows * lanes)
            .map(move |panel| &panel[row * lanes..][..lanes])
    }

    /// The values, as they are stored.
    pub fn values(&self) -> &[f32] {
        &self.memory[Shape::aligned(&self.memory)..][..self.shape.stored()]
    }
}
