use std::collections::HashSet;

use belief::Layout;
use survey::{Draws, Nearby, Point, Scan, Survey, quantile};

use crate::unit;

/// Places that lie within this share of the allowed error are merged. No scan could tell them apart.
const MERGED: f64 = 0.4;
/// The unit is at least this share of the usual reach. Where places come in tight clusters, KNN's error is that within
/// a cluster, and windows of that size would have to cover the ground between them.
const LEAST_UNIT: f64 = 1.0 / 8.0;
/// A place's neighbourhood is this many places of its floor.
const NEIGHBOURS: usize = 8;
/// Scans are blended across this many reaches, with at most this many neighbourhoods of places. On a
/// walked survey the nearest places are all of one walk and share its errors; these reach other walks.
const PARTNER_REACHES: f64 = 4.0;
const PARTNER_NEIGHBOURHOODS: usize = 12;

/// A surveyed place, or several that were merged, with what training needs to know of its surroundings.
#[derive(Default)]
pub struct ReferencePoint {
    /// The mean position of the places in it.
    pub position: Point,
    /// Its index in the layout.
    pub cell: usize,
    /// The records of its distinct scans, none of them empty.
    pub records: Vec<usize>,
    /// The places that its scans are blended with, nearest first, itself among them.
    pub partners: Vec<usize>,
    /// How far its neighbourhood reaches.
    pub reach: f64,
}

/// A survey, by place.
pub struct Places<'a> {
    /// The survey.
    pub survey: &'a Survey,
    /// Its places, floor by floor.
    pub all: Vec<ReferencePoint>,
    /// Its floors.
    pub layout: Layout,
    /// The error that the site allows in each cell.
    pub units: Vec<f64>,
    /// The least of those that windows need to show.
    pub finest: f64,
    /// The share of the scans that were taken along walks.
    pub walked: f64,
}

impl<'a> Places<'a> {
    /// `None` if no scan heard anything.
    pub fn new(survey: &'a Survey) -> Option<Self> {
        let layout = Layout::of(survey)?;
        let (_, cell_of_record) = survey.cells();
        let mut by_cell: Vec<Vec<ReferencePoint>> =
            layout.cells().iter().map(|_| Vec::new()).collect();
        for place in survey.places() {
            // A scanner that is polled faster than it scans repeats itself. A few readings may agree by chance.
            let mut seen = HashSet::new();
            let mut records = place.records.clone();
            records.retain(|&record| {
                let scan = &survey.records[record].scan;
                !scan.is_empty() && (!scan.is_distinctive() || seen.insert(scan.key()))
            });
            let cell = cell_of_record[place.records[0]];
            let point =
                ReferencePoint { position: place.position, cell, records, ..Default::default() };
            by_cell[cell].extend(Some(point).filter(|point| !point.records.is_empty()));
        }
        if by_cell.iter().all(Vec::is_empty) {
            return None;
        }

        let draws = Draws::of(survey);
        let mut units = unit::of_cells(survey, &draws, layout.gap());
        let mut all = Vec::new();
        for (floor, unit) in by_cell.into_iter().zip(&mut units) {
            let first = all.len();
            all.extend(merged(floor, MERGED * *unit));
            link(&mut all[first..], first);
            *unit = unit.max(LEAST_UNIT * usual_reach(&all[first..]).unwrap_or(0.0));
        }
        let least = units.iter().copied().fold(f64::INFINITY, f64::min);
        let reach = usual_reach(&all).unwrap_or(least);
        for place in &mut all {
            place.reach = place.reach.clamp(reach / 4.0, reach * 3.0);
        }
        let walked =
            draws.walks.iter().map(Vec::len).sum::<usize>() as f64 / survey.records.len() as f64;
        Some(Self { survey, all, layout, units, finest: least.max(LEAST_UNIT * reach), walked })
    }

    /// The distinct scans of one `place`.
    pub fn scans(&self, place: &ReferencePoint) -> impl Iterator<Item = &'a Scan> {
        place.records.iter().map(|&record| &self.survey.records[record].scan)
    }
}

fn usual_reach(places: &[ReferencePoint]) -> Option<f64> {
    quantile(places.iter().map(|place| place.reach).filter(|&reach| reach > 0.0), 0.5)
}

/// Each of one floor's `places` in turn takes in those within the `radius` that are still free.
fn merged(mut places: Vec<ReferencePoint>, radius: f64) -> Vec<ReferencePoint> {
    let nearby = Nearby::new(places.iter().map(|place| place.position));
    let mut all = Vec::new();
    for number in 0..places.len() {
        let ReferencePoint { position, cell, .. } = places[number];
        if places[number].records.is_empty() {
            continue;
        }
        let mut near: Vec<usize> =
            nearby.within(position, radius).iter().map(|near| near.0).collect();
        near.retain(|&near| !places[near].records.is_empty());
        near.sort_unstable();
        let position =
            Point::mean(near.iter().map(|&near| (places[near].position, 1.0))).unwrap_or(position);
        let records =
            near.iter().flat_map(|&near| std::mem::take(&mut places[near].records)).collect();
        all.push(ReferencePoint { position, cell, records, ..Default::default() });
    }
    all
}

/// Finds the reach and the partners of each of one floor's `places`, which are numbered from `first`.
fn link(places: &mut [ReferencePoint], first: usize) {
    let nearby = Nearby::new(places.iter().map(|place| place.position));
    // On a floor of few places, the eighth nearest is at the other end.
    let rank = (places.len() / 6).clamp(1, NEIGHBOURS);
    for place in places {
        let nearest = nearby.nearest(place.position, PARTNER_NEIGHBOURHOODS * rank + 1);
        place.reach = nearest[rank.min(nearest.len() - 1)].1;
        let close = nearest.iter().filter(|near| near.1 <= PARTNER_REACHES * place.reach);
        place.partners = close.map(|near| first + near.0).collect();
    }
}
