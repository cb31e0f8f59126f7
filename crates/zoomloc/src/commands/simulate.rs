use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use survey::Simulation;
use survey::setting::within;

use crate::console::{note, wrong_call};
use crate::guard;

#[derive(clap::Args)]
pub struct Args {
    /// The CSV file to write, or `-`
    #[arg(short, long, value_name = "SURVEY")]
    out: PathBuf,
    /// How many scans
    #[arg(long, default_value_t = 2000, value_name = "N")]
    scans: usize,
    /// Another seed surveys other places of the same building
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// Floor space, places and access points, as a multiple of 48 × 24 m on three floors
    #[arg(long, default_value_t = 1.0, value_name = "TIMES")]
    area: f64,
}

impl Args {
    pub fn run(self) -> Result<()> {
        within("--scans", self.scans, 1..=ingest::limits::SCANS)
            .and(within("--area", self.area, 0.05..=1000.0))
            .map_err(wrong_call)?;
        let survey = Simulation::grown(self.area).survey(self.scans, self.seed);
        if self.out == Path::new("-") {
            return Ok(ingest::write_survey(&survey, std::io::stdout().lock())?);
        }
        if self.out.is_file() && !is_replaceable(&self.out)? {
            bail!(
                "{} exists, and is not a simulated survey\n  Remove it, or give another name.",
                self.out.display()
            );
        }
        store::replace_with(&self.out, |file| ingest::write_survey(&survey, file))
            .with_context(|| self.out.display().to_string())?;
        note(format_args!("wrote {} simulated scans to {}", self.scans, self.out.display()));
        Ok(())
    }
}

/// Every scan must be a simulated one, since real ones may have been recorded into the file.
fn is_replaceable(path: &Path) -> Result<bool> {
    Ok(path.metadata()?.len() == 0
        || guard::scans_in(path).is_some_and(|old| Simulation::made(&old)))
}
