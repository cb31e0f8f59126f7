use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::{Context, Result};
use ingest::{Audience, Options, Source};
use locator::{Model, Query, Tracking};
use server::{Broker, Limits, Models, Outlets, Server, Service};
use site::Site;
use survey::Recording;

use super::evaluate::evaluate;
use crate::input::ReadOptions;
use terminal::console::{note, wrong_call};

#[derive(clap::Args)]
pub struct Args {
    /// A model from `zoomloc train`. If the file is replaced, the new one takes over
    #[arg(required_unless_present = "site", conflicts_with = "site")]
    model: Option<PathBuf>,
    /// A folder, empty at first, to survey, train and keep a model in from the page
    #[arg(long, value_name = "DIR", conflicts_with = "test", env = "ZOOMLOC_SITE")]
    site: Option<PathBuf>,
    /// Publish tracked devices for Home Assistant. The password may be in $ZOOMLOC_MQTT_PASSWORD
    #[arg(
        long,
        value_name = "mqtt[s]://[USER[:PASSWORD]@]HOST[:PORT][/TOPIC]",
        env = "ZOOMLOC_MQTT",
        hide_env_values = true
    )]
    mqtt: Option<String>,
    /// The certificate that the broker's is signed with, in place of the system's
    #[arg(long, value_name = "FILE", requires = "mqtt", env = "ZOOMLOC_MQTT_CA")]
    mqtt_ca: Option<PathBuf>,
    /// Fixed receivers that publish on that broker: espresense or theengs
    #[arg(long, value_name = "KIND", value_delimiter = ',', env = "ZOOMLOC_RECEIVERS")]
    receivers: Vec<String>,
    #[arg(long, hide = true, value_name = "URL")]
    home_assistant: Option<String>,
    /// Track this one of the devices that receivers hear. On a site the page can choose them too
    #[arg(
        long,
        value_name = "DEVICE[=NAME]",
        value_delimiter = ',',
        env = "ZOOMLOC_FOLLOW",
        hide_env_values = true
    )]
    follow: Vec<String>,
    /// The address and port. Any but a loopback address needs a token
    #[arg(long, default_value = "127.0.0.1:8080", value_name = "ADDRESS", value_parser = address, env = "ZOOMLOC_LISTEN")]
    listen: SocketAddr,
    #[command(flatten)]
    token: super::Token,
    /// Scans with positions, for the page to search for and to show the errors of
    #[arg(long, value_name = "SURVEY")]
    test: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadOptions,
}

fn address(text: &str) -> Result<SocketAddr, std::net::AddrParseError> {
    text.replace("localhost", "127.0.0.1").parse()
}

fn source(name: &str) -> Result<server::Source, &'static str> {
    match &*name.to_lowercase() {
        "espresense" => Ok(server::Source::Espresense),
        "theengs" => Ok(server::Source::Theengs),
        "home-assistant" => Err(
            "Home Assistant passes on only the nearest proxy's packets, and rooms need every receiver's. Have each receiver publish over MQTT, or post to /v1/packets",
        ),
        _ => Err("the kinds of --receivers are espresense and theengs"),
    }
}

/// Reads what was pasted into the page.
fn read_scan(text: &str) -> Result<Vec<(String, f32)>, String> {
    // A list of scans would be taken for a scanner's list of access points.
    let listed: Vec<serde_json::Value> = serde_json::from_str(text).unwrap_or_default();
    let text = match &listed[..] {
        [only] if only["readings"].is_object() => &only.to_string(),
        [first, ..] if first["readings"].is_object() => {
            return Err(format!("this is {} scans; paste one", listed.len()));
        }
        _ => text,
    };
    let source = Source::Bytes { name: "the scan".into(), bytes: format!("\u{feff}{text}").into() };
    // The model decides later whether a very weak value is a reading, and a placeholder an access point.
    let options = Options { weak_radio: true, placeholders: true, ..Options::default() };
    let table = ingest::read_scans(&source, &options).next().ok_or("there is no scan")?;
    let pasted = table.map_err(|error| error.cause)?.recording;
    let [only] = &pasted.observations[..] else {
        return Err(format!("this is {} scans; paste one", pasted.observations.len()));
    };
    Ok(pasted.access_points.named(&only.scan).map(|(name, dbm)| (name.into(), dbm)).collect())
}

/// Reads a site's surveys, and joins them.
fn read_surveys(files: &[PathBuf], also_missing: Option<f32>) -> Result<Recording, String> {
    let options = Options { also_missing, ..Options::default() };
    let mut tables = files.iter().map(|file| ingest::read(&Source::File(file.clone()), &options));
    let first = tables.next().ok_or("there is no survey")?;
    let joined = first.and_then(|first| tables.try_fold(first, |all, table| all.join(table?)));
    joined.map(|table| table.recording).map_err(|error| error.to(Audience::NO_OPTIONS).to_string())
}

impl Args {
    pub fn run(self) -> Result<()> {
        let token = self.token.read()?;
        server::check_access(self.listen, token.as_deref()).map_err(|error| {
            wrong_call(format!("{error}\n  Set ZOOMLOC_TOKEN, or pass --token-file."))
        })?;
        // macOS allows 256 open files unless asked, which connections alone would use up.
        rlimit::increase_nofile_limit(1024).ok();
        // An environment variable may be set and empty.
        let kinds = self.receivers.iter().map(|kind| kind.trim()).filter(|kind| !kind.is_empty());
        let kinds = kinds.chain(self.home_assistant.map(|_| "home-assistant"));
        let sources: Vec<_> = kinds.map(source).collect::<Result<_, _>>().map_err(wrong_call)?;
        let mqtt = self.mqtt.filter(|url| !url.is_empty());
        if mqtt.is_none() && !sources.is_empty() {
            return Err(wrong_call("--receivers needs --mqtt, the broker that they publish on"));
        }
        let password = std::env::var("ZOOMLOC_MQTT_PASSWORD").ok();
        let broker = mqtt
            .map(|url| Broker::new(&url, password, self.mqtt_ca.as_deref()))
            .transpose()
            .map_err(wrong_call)?
            .map(|broker| broker.listening_to(sources));
        let mut test = None;
        let model = match (self.site, self.model.unwrap_or_default()) {
            (Some(folder), _) => {
                let site = Site::open(&folder, read_surveys)
                    .with_context(|| folder.display().to_string())?;
                Models::Site(site.into())
            }
            (None, path) => {
                let model = Model::load(&path)?;
                if let Some(name) = self.test {
                    let reading = self.reading.following(model.runtime.conventions.markers());
                    test = Some(evaluate(
                        &model,
                        reading.table(&name)?,
                        Tracking::Off,
                        Query::default(),
                    )?);
                }
                Models::One(model.into(), Some(path))
            }
        };
        let service = Service { model, test, token, read_scan, limits: Limits::default() };
        let server =
            Server::bind_with(self.listen, service, Outlets { broker, note: |text| note(text) })?;
        for wanted in
            self.follow.iter().map(|wanted| wanted.trim()).filter(|wanted| !wanted.is_empty())
        {
            let (device, name) = wanted
                .split_once('=')
                .map_or((wanted, None), |(device, name)| (device, Some(name.trim())));
            server.follow(device, name.filter(|name| !name.is_empty())).map_err(wrong_call)?;
        }
        note(format_args!("listening on http://{}", server.address()));
        server.run_until_signal();
        Ok(())
    }
}
