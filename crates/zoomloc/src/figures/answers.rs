//! Single scans: the searches of a few, or the positions of many.

use locator::{Belief, Fix, Model, SearchWindow, Status};
use plot::{Figure, Ink, Mark, Panel};

use super::floors_to_draw;
use terminal::console::percent;

/// Up to this many scans are drawn with their searches. More are drawn as dots.
pub const MOST_SEARCHES: usize = 6;

/// `beliefs` are those of the first few scans that were given a position.
pub fn draw(model: &Model, fixes: &[Fix], beliefs: &[Belief]) -> Figure {
    let survey = model.survey();
    let located: Vec<_> = (1..).zip(fixes).filter(|(_, fix)| fix.position.is_some()).collect();
    if (1..=MOST_SEARCHES).contains(&located.len()) {
        let panels = located
            .into_iter()
            .zip(beliefs)
            .flat_map(|((row, fix), belief)| search(model, row, fix, belief));
        Figure::new("The belief, and the search through it", 2, panels.collect())
    } else {
        let levels = floors_to_draw(survey.levels());
        let answers: Vec<_> =
            fixes.iter().filter_map(|fix| Some((fix.level.clone(), fix.position?))).collect();
        let panels = plot::floor_maps(survey, &levels, Ink::Faint, &answers)
            .into_iter()
            .zip(&levels)
            .map(|(panel, level)| {
                panel.with_all([("ok", Status::Ok, 0), ("unfamiliar", Status::Unfamiliar, 1)].map(
                    |(name, status, series)| {
                        let here =
                            fixes.iter().filter(|fix| fix.level == *level && fix.status == status);
                        Mark::dots(
                            name,
                            Ink::Series(series),
                            2.5,
                            here.filter_map(|fix| fix.position),
                        )
                    },
                ))
            });
        Figure::new("Located scans", 3, panels.collect())
    }
}

/// One scan's search over the whole site, and again from the last window that is wider than its radius, if that is a later one.
fn search(model: &Model, row: usize, fix: &Fix, belief: &Belief) -> Vec<Panel> {
    let (centre, radius) = fix.position.zip(fix.radius).unwrap_or_default();
    // A probability is known for squares alone.
    let is_wider = |SearchWindow { window, outline, .. }: &SearchWindow| {
        *outline == window.bounds() && window.radius - window.radius_to(centre) >= radius
    };
    let close = fix.windows.iter().rposition(is_wider).unwrap_or(0);
    let panel = |from: usize| {
        let outlines: Vec<_> = fix.windows[from..].iter().map(|step| step.outline).collect();
        plot::search_map(model.survey(), &fix.level, &outlines, Some(belief), None)
            .with(Mark::circle("radius", Ink::Series(3), centre, radius))
    };
    let floor = fix.floor_probability.map(|p| format!(": {} ({})", fix.level, percent(Some(p))));
    let inside = percent(Some(fix.windows[close].probability));
    let whole = panel(0).titled(format!("Row {row}{}", floor.unwrap_or_default()));
    let title = format!("Row {row}, after move {close}: {inside} in the window");
    [whole].into_iter().chain((close > 0).then(|| panel(close).titled(title))).collect()
}
