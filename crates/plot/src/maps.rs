//! Panels that show a survey from above.

use belief::Belief;
use survey::{Bounds, Label, Level, Place, Point, Survey};

use crate::heat::heat_map;
use crate::{Ink, Mark, Panel};

/// The rectangle around `points`, with a margin.
fn view(points: impl IntoIterator<Item = Point>) -> Bounds {
    let bounds =
        Bounds::of(points).unwrap_or(Bounds { min: Point::default(), max: Point::default() });
    let side = bounds.width().max(bounds.height());
    let margin = if side > 0.0 { 0.05 * side } else { 1.0 };
    Bounds {
        min: Point::new(bounds.min.x - margin, bounds.min.y - margin),
        max: Point::new(bounds.max.x + margin, bounds.max.y + margin),
    }
}

/// A survey that names no floors, or no buildings, lies on whichever is drawn.
fn as_surveyed(places: &[Place], level: &Level) -> Level {
    let keep = |label: fn(&Level) -> &Label| {
        label(level).clone().filter(|_| places.iter().any(|place| label(&place.level).is_some()))
    };
    Level { building: keep(|level| &level.building), floor: keep(|level| &level.floor) }
}

fn surveyed(places: &[Place], level: &Level, ink: Ink) -> Mark {
    let here: Vec<Point> =
        places.iter().filter(|place| place.level == *level).map(|place| place.position).collect();
    Mark::dots("surveyed place", ink, if here.len() > 300 { 1.3 } else { 2.2 }, here)
}

/// A panel for each of `levels`, with its surveyed places in `ink`. The floors of a building share
/// one view, which also takes in `also`.
pub fn floor_maps(
    survey: &Survey,
    levels: &[Level],
    ink: Ink,
    also: &[(Level, Point)],
) -> Vec<Panel> {
    let places = survey.places();
    let panel = |level: &Level| {
        let shown = as_surveyed(&places, level);
        let all = places
            .iter()
            .map(|place| (&place.level, place.position))
            .chain(also.iter().map(|(level, point)| (level, *point)));
        let building = all
            .filter(|(other, _)| [&level.building, &shown.building].contains(&&other.building))
            .map(|(_, point)| point);
        let title = if *level == Level::default() { String::new() } else { level.to_string() };
        Panel::map(view(building), survey.frame.unit())
            .of(level)
            .titled(title)
            .with(surveyed(&places, &shown, ink))
    };
    levels.iter().map(panel).collect()
}

/// Dots at true positions, darker where the error is larger. `steps` are the four errors at which
/// the colour changes.
pub fn error_map(errors: &[(Point, f64)], steps: [f64; 4]) -> impl Iterator<Item = Mark> {
    ramp_map(errors, steps, "error", |error| format!("{error:.1}"))
}

/// The same for any `quantity`, whose values are `shown` so in the legend.
pub fn ramp_map(
    values: &[(Point, f64)],
    steps: [f64; 4],
    quantity: &str,
    shown: fn(f64) -> String,
) -> impl Iterator<Item = Mark> {
    (0..=steps.len()).map(move |step| {
        let name = match step {
            0 => format!("{quantity} under {}", shown(steps[0])),
            4 => format!("over {}", shown(steps[3])),
            _ => format!("{} to {}", shown(steps[step - 1]), shown(steps[step])),
        };
        let here = values
            .iter()
            .filter(|(_, value)| steps.partition_point(|limit| limit <= value) == step);
        Mark::dots(&name, Ink::Ramp(step), 3.2, here.map(|(point, _)| *point))
    })
}

/// The `answers` along one walk, and the `truths` if there are any, over the places of a floor.
pub fn trail_map(survey: &Survey, level: &Level, answers: &[Point], truths: &[Point]) -> Panel {
    let view = view(answers.iter().chain(truths).copied());
    let mut places = survey.places();
    // A walk along a corridor would make a sliver of the panel.
    let view = view.window(0.0).bounds();
    places.retain(|place| view.distance(place.position) == 0.0);
    let trail = |(name, ink, points): (&str, Ink, &[Point])| {
        [
            Mark::line(name, ink, points.iter().copied()),
            Mark::dots("", ink, 4.0, points.first().copied()),
        ]
    };
    let trails =
        [("truth", Ink::Black, truths), ("answers, from the dot", Ink::Series(1), answers)];
    Panel::map(view, survey.frame.unit())
        .of(level)
        .with(surveyed(&places, level, Ink::Faint))
        .with_all(trails.into_iter().filter(|trail| !trail.2.is_empty()).flat_map(trail))
}

/// The windows of one search, closing in over the places of a floor and over the `belief` that they
/// were read from.
pub fn search_map(
    survey: &Survey,
    level: &Level,
    path: &[Bounds],
    belief: Option<&Belief>,
    truth: Option<Point>,
) -> Panel {
    let corners = path.iter().flat_map(|window| [window.min, window.max]);
    let view = view(corners.chain(truth));
    let mut places = survey.places();
    places.retain(|place| view.distance(place.position) == 0.0);
    Panel::map(view, survey.frame.unit())
        .of(level)
        .with_all(
            belief.into_iter().flat_map(|belief| heat_map(belief, level, path[0].window(0.0))),
        )
        .with(surveyed(&places, level, Ink::Faint))
        .with_all(path.iter().map(|&window| Mark::outline("window", Ink::Series(0), window)))
        .with_all(truth.map(|truth| Mark::dots("true position", Ink::Black, 4.5, [truth])))
        .with(Mark::dots("answer", Ink::Series(1), 3.0, path.last().map(Bounds::centre)))
}
