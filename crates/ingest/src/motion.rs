//! A table of a phone's sensors, and which scans its samples go with.

use std::collections::{BTreeMap, HashMap};

use survey::{Label, NotMotion, Pedometer, Sample, Tags, Time, quantile};

use crate::read::read_content;
use crate::table::Sensed;
use crate::tables::Wanted;
use crate::{Audience, Error, Options, Source, Table};

/// The acceleration of a phone that is carried is usually within these m/s².
const WITH_GRAVITY: std::ops::Range<f64> = 7.0..13.0;

/// A rotation holds for so many seconds.
const OLDEST_ROTATION: f64 = 1.0;

/// A device and a walk.
type Sequence = (Label, Label);

/// The samples of each device and walk.
#[derive(Debug)]
pub struct Motion {
    name: String,
    samples: BTreeMap<Sequence, Vec<Sample>>,
    /// For each sequence of the scans so far.
    pedometers: HashMap<Sequence, Pedometer>,
}

fn sequence(tags: &Tags) -> Sequence {
    let plain = |label: &Label| label.as_ref().map(|name| name.to_lowercase().into());
    (plain(&tags.device), plain(&tags.walk))
}

impl Motion {
    /// Reads a table with `time`, `ax`, `ay`, `az`, `qx`, `qy` and `qz`.
    pub fn read(source: &Source) -> Result<Self, Error> {
        let read = || {
            let table = read_content(source.open()?, &Options::default(), Wanted::Motion)?;
            let mut samples: BTreeMap<_, Vec<Sample>> = BTreeMap::new();
            let sequences: Vec<Sequence> =
                table.recording.scans().map(|scan| sequence(&scan.tags)).collect();
            let mut rows = table.sensed;
            let seconds =
                |row: &Sensed| row.time.as_ref().and_then(Time::seconds).unwrap_or(f64::NAN);
            rows.sort_by(|a, b| seconds(a).total_cmp(&seconds(b)));
            // Each sensor may have rows of its own, so an acceleration goes with the latest rotation.
            let mut rotations: HashMap<&Sequence, (f64, [f64; 4])> = HashMap::new();
            for row in &rows {
                let sequence = &sequences[row.labels];
                let [ax, ay, az, rotation @ ..] = row.values.map(f64::from);
                if !rotation[..3].iter().any(|value| value.is_nan()) {
                    rotations.insert(sequence, (seconds(row), rotation));
                }
                let Some(&(then, rotation)) = rotations.get(sequence) else { continue };
                if (ax + ay + az).is_nan() || seconds(row) - then > OLDEST_ROTATION {
                    continue;
                }
                let sample = Sample::new(seconds(row), &[ax, ay, az], &rotation);
                let sample = sample.map_err(|error| Error::new(error, "").at(row.line))?;
                samples.entry(sequence.clone()).or_default().push(sample);
            }
            check(&samples)?;
            Ok(Self { name: source.to_string(), samples, pedometers: HashMap::new() })
        };
        read().map_err(|error: Error| error.to(Audience::NO_OPTIONS).inside(source))
    }

    /// Gives each scan that has a time its [odometer](Tags::odometer). If there are several scans, notes how many have no
    /// samples, and fails if all have none.
    pub fn attach(&mut self, table: &mut Table) -> Result<(), Error> {
        let all = table.recording.observations.len();
        let mut covered = 0;
        for scan in table.recording.observations.iter_mut().map(|observation| &mut observation.scan)
        {
            let Some(seconds) = scan.seconds() else { continue };
            let sequence = sequence(&scan.tags);
            if !self.pedometers.contains_key(&sequence) {
                self.pedometers.insert(sequence.clone(), self.pedometer(&sequence)?);
            }
            let pedometer = &self.pedometers[&sequence];
            covered += usize::from(pedometer.covers(seconds));
            scan.tags.odometer = Some(pedometer.at(seconds).into());
        }
        if all > 1 && covered == 0 {
            let remedy = "Give them the same `walk` or `device` too. A spreadsheet may have rounded the times.";
            return Err(Error::new(NotMotion::Clock, remedy).inside(&self.name));
        }
        table.note(
            "scans that were taken while there was no motion",
            if all > 1 { all - covered } else { 0 },
        );
        Ok(())
    }

    /// A device or a walk that only one of the tables names is no reason to keep samples from scans.
    fn pedometer(&self, (device, walk): &Sequence) -> Result<Pedometer, Error> {
        let fits =
            |ours: &Label, theirs: &Label| ours.is_none() || theirs.is_none() || ours == theirs;
        let fitting =
            self.samples.iter().filter(|(key, _)| fits(device, &key.0) && fits(walk, &key.1));
        let mut runs: Vec<&Vec<Sample>> = fitting.map(|(_, samples)| samples).collect();
        runs.sort_by(|a, b| a[0].seconds().total_cmp(&b[0].seconds()));
        let mut pedometer = Pedometer::default();
        for run in runs {
            if pedometer.latest() > Some(run[0].seconds()) {
                let cause = "it has several walks or devices at one time, and the scans do not say which is theirs";
                return Err(Error::new(cause, "Give the scans their `walk` or `device`.")
                    .inside(&self.name));
            }
            run.iter().for_each(|&sample| pedometer.add(sample));
        }
        Ok(pedometer)
    }
}

/// Fails if no steps could be counted from the `samples`.
fn check(samples: &BTreeMap<Sequence, Vec<Sample>>) -> Result<(), Error> {
    let usual = quantile(samples.values().flatten().map(Sample::acceleration), 0.5)
        .ok_or_else(|| Error::new("no row has both an acceleration and a rotation", ""))?;
    if !WITH_GRAVITY.contains(&usual) {
        let cause = format!("the acceleration is usually {usual:.1}, where gravity alone is 9.8");
        return Err(Error::new(cause, "Give it in m/s², with gravity."));
    }
    let pairs = samples.values().flat_map(|run| run.windows(2));
    let gaps = pairs.map(|pair| pair[1].seconds() - pair[0].seconds()).filter(|&gap| gap > 0.0);
    match quantile(gaps, 0.5) {
        Some(gap) if gap > 0.15 => Err(Error::new(
            format!("the samples' times are {gap:.2} s apart, which is too far to count steps"),
            "Record at least ten a second, and save their times with the fractions. If they are not seconds, say so in the header: `time (ns)`.",
        )),
        _ => Ok(()),
    }
}
