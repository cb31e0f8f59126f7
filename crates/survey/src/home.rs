//! A simulated home, in which fixed receivers hear a watch whose wearer rests and walks.

use rand::Rng;

use crate::random::{Random, normal, stream};
use crate::{Point, mix};

/// Each room's name and its corners in metres. All open onto the hall.
const ROOMS: [(&str, [f64; 4]); 6] = [
    ("hall", [0.0, 4.0, 12.0, 6.0]),
    ("living", [0.0, 0.0, 7.0, 4.0]),
    ("kitchen", [7.0, 0.0, 12.0, 4.0]),
    ("bedroom", [0.0, 6.0, 5.0, 10.0]),
    ("bathroom", [5.0, 6.0, 8.0, 10.0]),
    ("office", [8.0, 6.0, 12.0, 10.0]),
];
/// Each receiver's name, and where it is plugged in. The hall and the bathroom have none.
const RECEIVERS: [(&str, [f64; 2]); 4] = [
    ("simulated-living", [1.0, 0.5]),
    ("simulated-kitchen", [11.0, 1.0]),
    ("simulated-bedroom", [1.5, 9.5]),
    ("simulated-office", [9.0, 9.0]),
];
/// Where a television stands, which the receivers hear too.
const TELEVISION: [f64; 2] = [5.0, 3.0];
/// The seconds between two packets of the watch, and of the television.
const INTERVAL: f64 = 0.5;
const TELEVISION_INTERVAL: f64 = 5.0;
/// The seconds that a rest lasts.
const RESTS: std::ops::Range<f64> = 10.0..90.0;
/// Metres a second.
const PACE: f64 = 0.9;
/// The dBm at one metre, the loss for each tenfold distance and for each wall, and the weakest packet that is heard.
const AT_ONE_METRE: f64 = -55.0;
const PATH_LOSS: f64 = 22.0;
const WALL_LOSS: f64 = 5.0;
const WEAKEST: f64 = -94.0;
/// The deviations, in dB, of a square metre's shadow, of the wearer's body during one rest, and of one packet.
const SHADOW: f64 = 2.0;
const POSTURE: f64 = 2.5;
const FADING: f64 = 4.0;
/// The share of the packets that a receiver catches.
const CAUGHT: f64 = 0.8;
/// Noon on 1 January 2026.
const START: f64 = 1_767_268_800.0;

/// A packet of the simulated home.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HomePacket {
    /// Seconds since 1970.
    pub seconds: f64,
    /// `watch` or `television`.
    pub device: &'static str,
    /// The receiver's name.
    pub receiver: &'static str,
    /// Its strength.
    pub dbm: f32,
    /// Where the watch was.
    pub room: Option<&'static str>,
}

fn room_at(Point { x, y }: Point) -> usize {
    let holds = |(_, [left, bottom, right, top]): &(_, [f64; 4])| {
        (*left..=*right).contains(&x) && (*bottom..=*top).contains(&y)
    };
    ROOMS.iter().position(holds).unwrap_or(0)
}

/// The points by which one leaves a `room`: inside its door, and outside in the hall.
fn way_out(room: usize) -> [Point; 2] {
    let [left, bottom, right, _] = ROOMS[room].1;
    [if bottom < 4.0 { 3.5 } else { 6.5 }, 5.0].map(|y| Point::new((left + right) / 2.0, y))
}

/// Where the wearer is at each packet of the watch, and a number that changes with their posture.
fn day(steps: usize, random: &mut Random) -> Vec<(Point, u64)> {
    let mut day = vec![(way_out(1)[0], 0)];
    while day.len() < steps {
        let from = room_at(day[day.len() - 1].0);
        let to = random.random_range(1..ROOMS.len());
        let [left, bottom, right, top] = ROOMS[to].1;
        let goal = Point::new(
            random.random_range(left + 0.5..right - 0.5),
            random.random_range(bottom + 0.5..top - 0.5),
        );
        let doors = way_out(from).into_iter().chain(way_out(to).into_iter().rev());
        for next in doors.filter(|_| from != to).chain([goal]) {
            let here = day[day.len() - 1].0;
            let count = (here.distance(next) / (PACE * INTERVAL)).ceil();
            let posture = random.random();
            day.extend(
                (1..=count as usize).map(|step| (here.towards(next, step as f64 / count), posture)),
            );
        }
        let rest = (random.random_range(RESTS) / INTERVAL) as usize;
        day.extend(std::iter::repeat_n((goal, random.random()), rest));
    }
    day.truncate(steps);
    day
}

/// The dBm that a `receiver` gets from a point, but for fading.
fn strength(from: Point, posture: u64, receiver: usize) -> f64 {
    let to = Point::from(RECEIVERS[receiver].1);
    let rooms: Vec<usize> =
        (0..=20).map(|step| room_at(from.towards(to, f64::from(step) / 20.0))).collect();
    let walls = rooms.windows(2).filter(|pair| pair[0] != pair[1]).count() as f64;
    let fixed = |key: u64| f64::from(normal(&mut stream(mix(key), "home", receiver as u64)));
    let square = 100 * from.x as u64 + from.y as u64;
    AT_ONE_METRE - PATH_LOSS * from.distance(to).max(0.5).log10() - WALL_LOSS * walls
        + SHADOW * fixed(square)
        + POSTURE * fixed(posture)
}

/// The packets of so many `seconds`. Another `seed` is another day in the same home.
pub fn simulated_home(seconds: usize, seed: u64) -> Vec<HomePacket> {
    let random = &mut stream(seed, "home", u64::MAX);
    let mut packets = Vec::new();
    for (step, (at, posture)) in
        day((seconds as f64 / INTERVAL) as usize, random).into_iter().enumerate()
    {
        let elapsed = INTERVAL * step as f64;
        let television = (elapsed % TELEVISION_INTERVAL == 0.0).then_some((
            "television",
            TELEVISION.into(),
            0,
            None,
        ));
        for (device, from, posture, room) in
            [("watch", at, posture, Some(ROOMS[room_at(at)].0))].into_iter().chain(television)
        {
            for (number, (receiver, _)) in RECEIVERS.into_iter().enumerate() {
                let dbm =
                    (strength(from, posture, number) + FADING * f64::from(normal(random))).round();
                let packet = HomePacket {
                    seconds: START + elapsed + 0.25,
                    device,
                    receiver,
                    dbm: dbm as f32,
                    room,
                };
                packets.extend((dbm >= WEAKEST && random.random_bool(CAUGHT)).then_some(packet));
            }
        }
    }
    packets
}
