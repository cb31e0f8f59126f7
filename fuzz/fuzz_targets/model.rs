//! Any bytes as a model file, and as edits to a real one under a checksum that is made right again.

#![no_main]

use locator::{Model, Query};
use safetensors::{Dtype, SafeTensors};

const MODELS: [&[u8]; 3] = [
    include_bytes!("../../tests/fixtures/format-1/zoom.model"),
    include_bytes!("../../tests/fixtures/format-1/paper.model"),
    include_bytes!("../../tests/fixtures/format-1/knn.model"),
];

/// Each of them in format 1, and in today's.
static BOTH: std::sync::LazyLock<Vec<Vec<u8>>> = std::sync::LazyLock::new(|| {
    let both = |old: &[u8]| [old.to_vec(), Model::from_bytes(old).unwrap().to_bytes().unwrap()];
    MODELS.into_iter().flat_map(both).collect()
});

fn open(bytes: &[u8]) {
    if let Ok(model) = Model::from_bytes(bytes) {
        for record in model.survey().records.iter().take(2) {
            model
                .locate(&record.scan, Query::default())
                .map(|fix| model.row(&fix, Query::default()))
                .ok();
        }
    }
}

fn numbers<T, const N: usize>(bytes: &[u8], read: fn([u8; N]) -> T) -> Vec<T> {
    bytes.as_chunks().0.iter().map(|&bytes| read(bytes)).collect()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    open(bytes);
    let [model, tensor, low, high, cut, patch @ ..] = bytes else { return };
    let mut tensors = SafeTensors::deserialize(&BOTH[*model as usize % 6]).unwrap().tensors();
    tensors.sort_by(|a, b| a.0.cmp(&b.0));
    let mut archive = store::Archive::default();
    for (i, (name, view)) in tensors.iter().enumerate() {
        let mut data = view.data().to_vec();
        if i == *tensor as usize % tensors.len() {
            let start = usize::from(u16::from_le_bytes([*low, *high])) % data.len();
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
    let mut bytes = archive.to_bytes("model");
    let stamp = br#"format\":"#;
    let at = bytes.windows(stamp.len()).position(|text| text == stamp).unwrap() + stamp.len();
    bytes[at] = b'1' + model % 2;
    open(&bytes);
});
