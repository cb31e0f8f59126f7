//! Later scans beside a survey. Where they were taken and which access points have changed each depend on the
//! other, so they are worked out by turns.

use std::collections::HashSet;

use rayon::prelude::*;
use survey::{Draws, Observation, Reading, Scan, Survey, mean, quantile};

use crate::carried;
use crate::evidence::{self, AUDIBLE, Change, Expected};
use crate::matching::{ByLabel, BySignal, Match, Spot};

/// How often matching and judging alternate.
const ROUNDS: usize = 4;
/// Scans that are enough for every round but the last.
const SAMPLE: usize = 4000;
/// Scans are matched this many at a time, between reports of progress.
const BATCH: usize = 1024;
/// One of so many places or walks is held out, to see how well the survey matches itself.
const HELD_OUT_ONE_IN: usize = 8;
/// A scan is from somewhere that was not surveyed if its distance is this many times the usual one.
const STRAY_FACTOR: f64 = 2.0;
/// A scan that is nearer than this never is.
const STRAY_DISTANCE: f64 = 0.45;

/// Told the share of the work that is done.
pub type Progress<'a> = &'a (dyn Fn(f64) + Sync);

pub(crate) struct Comparison<'a> {
    pub survey: &'a Survey,
    places: ByLabel,
    /// Whether the survey has heard each access point.
    is_surveyed: Vec<bool>,
    /// Those that it heard everywhere, and no later scan has.
    pub silent: Vec<u32>,
    /// The distinct later scans that heard anything.
    pub later: Vec<&'a Observation>,
    /// Their readings.
    pub scans: Vec<&'a Scan>,
    /// Those that were taken on the surveyed site.
    pub matches: Vec<Match>,
    /// What has become of each access point.
    pub changes: Vec<Change>,
    /// Whether each can still be matched by.
    pub trusted: Vec<bool>,
    /// The share of the strong readings that the survey does not explain.
    pub misfit: f64,
    pub lift: f32,
    /// How far from a place the survey still tells what is heard.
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
        let is_news = |Observation { scan, .. }: &&Observation| {
            !scan.is_empty() && (!scan.is_distinctive() || seen.insert(scan.key()))
        };
        let later: Vec<_> = later.iter().filter(is_news).collect();
        let mut is_surveyed: Vec<bool> =
            survey.places_hearing().iter().map(|&places| places > 0).collect();
        is_surveyed.resize(access_points, false);
        let places = ByLabel::of(survey);
        let scans: Vec<&Scan> = later.iter().map(|observation| &observation.scan).collect();
        let mut comparison = Self {
            survey,
            silent: fallen_silent(survey, &scans),
            scans,
            later,
            matches: Vec::new(),
            changes: Vec::new(),
            trusted: is_surveyed.clone(),
            is_surveyed,
            misfit: 0.0,
            lift: survey.lift(),
            reach: places.reach(survey),
            places,
        };
        for round in 0..ROUNDS {
            let step = if round + 1 < ROUNDS { comparison.sample_step() } else { 1 };
            comparison.match_every(step, &|share| progress((round as f64 + share) / ROUNDS as f64));
            // At first the scans that match worst are those that have most to tell.
            if round >= ROUNDS / 2 {
                comparison.drop_strays();
            }
            comparison.judge();
        }
        for ap in carried::find(
            &comparison.scans,
            &comparison.matches,
            &comparison.index(),
            &comparison.changes,
        ) {
            comparison.changes[ap as usize] = Change::Unknown;
        }
        comparison
    }

    fn sample_step(&self) -> usize {
        self.scans.len().div_ceil(SAMPLE).max(1)
    }

    /// Matches one of every `step` scans anew, by the access points that are trusted now.
    fn match_every(&mut self, step: usize, progress: Progress) {
        let mut gains = vec![0.0; self.scans.len()];
        self.matches.iter().for_each(|found| gains[found.scan] = found.gain);
        let surveyed = self.survey.records.iter().map(|record| (&record.scan, 0.0));
        let by_signal = BySignal::new(surveyed, &self.trusted, self.lift);
        let numbers: Vec<usize> = (0..self.scans.len()).step_by(step).collect();
        let mut matches = Vec::new();
        for (done, batch) in numbers.chunks(BATCH).enumerate() {
            // A scan that has not been matched yet is most likely of the device of the last one that has.
            let find = |&scan: &usize| {
                self.find(scan, gains[scan - scan % self.sample_step()], &by_signal)
            };
            matches.par_extend(batch.par_iter().filter_map(find));
            progress((done * BATCH + batch.len()) as f64 / numbers.len() as f64);
        }
        self.matches = matches;
    }

    /// A scan that says where it was taken belongs there or nowhere, whatever it sounds like. `gain` is a first
    /// guess at its device's.
    fn find(&self, scan: usize, gain: f32, by_signal: &BySignal) -> Option<Match> {
        let (records, distance) = match Spot::of_later(self.survey, self.later[scan]) {
            Some(spot) => (self.places.nearest(spot, self.reach), None),
            None => {
                let nearest = by_signal.nearest(self.scans[scan], gain);
                (nearest.iter().map(|near| near.0).collect(), Some(nearest.first()?.1))
            }
        };
        let gain = Expected::of(self.survey, &records).gain(self.scans[scan], &self.trusted);
        (!records.is_empty()).then_some(Match { scan, records, distance, gain })
    }

    /// How far the scans that were matched by their signals usually are from the survey.
    pub fn usual_distance(&self) -> Option<f64> {
        quantile(self.matches.iter().filter_map(|found| found.distance), 0.5)
    }

    fn drop_strays(&mut self) {
        let farthest =
            self.usual_distance().map(|usual| (STRAY_FACTOR * usual).max(STRAY_DISTANCE));
        self.matches.retain(|found| found.distance <= farthest);
    }

    fn judge(&mut self) {
        (self.changes, self.misfit) =
            evidence::changes(self.survey, &self.scans, &self.matches, self.is_surveyed.len());
        for &ap in &self.silent {
            self.changes[ap as usize] = Change::Gone;
        }
        let is_trusted = |(change, &is_surveyed)| {
            is_surveyed && matches!(change, &Change::Same | &Change::Unknown)
        };
        self.trusted = self.changes.iter().zip(&self.is_surveyed).map(is_trusted).collect();
    }

    /// How far a surveyed scan usually is from those of the other places and walks, by the trusted access points.
    pub fn surveyed_distance(&self) -> Option<f64> {
        let Draws { walks, places, .. } = Draws::of(self.survey);
        let groups = walks.into_iter().chain(places.into_iter().map(|place| place.records));
        let held_out: HashSet<usize> = groups.step_by(HELD_OUT_ONE_IN).flatten().collect();
        let scans = |is_held_out: bool| -> Vec<&Scan> {
            let numbers = (0..self.survey.records.len())
                .filter(|number| held_out.contains(number) == is_held_out);
            numbers.map(|number| &self.survey.records[number].scan).collect()
        };
        let rest = BySignal::new(
            scans(false).into_iter().map(|scan| (scan, 0.0)),
            &self.trusted,
            self.lift,
        );
        let tried = scans(true).into_iter().step_by(held_out.len().div_ceil(BATCH).max(1));
        quantile(tried.filter_map(|scan| Some(rest.nearest(scan, 0.0).first()?.1)), 0.5)
    }

    /// Whether most of the matched scans say where they were taken.
    pub fn is_labelled(&self) -> bool {
        2 * self.matches.iter().filter(|found| found.distance.is_none()).count()
            > self.matches.len()
    }

    pub fn matched_readings(&self) -> impl Iterator<Item = &Reading> {
        self.matches.iter().flat_map(|found| self.scans[found.scan].readings())
    }

    /// The share of those that are of access points which the survey never heard.
    pub fn unknown_share(&self) -> f64 {
        let is_unknown = |reading: &Reading| !self.is_surveyed[reading.ap as usize];
        mean(self.matched_readings().map(is_unknown).map(f64::from)).unwrap_or(0.0)
    }

    /// An index of the matched scans, by their numbers among the matches.
    pub fn index(&self) -> BySignal<'_> {
        let scans = self.matches.iter().map(|found| (self.scans[found.scan], found.gain));
        BySignal::new(scans, &self.trusted, self.lift)
    }
}

/// The access points that the `survey` heard everywhere and none of the later `scans` has, though its radio could have.
/// That takes no knowledge of where the scans were taken.
fn fallen_silent(survey: &Survey, scans: &[&Scan]) -> Vec<u32> {
    let Some(weakest) = scans.iter().filter_map(|scan| scan.weakest()).reduce(f32::min) else {
        return Vec::new();
    };
    let is_audible = |ap: u32| {
        let mut readings = survey.records.iter().filter_map(|record| record.scan.reading(ap));
        readings.any(|reading| reading.dbm > weakest + AUDIBLE)
    };
    let is_silent =
        |&ap: &u32| scans.iter().all(|scan| scan.reading(ap).is_none()) && is_audible(ap);
    survey.heard_everywhere().into_iter().filter(is_silent).collect()
}
