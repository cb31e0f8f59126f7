//! Drift and healing, in the simulated building, where the truth about each access point is known.

use std::collections::BTreeSet;

use zoomloc_locator::survey::{Damage, Recording, Simulation, Survey, Time, Truth};
use zoomloc_locator::upkeep::{Drift, Verdict};
use zoomloc_locator::*;

fn building(turnover: f64) -> Simulation {
    Simulation { floors: 2, access_points: 20, turnover, ..Simulation::default() }
}

fn knn(survey: &Survey) -> Model {
    Settings { method: Method::Knn, ..Settings::default() }.fit(survey).unwrap()
}

fn everyday(survey: Survey) -> Recording {
    let mut scans = Recording::from(survey);
    scans.observations.iter_mut().for_each(|own| own.truth = Truth::default());
    scans
}

fn taken_on(day: &str, mut survey: Survey) -> Survey {
    for record in &mut survey.records {
        record.scan.tags.time = Some(Time::new(day));
        record.scan.tags.file = Some(day.into());
    }
    survey
}

fn drift(model: &Model, scans: Survey) -> Drift {
    model.drift(everyday(scans), &|_| {}).unwrap()
}

fn healed(model: &Model, scans: Recording) -> Option<Model> {
    model.heal(scans, &|_| true).unwrap().model
}

fn summary(model: &Model, test: Survey) -> Summary {
    model.evaluate(test, Query::default()).unwrap().summary(|_| true)
}

fn heard(survey: &Survey) -> BTreeSet<String> {
    survey
        .records
        .iter()
        .flat_map(|record| survey.access_points.named(&record.scan))
        .map(|own| own.0.into())
        .collect()
}

#[test]
fn it_names_what_is_gone_new_and_moved() {
    let survey = building(0.0).survey(1440, 1);
    let model = knn(&survey);
    let later = building(0.3).walks(1000, 2);
    let found = drift(&model, later.clone());
    assert_eq!(found.verdict, Verdict::Stale);
    assert_eq!(BTreeSet::from_iter(found.gone), &heard(&survey) - &heard(&later));
    assert_eq!(BTreeSet::from_iter(found.new), &heard(&later) - &heard(&survey));
    assert!(found.moved.is_empty());

    let mut swapped = building(0.0).walks(1000, 2);
    swapped.records.iter_mut().for_each(|own| {
        own.scan = own.scan.renumber(|ap| Some(if ap < 6 { (ap + 1) % 6 } else { ap }))
    });
    let found = drift(&model, swapped);
    assert_eq!(
        (found.verdict, &found.moved[..]),
        (Verdict::Stale, &survey.access_points.names()[..6])
    );
    assert!(found.gone.is_empty() && found.new.is_empty());
}

#[test]
fn another_phone_one_corner_and_a_hotspot_are_no_drift_and_nothing_is_healed() {
    let model = knn(&building(0.0).survey(1440, 1));
    let later = building(0.0).walks(1500, 2);
    let mut deaf = Damage::Offset(-9.0).apply(&later, 0);
    deaf.records.iter_mut().for_each(|own| {
        own.scan = own
            .scan
            .with(own.scan.readings().iter().filter(|r| r.dbm > -82.0).map(|r| (r.ap, r.dbm)))
    });
    let mut carried = later.clone();
    let hotspot = carried.access_points.add("hotspot");
    for (turn, own) in carried.records.iter_mut().enumerate().take(400) {
        let readings = own.scan.readings().iter().map(|r| (r.ap, r.dbm));
        own.scan = own.scan.with(readings.chain([(hotspot, -45.0 - (turn % 7) as f32)]));
    }
    let corner = later.filter(|_, own| own.position.x < 16.0 && own.position.y < 12.0);
    for scans in [deaf, carried, corner] {
        let Drift { verdict, gone, new, moved, .. } = drift(&model, scans.clone());
        assert_eq!((verdict, [gone, new, moved].concat()), (Verdict::Sound, vec![]));
        assert!(healed(&model, everyday(scans)).is_none());
    }
    let elsewhere = Simulation { layout: 9, ..building(0.0) }.walks(1000, 2);
    for (scans, verdict) in [
        (building(0.4).walks(30, 2), Verdict::TooFew),
        (elsewhere, Verdict::Elsewhere),
        (building(1.0).walks(500, 2), Verdict::Elsewhere),
    ] {
        assert_eq!(drift(&model, scans.clone()).verdict, verdict);
        assert!(healed(&model, everyday(scans)).is_none());
    }
}

#[test]
fn healing_wins_back_most_of_what_was_lost_and_keeps_the_survey_but_no_whereabouts() {
    let survey = building(0.0).survey(1440, 1);
    let today = building(0.4);
    let stale = knn(&survey);
    let scans = everyday(today.walks(2000, 2));
    let bytes = healed(&stale, scans.clone()).unwrap().to_bytes().unwrap();
    let model = Model::from_bytes(&bytes).unwrap();
    let test = today.walks(1500, 3);
    let [before, after, best] =
        [&stale, &model, &knn(&today.survey(1440, 1))].map(|model| summary(model, test.clone()));
    // Its radius is calibrated on real scans, as that of a new survey is.
    let [loose, usual] = [&after, &best].map(|all| all.mean_radius.unwrap() / all.mean.unwrap());
    assert!(
        after.coverage >= Some(0.85) && loose < 1.1 * usual,
        "{loose} {usual} {:?}",
        best.coverage
    );
    let [before, error, best] = [&before, &after, &best].map(|own| own.mean.unwrap());
    assert!(error - best < 0.5 * (before - best), "{before} {error} {best}");
    assert_eq!(model.original().records, stale.survey().records);
    assert_eq!(drift(&model, test).verdict, Verdict::Sound);
    let text = String::from_utf8_lossy(&bytes);
    assert!(!text.contains("phone-") && !text.contains("2026-") && !text.contains("17672"));

    // What was only switched off comes back as it was surveyed.
    let back = healed(&model, everyday(building(0.0).walks(2000, 4))).unwrap();
    assert_eq!(back.survey().records, stale.survey().records);
}

#[test]
fn two_years_of_turnover_do_not_carry_it_off() {
    let first = building(0.0).survey(1440, 1);
    let mut model = knn(&first);
    let mut times = 0;
    for month in 1..=24 {
        let today = building(0.035 * f64::from(month));
        if let Some(next) = healed(&model, everyday(today.walks(1500, month as u64 + 10))) {
            (model, times) = (next, times + 1);
        }
        if month % 6 == 0 {
            let [own, best, stale] = [&model, &knn(&today.survey(1440, 1)), &knn(&first)]
                .map(|model| summary(model, today.walks(1000, 3)).mean.unwrap());
            println!(
                "month {month}: healed {times} time(s), {own:.2}; a new survey {best:.2}; stale {stale:.2}"
            );
            assert!(own < 1.5 * best, "month {month}: {own} {best} {stale}");
        }
    }
    assert!(times >= 3 && model.original().records == knn(&first).survey().records);
}

#[test]
fn scans_with_positions_are_used_as_such_and_a_newer_survey_is_preferred() {
    let old = building(0.0).survey(1440, 1);
    let today = building(0.4);
    let new = today.survey(720, 2);
    let test = today.walks(1500, 3);
    let error = |model: &Model| summary(model, test.clone()).mean.unwrap();
    let stale = knn(&old);
    let alone = error(&knn(&new));
    let model = healed(&stale, new.clone().into()).unwrap();
    assert!(error(&model) < 1.05 * alone && model.original().records.len() == 1440 + 720);

    let mut both = taken_on("2026-01-01", old);
    both.extend(taken_on("2026-07-01", new)).unwrap();
    let model = knn(&both);
    assert!(error(&model) < 1.05 * alone && model.is_healed(), "{} {alone}", error(&model));
}

#[test]
fn a_new_survey_of_one_end_does_no_harm() {
    let old = building(0.0).survey(1440, 1);
    let today = building(0.4);
    let error = |model: &Model| summary(model, today.walks(1500, 3)).mean.unwrap();
    let stale = knn(&old);
    for scans in [200, 720] {
        let mut both = taken_on("2026-01-01", old.clone());
        let end = today.survey(scans, 2).filter(|_, own| own.position.x < 8.0);
        assert!(
            healed(&stale, end.clone().into())
                .is_none_or(|model| error(&model) < 1.03 * error(&stale))
        );
        both.extend(taken_on("2026-07-01", end)).unwrap();
        assert!(
            error(&knn(&both)) < 1.03 * error(&stale),
            "{scans}: {} {}",
            error(&knn(&both)),
            error(&stale)
        );
    }
}
