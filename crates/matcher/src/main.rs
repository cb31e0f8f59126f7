//! `cargo xtask matcher`.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use clap::Parser;
use rayon::prelude::*;
use runtime::zoom::matcher::Matcher;
use survey::random::stream;
use terminal::console::{self, note};
use zoomloc_matcher::examples::{self, Example};
use zoomloc_matcher::sources::Source;
use zoomloc_matcher::training::{self, Pool};
use zoomloc_matcher::{report, simulated, trials};

/// Train the matcher that every `zoom` model is given
#[derive(Parser)]
#[command(bin_name = "cargo xtask matcher")]
struct Args {
    /// Where to look first for the data sets, and for the folder of sites
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Where to write the weights. Models get those at the default once zoomloc is built again
    #[arg(long, value_name = "FILE", default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/../zoom/matcher.safetensors"), hide_default_value = true)]
    out: PathBuf,
    /// Decides every random choice
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Updates of the weights
    #[arg(long, default_value_t = 10_000)]
    steps: usize,
    /// How many sites are simulated
    #[arg(long, default_value_t = 900, value_parser = clap::value_parser!(u64).range(3..))]
    simulated: u64,
    /// How many threads to use [default: one for each core]
    #[arg(long)]
    threads: Option<NonZeroUsize>,
    /// Also train without each half of the buildings, and print both errors as ratios to KNN's
    #[arg(long)]
    report: bool,
}

impl Args {
    fn run(&self) -> Result<()> {
        let threads = self.threads.map_or_else(std::thread::available_parallelism, Ok)?;
        rayon::ThreadPoolBuilder::new().num_threads(threads.get()).build_global()?;
        let library = terminal::progress::library(self.data.clone());
        let sources = Source::all(&library)?;
        note(format_args!("making examples of {} real surveys", sources.len()));
        let real: Vec<_> =
            sources.par_iter().map(|source| self.real(source)).collect::<Result<_>>()?;
        note(format_args!("making examples of {} simulated sites", self.simulated));
        let simulated = self.simulated()?;

        let train = |left_out: Option<usize>| -> Result<Arc<Matcher>> {
            let used =
                sources.iter().zip(&real).filter(|(source, _)| Some(source.half) != left_out);
            let mut pools: Vec<Pool> = used.map(|(_, examples)| (&examples[..], 1.0)).collect();
            note(format_args!("training on {} real surveys and the simulated sites", pools.len()));
            // Half of the examples are simulated.
            pools.push((&simulated, pools.len().max(1) as f64));
            Ok(training::train(&pools, self.steps, self.seed)?.matcher()?.into())
        };
        let matcher = train(None)?;
        let mut archive = store::Archive::default();
        matcher.save(&mut archive);
        store::replace(&self.out, &archive.to_bytes(zoom::MATCHER_KIND))?;
        note(format_args!("wrote {}", self.out.display()));

        if self.report {
            let (first, second) = rayon::join(|| train(Some(0)), || train(Some(1)));
            let without = [first?, second?];
            let row = |(source, examples): (&Source, &Vec<Example>)| {
                let matchers = [matcher.clone(), without[source.half].clone()];
                let ratios =
                    report::ratios(&matchers, examples, &source.survey, source.test(&library)?)?;
                Ok((source.name.clone(), ratios))
            };
            let rows = sources.par_iter().zip(&real).map(row).collect::<Result<_>>()?;
            write!(std::io::stdout(), "{}", report::table(rows))?;
        }
        Ok(())
    }

    fn real(&self, source: &Source) -> Result<Vec<Example>> {
        let random = |number: usize| stream(self.seed, &source.name, number as u64);
        let trials = trials::of(&source.survey, source.fresh.as_ref(), &mut random(0));
        let of = |(number, trial)| examples::of(trial, &mut random(number + 1));
        let all: Vec<_> = trials.par_iter().enumerate().map(of).collect::<Result<_>>()?;
        Ok(all.into_iter().flatten().collect())
    }

    fn simulated(&self) -> Result<Vec<Example>> {
        let of = |number| {
            let random = &mut stream(self.seed, "simulated", number);
            examples::of(&simulated::trial(number % 5 < 2, random), random)
        };
        let all: Vec<_> = (0..self.simulated).into_par_iter().map(of).collect::<Result<_>>()?;
        Ok(all.into_iter().flatten().collect())
    }
}

fn main() -> ExitCode {
    console::exit_status(Args::parse().run()).into()
}
