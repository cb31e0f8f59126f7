//! A table of a phone's sensors, and which scans its samples go with.

use std::collections::{BTreeMap, HashMap};

use survey::{Label, Pedometer, Recording, Sample, Tags, quantile};

use crate::read::read_content;
use crate::table::Sensed;
use crate::tables::Wanted;
use crate::{Audience, Error, Options, Source};

/// The acceleration of a phone that is carried is usually within these m/s².
const WITH_GRAVITY: std::ops::Range<f64> = 7.0..13.0;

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
            for Sensed { line, labels, time, values } in table.sensed {
                let values = values.map(f64::from);
                let seconds = time.and_then(|time| time.seconds()).unwrap_or(f64::NAN);
                // A row lacks a sensor that had yet to report.
                if !values[..6].iter().any(|value| value.is_nan()) {
                    let sample = Sample::new(seconds, &values[..3], &values[3..]);
                    let sample = sample.map_err(|error| Error::new(error, "").at(line))?;
                    samples.entry(sequences[labels].clone()).or_default().push(sample);
                }
            }
            check(&mut samples)?;
            Ok(Self { name: source.to_string(), samples, pedometers: HashMap::new() })
        };
        read().map_err(|error: Error| error.to(Audience::NO_OPTIONS).inside(source))
    }

    /// Gives each scan that has a time its [odometer](Tags::odometer). Fails if there are several scans, and the
    /// samples go with none of them.
    pub fn attach(&mut self, recording: &mut Recording) -> Result<(), Error> {
        let mut is_used = recording.observations.len() == 1;
        for scan in recording.observations.iter_mut().map(|observation| &mut observation.scan) {
            let Some(seconds) = scan.seconds() else { continue };
            let sequence = sequence(&scan.tags);
            if !self.pedometers.contains_key(&sequence) {
                self.pedometers.insert(sequence.clone(), self.pedometer(&sequence)?);
            }
            let pedometer = &self.pedometers[&sequence];
            is_used |= pedometer.covers(seconds);
            scan.tags.odometer = Some(pedometer.at(seconds).into());
        }
        let cause = "no scan was taken during this motion";
        let remedy = "Give the scans a `time` on the same clock, and the same `walk` or `device`.";
        is_used.then_some(()).ok_or_else(|| Error::new(cause, remedy).inside(&self.name))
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

/// Puts the `samples` in order. Fails if no steps could be counted from them.
fn check(samples: &mut BTreeMap<Sequence, Vec<Sample>>) -> Result<(), Error> {
    samples.values_mut().for_each(|run| run.sort_by(|a, b| a.seconds().total_cmp(&b.seconds())));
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
