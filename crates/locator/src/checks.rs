//! Surveys and settings that would give a model which only looks sound.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use survey::{Label, Level, Survey};

use crate::{Error, Method, Settings};

/// With fewer places, none can be held out and still leave something to tell apart.
const FEWEST_PLACES: usize = 3;

/// The survey as it can be trained on, and what was left out of it. Fails on a mistake that only the
/// surveyor can put right.
pub(crate) fn audited(survey: Survey) -> Result<(Survey, Vec<String>), Error> {
    check_values(&survey)?;
    check_labels(&survey)?;
    check_places(&survey)?;
    let findings = upkeep::audit(&survey);
    if let Some(fatal) = findings.iter().find(|finding| finding.is_fatal()) {
        return Err(Error::Survey(fatal.to_string()));
    }
    let Some(first) = findings.first() else { return Ok((survey, Vec::new())) };
    let repaired = upkeep::repair(&survey, &findings).into_owned();
    check_places(&repaired)
        .map_err(|error| Error::Survey(format!("{first}. Without that, {error}")))?;
    Ok((repaired, findings.iter().map(ToString::to_string).collect()))
}

/// Names the `settings` of the method that have nothing to work on in this `survey`. Fails if the method
/// itself has not.
pub(crate) fn unused_settings(
    settings: &Settings,
    survey: &Survey,
) -> Result<Option<String>, Error> {
    let changed = settings.changed(settings.method).join("`, `zoom.");
    match settings.method {
        _ if survey.has_positions() => Ok(None),
        Method::Paper | Method::Dqn => Err(Error::Survey(format!(
            "the method `{}` searches coordinates, and the survey has rooms alone\n  Use `zoom` or `knn`.",
            settings.method.name()
        ))),
        Method::Zoom if !changed.is_empty() => Ok(Some(format!(
            "the settings of `zoom` are for positions, and do not apply to a survey of rooms: `zoom.{changed}`"
        ))),
        Method::Zoom | Method::Knn => Ok(None),
    }
}

fn check_values(survey: &Survey) -> Result<(), Error> {
    if let Some(row) = survey.records.iter().position(|record| !record.position.is_finite()) {
        return Err(runtime::Error::from(knn_init::Error::Position(row)).into());
    }
    for reading in survey.records.iter().flat_map(|record| record.scan.readings()) {
        if reading.dbm > 0.0 {
            return Err(runtime::Error::from(survey::NotDbm(reading.dbm)).into());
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
    let usable =
        survey.records.iter().filter(|record| record.is_usable() && !record.scan.is_empty());
    let places = usable.map(|record| record.place()).collect::<HashSet<_>>().len();
    let lack = match survey.has_positions() {
        true if places < FEWEST_PLACES => format!(
            "at {places} place(s), and at least {FEWEST_PLACES} are needed to learn positions and their error\n  Record scans at more positions."
        ),
        false if places < 2 => {
            format!("in {places} room(s), and two are needed\n  Record scans in another.")
        }
        _ => return Ok(()),
    };
    Err(Error::Survey(format!("the survey has readings {lack}")))
}

/// A spreadsheet's merged cells name a floor in their first row alone. The rest would become one
/// floor without a name.
fn check_labels(survey: &Survey) -> Result<(), Error> {
    let unplaced = survey.records.iter().filter(|record| record.is_unplaced);
    check_label("room", unplaced.map(|record| &record.room).collect())?;
    let mut floors: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for Level { building, floor } in survey.records.iter().map(|record| &record.level) {
        floors.entry(building).or_default().push(floor);
    }
    check_label("building", survey.records.iter().map(|record| &record.level.building).collect())?;
    floors.into_values().try_for_each(|floors| check_label("floor", floors))
}

fn check_label(what: &str, labels: Vec<&Label>) -> Result<(), Error> {
    let named: Vec<_> = labels.iter().copied().flatten().collect();
    let all = labels.len();
    let blank = labels.len() - named.len();
    let once_each = named.iter().collect::<BTreeSet<_>>().len() == named.len();
    if !named.is_empty() && once_each && blank > named.len() {
        return Err(Error::Survey(format!(
            "{blank} of {all} scans name no {what}, while the others do\n  Give every scan its {what}. Merged cells fill only their first row."
        )));
    }
    Ok(())
}
