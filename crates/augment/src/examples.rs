//! Training examples: surveyed scans, altered as other positions, days and devices alter them.

use rand::Rng;
use survey::random::{Random, normal};
use survey::{Point, Reading, mix};

use crate::{Places, ReferencePoint, Settings, radios};

/// A blend reaches this far beyond either place, or the network would draw every answer inwards.
const BEYOND: f32 = 0.2;
/// An area's radios are replaced together, and a scan there lacks its strongest. For this share of
/// [`Settings::drop`], an example loses most radios that are within up to so many dB of its strongest.
const AREA_SHARE: f32 = 0.5;
const AREA_DB: f32 = 25.0;
const LOST_IN_AREA: f32 = 0.8;
/// Single addresses are lost too, up to this share of [`Settings::drop`].
const SINGLY: f32 = 0.5;

/// An altered scan.
pub struct Example {
    /// What it heard, in no order.
    pub readings: Vec<Reading>,
    /// Where it is.
    pub position: Point,
    /// The number of its cell in the layout.
    pub level: usize,
    /// The records that it was blended from, or one record twice.
    pub sources: [usize; 2],
}

/// An endless supply of examples.
pub struct Examples {
    settings: Settings,
    /// The radio of each access point.
    radios: Vec<u32>,
}

fn any_record(place: &ReferencePoint, random: &mut Random) -> usize {
    place.records[random.random_range(0..place.records.len())]
}

impl Examples {
    /// For these `places`.
    pub fn new(places: &Places, settings: Settings) -> Self {
        Self { settings, radios: radios::find(places, places.survey.access_points.len()) }
    }

    /// One example. The `places` are drawn evenly, however many scans each has.
    pub fn draw(&self, places: &Places, random: &mut Random) -> Example {
        let Self { settings, radios } = self;
        let place = &places.all[random.random_range(0..places.all.len())];
        let mut sources = [any_record(place, random); 2];
        let record = &places.survey.records[sources[0]];
        let mut position = record.position;
        let mut readings = if random.random_bool(settings.blend) {
            // Nearer partners are likelier, or the network would learn to blur what it can tell apart.
            let rank = random.random::<f64>().powi(2) * place.partners.len() as f64;
            sources[1] = any_record(&places.all[place.partners[rank as usize]], random);
            let other = &places.survey.records[sources[1]];
            let share = random.random_range(-BEYOND..1.0 + BEYOND);
            position = position.towards(other.position, f64::from(share));
            blend(record.scan.readings(), other.scan.readings(), share, random)
        } else {
            record.scan.readings().to_vec()
        };
        age(&mut readings, radios, settings, random);
        add_strays(&mut readings, radios.len(), settings.stray, random);
        // Another device has another gain, for the whole scan.
        let offset = settings.offset * normal(random);
        readings.iter_mut().for_each(|reading| reading.dbm += offset);
        Example { readings, position, level: place.cell, sources }
    }
}

/// Switches some radios off and lets the others fade, each with all of its addresses.
fn age(readings: &mut Vec<Reading>, radios: &[u32], settings: &Settings, random: &mut Random) {
    let (key, lost, lost_singly): (u64, f32, f32) = random.random();
    let lost = settings.drop * lost;
    let lost_singly = SINGLY * settings.drop * lost_singly;
    let strongest = readings.iter().map(|reading| reading.dbm).fold(f32::MIN, f32::max);
    let in_area = random.random::<f32>() < AREA_SHARE * settings.drop;
    let lost_above =
        if in_area { strongest - AREA_DB * random.random::<f32>() } else { f32::INFINITY };
    // The difference of two uniform draws has a variance of a sixth.
    let fading = settings.fading * 6.0_f32.sqrt();
    let mut kept = 0;
    for i in 0..readings.len() {
        let Reading { ap, dbm } = readings[i];
        // A hash gives every address of a radio the same three draws.
        let bits = mix(key ^ u64::from(radios[ap as usize]));
        let [off, up, down] = [0, 16, 32].map(|shift| f32::from((bits >> shift) as u16) / 65_536.0);
        readings[kept] = Reading { ap, dbm: dbm + fading * (up - down) };
        let lost = if dbm >= lost_above { lost.max(LOST_IN_AREA) } else { lost };
        kept += usize::from((off >= lost) & (random.random::<f32>() >= lost_singly));
    }
    readings.truncate(kept);
}

/// Access points get moved and switched on, and are then heard where the survey never heard them.
fn add_strays(readings: &mut Vec<Reading>, access_points: usize, most: f32, random: &mut Random) {
    let real = readings.len();
    let count =
        if random.random() { (most * random.random::<f32>() * real as f32).ceil() } else { 0.0 };
    for _ in 0..count as usize {
        let ap = random.random_range(0..access_points) as u32;
        let (heard, strays) = readings.split_at(real);
        if heard.binary_search_by_key(&ap, |r| r.ap).is_err() && strays.iter().all(|r| r.ap != ap) {
            readings.push(Reading { ap, dbm: heard[random.random_range(0..real)].dbm });
        }
    }
}

/// The scan `share` of the way from `a` to `b`. What only one of them heard is kept by chance,
/// since fading it would make weak readings that no receiver reports.
fn blend(a: &[Reading], b: &[Reading], share: f32, random: &mut Random) -> Vec<Reading> {
    let mut blended = vec![Reading { ap: 0, dbm: 0.0 }; a.len() + b.len()];
    let next = |all: &[Reading], i: usize| {
        all.get(i).copied().unwrap_or(Reading { ap: u32::MAX, dbm: 0.0 })
    };
    let mut i = 0;
    let mut j = 0;
    let mut kept = 0;
    // Without branches, which the processor could not foresee: this is much of training's time.
    while i < a.len() || j < b.len() {
        let x = next(a, i);
        let y = next(b, j);
        let in_a = x.ap <= y.ap;
        let in_b = y.ap <= x.ap;
        let weight = [0.0, 1.0, share][usize::from(in_b) + usize::from(in_a & in_b)];
        blended[kept] = Reading { ap: x.ap.min(y.ap), dbm: x.dbm + weight * (y.dbm - x.dbm) };
        let is_from_b = random.random::<f32>() < share;
        kept += usize::from(in_a & !is_from_b | in_b & is_from_b);
        (i, j) = (i + usize::from(in_a), j + usize::from(in_b));
    }
    blended.truncate(kept);
    blended
}
