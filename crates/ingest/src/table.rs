use survey::Survey;

use crate::Error;

/// The scans of one input, and how it was understood.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// What messages call the input.
    pub name: String,
    /// The scans. Without [`Self::has_positions`], all lie at the origin.
    pub survey: Survey,
    /// Whether the input gave positions, and they were read.
    pub has_positions: bool,
    /// The input's own marker for "not heard", if it is none of those that always mean that.
    pub missing: Option<f32>,
    /// The unit of length that the headers of the positions state, if any.
    pub unit: Option<&'static str>,
    /// The decimal mark of the positions, if any of them has one.
    pub decimal_mark: Option<char>,
    /// How each rule of reading applied: a topic and a finding.
    pub understood: Vec<(&'static str, String)>,
    /// What was left out, for the user to see.
    pub notes: Vec<String>,
}

impl Table {
    /// Appends the scans of another survey, matching access points by name.
    pub fn join(mut self, other: Self) -> Result<Self, Error> {
        self.check_positions()?;
        let name = other.name.clone();
        if let Some((first, own)) = self.unit.zip(other.unit).filter(|(a, b)| a != b) {
            let cause = format!("its positions are in {own}, and those before it in {first}");
            return Err(Error::new(cause, "Give all in one unit.").inside(name));
        }
        (self.unit, self.missing) = (self.unit.or(other.unit), self.missing.or(other.missing));
        self.survey
            .extend(other.into_survey()?)
            .map_err(|error| Error::new(error, "").inside(name))?;
        Ok(self)
    }

    /// The survey, if the scans have positions.
    pub fn into_survey(self) -> Result<Survey, Error> {
        self.check_positions().map(|()| self.survey)
    }

    fn check_positions(&self) -> Result<(), Error> {
        let error = match (self.has_positions, self.survey.records.is_empty()) {
            (true, false) => return Ok(()),
            (_, true) => Error::new("there are no scans", ""),
            (false, _) => Error::new(
                "the scans have no positions",
                "Name their columns with --map x=HEADER,y=HEADER, or with --columns if there is no header.\nIf they are in a second file, give it with --positions.",
            ),
        };
        Err(error.inside(&self.name))
    }
}
