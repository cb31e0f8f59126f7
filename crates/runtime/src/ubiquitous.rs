//! Transmitters that the survey heard wherever it went, as a home's few fixed receivers are. A scan that lacks
//! one is seldom far from it: the transmitter has failed or lost a packet, and its silence must not count.

use serde::{Deserialize, Serialize};
use survey::{Scan, Survey};

/// Examples of how they sound together, which stand in for a silent transmitter.
const EXAMPLES: usize = 256;
/// Each is made of so many scans that are alike, so that none is a single scan.
const POOLED: usize = 3;
/// The most alike of those give its reading, if most of them have one.
const NEIGHBOURS: usize = 8;
/// An example that lacks what the scan has is taken to be this many dB off.
const LACKING_DB: f32 = 8.0;
/// No home has more receivers than this.
const MOST_RECEIVERS: usize = 40;

/// Those transmitters, and how they sound together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Ubiquitous {
    transmitters: Vec<u32>,
    /// Where there are few, the rest. Their silence counts, unless they are known to be dead.
    #[serde(default)]
    others: Vec<u32>,
    /// For each example, the dBm of each transmitter, and of each of the others.
    examples: Vec<Option<f32>>,
}

impl Ubiquitous {
    pub fn of(survey: &Survey) -> Self {
        let transmitters = survey.heard_everywhere();
        let count = Some(survey.access_points.len()).filter(|&count| count <= MOST_RECEIVERS);
        let others =
            (0..count.unwrap_or(0) as u32).filter(|ap| !transmitters.contains(ap)).collect();
        let mut all = Self { transmitters, others, examples: Vec::new() };
        let sample = survey.records.iter().step_by(survey.records.len().div_ceil(EXAMPLES).max(1));
        let scans: Vec<_> = sample.flat_map(|record| all.readings(&record.scan)).collect();
        let width = all.columns().count().max(1);
        let mut pooled: Vec<_> =
            scans.chunks(width).map(|scan| expected(scan, &scans, POOLED)).collect();
        // In the survey's order they would retrace its walks.
        pooled.sort_by_key(|example| example[0].map(f32::to_bits));
        all.examples = pooled.concat();
        all
    }

    fn columns(&self) -> impl Iterator<Item = u32> {
        self.transmitters.iter().chain(&self.others).copied()
    }

    fn readings(&self, scan: &Scan) -> Vec<Option<f32>> {
        self.columns().map(|ap| Some(scan.reading(ap)?.dbm)).collect()
    }

    /// Those that are not heard. There are none if so many are not that the device must be somewhere else.
    pub fn silent(&self, is_heard: impl Fn(u32) -> bool) -> Vec<u32> {
        let silent: Vec<u32> =
            self.transmitters.iter().copied().filter(|&ap| !is_heard(ap)).collect();
        if 2 * silent.len() > self.transmitters.len() { Vec::new() } else { silent }
    }

    /// The `scan` with each one that is silent or known to be dead as the others lead one to expect it. `None` if there are none.
    pub fn completed(&self, scan: &Scan, is_dead: impl Fn(u32) -> bool) -> Option<Scan> {
        let silent = self.silent(|ap| scan.reading(ap).is_some());
        let is_missing =
            |ap: &u32| silent.contains(ap) || scan.reading(*ap).is_none() && is_dead(*ap);
        self.columns().find(is_missing)?;
        let expected =
            self.columns().zip(expected(&self.readings(scan), &self.examples, NEIGHBOURS));
        let added =
            expected.filter_map(|(ap, dbm)| Some((ap, dbm?))).filter(|(ap, _)| is_missing(ap));
        Some(
            scan.with(scan.readings().iter().map(|reading| (reading.ap, reading.dbm)).chain(added)),
        )
    }
}

/// The mean readings of the `count` `examples` that are most like what was `heard`, where most of them have one.
fn expected(heard: &[Option<f32>], examples: &[Option<f32>], count: usize) -> Vec<Option<f32>> {
    let distance = |example: &[Option<f32>]| -> f32 {
        let pairs = heard.iter().zip(example).filter_map(|(&dbm, &other)| Some((dbm?, other)));
        pairs.map(|(dbm, other)| other.map_or(LACKING_DB, |other| dbm - other).powi(2)).sum()
    };
    let examples = examples.chunks_exact(heard.len());
    let mut nearest: Vec<_> = examples.map(|example| (distance(example), example)).collect();
    nearest.sort_by(|a, b| a.0.total_cmp(&b.0));
    nearest.truncate(count);
    let mean = |column: usize| {
        let readings: Vec<f32> =
            nearest.iter().filter_map(|(_, example)| example[column]).collect();
        let dbm = readings.iter().sum::<f32>() / readings.len() as f32;
        (2 * readings.len() > nearest.len()).then_some(dbm.min(0.0))
    };
    (0..heard.len()).map(mean).collect()
}
