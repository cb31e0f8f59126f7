use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use runner::{Comparison, Expected, Experiment, Overrides, Promise, Runner};
use terminal::{console, progress};

use crate::reproduce::{experiments_in, show_events};
use crate::{print, root};

/// The seeds whose spread sets the tolerances. The check itself runs another.
const RECORDED_SEEDS: std::ops::RangeInclusive<u64> = 2..=7;
/// What the names of the experiments begin with whose data cannot be downloaded.
const SITES: &str = "sites";

#[derive(clap::Args)]
pub struct Args {
    /// Measure six seeds, and write their means and tolerances as the expected results
    #[arg(long)]
    record: bool,
    /// Where to look for the data sets first
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let folder = root().join("experiments/check");
        let expected = folder.join("expected.toml");
        let promises = folder.join("promises.toml");
        let library = progress::library(self.data);
        let mut files = experiments_in(&folder)?;
        let has_sites = self.record || !library.sites().is_empty();
        files.retain(|file| {
            let is_on_sites =
                file.file_stem().is_some_and(|name| name.to_string_lossy().starts_with(SITES));
            ![&expected, &promises].contains(&file) && (has_sites || !is_on_sites)
        });
        if !has_sites {
            console::note("note: no folder of sites was found, so the real sites are not checked");
        }
        let mut experiments = Vec::new();
        for seed in if self.record { RECORDED_SEEDS } else { 1..=1 } {
            for file in &files {
                experiments.push(Experiment::load(
                    file,
                    &Overrides { seed: Some(seed), ..Overrides::default() },
                )?);
            }
        }
        // A new folder, so that nothing is reused.
        let scratch = tempfile::tempdir()?;
        let runner = Runner {
            library,
            may_simulate: false,
            out: scratch.path().into(),
            runs: scratch.path().join("runs"),
            checkpoint_every: Duration::MAX,
            events: &show_events(),
        };
        let finished = runner.reproduce(&experiments)?;
        if self.record {
            return Ok(Expected::record(&expected, &finished)?);
        }

        let mut comparisons = Expected::load(&expected, &promises)?.compare(&finished);
        comparisons.retain(|comparison| has_sites || !comparison.name.starts_with(SITES));
        let header = ["", "measured", "expected", "promised", ""].map(String::from).to_vec();
        print(console::table(
            &[header].into_iter().chain(comparisons.iter().map(row)).collect::<Vec<_>>(),
        ))?;
        let failed = comparisons.iter().filter(|comparison| !comparison.passes()).count();
        print(format_args!("check: {} passed, {failed} failed", comparisons.len() - failed))?;
        ensure!(
            failed == 0,
            "the results have drifted, or break a promise\n  If a drift is meant, record them anew with `cargo xtask check --record`."
        );
        Ok(())
    }
}

fn row(comparison: &Comparison) -> Vec<String> {
    let Comparison { name, measured, expected, promise: Promise { at_least, at_most, .. } } =
        comparison;
    let measured = measured.map_or("missing".into(), |value| format!("{value:.3}"));
    let expected = expected
        .map_or("not recorded".into(), |(value, tolerance)| format!("{value:.3} ± {tolerance:.3}"));
    let bounds =
        [at_least.map(|least| format!("≥ {least}")), at_most.map(|most| format!("≤ {most}"))];
    let verdict = match comparison {
        _ if comparison.is_broken() => "BROKEN",
        _ if comparison.passes() => "ok",
        _ => "DRIFT",
    };
    vec![
        name.clone(),
        measured,
        expected,
        bounds.into_iter().flatten().collect::<Vec<_>>().join(", "),
        verdict.into(),
    ]
}
