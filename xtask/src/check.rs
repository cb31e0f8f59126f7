use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use runner::{Comparison, Expected, Experiment, Overrides, Runner};
use zoomloc::{console, progress};

use crate::reproduce::{experiments_in, show_events};
use crate::{print, root};

/// The seeds whose spread sets the tolerances. The check itself runs another.
const RECORDED_SEEDS: std::ops::RangeInclusive<u64> = 2..=7;
/// The one experiment whose data cannot be downloaded.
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
        let library = progress::library(self.data);
        let mut files = experiments_in(&folder)?;
        let has_sites = self.record || runner::has_sites(&library);
        files.retain(|file| {
            *file != expected && (has_sites || file.file_stem() != Some(SITES.as_ref()))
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

        let mut comparisons = Expected::load(&expected)?.compare(&finished);
        comparisons.retain(|comparison| has_sites || !comparison.name.starts_with(SITES));
        let row = |comparison: &Comparison| {
            let measured =
                comparison.measured.map_or("missing".into(), |value| format!("{value:.3}"));
            let expected =
                comparison.expected.map_or("not recorded".into(), |(value, tolerance)| {
                    format!("{value:.3} ± {tolerance:.3}")
                });
            vec![
                comparison.name.clone(),
                measured,
                expected,
                if comparison.passes() { "ok" } else { "DRIFT" }.into(),
            ]
        };
        let header = ["", "measured", "expected", ""].map(String::from).to_vec();
        print(console::table(
            &[header].into_iter().chain(comparisons.iter().map(row)).collect::<Vec<_>>(),
        ))?;
        let failed = comparisons.iter().filter(|comparison| !comparison.passes()).count();
        print(format_args!("check: {} passed, {failed} failed", comparisons.len() - failed))?;
        ensure!(
            failed == 0,
            "the results have drifted\n  If that is meant, record them anew with `cargo xtask check --record`."
        );
        Ok(())
    }
}
