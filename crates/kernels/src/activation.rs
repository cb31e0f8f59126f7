use crate::{Dropout, Entry, Lottery, Panels, Rows, Width};

/// ReLU and dropout: gathers the live units of `sums` into `live`, and ends each row with the
/// constant input that carries the next layer's bias.
pub(crate) fn activate(
    width: Width,
    sums: &Panels,
    dropout: Dropout,
    layer: usize,
    live: &mut Rows,
) {
    let shape = sums.shape();
    let mut buffer = vec![(0, 0.0); shape.panels() * shape.lanes()];
    live.clear();
    for row in 0..shape.rows {
        let lottery = (dropout.chance > 0.0).then(|| (dropout.lottery(layer, row), dropout.gain()));
        let count = match width {
            // SAFETY: the guard has checked that the processor has these instructions.
            #[cfg(target_arch = "x86_64")]
            Width::Avx512 if width.runs_here() => unsafe {
                crate::compress::avx512(sums, row, lottery, &mut buffer)
            },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Width::Avx2 if width.runs_here() => unsafe {
                crate::compress::avx2(sums, row, lottery, &mut buffer)
            },
            _ => gather(sums, row, lottery, &mut buffer),
        };
        live.entries.extend_from_slice(&buffer[..count]);
        live.push([(shape.columns as u32, 1.0)]);
    }
}

/// Writes the live units of a `row` to the front of `live`, and counts them.
fn gather(sums: &Panels, row: usize, dropout: Option<(Lottery, f32)>, live: &mut [Entry]) -> usize {
    let mut count = 0;
    for (panel, values) in sums.row(row).enumerate() {
        let mut mask =
            values.iter().rev().fold(0, |mask, &value| mask << 1 | u64::from(value > 0.0));
        while mask != 0 {
            let lane = mask.trailing_zeros() as usize;
            live[count] = ((panel * values.len() + lane) as u32, values[lane]);
            count += 1;
            mask &= mask - 1;
        }
    }
    dropout.map_or(count, |(lottery, gain)| thin(&mut live[..count], lottery, gain))
}

/// Moves the entries that stay to the front, without a branch, and counts them.
fn thin(entries: &mut [Entry], lottery: Lottery, gain: f32) -> usize {
    let mut count = 0;
    for i in 0..entries.len() {
        let (unit, value) = entries[i];
        entries[count] = (unit, value * gain);
        count += usize::from(lottery.keeps(unit));
    }
    count
}
