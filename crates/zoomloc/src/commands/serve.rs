use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::{Context, Result};
use ingest::{Audience, Options, Source};
use locator::{Model, Query, Tracking};
use server::{Limits, Server, Service};

use super::evaluate::evaluate;
use crate::console::{note, wrong_call};
use crate::input::Reading;

#[derive(clap::Args)]
pub struct Args {
    /// A model from `zoomloc train`
    model: PathBuf,
    /// The address and port. Any but a loopback address needs a token
    #[arg(long, default_value = "127.0.0.1:8080", value_name = "ADDRESS", value_parser = address)]
    listen: SocketAddr,
    /// A file with the token that clients must send [default: $ZOOMLOC_TOKEN, or none]
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Scans with positions, for the page to search for and to show the errors of
    #[arg(long, value_name = "SURVEY")]
    test: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

fn address(text: &str) -> Result<SocketAddr, std::net::AddrParseError> {
    text.replace("localhost", "127.0.0.1").parse()
}

/// Reads what was pasted into the page.
fn read_scan(text: &str) -> Result<Vec<(String, f32)>, String> {
    let source = Source::Bytes { name: "the scan".into(), bytes: format!("\u{feff}{text}").into() };
    // The model decides later whether a very weak value is a reading, and a placeholder an access point.
    let options = Options { weak_radio: true, placeholders: true, ..Options::default() };
    let table = ingest::read_scans(&source, &options).next().ok_or("there is no scan")?;
    let pasted = table.map_err(|error| error.to(Audience::NO_OPTIONS).to_string())?.recording;
    let [only] = &pasted.observations[..] else {
        return Err(format!("this is {} scans; paste one", pasted.observations.len()));
    };
    Ok(pasted.access_points.named(&only.scan).map(|(name, dbm)| (name.into(), dbm)).collect())
}

impl Args {
    pub fn run(self) -> Result<()> {
        let token = match &self.token_file {
            Some(path) => {
                Some(std::fs::read_to_string(path).with_context(|| path.display().to_string())?)
            }
            None => std::env::var("ZOOMLOC_TOKEN").ok().filter(|token| !token.is_empty()),
        };
        let token = token.map(|token| token.trim().to_owned());
        server::check_access(self.listen, token.as_deref()).map_err(|error| {
            wrong_call(format!("{error}\n  Set ZOOMLOC_TOKEN, or pass --token-file."))
        })?;
        let model = Model::load(&self.model)?;
        let reading = self.reading.following(model.markers());
        let test = self
            .test
            .map(|name| evaluate(&model, &reading, &name, Tracking::Off, Query::default()))
            .transpose()?;
        let service = Service { model, test, token, read_scan, limits: Limits::default() };
        let server = Server::bind(self.listen, service)
            .with_context(|| format!("cannot listen on {}", self.listen))?;
        note(format_args!("listening on http://{}", server.address()));
        server.run_until_signal();
        Ok(())
    }
}
