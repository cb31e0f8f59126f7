use serde::{Deserialize, Serialize};
use survey::setting::require;

use crate::{Distance, Error, Fingerprint, Invalid, Model, Point, Scale};

/// How much each of the k neighbours counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Weights {
    /// All the same: plain KNN.
    Uniform,
    /// One over the distance: weighted KNN.
    InverseDistance,
}

/// How neighbours are found. It changes the speed, never the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Index {
    /// The tree for many rows that each hear most of a few access points, else the inverted index.
    Auto,
    /// From each access point to the rows that heard it.
    Inverted,
    /// A k-d tree over principal components. For Euclidean distance only.
    Tree,
}

/// The choices of a KNN model.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// How many neighbours make an answer.
    pub k: usize,
    /// How far apart two scans are.
    pub distance: Distance,
    /// How dBm become the values that are compared.
    pub scale: Scale,
    /// How much each neighbour counts.
    pub weights: Weights,
    /// How neighbours are found.
    pub index: Index,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            k: 5,
            distance: Distance::Sorensen,
            scale: Scale::Powed,
            weights: Weights::InverseDistance,
            index: Index::Auto,
        }
    }
}

impl Settings {
    /// The weighted KNN that places the paper's first window: Euclidean distance between dBm.
    pub fn paper() -> Self {
        Self { distance: Distance::Euclidean, scale: Scale::Linear, ..Self::default() }
    }

    /// Fails on a value that is out of range.
    pub fn validate(&self) -> Result<(), Invalid> {
        require(self.k >= 1, "k", self.k, "at least 1")?;
        let possible = self.index != Index::Tree || self.distance == Distance::Euclidean;
        require(possible, "index", "tree", "auto or inverted unless the distance is Euclidean")
    }

    /// Indexes `scans`, each taken at the matching one of `positions`.
    pub fn fit<F: Fingerprint, P: Into<Point> + Copy>(
        &self,
        scans: &[F],
        positions: &[P],
    ) -> Result<Model, Error> {
        self.validate()?;
        Model::new(*self, scans, positions.iter().map(|&p| p.into()).collect())
    }

    /// Indexes the scans of a survey.
    pub fn fit_survey(&self, survey: &survey::Survey) -> Result<Model, Error> {
        let scans: Vec<_> = survey.records.iter().map(|record| &record.scan).collect();
        self.fit(&scans, &survey.positions())
    }
}
