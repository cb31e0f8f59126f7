//! Joining, healing and tracking, in the cases where each could do harm.

use zoomloc_locator::survey::{
    Point, Record, Recording, Simulation, Survey, Time, Truth, label, mix,
};
use zoomloc_locator::upkeep::Verdict;
use zoomloc_locator::*;

fn knn(survey: &Survey) -> Result<Model, Error> {
    Settings { method: Method::Knn, ..Settings::default() }.fit(survey)
}

fn changed(mut survey: Survey, change: impl Fn(usize, &mut Record)) -> Survey {
    survey.records.iter_mut().enumerate().for_each(|(number, record)| change(number, record));
    survey
}

/// As a file of that `name`, taken on a `day` or without times.
fn file(survey: Survey, name: &str, day: Option<usize>) -> Survey {
    changed(survey, |number, record| {
        record.scan.tags.file = label(name);
        record.scan.tags.time =
            day.map(|day| Time::new(&(1_800_000_000 + 86_400 * day + 20 * number).to_string()));
    })
}

fn joined(mut first: Survey, second: Survey) -> Survey {
    first.extend(second).unwrap();
    first
}

fn everyday(survey: Survey) -> Recording {
    let mut scans = Recording::from(survey);
    scans.observations.iter_mut().for_each(|scan| scan.truth = Truth::default());
    scans
}

/// One floor's four quarters as rooms without positions.
fn rooms(survey: Survey) -> Survey {
    let middle = survey.bounds().unwrap().window(0.0).centre;
    changed(survey, |_, record| {
        record.room =
            label(&format!("{} {}", record.position.x < middle.x, record.position.y < middle.y));
        record.position = Point::default();
        record.is_unplaced = true;
    })
}

fn summary(model: &Model, test: &Survey, tracking: Tracking) -> Summary {
    model.evaluate_along(test.clone(), tracking, Query::default()).unwrap().summary(|_| true)
}

fn error(model: &Model, test: &Survey) -> f64 {
    summary(model, test, Tracking::Off).mean.unwrap()
}

fn floor() -> Simulation {
    Simulation { floors: 1, access_points: 24, ..Simulation::default() }
}

#[test]
fn a_room_that_is_surveyed_later_is_new_ground_and_no_change() {
    let all = rooms(floor().survey(720, 1));
    let is_first = |record: &Record| record.room == all.records[0].room;
    let first = file(all.filter(|_, record| is_first(record)), "first", Some(0));
    let both = joined(first, file(all.filter(|_, record| !is_first(record)), "others", Some(2)));
    let model = knn(&both).unwrap();
    assert!(!model.is_healed());
    assert!(summary(&model, &rooms(floor().survey(300, 2)), Tracking::Off).unfamiliar < 6);
}

#[test]
fn a_survey_without_times_is_neither_newer_nor_older() {
    let old = || floor().survey(720, 1);
    let new = || file(Simulation { turnover: 0.4, ..floor() }.survey(720, 2), "new", Some(100));
    assert!(!knn(&joined(new(), file(old(), "old", None))).unwrap().is_healed());
    assert!(knn(&joined(new(), file(old(), "old", Some(0)))).unwrap().is_healed());
}

#[test]
fn a_phone_without_one_band_takes_nothing_from_the_others() {
    let first = file(floor().survey(720, 1), "first", Some(0));
    let deaf = changed(floor().survey(720, 2), |_, record| {
        record.scan = record.scan.renumber(|ap| (ap % 2 == 0).then_some(ap));
    });
    let both = knn(&joined(first.clone(), file(deaf, "deaf", Some(9)))).unwrap();
    let test = floor().walks(1000, 3);
    assert!(error(&both, &test) < 1.05 * error(&knn(&first).unwrap(), &test));
}

#[test]
fn a_file_whose_positions_are_wrong_in_no_simple_way_is_refused_by_name() {
    let second = file(floor().survey(360, 2), "second", None);
    let places = second.places();
    let muddled = changed(second.clone(), |_, record| {
        let number = places.iter().position(|place| place.position == record.position).unwrap();
        record.position = places[(7 * number + 11) % places.len()].position;
    });
    let first = file(floor().survey(720, 1), "first", None);
    assert!(knn(&joined(first.clone(), second)).is_ok());
    let refusal = knn(&joined(first, muddled)).err().unwrap().to_string();
    assert!(refusal.starts_with("second does not fit"), "{refusal}");
}

#[test]
fn scans_from_a_floor_or_a_wing_that_was_not_surveyed_show_no_drift() {
    let building = Simulation { floors: 2, access_points: 20, ..Simulation::default() };
    let parts: [fn(&Record) -> bool; 2] =
        [|record| record.level.floor == label("0"), |record| record.position.x < 20.0];
    for is_surveyed in parts {
        let model = knn(&building.survey(1440, 1).filter(|_, record| is_surveyed(record))).unwrap();
        let scans = everyday(building.walks(2000, 2).filter(|_, record| !is_surveyed(record)));
        let healing = model.heal(scans, &|_| true).unwrap();
        assert!(healing.drift.verdict != Verdict::Stale && healing.model.is_none());
    }
}

#[test]
fn a_dead_receiver_is_named_and_done_without() {
    let flat = Simulation { width: 16.0, height: 12.0, spacing: 2.0, access_points: 5, ..floor() };
    let survey = flat.survey(960, 1);
    let dead = survey.heard_everywhere()[0];
    let without = |survey| {
        changed(survey, |_, record| {
            record.scan = record.scan.renumber(|ap| (ap != dead).then_some(ap))
        })
    };
    let model = knn(&survey).unwrap();
    let later = without(flat.walks(600, 2));
    assert!(error(&model, &later) < 1.15 * error(&knn(&without(survey.clone())).unwrap(), &later));
    assert!(summary(&model, &later, Tracking::Off).unfamiliar < 6);
    let drift = model.drift(everyday(later), &|_| {}).unwrap();
    assert_eq!(
        (drift.verdict, &drift.gone[..]),
        (Verdict::Stale, &survey.access_points.names()[dead as usize..][..1])
    );
    assert_eq!(model.drift(everyday(flat.walks(600, 2)), &|_| {}).unwrap().verdict, Verdict::Sound);
}

#[test]
fn rotating_addresses_count_for_nothing_and_hashed_ones_are_kept() {
    let fixed = file(rooms(floor().survey(144, 1)), "survey", Some(0));
    let with_passing = |first_byte: fn(u64) -> u64| {
        let mut survey = fixed.clone();
        for passing in 0..60 {
            let ap = survey
                .access_points
                .add(&format!("{:02x}:11:22:33:44:{passing:02x}", first_byte(mix(passing))));
            for record in survey.records.iter_mut().skip(2 * passing as usize).take(25) {
                let readings =
                    record.scan.readings().iter().map(|reading| (reading.ap, reading.dbm));
                record.scan = record.scan.with(readings.chain([(ap, -60.0)]));
            }
        }
        let model = knn(&survey).unwrap();
        model.survey().places_hearing()[fixed.access_points.len()..]
            .iter()
            .filter(|&&places| places > 0)
            .count()
    };
    assert_eq!(with_passing(|random| 0x40 | random & 0x3f), 0);
    assert_eq!(with_passing(|random| random & 0xff), 60);
}

#[test]
fn a_track_of_scans_that_are_no_path_gives_way_to_single_answers() {
    let model = knn(&floor().walks(2400, 1)).unwrap();
    let walks = floor().walks(1200, 2);
    let retimed = |to: &dyn Fn(usize, f64) -> f64| {
        changed(walks.clone(), |number, record| {
            let seconds = to(number, record.scan.seconds().unwrap());
            record.scan.tags =
                survey::Tags { time: Some(Time::new(&seconds.to_string())), ..Default::default() };
        })
    };
    let start = walks.records[0].scan.seconds().unwrap();
    let cases = [
        ("shuffled", retimed(&|number, _| start + (mix(number as u64) % 2400) as f64)),
        ("two devices", retimed(&|number, _| start + (number % 600 * 2 + number / 600) as f64)),
        (
            "two devices in runs",
            retimed(&|number, _| {
                start + (number % 600 / 4 * 8 + number % 4 + number / 600 * 4) as f64
            }),
        ),
        ("set back", retimed(&|number, seconds| seconds - 20.0 * (number / 40) as f64)),
        ("stamped on arrival", retimed(&|number, _| start + 0.002 * number as f64)),
        ("whole minutes", retimed(&|_, seconds| (seconds / 60.0).floor() * 60.0)),
    ];
    let single = error(&model, &walks);
    for (name, scans) in cases {
        for tracking in [Tracking::Track, Tracking::Smooth] {
            let Summary { mean, coverage, .. } = summary(&model, &scans, tracking);
            assert!(
                mean < Some(1.1 * single) && coverage >= Some(0.85),
                "{name}, {tracking:?}: {mean:?} for {single}, {coverage:?}"
            );
        }
    }
}

#[test]
fn a_file_that_mixes_up_floors_or_rooms_is_refused_by_name() {
    let two_floors = Simulation { floors: 2, ..floor() };
    let floors = [1, 2].map(|seed| two_floors.survey(720, seed));
    for [first, second] in [floors, [1, 2].map(|seed| rooms(floor().survey(360, seed)))] {
        let (cells, cell_of) = second.cells();
        let mixed_up = changed(second.clone(), |number, record| {
            let other = cells[cells.len() - 1 - cell_of[number]].clone();
            record.level = other.level;
            record.room = other.room;
        });
        let with =
            |second| knn(&joined(file(first.clone(), "first", None), file(second, "second", None)));
        assert!(with(second).is_ok());
        let refusal = with(mixed_up).err().unwrap().to_string();
        assert!(refusal.starts_with("second does not fit"), "{refusal}");
    }
}

#[test]
fn a_receiver_that_loses_packets_is_in_reach_everywhere_and_one_that_fades_away_is_not() {
    let flat = Simulation { width: 16.0, height: 12.0, spacing: 2.0, access_points: 5, ..floor() };
    let survey = flat.survey(960, 1);
    let weak =
        survey::quantile(survey.records.iter().map(|r| r.scan.strength(0).into()), 0.15).unwrap();
    let lossy = changed(survey, |number, record| {
        let is_faint = f64::from(record.scan.strength(0)) < weak;
        let is_lost = |ap: u32| {
            if ap == 0 {
                is_faint
            } else {
                mix(5 * number as u64 + u64::from(ap)).is_multiple_of(8)
            }
        };
        record.scan = record.scan.renumber(|ap| (!is_lost(ap)).then_some(ap));
    });
    assert_eq!(lossy.heard_everywhere(), [1, 2, 3, 4]);
}
