//! What a method says about a scan's room, before calibration.

use store::Archive;
use survey::{Scan, Survey};

use super::linear::Linear;
use super::trees::Trees;
use crate::familiarity::{Familiarity, Resemblance};
use crate::{Error, Method, Settings};

/// The trees' share of the vote. The regression has the rest.
const TREES: f64 = 2.0 / 3.0;
/// A room counts for at most this many times the scans of the smallest, and for no more than the middle one.
const MOST_WEIGHT: usize = 4;

/// Scans to learn from.
pub(super) struct Examples<'a> {
    pub scans: Vec<&'a Scan>,
    /// Each scan's room.
    pub rooms: &'a [usize],
    /// What each room's scans count for together. How long someone stood there says nothing about where a
    /// device will be, but a handful of scans must not stand for as much as hundreds.
    pub weights: Vec<f64>,
    pub access_points: usize,
}

impl<'a> Examples<'a> {
    pub fn new(survey: &'a Survey, rooms: &'a [usize], count: usize) -> Self {
        let mut sizes = vec![0; count];
        rooms.iter().for_each(|&room| sizes[room] += 1);
        let mut sorted: Vec<usize> = sizes.iter().copied().filter(|&size| size > 0).collect();
        sorted.sort_unstable();
        let most = sorted
            .first()
            .map_or(0, |fewest| sorted[(sorted.len() - 1) / 2].min(MOST_WEIGHT * fewest));
        Self {
            scans: survey.records.iter().map(|record| &record.scan).collect(),
            rooms,
            weights: sizes.into_iter().map(|size| size.min(most) as f64).collect(),
            access_points: survey.access_points.len(),
        }
    }

    pub fn by_room(&self) -> Vec<Vec<usize>> {
        let mut by_room = vec![Vec::new(); self.weights.len()];
        self.rooms.iter().enumerate().for_each(|(scan, &room)| by_room[room].push(scan));
        by_room
    }
}

pub(super) struct Voters {
    /// It votes for [`Method::Knn`], and finds every scan's closest fingerprint.
    knn: knn_init::Model,
    /// Each of its rows' room, and what the row counts for.
    rows: Vec<(usize, f64)>,
    learned: Option<(Trees, Linear)>,
    familiarity: Familiarity,
    rooms: usize,
    heard: Vec<usize>,
}

impl Voters {
    /// Trains them, or takes them from an `archive`.
    pub fn new(
        settings: &Settings,
        survey: &Survey,
        examples: &Examples,
        archive: Option<&Archive>,
    ) -> Result<Self, Error> {
        let (rooms, by_room) = (examples.weights.len(), examples.by_room());
        let learned = match (settings.method, archive) {
            (Method::Knn, _) => None,
            (_, None) => {
                Some((Trees::fit(examples, settings.seed), Linear::fit(examples, settings.seed)?))
            }
            (_, Some(archive)) => Some((
                Trees::load(archive, rooms)?,
                Linear::load(archive, examples.access_points, rooms)?,
            )),
        };
        let row = |&room: &usize| (room, examples.weights[room] / by_room[room].len() as f64);
        Ok(Self {
            knn: settings.knn.fit_survey(survey)?,
            rows: examples.rooms.iter().map(row).collect(),
            learned,
            familiarity: Familiarity::new(survey),
            rooms,
            heard: survey.places_hearing(),
        })
    }

    pub fn save(&self, archive: &mut Archive) -> Result<(), Error> {
        let Some((trees, linear)) = &self.learned else { return Ok(()) };
        trees.save(archive);
        Ok(linear.save(archive)?)
    }

    /// Each room's share, and how well the scan fits. `None` if it heard no known access point.
    pub fn vote(&self, scan: &Scan) -> Result<Option<(Vec<f64>, Resemblance)>, Error> {
        let scan = &scan.renumber(|ap| (self.heard.get(ap as usize) > Some(&0)).then_some(ap));
        let Some(neighbours) = self.knn.neighbours(scan)? else { return Ok(None) };
        let mut shares = vec![0.0; self.rooms];
        if let Some((trees, linear)) = &self.learned {
            trees.vote(scan, TREES, &mut shares);
            linear.vote(scan, 1.0 - TREES, &mut shares)?;
        } else {
            let votes: Vec<_> =
                neighbours.weighted().map(|(near, weight)| (self.rows[near.row], weight)).collect();
            let total: f64 = votes.iter().map(|((_, own), weight)| own * weight).sum();
            votes
                .into_iter()
                .for_each(|((room, own), weight)| shares[room] += own * weight / total);
        }
        Ok(Some((
            shares,
            self.familiarity.compare(scan, &self.knn.row(neighbours.as_slice()[0].row)),
        )))
    }
}
