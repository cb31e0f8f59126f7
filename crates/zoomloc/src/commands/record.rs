use std::collections::HashSet;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use ingest::{Annotation, Recorded, Source};
use survey::{Level, Markers, Point};

use crate::guard;
use crate::input::{ReadOptions, noted};
use terminal::console::{note, wrong_call};

const SCANNERS: &str =
    "  A scan is the output of `zoomloc scan`, or of a scanner such as iw, nmcli or netsh.";

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("where").required(true).multiple(true).args(["at", "lat", "room"]))]
pub struct Args {
    /// The survey to add to; it is made if it does not exist
    survey: PathBuf,
    /// Where the scan was taken, in metres from any corner
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = point)]
    at: Option<Point>,
    /// The latitude, in place of --at
    #[arg(long, requires = "lon", conflicts_with = "at", allow_negative_numbers = true)]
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
    /// The room's name. It is enough by itself, for a survey of rooms
    #[arg(long, allow_negative_numbers = true)]
    room: Option<String>,
    /// The device that scanned
    #[arg(long)]
    device: Option<String>,
    #[command(flatten)]
    reading: ReadOptions,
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
                "the survey is a file, and the scan comes on standard input\n  zoomloc scan | zoomloc record survey.csv --at 3.5,7",
            ));
        }
        guard::output(&self.survey, [&"-".into()])?;
        let [floor, building, room, device] =
            [self.floor, self.building, self.room, self.device].map(|text| survey::label(&text?));
        if self.at.or(degrees).is_none() && room.as_deref().is_none_or(survey::is_absent) {
            return Err(wrong_call(
                "--room needs a name, and not one that a table takes for an empty cell",
            ));
        }
        let annotation = Annotation {
            position: self.at.or(degrees),
            degrees: degrees.is_some(),
            level: Level { building, floor },
            room,
            device,
        };
        // Whether a very weak value is a marker shows only in the whole survey, so it is recorded.
        let options =
            self.reading.following(Markers { weak_radio: true, ..Markers::default() }).options()?;
        for scans in ingest::read_each(&Source::Stdin, &options) {
            let scans = noted(scans.map_err(|error| anyhow!("{error}\n{SCANNERS}"))?);
            if scans.recording.has_positions() {
                bail!(
                    "standard input is a survey with positions of its own, not a scan\n  `zoomloc train` takes several surveys."
                );
            }
            let readings: usize = scans.recording.scans().map(|scan| scan.readings().len()).sum();
            let state = describe(&ingest::record(&self.survey, &scans, &annotation)?);
            note(format_args!("recorded {readings} readings; {} {state}", self.survey.display()));
        }
        Ok(())
    }
}

fn describe(Recorded { id, survey }: &Recorded) -> String {
    let Some(survey) = survey else { return format!("has them as scan {id}") };
    let truths = survey.observations.iter().map(|observation| &observation.truth);
    let places: HashSet<_> =
        truths.map(|at| (at.position.map(Point::key).ok_or(&at.room), &at.level)).collect();
    format!("now has {} scan(s) at {} place(s)", survey.observations.len(), places.len())
}
