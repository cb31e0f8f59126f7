//! The figure of a sweep: the test error against each swept setting.

use std::ops::RangeFrom;

use plot::{Figure, Ink, Mark, Panel};

use crate::Error;
use crate::design::{Series, Swept};
use crate::runs::Runs;
use crate::statistics::{Sample, line};
use crate::table::distinct;

pub(crate) const ABOUT: &str = "The mean test error against each swept setting.";
/// Values that differ by more than this factor get a logarithmic axis.
const WIDE_RANGE: f64 = 50.0;

/// `None` if nothing is swept but the data set, whose errors have no common scale.
pub(crate) fn figure(runs: &Runs) -> Result<Option<Figure>, Error> {
    let mut axes: Vec<_> = runs.design.series[0].swept.iter().enumerate().collect();
    axes.retain(|(_, swept)| swept.path != ["data", "set"]);
    if axes.is_empty() {
        return Ok(None);
    }
    let mut errors = Vec::new();
    for (series, replicates) in runs.by_series() {
        errors.push((series, runs.test_errors(series, replicates)?));
    }
    let label = format!("mean test error ({})", runs.unit());
    let is_number =
        |axis: usize| errors.iter().all(|(series, _)| number(&series.swept[axis]).is_some());
    axes.retain(|(axis, _)| is_number(*axis));
    if axes.is_empty() {
        let bar = |(series, errors): &(&Series, Sample)| {
            (shortened(&series.name), vec![errors.mean().max(0.0)])
        };
        let bars = Panel::bars(&label, vec![String::new()], errors.iter().map(bar).collect());
        return Ok(Some(Figure::new("", 1, vec![bars])));
    }
    // The panels share a legend, so no two lines may look alike.
    let mut lines = 0..;
    let panels = axes.iter().map(|&(axis, _)| panel(&errors, axis, &label, &mut lines));
    Ok(Some(Figure::new("", 2, panels.collect())))
}

/// A series' name without the keys in it, such as `approach, 4.0` for `reward = { rule = "approach", amount = 4.0 }`.
fn shortened(name: &str) -> String {
    let values = name.split(", ").filter_map(|part| part.rsplit(" = ").next());
    let short = values.collect::<Vec<_>>().join(", ").replace(['"', '{', '}'], "");
    if name.contains('{') { short.trim().into() } else { name.into() }
}

fn number(swept: &Swept) -> Option<f64> {
    swept.value.as_float().or(swept.value.as_integer().map(|number| number as f64))
}

/// A line for each of the series that differ in more than the setting of this `axis`.
fn panel(
    errors: &[(&Series, Sample)],
    axis: usize,
    label: &str,
    lines: &mut RangeFrom<usize>,
) -> Panel {
    let name = |series: &Series| {
        let own = Some(series.own.clone()).filter(|own| *own != series.name);
        let others = series.swept.iter().enumerate().filter(|other| other.0 != axis);
        own.into_iter().chain(others.map(|other| other.1.describe())).collect::<Vec<_>>().join(", ")
    };
    let names = distinct(errors.iter().map(|(series, _)| name(series)));
    let values: Vec<&Swept> = distinct(errors.iter().map(|(series, _)| &series.swept[axis]));
    let error = |wanted: &String, value: &Swept| {
        let is_it = |series: &Series| name(series) == *wanted && series.swept[axis] == *value;
        errors
            .iter()
            .find(|(series, _)| is_it(series))
            .map(|found| found.1.clone())
            .unwrap_or_default()
    };
    let numbers: Vec<f64> = values.iter().copied().filter_map(number).collect();
    let marks = names.iter().zip(lines).flat_map(|(name, number)| {
        let samples = values.iter().map(|value| error(name, value));
        let mut points: Vec<_> = numbers.iter().copied().zip(samples).collect();
        points.retain(|point| point.1.mean().is_finite());
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let means = points.iter().map(|(x, sample)| (*x, sample.mean()));
        [Mark::dots("", Ink::Series(number), 2.5, means), line(name, number, points)]
    });
    let panel = Panel::new(&values[0].path.join("."), label).with_all(marks);
    let (least, most) = numbers.iter().copied().collect::<Sample>().range();
    if least > 0.0 && most > WIDE_RANGE * least { panel.log_x() } else { panel }
}
