use std::collections::{HashMap, HashSet};

use crate::{
    AccessPoints, Bounds, Cell, FLOOR_DBM, Frame, Label, Level, Point, Scan, Spellings, factorise,
    mean,
};

/// A weak radio's survey is raised until only this share of its readings lies below this level,
/// which is where those of Wi-Fi end.
const WEAKEST_SHARE: f64 = 0.001;
const WEAKEST_DBM: f32 = -100.0;
/// An access point that is heard everywhere is missed by at most one of so many scans.
const ONE_MISS_IN: usize = 30;
/// Fixed receivers lose packets in any room, and may be missed by one of so many.
const ONE_LOSS_IN: usize = 4;
/// One that is this many dB weaker just after a miss was out of reach, and lost no packet.
const FADED_DB: f64 = 3.0;

/// A scan taken at a known position, or in a known room.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// What was heard.
    pub scan: Scan,
    /// Where.
    pub position: Point,
    /// On which floor of which building.
    pub level: Level,
    /// In which room.
    pub room: Label,
    /// Whether the position is unknown. It is then the origin, and means nothing.
    pub is_unplaced: bool,
}

impl Record {
    /// The position, if it is known.
    pub fn point(&self) -> Option<Point> {
        (!self.is_unplaced).then_some(self.position)
    }

    /// Equal for records of one place, and hashable. A room without positions is one place.
    pub fn place(&self) -> ([u64; 2], &Level, Option<&str>) {
        (self.position.key(), &self.level, self.room.as_deref().filter(|_| self.is_unplaced))
    }

    /// Whether it says something about a place. Without a position, it needs a room and a reading.
    pub fn is_usable(&self) -> bool {
        !self.is_unplaced || self.room.is_some() && !self.scan.is_empty()
    }

    /// The cell that it is in.
    pub fn cell(&self) -> Cell {
        Cell { level: self.level.clone(), room: self.room.clone().filter(|_| self.is_unplaced) }
    }
}

/// A position on a floor of a building, or a room without positions, with the scans taken there.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// Where on the floor.
    pub position: Point,
    /// Which floor.
    pub level: Level,
    /// Indices into the survey's records, rising.
    pub records: Vec<usize>,
}

/// Why two sets of scans cannot be used together.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Mismatch {
    /// Both have numbered columns, but not equally many.
    #[error(
        "{found} columns of readings, but the survey has {expected}\n  Without a header, access points are matched by column, so the widths must be equal."
    )]
    Widths {
        /// Columns in the first.
        expected: usize,
        /// Columns in the second.
        found: usize,
    },
    /// Only one of them names its access points.
    #[error(
        "one file names its access points and the other has no header, so they cannot be matched\n  Give both the same header."
    )]
    Names,
    /// Only one of them is in degrees.
    #[error(
        "one survey is in degrees and the other in plane coordinates\n  Give both in the same coordinates."
    )]
    Frames,
    /// Only one of them has coordinates.
    #[error(
        "one survey has positions, and the other rooms alone\n  Train on each by itself, or remove the positions."
    )]
    Positions,
}

/// Scans at known positions, or in known rooms.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Survey {
    /// What the readings' numbers stand for.
    pub access_points: AccessPoints,
    /// The scans, in the order of the file.
    pub records: Vec<Record>,
    /// What the coordinates mean.
    pub frame: Frame,
}

impl Survey {
    /// Whether its records have positions. Either all of them do, or none.
    pub fn has_positions(&self) -> bool {
        self.records.first().is_none_or(|record| !record.is_unplaced)
    }

    /// Whether each scan has an id of its own.
    pub fn names_each_scan(&self) -> bool {
        let ids = self.records.iter().filter_map(|record| record.scan.tags.id.as_ref());
        ids.collect::<HashSet<_>>().len() == self.records.len()
    }

    /// The position of each record.
    pub fn positions(&self) -> Vec<Point> {
        self.records.iter().map(|r| r.position).collect()
    }

    /// The rectangle around all positions.
    pub fn bounds(&self) -> Option<Bounds> {
        Bounds::of(self.records.iter().map(|r| r.position))
    }

    /// The distinct places, in the order of their first scans.
    pub fn places(&self) -> Vec<Place> {
        let mut numbers = HashMap::new();
        let mut places = Vec::new();
        for (i, record @ Record { position, level, .. }) in self.records.iter().enumerate() {
            let number = *numbers.entry(record.place()).or_insert_with(|| {
                let level = level.clone();
                places.push(Place { position: *position, level, records: Vec::new() });
                places.len() - 1
            });
            places[number].records.push(i);
        }
        places
    }

    /// The distinct floors, building by building and from the lowest up.
    pub fn levels(&self) -> Vec<Level> {
        let distinct: std::collections::HashSet<_> =
            self.records.iter().map(|r| &r.level).collect();
        let mut levels: Vec<Level> = distinct.into_iter().cloned().collect();
        levels.sort_by(Level::order);
        levels
    }

    /// The distinct cells, and the number of each record's. Floors are in the order of [`Self::levels`],
    /// and rooms in that of their first scans.
    pub fn cells(&self) -> (Vec<Cell>, Vec<usize>) {
        let floors = if self.has_positions() { self.levels() } else { Vec::new() };
        let skipped = floors.len();
        let floors = floors.into_iter().map(Cell::from);
        let (cells, mut numbers) = factorise(floors.chain(self.records.iter().map(Record::cell)));
        (cells, numbers.split_off(skipped))
    }

    /// For each access point, at how many places it was heard.
    pub fn places_hearing(&self) -> Vec<usize> {
        let mut counts = vec![0; self.access_points.len()];
        let mut last = vec![usize::MAX; counts.len()];
        for (number, place) in self.places().iter().enumerate() {
            for reading in place.records.iter().flat_map(|&i| self.records[i].scan.readings()) {
                if std::mem::replace(&mut last[reading.ap as usize], number) != number {
                    counts[reading.ap as usize] += 1;
                }
            }
        }
        counts
    }

    /// The access points that are in reach everywhere: those that nearly every scan heard, or, where most are only
    /// missed by chance as fixed receivers are, all of those. There are none if the scans are too few to tell.
    pub fn heard_everywhere(&self) -> Vec<u32> {
        let mut counts = vec![0; self.access_points.len()];
        for reading in self.records.iter().flat_map(|record| record.scan.readings()) {
            counts[reading.ap as usize] += 1;
        }
        let scans = self.records.len();
        let missed_by_one_in = |many: usize| -> Vec<u32> {
            let is_often_heard =
                |&ap: &u32| scans >= ONE_MISS_IN && scans - counts[ap as usize] <= scans / many;
            (0..counts.len() as u32).filter(is_often_heard).collect()
        };
        let mut receivers = missed_by_one_in(ONE_LOSS_IN);
        receivers.retain(|&ap| !self.is_missed_where_weak(ap));
        let heard = counts.iter().filter(|&&count| count > 0).count();
        let mut all = missed_by_one_in(ONE_MISS_IN);
        if 2 * receivers.len() > heard {
            all.extend(receivers);
            all.sort_unstable();
            all.dedup();
        }
        all
    }

    fn is_missed_where_weak(&self, ap: u32) -> bool {
        let dbm = |record: &Record| Some(f64::from(record.scan.reading(ap)?.dbm));
        let after_misses = self.records.windows(2).filter(|pair| dbm(&pair[0]).is_none());
        let after = mean(after_misses.filter_map(|pair| dbm(&pair[1])));
        after
            .zip(mean(self.records.iter().filter_map(dbm)))
            .is_some_and(|(after, usual)| after < usual - FADED_DB)
    }

    /// The decibels by which methods must raise every reading to hear nearly all of them. It is 0
    /// unless the radio reports readings at or below [`FLOOR_DBM`].
    pub fn lift(&self) -> f32 {
        let all = || self.records.iter().flat_map(|record| record.scan.readings());
        let mut weak: Vec<f32> = all().map(|r| r.dbm).filter(|&dbm| dbm <= FLOOR_DBM).collect();
        weak.sort_unstable_by(f32::total_cmp);
        weak.get((WEAKEST_SHARE * all().count() as f64) as usize)
            .map_or(0.0, |dbm| WEAKEST_DBM - dbm)
    }

    /// Raises every scan as [`Scan::lifted`] does.
    pub fn lifted(mut self, db: f32) -> Self {
        self.records.iter_mut().for_each(|record| record.scan = record.scan.lifted(db));
        self
    }

    /// Other records over the same access points and frame.
    pub fn with(&self, records: impl IntoIterator<Item = Record>) -> Self {
        let records = records.into_iter().collect();
        Self { access_points: self.access_points.clone(), records, frame: self.frame }
    }

    /// The records for which `keep` holds, given each one's index.
    pub fn filter(&self, mut keep: impl FnMut(usize, &Record) -> bool) -> Self {
        let kept = self.records.iter().enumerate().filter(|&(i, r)| keep(i, r));
        self.with(kept.map(|(_, r)| r.clone()))
    }

    /// This survey in the frame of `other`, with its spelling of labels and its numbers for access
    /// points. Those that `other` lacks are numbered after its own. If it has no positions, these are dropped.
    pub fn aligned_with(mut self, other: &Self) -> Result<Self, Mismatch> {
        other.access_points.comparable(&self.access_points)?;
        let mut access_points = other.access_points.clone();
        let names = self.access_points.names();
        let numbers: Vec<u32> = names.iter().map(|name| access_points.add(name)).collect();
        // A file does not say that it is in Web Mercator, so plane coordinates are taken as they are.
        let is_local = |frame| matches!(frame, Frame::Local(_));
        let moves = self.frame != other.frame && (is_local(self.frame) || is_local(other.frame));
        let mut spellings: [Spellings; 3] = Default::default();
        let mut respell = |level: &mut Level, room: &mut Label| {
            let labels = [&mut level.building, &mut level.floor, room];
            for (label, spellings) in labels.into_iter().zip(&mut spellings) {
                *label = spellings.first(label.take());
            }
        };
        for record in &other.records {
            respell(&mut record.level.clone(), &mut record.room.clone());
        }
        for record in &mut self.records {
            respell(&mut record.level, &mut record.room);
            record.scan = record.scan.renumber(|ap| Some(numbers[ap as usize]));
            if !other.has_positions() {
                record.position = Point::default();
                record.is_unplaced = true;
            } else if moves && !record.is_unplaced {
                let place = self.frame.to_degrees(record.position);
                let moved = place.and_then(|place| other.frame.project(place));
                record.position = moved.ok_or(Mismatch::Frames)?;
            }
        }
        Ok(Self { access_points, records: self.records, frame: other.frame })
    }

    /// Appends the records of `other`, matching access points by name.
    pub fn extend(&mut self, other: Self) -> Result<(), Mismatch> {
        if self.has_positions() != other.has_positions() {
            return Err(Mismatch::Positions);
        }
        let other = other.aligned_with(self)?;
        self.access_points = other.access_points;
        self.records.extend(other.records);
        Ok(())
    }
}
