//! The least of its survey that a method can answer with.

use survey::{Record, Scan, Survey};

use crate::zoom::{Fingerprint, MappedPlace};
use crate::{Fitted, Runtime};

/// So many scans of a room, or a few more, become one.
const POOLED: usize = 3;

impl Runtime {
    /// Whether its method compares a scan with the survey's single scans, so that no export can do without them.
    pub fn needs_scans(&self) -> bool {
        matches!(self.predictor.fitted, Fitted::Knn(_) | Fitted::Paper(..))
    }

    /// What an export keeps of the `survey` that it was trained on.
    pub fn needed_of(&self, survey: &Survey) -> Survey {
        match &self.predictor.fitted {
            // Answers need nothing. The map's places are for those who draw or describe the model.
            Fitted::Zoom(zoom) => {
                let record = |place: &MappedPlace| Record {
                    position: place.position,
                    level: self.layout().cells()[place.cell].level.clone(),
                    ..Record::default()
                };
                survey.with(zoom.proposer.map.places().iter().map(record))
            }
            Fitted::Rooms(..) => survey.with(self.pooled(survey)),
            Fitted::Knn(_) | Fitted::Paper(..) => {
                let bare = |record: &Record| {
                    let mut record = record.clone();
                    record.scan.tags = Default::default();
                    record
                };
                // In the survey's order they would retrace its walks.
                let mut records: Vec<_> =
                    survey.cells().1.into_iter().zip(&survey.records).collect();
                records.sort_by_key(|&(cell, record)| (cell, record.position.key()));
                survey.with(records.into_iter().map(|(_, record)| bare(record)))
            }
        }
    }

    /// Means of each room's scans. They only tell how familiar a scan is.
    fn pooled(&self, survey: &Survey) -> Vec<Record> {
        let lift = self.conventions.lift.unwrap_or(0.0);
        let mut pooled = Vec::new();
        for room in survey.places() {
            let lifted = |&record: &usize| self.conventions.lifted(&survey.records[record].scan);
            let scans: Vec<Scan> = room.records.iter().map(lifted).collect();
            let count = (scans.len() / POOLED).max(1);
            for group in 0..count {
                let [start, end] = [group, group + 1].map(|cut| cut * scans.len() / count);
                let mean = Fingerprint::of(scans[start..end].iter()).scan();
                let scan = mean.readings().iter().map(|r| (r.ap, r.dbm - lift)).collect();
                pooled.push(Record { scan, ..survey.records[room.records[0]].clone() });
            }
        }
        pooled
    }
}
