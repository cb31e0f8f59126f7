//! Any bytes as a model file, and as edits to a real one under a checksum that is made right again.

#![no_main]

use locator::{Model, Query, Tracking};
use safetensors::{Dtype, SafeTensors};

const MODELS: [(u32, &[u8]); 11] = [
    (1, include_bytes!("../../tests/fixtures/format-1/zoom.model")),
    (1, include_bytes!("../../tests/fixtures/format-1/paper.model")),
    (1, include_bytes!("../../tests/fixtures/format-1/knn.model")),
    (2, include_bytes!("../../tests/fixtures/format-2/zoom.model")),
    (2, include_bytes!("../../tests/fixtures/format-2/paper.model")),
    (2, include_bytes!("../../tests/fixtures/format-2/healed.model")),
    (2, include_bytes!("../../tests/fixtures/format-2/rooms.model")),
    (3, include_bytes!("../../tests/fixtures/format-3/zoom.model")),
    (3, include_bytes!("../../tests/fixtures/format-3/dqn.model")),
    (3, include_bytes!("../../tests/fixtures/format-3/packets.model")),
    (3, include_bytes!("../../tests/fixtures/format-3/export.model")),
];
/// So many are of earlier formats. Those are fitted again as they open, which is slow, so one byte each picks them.
const EARLIER: usize = 7;

fn open(bytes: &[u8]) {
    if let Ok(model) = Model::from_bytes(bytes) {
        let scans: Vec<_> =
            model.survey().records.iter().take(3).map(|record| record.scan.clone()).collect();
        for fix in
            model.locate_along(&scans, Tracking::Smooth, Query::default()).unwrap_or_default()
        {
            model.runtime.row(&fix, Query::default());
        }
    }
}

fn numbers<T, const N: usize>(bytes: &[u8], read: fn([u8; N]) -> T) -> Vec<T> {
    bytes.as_chunks().0.iter().map(|&bytes| read(bytes)).collect()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    open(bytes);
    let [model, tensor, low, high, cut, patch @ ..] = bytes else { return };
    let current = EARLIER + usize::from(*model) % (MODELS.len() - EARLIER);
    let (format, model) =
        MODELS[if usize::from(*model) < EARLIER { usize::from(*model) } else { current }];
    let mut tensors = SafeTensors::deserialize(model).unwrap().tensors();
    tensors.sort_by(|a, b| a.0.cmp(&b.0));
    let mut archive = store::Archive::default();
    for (i, (name, view)) in tensors.iter().enumerate() {
        let mut data = view.data().to_vec();
        if i == *tensor as usize % tensors.len() {
            let start = usize::from(u16::from_le_bytes([*low, *high])) % data.len().max(1);
            let replaced = if *cut < 128 { patch.len() } else { usize::from(*cut - 128) };
            data.splice(start..data.len().min(start + replaced), patch.iter().copied());
        }
        match view.dtype() {
            Dtype::U32 => archive.put(name, &numbers(&data, u32::from_le_bytes)),
            Dtype::F32 => archive.put(name, &numbers(&data, f32::from_le_bytes)),
            Dtype::F64 => archive.put(name, &numbers(&data, f64::from_le_bytes)),
            _ => archive.put(name, &data),
        }
    }
    open(&archive.to_bytes_in(format, "model"));
});
