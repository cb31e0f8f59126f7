use rand::Rng;

use crate::propagation::{Propagation, Radios};
use crate::random::{self, Random, normal};
use crate::{Frame, Level, Point, Record, Scan, Survey, Tags, Time, label};

const DEVICE: &str = "phone-";
/// Scans in a walk, the seconds and metres between them, and the seconds from one walk to the next.
const WALK: usize = 20;
const STEP_SECONDS: f64 = 2.0;
const STEP_METRES: f64 = 1.5;
const WALK_EVERY: f64 = 120.0;
/// Noon on the first day of 2026.
const FIRST_WALK: f64 = 1_767_268_800.0;

/// An office building whose radio signals follow textbook propagation.
#[derive(Clone, Debug, PartialEq)]
pub struct Simulation {
    /// Metres from west to east.
    pub width: f64,
    /// Metres from south to north.
    pub height: f64,
    /// Storeys.
    pub floors: usize,
    /// Radios on each floor.
    pub access_points: usize,
    /// Addresses of each radio, as one has that serves several networks.
    pub addresses: usize,
    /// The share of the radios that have been replaced by new ones, which hang elsewhere.
    pub turnover: f64,
    /// Metres between surveyed places.
    pub spacing: f64,
    /// Devices, each with a gain of its own.
    pub devices: usize,
    /// Decides where the access points hang, and the shadows. Surveys of one layout are comparable.
    pub layout: u64,
    /// How signals fade.
    pub propagation: Propagation,
}

/// A walk or a stay in a simulated building.
#[derive(Clone, Debug, PartialEq)]
pub struct Visit {
    /// The storey, from 0.
    pub floor: usize,
    /// The device, from 0.
    pub device: usize,
    /// Where each scan is taken.
    pub path: Vec<Point>,
}

impl Default for Simulation {
    fn default() -> Self {
        Self {
            width: 48.0,
            height: 24.0,
            floors: 3,
            access_points: 12,
            addresses: 1,
            turnover: 0.0,
            spacing: 4.0,
            devices: 3,
            layout: 0,
            propagation: Propagation::default(),
        }
    }
}

impl Simulation {
    /// The default building, grown to `area` times its floor space, places and access points.
    pub fn grown(area: f64) -> Self {
        let base = Self::default();
        Self {
            width: base.width * area.sqrt(),
            height: base.height * area.sqrt(),
            access_points: ((base.access_points as f64 * area).round() as usize).max(1),
            ..base
        }
    }

    /// Takes `scans` scans, going round places near the points of a grid. Another `seed` surveys
    /// other places of the same building.
    pub fn survey(&self, scans: usize, seed: u64) -> Survey {
        let radios = Radios::new(self);
        let random = &mut random::stream(seed, "simulation", 0);
        let places = self.places(random);
        let mut records = Vec::with_capacity(scans);
        for (number, &(position, floor)) in places.iter().enumerate() {
            let repeats = (number + 1) * scans / places.len() - number * scans / places.len();
            let signals = radios.signals(position, floor);
            for _ in 0..repeats {
                let device = random.random_range(0..radios.gains.len());
                let heard = radios.hear(&signals, radios.gains[device], random);
                records.push(record(heard, position, floor, by_device(device)));
            }
        }
        Survey { access_points: radios.access_points(), records, frame: Frame::Plane }
    }

    /// Takes `scans` scans along walks, as a phone does: those of one walk share their errors.
    pub fn walks(&self, scans: usize, seed: u64) -> Survey {
        let radios = Radios::new(self);
        let random = &mut random::stream(seed, "walks", 0);
        let mut records = Vec::with_capacity(scans);
        for walk in 0..scans.div_ceil(WALK) {
            let device = random.random_range(0..radios.gains.len());
            let posture = random.random();
            let path = self.path(WALK.min(scans - records.len()), random);
            let visit = Visit { floor: walk % self.floors, device, path };
            for (step, mut record) in
                self.visit(&radios, &visit, posture, random).into_iter().enumerate()
            {
                let seconds = FIRST_WALK + walk as f64 * WALK_EVERY + step as f64 * STEP_SECONDS;
                record.scan.tags.walk = label(&(walk + 1).to_string());
                record.scan.tags.time = Some(Time::new(&seconds.to_string()));
                records.push(record);
            }
        }
        Survey { access_points: radios.access_points(), records, frame: Frame::Plane }
    }

    /// Takes the scans of some `visits`. Those of one that moves are named as a walk.
    pub fn visits(&self, visits: &[Visit], seed: u64) -> Survey {
        let radios = Radios::new(self);
        let random = &mut random::stream(seed, "visits", 0);
        let mut records = Vec::new();
        for (number, visit) in visits.iter().enumerate() {
            let moves = visit.path.first() != visit.path.last();
            for mut record in self.visit(&radios, visit, random.random(), random) {
                record.scan.tags.walk = label(&number.to_string()).filter(|_| moves);
                records.push(record);
            }
        }
        Survey { access_points: radios.access_points(), records, frame: Frame::Plane }
    }

    /// The scans of a `visit` share their errors: the seed of a `posture`, and readings that the phone repeats.
    fn visit(
        &self,
        radios: &Radios,
        visit: &Visit,
        posture: u64,
        random: &mut Random,
    ) -> Vec<Record> {
        let Visit { floor, device, ref path } = *visit;
        let mut records: Vec<Record> = Vec::new();
        for stay in path.chunk_by(|a, b| a == b) {
            let mut signals = radios.signals(stay[0], floor);
            for (radio, dbm) in &mut signals {
                let shift = normal(&mut random::stream(posture, "", *radio as u64));
                *dbm += self.propagation.posture * f64::from(shift);
            }
            for &position in stay {
                let mut heard = radios.hear(&signals, radios.gains[device], random);
                let cache = random.random();
                for (ap, dbm) in &mut heard {
                    let radio = (*ap as usize / self.addresses) as u64;
                    let is_cached =
                        random::stream(cache, "", radio).random_bool(self.propagation.cached);
                    let old = records.last().and_then(|before| before.scan.reading(*ap));
                    *dbm = old.filter(|_| is_cached).map_or(*dbm, |old| old.dbm);
                }
                records.push(record(heard, position, floor, by_device(device)));
            }
        }
        records
    }

    /// Whether every device and address in `survey` is one that a simulation gives.
    pub fn made(survey: &Survey) -> bool {
        let is_ours = |device: &str| device.starts_with(DEVICE);
        survey.access_points.names().iter().all(|name| name.starts_with("02:00:00:"))
            && survey.records.iter().all(|r| r.scan.tags.device.as_deref().is_some_and(is_ours))
    }

    fn places(&self, random: &mut Random) -> Vec<(Point, usize)> {
        let cells = |length: f64| 0..((length / self.spacing) as usize).max(1);
        let mut near = |cell: usize| {
            let metres = (cell as f64 + random.random_range(0.2..0.8)) * self.spacing;
            (metres * 100.0).round() / 100.0
        };
        let mut places = Vec::new();
        for floor in 0..self.floors {
            for row in cells(self.height) {
                for column in cells(self.width) {
                    places.push((Point::new(near(column), near(row)), floor));
                }
            }
        }
        places
    }

    /// Straight from one random point to the next.
    fn path(&self, steps: usize, random: &mut Random) -> Vec<Point> {
        let mut anywhere = || {
            Point::new(random.random::<f64>() * self.width, random.random::<f64>() * self.height)
        };
        let mut at = anywhere();
        let mut goal = anywhere();
        let step = |_| {
            if at.distance(goal) <= STEP_METRES {
                goal = anywhere();
            }
            at = at.towards(goal, (STEP_METRES / at.distance(goal)).min(1.0));
            Point::new((at.x * 100.0).round() / 100.0, (at.y * 100.0).round() / 100.0)
        };
        (0..steps).map(step).collect()
    }
}

fn by_device(device: usize) -> Tags {
    Tags { device: label(&format!("{DEVICE}{}", device + 1)), ..Tags::default() }
}

fn record(heard: Vec<(u32, f32)>, position: Point, floor: usize, tags: Tags) -> Record {
    let mut scan: Scan = heard.into_iter().collect();
    scan.tags = tags;
    let level = Level { building: None, floor: label(&floor.to_string()) };
    Record { scan, position, level, ..Record::default() }
}
