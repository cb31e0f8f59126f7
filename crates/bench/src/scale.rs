//! Time and peak memory on simulated surveys of two sizes. Each stage has a process of its own, so
//! that the peak is its own.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use anyhow::{Context, Result};
use ingest::{Options, Source};
use locator::{Model, Query};
use survey::Simulation;

use crate::rounds::{duration, timed};

/// Tells a child process its stage, the survey's size and the folder.
pub const STAGE: &str = "ZOOMLOC_BENCH_STAGE";
const SCANS: [usize; 2] = [20_000, 200_000];
const TEST_SCANS: usize = 2000;

/// Twenty scans at each place, and an access point for every six places.
fn building(scans: usize) -> Simulation {
    Simulation::grown(scans as f64 / 4320.0)
}

pub fn run() -> Result<()> {
    println!("\n| Scans | Stage | Time | Peak memory |\n|---|---|---|---|");
    for scans in SCANS {
        let folder = tempfile::tempdir()?;
        ingest::write_survey(
            &building(scans).survey(scans, 1),
            BufWriter::new(File::create(folder.path().join("survey"))?),
        )?;
        for stage in ["read", "index", "train", "open", "locate"] {
            crate::again_with(STAGE, &format!("{stage} {scans} {}", folder.path().display()))?;
        }
    }
    Ok(())
}

pub fn stage(order: &str) -> Result<()> {
    let [stage, scans, folder] = order.splitn(3, ' ').collect::<Vec<_>>()[..] else {
        anyhow::bail!("{STAGE} is malformed")
    };
    let scans = scans.parse()?;
    let folder = Path::new(folder);
    let read = || {
        Ok(ingest::read(&Source::File(folder.join("survey")), &Options::default())?
            .into_survey()?)
    };
    let (what, seconds) = match stage {
        "read" => ("Reading, on one thread".into(), timed(read)?),
        "index" => {
            let survey = read()?;
            let what = format!(
                "Indexing {} places and {} access points",
                survey.places().len(),
                survey.access_points.len()
            );
            (what, timed(|| Ok(knn_init::Settings::default().fit_survey(&survey)?))?)
        }
        "train" => {
            let survey = read()?;
            (
                "Training and calibrating `zoom`".into(),
                timed(|| {
                    Ok(locator::Settings::default().fit(&survey)?.save(folder.join("model"))?)
                })?,
            )
        }
        "open" => {
            let test = building(scans).survey(1, 2);
            let answer = || {
                let model = Model::load(folder.join("model"))?;
                let scan = model.scan(test.access_points.named(&test.records[0].scan))?;
                Ok(model.locate(&scan, Query::default())?)
            };
            ("Opening the model, and answering one scan".into(), timed(answer)?)
        }
        _ => {
            let model = Model::load(folder.join("model"))?;
            let test = building(scans).survey(TEST_SCANS, 2);
            let queries = model
                .runtime
                .conventions
                .scans(&test.access_points, test.records.iter().map(|record| &record.scan))?;
            let seconds = timed(|| {
                queries
                    .iter()
                    .try_for_each(|scan| Ok(model.locate(scan, Query::default()).map(drop)?))
            })?;
            let error =
                model.evaluate(test, Query::default())?.summary(|_| true).mean.unwrap_or_default();
            (format!("Locating one scan (mean error {error:.2} m)"), seconds / TEST_SCANS as f64)
        }
    };
    println!("| {scans} | {what} | {} | {} MB |", duration(seconds), megabytes("VmHWM")?);
    Ok(())
}

/// A figure of this process's memory, as Linux reports it.
pub fn megabytes(field: &str) -> Result<u64> {
    let status =
        std::fs::read_to_string("/proc/self/status").context("memory is measured on Linux only")?;
    let kilobytes = status
        .lines()
        .find_map(|line| line.strip_prefix(field)?.split_whitespace().nth(1)?.parse::<u64>().ok());
    Ok(kilobytes.context("the kernel reports no memory")? / 1024)
}
