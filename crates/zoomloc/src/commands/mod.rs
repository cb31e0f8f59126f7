//! One module for each subcommand.

pub mod drift;
pub mod evaluate;
pub mod export;
pub mod heal;
pub mod inspect;
pub mod locate;
pub mod record;
pub mod scan;
pub mod score;
pub mod serve;
pub mod simulate;
pub mod train;

use anyhow::Context;
use locator::{Query, Tracking};

use crate::input::Sensing;
use terminal::console::wrong_call;

/// What `locate` and `evaluate` ask about each scan.
#[derive(clap::Args)]
struct Asking {
    /// The probability with which the radius holds the true position
    #[arg(long, default_value_t = 0.9, value_name = "P", allow_negative_numbers = true)]
    coverage: f64,
    /// Stop the search at windows of this radius
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    resolution: Option<f64>,
    /// Follow each walk or device: an answer also uses the scans before it
    #[arg(long, conflicts_with = "smooth")]
    track: bool,
    /// The same with the scans after it too, so nothing is answered until the input ends
    #[arg(long)]
    smooth: bool,
    #[command(flatten)]
    sensing: Sensing,
}

impl Asking {
    fn tracking(&self) -> Tracking {
        Tracking::of(self.track, self.smooth)
    }

    fn query(&self) -> anyhow::Result<Query> {
        if self.sensing.motion.is_some() && self.tracking() == Tracking::Off {
            return Err(wrong_call("--motion goes with --track or --smooth"));
        }
        let query = Query { coverage: self.coverage, resolution: self.resolution };
        query.validate().map(|()| query).map_err(wrong_call)
    }
}

/// The secret that a server and its clients share.
#[derive(clap::Args)]
struct Token {
    /// A file with the server's token [default: $ZOOMLOC_TOKEN, or none]
    #[arg(long, value_name = "FILE")]
    token_file: Option<std::path::PathBuf>,
}

impl Token {
    fn read(&self) -> anyhow::Result<Option<String>> {
        let token = match &self.token_file {
            Some(path) => {
                Some(std::fs::read_to_string(path).with_context(|| path.display().to_string())?)
            }
            None => std::env::var("ZOOMLOC_TOKEN").ok().filter(|token| !token.is_empty()),
        };
        Ok(token.map(|token| token.trim().to_owned()))
    }
}
