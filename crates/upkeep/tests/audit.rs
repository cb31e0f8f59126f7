//! Surveyors' mistakes, planted in the simulated building.

use zoomloc_upkeep::survey::{Point, Record, Simulation, Survey, label};
use zoomloc_upkeep::*;

fn building(layout: u64) -> Simulation {
    Simulation { floors: 2, addresses: 2, layout, ..Simulation::grown(3.0) }
}

fn in_file(mut survey: Survey, name: &str) -> Survey {
    survey.records.iter_mut().for_each(|record| record.scan.tags.file = label(name));
    survey
}

fn joined(first: Survey, second: Survey) -> Survey {
    let mut both = in_file(first, "first");
    both.extend(in_file(second, "second")).unwrap();
    both
}

#[test]
fn sound_surveys_have_no_findings_however_they_are_filed() {
    for layout in 0..4 {
        let stood = building(layout).survey(800, 1);
        let walked = building(layout).walks(1200, 1);
        let cut = |survey: &Survey, side: fn(&Record) -> Option<bool>| {
            joined(
                survey.filter(|_, r| side(r) == Some(true)),
                survey.filter(|_, r| side(r) == Some(false)),
            )
        };
        let mut by_walk = walked.clone();
        by_walk.records.iter_mut().for_each(|r| r.scan.tags.file = r.scan.tags.walk.clone());
        let later = Simulation { turnover: 0.3, ..building(layout) }.survey(800, 2);
        for (what, survey) in [
            ("two wings", cut(&stood, |r| Some(r.position.x < 40.0))),
            (
                "two corridors",
                cut(&stood, |r| {
                    (!(8.0..24.0).contains(&r.position.y)).then_some(r.position.y < 8.0)
                }),
            ),
            ("two years", joined(stood.clone(), later)),
            ("stood and walked", joined(stood.clone(), walked.clone())),
            ("a file for each walk", by_walk),
            ("stood", stood),
            ("walked", walked),
        ] {
            assert_eq!(audit(&survey), [], "{what}, layout {layout}");
        }
    }
}

#[test]
fn files_in_different_frames_are_named_with_what_would_align_them() {
    type Transform = fn(Point) -> Point;
    let frames: [(Transform, &str); 5] = [
        (|p| Point::new(p.x + 25.0, p.y), "offset of -2"),
        (|p| Point::new(p.x - 5000.0, p.y + 300.0), "offset of"),
        (|p| Point::new(p.x / 0.3048, p.y / 0.3048), "scaled by 0.3"),
        (|p| Point::new(100.0 * p.x, 100.0 * p.y), "scaled by 0.0"),
        (|p| Point::new(p.y, p.x), "swapped"),
    ];
    for (frame, words) in frames {
        let later = Simulation { turnover: 0.2, ..building(1) };
        for mut second in [later.survey(800, 2), later.walks(800, 2)] {
            second.records.iter_mut().for_each(|record| record.position = frame(record.position));
            let findings = audit(&joined(building(1).survey(800, 1), second));
            let [finding @ Finding::Misaligned { files, transform }] = &findings[..] else {
                panic!("{words}: {findings:?}")
            };
            assert!(
                finding.is_fatal()
                    && *files == ["second", "first"]
                    && finding.to_string().contains(words),
                "{finding}"
            );
            let middle = Point::new(40.0, 20.0);
            assert!(transform.apply(frame(middle)).distance(middle) < 2.0, "{finding}");
        }
    }
}

#[test]
fn a_mistyped_place_is_left_out_inside_the_site_and_refused_outside_it() {
    let survey = building(2).survey(800, 1);
    for (places, x, is_fatal) in
        [(1, 75.0, false), (3, 75.0, false), (1, -400.0, true), (3, 9e6, true)]
    {
        let mut typo = survey.clone();
        typo.records[..2 * places].iter_mut().for_each(|record| record.position.x += x - 2.0);
        let findings = audit(&typo);
        assert_eq!(findings.len(), places, "{x}: {findings:?}");
        assert!(findings.iter().all(|finding| finding.is_fatal() == is_fatal));
        assert_eq!(repair(&typo, &findings).records, survey.records[2 * places..]);
    }
}

#[test]
fn a_hotspot_that_went_along_is_no_landmark() {
    for survey in [building(3).survey(800, 1), building(3).walks(800, 1)] {
        let mut carried = survey.clone();
        let hotspot = carried.access_points.add("my phone");
        for (i, record) in
            carried.records.iter_mut().enumerate().filter(|(_, r)| r.level.floor == label("1"))
        {
            let own = record.scan.readings().iter().map(|r| (r.ap, r.dbm));
            record.scan = record
                .scan
                .with(own.chain([(hotspot, -38.0 - (survey::mix(i as u64) % 12) as f32)]));
        }
        let findings = audit(&carried);
        assert!(
            findings.len() == 1 && findings[0].to_string().starts_with("my phone"),
            "{findings:?}"
        );
        assert_eq!(repair(&carried, &findings).records, survey.records);
    }
}

#[test]
fn a_cached_scan_is_left_out_where_it_was_not_heard_whatever_the_order_of_the_rows() {
    let survey = Simulation { devices: 1, ..building(0) }.walks(200, 1);
    let mut cached = survey.clone();
    for i in [5, 6, 90] {
        let earlier = cached.records[i - 1].scan.clone();
        cached.records[i].scan =
            cached.records[i].scan.with(earlier.readings().iter().map(|r| (r.ap, r.dbm)));
    }
    cached.records.reverse();
    let mut repaired = repair(&cached, &audit(&cached)).into_owned();
    repaired.records.reverse();
    assert_eq!(repaired, survey.filter(|i, _| ![5, 6, 90].contains(&i)));
}

#[test]
fn an_open_hall_may_be_surveyed_unevenly_and_in_lanes() {
    for layout in 0..4 {
        let hall = Simulation { floors: 1, spacing: 1.0, layout, ..Simulation::default() };
        let all = hall.survey(48 * 24 * 3, 1);
        let cell = |r: &Record| (r.position.x as u32, r.position.y as u32);
        let uneven = all.filter(|_, r| {
            let (x, y) = cell(r);
            (20..30).contains(&x) && (7..17).contains(&y) || x % 10 == 2 && y % 10 == 2
        });
        assert_eq!(audit(&uneven), [], "layout {layout}");
        let [south, north] = [8, 14].map(|lane| all.filter(|_, r| cell(r).1 == lane));
        assert_eq!(audit(&joined(south, north)), [], "layout {layout}");
    }
}

#[test]
fn nine_in_ten_walks_that_were_logged_elsewhere_are_left_out_and_no_others() {
    let (mut planted, mut found) = (0, 0);
    for layout in 0..3 {
        let mut survey = building(layout).walks(2400, 1);
        let mut scans_of_moved = std::collections::HashMap::new();
        for walk in survey.walks().iter().step_by(7) {
            walk.iter().for_each(|&record| survey.records[record].position.x += 15.0);
            let name = survey.records[walk[0]].scan.tags.walk.as_deref().unwrap();
            scans_of_moved.insert(name.to_string(), walk.len());
        }
        let findings = audit(&survey);
        let [Finding::Shifted { walks: named, left_out: Some(_) }] = &findings[..] else {
            panic!("layout {layout}: {findings:?}")
        };
        for (name, shift) in named {
            assert!(scans_of_moved.contains_key(name) && (shift - 15.0).abs() < 3.0, "{named:?}");
        }
        let left_out: usize = named.iter().map(|(name, _)| scans_of_moved[name]).sum();
        assert_eq!(repair(&survey, &findings).records.len(), survey.records.len() - left_out);
        planted += scans_of_moved.len();
        found += named.len();
    }
    assert!(10 * found >= 9 * planted, "{found} of {planted}");
}
