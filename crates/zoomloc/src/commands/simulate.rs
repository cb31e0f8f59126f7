use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use ingest::{Options, Source};
use survey::setting::within;
use survey::{HomePacket, Simulation, Survey, simulated_home, simulated_motion};

use crate::guard;
use terminal::console::{note, wrong_call};

/// No real table of motion has the last column, so one that has may be replaced.
const MOTION_HEADER: &str = "walk,time,ax,ay,az,qx,qy,qz,simulated";

#[derive(clap::Args)]
pub struct Args {
    /// The CSV file to write, or `-`
    #[arg(short, long, value_name = "SURVEY")]
    out: PathBuf,
    /// How many scans
    #[arg(long, default_value_t = 2000, value_name = "N")]
    scans: usize,
    /// Another seed surveys other places of the same building
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// Floor space, places and access points, as a multiple of 48 × 24 m on three floors
    #[arg(long, default_value_t = 1.0, value_name = "TIMES")]
    area: f64,
    /// Take the scans along walks, not standing at places
    #[arg(long)]
    walks: bool,
    /// Also write what the phone's sensors say along those walks
    #[arg(long, value_name = "FILE", requires = "walks")]
    motion: Option<PathBuf>,
    /// Write the packets that fixed receivers hear of a watch in a home of six rooms, for as many seconds as --scans
    #[arg(long, conflicts_with_all = ["area", "walks", "addresses", "turnover"])]
    home: bool,
    /// Addresses of each radio
    #[arg(long, default_value_t = 1, value_name = "N")]
    addresses: usize,
    /// The share of the radios that have been replaced by new ones
    #[arg(long, default_value_t = 0.0, value_name = "SHARE")]
    turnover: f64,
}

impl Args {
    pub fn run(self) -> Result<()> {
        within("--scans", self.scans, 1..=ingest::limits::SCANS)
            .and(within("--area", self.area, 0.05..=1000.0))
            .and(within("--addresses", self.addresses, 1..=16))
            .and(within("--turnover", self.turnover, 0.0..=1.0))
            .map_err(wrong_call)?;
        if let Some(motion) = &self.motion {
            guard::output(motion, [])?;
            guard::replaceable(motion, "simulated motion", |start| {
                start.starts_with(MOTION_HEADER.as_bytes())
            })?;
            if *motion == self.out {
                return Err(wrong_call("--out and --motion name the same file"));
            }
        }
        if self.out == Path::new("-") {
            return Ok(self.write(&mut std::io::stdout().lock())?);
        }
        // Every scan must be a simulated one, since real ones may have been recorded into the file.
        guard::replaceable(&self.out, "a simulated survey", |_| {
            let old = ingest::read(&Source::File(self.out.clone()), &Options::default());
            let is_home = |old: &Survey| {
                old.access_points.names().iter().all(|name| name.starts_with("simulated-"))
            };
            old.and_then(ingest::Table::into_survey_or_rooms)
                .is_ok_and(|old| Simulation::made(&old) || is_home(&old))
        })?;
        store::replace_with(&self.out, |file| self.write(file))
            .with_context(|| self.out.display().to_string())?;
        note(format_args!("wrote {} simulated scans to {}", self.scans, self.out.display()));
        Ok(())
    }

    fn write(&self, to: &mut dyn Write) -> std::io::Result<()> {
        let Self { scans, seed, addresses, turnover, .. } = *self;
        if self.home {
            let mut to = BufWriter::new(to);
            writeln!(to, "time,device,receiver,rssi,room")?;
            for HomePacket { seconds, device, receiver, dbm, room } in simulated_home(scans, seed) {
                writeln!(to, "{seconds},{device},{receiver},{dbm},{}", room.unwrap_or_default())?;
            }
            return to.flush();
        }
        let building = Simulation { addresses, turnover, ..Simulation::grown(self.area) };
        let survey =
            if self.walks { building.walks(scans, seed) } else { building.survey(scans, seed) };
        if let Some(motion) = &self.motion {
            store::replace_with(motion, |file| write_motion(&survey, seed, file))?;
        }
        ingest::write_survey(&survey, to)
    }
}

fn write_motion(walks: &Survey, seed: u64, to: impl Write) -> std::io::Result<()> {
    let mut to = BufWriter::new(to);
    writeln!(to, "{MOTION_HEADER}")?;
    for (record, seconds, up, turn) in simulated_motion(walks, seed) {
        let walk = record.scan.tags.walk.as_deref().unwrap_or_default();
        writeln!(to, "{walk},{seconds:.2},0,0,{up:.2},0,0,{turn:.4},1")?;
    }
    to.flush()
}
