use std::io::Write;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use anyhow::Result;
use scanners::{Radio, Readings};
use serde_json::{Map, Value, json};

use crate::posting::Poster;
use terminal::console::note;

#[derive(clap::Args)]
pub struct Args {
    /// Go on scanning, with this many seconds from the start of one sweep to the next
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    every: Option<Duration>,
    /// Stop after this many scans [default: 1, or never with --every]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    count: Option<u64>,
    /// The adapter, such as wlan0 [default: the first that can scan]
    #[arg(long, value_name = "NAME", value_parser = interface)]
    interface: Option<String>,
    /// Send the scans to `zoomloc serve --site` at this address, and print nothing
    #[arg(long, value_name = "URL", requires = "device")]
    post: Option<String>,
    /// What to call this device
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    #[command(flatten)]
    token: super::Token,
}

/// The least time between sweeps after one that gave nothing new.
const RETRY: Duration = Duration::from_secs(1);

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("expected a number of seconds")
}

fn interface(name: &str) -> Result<String, &'static str> {
    let is_name = !name.is_empty() && !name.starts_with('-');
    is_name.then(|| name.into()).ok_or("expected the name of an adapter")
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut started = Instant::now();
        let (radio, mut last) = Radio::find(self.interface, |text| note(text))?;
        let token = self.token.read()?;
        let mut poster = self.post.map(|site| Poster::new(&site, token));
        let mut print =
            |readings: &Readings| give(readings, self.device.as_deref(), poster.as_mut());
        print(&last)?;
        let mut left = self.count.unwrap_or(if self.every.is_some() { u64::MAX } else { 1 }) - 1;
        let every = self.every.unwrap_or_default();
        let mut failed = false;
        while left > 0 {
            std::thread::sleep(every.max(RETRY * failed.into()).saturating_sub(started.elapsed()));
            started = Instant::now();
            let readings = radio.sweep();
            failed = true;
            match readings {
                // An adapter that is busy for a moment should not end a walk.
                Err(error) if self.every.is_some() => note(format_args!("warning: {error:#}")),
                Ok(readings)
                    if radio.may_repeat
                        && readings.len() >= survey::Scan::DISTINCTIVE
                        && readings == last =>
                {
                    note("note: the system has no new sweep yet");
                }
                readings => {
                    (last, left, failed) = (readings?, left - 1, false);
                    print(&last)?;
                }
            }
        }
        poster.map_or(Ok(()), Poster::finish)
    }
}

fn give(readings: &Readings, device: Option<&str>, poster: Option<&mut Poster>) -> Result<()> {
    let milliseconds = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
    // Through its text, since −47.8 in 32 bits is −47.79999923706055 in 64.
    let number = |dbm: &f32| dbm.to_string().parse::<Value>().unwrap_or_default();
    let readings: Map<_, _> =
        readings.iter().map(|(name, dbm)| (name.clone(), number(dbm))).collect();
    if let Some(poster) = poster {
        return poster.send(json!({ "d": device, "f": "zoomloc", "t": milliseconds as u64, "s": { "wifi": readings } }));
    }
    let mut line = json!({ "time": milliseconds as f64 / 1e3, "readings": readings });
    device.into_iter().for_each(|device| line["device"] = device.into());
    Ok(writeln!(std::io::stdout(), "{line}")?)
}
