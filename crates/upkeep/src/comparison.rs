//! Later scans beside a survey. Where they were taken and which access points have changed each depend on the
//! other, so they are worked out by turns.

use std::collections::HashSet;

use rayon::prelude::*;
use survey::{Observation, Scan, Survey, mean, quantile};

use crate::evidence::{self, Change, Expected};
use crate::matching::{ByPosition, BySignal, Match, position_in};

/// The turns, and the scans that are enough for all but the last.
const ROUNDS: usize = 4;
const SAMPLE: usize = 4000;
/// A scan is from somewhere that was not surveyed if its distance is above both this many times the usual one,
/// and this much.
const STRAY_FACTOR: f64 = 2.0;
const STRAY_DISTANCE: f64 = 0.45;
/// A fixed access point is heard by this share of the scans that are like one that hears it.
const STEADY: f64 = 0.4;
/// It also fades. One that is this many dB above its scans' weakest, and varies by less than this many from
/// spot to spot, travels with them.
const CARRIED_STRENGTH: f64 = 15.0;
const CARRIED_DEVIATION: f64 = 3.0;

/// Told the share of the work that is done.
pub type Progress<'a> = &'a (dyn Fn(f64) + Sync);

pub(crate) struct Comparison<'a> {
    pub survey: &'a Survey,
    /// The distinct later scans that heard anything.
    pub later: Vec<&'a Observation>,
    pub scans: Vec<&'a Scan>,
    /// Those that were taken on the surveyed site.
    pub matches: Vec<Match>,
    pub changes: Vec<Change>,
    pub trusted: Vec<bool>,
    /// The share of their strong readings that the survey does not explain.
    pub misfit: f64,
    pub lift: f32,
    pub reach: f64,
}

impl<'a> Comparison<'a> {
    /// The `later` scans number so many `access_points`, the survey's first.
    pub fn new(
        survey: &'a Survey,
        later: &'a [Observation],
        access_points: usize,
        progress: Progress,
    ) -> Self {
        let mut seen = HashSet::new();
        let is_news = |own: &&Observation| {
            !own.scan.is_empty() && (!own.scan.is_distinctive() || seen.insert(own.scan.key()))
        };
        let later: Vec<_> = later.iter().filter(is_news).collect();
        let scans = later.iter().map(|own| &own.scan).collect();
        let by_position = ByPosition::of(survey);
        let mut hearing = survey.places_hearing();
        let lift = survey.lift();
        let reach = by_position.reach(survey);
        hearing.resize(access_points, 0);
        let trusted = hearing.iter().map(|&places| places > 0).collect();
        let mut new = Self {
            survey,
            later,
            scans,
            matches: Vec::new(),
            changes: Vec::new(),
            trusted,
            misfit: 0.0,
            lift,
            reach,
        };
        let mut gains = vec![0.0; new.scans.len()];
        let step = new.scans.len().div_ceil(SAMPLE).max(1);
        let mut done = 0;
        let work = (ROUNDS - 1) * new.scans.len().div_ceil(step) + new.scans.len();
        for round in 1..=ROUNDS {
            let numbers: Vec<usize> =
                (0..new.scans.len()).step_by(if round < ROUNDS { step } else { 1 }).collect();
            let by_signal = BySignal::new(
                survey.records.iter().map(|record| (&record.scan, 0.0)),
                &new.trusted,
                lift,
            );
            let mut matches = Vec::new();
            for numbers in numbers.chunks(1024) {
                matches.par_extend(numbers.par_iter().filter_map(|&scan| {
                    new.find(scan, gains[scan - scan % step], &by_signal, &by_position)
                }));
                done += numbers.len();
                progress(done as f64 / work as f64);
            }
            matches.iter().for_each(|own| gains[own.scan] = own.gain);
            // At first the scans that match worst are those that have most to tell.
            if let Some(usual) =
                quantile(matches.iter().filter_map(|own| own.distance), 0.5).filter(|_| round > 2)
            {
                matches
                    .retain(|own| own.distance <= Some((STRAY_FACTOR * usual).max(STRAY_DISTANCE)));
            }
            (new.changes, new.misfit) =
                evidence::changes(survey, &new.scans, &matches, access_points);
            let is_trusted = |(change, &places): (&Change, &usize)| {
                places > 0 && matches!(change, Change::Same | Change::Unknown)
            };
            (new.trusted, new.matches) =
                (new.changes.iter().zip(&hearing).map(is_trusted).collect(), matches);
        }
        new.drop_hotspots();
        new
    }

    /// `gain` is a first guess at the scan's.
    fn find(
        &self,
        scan: usize,
        gain: f32,
        by_signal: &BySignal,
        by_position: &ByPosition,
    ) -> Option<Match> {
        let (records, distance) = match position_in(self.survey, self.later[scan]) {
            Some(at) => (by_position.nearest(&self.later[scan].truth.level, at, self.reach), None),
            None => {
                let nearest = by_signal.nearest(self.scans[scan], gain);
                (nearest.iter().map(|near| near.0).collect(), Some(nearest.first()?.1))
            }
        };
        let gain = Expected::of(self.survey, &records).gain(self.scans[scan], &self.trusted);
        (!records.is_empty()).then_some(Match { scan, records, distance, gain })
    }

    /// An index of the matched scans, by their numbers among the matches.
    pub fn index(&self) -> BySignal<'_> {
        BySignal::new(
            self.matches.iter().map(|own| (self.scans[own.scan], own.gain)),
            &self.trusted,
            self.lift,
        )
    }

    /// Forgets the new access points that belong to no spot.
    fn drop_hotspots(&mut self) {
        let index = self.index();
        let dbm = |own: &Match, ap: u32| {
            let readings = self.scans[own.scan].readings();
            Some(f64::from(
                readings[readings.binary_search_by_key(&ap, |reading| reading.ap).ok()?].dbm
                    - own.gain,
            ))
        };
        // For each new access point of a scan: how many like scans hear it, how loud, and the scan's weakest.
        let around = |own: &Match| -> Vec<(u32, [f64; 3])> {
            let scan = self.scans[own.scan];
            let nearest = index.nearest(self.scans[own.scan], own.gain);
            let others = || {
                nearest
                    .iter()
                    .map(|near| &self.matches[near.0])
                    .filter(|other| other.scan != own.scan)
            };
            let weakest = f64::from(scan.weakest().unwrap_or(0.0) - own.gain);
            let new = scan
                .readings()
                .iter()
                .map(|reading| reading.ap)
                .filter(|&ap| self.changes[ap as usize] == Change::New);
            let summary = |ap: u32| {
                let heard = mean(others().map(|other| f64::from(dbm(other, ap).is_some())))?;
                Some((
                    ap,
                    [
                        heard,
                        mean(others().chain([own]).filter_map(|other| dbm(other, ap)))?,
                        weakest,
                    ],
                ))
            };
            new.filter_map(summary).collect()
        };
        let tried = self.matches.par_iter().step_by(self.matches.len().div_ceil(SAMPLE / 2).max(1));
        let mut all: Vec<_> = tried.flat_map_iter(around).collect();
        all.sort_by_key(|own| own.0);
        for own in all.chunk_by(|a, b| a.0 == b.0) {
            let average =
                |of: &dyn Fn([f64; 3]) -> f64| mean(own.iter().map(|own| of(own.1))).unwrap_or(0.0);
            let [heard, dbm, weakest] = [0, 1, 2].map(|i| average(&|own| own[i]));
            let is_level = dbm > weakest + CARRIED_STRENGTH
                && average(&|own| (own[1] - dbm).powi(2)).sqrt() < CARRIED_DEVIATION;
            if heard < STEADY || is_level {
                self.changes[own[0].0 as usize] = Change::Unknown;
            }
        }
    }
}
