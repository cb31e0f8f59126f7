use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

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
#[derive(Clone, Debug)]
pub struct Expected {
    recorded: ByMetric<Range>,
    promises: ByMetric<Promise>,
}

type ByMetric<T> = BTreeMap<String, BTreeMap<String, T>>;

/// What a metric must keep to, whatever was recorded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Promise {
    /// The least that it may be.
    pub at_least: Option<f64>,
    /// The most.
    pub at_most: Option<f64>,
    /// The value that it aims at. Coming closer to that than the recorded value is no drift.
    pub ideal: Option<f64>,
}

/// One metric of a regression run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Comparison {
    /// The experiment and the metric.
    pub name: String,
    /// What the run gave, if anything.
    pub measured: Option<f64>,
    /// The expected value and its tolerance, if there is one.
    pub expected: Option<(f64, f64)>,
    /// What it must keep to besides.
    pub promise: Promise,
}

impl Comparison {
    /// Whether it breaks its promise.
    pub fn is_broken(&self) -> bool {
        let Promise { at_least, at_most, .. } = self.promise;
        let range = at_least.unwrap_or(f64::NEG_INFINITY)..=at_most.unwrap_or(f64::INFINITY);
        self.measured.is_some_and(|measured| !range.contains(&measured))
    }

    /// Whether it keeps its promise and has not drifted. One that is missing on either side does not pass.
    pub fn passes(&self) -> bool {
        let Some((measured, (value, tolerance))) = self.measured.zip(self.expected) else {
            return false;
        };
        let is_better = |ideal: f64| (measured - ideal).abs() <= (value - ideal).abs();
        !self.is_broken()
            && ((measured - value).abs() <= tolerance || self.promise.ideal.is_some_and(is_better))
    }
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    let text = std::fs::read_to_string(path).map_err(|error| Error::in_file(path, error))?;
    toml::from_str(&text).map_err(|error| Error::in_file(path, error))
}

/// Each value with the name of its experiment and metric.
fn named<T: Copy>(all: &ByMetric<T>) -> impl Iterator<Item = (String, T)> {
    all.iter().flat_map(|(experiment, metrics)| {
        metrics.iter().map(move |(metric, &value)| (format!("{experiment}: {metric}"), value))
    })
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
    /// Reads the file that [`Self::record`] wrote, and a file of [`Promise`]s under the same keys.
    pub fn load(recorded: &Path, promises: &Path) -> Result<Self, Error> {
        Ok(Self { recorded: read(recorded)?, promises: read(promises)? })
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
            let value = sample.mean();
            let metric = toml::Value::from(metric);
            let tolerance = (DEVIATIONS * sample.deviation().unwrap_or_default())
                .max(LEAST_SHARE * value.abs());
            text += &format!("{metric} = {{ value = {value:.4}, tolerance = {tolerance:.4} }}\n");
        }
        write(path, text.as_bytes())
    }

    /// Every metric that is expected, promised or was measured.
    pub fn compare(&self, finished: &[Finished]) -> Vec<Comparison> {
        let mut all: BTreeMap<String, Comparison> = BTreeMap::new();
        for ((experiment, metric), value) in metrics(finished) {
            all.entry(format!("{experiment}: {metric}")).or_default().measured = Some(value);
        }
        for (name, Range { value, tolerance }) in named(&self.recorded) {
            all.entry(name).or_default().expected = Some((value, tolerance));
        }
        for (name, promise) in named(&self.promises) {
            all.entry(name).or_default().promise = promise;
        }
        all.into_iter().map(|(name, comparison)| Comparison { name, ..comparison }).collect()
    }
}
