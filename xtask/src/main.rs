//! `cargo xtask`: the project's automation. It parses arguments and calls the crates.

mod check;
mod lint;
mod programs;
mod reproduce;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use datasets::{Manifest, Part};
use terminal::console::{self, note};
use terminal::progress;

/// The matcher shares out its work itself, and candle's threads would fight it for the cores. glibc would hand each
/// tensor's memory back to the system. Either doubles the time.
const FOR_CANDLE: [(&str, &str); 3] = [
    ("RAYON_NUM_THREADS", "1"),
    ("MALLOC_MMAP_THRESHOLD_", "30000000"),
    ("MALLOC_TOP_PAD_", "100000000"),
];

#[derive(Parser)]
#[command(name = "cargo xtask", bin_name = "cargo xtask")]
enum Command {
    /// Run an experiment, and write its figure, numbers and report
    Reproduce(reproduce::Args),
    /// Rerun shortened experiments on the real data, and fail on drift
    Check(check::Args),
    /// Measure speed, beside the peers
    #[command(disable_help_flag = true)]
    Bench {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Train the matcher that every `zoom` model is given
    #[command(disable_help_flag = true)]
    Matcher {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Download and verify the data sets that have an address
    Data {
        /// Where to look for them first
        #[arg(long, value_name = "DIR")]
        data: Option<PathBuf>,
    },
    /// Run rustfmt, clippy and rustdoc, then ruff and mypy
    Lint,
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the workspace")
}

fn print(text: impl std::fmt::Display) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{text}")?)
}

fn fetch(data: Option<PathBuf>) -> Result<()> {
    let library = progress::library(data);
    for manifest in Manifest::all() {
        match library
            .fetch(&manifest, Part::Train)
            .and_then(|_| library.fetch(&manifest, Part::Test))
        {
            Ok(_) => print(format_args!(
                "{}: verified ({}; licence: {})",
                manifest.name, manifest.citation, manifest.licence
            ))?,
            Err(error) if error.unavailable && !manifest.can_be_downloaded() => note(error),
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

/// Runs a `program` of the workspace. It is not part of this one, so that drawing a figure does not build it.
fn run(program: &str, arguments: &[String], variables: &[(&str, &str)]) -> Result<()> {
    let mut cargo = programs::command("cargo");
    cargo
        .args(["run", "--release", "--bin", program, "--manifest-path"])
        .arg(root().join("Cargo.toml"));
    anyhow::ensure!(
        cargo.envs(variables.iter().copied()).arg("--").args(arguments).status()?.success(),
        "{program} failed"
    );
    Ok(())
}

fn main() -> ExitCode {
    console::hide_caught_panics();
    let outcome = match Command::parse() {
        Command::Reproduce(args) => args.run(),
        Command::Check(args) => args.run(),
        Command::Bench { arguments } => run("zoomloc-bench", &arguments, &[]),
        Command::Matcher { arguments } => run("zoomloc-matcher", &arguments, &FOR_CANDLE),
        Command::Data { data } => fetch(data),
        Command::Lint => lint::run(),
    };
    console::exit_status(outcome).into()
}
