//! Transmitters that the survey heard wherever it went, as a home's few fixed receivers are. A scan that lacks
//! one is not far from it: the transmitter has failed, and its silence must not count.

use serde::{Deserialize, Serialize};
use survey::{Scan, Survey};

/// Surveyed scans that are kept to stand in for a silent transmitter.
const EXAMPLES: usize = 256;
/// The most alike of those give its reading.
const NEIGHBOURS: usize = 8;

/// Those transmitters, and how they sound together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Ubiquitous {
    transmitters: Vec<u32>,
    /// For each example, the dBm of each transmitter.
    examples: Vec<f32>,
}

impl Ubiquitous {
    pub fn of(survey: &Survey) -> Self {
        let transmitters = survey.heard_everywhere();
        let readings = |scan: &Scan| -> Option<Vec<f32>> {
            transmitters.iter().map(|&ap| Some(scan.reading(ap)?.dbm)).collect()
        };
        let sample = survey.records.iter().step_by(survey.records.len().div_ceil(EXAMPLES).max(1));
        let examples = sample.filter_map(|record| readings(&record.scan)).flatten().collect();
        Self { transmitters, examples }
    }

    /// The `scan` with each that it lacks as the others lead one to expect it. `None` if it lacks none, or so
    /// many that it must be from somewhere else.
    pub fn completed(&self, scan: &Scan) -> Option<Scan> {
        let heard: Vec<Option<f32>> =
            self.transmitters.iter().map(|&ap| Some(scan.reading(ap)?.dbm)).collect();
        let silent = heard.iter().filter(|dbm| dbm.is_none()).count();
        if silent == 0 || 2 * silent > heard.len() {
            return None;
        }
        let distance = |example: &[f32]| -> f32 {
            heard
                .iter()
                .zip(example)
                .filter_map(|(&dbm, expected)| Some((dbm? - expected).powi(2)))
                .sum()
        };
        let mut nearest: Vec<(f32, &[f32])> = self
            .examples
            .chunks_exact(heard.len())
            .map(|example| (distance(example), example))
            .collect();
        nearest.sort_by(|a, b| a.0.total_cmp(&b.0));
        nearest.truncate(NEIGHBOURS);
        let expected = |column: usize| {
            let dbm = survey::mean(nearest.iter().map(|(_, example)| f64::from(example[column])))?;
            Some((self.transmitters[column], (dbm as f32).min(0.0)))
        };
        let added = (0..heard.len()).filter(|&column| heard[column].is_none()).filter_map(expected);
        Some(
            scan.with(scan.readings().iter().map(|reading| (reading.ap, reading.dbm)).chain(added)),
        )
    }
}
