//! A scanner that is asked too often answers from its cache, with what it heard somewhere else.

use survey::Survey;

use crate::finding::{Finding, spelled};

const NAMED: usize = 5;

pub(crate) fn find(survey: &Survey) -> Option<Finding> {
    let all = &survey.records;
    let mut records = Vec::new();
    for sequence in survey.sequences() {
        for same in sequence.chunk_by(|&a, &b| all[b].scan.repeats(&all[a].scan)) {
            records.extend(same.iter().filter(|&&i| all[i].place() != all[same[0]].place()));
        }
    }
    records.sort_unstable();
    let mut places: Vec<&survey::Record> = records.iter().map(|&i: &usize| &all[i]).collect();
    places.dedup_by_key(|record| record.place());
    let places =
        places.iter().take(NAMED).map(|r| spelled(r.position, &r.level, survey.frame)).collect();
    (!records.is_empty()).then_some(Finding::Repeats { records, places })
}
