//! Hashes the sources that compute a run, so that a finished run is never reused once they change.
//! Reports and figures are not among them, so restyling one retrains nothing.

use std::fs;
use std::path::Path;

use sha2::{Digest, Sha256};

const SHARED: [&str; 13] = [
    "src/tasks/mod.rs",
    "src/tasks/answers.rs",
    "../survey/src",
    "../store/src",
    "../env/src",
    "../kernels/src",
    "../nn/src",
    "../runtime/src/paper",
    "../runtime/src/zoom/fingerprint.rs",
    "../augment/src",
    "../dqn/src",
    "../knn-init/src",
    "../agent/src",
];
/// Other people's crates whose versions can change a result.
const NUMERICAL: [&str; 4] = ["rand", "candle", "gemm", "kiddo"];

fn main() {
    let lock = fs::read_to_string("../../Cargo.lock").unwrap_or_default();
    let numerical =
        |entry: &&str| NUMERICAL.iter().any(|name| entry.contains(&format!("name = \"{name}")));
    let versions: Vec<&str> = lock
        .split("[[package]]")
        .filter(numerical)
        .filter_map(|entry| entry.lines().nth(2))
        .collect();
    for (name, sources) in [
        ("PAPER_SOURCES", &["src/curve.rs", "src/tasks/paper.rs", "src/tasks/rivals.rs"][..]),
        (
            "METHOD_SOURCES",
            &[
                "src/tasks/along.rs",
                "src/tasks/method.rs",
                "src/tasks/reliability.rs",
                "src/tasks/tuning.rs",
                "../belief/src",
                "../evaluate/src",
                "../runtime/src",
                "../upkeep/src",
                "../zoom/matcher.safetensors",
                "../zoom/src",
                "../locator/src",
            ],
        ),
    ] {
        // A published crate has no siblings; its version stands for them.
        let mut contents = vec![env!("CARGO_PKG_VERSION").into(), versions.concat().into_bytes()];
        SHARED.iter().chain(sources).for_each(|path| collect(Path::new(path), &mut contents));
        let hash = Sha256::digest(contents.concat()).into_iter().map(|byte| format!("{byte:02x}"));
        println!("cargo::rustc-env={name}={}", hash.collect::<String>());
    }
    if !lock.is_empty() {
        println!("cargo::rerun-if-changed=../../Cargo.lock");
    }
}

fn collect(path: &Path, contents: &mut Vec<Vec<u8>>) {
    if let Ok(entries) = fs::read_dir(path) {
        let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        paths.sort();
        paths.iter().for_each(|path| collect(path, contents));
    } else if let Ok(content) = fs::read(path) {
        contents.push(content);
    } else {
        return;
    }
    println!("cargo::rerun-if-changed={}", path.display());
}
