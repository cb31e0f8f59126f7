//! `cargo xtask bench`. Each piece of work runs here and in a Python peer by turns, on the same
//! data and one thread each, after a check that both give the same answers.

mod learning;
mod peer;
mod rounds;
mod scale;
mod searching;
mod serving;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Result, ensure};
use clap::Parser;
use datasets::{Library, Manifest, Part};
use peer::Peer;
use survey::Survey;
use terminal::{console, progress};

/// What can be measured. The first six are the default; the others take minutes.
const WORKS: [&str; 11] = [
    "update", "online", "threads", "knn", "locate", "read", "dueling", "moves", "curve", "scale",
    "serve",
];
/// polars sizes its pool from this variable alone, once.
const POLARS_THREADS: &str = "POLARS_MAX_THREADS";

/// Measure speed, beside the peers
#[derive(Parser)]
#[command(name = "cargo xtask bench", bin_name = "cargo xtask bench")]
struct Args {
    /// What to measure [default: update, online, threads, knn, locate, read]
    #[arg(value_parser = WORKS)]
    works: Vec<String>,
    /// A Python with the packages of crates/bench/requirements.txt
    #[arg(long, default_value = "python3")]
    python: PathBuf,
    /// Where to look for the data sets first
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
}

fn main() -> ExitCode {
    let Args { works, python, data } = Args::parse();
    console::exit_status(run(&works, &python, &progress::library(data))).into()
}

fn uji(library: &Library, part: Part) -> Result<Survey> {
    Ok(library.read(&Manifest::named("ujiindoorloc")?, part)?.into_survey()?)
}

/// Runs this program's command line again, with one more variable in its environment.
fn again_with(variable: &str, value: &str) -> Result<()> {
    let status = Command::new(std::env::current_exe()?)
        .args(std::env::args_os().skip(1))
        .env(variable, value)
        .status()?;
    ensure!(status.success(), "the benchmark failed");
    Ok(())
}

/// Measures `works` and prints the results as Markdown.
fn run(works: &[String], python: &Path, library: &Library) -> Result<()> {
    if let Ok(stage) = std::env::var(scale::STAGE) {
        return scale::stage(&stage);
    }
    if std::env::var_os(POLARS_THREADS).is_none_or(|threads| threads != "1") {
        return again_with(POLARS_THREADS, "1");
    }
    let works: Vec<&str> = if works.is_empty() {
        WORKS[..6].into()
    } else {
        works.iter().map(String::as_str).collect()
    };
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    println!(
        "Vector width {:?}, {} cores.\n\n{}",
        nn::Width::widest(),
        rayon::current_num_threads(),
        rounds::HEADER
    );
    for work in works {
        match work {
            "threads" => learning::threads(library)?,
            "moves" => learning::moves(library)?,
            "dueling" => learning::dueling(library)?,
            "scale" => scale::run()?,
            "serve" => serving::run(library)?,
            _ => {
                let peer = &mut Peer::start(python)?;
                match work {
                    "update" => learning::update(library, peer)?,
                    "online" => learning::online(library, peer)?,
                    "curve" => learning::curve(library, peer)?,
                    "knn" => one_thread.install(|| searching::knn(library, peer))?,
                    "locate" => searching::locate(library, peer)?,
                    _ => searching::read(library, peer)?,
                }
            }
        }
    }
    Ok(())
}
