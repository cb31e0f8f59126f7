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
    let figure = Figure::new("Little", 2, panels);
    let folder = tempfile::tempdir().unwrap();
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

#[test]
fn a_place_is_drawn_on_its_own_pixel_of_a_turned_plan() {
    use resvg::tiny_skia::{ColorU8, Pixmap};
    use zoomloc_plot::survey::{Level, Plan, Point, Record, Survey};

    // White, with a green block in columns 26 to 35 and rows 4 to 13. x runs down it and y to the right.
    let mut picture = Pixmap::new(40, 20).unwrap();
    for (number, pixel) in picture.pixels_mut().iter_mut().enumerate() {
        let other = if (26..36).contains(&(number % 40)) && (4..14).contains(&(number / 40)) {
            0
        } else {
            255
        };
        *pixel = ColorU8::from_rgba(other, 255, other, 255).premultiply();
    }
    let plan = Plan::new(
        Level::default(),
        picture.encode_png().unwrap().into(),
        [0.0, 0.5, 0.5, 0.0, 100.25, 0.25],
    )
    .unwrap();
    let at = |x, y| Record { position: Point::new(x, y), ..Record::default() };
    let survey = Survey { records: vec![at(100.0, 0.0), at(110.0, 20.0)], ..Survey::default() };
    let map = zoomloc_plot::floor_maps(&survey, &[Level::default()], Ink::Faint, &[]).remove(0);
    let figure =
        Figure::new("", 1, vec![map.with(Mark::dots("", Ink::Series(1), 4.0, [(104.5, 15.5)]))])
            .on_plans(&[plan]);
    let drawn = Pixmap::decode_png(&figure.render("a.png".as_ref()).unwrap()).unwrap();
    let middle = |is_it: fn(u8, u8, u8) -> bool| {
        let found =
            (0..).zip(drawn.pixels()).filter(|(_, own)| is_it(own.red(), own.green(), own.blue()));
        Point::mean(found.map(|(number, _)| {
            (Point::new((number % drawn.width()).into(), (number / drawn.width()).into()), 1.0)
        }))
        .unwrap()
    };
    let block = middle(|r, g, b| g == 255 && r < 150 && b < 150);
    let dot = middle(|r, g, b| (r, g, b) == (0xd5, 0x5e, 0));
    assert!(block.distance(dot) < 2.0, "{block:?} {dot:?}");
    let pdf = figure.render("a.pdf".as_ref()).unwrap();
    assert!(String::from_utf8_lossy(&pdf).contains("/Image"));
}
