//! What healing has guessed lies in a model alone. It is carried over when the survey is trained on again.

use std::collections::HashMap;

use survey::{Record, Survey};

use crate::Healed;
use crate::matching::{ByLabel, Spot};

/// The `newer` survey with the guesses of an `earlier` one for the scans that both have. A real scan supersedes a
/// guess, so there are none where the newer has added scans. `None` if that leaves none at all.
pub fn with_guesses(mut newer: Healed, earlier: &Healed) -> Option<Healed> {
    let heard = earlier.original.records.iter().map(|record| identity(&earlier.original, record));
    let guesses: HashMap<_, &Record> = heard.zip(&earlier.survey.records).collect();
    let records = &newer.original.records;
    let guess_of: Vec<Option<&Record>> = records
        .iter()
        .map(|record| guesses.get(&identity(&newer.original, record)).copied())
        .collect();

    let added =
        records.iter().map(Spot::of).enumerate().filter(|&(number, _)| guess_of[number].is_none());
    let resurveyed = ByLabel::new(added);
    let reach = ByLabel::of(&earlier.survey).reach(&earlier.survey) / 2.0;
    let mut has_any = false;
    let Survey { records, access_points, .. } = &mut newer.survey;
    for (record, guess) in records.iter_mut().zip(guess_of) {
        if let Some(guess) =
            guess.filter(|guess| resurveyed.nearest(Spot::of(guess), reach).is_empty())
        {
            let named = earlier.survey.access_points.named(&guess.scan);
            record.scan = record.scan.with(named.map(|(name, dbm)| (access_points.add(name), dbm)));
            has_any = true;
        }
    }
    newer.original.access_points = access_points.clone();
    has_any.then_some(newer)
}

/// Equal for the same scan in two surveys, however they number their access points.
fn identity(survey: &Survey, record: &Record) -> ([u64; 2], survey::Cell, Vec<(String, u32)>) {
    let named = survey.access_points.named(&record.scan);
    let mut readings: Vec<_> = named.map(|(name, dbm)| (name.to_owned(), dbm.to_bits())).collect();
    readings.sort_unstable();
    (record.position.key(), record.cell(), readings)
}
