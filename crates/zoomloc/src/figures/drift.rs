//! Where a survey has suffered.

use locator::upkeep::{Drift, Loss, Verdict};
use plot::{Figure, Ink, Mark, Panel};
use survey::Survey;

use super::floors_to_draw;

/// The shares of a place's signal at which its colour changes.
const STEPS: [f64; 4] = [0.15, 0.3, 0.5, 0.75];

pub fn draw(survey: &Survey, drift: &Drift) -> Figure {
    let [gone, new, moved] = [&drift.gone, &drift.new, &drift.moved].map(Vec::len);
    let changes = format!("{gone} access points gone, {new} new, {moved} moved");
    let title = match drift.verdict {
        Verdict::Sound => format!("Sound: {changes}"),
        Verdict::Stale => format!("Stale: {changes}"),
        Verdict::TooFew => "Too few scans to tell".into(),
        Verdict::Elsewhere => "The scans do not fit the survey".into(),
    };
    if !survey.has_positions() {
        let bar = |place: &Loss| {
            (place.room.as_deref().unwrap_or_default().to_owned(), vec![place.share])
        };
        let bars = Panel::bars(
            "share of the signal that is lost",
            vec![String::new()],
            drift.places.iter().map(bar).collect(),
        );
        return Figure::new(title, 1, vec![bars.x_range(0.0, 1.0)]);
    }
    let levels = floors_to_draw(survey.levels());
    let panels = plot::floor_maps(survey, &levels, Ink::Faint, &[]).into_iter().zip(&levels).map(
        |(panel, level)| {
            let here = |places: &[Loss]| -> Vec<_> {
                places
                    .iter()
                    .filter(|place| place.level == *level)
                    .filter_map(|place| Some((place.position?, place.share)))
                    .collect()
            };
            let again = Mark::dots(
                "survey again",
                Ink::Series(2),
                6.5,
                here(&drift.resurvey).into_iter().map(|place| place.0),
            );
            panel.with_all((!drift.resurvey.is_empty()).then_some(again)).with_all(plot::ramp_map(
                &here(&drift.places),
                STEPS,
                "signal lost:",
                |share| format!("{:.0}%", 100.0 * share),
            ))
        },
    );
    Figure::new(title, 3, panels.collect())
}
