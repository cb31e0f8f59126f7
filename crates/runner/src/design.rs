//! What an experiment is to run, with every series' settings worked out and checked.

use serde::{Deserialize, Serialize};

use crate::Overrides;
use crate::data::{Data, SIMULATED};
use crate::measure::Measure;

/// All that one series runs with.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Setup {
    /// `suite`: chooses KNN's settings on held-out places.
    pub tune_knn: bool,
    /// Runs a slow series with only the first few seeds.
    pub most_seeds: Option<usize>,
    /// Whether the file says `locator.method`, as against leaving it at its default.
    #[serde(skip)]
    pub names_method: bool,
    pub data: Data,
    pub agent: agent::Settings,
    pub locator: locator::Settings,
}

/// One value of a swept setting.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Swept {
    /// The keys that lead to the setting.
    pub path: Vec<String>,
    pub value: toml::Value,
}

impl Swept {
    /// What a series' name says of it.
    pub fn describe(&self) -> String {
        let setting = || format!("{} = {}", self.path[self.path.len() - 1], self.value);
        self.value.as_str().map_or_else(setting, Into::into)
    }
}

/// One `[[series]]` at one point of the sweep.
#[derive(Clone, Debug)]
pub(crate) struct Series {
    /// Its own name and the swept values.
    pub name: String,
    /// Its own name, or the swept values if it has none.
    pub own: String,
    pub swept: Vec<Swept>,
    pub setup: Setup,
}

/// Which of the paper's statements about training curves to test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Claims {
    /// Fig. 5's, on the series `hard`, `soft` and `adaptive`.
    Scalings,
    /// Fig. 7's, on the series `general` and `knn`.
    Initialisations,
    /// Fig. 5's that the IoW passes 0.5 near iteration 800, on every series.
    AdaptiveCrossing,
}

#[derive(Clone, Debug)]
pub(crate) struct Design {
    pub name: String,
    pub title: String,
    pub claims: Option<Claims>,
    pub seeds: Vec<u64>,
    pub measure: Measure,
    pub series: Vec<Series>,
    /// What the command line asks for.
    pub asked: Overrides,
    /// Settings that no series reads, and that name no result.
    pub unread: Vec<String>,
    /// Settings in which series differ, but for `--quick`.
    pub replaced: Vec<String>,
}

impl Design {
    pub fn seeds_of(&self, series: &Series) -> &[u64] {
        &self.seeds[..self.seeds.len().min(series.setup.most_seeds.unwrap_or(usize::MAX))]
    }

    /// Puts the simulated building in the place of the data. Series that differed only in their
    /// data set become one.
    pub fn simulate(&mut self) {
        let mut seen = std::collections::HashSet::new();
        self.series.retain_mut(|series| {
            series.name = series.name.replace(&series.setup.data.source(), SIMULATED);
            series.setup.data = series.setup.data.simulated();
            seen.insert(series.name.clone())
        });
    }
}
