//! Surveys that would give a model which only looks sound.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use survey::{Label, Level, Survey};
use upkeep::Finding;

use crate::{Error, Method};

/// With fewer places, none can be held out and still leave something to tell apart.
const FEWEST_PLACES: usize = 3;

/// The survey as it can be trained on, and what was left out of it. Fails on a mistake that only the
/// surveyor can put right.
pub fn audited(survey: &Survey) -> Result<(Cow<'_, Survey>, Vec<Finding>), Error> {
    check_values(survey)?;
    check_places(survey)?;
    check_labels(survey)?;
    let findings = upkeep::audit(survey);
    if let Some(fatal) = findings.iter().find(|finding| finding.is_fatal()) {
        return Err(Error::Survey(fatal.to_string()));
    }
    let repaired = upkeep::repair(survey, &findings);
    if let Some(first) = findings.first() {
        check_places(&repaired)
            .map_err(|error| Error::Survey(format!("{first}. Without that, {error}")))?;
    }
    Ok((repaired, findings))
}

/// As [`audited`] for a survey of rooms alone.
pub(crate) fn with_rooms(
    survey: &Survey,
    method: Method,
) -> Result<(Cow<'_, Survey>, Vec<String>), Error> {
    if method == Method::Paper {
        return Err(Error::Survey("the method `paper` searches coordinates, and the survey has rooms alone\n  Use `zoom` or `knn`.".into()));
    }
    check_values(survey)?;
    check_label("room", survey.records.iter().map(|record| &record.room).collect())?;
    let kept = survey.filter(|_, record| record.room.is_some() && !record.scan.is_empty());
    let rooms: BTreeSet<_> = kept
        .records
        .iter()
        .map(|record| (&record.level.building, &record.level.floor, &record.room))
        .collect();
    if rooms.len() < 2 {
        return Err(Error::Survey(format!(
            "the survey has readings in {} room(s), and two are needed\n  Record scans in another.",
            rooms.len()
        )));
    }
    let left = survey.records.len() - kept.records.len();
    let finding = (left > 0)
        .then(|| format!("{left} scan(s) name no room or heard nothing, and are left out"));
    Ok((Cow::Owned(kept), finding.into_iter().collect()))
}

fn check_values(survey: &Survey) -> Result<(), Error> {
    if let Some(row) = survey.records.iter().position(|record| !record.position.is_finite()) {
        return Err(knn_init::Error::Position(row).into());
    }
    for reading in survey.records.iter().flat_map(|record| record.scan.readings()) {
        if reading.dbm > 0.0 {
            return Err(knn_init::Error::NotDbm { ap: reading.ap, value: reading.dbm }.into());
        }
        if reading.ap as usize >= survey.access_points.len() {
            return Err(Error::Survey(format!(
                "access point {} has no name in the survey",
                reading.ap
            )));
        }
    }
    Ok(())
}

fn check_places(survey: &Survey) -> Result<(), Error> {
    let mut places = survey.places();
    places.retain(|place| {
        place.records.iter().any(|&record| !survey.records[record].scan.is_empty())
    });
    if places.len() < FEWEST_PLACES {
        return Err(Error::Survey(format!(
            "the survey has readings at {} place(s), and at least {FEWEST_PLACES} are needed to learn positions and their error\n  Record scans at more positions.",
            places.len()
        )));
    }
    Ok(())
}

/// A spreadsheet's merged cells name a floor in their first row alone. The rest would become one
/// floor without a name.
fn check_labels(survey: &Survey) -> Result<(), Error> {
    let mut floors: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for Level { building, floor } in survey.records.iter().map(|record| &record.level) {
        floors.entry(building).or_default().push(floor);
    }
    check_label("building", survey.records.iter().map(|record| &record.level.building).collect())?;
    floors.into_values().try_for_each(|floors| check_label("floor", floors))
}

fn check_label(what: &str, labels: Vec<&Label>) -> Result<(), Error> {
    let named: Vec<_> = labels.iter().copied().flatten().collect();
    let (all, blank) = (labels.len(), labels.len() - named.len());
    let once_each = named.iter().collect::<BTreeSet<_>>().len() == named.len();
    if !named.is_empty() && once_each && blank > named.len() {
        return Err(Error::Survey(format!(
            "{blank} of {all} scans name no {what}, while the others do\n  Give every scan its {what}. Merged cells fill only their first row."
        )));
    }
    Ok(())
}
