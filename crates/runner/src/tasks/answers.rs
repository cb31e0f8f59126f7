//! A method's answers to the test scans.

use survey::{Point, Reading, Scan, Score, Survey};

use crate::Error;

/// Tells whether a scan heard an access point of `train`. The others are left out for every method
/// alike, since KNN has no answer to them.
pub(crate) fn answerable(train: &Survey) -> impl Fn(&Scan) -> bool {
    let heard = train.places_hearing();
    move |scan| {
        let known = |reading: &Reading| heard.get(reading.ap as usize) > Some(&0);
        scan.readings().iter().any(known)
    }
}

pub(crate) fn estimates(
    train: &Survey,
    test: &Survey,
    locate: impl Fn(&Scan) -> Result<Option<Point>, Error>,
) -> Result<Vec<Option<Point>>, Error> {
    let is_answerable = answerable(train);
    let scans = test.records.iter().map(|record| &record.scan);
    scans.map(|scan| if is_answerable(scan) { locate(scan) } else { Ok(None) }).collect()
}

pub(crate) fn score(
    train: &Survey,
    test: &Survey,
    locate: impl Fn(&Scan) -> Result<Option<Point>, Error>,
) -> Result<Score, Error> {
    Ok(Score::of(estimates(train, test, locate)?.into_iter().zip(test.positions())))
}
