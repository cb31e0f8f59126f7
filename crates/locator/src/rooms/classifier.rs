//! The model of a survey that has rooms and no coordinates, calibrated on held-out stretches of time.

use belief::{Measurement, Motion};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use store::Archive;
use survey::{Scan, Score, Survey, mean, quantile, split};

use super::votes::{Examples, Voters};
use super::{Room, RoomFigures};
use crate::calibration::LEAST_MISMATCH;
use crate::familiarity::Resemblance;
use crate::method::Progress;
use crate::tempering::{Case, Tempering};
use crate::tracking::fit_trust;
use crate::{Error, HeldOut, HeldOutBy, Settings, Status, likeliest};

/// Each room's scans are cut into this many stretches, and one of every room is held out at a time.
const STRETCHES: usize = 5;
/// The scans on either side of a held-out stretch are left out with it: this share of the room's, and at most
/// this many. They share its spot and its cached readings.
const MARGIN_SHARE: f64 = 0.1;
const MOST_MARGIN: usize = 5;
/// Scans that are tried of each stretch.
const MOST_TRIED: usize = 200;
/// A scan is unfamiliar when it differs from the survey this many times as much as the poorest twentieth of
/// held-out scans. The next room differs far less than another building.
const UNFAMILIAR: f64 = 1.5;
/// And by at least this much.
const LEAST_DIFFERENCE: f64 = 0.05;

pub(crate) struct Classifier {
    pub rooms: Vec<Room>,
    voters: Voters,
    pub calibration: RoomCalibration,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct RoomCalibration {
    pub held_out: HeldOut,
    pub motion: Motion,
    tempering: Tempering,
    /// The median held-out mismatch.
    mismatch: f64,
    least_familiarity: f64,
}

/// What a copy said about a scan that it was trained without.
struct HeldOutVote {
    record: usize,
    shares: Vec<f64>,
    resemblance: Resemblance,
}

fn rooms_of(survey: &Survey) -> (Vec<Room>, Vec<usize>) {
    survey::factorise(
        survey.records.iter().map(|record| (record.level.clone(), record.room.clone())),
    )
}

impl Classifier {
    pub fn fit(settings: &Settings, survey: &Survey, progress: Progress) -> Result<Self, Error> {
        let (rooms, numbers) = rooms_of(survey);
        let examples = Examples::new(survey, &numbers, rooms.len());
        let mut by_room = examples.by_room();
        let seconds = |record: usize| survey.records[record].scan.seconds().unwrap_or(f64::NAN);
        for own in
            by_room.iter_mut().filter(|own| own.iter().all(|&record| seconds(record).is_finite()))
        {
            own.sort_by(|&a, &b| seconds(a).total_cmp(&seconds(b)));
        }
        let try_stretch = |stretch: usize| {
            progress(stretch as f64 / (STRETCHES + 1) as f64)
                .then_some(())
                .ok_or(Error::Stopped)?;
            hold_out(settings, survey, &numbers, &by_room, stretch)
        };
        let votes: Vec<Vec<HeldOutVote>> =
            (0..STRETCHES).into_par_iter().map(try_stretch).collect::<Result<_, _>>()?;
        let gaps = by_room
            .iter()
            .flat_map(|own| own.windows(2))
            .map(|pair| seconds(pair[1]) - seconds(pair[0]));
        let interval = quantile(gaps.filter(|&gap| gap > 0.01), 0.5);
        let calibration = RoomCalibration::new(
            &votes.into_iter().flatten().collect::<Vec<_>>(),
            &rooms,
            &examples,
            interval,
        )?;
        Ok(Self { voters: Voters::new(settings, survey, &examples, None)?, rooms, calibration })
    }

    pub fn load(settings: &Settings, survey: &Survey, archive: &Archive) -> Result<Self, Error> {
        let ((rooms, numbers), calibration): (_, RoomCalibration) =
            (rooms_of(survey), archive.get_json("calibration")?);
        let is_sound = calibration.motion.is_sound()
            && calibration.tempering.is_sound()
            && calibration.mismatch >= LEAST_MISMATCH;
        store::Error::unless(is_sound, "calibration")?;
        let voters = Voters::new(
            settings,
            survey,
            &Examples::new(survey, &numbers, rooms.len()),
            Some(archive),
        )?;
        Ok(Self { rooms, voters, calibration })
    }

    pub fn save(&self, archive: &mut Archive) -> Result<(), Error> {
        archive.put_json("calibration", &self.calibration);
        self.voters.save(archive)
    }

    /// The probability of each room. `None` if the scan heard no known access point.
    pub fn classify(&self, scan: &Scan) -> Result<Option<(Vec<f64>, Status)>, Error> {
        let calibrated = |(shares, resemblance): (Vec<f64>, Resemblance)| {
            let is_familiar = resemblance.familiarity >= self.calibration.least_familiarity;
            (
                self.calibration.calibrated(&shares, resemblance),
                if is_familiar { Status::Ok } else { Status::Unfamiliar },
            )
        };
        Ok(self.voters.vote(scan)?.map(calibrated))
    }
}

/// Trains without one `stretch` of each room, and tries the result on it.
fn hold_out(
    settings: &Settings,
    survey: &Survey,
    numbers: &[usize],
    by_room: &[Vec<usize>],
    stretch: usize,
) -> Result<Vec<HeldOutVote>, Error> {
    let (mut held, mut is_out) = (Vec::new(), vec![false; numbers.len()]);
    // A room's only scan cannot be spared.
    for own in by_room.iter().filter(|own| own.len() > 1) {
        let [start, end] = [stretch, stretch + 1].map(|cut| cut * own.len() / STRETCHES);
        let margin = ((MARGIN_SHARE * own.len() as f64).round() as usize).min(MOST_MARGIN);
        held.extend(own[start..end].iter().take(MOST_TRIED));
        own[start.saturating_sub(margin)..own.len().min(end + margin)]
            .iter()
            .for_each(|&record| is_out[record] = true);
    }
    let rest = split::hold_out(survey, (0..numbers.len()).filter(|&record| is_out[record])).0;
    let rooms: Vec<usize> =
        numbers.iter().zip(is_out).filter(|own| !own.1).map(|own| *own.0).collect();
    let voters = Voters::new(settings, &rest, &Examples::new(&rest, &rooms, by_room.len()), None)?;
    let vote = |record: usize| {
        let voted = voters.vote(&survey.records[record].scan).transpose()?;
        Some(voted.map(|(shares, resemblance)| HeldOutVote { record, shares, resemblance }))
    };
    held.into_iter().filter_map(vote).collect()
}

impl RoomCalibration {
    /// `interval` is the usual time between the survey's scans.
    fn new(
        votes: &[HeldOutVote],
        rooms: &[Room],
        examples: &Examples,
        interval: Option<f64>,
    ) -> Result<Self, Error> {
        let too_few = || {
            Error::Survey("no scan of a room can be checked against another\n  Record several scans in each room.".into())
        };
        let mismatch = quantile(votes.iter().map(|vote| vote.resemblance.mismatch), 0.5)
            .ok_or_else(too_few)?
            .max(LEAST_MISMATCH);
        let truth = |vote: &HeldOutVote| examples.rooms[vote.record];
        let mut tried = vec![0; rooms.len()];
        votes.iter().for_each(|vote| tried[truth(vote)] += 1);
        let count: usize = tried.iter().map(|&scans| scans.min(STRETCHES)).sum();
        let total: f64 = examples.weights.iter().sum();
        let case = |vote: &HeldOutVote| {
            let (mut others, room) = (vote.shares.clone(), truth(vote));
            let weight = count as f64 * examples.weights[room] / total / tried[room] as f64;
            Case {
                right: others.remove(room),
                others,
                misfit: vote.resemblance.misfit(mismatch),
                weight,
            }
        };
        let answer = |vote: &HeldOutVote| &rooms[likeliest(&vote.shares)];
        let poorest = quantile(votes.iter().map(|vote| 1.0 - vote.resemblance.familiarity), 0.95)
            .unwrap_or(1.0);
        let mut calibration = Self {
            held_out: HeldOut {
                by: HeldOutBy::Time,
                count,
                score: Score::default(),
                worst: Vec::new(),
                level_hit: mean(
                    votes.iter().map(|vote| f64::from(answer(vote).0 == rooms[truth(vote)].0)),
                )
                .unwrap_or(0.0),
                rooms: RoomFigures::of(
                    votes.iter().map(|vote| (&rooms[truth(vote)].1, &answer(vote).1)),
                ),
            },
            motion: Motion::walking(1.0),
            tempering: Tempering::fit(votes.iter().map(case)),
            mismatch,
            least_familiarity: 1.0 - (UNFAMILIAR * poorest).max(LEAST_DIFFERENCE),
        };
        // One after the other, the stretches are a tour of the rooms.
        let measurement = |vote: &HeldOutVote| Measurement {
            shares: calibration.calibrated(&vote.shares, vote.resemblance),
            ..Measurement::default()
        };
        let tour: Vec<_> = votes.iter().map(|vote| (measurement(vote), truth(vote))).collect();
        calibration.motion.interval = interval.unwrap_or(calibration.motion.interval).min(60.0);
        calibration.motion.trust = fit_trust(calibration.motion, &tour);
        Ok(calibration)
    }

    fn calibrated(&self, shares: &[f64], resemblance: Resemblance) -> Vec<f64> {
        let weight = self.tempering.calibrate(resemblance.misfit(self.mismatch));
        let total: f64 = shares.iter().map(|&share| weight(share)).sum();
        shares.iter().map(|&share| weight(share) / total).collect()
    }
}
