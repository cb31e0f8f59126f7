//! A fixed access point fades with distance, so its strength at a held-out place follows from the places
//! around. One that travels with the surveyor is strong everywhere, and they tell nothing about it.

use std::collections::{BTreeMap, HashMap};

use survey::{Level, Nearby, Place, Survey, mean, quantile};

use crate::Finding;

/// At fewer places than this, a fixed access point may look level by chance.
const FEWEST_PLACES: usize = 8;
/// A hotspot is above this many dBm at nearly all its places, and its deviation over them is below this.
const STRONG: f64 = -60.0;
const LEVEL: f64 = 5.0;
/// The share of its variance that neighbours explain is below this; and they are this many.
const EXPLAINED: f64 = 0.25;
const NEIGHBOURS: usize = 3;
/// If more than this share of the access points look so, the site is too small for signals to fade.
const MOST: f64 = 0.2;

pub(crate) fn find(survey: &Survey, lift: f32) -> Vec<Finding> {
    let places = survey.places();
    let mut heard = vec![Vec::new(); survey.access_points.len()];
    for place in &places {
        let mut sums = BTreeMap::<u32, (f64, f64)>::new();
        for reading in place.records.iter().flat_map(|&i| survey.records[i].scan.readings()) {
            let (sum, count) = sums.entry(reading.ap).or_default();
            (*sum, *count) = (*sum + f64::from(reading.dbm), *count + 1.0);
        }
        sums.into_iter()
            .for_each(|(ap, (sum, count))| heard[ap as usize].push((place, sum / count)));
    }
    let hotspot = |(ap, places): (u32, &Vec<(&Place, f64)>)| {
        let strengths = || places.iter().map(|&(_, dbm)| dbm);
        let dbm = mean(strengths())?;
        let variance = mean(strengths().map(|here| (here - dbm).powi(2)))?;
        let is_hotspot = places.len() >= FEWEST_PLACES
            && variance <= LEVEL * LEVEL
            && quantile(strengths(), 0.05)? + f64::from(lift) >= STRONG
            && held_out_error(places)? >= (1.0 - EXPLAINED) * variance;
        let name = survey.access_points.names()[ap as usize].clone();
        is_hotspot.then_some(Finding::Hotspot { ap, name, dbm, places: places.len() })
    };
    let found: Vec<Finding> = (0..).zip(&heard).filter_map(hotspot).collect();
    let most = MOST * heard.iter().filter(|places| !places.is_empty()).count() as f64;
    if found.len() as f64 <= most { found } else { Vec::new() }
}

/// The mean squared error of each place's strength, as its neighbours on its floor predict it.
fn held_out_error(heard: &[(&Place, f64)]) -> Option<f64> {
    let mut floors: HashMap<&Level, Vec<usize>> = HashMap::new();
    heard
        .iter()
        .enumerate()
        .for_each(|(i, (place, _))| floors.entry(&place.level).or_default().push(i));
    let mut errors = vec![None; heard.len()];
    for members in floors.values() {
        let nearby = Nearby::new(members.iter().map(|&i| heard[i].0.position));
        for &i in members {
            let others = nearby.nearest(heard[i].0.position, NEIGHBOURS + 1).into_iter().skip(1);
            errors[i] = mean(others.map(|(other, _)| heard[members[other]].1))
                .map(|dbm| (dbm - heard[i].1).powi(2));
        }
    }
    mean(errors.into_iter().flatten())
}
