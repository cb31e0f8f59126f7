//! A survey as it would be today. Each of its scans loses what is gone, and takes what is new or has moved from
//! a later scan of the same spot. No position is ever guessed, so errors have nothing to build on.

use std::collections::HashSet;

use rayon::prelude::*;
use survey::mix;
use survey::{Observation, Point, Record, Recording, Scan, Survey, quantile};

use crate::comparison::{Comparison, Progress};
use crate::drift::{Drift, Verdict};
use crate::evidence::{self, Change};
use crate::matching::{ByPosition, position_in};

/// A later scan is of a surveyed one's spot if it is at most this many times as far from it as later scans
/// usually are from the survey, plus this margin.
const SAME_SPOT_FACTOR: f64 = 1.5;
const SAME_SPOT_MARGIN: f64 = 0.05;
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
    let Repair { records, learned, usable } = comparison.repair(original);
    let surveyed = |own @ Observation { scan, truth }: &Observation| {
        let position = match survey.has_positions() {
            true => position_in(survey, own)?,
            false => truth.room.as_ref().map(|_| Point::default())?,
        };
        let mut scan = scan.clone();
        scan.tags = survey::Tags { walk: scan.tags.walk, ..Default::default() };
        Some(Record {
            scan,
            position,
            level: truth.level.clone(),
            room: truth.room.clone(),
            is_unplaced: !survey.has_positions(),
        })
        .filter(|own| !own.scan.is_empty())
    };
    let added: Vec<Record> = scans.observations.iter().filter_map(surveyed).collect();
    let mut both = [
        [original.records.clone(), added.clone()].concat(),
        [records, comparison.trimmed(&added, &usable)].concat(),
    ];
    // What only passed through the scans without positions, such as their owners' hotspots, leaves no name behind.
    let mut is_used: Vec<bool> =
        (0..scans.access_points.len()).map(|ap| ap < survey.access_points.len()).collect();
    both.iter()
        .flatten()
        .flat_map(|record| record.scan.readings())
        .for_each(|reading| is_used[reading.ap as usize] = true);
    let mut access_points = survey.access_points.clone();
    let names = scans.access_points.names();
    let numbers: Vec<_> = names
        .iter()
        .zip(is_used)
        .map(|(name, is_used)| is_used.then(|| access_points.add(name)))
        .collect();
    both.iter_mut()
        .flatten()
        .for_each(|record| record.scan = record.scan.renumber(|ap| numbers[ap as usize]));
    let [original, survey] = both.map(|records| Survey {
        access_points: access_points.clone(),
        records,
        frame: survey.frame,
    });
    (drift, Some(Healed { original, survey, learned }))
}

pub(crate) struct Repair {
    /// The survey's records as they would be today.
    pub records: Vec<Record>,
    /// How many access points they learn.
    pub learned: usize,
    /// The access points that they know wherever those are heard.
    pub usable: Vec<bool>,
}

impl Comparison<'_> {
    /// Later `records` with the `usable` access points alone, unless they are of a place or a room that is new.
    pub fn trimmed(&self, records: &[Record], usable: &[bool]) -> Vec<Record> {
        let (places, rooms): (_, HashSet<_>) = (
            ByPosition::of(self.survey),
            self.survey.records.iter().map(|own| &own.room).collect(),
        );
        let is_surveyed = |own: &Record| match self.survey.has_positions() {
            true => !places.nearest(&own.level, own.position, self.reach).is_empty(),
            false => rooms.contains(&own.room),
        };
        let trim = |own: &Record| {
            let keeps_all = !is_surveyed(own);
            Record {
                scan: own.scan.renumber(|ap| (keeps_all || usable[ap as usize]).then_some(ap)),
                ..own.clone()
            }
        };
        records.iter().map(trim).collect()
    }

    pub fn repair(&self, original: &Survey) -> Repair {
        let (since_original, _) =
            evidence::changes(original, &self.scans, &self.matches, self.changes.len());
        // What was really surveyed is better than anything learned, even after a spell of being switched off.
        let is_original = |ap: u32| since_original[ap as usize] == Change::Same;
        let is_changed = |ap: u32| {
            !is_original(ap) && matches!(self.changes[ap as usize], Change::New | Change::Moved)
        };
        let donors = self.donors();
        let mut takers = vec![(0.0, 0.0); self.changes.len()];
        for (donor, is_near) in donors.iter().flatten() {
            for reading in self.scans[self.matches[*donor].scan].readings() {
                let (all, near) = &mut takers[reading.ap as usize];
                (*all, *near) = (*all + 1.0, *near + f64::from(*is_near));
            }
        }
        let is_learned =
            |ap: u32| is_changed(ap) && takers[ap as usize].1 > COVERED * takers[ap as usize].0;
        let is_kept = |ap: u32| {
            !is_original(ap) && matches!(self.changes[ap as usize], Change::Same | Change::Unknown)
        };
        let some = |scan: &Scan, gain: f32, keep: &dyn Fn(u32) -> bool| -> Vec<(u32, f32)> {
            let kept = scan.readings().iter().filter(|reading| keep(reading.ap));
            // A gain must not take a reading below what the survey's radio reports.
            kept.map(|reading| (reading.ap, (reading.dbm - gain).min(0.0)))
                .filter(|own| gain == 0.0 || own.1 + self.lift > survey::FLOOR_DBM)
                .collect()
        };
        let heal = |((record, first), donor): ((&Record, &Record), Option<(usize, bool)>)| {
            let donor = donor.map(|donor| &self.matches[donor.0]);
            let learned = donor
                .into_iter()
                .flat_map(|donor| some(self.scans[donor.scan], donor.gain.round(), &is_learned));
            let readings = learned.chain(some(&first.scan, 0.0, &is_original)).chain(some(
                &record.scan,
                0.0,
                &is_kept,
            ));
            Record { scan: record.scan.with(readings), ..record.clone() }
        };
        let records =
            self.survey.records.iter().zip(&original.records).zip(donors).map(heal).collect();
        let all = || 0..self.changes.len() as u32;
        let usable = all()
            .map(|ap| is_learned(ap) || is_original(ap) || self.trusted[ap as usize])
            .collect();
        Repair { records, learned: all().filter(|&ap| is_learned(ap)).count(), usable }
    }

    /// For each surveyed scan, one of the matches that are most like it, and whether that is of its own spot.
    fn donors(&self) -> Vec<Option<(usize, bool)>> {
        let placed = self.matches.iter().enumerate().filter_map(|(number, own)| {
            Some((
                number,
                &self.later[own.scan].truth.level,
                position_in(self.survey, self.later[own.scan])?,
            ))
        });
        let by_position = ByPosition::new(placed);
        let by_signal = self.index();
        let usual =
            quantile(self.matches.iter().filter_map(|own| own.distance), 0.5).unwrap_or(0.0);
        let donor = |(number, Record { scan, position, level, .. }): (usize, &Record)| {
            let mut near = by_position.nearest(level, *position, self.reach);
            let mut alike = Vec::new();
            if near.is_empty() {
                alike = by_signal.nearest(scan, 0.0);
                near.extend(
                    alike
                        .iter()
                        .filter(|own| own.1 <= SAME_SPOT_FACTOR * usual + SAME_SPOT_MARGIN)
                        .map(|own| own.0),
                );
            }
            // One of several at random, so that a spot's scans vary as real ones do.
            let drawn = near.get(mix(number as u64) as usize % near.len().max(1));
            drawn.map(|&donor| (donor, true)).or(alike.first().map(|best| (best.0, false)))
        };
        self.survey.records.par_iter().enumerate().map(donor).collect()
    }
}
