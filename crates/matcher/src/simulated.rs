//! Simulated sites that differ in everything: their size and shape, their radios, how signals fade, how they were
//! surveyed, and where their users stand.

use rand::Rng;
use rand::seq::IndexedRandom;
use survey::random::Random;
use survey::{Point, Propagation, Simulation, Visit};

use crate::trials::Trial;

/// The scans that each site is asked.
const QUERIES: usize = 90;
/// A survey has about this many places at most.
const MOST_PLACES: f64 = 500.0;

/// A value between two bounds, as likely in each doubling.
fn between(low: f64, high: f64, random: &mut Random) -> f64 {
    random.random_range(low.ln()..high.ln()).exp()
}

/// A random site. Its network is of any quality, as users' settings make it.
pub fn trial(has_network: bool, random: &mut Random) -> Trial {
    let building = building(random);
    let ground = Ground::new(&building, random);
    let surveyed = survey(&building, &ground, random);
    let standing = *[0.0, 0.0, 0.0, 0.3, 1.0].choose(random).unwrap_or(&0.0);
    let query = |_| {
        let (floor, at) = match surveyed.choose(random).filter(|_| random.random_bool(standing)) {
            Some(visit) => (visit.floor, visit.path[0]),
            None => (random.random_range(0..building.floors), ground.anywhere(random)),
        };
        Visit { floor, device: random.random_range(0..building.devices), path: vec![at] }
    };
    let asked: Vec<Visit> = (0..QUERIES).map(query).collect();
    let turnover = if random.random_bool(0.3) { random.random_range(0.0..0.3) } else { 0.0 };
    let later = Simulation { turnover, ..building.clone() };
    // Some surveys are collected over years, so their own scans differ in the radios that they hear.
    let is_collected = random.random_bool(0.25);
    let (late, early): (Vec<Visit>, _) =
        surveyed.iter().cloned().partition(|_| is_collected && random.random());
    let rebuilt = Simulation { turnover: random.random_range(0.1..0.7), ..building.clone() };
    let mut map = rebuilt.visits(&late, random.random());
    map.records.extend(building.visits(&early, random.random()).records);
    let mut trial = Trial::quick((map, later.visits(&asked, random.random())));
    if has_network {
        trial.settings = zoom::Settings { batch: 128, ..Default::default() };
        if random.random_bool(0.3) {
            trial.settings.hidden = vec![between(16.0, 200.0, random) as usize];
            trial.settings.steps = Some(between(10.0, 1500.0, random) as usize);
        }
    }
    trial
}

fn building(random: &mut Random) -> Simulation {
    let width = between(10.0, 140.0, random);
    let height = (width * random.random_range(0.25..1.0)).max(6.0);
    let floors = *[1, 1, 1, 2, 3].choose(random).unwrap_or(&1);
    let densest = (width * height / 15.0).clamp(8.0, 120.0 / floors as f64);
    let fewest = (width * height / 600.0).clamp(4.0, densest - 1.0);
    let shadows = [(3.5, 0.3), (4.0, 2.5), (6.0, 9.0)];
    Simulation {
        width,
        height,
        floors,
        access_points: between(fewest, densest, random).round() as usize,
        addresses: *[1, 1, 2, 4].choose(random).unwrap_or(&1),
        turnover: 0.0,
        spacing: between(0.7, 6.0, random).min(width / 5.0),
        devices: random.random_range(1..5),
        layout: random.random(),
        propagation: Propagation {
            exponent: random.random_range(1.8..3.4),
            room: between(3.0, 15.0, random),
            wall_loss: random.random_range(-2.0_f64..5.0).max(0.0),
            floor_loss: between(3.0, 20.0, random),
            shadows: shadows
                .map(|(db, length)| {
                    (db * random.random_range(0.2..1.2), length * between(0.6, 1.6, random))
                })
                .into(),
            fading: random.random_range(1.0..5.5),
            noise_floor: random.random_range(-98.0..-78.0),
            reliability: 1.0 - between(0.01, 0.4, random),
            gain: between(1.0, 9.0, random),
            posture: between(0.7, 4.0, random),
            cached: random.random_range(-0.4_f64..0.6).max(0.0),
        },
    }
}

/// Where people can be on each floor: anywhere in a hall, or in corridors that cross.
struct Ground {
    width: f64,
    height: f64,
    /// The metres from one corridor to the next, and their width. In a hall the two are equal.
    block: f64,
    corridor: f64,
}

impl Ground {
    fn new(building: &Simulation, random: &mut Random) -> Self {
        let block = between(8.0, 30.0, random);
        let corridor = if random.random() { block } else { between(1.5, 5.0, random) };
        Self { width: building.width, height: building.height, block, corridor }
    }

    fn holds(&self, at: Point) -> bool {
        (0.0..self.width).contains(&at.x)
            && (0.0..self.height).contains(&at.y)
            && (at.x % self.block).min(at.y % self.block) < self.corridor
    }

    fn anywhere(&self, random: &mut Random) -> Point {
        loop {
            let at = Point::new(
                random.random_range(0.0..self.width),
                random.random_range(0.0..self.height),
            );
            if self.holds(at) {
                return at;
            }
        }
    }

    fn area(&self) -> f64 {
        self.width * self.height * (1.0 - (1.0 - self.corridor / self.block).powi(2))
    }

    /// Straight on along x or y, with a turn now and then and at each wall.
    fn walk(&self, stride: f64, random: &mut Random) -> Vec<Point> {
        let mut path = vec![self.anywhere(random)];
        let mut heading = 0.0_f64;
        for _ in 0..30 {
            let at = path[path.len() - 1];
            let swerved = heading + random.random_range(-0.15..0.15);
            let next = Point::new(at.x + stride * swerved.cos(), at.y + stride * swerved.sin());
            if self.holds(next) && random.random_bool(0.9) {
                path.push(next);
            } else {
                heading = std::f64::consts::FRAC_PI_2 * f64::from(random.random_range(0..4));
            }
        }
        path
    }
}

/// A survey on a grid, at scattered places or along walks.
fn survey(building: &Simulation, ground: &Ground, random: &mut Random) -> Vec<Visit> {
    let spacing =
        building.spacing.max((building.floors as f64 * ground.area() / MOST_PLACES).sqrt());
    let places = ((ground.area() / spacing.powi(2)) as usize).max(5);
    let scans = between(1.0, 12.0, random) as usize;
    let repeats = *[1, 1, 2, 4].choose(random).unwrap_or(&1);
    let manner = random.random_range(0..3);
    let mut visits = Vec::new();
    for floor in 0..building.floors {
        let stand = |at: Point| vec![vec![at; scans.div_ceil(repeats)]; repeats];
        let paths: Vec<Vec<Point>> = match manner {
            0 => grid(ground, spacing).into_iter().flat_map(stand).collect(),
            1 => (0..places).flat_map(|_| stand(ground.anywhere(random))).collect(),
            _ => (0..(places / 8).max(6))
                .map(|_| ground.walk(between(1.0, 4.0, random), random))
                .collect(),
        };
        let visit = |path| Visit { floor, device: random.random_range(0..building.devices), path };
        visits.extend(paths.into_iter().map(visit));
    }
    visits
}

/// The places of a grid that is drawn anew in each block, so that it runs along the corridors.
fn grid(ground: &Ground, spacing: f64) -> Vec<Point> {
    let each = (ground.block / spacing).round().max(1.0);
    let line =
        |number: usize| ground.corridor.min(spacing) / 2.0 + number as f64 * ground.block / each;
    let lines = |length: f64| (0..).map(line).take_while(move |&at| at < length);
    let all = lines(ground.width).flat_map(|x| lines(ground.height).map(move |y| Point::new(x, y)));
    all.filter(|&at| ground.holds(at)).collect()
}
