//! From a scan to its belief, and from a belief to all that an answer says.

use belief::{Belief, Measurement, Tracked};
use rayon::prelude::*;
use survey::{Level, Scan, Window};

use crate::model::Engine;
use crate::{Error, Fix, Model, Query, Status, Tracking};

/// What a method with coordinates makes of one scan.
struct Placed {
    /// The belief before it is blurred, and how large an error to expect.
    sharp: (Belief, f64),
    status: Status,
    /// The method's own windows, if it has any.
    path: Option<Vec<Window>>,
}

impl Model {
    /// The calibrated probability over levels and points that [`Self::locate`] reads its answer from, or
    /// `None` if the scan heard no known access point or the model has no coordinates.
    pub fn belief(&self, scan: &Scan) -> Result<Option<Belief>, Error> {
        let Engine::Points { calibration, .. } = &self.engine else { return Ok(None) };
        Ok(self
            .place(scan, None)?
            .map(|Placed { sharp, .. }| calibration.blurred(&sharp.0, sharp.1)))
    }

    /// Locates a scan from [`Self::scan`] or [`Self::scans`].
    pub fn locate(&self, scan: &Scan, query: Query) -> Result<Fix, Error> {
        query.validate()?;
        let fix = match &self.engine {
            Engine::Rooms(_) => self
                .sight(scan)?
                .map(|(measurement, status)| self.read_rooms(&measurement.shares, status)),
            Engine::Points { calibration, .. } => {
                self.place(scan, query.resolution)?.map(|Placed { sharp, status, path }| {
                    self.read_off(&calibration.blurred(&sharp.0, sharp.1), status, path, query)
                })
            }
        };
        Ok(fix.unwrap_or_default())
    }

    /// Locates many scans, in parallel.
    pub fn locate_all(&self, scans: &[Scan], query: Query) -> Result<Vec<Fix>, Error> {
        scans.par_iter().map(|scan| self.locate(scan, query)).collect()
    }

    fn place(&self, scan: &Scan, finer: Option<f64>) -> Result<Option<Placed>, Error> {
        let Engine::Points { predictor, calibration, .. } = &self.engine else { return Ok(None) };
        let Some((prediction, resemblance)) =
            predictor.predict(&scan.lifted(self.stored.lift()), finer)?
        else {
            return Ok(None);
        };
        let status =
            if calibration.is_familiar(resemblance) { Status::Ok } else { Status::Unfamiliar };
        let sharp = calibration.sharp(&predictor.layout, &prediction, resemblance);
        Ok(sharp.map(|sharp| Placed { sharp, status, path: prediction.path }))
    }

    /// What a scan says to a tracker.
    pub(crate) fn sight(&self, scan: &Scan) -> Result<Option<(Measurement, Status)>, Error> {
        let seen = match &self.engine {
            Engine::Rooms(classifier) => classifier
                .classify(&scan.lifted(self.stored.lift()))?
                .map(|(shares, status)| (shares, None, status)),
            Engine::Points { .. } => {
                self.place(scan, None)?.map(|Placed { sharp: (belief, scale), status, .. }| {
                    (belief.level_probabilities(), Some((belief.position(), scale)), status)
                })
            }
        };
        let seconds = scan.seconds();
        Ok(seen.map(|(shares, point, status)| {
            (Measurement { seconds, shares, point, is_repeat: false }, status)
        }))
    }

    /// The answer for a scan of a sequence.
    pub(crate) fn read_tracked(
        &self,
        scan: &Scan,
        status: Status,
        (tracked, tracking): (&Tracked, Tracking),
        query: Query,
    ) -> Result<Fix, Error> {
        let Engine::Points { predictor, calibration, .. } = &self.engine else {
            return Ok(self.read_rooms(&tracked.shares, status));
        };
        match calibration.movement.belief(&predictor.layout, tracked, tracking) {
            Some(belief) => Ok(self.read_off(&belief, status, None, query)),
            None => self.locate(scan, query),
        }
    }

    /// All that an answer says is read from the belief here.
    fn read_off(
        &self,
        belief: &Belief,
        status: Status,
        path: Option<Vec<Window>>,
        query: Query,
    ) -> Fix {
        let Engine::Points { predictor, calibration, rooms } = &self.engine else {
            return Fix::default();
        };
        let mut windows =
            path.map_or_else(|| predictor.layout.search(belief), |own| belief.steps(own));
        let mut radius = belief.radius(belief.position(), query.coverage);
        let stop = query
            .resolution
            .and_then(|most| windows.iter().position(|step| step.window.radius <= most));
        if let Some(stop) = stop.filter(|&stop| stop + 1 < windows.len()) {
            windows.truncate(stop + 1);
            radius = radius.max(belief.radius(windows[stop].window.centre, query.coverage));
        }
        let (position, (level, probability)) =
            (windows[windows.len() - 1].window.centre, belief.level());
        Fix {
            position: Some(position),
            radius: Some(radius),
            level: level.clone(),
            floor_probability: (belief.levels() != [Level::default()]).then_some(probability),
            degrees: self.frame().to_degrees(position),
            windows,
            ..self.in_rooms(
                rooms
                    .iter()
                    .flat_map(|map| map.probabilities(belief, calibration.room_narrowing))
                    .collect(),
                status,
            )
        }
    }

    /// The answer of a model without coordinates, given each room's probability.
    fn read_rooms(&self, shares: &[f64], status: Status) -> Fix {
        let (rooms, level) = (self.rooms(), &self.rooms()[crate::likeliest(shares)].0);
        let here =
            rooms.iter().zip(shares).filter(|(room, _)| room.0 == *level).map(|(_, share)| share);
        Fix {
            level: level.clone(),
            floor_probability: rooms
                .iter()
                .any(|room| room.0 != Level::default())
                .then(|| here.sum::<f64>().min(1.0)),
            ..self.in_rooms(shares.iter().copied().enumerate().collect(), status)
        }
    }

    fn in_rooms(&self, rooms: Vec<(usize, f64)>, status: Status) -> Fix {
        let best = rooms.iter().max_by(|a, b| a.1.total_cmp(&b.1));
        let (room, room_probability) =
            best.and_then(|&(room, share)| Some((self.rooms()[room].1.clone()?, share))).unzip();
        Fix { status, room, room_probability, rooms, ..Fix::default() }
    }
}
