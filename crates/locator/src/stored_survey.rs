//! The survey as a model keeps it: without devices and times, and packed. `zoom` answers without it, so
//! it is unpacked only for those who ask.

use serde::{Deserialize, Serialize};
use store::Archive;
use survey::{
    AccessPoints, Frame, Label, Level, Numbering, Point, Record, Scan, Survey, Time, group_of,
};

/// One of the surveys that a model was trained on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrainingFile {
    /// How many of the model's scans it gave. They follow those of the file before.
    pub scans: usize,
    /// The day of its middle scan, as `2026-03-01`, if its scans have dates.
    pub date: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    access_points: Vec<String>,
    pub frame: Frame,
    /// Each distinct level and room.
    labels: Vec<(Level, Option<String>)>,
    pub sources: Vec<TrainingFile>,
    /// What the audit left out.
    pub findings: Vec<String>,
    /// The decibels by which readings are raised, if the radio reports any below the floor.
    lift: Option<f32>,
    /// Whether the model also holds the survey as it was before it was healed.
    pub is_healed: bool,
}

pub(crate) struct StoredSurvey {
    pub header: Header,
    pub access_points: AccessPoints,
    /// Each scan's x and y, and its index in the header's labels.
    positions: Vec<f64>,
    labels: Vec<u32>,
    /// The number of each scan's walk, from 1, or else 0. Healing holds walks out as training did.
    walks: Vec<u32>,
    /// The distinct values of dBm.
    values: Vec<f32>,
    /// LEB128 numbers. For each scan, how many readings it has; then for each of those, how far its
    /// access point's number is above the one before, and its index in `values`.
    readings: Vec<u8>,
}

impl StoredSurvey {
    pub fn new(survey: &Survey, findings: Vec<String>) -> Self {
        let (mut labels, mut values, mut readings) =
            (Numbering::default(), Numbering::default(), Vec::new());
        for scan in survey.records.iter().map(|record| &record.scan) {
            write(&mut readings, scan.readings().len() as u32);
            let mut before = 0;
            for reading in scan.readings() {
                write(&mut readings, reading.ap - std::mem::replace(&mut before, reading.ap));
                write(&mut readings, values.number(reading.dbm.to_bits()) as u32);
            }
        }
        let numbers = survey
            .records
            .iter()
            .map(|r| labels.number((&r.level, r.room.as_deref())) as u32)
            .collect();
        let walks = group_of(&survey.walks(), survey.records.len());
        let walks =
            walks.into_iter().map(|walk| walk.map_or(0, |number| number as u32 + 1)).collect();
        let is_weak = |record: &Record| record.scan.readings().iter().any(|r| r.strength() == 0.0);
        let header = Header {
            access_points: survey.access_points.names().to_vec(),
            frame: survey.frame,
            labels: labels
                .all
                .into_iter()
                .map(|(level, room)| (level.clone(), room.map(Into::into)))
                .collect(),
            sources: survey
                .records
                .chunk_by(|a, b| a.scan.tags.file == b.scan.tags.file)
                .map(source)
                .collect(),
            findings,
            lift: survey.records.iter().any(is_weak).then(|| survey.lift()),
            is_healed: false,
        };
        Self {
            header,
            access_points: survey.access_points.clone(),
            positions: survey.records.iter().flat_map(|r| [r.position.x, r.position.y]).collect(),
            labels: numbers,
            walks,
            values: values.all.into_iter().map(f32::from_bits).collect(),
            readings,
        }
    }

    /// Whether it has the same scans and access points as `other`, if not the same readings.
    pub fn is_like(&self, other: &Self) -> bool {
        self.positions == other.positions && self.access_points == other.access_points
    }

    pub fn has_weak_readings(&self) -> bool {
        self.header.lift.is_some()
    }

    pub fn lift(&self) -> f32 {
        self.header.lift.unwrap_or(0.0)
    }

    pub fn has_rooms(&self) -> bool {
        self.header.labels.iter().any(|(_, room)| room.is_some())
    }

    /// Each scan's position, level and room.
    pub fn truths(&self) -> impl Iterator<Item = (Point, Level, Label)> {
        let shared: Vec<(Level, Label)> = self
            .header
            .labels
            .iter()
            .map(|(level, room)| (level.clone(), room.as_deref().map(Into::into)))
            .collect();
        self.positions.as_chunks().0.iter().zip(&self.labels).map(
            move |(&position, &label): (&[f64; 2], _)| {
                let (level, room) = shared[label as usize].clone();
                (position.into(), level, room)
            },
        )
    }

    /// Readings that name no access point or value are passed over, so that opening a model need not
    /// read them all. Only a file that was forged along with its checksum has any.
    pub fn unpack(&self) -> Survey {
        let mut bytes = self.readings.iter().copied();
        let mut numbers = std::iter::from_fn(|| read(&mut bytes));
        let record = |((position, level, room), &walk): (_, &u32)| {
            let (count, mut ap) = (numbers.next().unwrap_or(0), 0_u32);
            let pairs = (0..count).map_while(|_| numbers.next().zip(numbers.next()));
            let readings = pairs.filter_map(|(step, value)| {
                ap = ap.saturating_add(step);
                Some((ap, *self.values.get(value as usize)?))
                    .filter(|_| (ap as usize) < self.access_points.len())
            });
            let mut scan: Scan = readings.collect();
            scan.tags.walk = (walk > 0).then(|| walk.to_string().into());
            Record { scan, position, level, room }
        };
        let records = self.truths().zip(&self.walks).map(record).collect();
        Survey { access_points: self.access_points.clone(), records, frame: self.header.frame }
    }

    /// The name of each of its entries begins with `prefix`.
    pub fn save(&self, archive: &mut Archive, prefix: &str) {
        let name = |part: &str| format!("{prefix}{part}");
        archive.put_json(&name("survey"), &self.header);
        archive.put(&name("scans.positions"), &self.positions);
        archive.put(&name("scans.labels"), &self.labels);
        archive.put(&name("scans.walks"), &self.walks);
        archive.put(&name("scans.values"), &self.values);
        archive.put(&name("scans.readings"), &self.readings);
    }

    pub fn load(archive: &mut Archive, prefix: &str) -> Result<Self, store::Error> {
        let name = |part: &str| format!("{prefix}{part}");
        let header: Header = archive.get_json(&name("survey"))?;
        let stored = Self {
            access_points: header.access_points.iter().collect(),
            positions: archive.get(&name("scans.positions"))?,
            labels: archive.get(&name("scans.labels"))?,
            walks: archive.get(&name("scans.walks"))?,
            values: archive.get(&name("scans.values"))?,
            readings: archive.take(&name("scans.readings"))?,
            header,
        };
        let sound = stored.access_points.len() == stored.header.access_points.len()
            && stored.positions.len() == 2 * stored.labels.len()
            && stored.walks.len() == stored.labels.len()
            && !stored.labels.is_empty()
            && stored.positions.iter().all(|coordinate| coordinate.abs() < 1e13)
            && stored.labels.iter().all(|&label| (label as usize) < stored.header.labels.len())
            && stored.values.iter().all(|&dbm| dbm <= 0.0)
            && stored.lift().is_finite();
        store::Error::unless(sound, "survey").map(|()| stored)
    }
}

fn source(records: &[Record]) -> TrainingFile {
    let mut times: Vec<&Time> = records.iter().filter_map(|r| r.scan.tags.time.as_ref()).collect();
    times.retain(|time| time.seconds().is_some());
    times
        .sort_by(|a, b| a.seconds().partial_cmp(&b.seconds()).unwrap_or(std::cmp::Ordering::Equal));
    TrainingFile {
        scans: records.len(),
        date: times.get(times.len() / 2).and_then(|time| time.date()),
    }
}

fn write(bytes: &mut Vec<u8>, mut number: u32) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn read(bytes: &mut impl Iterator<Item = u8>) -> Option<u32> {
    let mut number = 0;
    for shift in (0..32).step_by(7) {
        let byte = bytes.next()?;
        number |= u32::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            break;
        }
    }
    Some(number)
}
