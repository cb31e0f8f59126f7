//! A survey as it would be today. Each of its scans loses what is gone, and takes what is new or has moved from
//! a later scan of the same spot. No position is ever guessed, so errors have nothing to build on.

use std::collections::HashMap;

use rayon::prelude::*;
use survey::{Observation, Reading, Record, Recording, Scan, Survey, Tags, mix};

use crate::comparison::{Comparison, Progress};
use crate::drift::{Drift, Verdict};
use crate::evidence::{self, Change};
use crate::matching::{ByLabel, Spot};

/// A later scan is of a surveyed one's spot if it is at most this many times as far from it as later scans
/// usually are from the survey.
const SAME_SPOT_FACTOR: f64 = 1.5;
/// It may be this much farther still.
const SAME_SPOT_MARGIN: f64 = 0.05;
/// A surveyed scan learns from one of this many later ones.
const DONORS: usize = 2;
/// An access point is learned if this share of the scans that would take it have a later one of their spot. Known
/// in one corner alone, it would pull there every scan that hears it.
pub(crate) const COVERED: f64 = 2.0 / 3.0;

/// A survey before and after healing.
#[derive(Clone, Debug)]
pub struct Healed {
    /// All that was surveyed, as it was heard.
    pub original: Survey,
    /// The same scans as they would be today.
    pub survey: Survey,
    /// How many access points were learned or learned again.
    pub learned: usize,
}

/// Heals a `survey` if later `scans`, which are [aligned with](Recording::aligned_with) it, show it to be stale.
/// It is the `original`, or what that was last healed to. Scans that say where they were taken are added.
pub fn heal(
    original: &Survey,
    survey: &Survey,
    scans: &Recording,
    progress: Progress,
) -> (Drift, Option<Healed>) {
    let comparison =
        Comparison::new(survey, &scans.observations, scans.access_points.len(), progress);
    let drift = comparison.drift(scans);
    if drift.verdict != Verdict::Stale {
        return (drift, None);
    }
    let Repair { records, learned } = comparison.repair(original);
    let added: Vec<Record> =
        scans.observations.iter().filter_map(|later| as_record(survey, later)).collect();
    let today = [records, added.clone()].concat();
    let heard = [original.records.clone(), added].concat();

    // What only passed through the scans without positions, such as their owners' hotspots, leaves no name behind.
    let mut access_points = survey.access_points.clone();
    let [original, survey] = [heard, today].map(|mut records| {
        for record in &mut records {
            let named: Vec<_> = scans.access_points.named(&record.scan).collect();
            record.scan = record
                .scan
                .with(named.into_iter().map(|(name, dbm)| (access_points.add(name), dbm)));
        }
        survey.with(records)
    });
    let original = Survey { access_points: access_points.clone(), ..original };
    (drift, Some(Healed { original, survey: Survey { access_points, ..survey }, learned }))
}

/// A `later` scan as a record of the `survey`, if it says where it was taken.
fn as_record(survey: &Survey, later: &Observation) -> Option<Record> {
    let Spot { level, position, .. } =
        Spot::of_later(survey, later).filter(|_| !later.scan.is_empty())?;
    let mut scan = later.scan.clone();
    scan.tags = Tags { walk: scan.tags.walk, ..Tags::default() };
    Some(Record {
        scan,
        position,
        level: level.clone(),
        room: later.truth.room.clone(),
        is_unplaced: !survey.has_positions(),
    })
}

pub(crate) struct Repair {
    /// The survey's records as they would be today.
    pub records: Vec<Record>,
    /// How many access points they learn.
    pub learned: usize,
}

/// The later scan that a surveyed one learns from.
#[derive(Clone, Copy)]
struct Donor {
    /// Its number among the matches.
    number: usize,
    is_of_same_spot: bool,
}

impl Comparison<'_> {
    pub fn repair(&self, original: &Survey) -> Repair {
        let (since_original, _) =
            evidence::changes(original, &self.scans, &self.matches, self.changes.len());
        let donors = self.donors();
        let is_covered = self.covered(&donors);
        let mut is_heard = vec![false; self.changes.len()];
        self.matched_readings().for_each(|reading| is_heard[reading.ap as usize] = true);
        // What was really surveyed is better than anything learned, even after a spell of being switched off.
        let is_original = |ap: usize| since_original[ap] == Change::Same;
        let is_changed = |ap: usize| matches!(self.changes[ap], Change::New | Change::Moved);
        // Scans that say where they were taken join the survey with all that they hear, so the rest must know it too.
        let is_labelled = self.is_labelled();
        let is_learned = |ap: usize| match is_labelled {
            true => {
                !is_original(ap)
                    && !self.trusted[ap]
                    && self.changes[ap] != Change::Gone
                    && is_heard[ap]
            }
            false => !is_original(ap) && is_changed(ap) && is_covered[ap],
        };
        let is_kept = |ap: usize| {
            !is_original(ap) && matches!(self.changes[ap], Change::Same | Change::Unknown)
        };
        let readings = |scan: &Scan, gain: f32, keep: &dyn Fn(usize) -> bool| -> Vec<(u32, f32)> {
            let kept = scan.readings().iter().filter(|reading| keep(reading.ap as usize));
            let levelled = kept.map(|&Reading { ap, dbm }| (ap, (dbm - gain).min(0.0)));
            // A gain must not take a reading below what the survey's radio reports.
            levelled
                .filter(|&(_, dbm)| gain == 0.0 || dbm + self.lift > survey::FLOOR_DBM)
                .collect()
        };
        let heal = |((record, heard), donor): ((&Record, &Record), Option<Donor>)| {
            let mut all = readings(&heard.scan, 0.0, &is_original);
            all.extend(readings(&record.scan, 0.0, &is_kept));
            if let Some(donor) = donor.map(|donor| &self.matches[donor.number]) {
                all.extend(readings(self.scans[donor.scan], donor.gain.round(), &is_learned));
            }
            Record { scan: record.scan.with(all), ..record.clone() }
        };
        let aps = || 0..self.changes.len();
        Repair {
            records: self
                .survey
                .records
                .iter()
                .zip(&original.records)
                .zip(donors)
                .map(heal)
                .collect(),
            learned: aps().filter(|&ap| is_learned(ap)).count(),
        }
    }

    /// Whether each access point comes mostly from `donors` of the right spot.
    fn covered(&self, donors: &[Option<Donor>]) -> Vec<bool> {
        let mut lead = vec![0.0; self.changes.len()];
        for donor in donors.iter().flatten() {
            for reading in self.scans[self.matches[donor.number].scan].readings() {
                lead[reading.ap as usize] += f64::from(donor.is_of_same_spot) - COVERED;
            }
        }
        lead.into_iter().map(|lead| lead > 1e-9).collect()
    }

    /// For each surveyed scan, one of the matches that are most like it.
    fn donors(&self) -> Vec<Option<Donor>> {
        let spots =
            self.matches.iter().map(|found| Spot::of_later(self.survey, self.later[found.scan]));
        let by_label =
            ByLabel::new(spots.enumerate().filter_map(|(number, spot)| Some((number, spot?))));
        let by_signal = self.index();
        let records = &self.survey.records;
        let alike: Vec<_> =
            records.par_iter().map(|record| by_signal.nearest(&record.scan, 0.0)).collect();
        // How often each match is among those that are like a surveyed scan: of each place, and of any.
        let mut by_place: HashMap<_, f64> = HashMap::new();
        let mut by_any = vec![0.0; self.matches.len()];
        for (record, alike) in records.iter().zip(&alike) {
            for &(number, _) in alike {
                *by_place.entry((record.place(), number)).or_default() += 1.0;
                by_any[number] += 1.0;
            }
        }
        let farthest = SAME_SPOT_FACTOR * self.usual_distance().unwrap_or(0.0) + SAME_SPOT_MARGIN;
        let donor = |(number, record): (usize, &Record)| {
            let alike = &alike[number];
            let mut same_spot = by_label.nearest(Spot::of(record), self.reach);
            if same_spot.is_empty() {
                // A scan of the next place may be as alike, but then that place's scans claim it too.
                let claim = |number: usize| by_place[&(record.place(), number)] / by_any[number];
                same_spot.extend(alike.iter().filter(|near| near.1 <= farthest).map(|near| near.0));
                same_spot.sort_by(|&a, &b| claim(b).total_cmp(&claim(a)));
                same_spot.truncate(DONORS);
            }
            // One of several at random, so that a spot's scans vary as real ones do.
            let drawn = same_spot.get(mix(number as u64) as usize % same_spot.len().max(1));
            let number = *drawn.or(alike.first().map(|best| &best.0))?;
            Some(Donor { number, is_of_same_spot: drawn.is_some() })
        };
        records.par_iter().enumerate().map(donor).collect()
    }
}
