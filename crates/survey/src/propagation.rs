//! The simulated building's radios, and how their signals fade.

use rand::Rng;
use rand::seq::SliceRandom;

use crate::random::{self, Random, normal};
use crate::{AccessPoints, Nearby, Point, Simulation, mix};

/// The dBm of a radio at one metre.
const POWER_AT_1M: f64 = -36.0;
/// The height of a storey, in metres.
const STOREY: f64 = 3.5;
/// More distant radios than this many are below the noise floor at any usual density.
const IN_RANGE: usize = 256;

/// How signals fade in a simulated building, and how they are heard. Lengths are in metres, and the rest in dB.
#[derive(Clone, Debug, PartialEq)]
pub struct Propagation {
    /// The exponent of the log-distance path loss.
    pub exponent: f64,
    /// The side of a room.
    pub room: f64,
    /// What is lost in passing through a wall.
    pub wall_loss: f64,
    /// What is lost in passing through a floor.
    pub floor_loss: f64,
    /// Each kind of shadow: its deviation, and the length over which it stays alike.
    pub shadows: Vec<(f64, f64)>,
    /// The deviation from one scan to the next.
    pub fading: f64,
    /// Half of the readings at this dBm are lost.
    pub noise_floor: f64,
    /// The share of the strong readings that are heard.
    pub reliability: f64,
    /// The largest gain of a device.
    pub gain: f64,
    /// The deviation by which the way a device is held shifts each radio, for a whole walk or stay.
    pub posture: f64,
    /// The share of a scan's readings that a phone repeats from the scan before.
    pub cached: f64,
}

impl Default for Propagation {
    fn default() -> Self {
        Self {
            exponent: 2.6,
            room: 8.0,
            wall_loss: 3.0,
            floor_loss: 12.0,
            shadows: vec![(5.0, 5.0)],
            fading: 3.0,
            noise_floor: -88.0,
            reliability: 0.97,
            gain: 4.0,
            posture: 3.0,
            cached: 0.3,
        }
    }
}

struct Radio {
    /// Its number among all radios that the building ever has.
    number: usize,
    position: Point,
    floor: usize,
}

/// The radios that hang in a building, and the gain of each device that surveys it.
pub(crate) struct Radios<'a> {
    building: &'a Simulation,
    radios: Vec<Radio>,
    nearby: Nearby,
    pub gains: Vec<f64>,
}

impl<'a> Radios<'a> {
    pub fn new(building: &'a Simulation) -> Self {
        let Simulation { width, height, floors, access_points, devices, layout, turnover, .. } =
            *building;
        let random = &mut random::stream(layout, "layout", 0);
        let anywhere = |random: &mut Random| {
            let (x, y): (f64, f64) = random.random();
            Point::new(x * width, y * height)
        };
        let count = floors * access_points;
        let mut radios: Vec<Radio> = (0..count)
            .map(|number| Radio { number, position: anywhere(random), floor: number % floors })
            .collect();
        let gain = building.propagation.gain;
        let gains = (0..devices.max(1)).map(|_| random.random_range(-gain..gain)).collect();
        // Always in one order, so that a larger turnover is a later month of the same building.
        let mut order: Vec<usize> = (0..count).collect();
        order.shuffle(random);
        for &old in order.iter().take((turnover * count as f64).round() as usize) {
            radios[old] =
                Radio { number: count + old, position: anywhere(random), floor: old % floors };
        }
        let nearby = Nearby::new(radios.iter().map(|radio| radio.position));
        Self { building, radios, nearby, gains }
    }

    /// Locally administered addresses, which no real access point has.
    pub fn access_points(&self) -> AccessPoints {
        let radios = self.radios.iter().map(|radio| radio.number + 1).max().unwrap_or(0);
        // From 1, since 02:00:00:00:00:00 is Android's placeholder.
        (1..=radios * self.building.addresses).map(|ap| format!("02{ap:010x}")).collect()
    }

    /// The number and mean dBm of each radio in range of a place.
    pub fn signals(&self, at: Point, floor: usize) -> Vec<(usize, f64)> {
        let Propagation { exponent, room, wall_loss, floor_loss, ref shadows, .. } =
            self.building.propagation;
        let signal = |(near, _): (usize, f64)| {
            let Radio { number, position: from, floor: storey } = self.radios[near];
            let floors = storey.abs_diff(floor) as f64;
            let distance = from.distance(at).hypot(floors * STOREY).max(1.0);
            let crossed = |a: f64, b: f64| ((a / room).floor() - (b / room).floor()).abs();
            let walls = crossed(from.x, at.x) + crossed(from.y, at.y);
            let field =
                mix(mix(self.building.layout) ^ (number * self.building.floors + floor) as u64);
            let mean = POWER_AT_1M
                - 10.0 * exponent * distance.log10()
                - walls * wall_loss
                - floors * floor_loss;
            let shade =
                |(kind, &(db, length)): (u64, &(f64, f64))| db * shadow(field ^ kind, at, length);
            (number, mean + (0..).zip(shadows).map(shade).sum::<f64>())
        };
        self.nearby.nearest(at, IN_RANGE).into_iter().map(signal).collect()
    }

    /// What a device with `gain` hears of `signals` in one scan. A radio's addresses fade together.
    pub fn hear(
        &self,
        signals: &[(usize, f64)],
        gain: f64,
        random: &mut Random,
    ) -> Vec<(u32, f32)> {
        let Propagation { fading, noise_floor, reliability, .. } = self.building.propagation;
        let mut heard = Vec::new();
        let addresses = self.building.addresses;
        for &(radio, mean) in signals {
            let dbm = mean + gain + fading * f64::from(normal(random));
            let chance = reliability / (1.0 + ((noise_floor - dbm) / 1.5).exp());
            let sending =
                (radio * addresses..).take(addresses).filter(|_| random.random_bool(chance));
            heard.extend(sending.map(|ap| (ap as u32, dbm.round().min(-10.0) as f32)));
        }
        heard
    }
}

/// A smooth random field of unit variance, interpolated between the corners of a lattice.
fn shadow(field: u64, at: Point, length: f64) -> f64 {
    let x = at.x / length;
    let y = at.y / length;
    let mut sum = 0.0;
    let mut squares = 0.0;
    for (dx, dy) in [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)] {
        let corner_x = x.floor() + dx;
        let corner_y = y.floor() + dy;
        let weight = (1.0 - (x - corner_x).abs()) * (1.0 - (y - corner_y).abs());
        let corner = (corner_x as u64) << 32 | corner_y as u64;
        sum += weight * f64::from(normal(&mut random::stream(field, "", corner)));
        squares += weight * weight;
    }
    sum / squares.sqrt()
}
