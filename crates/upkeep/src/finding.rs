use std::fmt;

use survey::{Frame, Level, Point, Tags, Transform};

/// A mistake in a survey. Its text says what was found and what was done about it.
#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    /// Scans that repeat the one before at another place, as a scanner's cache gives them.
    Repeats {
        /// Their indices.
        records: Vec<usize>,
        /// The first few of their places, as the survey spells them.
        places: Vec<String>,
    },
    /// Scans without a position that name no room or heard nothing.
    Unusable {
        /// How many there are.
        scans: usize,
    },
    /// An access point that is equally strong wherever it was heard.
    Hotspot {
        /// Its number.
        ap: u32,
        /// Its name.
        name: String,
        /// Its usual strength.
        dbm: f64,
        /// At how many places it was heard.
        places: usize,
    },
    /// Bluetooth addresses that change every few minutes.
    Rotating {
        /// Their numbers.
        aps: Vec<u32>,
    },
    /// A file whose scans sound like quite other spots of the other files.
    FarOff {
        /// Its name.
        file: String,
        /// How far from their positions the others put them.
        error: f64,
        /// How far off they put their own.
        usual: f64,
    },
    /// A file in which a floor or a room sounds like another one of the other files.
    Mislabelled {
        /// The file's name.
        file: String,
        /// What it calls that floor or room.
        name: String,
    },
    /// A place whose scans are like those of places far from it.
    Outlier {
        /// Where the survey says that it is.
        position: Point,
        /// Its floor.
        level: Level,
        /// The nearest of the places that it sounds like.
        sounds_like: Point,
        /// Whether it is farther from there than the rest of its floor is across.
        outside: bool,
        /// What the coordinates mean.
        frame: Frame,
    },
    /// Walks that sound as if they were taken somewhere else than they say.
    Shifted {
        /// Their names, and how far off each seems to be.
        walks: Vec<(String, f64)>,
        /// Their scans, if it is plain enough to leave those out.
        left_out: Option<Vec<(Point, Tags)>>,
    },
    /// Two files that give the same spots different coordinates.
    Misaligned {
        /// The file that the transform applies to, and the one whose coordinates it leads to.
        files: [String; 2],
        /// What would make them agree.
        transform: Transform,
    },
}

impl Finding {
    /// Whether only the surveyor can put it right. The others are repaired by leaving something out.
    pub fn is_fatal(&self) -> bool {
        matches!(
            self,
            Self::Misaligned { .. }
                | Self::FarOff { .. }
                | Self::Mislabelled { .. }
                | Self::Outlier { outside: true, .. }
        )
    }
}

/// A place as its survey spells it.
pub fn spelled(point: Point, level: &Level, frame: Frame) -> String {
    let at = match frame.to_degrees(point) {
        Some(at) if matches!(frame, Frame::Local(_)) => format!("{:.7}, {:.7}", at.lat, at.lon),
        _ => format!("{}, {}", point.x, point.y),
    };
    if *level == Level::default() { at } else { format!("{at} ({level})") }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Repeats { records, places } => write!(
                f,
                "{} scan(s) repeat the scan before at another place, as a scanner's cache does, and are left out: at {}{}",
                records.len(),
                places.join("; "),
                if records.len() > places.len() { "; …" } else { "" }
            ),
            Self::Unusable { scans } => {
                write!(f, "{scans} scan(s) name no room or heard nothing, and are left out")
            }
            Self::Rotating { aps } => write!(
                f,
                "{} addresses are private Bluetooth ones, which change every few minutes, and are left out",
                aps.len()
            ),
            Self::FarOff { file, error, usual } => write!(
                f,
                "{file} does not fit the other files: they put its scans {error:.1} from their positions, and their own {usual:.1}\n  Check its origin, its units, the order of x and y, and its floors."
            ),
            Self::Mislabelled { file, name } => write!(
                f,
                "{file} does not fit the other files: its scans of {name} sound like another of their floors or rooms\n  Check its names. If they are right and access points have moved, leave the older files out."
            ),
            Self::Hotspot { name, dbm, places, .. } => write!(
                f,
                "{name} is about {dbm:.0} dBm at all {places} places that hear it, as a hotspot is that the surveyor carries, and is left out"
            ),
            Self::Outlier { position, level, sounds_like, outside, frame } => {
                let at = spelled(*position, level, *frame);
                let like = spelled(*sounds_like, &Level::default(), *frame);
                let gap = position.distance(*sounds_like);
                write!(
                    f,
                    "the position {at} looks mistyped: its scans are like those at {like}, which is {gap:.1} away"
                )?;
                let outcome = if *outside {
                    "\n  It lies outside the rest of the survey. Correct it, or remove it."
                } else {
                    ". It is left out"
                };
                f.write_str(outcome)
            }
            Self::Shifted { walks, left_out } => {
                let named = walks.iter().map(|(name, shift)| format!("{name} by {shift:.0}"));
                let outcome = if left_out.is_some() {
                    "are left out"
                } else {
                    "may be misplaced, but are kept"
                };
                write!(
                    f,
                    "{} walk(s) disagree with the rest about where they went, and {outcome}: {}\n  Check where each began and ended.",
                    walks.len(),
                    named.collect::<Vec<_>>().join("; ")
                )
            }
            Self::Misaligned { files: [moved, other], transform } => write!(
                f,
                "{moved} and {other} give the same spots different coordinates: to fit {other}, those of {moved} would have to be {transform}\n  Give both the same origin, units and axes."
            ),
        }
    }
}
