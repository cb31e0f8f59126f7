use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ingest::{Options, Source};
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
        // Every scan must be a simulated one, since real ones may have been recorded into the file.
        guard::replaceable(&self.out, "a simulated survey", |_| {
            let old = ingest::read(&Source::File(self.out.clone()), &Options::default());
            old.is_ok_and(|old| Simulation::made(&old.survey))
        })?;
        store::replace_with(&self.out, |file| ingest::write_survey(&survey, file))
            .with_context(|| self.out.display().to_string())?;
        note(format_args!("wrote {} simulated scans to {}", self.scans, self.out.display()));
        Ok(())
    }
}
