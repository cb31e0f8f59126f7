use belief::SearchWindow;
use serde::Serialize;
use survey::setting::{Invalid, positive, require};
use survey::{Label, LatLon, Level, Point};

/// Whether an answer can be relied on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// The scan is like those of the survey.
    Ok,
    /// The scan fits nowhere well, so the position is probably wrong.
    Unfamiliar,
    /// The scan heard no known access point, and has no position.
    #[default]
    NoSignal,
    /// There was no scan. The position follows from earlier ones, and from the device's steps.
    Predicted,
    /// A line of a stream could not be read as a scan.
    Invalid,
}

impl Status {
    /// As every interface spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Unfamiliar => "unfamiliar",
            Self::NoSignal => "no-signal",
            Self::Predicted => "predicted",
            Self::Invalid => "invalid",
        }
    }
}

/// What is asked about a scan.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Query {
    /// The probability with which the radius is to hold the true position.
    pub coverage: f64,
    /// Stops the search at the first window of this radius or less.
    pub resolution: Option<f64>,
}

impl Default for Query {
    fn default() -> Self {
        Self { coverage: 0.9, resolution: None }
    }
}

impl Query {
    /// Fails on a value that is out of range.
    pub fn validate(&self) -> Result<(), Invalid> {
        require(
            self.coverage > 0.0 && self.coverage < 1.0,
            "coverage",
            self.coverage,
            "above 0 and below 1",
        )?;
        self.resolution.map_or(Ok(()), |resolution| positive("resolution", resolution))
    }
}

/// The answer for one scan.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fix {
    /// Whether it can be relied on.
    pub status: Status,
    /// Where the scan was taken, in the survey's coordinates.
    pub position: Option<Point>,
    /// The radius of the circle that holds the true position with the probability asked for.
    pub radius: Option<f64>,
    /// The building and floor.
    pub level: Level,
    /// The probability of that floor in that building, if the survey names either.
    pub floor_probability: Option<f64>,
    /// The likeliest room.
    pub room: Label,
    /// Its probability.
    pub room_probability: Option<f64>,
    /// Each room that has any probability, by its number in [`Runtime::rooms`](crate::Runtime::rooms).
    pub rooms: Vec<(usize, f64)>,
    /// The position on Earth, if the survey is georeferenced.
    pub degrees: Option<LatLon>,
    /// The windows of the search. The last is centred on the position.
    pub windows: Vec<SearchWindow>,
}

impl Fix {
    /// Whether it gives a position or a room.
    pub fn is_answer(&self) -> bool {
        matches!(self.status, Status::Ok | Status::Unfamiliar | Status::Predicted)
    }

    /// This position with the room of another answer. Where the scan is familiar to one of them alone, the device is
    /// on ground that only this one knows, and the other has no say.
    pub fn in_room(self, other: Self) -> Self {
        let rank = |fix: &Self| u8::from(fix.is_answer()) + u8::from(fix.status == Status::Ok);
        let Self { room, room_probability, rooms, .. } = match rank(&self).cmp(&rank(&other)) {
            std::cmp::Ordering::Less => return other,
            std::cmp::Ordering::Equal => other,
            std::cmp::Ordering::Greater => Self::default(),
        };
        Self { room, room_probability, rooms, ..self }
    }
}
