use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use crate::Error;
use crate::files::write;
use crate::runner::Finished;
use crate::statistics::Sample;

/// Another processor's rounding sends training down another path, just as another seed does. So a
/// tolerance is this many standard deviations over seeds, and at least this share of the value. A
/// deviation from six seeds is itself uncertain: by Student's t, four of them would fail one of
/// twenty sound metrics in about every fourth run.
const DEVIATIONS: f64 = 6.0;
const LEAST_SHARE: f64 = 0.01;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Range {
    value: f64,
    tolerance: f64,
}

/// What shortened experiments are expected to give: by experiment, then by metric.
#[derive(Clone, Debug, Deserialize)]
pub struct Expected(BTreeMap<String, BTreeMap<String, Range>>);

/// One metric of a regression run.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// The experiment and the metric.
    pub name: String,
    /// What the run gave, if anything.
    pub measured: Option<f64>,
    /// The expected value and its tolerance, if there is one.
    pub expected: Option<(f64, f64)>,
}

impl Comparison {
    /// A metric that is missing on either side does not pass.
    pub fn passes(&self) -> bool {
        self.measured
            .zip(self.expected)
            .is_some_and(|(measured, (value, tolerance))| (measured - value).abs() <= tolerance)
    }
}

fn metrics(finished: &[Finished]) -> impl Iterator<Item = ((String, String), f64)> {
    finished.iter().flat_map(|finished| {
        let experiment = finished.folder.file_name().unwrap_or_default().display().to_string();
        finished
            .metrics
            .iter()
            .map(move |(metric, &value)| ((experiment.clone(), metric.clone()), value))
    })
}

impl Expected {
    /// Reads the file that [`Self::record`] wrote.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let text = std::fs::read_to_string(path).map_err(|error| Error::in_file(path, error))?;
        toml::from_str(&text).map_err(|error| Error::in_file(path, error))
    }

    /// Writes the mean and tolerance of each metric, given the experiments finished with several seeds.
    pub fn record(path: &Path, finished: &[Finished]) -> Result<(), Error> {
        let mut values: BTreeMap<_, Vec<f64>> = BTreeMap::new();
        metrics(finished).for_each(|(key, value)| values.entry(key).or_default().push(value));
        let mut text = format!(
            "# Written by `cargo xtask check --record`: the mean over seeds, and {DEVIATIONS} standard deviations.\n"
        );
        let mut current = String::new();
        for ((experiment, metric), values) in values {
            if experiment != current {
                text += &format!("\n[{}]\n", toml::Value::from(experiment.as_str()));
                current = experiment;
            }
            let sample: Sample = values.into_iter().collect();
            let (value, metric) = (sample.mean(), toml::Value::from(metric));
            let tolerance = (DEVIATIONS * sample.deviation().unwrap_or_default())
                .max(LEAST_SHARE * value.abs());
            text += &format!("{metric} = {{ value = {value:.4}, tolerance = {tolerance:.4} }}\n");
        }
        write(path, text.as_bytes())
    }

    /// Every metric that is expected or was measured.
    pub fn compare(&self, finished: &[Finished]) -> Vec<Comparison> {
        let mut both: BTreeMap<_, _> =
            metrics(finished).map(|(key, value)| (key, (Some(value), None))).collect();
        for (experiment, ranges) in &self.0 {
            for (metric, range) in ranges {
                both.entry((experiment.clone(), metric.clone())).or_default().1 =
                    Some((range.value, range.tolerance));
            }
        }
        both.into_iter()
            .map(|((experiment, metric), (measured, expected))| Comparison {
                name: format!("{experiment}: {metric}"),
                measured,
                expected,
            })
            .collect()
    }
}
