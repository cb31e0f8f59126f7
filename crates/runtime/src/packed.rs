//! The survey as a model keeps it: without devices and times, and packed. `zoom` answers without it, so
//! it is unpacked only for those who ask.

use store::Archive;
use survey::{Cell, Numbering, Point, Record, Scan, Survey, group_of};

use crate::Conventions;
use crate::leb128::{read, write};

/// A survey's scans, in a few bytes for each reading.
pub struct PackedSurvey {
    /// Each distinct level and room.
    rooms: Vec<Cell>,
    /// Each scan's x and y, unless the survey has no positions.
    positions: Vec<f64>,
    /// Each scan's index in `rooms`.
    labels: Vec<u32>,
    /// The number of each scan's walk, from 1, or else 0. Healing holds walks out as training did.
    walks: Vec<u32>,
    /// The distinct values of dBm.
    values: Vec<f32>,
    /// LEB128 numbers. For each scan, how many readings it has; then for each of those, how far its
    /// access point's number is above the one before, and its index in `values`.
    readings: Vec<u8>,
}

impl PackedSurvey {
    /// Packs a `survey`.
    pub fn new(survey: &Survey) -> Self {
        let mut values = Numbering::default();
        let mut readings = Vec::new();
        for Record { scan, .. } in &survey.records {
            write(&mut readings, scan.readings().len() as u32);
            let mut before = 0;
            for reading in scan.readings() {
                write(&mut readings, reading.ap - std::mem::replace(&mut before, reading.ap));
                write(&mut readings, values.number(reading.dbm.to_bits()) as u32);
            }
        }
        let room =
            |record: &Record| Cell { level: record.level.clone(), room: record.room.clone() };
        let (rooms, labels) = survey::factorise(survey.records.iter().map(room));
        let points = survey.records.iter().filter_map(Record::point);
        let walks = group_of(&survey.walks(), survey.records.len());
        Self {
            rooms,
            positions: points.flat_map(|point| [point.x, point.y]).collect(),
            labels: labels.into_iter().map(|label| label as u32).collect(),
            walks: walks.into_iter().map(|walk| walk.map_or(0, |n| n as u32 + 1)).collect(),
            values: values.all.into_iter().map(f32::from_bits).collect(),
            readings,
        }
    }

    /// How many scans it has.
    pub fn scans(&self) -> usize {
        self.labels.len()
    }

    /// The survey again. Readings that name no access point or value are passed over, so that opening a
    /// model need not read them all. Only a file that was forged along with its checksum has any.
    pub fn unpack(&self, Conventions { access_points, frame, .. }: &Conventions) -> Survey {
        let mut bytes = self.readings.iter().copied();
        let mut numbers = std::iter::from_fn(|| read(&mut bytes));
        let mut points = self.positions.as_chunks::<2>().0.iter().copied().map(Point::from);
        let record = |(&label, &walk): (&u32, &u32)| {
            let count = numbers.next().unwrap_or(0);
            let mut ap = 0_u32;
            let pairs = (0..count).map_while(|_| numbers.next().zip(numbers.next()));
            let readings = pairs.filter_map(|(step, value)| {
                ap = ap.saturating_add(step);
                let dbm = *self.values.get(value as usize)?;
                ((ap as usize) < access_points.len()).then_some((ap, dbm))
            });
            let mut scan: Scan = readings.collect();
            scan.tags.walk = (walk > 0).then(|| walk.to_string().into());
            let Cell { level, room } = self.rooms[label as usize].clone();
            let point = points.next();
            let is_unplaced = point.is_none();
            Record { scan, position: point.unwrap_or_default(), level, room, is_unplaced }
        };
        let records = self.labels.iter().zip(&self.walks).map(record).collect();
        Survey { access_points: access_points.clone(), records, frame: *frame }
    }

    /// Stores it in entries that begin with `name`.
    pub fn save(&self, name: &str, archive: &mut Archive) {
        archive.put_json(&format!("{name}.rooms"), &self.rooms);
        archive.put(&format!("{name}.positions"), &self.positions);
        archive.put(&format!("{name}.labels"), &self.labels);
        archive.put(&format!("{name}.walks"), &self.walks);
        archive.put(&format!("{name}.values"), &self.values);
        archive.put(&format!("{name}.readings"), &self.readings);
    }

    /// Takes what [`Self::save`] stored out of the `archive`.
    pub fn load(name: &str, archive: &mut Archive) -> Result<Self, store::Error> {
        let packed = Self {
            rooms: archive.get_json(&format!("{name}.rooms"))?,
            positions: archive.get(&format!("{name}.positions"))?,
            labels: archive.get(&format!("{name}.labels"))?,
            walks: archive.get(&format!("{name}.walks"))?,
            values: archive.get(&format!("{name}.values"))?,
            readings: archive.take(&format!("{name}.readings"))?,
        };
        let scans = packed.labels.len();
        let is_sound = scans > 0
            && [0, 2 * scans].contains(&packed.positions.len())
            && packed.walks.len() == scans
            && packed.positions.iter().all(|coordinate| coordinate.abs() < 1e13)
            && packed.labels.iter().all(|&label| (label as usize) < packed.rooms.len())
            && packed.values.iter().all(|&dbm| dbm <= 0.0);
        store::Error::unless(is_sound, "survey").map(|()| packed)
    }
}
