use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use store::Archive;
use survey::Survey;

const HOW: &str = "the Python peers did not run\n  Install them with `pip install -r crates/bench/requirements.txt`, and name that Python with --python.";

/// `peers/main.py`, which answers one line of JSON with another.
pub struct Peer {
    process: Child,
    replies: BufReader<ChildStdout>,
    folder: tempfile::TempDir,
}

impl Peer {
    pub fn start(python: &Path) -> Result<Self> {
        let mut process = Command::new(python)
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/peers/main.py"))
            .envs(
                ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"]
                    .map(|name| (name, "1")),
            )
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context(HOW)?;
        let replies = BufReader::new(process.stdout.take().context(HOW)?);
        Ok(Self { process, replies, folder: tempfile::tempdir()? })
    }

    /// Calls a function of the peer's, and gives the seconds it took and what it returned.
    pub fn call(&mut self, function: &str, arguments: Value) -> Result<(f64, Vec<f64>)> {
        let stdin = self.process.stdin.as_mut().context(HOW)?;
        writeln!(stdin, "{}", json!([function, arguments])).map_err(|_| anyhow::anyhow!(HOW))?;
        let mut reply = String::new();
        self.replies.read_line(&mut reply)?;
        serde_json::from_str(&reply).map_err(|_| anyhow::anyhow!(HOW))
    }

    /// Hands over the arrays that later calls work on.
    pub fn share(&mut self, archive: &Archive) -> Result<()> {
        let path = self.folder.path().join("arrays");
        store::replace(&path, &archive.to_bytes("bench"))?;
        self.call("load", json!([path])).map(drop)
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        self.process.wait().ok();
    }
}

/// Adds a survey's positions, and its dB above the noise floor as dense rows over the access points
/// that `known` heard.
pub fn put_survey(archive: &mut Archive, name: &str, survey: &Survey, known: &Survey) {
    let heard = known.places_hearing();
    let columns: Vec<u32> =
        (0..).zip(heard).filter(|&(_, places)| places > 0).map(|(ap, _)| ap).collect();
    let mut dense = vec![0.0; survey.records.len() * columns.len()];
    for (row, record) in dense.chunks_mut(columns.len()).zip(&survey.records) {
        for reading in record.scan.readings() {
            columns
                .binary_search(&reading.ap)
                .into_iter()
                .for_each(|column| row[column] = reading.strength());
        }
    }
    archive.put(&format!("{name}.rssi"), &dense);
    archive.put(
        &format!("{name}.xy"),
        &survey.positions().iter().flat_map(|p| [p.x, p.y]).collect::<Vec<_>>(),
    );
}
