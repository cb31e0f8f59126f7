use survey::{Recording, Survey, Time};

use crate::Error;

/// The columns of `zoomloc locate` that are read besides those that have a role.
pub(crate) const STATED: [&str; 3] = ["radius", "floor_probability", "status"];

/// The columns of a table of motion. The last is optional.
pub(crate) const SENSED: [&str; 7] = ["ax", "ay", "az", "qx", "qy", "qz", "qw"];

/// A row of a table of motion.
#[derive(Clone, Debug)]
pub(crate) struct Sensed {
    pub line: u64,
    /// The number of the scan that has its labels.
    pub labels: usize,
    pub time: Option<Time>,
    /// Under [`SENSED`]. An empty cell is NaN.
    pub values: [f32; 7],
}

/// A row's cells under [`STATED`].
pub(crate) type Stated = [Option<String>; 3];

/// The scans of one input, and how it was understood.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// What messages call the input.
    pub name: String,
    /// The scans, with what the input says about where they were taken.
    pub recording: Recording,
    /// The unit of length that the headers of the positions state, if any.
    pub unit: Option<&'static str>,
    /// The decimal mark of the positions, if any of them has one.
    pub decimal_mark: Option<char>,
    /// How each rule of reading applied: a topic and a finding.
    pub understood: Vec<(&'static str, String)>,
    /// What was left out, for the user to see.
    pub notes: Vec<String>,
    /// Whether its readings came from a column each.
    pub(crate) is_wide: bool,
    /// For each of a table's predictions, what it states besides its answer.
    pub(crate) stated: Vec<Stated>,
    /// The rows of a table of motion. Its scans only hold their devices and walks.
    pub(crate) sensed: Vec<Sensed>,
}

impl Table {
    /// Notes `what` there are `count` of, if any.
    pub(crate) fn note(&mut self, what: &str, count: usize) {
        self.notes.extend((count > 0).then(|| format!("{what}: {count}")));
    }

    /// Appends the scans of another survey, matching access points by name. Each scan then has its
    /// file among its tags.
    pub fn join(self, other: Self) -> Result<Self, Error> {
        let name = other.name.clone();
        if let Some((first, unit)) = self.unit.zip(other.unit).filter(|(a, b)| a != b) {
            let cause = format!("its positions are in {unit}, and those before it in {first}");
            return Err(Error::new(cause, "Give all in one unit.").inside(name));
        }
        let unit = self.unit.or(other.unit);
        let missing = self.recording.missing.or(other.recording.missing);
        let window = self.recording.window.or(other.recording.window);
        let understood = self.understood.clone();
        let joined = Self { name: self.name.clone(), understood, unit, ..Self::default() };
        let mut survey = self.into_tagged_survey()?;
        survey
            .extend(other.into_tagged_survey()?)
            .map_err(|error| Error::new(error, "").inside(name))?;
        Ok(Self { recording: Recording { missing, window, ..survey.into() }, ..joined })
    }

    /// The survey, if the scans have positions.
    pub fn into_survey(mut self) -> Result<Survey, Error> {
        if !self.recording.has_positions() {
            self.recording.observations.iter_mut().for_each(|scan| scan.truth.room = None);
        }
        self.into_survey_or_rooms()
    }

    /// The survey, if the scans have positions or else rooms.
    pub fn into_survey_or_rooms(self) -> Result<Survey, Error> {
        if self.recording.observations.is_empty() {
            return Err(Error::new("there are no scans", "").inside(&self.name));
        }
        let remedy = match self.understood.iter().any(|(topic, _)| *topic == "readings") {
            true => {
                "Name their columns with `--map x=HEADER,y=HEADER`, or with `--columns` if there is no header.\nIf they are in a second file, give it with `--positions`.\nA column `room` will do in their place for a model of rooms."
            }
            false => {
                "Give each its `x` and `y`, or its `lat` and `lon`, or its `room`; `zoomloc record` does."
            }
        };
        let error = Error::new("the scans have no positions", remedy);
        self.recording.into_survey().ok_or_else(|| error.inside(&self.name))
    }

    /// Reads all dates in one order of day and month, and notes the times that leave a doubt. A header may have said
    /// how many of its numbers there are `per_second`.
    pub(crate) fn settle_times(&mut self, per_second: Option<f64>) {
        let scanned = self.recording.observations.iter_mut().map(|scan| &mut scan.scan.tags.time);
        let times = scanned.chain(self.sensed.iter_mut().map(|row| &mut row.time)).flatten();
        let mut times: Vec<&mut Time> = times.collect();
        if let Some(per_second) = per_second {
            times.iter_mut().for_each(|time| time.count(per_second));
        }
        self.notes.extend(Time::settle(times));
    }

    fn into_tagged_survey(self) -> Result<Survey, Error> {
        let file: std::sync::Arc<str> = self.name.as_str().into();
        let mut survey = self.into_survey_or_rooms()?;
        for record in &mut survey.records {
            record.scan.tags.file.get_or_insert_with(|| file.clone());
        }
        Ok(survey)
    }
}
