//! Whether a survey is stale, why, and where.

use std::collections::HashSet;

use serde::Serialize;
use survey::{Label, Level, Place, Point, Reading, Recording, Scan, Survey, mean};

use crate::comparison::{Comparison, Progress};
use crate::evidence::Change::{Gone, Moved, New, Same};
use crate::evidence::{self, Change};

/// Fewer scans than this say too little.
pub const FEWEST_SCANS: usize = 50;
/// A survey is stale once it has lost this share of its signal. Access points come and go on every site, and
/// methods are trained to bear less. One that has moved misleads, and counts twice.
const STALE_LOSS: f64 = 0.15;
/// Or once the site has gained this share.
const STALE_GAIN: f64 = 0.3;
/// It is stale too if this many places have been hit, however large the rest is.
const HIT_PLACES: usize = 25;
/// A place is hit once it has lost this share.
const HIT_SHARE: f64 = 0.5;
/// Past this share, too little is left to tell where a scan was taken.
const BEYOND: f64 = 0.75;
/// Some scans of any site find a match. They are from another if this share of their strong readings is still wrong.
const MISFIT: f64 = 0.3;
/// Access points seldom move, and never many at once. If this share of the signal seems to have, it is the devices that did.
const MOST_MOVED: f64 = 0.25;
/// Scans are of the surveyed ground if they are at most this many times as far from it as its own held-out scans.
const FAR_FACTOR: f64 = 1.3;
/// So are those within this distance, which another day or another phone may cause.
const NEAR: f64 = 0.3;
/// The most places that are named for a new survey.
const MOST_NAMED: usize = 8;

/// What later scans say of a survey.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// It still holds where they were taken.
    Sound,
    /// So many access points have changed that it should be healed.
    Stale,
    /// There are under [`FEWEST_SCANS`] of them.
    TooFew,
    /// They are from somewhere that was not surveyed, or the site has changed beyond recognition.
    Elsewhere,
}

/// A surveyed place, or a room of a survey without positions.
#[derive(Clone, Debug, PartialEq)]
pub struct Loss {
    /// Its floor.
    pub level: Level,
    /// Where on it.
    pub position: Option<Point>,
    /// Its room.
    pub room: Label,
    /// The share of its signal that came from access points that are gone or have moved.
    pub share: f64,
}

/// What has changed since a survey.
#[derive(Clone, Debug, PartialEq)]
pub struct Drift {
    /// The upshot.
    pub verdict: Verdict,
    /// How many scans there were.
    pub scans: usize,
    /// How many distinct ones were taken on the surveyed site.
    pub matched: usize,
    /// Access points that are no longer heard where they should be.
    pub gone: Vec<String>,
    /// Fixed ones that the survey lacks.
    pub new: Vec<String>,
    /// Those that are heard in other places, or at other strengths, than they were.
    pub moved: Vec<String>,
    /// The share of the survey's signal that came from those that are gone or have moved.
    pub lost: f64,
    /// The share of the scans' signal that comes from new ones.
    pub gained: f64,
    /// The share of the places that a later one was taken near.
    pub seen: f64,
    /// Every place.
    pub places: Vec<Loss>,
    /// A few that have lost too much to be healed, far apart from each other.
    pub resurvey: Vec<Loss>,
}

impl Drift {
    /// A few of the places of a stale survey that have suffered most, far apart from each other.
    pub fn worst(&self) -> Vec<Loss> {
        let most = self.places.iter().map(|place| place.share).fold(0.0, f64::max);
        spread_out(&self.places, if self.verdict == Verdict::Stale { 0.8 * most } else { most })
    }
}

/// Compares later `scans` with the `survey` that they are [aligned with](Recording::aligned_with).
pub fn drift(survey: &Survey, scans: &Recording, progress: Progress) -> Drift {
    Comparison::new(survey, &scans.observations, scans.access_points.len(), progress).drift(scans)
}

impl Comparison<'_> {
    /// The share of a scan's signal, in dB above its weakest reading, that comes from access points with
    /// these `changes`.
    fn share(&self, scan: &Scan, changes: &[Change]) -> f64 {
        let weakest = scan.weakest().unwrap_or(0.0);
        let signal = |reading: &Reading| f64::from(reading.dbm - weakest) + 1.0;
        let changed = scan
            .readings()
            .iter()
            .filter(|reading| changes.contains(&self.changes[reading.ap as usize]));
        // An empty sum is −0.
        (changed.map(signal).sum::<f64>() + 0.0)
            / scan.readings().iter().map(signal).sum::<f64>().max(1.0)
    }

    fn share_of_survey(&self, changes: &[Change]) -> f64 {
        mean(self.survey.records.iter().map(|record| self.share(&record.scan, changes)))
            .unwrap_or(0.0)
    }

    fn share_of_scans(&self, changes: &[Change]) -> f64 {
        let weights = evidence::weights(self.survey, &self.matches);
        let weighted = self.matches.iter().zip(&weights);
        let shares =
            weighted.map(|(found, weight)| weight * self.share(self.scans[found.scan], changes));
        (shares.sum::<f64>() + 0.0) / weights.iter().sum::<f64>().max(1.0)
    }

    pub fn drift(&self, Recording { access_points, observations, .. }: &Recording) -> Drift {
        let places = self.losses();
        let matched = self.matches.iter().flat_map(|found| &found.records);
        let near: HashSet<_> = matched.map(|&record| self.survey.records[record].place()).collect();
        let seen = near.len() as f64 / places.len().max(1) as f64;
        let verdict = self.verdict(&places, seen);

        let tells = matches!(verdict, Verdict::Sound | Verdict::Stale);
        let names = |wanted: Change| {
            let all = access_points.names().iter().zip(&self.changes);
            all.filter(|(_, change)| tells && **change == wanted)
                .map(|(name, _)| name.clone())
                .collect()
        };
        let told = |share: f64| if tells { share } else { 0.0 };
        Drift {
            verdict,
            scans: observations.len(),
            matched: self.matches.len(),
            gone: names(Gone),
            new: names(New),
            moved: names(Moved),
            lost: told(self.share_of_survey(&[Gone, Moved])),
            gained: told(self.share_of_scans(&[New])),
            seen: told(seen),
            resurvey: if verdict == Verdict::Stale {
                spread_out(&places, BEYOND)
            } else {
                Vec::new()
            },
            places: if tells { places } else { Vec::new() },
        }
    }

    fn verdict(&self, places: &[Loss], seen: f64) -> Verdict {
        let lost = self.share_of_survey(&[Gone, Moved]);
        let judged = self.share_of_survey(&[Gone, Moved, Same]);
        let is_unrecognised = self.matches.len() < FEWEST_SCANS.min(self.scans.len() / 2)
            || self.misfit > MISFIT
            || lost > BEYOND * judged
            || self.share_of_scans(&[New, Moved]) > BEYOND;
        // What the scans say nothing about is taken to have fared like the rest, if they speak for half.
        let loss = (lost + self.share_of_survey(&[Moved])) / judged.max(0.5);
        // A weak transmitter has little of the signal, but may be one of very few.
        let readings =
            mean(self.survey.records.iter().map(|record| record.scan.readings().len() as f64));
        let silent = self.silent.len() as f64 / readings.unwrap_or(1.0);
        let hit = places.iter().filter(|place| place.share >= HIT_SHARE).count();
        let has_changed = loss.max(silent) >= STALE_LOSS
            || self.share_of_scans(&[New]) * seen >= STALE_GAIN
            || hit >= HIT_PLACES.max(places.len() / 50);
        if self.scans.len() < FEWEST_SCANS {
            Verdict::TooFew
        } else if is_unrecognised {
            Verdict::Elsewhere
        } else if self.matches.len() < FEWEST_SCANS {
            Verdict::TooFew
        } else if !has_changed {
            Verdict::Sound
        } else if self.is_of_surveyed_ground() {
            Verdict::Stale
        } else {
            Verdict::Elsewhere
        }
    }

    /// Scans from the next room also lack some access points and hear others. It is a change only if they say where
    /// they were taken, or if the access points that remain place them about as well as the survey places its own.
    fn is_of_surveyed_ground(&self) -> bool {
        let farthest =
            || self.surveyed_distance().map_or(NEAR, |usual| (FAR_FACTOR * usual).max(NEAR));
        self.is_labelled()
            || self.misfit <= MISFIT / 2.0
                && self.share_of_scans(&[Moved]) <= MOST_MOVED
                && self.usual_distance() <= Some(farthest())
    }

    fn losses(&self) -> Vec<Loss> {
        let loss = |Place { level, records, .. }: Place| {
            let first = &self.survey.records[records[0]];
            let lost =
                |&record: &usize| self.share(&self.survey.records[record].scan, &[Gone, Moved]);
            let share = mean(records.iter().map(lost)).unwrap_or(0.0);
            Loss { level, position: first.point(), room: first.room.clone(), share }
        };
        self.survey.places().into_iter().map(loss).collect()
    }
}

/// The worst of the `places` that have lost more than `least`, and then each time the one farthest from those before.
fn spread_out(places: &[Loss], least: f64) -> Vec<Loss> {
    let mut left: Vec<&Loss> = places.iter().filter(|place| place.share > least).collect();
    let mut named: Vec<Loss> = Vec::new();
    let apart = |a: &Loss, b: &Loss| {
        a.position
            .zip(b.position)
            .filter(|_| a.level == b.level)
            .map_or(1e30, |(a, b)| a.distance(b))
    };
    while named.len() < MOST_NAMED {
        let need = |place: &Loss| {
            place.share * named.iter().map(|other| apart(place, other)).fold(1e30, f64::min)
        };
        let Some(next) = (0..left.len()).max_by(|&a, &b| need(left[a]).total_cmp(&need(left[b])))
        else {
            break;
        };
        named.push(left.swap_remove(next).clone());
    }
    named.sort_by(|a, b| b.share.total_cmp(&a.share));
    named
}
