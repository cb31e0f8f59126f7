//! A matrix in a byte for each value. A row is a power of two, and then its values as multiples of that. Packing
//! what was unpacked loses nothing more.

use kernels::{Panels, Shape};

/// The bounds of that power's exponent.
const EXPONENTS: i8 = 40;

pub(super) fn pack(matrix: &Panels) -> Vec<u8> {
    let mut bytes = Vec::new();
    for row in matrix.row_major().chunks(matrix.shape().columns) {
        let largest = row.iter().fold(0.0_f32, |largest, value| largest.max(value.abs()));
        let fits = |&exponent: &i8| largest <= f32::from(i8::MAX) * step(exponent);
        let exponent = (-EXPONENTS..EXPONENTS).find(fits).unwrap_or(EXPONENTS);
        bytes.push(exponent as u8);
        bytes.extend(row.iter().map(|value| (value / step(exponent)).round() as i8 as u8));
    }
    bytes
}

/// The matrix of so many `rows` in these `bytes`.
pub(super) fn unpack(bytes: &[u8], rows: usize) -> Result<Panels, store::Error> {
    let width = bytes.len() / rows;
    store::Error::unless(width > 1 && bytes.len() == rows * width, "weights")?;
    Ok(values(bytes, width - 1))
}

/// The `matrix` as it is once it has been stored.
pub(super) fn rounded(matrix: &Panels) -> Panels {
    values(&pack(matrix), matrix.shape().columns)
}

fn values(bytes: &[u8], columns: usize) -> Panels {
    let shape = Shape { rows: bytes.len() / (columns + 1), columns };
    let mut matrix = Panels::default();
    let values = matrix.reshape(shape.rows, columns);
    for (number, row) in bytes.chunks(columns + 1).enumerate() {
        let step = step((row[0] as i8).clamp(-EXPONENTS, EXPONENTS));
        for (panel, multiples) in row[1..].chunks(shape.lanes()).enumerate() {
            let part = &mut values[shape.at(number, panel * shape.lanes())..];
            part.iter_mut()
                .zip(multiples)
                .for_each(|(value, &byte)| *value = step * f32::from(byte as i8));
        }
    }
    matrix
}

fn step(exponent: i8) -> f32 {
    2.0_f32.powi(exponent.into())
}
