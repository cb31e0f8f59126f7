//! The simulated building's radios, and how their signals fade.

use rand::Rng;
use rand::seq::SliceRandom;

use crate::random::{self, Random, normal};
use crate::{AccessPoints, Nearby, Point, Simulation, mix};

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
/// More distant radios than this many are below the noise floor at any usual density.
const IN_RANGE: usize = 256;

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
        let gains = (0..devices.max(1)).map(|_| random.random_range(-4.0..4.0)).collect();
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
        let signal = |(near, _): (usize, f64)| {
            let Radio { number, position: from, floor: storey } = self.radios[near];
            let floors = storey.abs_diff(floor) as f64;
            let distance = from.distance(at).hypot(floors * STOREY).max(1.0);
            let crossed = |a: f64, b: f64| ((a / ROOM).floor() - (b / ROOM).floor()).abs();
            let walls = crossed(from.x, at.x) + crossed(from.y, at.y);
            let field =
                mix(mix(self.building.layout) ^ (number * self.building.floors + floor) as u64);
            let mean = POWER_AT_1M
                - 10.0 * EXPONENT * distance.log10()
                - walls * WALL_LOSS
                - floors * FLOOR_LOSS;
            (number, mean + SHADOWING * shadow(field, at))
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
        let mut heard = Vec::new();
        let addresses = self.building.addresses;
        for &(radio, mean) in signals {
            let dbm = mean + gain + FADING * f64::from(normal(random));
            let chance = 0.97 / (1.0 + ((NOISE_FLOOR - dbm) / 1.5).exp());
            let sending =
                (radio * addresses..).take(addresses).filter(|_| random.random_bool(chance));
            heard.extend(sending.map(|ap| (ap as u32, dbm.round().min(-10.0) as f32)));
        }
        heard
    }
}

/// A smooth random field of unit variance, interpolated between the corners of a lattice.
fn shadow(field: u64, at: Point) -> f64 {
    let x = at.x / SHADOW_LENGTH;
    let y = at.y / SHADOW_LENGTH;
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
