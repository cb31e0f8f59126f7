use std::collections::{BTreeMap, HashSet};

use survey::AccessPoints;

use super::headers::{self, Hint};
use crate::error::{listed, quoted};
use crate::{Error, Options, Role, limits};

/// What the caller needs from a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wanted {
    /// Readings, and positions if there are any.
    Survey,
    /// Readings.
    Scans,
    /// Positions.
    Positions,
}

/// What each column of a table is.
#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub headers: Vec<String>,
    pub roles: BTreeMap<Role, usize>,
    /// A wide table's columns of readings, in the order of `access_points`.
    pub readings: Vec<usize>,
    pub access_points: AccessPoints,
    pub ignored: Vec<String>,
}

impl Plan {
    /// The plan for a table with a header.
    pub fn named(headers: &[String], options: &Options, wanted: Wanted) -> Result<Self, Error> {
        let mut plan = Self::start(headers)?;
        plan.find_roles(options)?;
        if wanted != Wanted::Positions && !plan.is_long() {
            plan.find_readings(options)?;
        }
        plan.finish(wanted)
    }

    /// The plan for a table without one. Columns after those that have `roles` are readings.
    pub fn numbered(width: usize, roles: &[Option<Role>], wanted: Wanted) -> Result<Self, Error> {
        let roles = match (roles, wanted, width) {
            ([], Wanted::Positions, 2) => &[Some(Role::X), Some(Role::Y)],
            ([], Wanted::Positions, _) => {
                let cause =
                    format!("{width} columns and no header, so the positions cannot be told");
                return Err(Error::new(
                    cause,
                    "Say what the columns are, such as --columns x,y,_,floor",
                ));
            }
            _ => roles,
        };
        if roles.len() > width {
            return Err(Error::new(
                format!("--columns names {} columns, but there are {width}", roles.len()),
                "",
            ));
        }
        let mut plan = Self::start(
            &(1..=width.min(limits::COLUMNS + 1))
                .map(|i| format!("column {i}"))
                .collect::<Vec<_>>(),
        )?;
        plan.roles = roles
            .iter()
            .enumerate()
            .filter_map(|(column, role)| Some(((*role)?, column)))
            .collect();
        if wanted != Wanted::Positions && !plan.is_long() {
            plan.readings = (roles.len()..width).collect();
            plan.access_points = survey::numbered(plan.readings.len()).iter().collect();
        }
        let mut plan = plan.finish(wanted)?;
        // What `_` skips was skipped on purpose.
        plan.ignored.drain(..roles.iter().filter(|role| role.is_none()).count());
        Ok(plan)
    }

    /// The plan for numbers that a program says are readings. Unless `all` are, names that have a
    /// role, or that mark a column as something else, are left out.
    pub fn of_matrix(names: &[String], all: bool) -> Result<Self, Error> {
        let mut plan = Self::start(names)?;
        let any_sure = names.iter().any(|name| headers::hint(name) == Some(Hint::Sure));
        let is_reading = |name: &str| {
            if any_sure { headers::hint(name).is_some() } else { !headers::is_role(name) }
        };
        plan.take_readings(
            (0..names.len()).filter(|&column| all || is_reading(&names[column])).collect(),
        )?;
        plan.finish(Wanted::Scans)
    }

    /// Whether there is a reading in each row, rather than in each column.
    pub fn is_long(&self) -> bool {
        self.roles.contains_key(&Role::Ap) && self.roles.contains_key(&Role::Rssi)
    }

    /// The roles of the two coordinates, east first.
    pub fn axes(&self) -> Option<[Role; 2]> {
        [[Role::X, Role::Y], [Role::Lon, Role::Lat]]
            .into_iter()
            .find(|axes| axes.iter().all(|role| self.roles.contains_key(role)))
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

    /// The role of a column, where it has one. A wide table's readings count as `rssi`.
    pub fn role_of(&self, column: usize) -> Option<Role> {
        let named = self.roles.iter().find(|&(_, &own)| own == column).map(|(&role, _)| role);
        named.or(self.readings.binary_search(&column).ok().map(|_| Role::Rssi))
    }

    /// The columns that are read, rising.
    pub fn used(&self) -> Vec<usize> {
        let mut used: Vec<usize> = self.roles.values().chain(&self.readings).copied().collect();
        used.sort_unstable();
        used
    }

    /// Where the readings stand, for the user to see.
    pub fn describe_readings(&self) -> String {
        let header = |column: usize| quoted(&self.headers[column]);
        match self.readings[..] {
            [] if self.roles.contains_key(&Role::Scan) => {
                "one in each row; a scan is the rows with one id".into()
            }
            [] => "one in each row; a scan is the rows with one device, time and place".into(),
            [only] => format!("the column {}", header(only)),
            [first, .., last] => {
                format!("{} columns, {} to {}", self.readings.len(), header(first), header(last))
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
        match headers
            .iter()
            .find(|header| !header.is_empty() && !seen.insert(header.to_lowercase()))
        {
            Some(header) => Err(Error::new(
                format!("the header {} stands twice", quoted(header)),
                "Rename or remove one of the columns.",
            )),
            None => Ok(Self { headers: headers.to_vec(), ..Self::default() }),
        }
    }

    pub(super) fn is_free(&self, column: usize) -> bool {
        !self.roles.values().any(|&taken| taken == column)
    }

    fn finish(mut self, wanted: Wanted) -> Result<Self, Error> {
        let headers = format!("The columns are {}.", listed(&self.headers));
        let axes = self.axes();
        if wanted != Wanted::Positions && !self.is_long() && self.readings.is_empty() {
            let remedy = "Name them with a pattern such as --aps 'AP*', or with --map ap=HEADER,rssi=HEADER if each row is one reading.";
            return Err(Error::new(
                "it cannot be told which columns are readings",
                format!("{remedy}\n{headers}"),
            ));
        }
        if wanted == Wanted::Positions && axes.is_none() {
            return Err(Error::new(
                "no columns hold positions",
                format!("Name them with --map x=HEADER,y=HEADER or --columns.\n{headers}"),
            ));
        }
        let long = self.is_long() && wanted != Wanted::Positions;
        self.roles.retain(|role, _| match role {
            Role::Ap | Role::Rssi => long,
            _ => !role.is_coordinate() || axes.is_some_and(|axes| axes.contains(role)),
        });
        let used: HashSet<usize> = self.used().into_iter().collect();
        let unused = self
            .headers
            .iter()
            .enumerate()
            .filter(|(column, header)| !used.contains(column) && !header.is_empty());
        self.ignored = unused.map(|(_, header)| header.clone()).collect();
        // Without scan ids, positions are what tells a long table's scans apart.
        if wanted == Wanted::Scans && !long {
            self.roles.retain(|role, _| !role.is_coordinate());
        }
        Ok(self)
    }
}
