//! Transmitters that the survey heard wherever it went, as a home's few fixed receivers are. A scan that lacks
//! one is seldom far from it: the transmitter has failed or lost a packet, and its silence must not count.

use serde::{Deserialize, Serialize};
use survey::{Scan, Survey};

/// Surveyed scans that are kept to stand in for a silent transmitter.
const EXAMPLES: usize = 256;
/// The most alike of those give its reading, if most of them have one.
const NEIGHBOURS: usize = 8;
/// An example that lacks what the scan has is taken to be this many dB off.
const LACKING_DB: f32 = 8.0;

/// Those transmitters, and how they sound together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Ubiquitous {
    transmitters: Vec<u32>,
    /// For each example, the dBm of each transmitter.
    examples: Vec<Option<f32>>,
}

impl Ubiquitous {
    pub fn of(survey: &Survey) -> Self {
        let mut all = Self { transmitters: survey.heard_everywhere(), examples: Vec::new() };
        let sample = survey.records.iter().step_by(survey.records.len().div_ceil(EXAMPLES).max(1));
        all.examples = sample.flat_map(|record| all.readings(&record.scan)).collect();
        all
    }

    fn readings(&self, scan: &Scan) -> Vec<Option<f32>> {
        self.transmitters.iter().map(|&ap| Some(scan.reading(ap)?.dbm)).collect()
    }

    /// Those that are not heard. There are none if so many are not that the device must be somewhere else.
    pub fn silent(&self, is_heard: impl Fn(u32) -> bool) -> Vec<u32> {
        let silent: Vec<u32> =
            self.transmitters.iter().copied().filter(|&ap| !is_heard(ap)).collect();
        if 2 * silent.len() > self.transmitters.len() { Vec::new() } else { silent }
    }

    /// The `scan` with each silent one as the others lead one to expect it. `None` if none is silent.
    pub fn completed(&self, scan: &Scan) -> Option<Scan> {
        self.silent(|ap| scan.reading(ap).is_some()).first()?;
        let heard = self.readings(scan);
        let distance = |example: &[Option<f32>]| -> f32 {
            let pairs =
                heard.iter().zip(example).filter_map(|(&dbm, &expected)| Some((dbm?, expected)));
            pairs
                .map(|(dbm, expected)| expected.map_or(LACKING_DB, |other| dbm - other).powi(2))
                .sum()
        };
        let examples = self.examples.chunks_exact(heard.len());
        let mut nearest: Vec<_> = examples.map(|example| (distance(example), example)).collect();
        nearest.sort_by(|a, b| a.0.total_cmp(&b.0));
        nearest.truncate(NEIGHBOURS);
        let expected = |column: usize| {
            let readings: Vec<f32> =
                nearest.iter().filter_map(|(_, example)| example[column]).collect();
            let dbm = readings.iter().sum::<f32>() / readings.len() as f32;
            (2 * readings.len() > nearest.len())
                .then_some((self.transmitters[column], dbm.min(0.0)))
        };
        let added = (0..heard.len()).filter(|&column| heard[column].is_none()).filter_map(expected);
        Some(
            scan.with(scan.readings().iter().map(|reading| (reading.ap, reading.dbm)).chain(added)),
        )
    }
}
