#![doc = include_str!("../README.md")]

mod about;
mod answers;
mod commands;
mod facts;
mod figures;
mod guard;
mod input;
mod posting;
mod requiring;
mod rooms;
mod rows;
mod surroundings;

use std::ffi::OsString;

use clap::Parser;
use terminal::console;

/// Wi-Fi fingerprint positioning: from a survey of your building to positions you can trust.
///
/// A SURVEY or SCANS is a file, `-` for standard input, or a public data set as NAME:train or
/// NAME:test.
#[derive(Parser)]
#[command(name = "zoomloc", version)]
enum Command {
    /// Show how a survey was understood and what it covers, or describe a model
    Inspect(commands::inspect::Args),
    /// Train a model, and measure its error on walks or places that it held out
    Train(commands::train::Args),
    /// Write a small copy of a model for an app, without its survey
    Export(commands::export::Args),
    /// Give a position for each scan
    Locate(commands::locate::Args),
    /// Measure a model on scans whose positions are known
    Evaluate(commands::evaluate::Args),
    /// Judge anyone's predictions on a survey, and compare them
    Score(commands::score::Args),
    /// Tell from everyday scans whether a model's survey is stale, and why
    Drift(commands::drift::Args),
    /// Bring a stale model up to date from everyday scans
    Heal(commands::heal::Args),
    /// Scan with this machine's radio, and print JSON Lines for `record` and `locate`
    Scan(commands::scan::Args),
    /// Add the scans on standard input to a survey
    Record(commands::record::Args),
    /// Write a survey of a simulated building
    Simulate(commands::simulate::Args),
    /// Serve positions and a live map over HTTP; with --site, survey and train there too
    Serve(commands::serve::Args),
}

/// Runs the command line `args`, whose first is the program's name. Returns the exit status: 0, 2
/// for a wrong call, or 1.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    console::hide_caught_panics();
    let command = Command::try_parse_from(args).map_err(anyhow::Error::from);
    console::exit_status(command.and_then(|command| match command {
        Command::Inspect(args) => args.run(),
        Command::Train(args) => args.run(),
        Command::Export(args) => args.run(),
        Command::Locate(args) => args.run(),
        Command::Evaluate(args) => args.run(),
        Command::Score(args) => args.run(),
        Command::Drift(args) => args.run(),
        Command::Heal(args) => args.run(),
        Command::Scan(args) => args.run(),
        Command::Record(args) => args.run(),
        Command::Simulate(args) => args.run(),
        Command::Serve(args) => args.run(),
    }))
}
