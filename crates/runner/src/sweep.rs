//! The figure of a sweep: the test error against each swept setting.

use plot::{Figure, Ink, Mark, Panel};
use toml::Value;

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
    let panels = axes.iter().map(|&(axis, _)| panel(&errors, axis, &label));
    Ok(Some(Figure::new("", 2, panels.collect())))
}

/// A line, or a bar in each group, for each of the series that differ in more than the setting of this `axis`.
fn panel(errors: &[(&Series, Sample)], axis: usize, label: &str) -> Panel {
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
    let number = |swept: &&Swept| match swept.value {
        Value::Float(number) => Some(number),
        Value::Integer(number) => Some(number as f64),
        _ => None,
    };
    let Some(numbers) = values.iter().map(number).collect::<Option<Vec<f64>>>() else {
        let group = |value: &&Swept| {
            (
                value.describe(),
                names.iter().map(|name| error(name, value).mean().max(0.0)).collect(),
            )
        };
        let groups = values.iter().map(group).collect();
        return Panel::bars(label, names, groups);
    };
    let marks = names.iter().enumerate().flat_map(|(number, name)| {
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
