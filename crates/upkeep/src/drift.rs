//! Whether a survey is stale, why, and where.

use std::collections::HashSet;

use serde::Serialize;
use survey::{Label, Level, Place, Point, Recording, Scan, Survey, mean};

use crate::comparison::{Comparison, Progress};
use crate::evidence::{self, Change};

/// Fewer scans than this say too little.
pub const FEWEST_SCANS: usize = 50;
/// A survey is stale once it has lost this share of its signal. Access points come and go on every site, and
/// methods are trained to bear less. One that has moved misleads, and counts twice.
const STALE_LOSS: f64 = 0.15;
/// Or once the site has gained this share.
const STALE_GAIN: f64 = 0.3;
/// It is stale too if this many places have lost this share, however large the rest is.
const HIT_PLACES: usize = 25;
const HIT_SHARE: f64 = 0.5;
/// Past this share, too little is left to tell where a scan was taken.
const BEYOND: f64 = 0.75;
/// Some scans of any site find a match. They are from another if this share of their strong readings is still wrong.
const MISFIT: f64 = 0.3;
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
    /// They are from another site, or this one has changed beyond recognition.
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
        let signal = |reading: &survey::Reading| f64::from(reading.dbm - weakest) + 1.0;
        let own = scan
            .readings()
            .iter()
            .filter(|reading| changes.contains(&self.changes[reading.ap as usize]));
        (own.map(signal).sum::<f64>() + 0.0)
            / scan.readings().iter().map(signal).sum::<f64>().max(1.0)
    }

    pub fn drift(&self, Recording { access_points, observations, .. }: &Recording) -> Drift {
        use Change::{Gone, Moved, New, Same};
        let survey = self.survey;
        let weights = evidence::weights(self.survey, &self.matches);
        let of_survey = |changes: &[Change]| {
            mean(survey.records.iter().map(|record| self.share(&record.scan, changes)))
                .unwrap_or(0.0)
        };
        let of_scans = |changes: &[Change]| {
            let shares = self
                .matches
                .iter()
                .zip(&weights)
                .map(|(own, weight)| weight * self.share(self.scans[own.scan], changes));
            (shares.sum::<f64>() + 0.0) / weights.iter().sum::<f64>().max(1.0)
        };
        let spot = |&record: &usize| survey.records[record].place();
        let near: HashSet<_> = self.matches.iter().flat_map(|own| &own.records).map(spot).collect();
        // What the scans say nothing about is taken to have fared like the rest, if they speak for half.
        let lost = of_survey(&[Gone, Moved]);
        let judged = of_survey(&[Gone, Moved, Same]);
        let gained = of_scans(&[New]);
        let places = self.losses();
        let seen = near.len() as f64 / places.len().max(1) as f64;
        let is_hit = places.iter().filter(|place| place.share >= HIT_SHARE).count()
            >= HIT_PLACES.max(places.len() / 50);
        let verdict = if self.scans.len() < FEWEST_SCANS {
            Verdict::TooFew
        } else if self.matches.len() < FEWEST_SCANS.min(self.scans.len() / 2)
            || self.misfit > MISFIT
            || lost > BEYOND * judged
            || of_scans(&[New, Moved]) > BEYOND
        {
            Verdict::Elsewhere
        } else if self.matches.len() < FEWEST_SCANS {
            Verdict::TooFew
        } else if (lost + of_survey(&[Moved])) / judged.max(0.5) >= STALE_LOSS
            || gained * seen >= STALE_GAIN
            || is_hit
        {
            Verdict::Stale
        } else {
            Verdict::Sound
        };
        let tells = matches!(verdict, Verdict::Sound | Verdict::Stale);
        let names = |wanted: Change| {
            let own = access_points
                .names()
                .iter()
                .zip(&self.changes)
                .filter(|own| tells && *own.1 == wanted);
            own.map(|own| own.0.clone()).collect()
        };
        let [lost, gained, seen] =
            [lost, gained, seen].map(|share| if tells { share } else { 0.0 });
        let places = if tells { places } else { Vec::new() };
        let resurvey =
            if verdict == Verdict::Stale { spread_out(&places, BEYOND) } else { Vec::new() };
        let scans = observations.len();
        let matched = self.matches.len();
        Drift {
            verdict,
            scans,
            matched,
            gone: names(Gone),
            new: names(New),
            moved: names(Moved),
            lost,
            gained,
            seen,
            places,
            resurvey,
        }
    }

    fn losses(&self) -> Vec<Loss> {
        let loss = |Place { level, records, .. }: Place| {
            let first = &self.survey.records[records[0]];
            let lost = |&record: &usize| {
                self.share(&self.survey.records[record].scan, &[Change::Gone, Change::Moved])
            };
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
