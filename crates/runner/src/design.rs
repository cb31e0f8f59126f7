//! What an experiment is to run, with every series' settings worked out and checked.

use serde::{Deserialize, Serialize};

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

/// One `[[series]]` at one point of the sweep.
#[derive(Clone, Debug)]
pub(crate) struct Series {
    /// Its own name and the swept values.
    pub name: String,
    /// Its own name, or the swept values if it has none.
    pub own: String,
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
    pub quick: bool,
    /// Whether the scans of each split are written.
    pub writes_splits: bool,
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
