//! Which surveyed scans a later scan was taken among: by its label if it has one, and else by the access
//! points that can still be trusted.

use std::collections::HashMap;

use survey::{Cell, Level, Nearby, Observation, Point, Record, Scan, Survey, quantile};

/// Surveyed scans that say what a later one should have heard.
pub(crate) const NEIGHBOURS: usize = 10;
/// A position is on the survey if a place is as near to it as this nearest other place usually is to a place.
const RANK: usize = 3;

/// A scan, and where in the survey it belongs.
#[derive(Clone, Debug)]
pub(crate) struct Match {
    /// Its number among the later scans.
    pub scan: usize,
    /// The survey's records, the nearest first.
    pub records: Vec<usize>,
    /// The Sørensen distance to the first, or `None` if the scan says where it was taken.
    pub distance: Option<f64>,
    /// How many dB its device reads above the survey's.
    pub gain: f32,
}

/// Finds like scans by some of their access points.
pub(crate) struct BySignal<'a> {
    index: Option<knn_init::Model>,
    trusted: &'a [bool],
    lift: f32,
}

impl<'a> BySignal<'a> {
    /// Indexes scans, each with its gain.
    pub fn new<'b>(
        scans: impl Iterator<Item = (&'b Scan, f32)>,
        trusted: &'a [bool],
        lift: f32,
    ) -> Self {
        let mut new = Self { index: None, trusted, lift };
        let scans: Vec<Scan> = scans.map(|(scan, gain)| new.levelled(scan, gain)).collect();
        let settings = knn_init::Settings { k: NEIGHBOURS, ..Default::default() };
        new.index = settings.fit(&scans, &vec![Point::default(); scans.len()]).ok();
        new
    }

    fn levelled(&self, scan: &Scan, gain: f32) -> Scan {
        let trusted = scan.readings().iter().filter(|reading| self.trusted[reading.ap as usize]);
        trusted.map(|reading| (reading.ap, reading.dbm)).collect::<Scan>().lifted(self.lift - gain)
    }

    /// The numbers of the most alike, each with its distance. One access point places no scan.
    pub fn nearest(&self, scan: &Scan, gain: f32) -> Vec<(usize, f64)> {
        let scan = Some(self.levelled(scan, gain)).filter(|scan| scan.readings().len() >= 2);
        let found =
            self.index.as_ref().zip(scan).and_then(|(index, scan)| index.neighbours(&scan).ok()?);
        let found = found.iter().flat_map(|found| found.as_slice());
        found.filter(|near| near.distance < 1.0).map(|near| (near.row, near.distance)).collect()
    }
}

/// Where a scan says that it was taken.
#[derive(Clone, Copy)]
pub(crate) struct Spot<'a> {
    pub level: &'a Level,
    pub position: Point,
    /// Its room, where there are no positions.
    pub room: Option<&'a str>,
}

impl<'a> Spot<'a> {
    pub fn of(record: &'a Record) -> Self {
        let (_, level, room) = record.place();
        Self { level, position: record.position, room }
    }

    /// That of a later scan, if it says as much as the scans of the `survey` do.
    pub fn of_later(survey: &Survey, Observation { truth, .. }: &'a Observation) -> Option<Self> {
        let level = &truth.level;
        if *level == Level::default() && survey.records.first()?.level != Level::default() {
            return None;
        }
        Some(match survey.has_positions() {
            true => Self { level, position: truth.position?, room: None },
            false => Self { level, position: Point::default(), room: Some(truth.room.as_deref()?) },
        })
    }

    fn cell(self) -> Cell {
        Cell { level: self.level.clone(), room: self.room.map(Into::into) }
    }
}

/// Finds the scans that were taken near a position, or in a room.
pub(crate) struct ByLabel {
    /// Each cell's places, and the numbers of the scans at each.
    cells: HashMap<Cell, (Nearby, Vec<Vec<usize>>)>,
}

impl ByLabel {
    /// Indexes scans by their numbers.
    pub fn new<'a>(scans: impl Iterator<Item = (usize, Spot<'a>)>) -> Self {
        let mut cells: HashMap<Cell, (Vec<Point>, Vec<Vec<usize>>)> = HashMap::new();
        let mut numbers = HashMap::new();
        for (scan, spot) in scans {
            let (points, members) = cells.entry(spot.cell()).or_default();
            let place =
                *numbers.entry((spot.level, spot.room, spot.position.key())).or_insert_with(|| {
                    points.push(spot.position);
                    members.push(Vec::new());
                    points.len() - 1
                });
            members[place].push(scan);
        }
        let indexed = |(cell, (points, members))| (cell, (Nearby::new(points), members));
        Self { cells: cells.into_iter().map(indexed).collect() }
    }

    pub fn of(survey: &Survey) -> Self {
        Self::new(survey.records.iter().map(Spot::of).enumerate())
    }

    /// How far from a place of the indexed `survey` it still tells what is heard.
    pub fn reach(&self, survey: &Survey) -> f64 {
        let tried = survey.records.iter().step_by(survey.records.len().div_ceil(500).max(1));
        let gaps = tried.filter_map(|record| {
            Some(
                self.cells[&Spot::of(record).cell()].0.nearest(record.position, RANK + 1).last()?.1,
            )
        });
        quantile(gaps, 0.5).unwrap_or(0.0)
    }

    /// The scans of the nearest places within `reach`: of one place, if it has enough.
    pub fn nearest(&self, spot: Spot, reach: f64) -> Vec<usize> {
        let Some((nearby, members)) = self.cells.get(&spot.cell()) else { return Vec::new() };
        let mut found = Vec::new();
        for (place, _) in
            nearby.nearest(spot.position, NEIGHBOURS).into_iter().filter(|near| near.1 <= reach)
        {
            if found.len() < NEIGHBOURS / 2 {
                let all = &members[place];
                found.extend(all.iter().step_by(all.len().div_ceil(NEIGHBOURS)));
            }
        }
        found
    }
}
