//! Every method on every data set. The first series is the baseline that the others are divided by.

use locator::Summary;
use plot::{Figure, Panel};

use super::{Runs, STATISTICS, distinct, number};
use crate::Error;
use crate::report::{Findings, Table, row};
use crate::statistics::Sample;
use crate::tasks::method::{DAMAGE, Measured};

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
        let series = &runs.experiment.series;
        // With other sweeps than the data set's, a series' own name no longer tells them apart.
        let swept =
            distinct(series.iter().map(|s| (s.setup.data.describe(), &s.own))).len() < series.len();
        for (series, trials) in runs.by_series() {
            let measured = trials
                .iter()
                .map(|trial| Measured::load(&trial.jobs[0].result(runs.folder)?))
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

    fn seeds(&self, set: &str, method: &str) -> &[Measured] {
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

    pub fn numbers(&self, seeds: &[u64]) -> Table {
        let calibrated =
            ["floor_hit", "building_hit", "coverage", "mean_radius", "ok", "radius_contrast"];
        let damaged = [
            "mean_switched_off",
            "mean_moved",
            "mean_minus_10_db",
            "mean_plus_10_db",
            "mean_noise",
            "mean_switched_on",
        ];
        let header = ["set", "series", "seed", "scans", "mean", "median", "p75", "p95"]
            .into_iter()
            .chain(damaged)
            .chain(calibrated);
        let mut table =
            Table::new(header.chain(["training_seconds", "chosen"]).map(Into::into).collect());
        for (set, method, measured) in &self.cells {
            for (seed, m) in seeds.iter().zip(measured) {
                let values = STATISTICS
                    .map(|statistic| statistic(&m.score))
                    .into_iter()
                    .chain(m.damaged.iter().copied());
                let values = values
                    .chain(SUMMARY.map(|quantity| quantity(m.summary.as_ref()?)))
                    .chain([m.radius_contrast, Some(m.training_seconds)]);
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

/// Floor and building hits, coverage, radius, and the share of scans that are `ok`.
const SUMMARY: [fn(&Summary) -> Option<f64>; 5] = [
    |s| s.floor_hit,
    |s| s.building_hit,
    |s| s.coverage,
    |s| s.mean_radius,
    |s| Some((s.located - s.unfamiliar) as f64 / s.scans as f64),
];

pub(super) fn findings(runs: &Runs) -> Result<Findings, Error> {
    let grid = Grid::new(runs)?;
    let (baseline, error): (_, Quantity) = (&grid.methods[0], &|m| m.score.mean());
    let mut errors = Table::new([row!["Set"], grid.methods.clone()].concat());
    let mut trust = Table::new(row![
        "Set",
        "Series",
        "Floor",
        "Building",
        "Coverage",
        "Mean radius",
        "Status ok",
        "Radius, worse half ÷ better",
        "Training (s)"
    ]);
    let mut damaged =
        Table::new([row!["Set", "Series"], DAMAGE.map(|damage| damage.0.into()).into()].concat());
    let mut metrics = Vec::new();
    for set in &grid.sets {
        errors.push(
            [
                row![set],
                grid.methods.iter().map(|method| grid.sample(set, method, error).show(2)).collect(),
            ]
            .concat(),
        );
        for method in &grid.methods {
            let summary = SUMMARY
                .map(|quantity| grid.sample(set, method, &|m| quantity(m.summary.as_ref()?)));
            let plain = |sample: &Sample, decimals| {
                [sample.mean()].into_iter().collect::<Sample>().show(decimals)
            };
            let more = [
                (grid.sample(set, method, &|m| m.radius_contrast), 2),
                (grid.sample(set, method, &|m| Some(m.training_seconds)), 1),
            ];
            let cells = summary
                .iter()
                .zip([3, 3, 3, 1, 3])
                .chain(more.iter().map(|(sample, decimals)| (sample, *decimals)));
            trust.push(
                row![set, method]
                    .into_iter()
                    .chain(cells.map(|(sample, decimals)| plain(sample, decimals)))
                    .collect(),
            );
            let ratios = (0..DAMAGE.len())
                .map(|i| format!("{:.2}", grid.ratio(set, method, &|m| m.damaged[i])));
            if method != baseline {
                damaged.push(row![set, method].into_iter().chain(ratios).collect());
            }
            metrics
                .push((format!("{method} error on {set}"), grid.sample(set, method, error).mean()));
            metrics.push((format!("{method} coverage on {set}"), summary[2].mean()));
        }
    }
    let group = |set: &String| {
        (
            set.clone(),
            grid.methods
                .iter()
                .map(|method| grid.ratio(set, method, error))
                .filter(|ratio| ratio.is_finite())
                .collect(),
        )
    };
    let panel = Panel::bars(
        &format!("mean error ÷ that of {baseline}"),
        grid.methods.clone(),
        grid.sets.iter().map(group).collect(),
    );
    let mut sections = vec![
        ("Mean error over the test scans that were given a position, in each set's units.".to_owned(), errors),
        ("Shares of the test scans, means over seeds. The radius is asked to cover 0.9. Training includes calibration; runs share the machine, with a thread each.".into(), trust),
    ];
    if grid.methods.len() > 1 {
        sections.insert(1, ("Mean error over that of the first series, as a geometric mean over the sets. Both get the same damaged scans.".into(), grid.ratios()));
        sections.push(("The same ratio under damage, set by set.".into(), damaged));
    }
    Ok(Findings {
        sections,
        metrics,
        ..Findings::new(
            Figure::new("", 1, vec![panel.level(1.0)]),
            grid.numbers(&runs.experiment.seeds),
        )
    })
}
