//! From a scan to its belief, and from a belief to all that an answer says.

use std::sync::Arc;

use belief::{Belief, Layout};
use env::Region;
use store::Archive;
use survey::{Cell, Frame, Level, Scan};

use crate::calibration::{Calibration, Sharp};
use crate::{Conventions, Error, Fix, PackedSurvey, Prediction, Predictor, Query, Status};

/// What a model's archive says that it is.
pub const KIND: &str = "model";
/// The entry that holds the whole file of a second model, which [names the rooms](Runtime::with_rooms).
pub const ROOMS_APART: &str = "rooms.model";

/// All of a model that answers. Its clones share the method.
#[derive(Clone)]
pub struct Runtime {
    /// What its numbers stand for.
    pub conventions: Conventions,
    /// The method.
    pub predictor: Arc<Predictor>,
    /// How far to trust that.
    pub calibration: Calibration,
    /// What names its rooms, if it does not itself; with its number for each of our access points.
    rooms_apart: Option<Arc<(Runtime, Vec<Option<u32>>)>>,
}

impl Runtime {
    /// One that answers by itself.
    pub fn new(conventions: Conventions, predictor: Predictor, calibration: Calibration) -> Self {
        Self { conventions, predictor: predictor.into(), calibration, rooms_apart: None }
    }

    /// Opens the content of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let open = |bytes: &[u8]| match Archive::read(bytes, KIND)? {
            (mut archive, store::FORMAT) => Ok((Self::load(&mut archive)?.0, archive)),
            (_, format) => Err(Error::Older(format)),
        };
        let (runtime, mut archive) = open(bytes)?;
        if !archive.has(ROOMS_APART) {
            return Ok(runtime);
        }
        Ok(runtime.with_rooms(open(&archive.take(ROOMS_APART)?)?.0))
    }

    /// The same runtime, which takes its rooms from another. That is for a site with tapped places, and also rooms
    /// that were only named.
    pub fn with_rooms(mut self, rooms: Self) -> Self {
        let names = self.conventions.access_points.names().iter();
        let numbers = names.map(|name| rooms.conventions.access_points.find(name)).collect();
        self.rooms_apart = Some(Arc::new((rooms, numbers)));
        self
    }

    /// That other runtime, and a `scan` in its terms.
    pub fn for_rooms(&self, scan: &Scan) -> Option<(&Self, Scan)> {
        let (rooms, numbers) = self.rooms_apart.as_deref()?;
        Some((rooms, scan.renumber(|ap| *numbers.get(ap as usize)?)))
    }

    /// Takes what [`Self::save`] stored out of the `archive`.
    pub fn load(archive: &mut Archive) -> Result<(Self, PackedSurvey), Error> {
        let conventions: Conventions = archive.get_json("conventions")?;
        let calibration: Calibration = archive.get_json("calibration")?;
        store::Error::unless(calibration.is_sound(), "calibration")?;
        let packed = PackedSurvey::load("scans", archive)?;
        let survey = || conventions.lifted_survey(packed.unpack(&conventions));
        let predictor = Predictor::load(survey, archive)?;
        Ok((Self::new(conventions, predictor, calibration), packed))
    }

    /// Stores it with the `survey` that it was trained on, which KNN answers from.
    pub fn save(&self, survey: &PackedSurvey, archive: &mut Archive) {
        archive.put_json("conventions", &self.conventions);
        archive.put_json("calibration", &self.calibration);
        survey.save("scans", archive);
        self.predictor.save(archive);
    }

    /// Its cells, and where they lie.
    pub fn layout(&self) -> &Layout {
        self.predictor.layout()
    }

    /// What its coordinates mean.
    pub fn frame(&self) -> Frame {
        self.conventions.frame
    }

    /// The rooms that it knows, as [`Fix::rooms`] numbers them.
    pub fn rooms(&self) -> &[Cell] {
        self.rooms_apart.as_ref().map_or(self, |apart| &apart.0).layout().rooms()
    }

    /// The calibrated probability that [`Self::locate`] reads its answer from, or `None` if the scan heard
    /// no known access point.
    pub fn belief(&self, scan: &Scan) -> Result<Option<Belief>, Error> {
        Ok(self.predict(scan, None)?.map(|(_, sharp)| self.calibration.blurred(&sharp)))
    }

    /// Locates a scan from [`Conventions::scan`] or [`Conventions::scans`].
    pub fn locate(&self, scan: &Scan, query: Query) -> Result<Fix, Error> {
        let fix = self.locate_alone(scan, query)?;
        let Some((rooms, scan)) = self.for_rooms(scan) else { return Ok(fix) };
        Ok(fix.in_room(rooms.locate_alone(&scan, query)?))
    }

    pub(crate) fn locate_alone(&self, scan: &Scan, query: Query) -> Result<Fix, Error> {
        query.validate()?;
        let Some((prediction, sharp)) = self.predict(scan, query.resolution)? else {
            return Ok(Fix::default());
        };
        let belief = self.calibration.blurred(&sharp);
        let status = self.calibration.status(prediction.resemblance.familiarity);
        Ok(self.read_off(&belief, status, prediction.path, query))
    }

    /// The method's prediction for a scan, and its belief before that is blurred.
    pub fn predict(
        &self,
        scan: &Scan,
        finer: Option<f64>,
    ) -> Result<Option<(Prediction, Sharp)>, Error> {
        let known = &self.conventions.access_points;
        let alive: Option<Vec<u32>> = scan
            .tags
            .alive
            .as_ref()
            .map(|names| names.iter().filter_map(|name| known.find(name)).collect());
        let is_dead = |ap| alive.as_ref().is_some_and(|alive| !alive.contains(&ap));
        let prediction =
            self.predictor.predict_without(&self.conventions.lifted(scan), finer, is_dead)?;
        let sharp =
            prediction.as_ref().and_then(|found| self.calibration.sharp(self.layout(), found));
        Ok(prediction.zip(sharp))
    }

    /// All that an answer says is read from the belief here.
    pub(crate) fn read_off(
        &self,
        belief: &Belief,
        status: Status,
        path: Option<Vec<Region>>,
        query: Query,
    ) -> Fix {
        let mut windows =
            path.map_or_else(|| self.layout().search(belief), |path| belief.steps(path));
        let mut radius = belief.point().map(|point| belief.radius(point, query.coverage));
        let stop = windows.iter().position(|step| Some(step.window.radius) <= query.resolution);
        if let Some(stop) = stop.filter(|&stop| stop + 1 < windows.len()) {
            windows.truncate(stop + 1);
            let around_window = belief.radius(windows[stop].window.centre, query.coverage);
            radius = radius.map(|radius| radius.max(around_window));
        }
        let position = windows.last().map(|step| step.window.centre);

        let (level, floor_probability) = belief.level();
        let names_levels = belief.cells().iter().any(|cell| cell.level != Level::default());

        let rooms = self.layout().room_probabilities(belief, self.calibration.room_narrowing);
        let likeliest = rooms.iter().max_by(|a, b| a.1.total_cmp(&b.1));
        let named = |&(room, share): &(usize, f64)| {
            Some((self.layout().rooms()[room].room.clone()?, share))
        };
        let (room, room_probability) = likeliest.and_then(named).unzip();
        Fix {
            status,
            position,
            radius,
            level: level.clone(),
            floor_probability: names_levels.then_some(floor_probability),
            room,
            room_probability,
            rooms,
            degrees: position.and_then(|position| self.conventions.degrees(level, position)),
            windows,
        }
    }
}
