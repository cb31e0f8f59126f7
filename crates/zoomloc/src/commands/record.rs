use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use ingest::Annotation;
use survey::{Level, Markers, Point};

use crate::console::{note, wrong_call};
use crate::guard;
use crate::input::Reading;

const SCANNERS: &str = "  A scan is the output of one of these, when it has heard something:
    iw dev wlan0 scan
    nmcli --mode multiline --fields BSSID,SSID,SIGNAL device wifi list --rescan yes
    netsh wlan show networks mode=bssid
    termux-wifi-scaninfo";

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("position").required(true).args(["at", "lat"]))]
pub struct Args {
    /// The survey to add to; it is made if it does not exist
    survey: PathBuf,
    /// Where the scan was taken, in metres from any corner
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = point)]
    at: Option<Point>,
    /// The latitude, in place of --at
    #[arg(long, requires = "lon", allow_negative_numbers = true)]
    lat: Option<f64>,
    /// The longitude
    #[arg(long, requires = "lat", conflicts_with = "at", allow_negative_numbers = true)]
    lon: Option<f64>,
    /// The floor's number or name
    #[arg(long, allow_negative_numbers = true)]
    floor: Option<String>,
    /// The building's name
    #[arg(long, allow_negative_numbers = true)]
    building: Option<String>,
    /// The room's name
    #[arg(long, allow_negative_numbers = true)]
    room: Option<String>,
    /// The device that scanned
    #[arg(long)]
    device: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

fn point(text: &str) -> Result<Point, &'static str> {
    let parse =
        |(x, y): (&str, &str)| Some(Point::new(x.trim().parse().ok()?, y.trim().parse().ok()?));
    text.split_once(',')
        .and_then(parse)
        .filter(|point| point.is_finite())
        .ok_or("expected two numbers, such as 3.5,7")
}

impl Args {
    pub fn run(self) -> Result<()> {
        let degrees = self.lon.zip(self.lat).map(Point::from);
        if degrees.is_some_and(|at| !(at.x.abs() <= 180.0 && at.y.abs() <= 90.0)) {
            return Err(wrong_call("--lat runs from -90 to 90, and --lon from -180 to 180"));
        }
        if self.survey == Path::new("-") || std::io::stdin().is_terminal() {
            return Err(wrong_call(
                "the survey is a file, and the scan comes on standard input\n  iw dev wlan0 scan | zoomloc record survey.csv --at 3.5,7",
            ));
        }
        guard::output(&self.survey, [&"-".into()])?;
        // Whether a very weak value is a marker shows only in the whole survey, so it is recorded.
        let reading = self.reading.following(Markers { weak_radio: true, ..Markers::default() });
        let scans =
            reading.table(Path::new("-")).map_err(|error| anyhow!("{error}\n{SCANNERS}"))?;
        if scans.recording.has_positions() {
            bail!(
                "standard input is a survey with positions of its own, not a scan\n  `zoomloc train` takes several surveys."
            );
        }
        let [floor, building, room, device] =
            [self.floor, self.building, self.room, self.device].map(|text| survey::label(&text?));
        let annotation = Annotation {
            position: self.at.or(degrees).unwrap_or_default(),
            degrees: degrees.is_some(),
            level: Level { building, floor },
            room,
            device,
        };
        let survey = ingest::record(&self.survey, &scans, &annotation)?;
        let readings: usize = scans.recording.scans().map(|scan| scan.readings().len()).sum();
        let (name, scans, places) =
            (self.survey.display(), survey.records.len(), survey.places().len());
        note(format_args!(
            "recorded {readings} readings; {name} now has {scans} scan(s) at {places} place(s)"
        ));
        Ok(())
    }
}
