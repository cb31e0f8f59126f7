//! Methods against data sets, for the suite and the ablation.

use crate::Error;
use crate::runs::Runs;
use crate::statistics::{STATISTICS, Sample};
use crate::table::{Table, distinct, number, row};
use crate::tasks::method::{DAMAGE, Measured};

/// A figure of a run, with its names in `table.csv` and in the report.
pub(super) struct Column {
    key: &'static str,
    pub title: &'static str,
    pub decimals: usize,
    pub of: fn(&Measured) -> Option<f64>,
}

/// What is reported of a calibrated method, besides its errors.
pub(super) const CALIBRATED: [Column; 12] = [
    Column { key: "floor_hit", title: "Floor", decimals: 3, of: |m| m.summary()?.floor_hit },
    Column {
        key: "floor_probability",
        title: "Floor probability",
        decimals: 3,
        of: |m| m.summary()?.floor_probability,
    },
    Column {
        key: "wrong_floor_probability",
        title: "The same, when wrong",
        decimals: 2,
        of: |m| m.calibrated.as_ref()?.wrong_floor_probability,
    },
    Column {
        key: "building_hit",
        title: "Building",
        decimals: 3,
        of: |m| m.summary()?.building_hit,
    },
    Column { key: "coverage", title: "Coverage", decimals: 3, of: |m| m.summary()?.coverage },
    Column {
        key: "mean_radius",
        title: "Mean radius",
        decimals: 1,
        of: |m| m.summary()?.mean_radius,
    },
    Column {
        key: "radius_over_error",
        title: "Radius ÷ error",
        decimals: 2,
        of: |m| m.radius_over_error(),
    },
    Column {
        key: "window_gap",
        title: "Windows, worst gap",
        decimals: 2,
        of: |m| m.calibrated.as_ref()?.windows.worst_gap(),
    },
    Column {
        key: "held_out_mean",
        title: "Held-out error",
        decimals: 2,
        of: |m| Some(m.calibrated.as_ref()?.held_out_mean),
    },
    Column {
        key: "ok",
        title: "Status ok",
        decimals: 3,
        of: |m| m.summary().map(|s| (s.located - s.unfamiliar) as f64 / s.scans as f64),
    },
    Column {
        key: "radius_contrast",
        title: "Radius, worse half ÷ better",
        decimals: 2,
        of: |m| m.calibrated.as_ref()?.radius_contrast,
    },
    Column {
        key: "training_seconds",
        title: "Training (s)",
        decimals: 1,
        of: |m| Some(m.training_seconds),
    },
];

/// Each method's results on each data set, for each seed.
pub(super) struct Grid {
    pub sets: Vec<String>,
    pub methods: Vec<String>,
    cells: Vec<(String, String, Vec<Measured>)>,
}

pub(super) type Quantity<'a> = &'a dyn Fn(&Measured) -> Option<f64>;

impl Grid {
    pub fn new(runs: &Runs) -> Result<Self, Error> {
        let mut cells: Vec<(String, String, Vec<Measured>)> = Vec::new();
        let series = &runs.design.series;
        // With other sweeps than the data set's, a series' own name no longer tells them apart.
        let swept =
            distinct(series.iter().map(|s| (s.setup.data.describe(), &s.own))).len() < series.len();
        for (series, replicates) in runs.by_series() {
            let measured = replicates
                .iter()
                .map(|replicate| Measured::load(&replicate.jobs[0].result(runs.folder)?))
                .collect::<Result<_, _>>()?;
            let method = if swept {
                series.name.replace(&format!(", {}", series.setup.data.source()), "")
            } else {
                series.own.clone()
            };
            cells.push((series.setup.data.describe(), method, measured));
        }
        Ok(Self {
            sets: distinct(cells.iter().map(|cell| cell.0.clone())),
            methods: distinct(cells.iter().map(|cell| cell.1.clone())),
            cells,
        })
    }

    pub fn seeds(&self, set: &str, method: &str) -> &[Measured] {
        self.cells.iter().find(|cell| cell.0 == set && cell.1 == method).map_or(&[], |cell| &cell.2)
    }

    pub fn sample(&self, set: &str, method: &str, quantity: Quantity) -> Sample {
        self.seeds(set, method).iter().filter_map(quantity).collect()
    }

    /// A method's mean on a set, over the first method's.
    pub fn ratio(&self, set: &str, method: &str, quantity: Quantity) -> f64 {
        self.sample(set, method, quantity).mean()
            / self.sample(set, &self.methods[0], quantity).mean()
    }

    /// For each seed, the geometric mean over the sets of a method's ratio to the first method.
    pub fn overall(&self, method: &str, quantity: Quantity) -> Sample {
        let of_seed = |seed: usize| {
            let value =
                |set: &str, method: &str| self.seeds(set, method).get(seed).and_then(quantity);
            self.sets
                .iter()
                .filter_map(|set| Some(value(set, method)? / value(set, &self.methods[0])?))
                .collect::<Sample>()
                .geometric_mean()
        };
        (0..self.cells[0].2.len()).map(of_seed).filter(|ratio| ratio.is_finite()).collect()
    }

    /// Each method's ratio to the first, on whole and on damaged scans.
    pub fn ratios(&self) -> Table {
        let mut table = Table::new(
            [row!["Series", "As they are"], DAMAGE.map(|damage| damage.0.into()).into()].concat(),
        );
        for method in &self.methods[1..] {
            let damaged =
                (0..DAMAGE.len()).map(|i| self.overall(method, &|m| m.damaged[i]).show(3));
            table.push(
                row![method, self.overall(method, &|m| m.score.mean()).show(3)]
                    .into_iter()
                    .chain(damaged)
                    .collect(),
            );
        }
        table
    }

    /// Each method's ratio to the first, on each set.
    pub fn ratios_by_set(&self) -> Table {
        let mut table = Table::new([row!["Series"], self.sets.clone()].concat());
        for method in &self.methods[1..] {
            let ratio =
                |set: &String| format!("{:.2}", self.ratio(set, method, &|m| m.score.mean()));
            table.push([row![method], self.sets.iter().map(ratio).collect()].concat());
        }
        table
    }

    pub fn numbers(&self, seeds: &[u64]) -> Table {
        let header = ["set", "series", "seed", "scans", "mean", "median", "p75", "p95"]
            .into_iter()
            .chain(DAMAGE.map(|(_, key, _)| key))
            .chain(CALIBRATED.map(|column| column.key));
        let mut table = Table::new(header.chain(["chosen"]).map(Into::into).collect());
        for (set, method, measured) in &self.cells {
            for (seed, m) in seeds.iter().zip(measured) {
                let values = STATISTICS
                    .map(|statistic| statistic(&m.score))
                    .into_iter()
                    .chain(m.damaged.iter().copied());
                let values = values.chain(CALIBRATED.map(|column| (column.of)(m)));
                table.push(
                    row![set, method, seed, m.score.scans()]
                        .into_iter()
                        .chain(values.map(number))
                        .chain([m.chosen.clone().unwrap_or_default()])
                        .collect(),
                );
            }
        }
        table
    }
}
