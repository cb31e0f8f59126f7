//! Training examples: surveyed scans, altered as other positions, days and devices alter them.

use rand::Rng;
use rand::seq::IndexedRandom;
use survey::random::{Random, normal};
use survey::{Point, Reading};

use crate::Settings;
use crate::site::{Site, Spot};

pub(crate) struct Example {
    pub readings: Vec<Reading>,
    pub position: Point,
    pub level: usize,
}

fn any_scan<'a>(spot: &'a Spot, random: &mut Random) -> &'a [Reading] {
    spot.scans[random.random_range(0..spot.scans.len())].readings()
}

/// Places are drawn evenly, however many scans each has.
pub(crate) fn draw(site: &Site, settings: &Settings, random: &mut Random) -> Example {
    let spot = &site.spots[random.random_range(0..site.spots.len())];
    let (mut readings, mut position) = (any_scan(spot, random).to_vec(), spot.position);
    if random.random_bool(settings.blend) {
        // Nearer partners are likelier, or the network would learn to blur what it can tell apart.
        let rank = random.random::<f64>().powi(2) * spot.partners.len() as f64;
        let other = &site.spots[spot.partners[rank as usize]];
        let share = random.random();
        readings = blend(&readings, any_scan(other, random), share, random);
        position = position.towards(other.position, share.into());
    }

    let lost = settings.drop * random.random::<f32>();
    readings.retain(|_| random.random::<f32>() >= lost);
    // Access points get moved and switched on, and are then heard where the survey never heard them.
    let strays = if random.random() {
        settings.stray * random.random::<f32>() * readings.len() as f32
    } else {
        0.0
    };
    for _ in 0..strays.ceil() as usize {
        let ap = random.random_range(0..site.trust.len()) as u32;
        let like =
            readings.choose(random).filter(|_| readings.iter().all(|reading| reading.ap != ap));
        readings.extend(like.map(|like| Reading { ap, dbm: like.dbm }));
    }
    // One gain for the whole scan. Noise on single readings on top of it lowers no held-out error.
    let offset = settings.offset * normal(random);
    readings.iter_mut().for_each(|reading| reading.dbm += offset);
    Example { readings, position, level: spot.level }
}

/// The scan `share` of the way from `a` to `b`. What only one of them heard is kept by chance,
/// since fading it would make weak readings that no receiver reports.
fn blend(a: &[Reading], b: &[Reading], share: f32, random: &mut Random) -> Vec<Reading> {
    let (mut a, mut b) = (a.iter().peekable(), b.iter().peekable());
    let mut blended = Vec::with_capacity(a.len() + b.len());
    while let Some(ap) = [a.peek(), b.peek()].into_iter().flatten().map(|r| r.ap).min() {
        let dbm = match (a.next_if(|r| r.ap == ap), b.next_if(|r| r.ap == ap)) {
            (Some(a), Some(b)) => Some(a.dbm + share * (b.dbm - a.dbm)),
            (Some(a), None) => (random.random::<f32>() >= share).then_some(a.dbm),
            (_, b) => b.filter(|_| random.random::<f32>() < share).map(|b| b.dbm),
        };
        blended.extend(dbm.map(|dbm| Reading { ap, dbm }));
    }
    blended
}
