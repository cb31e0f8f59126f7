use std::path::PathBuf;

use survey::Markers;
use survey::packets::WINDOWS;

use crate::Error;
use crate::error::quoted;

/// What a column that is not a reading holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs, reason = "each is its name")]
pub enum Role {
    X,
    Y,
    Lat,
    Lon,
    Floor,
    Building,
    Room,
    Device,
    Walk,
    Time,
    Date,
    Scan,
    Ap,
    Rssi,
    Uuid,
    Major,
    Minor,
    Receiver,
}

impl Role {
    pub(crate) const ALL: [Self; 18] = {
        use Role::*;
        [
            X, Y, Lat, Lon, Floor, Building, Room, Device, Walk, Time, Date, Scan, Ap, Rssi, Uuid,
            Major, Minor, Receiver,
        ]
    };

    /// What names the access point of a long table's row.
    pub(crate) const RADIO: [Self; 5] =
        [Self::Ap, Self::Uuid, Self::Major, Self::Minor, Self::Receiver];

    /// Its name in options and headers.
    pub fn name(self) -> &'static str {
        [
            "x", "y", "lat", "lon", "floor", "building", "room", "device", "walk", "time", "date",
            "scan", "ap", "rssi", "uuid", "major", "minor", "receiver",
        ][self as usize]
    }

    /// The roles of the two coordinates, east first, among those that an input `has`.
    pub(crate) fn axes(has: impl Fn(Self) -> bool) -> Option<[Self; 2]> {
        [[Self::X, Self::Y], [Self::Lon, Self::Lat]]
            .into_iter()
            .find(|axes| axes.map(&has) == [true; 2])
    }

    pub(crate) fn is_coordinate(self) -> bool {
        self <= Self::Lon
    }

    fn parse(name: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|role| role.name().eq_ignore_ascii_case(name.trim())).ok_or_else(
            || {
                let roles = Self::ALL.map(Self::name).join(", ");
                Error::new(
                    format!("{} is not a role", quoted(name)),
                    format!("The roles are {roles}."),
                )
            },
        )
    }
}

/// What a file cannot tell about itself. Most need none of it.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A second file with the positions, row by row.
    pub positions: Option<PathBuf>,
    /// The roles of the columns of a file with no header (of `positions`, if given). In a wide file,
    /// [`Role::Rssi`] stands for all the readings.
    pub columns: Option<Vec<Option<Role>>>,
    /// The roles of headers that are not recognised.
    pub map: Vec<(Role, String)>,
    /// Which headers are readings.
    pub aps: Option<glob::Pattern>,
    /// The file's marker for "not heard".
    pub missing: Option<f32>,
    /// The same, where it is a word such as `ND`.
    pub missing_word: Option<String>,
    /// The marker of the survey that a model was trained on. The file may still have another.
    pub also_missing: Option<f32>,
    /// Whether values of −105 and below are known to be readings, as they are for the model of a
    /// weak radio.
    pub weak_radio: bool,
    /// Whether placeholder addresses are kept, as they are for a model that knows one.
    pub placeholders: bool,
    /// How many seconds a scan that is made from packets looks back. Without it, that is chosen from the packets.
    pub window: Option<f64>,
    /// That of a model or an earlier survey. Unlike `window`, it does not vouch for the file's times.
    pub usual_window: Option<f64>,
    /// Whether the scans are for a trained model. Their labels then have no say in that choice.
    pub is_for_model: bool,
}

impl Options {
    /// The same options with one more, named and spelled as on the command line.
    pub fn with(self, name: &str, value: &str) -> Result<Self, Error> {
        Ok(match name {
            "positions" => Self { positions: Some(value.into()), ..self },
            "columns" => Self { columns: Some(Self::parse_columns(value)?), ..self },
            "map" => Self { map: Self::parse_map(value)?, ..self },
            "aps" => Self { aps: Some(Self::parse_aps(value)?), ..self },
            "missing" => match value.trim().parse::<f32>() {
                Ok(number) if number.is_finite() => Self { missing: Some(number), ..self },
                // The marker is a word, so no number in the file is to be taken for one.
                _ => Self { missing: Some(100.0), missing_word: Some(value.trim().into()), ..self },
            },
            "window" => {
                let window = value.trim().parse().ok().filter(|window| WINDOWS.contains(window));
                let refusal = || {
                    Error::new(
                        format!("{} is no window", quoted(value)),
                        "Give from 1 to 600 seconds.",
                    )
                };
                Self { window: Some(window.ok_or_else(refusal)?), ..self }
            }
            _ => {
                let remedy = "The options are positions, columns, map, aps, missing and window.";
                return Err(Error::new(format!("{} is no reading option", quoted(name)), remedy));
            }
        })
    }

    /// The same options, for scans that go by a model's `markers`.
    pub fn following(self, markers: Markers) -> Self {
        let Markers { inherited, weak_radio, placeholders, window, is_for_model, .. } = markers;
        Self {
            also_missing: inherited,
            weak_radio,
            placeholders,
            usual_window: window,
            is_for_model,
            ..self
        }
    }

    pub(crate) fn markers(&self) -> Markers {
        let Self { missing, also_missing, weak_radio, placeholders, window, is_for_model, .. } =
            *self;
        Markers {
            own: missing,
            inherited: also_missing,
            weak_radio,
            placeholders,
            window: window.or(self.usual_window),
            is_for_model,
        }
    }

    /// As [`Self::with`], for each name and value.
    pub fn with_all(
        self,
        named: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Self, Error> {
        named
            .into_iter()
            .try_fold(self, |all, (name, value)| all.with(name.as_ref(), value.as_ref()))
    }

    /// Reads a list such as `x,y,_,floor` or `*,x,y`.
    pub fn parse_columns(list: &str) -> Result<Vec<Option<Role>>, Error> {
        let role = |name: &str| match name.trim() {
            "_" => Ok(None),
            "*" => Ok(Some(Role::Rssi)),
            name => Role::parse(name).map(Some),
        };
        let roles: Vec<_> = list.split(',').map(role).collect::<Result<_, _>>()?;
        once_each(roles.iter().flatten().copied())?;
        Ok(roles)
    }

    /// Reads a list such as `x=Pos_x,floor=Level`.
    pub fn parse_map(list: &str) -> Result<Vec<(Role, String)>, Error> {
        let pair = |pair: &str| match pair.split_once('=') {
            Some((role, header)) => Ok((Role::parse(role)?, header.trim().to_owned())),
            None => Err(Error::new(
                format!("{} is not ROLE=HEADER", quoted(pair)),
                "For example: x=Pos_x,floor=Level",
            )),
        };
        let pairs: Vec<_> = list.split(',').map(pair).collect::<Result<_, _>>()?;
        once_each(pairs.iter().map(|pair| pair.0))?;
        Ok(pairs)
    }

    /// Reads a pattern such as `WAP*`.
    pub fn parse_aps(pattern: &str) -> Result<glob::Pattern, Error> {
        glob::Pattern::new(pattern).map_err(|error| Error::new(error, "For example: 'WAP*'"))
    }
}

fn once_each(roles: impl Iterator<Item = Role>) -> Result<(), Error> {
    let mut roles: Vec<Role> = roles.collect();
    roles.sort();
    match roles.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(Error::new(format!("the role `{}` is given twice", pair[0].name()), "")),
        None => Ok(()),
    }
}
