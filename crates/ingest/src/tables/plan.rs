use std::collections::{BTreeMap, BTreeSet, HashSet};

use survey::AccessPoints;

use super::headers::{self, Hint};
use super::{readings, statistics, wigle};
use crate::error::{listed, quoted};
use crate::table::{SENSED, STATED};
use crate::{Error, Options, Role, limits};

/// What the caller needs from a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wanted {
    /// Readings, and positions if there are any.
    Survey,
    /// Readings, and the positions of those scans that have one.
    Mixed,
    /// Readings.
    Scans,
    /// Positions.
    Positions,
    /// Positions or rooms, where a row has any.
    Predictions { prefer_degrees: bool },
    /// A phone's sensors.
    Motion,
}

impl Wanted {
    pub fn has_readings(self) -> bool {
        matches!(self, Self::Survey | Self::Mixed | Self::Scans)
    }

    /// The coordinates to read, among the roles that an input `has`.
    pub fn axes(self, has: impl Fn(Role) -> bool) -> Option<[Role; 2]> {
        let degrees = Role::axes(|role| role >= Role::Lat && has(role));
        degrees.filter(|_| self == Self::Predictions { prefer_degrees: true }).or(Role::axes(has))
    }
}

/// What each column of a table is.
#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub headers: Vec<String>,
    pub roles: BTreeMap<Role, usize>,
    /// A wide table's columns of readings, each with its number in `access_points`.
    pub readings: BTreeMap<usize, u32>,
    /// The columns of strengths that stand beside a column of addresses, each with that column.
    pub slots: BTreeMap<usize, usize>,
    /// Columns without a role that are read too, by name.
    pub others: BTreeMap<&'static str, usize>,
    pub access_points: AccessPoints,
    pub ignored: Vec<String>,
}

impl Plan {
    /// The plan for a table with a header. Its `first_rows`, if any are given, are as wide.
    pub fn named(
        headers: &[String],
        first_rows: &[Vec<String>],
        options: &Options,
        wanted: Wanted,
    ) -> Result<Self, Error> {
        let mut plan = Self::start(headers)?;
        plan.find_roles(options)?;
        if wanted.has_readings() && !plan.is_long() {
            plan.find_slots(first_rows, options);
            if plan.slots.is_empty() {
                plan.find_readings(options)?;
            }
        }
        let others = match wanted {
            Wanted::Predictions { .. } => &STATED[..],
            Wanted::Motion => &SENSED,
            _ => wigle::columns(headers),
        };
        for &name in others {
            let is_it = |header: &String| {
                headers::sensor(header).map_or(headers::squeezed(header), Into::into)
                    == headers::squeezed(name)
            };
            plan.others.extend(headers.iter().position(is_it).map(|column| (name, column)));
        }
        plan.finish(wanted)
    }

    /// The plan for a table without one. In a wide one, `rssi` stands for all the readings, which
    /// otherwise follow the columns that have `roles`.
    pub fn numbered(width: usize, roles: &[Option<Role>], wanted: Wanted) -> Result<Self, Error> {
        let roles = match (roles, width) {
            ([], 2) if !wanted.has_readings() => &[Some(Role::X), Some(Role::Y)],
            ([], _) if !wanted.has_readings() => {
                let cause =
                    format!("{width} columns and no header, so the positions cannot be told");
                let remedy = "Give it a header.\nOr say what the columns are, as in `--columns x,y,_,floor`.";
                return Err(Error::new(cause, remedy));
            }
            _ => roles,
        };
        if roles.len() > width {
            return Err(Error::new(
                format!("{} columns are named, but there are {width}", roles.len()),
                "",
            ));
        }
        let names = (1..=width.min(limits::COLUMNS + 1)).map(|i| format!("column {i}"));
        let mut plan = Self::start(&names.collect::<Vec<_>>())?;
        let is_long = roles.iter().flatten().any(|role| Role::RADIO.contains(role));
        let star = roles.iter().position(|&role| role == Some(Role::Rssi)).filter(|_| !is_long);
        let (before, after) =
            star.map_or((roles, &[][..]), |star| (&roles[..star], &roles[star + 1..]));
        let named = (0..).zip(before).chain((width - after.len()..).zip(after));
        plan.roles = named.clone().filter_map(|(column, role)| Some(((*role)?, column))).collect();
        // What `_` skips is skipped on purpose, and needs no note.
        named
            .filter(|(_, role)| role.is_none())
            .for_each(|(column, _)| plan.headers[column].clear());
        if wanted.has_readings() && !plan.is_long() {
            plan.number_readings((before.len()..width - after.len()).collect());
        }
        plan.finish(wanted)
    }

    /// The plan for numbers that a program says are readings. Unless `all` are, names that have a
    /// role, or that mark a column as something else, are left out.
    pub fn of_matrix(names: &[String], all: bool) -> Result<Self, Error> {
        let mut plan = Self::start(names)?;
        let mut columns = (0..names.len()).collect::<Vec<_>>();
        if !all {
            let mut named = statistics::one_for_each(names, columns);
            let any_sure = named.iter().any(|(_, name)| headers::hint(name) == Some(Hint::Sure));
            named.retain(|(_, name)| {
                if any_sure { headers::hint(name).is_some() } else { !headers::is_role(name) }
            });
            columns = named.into_iter().map(|(column, _)| column).collect();
        }
        plan.take_readings(columns)?;
        plan.finish(Wanted::Scans)
    }

    /// Whether there is a reading in each row, rather than in each column.
    pub fn is_long(&self) -> bool {
        self.has(Role::Rssi) && Role::RADIO.into_iter().any(|role| self.has(role))
    }

    /// Whether each row is one packet that a fixed receiver heard.
    pub fn has_packets(&self) -> bool {
        self.is_long() && self.has(Role::Receiver) && !self.has(Role::Scan)
    }

    pub fn has(&self, role: Role) -> bool {
        self.roles.contains_key(&role)
    }

    /// The roles of the two coordinates, east first.
    pub fn axes(&self) -> Option<[Role; 2]> {
        Role::axes(|role| self.has(role))
    }

    /// The unit that the headers of the `axes` state.
    pub fn unit(&self, axes: [Role; 2]) -> Result<Option<&'static str>, Error> {
        match axes.map(|role| headers::unit(&self.headers[self.roles[&role]])) {
            [Some(x), Some(y)] if x != y => Err(Error::new(
                format!("one coordinate is in {x}, and the other in {y}"),
                "Give both in one unit.",
            )),
            [x, y] => Ok(x.or(y)),
        }
    }

    /// Whether a column holds strengths.
    pub fn holds_values(&self, column: usize) -> bool {
        self.readings.contains_key(&column)
            || self.slots.contains_key(&column)
            || self.roles.get(&Role::Rssi) == Some(&column)
    }

    /// The columns that are read, rising.
    pub fn used(&self) -> Vec<usize> {
        let all = self.roles.values().chain(self.others.values()).chain(self.readings.keys());
        let all = all.chain(self.slots.keys()).chain(self.slots.values());
        all.copied().collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Where the readings stand, for the user to see.
    pub fn describe_readings(&self) -> String {
        let headers: Vec<_> = self.readings.keys().map(|&column| &self.headers[column]).collect();
        match headers[..] {
            [] if !self.slots.is_empty() => format!("{} pairs of an address and a strength", self.slots.len()),
            [] if self.has_packets() => "a packet in each row".into(),
            [] if self.has(Role::Scan) => {
                "one in each row; a scan is the rows with one id, device and place".into()
            }
            [] => "one in each row; a scan is the rows with one device, time and place, until an address comes again".into(),
            [only] => format!("the column {}", quoted(only)),
            [first, .., last] => {
                format!("{} columns, {} to {}", headers.len(), quoted(first), quoted(last))
            }
        }
    }

    /// The note on the columns that are left out, if any are.
    pub fn note(&self) -> Option<String> {
        (!self.ignored.is_empty())
            .then(|| format!("columns that are not read: {}", listed(&self.ignored)))
    }

    fn start(headers: &[String]) -> Result<Self, Error> {
        if headers.len() > limits::COLUMNS {
            return Err(Error::over(limits::COLUMNS, "columns"));
        }
        let mut seen = HashSet::new();
        let is_again = |header: &&String| {
            !header.is_empty()
                && !seen.insert(header.to_lowercase())
                && headers::address(header).is_none()
        };
        match headers.iter().find(is_again) {
            Some(header) => Err(readings::twice(header)),
            None => Ok(Self { headers: headers.to_vec(), ..Self::default() }),
        }
    }

    pub(super) fn is_free(&self, column: usize) -> bool {
        !self.roles.values().any(|&taken| taken == column)
    }

    fn finish(mut self, wanted: Wanted) -> Result<Self, Error> {
        let headers = format!("The columns are {}.", listed(&self.headers));
        let axes = wanted.axes(|role| self.has(role));
        if wanted.has_readings()
            && !self.is_long()
            && self.readings.is_empty()
            && self.slots.is_empty()
        {
            let free = (0..self.headers.len()).filter(|&column| self.is_free(column));
            let names: Vec<&String> =
                free.map(|column| &self.headers[column]).filter(|name| !name.is_empty()).collect();
            let networks = match names.len() > 2 && !self.roles.is_empty() {
                _ if names.iter().filter_map(|name| headers::sensor(name)).count() > 2 => {
                    return Err(Error::new(
                        "this is a table of motion, and has no scans",
                        "Give it to `--motion`.",
                    ));
                }
                _ if names.iter().any(|name| headers::rank(name, Role::Rssi).is_some()) => {
                    "If fixed receivers heard these, say `--map device=HEADER,receiver=HEADER`.\n"
                        .into()
                }
                true => format!(
                    "{} look like network names. If they are, pass `--aps '*'`.\n",
                    listed(names)
                ),
                false => String::new(),
            };
            let remedy = "Name them with a pattern such as `--aps 'AP*'`, or with `--map ap=HEADER,rssi=HEADER` if each row is one reading.";
            return Err(Error::new(
                "it cannot be told which columns are readings",
                format!("{networks}{remedy}\n{headers}"),
            ));
        }
        if wanted == Wanted::Motion {
            let lacking = SENSED[..6].iter().find(|name| !self.others.contains_key(*name));
            if let Some(name) = lacking.or((!self.has(Role::Time)).then_some(&"time")) {
                let remedy = "Motion has `time`, `ax`, `ay`, `az`, `qx`, `qy` and `qz`.";
                return Err(Error::new(
                    format!("no column is `{name}`"),
                    format!("{remedy}\n{headers}"),
                ));
            }
            self.roles.retain(|role, _| {
                [Role::Device, Role::Walk, Role::Time, Role::Date].contains(role)
            });
        } else if !wanted.has_readings() && axes.is_none() && !self.has(Role::Room) {
            let remedy =
                format!("Name them with `--map x=HEADER,y=HEADER` or `--columns`.\n{headers}");
            return Err(Error::new("no columns hold positions, as `x` and `y` would", remedy));
        }
        let long = self.is_long() && wanted.has_readings();
        self.roles.retain(|role, _| match role {
            _ if *role >= Role::Ap => long,
            _ => !role.is_coordinate() || axes.is_some_and(|axes| axes.contains(role)),
        });
        let used: HashSet<usize> = self.used().into_iter().collect();
        let unused = self
            .headers
            .iter()
            .enumerate()
            .filter(|(column, header)| !used.contains(column) && !header.is_empty());
        self.ignored = unused.map(|(_, header)| header.clone()).collect();
        let is_answer = |header: &&String| {
            let name = headers::squeezed(header);
            let rest = ["predicted", "pred", "estimated", "estimate", "est", "hat"]
                .iter()
                .find_map(|word| name.strip_prefix(word).or(name.strip_suffix(word)));
            rest.is_some_and(|rest| {
                [Role::X, Role::Lon].iter().any(|&role| headers::rank(rest, role).is_some())
            })
        };
        if let (Wanted::Predictions { .. }, Some(other)) =
            (wanted, self.ignored.iter().find(is_answer))
        {
            let cause = format!(
                "the column {} looks like an answer too, so the others may be the truth",
                quoted(other)
            );
            return Err(Error::new(cause, "Keep the answers alone, under `x` and `y`."));
        }
        // Without scan ids, positions are what tells a long table's scans apart.
        if wanted == Wanted::Scans && !long {
            self.roles.retain(|role, _| !role.is_coordinate());
        }
        Ok(self)
    }
}
