//! Figures are written whatever they are given, and text stays text.

use survey::{Record, Survey};
use zoomloc_plot::*;

#[test]
fn text_from_a_survey_stays_text() {
    let name = "<script>&$x^2$\u{1}";
    let panel = Panel::new(name, name).titled(name).with(Mark::cdf(name, 0, &[1.0, 2.0]));
    let svg = Figure::new(name, 1, vec![panel]).svg();
    assert_eq!(svg.matches("&lt;script&gt;&amp;$x^2$ ").count(), 5);
    assert!(!svg.contains("<script") && !svg.contains('\u{1}'));
}

#[test]
fn a_survey_without_buildings_is_drawn_in_any_building() {
    let survey = survey::Simulation::default().survey(216, 1);
    let dots = |building| {
        let level = survey::Level { building, ..survey.levels().remove(0) };
        Figure::new("", 1, floor_maps(&survey, &[level], Ink::Faint, &[]))
            .svg()
            .matches("<circle")
            .count()
    };
    assert!(dots(None) >= 72 && dots(survey::label("HQ")) == dots(None));
}

#[test]
fn one_place_and_no_values_still_make_a_picture() {
    let survey = Survey { records: vec![Record::default()], ..Survey::default() };
    let mut panels = floor_maps(&survey, &survey.levels(), Ink::Faint, &[]);
    panels.extend(
        [&[][..], &[0.0]].map(|errors| Panel::new("x", "y").with(Mark::cdf("none", 0, errors))),
    );
    let (figure, folder) = (Figure::new("Little", 2, panels), tempfile::tempdir().unwrap());
    assert!(!figure.svg().contains("NaN"));
    figure.save(&folder.path().join("a.PNG")).unwrap();
    assert!(std::fs::read(folder.path().join("a.PNG")).unwrap().starts_with(b"\x89PNG"));
    assert!(figure.render("a.pdf".as_ref()).unwrap().starts_with(b"%PDF"));
    assert!(figure.save(&folder.path().join("a.gif")).is_err());
}

#[test]
fn a_png_shapes_its_text() {
    let png = |title: &str| {
        Figure::new(title, 1, vec![Panel::new("x", "y")]).render("a.png".as_ref()).unwrap()
    };
    // The same Arabic word as letters, and as their joined forms. DejaVu, which is built in, has both.
    assert!(png("\u{628}\u{64a}\u{62a}") == png("\u{fe91}\u{fef4}\u{fe96}"));
    assert!(png("\u{628}\u{64a}\u{62a}") != png("\u{62a}\u{64a}\u{628}"));
}
