//! Markers, times and walks, against worked examples.

use zoomloc_survey::*;

/// The values that are taken for readings, when each is the only cell of a scan.
fn heard(markers: Markers, values: impl IntoIterator<Item = f32>) -> Vec<f32> {
    let mut builder = ScanBuilder::new(markers);
    for value in values {
        let scan = builder.begin_scan();
        builder.add(scan, Some(0), value).unwrap();
    }
    builder
        .finish()
        .scans
        .iter()
        .flat_map(|scan| scan.readings())
        .map(|reading| reading.dbm)
        .collect()
}

#[test]
fn a_marker_is_one_repeated_value_and_a_spread_of_weak_values_is_readings() {
    let usual = || (0..200).map(|i| -50.0 - (i % 40) as f32);
    let weak = || (0..200).map(|i| -95.0 - (i % 40) as f32);
    let found = |values: Vec<f32>| heard(Markers::default(), values);
    for marker in [100.0, f32::NAN, -105.0, -110.0, -127.0, -150.0, -200.0, -999.0] {
        for count in [1, 30, 5000] {
            assert_eq!(
                found(usual().chain(vec![marker; count]).collect()),
                Vec::from_iter(usual()),
                "{marker}"
            );
        }
        assert_eq!(
            found(weak().chain(vec![marker; 900]).collect()),
            Vec::from_iter(weak().filter(|&dbm| dbm != marker)),
            "{marker}"
        );
    }
    assert_eq!(found(usual().chain([-110.0, -120.0].repeat(300)).collect()).len(), 200);
    assert_eq!(found(weak().collect()).len(), 200);
}

#[test]
fn a_lone_scan_follows_its_model() {
    let weak_radio = Markers { weak_radio: true, inherited: Some(-140.0), ..Markers::default() };
    assert_eq!(heard(weak_radio, [-90.0, -115.0, -115.0, -140.0]), [-90.0, -115.0, -115.0]);
    assert_eq!(heard(weak_radio, [-102.0, -102.0, -120.0]).len(), 3);
    assert_eq!(heard(Markers::default(), [-90.0, -115.0, -115.0]), [-90.0]);
    assert_eq!(ScanBuilder::single(weak_radio, [(0, 61.0)]), Err(NotDbm(61.0)));
}

#[test]
fn a_weak_radio_is_raised_to_where_wi_fi_ends() {
    let survey = Simulation::default().survey(300, 1);
    let weaker = |scan: &Scan| scan.with(scan.readings().iter().map(|r| (r.ap, r.dbm - 35.0)));
    let weak =
        survey.with(survey.records.iter().map(|r| Record { scan: weaker(&r.scan), ..r.clone() }));
    let readings =
        |survey: &Survey| survey.records.iter().map(|r| r.scan.readings().len()).sum::<usize>();
    assert!(survey.lift() == 0.0 && (25.0..35.0).contains(&weak.lift()));
    assert_eq!(readings(&weak.clone().lifted(weak.lift())), readings(&survey));
}

#[test]
fn every_spelling_of_a_moment_is_the_same_time() {
    // `date -u -d '2026-03-14 15:09:26' +%s`
    let moment = 1_773_500_966.0;
    for text in [
        "1773500966",
        "1773500966000",
        "1773500966000000",
        "1773500966,0",
        "1.773500966E9",
        "2026-03-14T15:09:26Z",
        "2026-03-14 15:09:26.000",
        "2026-03-14T16:09:26+01:00",
        "2026-03-14 10:09:26 -0500",
        "2026-03-14 17:09:26+02",
        "2026/03/14 15:09:26 UTC",
        "14.03.2026 15:09:26",
        "14.3.26 15:09:26",
        "14/03/2026 15:09:26",
        "3/14/2026 3:09:26 PM",
        "14-Mar-2026 15:09:26",
        "14 March 2026, 15:09:26",
        "March 14, 2026 3:09:26 pm",
        "Sat, 14 Mar 2026 15:09:26 GMT",
        "20260314T150926",
        "20260314150926",
    ] {
        let time = Time::new(text);
        assert_eq!((time.seconds(), time.text()), (Some(moment), text));
        assert_eq!(time.date().as_deref(), Some("2026-03-14"));
    }
    assert_eq!((Time::new("9:30").seconds(), Time::new("9:30").date()), (Some(34_200.0), None));
    assert_eq!(Time::new("after lunch").seconds(), None);
}

#[test]
fn a_files_dates_are_read_in_one_order() {
    let settled = |texts: [&str; 2]| {
        let mut times = texts.map(Time::new);
        let note = Time::settle(&mut times);
        (times[0].date().unwrap(), note.is_some())
    };
    assert_eq!(settled(["3/4/2026", "3/13/2026"]), ("2026-03-04".into(), false));
    assert_eq!(settled(["3/4/2026", "13/4/2026"]), ("2026-04-03".into(), false));
    assert_eq!(settled(["3/4/2026", "3/5/2026"]), ("2026-03-04".into(), true));
    assert_eq!(settled(["2026-03-04", "2026-03-05"]), ("2026-03-04".into(), false));
    assert!(settled(["2026-03-04", "later"]).1);
}

#[test]
fn device_and_time_reveal_the_walks_that_a_column_would_name() {
    let named = Simulation::default().walks(610, 1);
    let mut unnamed = named.clone();
    unnamed.records.iter_mut().for_each(|record| record.scan.tags.walk = None);
    assert_eq!(named.walks(), (0..610).collect::<Vec<_>>().chunks(20).collect::<Vec<_>>());
    assert_eq!(unnamed.walks(), named.walks());

    let mut stood = Simulation { devices: 1, ..Simulation::default() }.survey(1000, 1);
    for (i, record) in stood.records.iter_mut().enumerate() {
        record.scan.tags.time = Some(Time::new(&(2 * i).to_string()));
    }
    assert!(stood.walks().is_empty() && split::by_walk(&stood, 0.2, 1).is_none());
}

#[test]
fn walks_devices_and_times_are_held_out_whole() {
    let survey = Simulation { devices: 5, ..Simulation::default() }.walks(600, 1);
    let apart = |(train, test): (Survey, Survey), tag: fn(&Tags) -> &Label| {
        assert!(!test.records.is_empty() && train.records.len() + test.records.len() == 600);
        test.records
            .iter()
            .all(|a| train.records.iter().all(|b| tag(&a.scan.tags) != tag(&b.scan.tags)))
    };
    assert!(apart(split::by_walk(&survey, 0.2, 1).unwrap(), |tags| &tags.walk));
    assert!(apart(split::by_device(&survey, 0.2, 1).unwrap(), |tags| &tags.device));
    assert_eq!(split::by_time(&survey, 0.2).unwrap().1.records, survey.records[480..]);
    assert!(split::by_time(&Simulation::default().survey(9, 1), 0.2).is_none());
}

#[test]
fn a_radios_addresses_agree_and_turnover_replaces_whole_radios() {
    let building = Simulation { addresses: 3, ..Simulation::default() };
    let old = building.survey(400, 1);
    let new = Simulation { turnover: 0.25, ..building }.survey(400, 1);
    let agree = |pair: &[Reading]| pair[0].ap / 3 != pair[1].ap / 3 || pair[0].dbm == pair[1].dbm;
    assert!(old.records.iter().all(|record| record.scan.readings().windows(2).all(agree)));
    let heard = new.places_hearing();
    let count = |aps: &[usize]| aps.iter().filter(|&&places| places > 0).count();
    assert_eq!(
        (old.access_points.len(), count(&heard[..108]), count(&heard[108..])),
        (108, 81, 27)
    );
}

#[test]
fn digits_are_dates_only_if_all_of_a_file_are() {
    for (texts, date) in [
        (["20260314", "20260401"], Some("2026-03-14")),
        (["202603141509", "202603141510"], Some("2026-03-14")),
        (["20260314", "20261399"], None),
    ] {
        let mut times = texts.map(Time::new);
        assert_eq!(Time::settle(&mut times), None);
        assert_eq!(times[0].date().as_deref(), date);
    }
}

#[test]
fn a_spreadsheets_count_of_days_is_a_date() {
    let mut times = ["46095.5", "46095.50003472222", "46095.50006944444"].map(Time::new);
    Time::settle(&mut times);
    assert_eq!(times[0].seconds(), Time::new("2026-03-14 12:00").seconds());
    assert!((times[2].seconds().unwrap() - times[0].seconds().unwrap() - 6.0).abs() < 1e-3);
    let mut of_day = ["46095", "46098", "46101"].map(Time::new);
    Time::settle(&mut of_day);
    assert_eq!(of_day[1].seconds(), Some(46098.0));
}
