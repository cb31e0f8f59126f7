use rand::Rng;

use crate::random::{self, Random, mix, normal};
use crate::{Frame, Level, Nearby, Point, Record, Survey, Tags, label};

/// Log-distance path loss: dBm at one metre, and the exponent.
const POWER_AT_1M: f64 = -36.0;
const EXPONENT: f64 = 2.6;
/// The side of a room and the height of a storey, in metres, and the dB lost in passing through.
const ROOM: f64 = 8.0;
const WALL_LOSS: f64 = 3.0;
const STOREY: f64 = 3.5;
const FLOOR_LOSS: f64 = 12.0;
/// Shadowing's deviation in dB, and the metres over which it stays alike.
const SHADOWING: f64 = 5.0;
const SHADOW_LENGTH: f64 = 5.0;
/// The deviation in dB from one scan to the next.
const FADING: f64 = 3.0;
/// Half of the readings at this strength are lost.
const NOISE_FLOOR: f64 = -88.0;
/// More distant access points than this many are below the noise floor at any usual density.
const IN_RANGE: usize = 256;
const DEVICE: &str = "phone-";

/// An office building whose radio signals follow textbook propagation.
#[derive(Clone, Debug, PartialEq)]
pub struct Simulation {
    /// Metres from west to east.
    pub width: f64,
    /// Metres from south to north.
    pub height: f64,
    /// Storeys.
    pub floors: usize,
    /// Access points on each floor.
    pub access_points: usize,
    /// Metres between surveyed places.
    pub spacing: f64,
    /// Devices, each with a gain of its own.
    pub devices: usize,
    /// Decides where the access points hang, and the shadows. Surveys of one layout are comparable.
    pub layout: u64,
}

impl Default for Simulation {
    fn default() -> Self {
        Self {
            width: 48.0,
            height: 24.0,
            floors: 3,
            access_points: 12,
            spacing: 4.0,
            devices: 3,
            layout: 0,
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
        let mut layout = random::stream(self.layout, "layout", 0);
        let radios: Vec<(Point, usize)> = (0..self.floors * self.access_points)
            .map(|i| {
                let (x, y): (f64, f64) = layout.random();
                (Point::new(x * self.width, y * self.height), i % self.floors)
            })
            .collect();
        let gains: Vec<f64> =
            (0..self.devices.max(1)).map(|_| layout.random_range(-4.0..4.0)).collect();
        let nearby = Nearby::new(radios.iter().map(|radio| radio.0));

        let mut random = random::stream(seed, "simulation", 0);
        let places = self.places(&mut random);
        let mut records = Vec::with_capacity(scans);
        for (number, &(position, floor)) in places.iter().enumerate() {
            let repeats = (number + 1) * scans / places.len() - number * scans / places.len();
            let signals: Vec<(u32, f64)> = (nearby.nearest(position, IN_RANGE).iter())
                .map(|&(ap, _)| (ap as u32, self.signal(ap, radios[ap], (position, floor))))
                .collect();
            for _ in 0..repeats {
                let device = random.random_range(0..gains.len());
                let heard = signals.iter().filter_map(|&(ap, mean)| {
                    let dbm = mean + gains[device] + FADING * f64::from(normal(&mut random));
                    let chance = 0.97 / (1.0 + ((NOISE_FLOOR - dbm) / 1.5).exp());
                    random.random_bool(chance).then_some((ap, dbm.round().min(-10.0) as f32))
                });
                let tags = Tags {
                    level: Level { building: None, floor: label(&floor.to_string()) },
                    device: label(&format!("{DEVICE}{}", device + 1)),
                    ..Tags::default()
                };
                records.push(Record { scan: heard.collect(), position, tags });
            }
        }
        // Locally administered addresses, which no real access point has.
        let name = |ap: usize| format!("02{ap:010x}");
        Survey {
            access_points: (0..radios.len()).map(name).collect(),
            records,
            frame: Frame::Plane,
        }
    }

    /// Whether every device and address in `survey` is one that a simulation gives.
    pub fn made(survey: &Survey) -> bool {
        let is_ours = |device: &str| device.starts_with(DEVICE);
        survey.access_points.names().iter().all(|name| name.starts_with("02:00:00:"))
            && survey.records.iter().all(|r| r.tags.device.as_deref().is_some_and(is_ours))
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

    /// The mean dBm of access point `ap` at a place.
    fn signal(
        &self,
        ap: usize,
        (from, storey): (Point, usize),
        (at, floor): (Point, usize),
    ) -> f64 {
        let floors = storey.abs_diff(floor) as f64;
        let distance = from.distance(at).hypot(floors * STOREY).max(1.0);
        let crossed = |a: f64, b: f64| ((a / ROOM).floor() - (b / ROOM).floor()).abs();
        let walls = crossed(from.x, at.x) + crossed(from.y, at.y);
        let field = mix(mix(self.layout) ^ (ap * self.floors + floor) as u64);
        POWER_AT_1M - 10.0 * EXPONENT * distance.log10() - walls * WALL_LOSS - floors * FLOOR_LOSS
            + SHADOWING * shadow(field, at)
    }
}

/// A smooth random field of unit variance, interpolated between the corners of a lattice.
fn shadow(field: u64, at: Point) -> f64 {
    let (x, y) = (at.x / SHADOW_LENGTH, at.y / SHADOW_LENGTH);
    let (mut sum, mut squares) = (0.0, 0.0);
    for (dx, dy) in [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)] {
        let (corner_x, corner_y) = (x.floor() + dx, y.floor() + dy);
        let weight = (1.0 - (x - corner_x).abs()) * (1.0 - (y - corner_y).abs());
        let corner = (corner_x as u64) << 32 | corner_y as u64;
        sum += weight * f64::from(normal(&mut random::stream(field, "", corner)));
        squares += weight * weight;
    }
    sum / squares.sqrt()
}
