//! The rule that most presence trackers go by, to compare with: a device is in the room of the receiver that hears it best.

use std::collections::BTreeMap;

use runtime::{Fix, Status};
use survey::{Label, Record, Scan, Survey};

use crate::Evaluation;

fn loudest(scan: &Scan) -> Option<u32> {
    scan.readings().iter().max_by(|a, b| a.dbm.total_cmp(&b.dbm)).map(|reading| reading.ap)
}

impl Evaluation {
    /// That rule's answers for the same scans. A receiver stands in the room where, in the `trained` survey, it was most
    /// often the loudest.
    pub fn by_nearest_receiver(&self, trained: &Survey) -> Self {
        let mut counts: BTreeMap<u32, BTreeMap<&Label, (usize, &Record)>> = BTreeMap::new();
        for record in trained.records.iter().filter(|record| record.room.is_some()) {
            if let Some(receiver) = loudest(&record.scan) {
                counts.entry(receiver).or_default().entry(&record.room).or_insert((0, record)).0 +=
                    1;
            }
        }
        let fix = |record: &Record| {
            let (_, usual) =
                counts.get(&loudest(&record.scan)?)?.values().max_by_key(|(count, _)| count)?;
            Some(Fix {
                status: Status::Ok,
                level: usual.level.clone(),
                room: usual.room.clone(),
                ..Fix::default()
            })
        };
        let fixes = self.survey.records.iter().map(|record| fix(record).unwrap_or_default());
        Self::new(self.survey.clone(), fixes.collect(), trained)
    }
}
