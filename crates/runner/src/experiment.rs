use std::path::Path;

use locator::lay_over;
use serde::Deserialize;
use survey::setting::{require, within};
use toml::{Table, Value};

use crate::design::{Claims, Design, Series, Setup, Swept};
use crate::kind::Kind;
use crate::measure::Measure;
use crate::overrides::{lists, nested};
use crate::{Error, Overrides, ignored, kinds};

const MOST_SERIES: usize = 1000;

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

/// An experiment file as it stands. Its settings stay plain tables until each series has been laid
/// over them.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    title: String,
    kind: String,
    claims: Option<Claims>,
    seed: Option<u64>,
    seeds: Option<u64>,
    #[serde(default)]
    measure: Measure,
    data: Option<Table>,
    agent: Option<Table>,
    locator: Option<Table>,
    #[serde(default)]
    series: Vec<Table>,
    /// Whether each series starts from the settings of the one before.
    #[serde(default)]
    cumulative: bool,
    #[serde(default)]
    sweep: Table,
    #[serde(default)]
    quick: Table,
}

/// An experiment, with every series' settings worked out and checked.
#[derive(Clone, Debug)]
pub struct Experiment {
    pub(crate) kind: &'static Kind,
    pub(crate) design: Design,
}

impl Experiment {
    /// Reads an experiment file, which gives the experiment its name.
    pub fn load(path: &Path, overrides: &Overrides) -> Result<Self, Error> {
        let text = std::fs::read_to_string(path).map_err(|error| Error::in_file(path, error))?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Self::expand(&name, &text, path.parent().unwrap_or(path), overrides)
            .map_err(|cause| Error::in_file(path, cause))
    }

    /// Reads an experiment's TOML. Survey files are looked for from `folder`.
    pub fn parse(
        name: &str,
        text: &str,
        folder: &Path,
        overrides: &Overrides,
    ) -> Result<Self, Error> {
        Self::expand(name, text, folder, overrides).map_err(|cause| Error::in_file(name, cause))
    }

    /// The name of each series, sweeps included.
    pub fn series_names(&self) -> Vec<&str> {
        self.design.series.iter().map(|series| series.name.as_str()).collect()
    }

    fn expand(name: &str, text: &str, folder: &Path, overrides: &Overrides) -> Fallible<Self> {
        let file: File = toml::from_str(text)?;
        let first = overrides.seed.or(file.seed).unwrap_or(1);
        let seeds = overrides.seeds.or(file.seeds.filter(|_| !overrides.quick)).unwrap_or(1);
        within("seeds", seeds, 1..=1000)?;
        within("seed", first, 0..=u64::from(u32::MAX))?;
        file.measure.validate()?;
        let kind = kinds::named(&file.kind)?;

        let mut shared: Table = toml::from_str(text)?;
        shared.retain(|key, _| ["claims", "measure", "data", "agent", "locator"].contains(&key));
        let mut series = Vec::new();
        let mut unread = Vec::new();
        let mut varied = ignored::keys(&file.sweep);
        let mut inherited = vec![file.shared()];
        let unnamed = [Table::from_iter([("name".into(), "".into())])];
        for table in if file.series.is_empty() { &unnamed[..] } else { &file.series } {
            let mut table = table.clone();
            let Some(Value::String(name)) = table.remove("name") else {
                return Err("each [[series]] needs a `name`".into());
            };
            let keys = ignored::keys(&table);
            let first = series.len();
            for swept in file.sweep()? {
                within("series (with the sweep)", series.len() + 1, 1..=MOST_SERIES)?;
                let layers = swept.iter().map(|at| nested(&at.path, at.value.clone())).collect();
                let layers = [inherited.clone(), vec![table.clone()], layers].concat();
                series.push(named(&name, swept, file.setup(layers, folder, overrides)?, &series)?);
            }
            unread.extend(ignored::refuse(kind, &series[first..], &keys)?);
            varied.extend(keys);
            inherited.extend(file.cumulative.then_some(table));
        }
        unread.extend(ignored::refuse(kind, &series, &ignored::keys(&file.sweep))?);
        // The tables at the top stay as a file's `kind` is changed back and forth, and name no result,
        // unless they choose a method.
        if series[0].setup.locator.method != locator::Method::default() {
            ignored::refuse(kind, &series, &["locator.method".into()])?;
        }
        unread.extend(ignored::unread(kind, &series, &ignored::keys(&shared)));

        let mut replaced = ignored::keys(&file.quick());
        replaced.retain(|key| overrides.quick && varied.contains(key));

        let File { title, claims, measure, .. } = file;
        let design = Design {
            name: name.into(),
            title,
            claims,
            seeds: (first..first + seeds).collect(),
            measure,
            series,
            asked: overrides.clone(),
            unread,
            replaced,
        };
        Ok(Self { kind, design })
    }
}

impl File {
    /// The settings that every series starts from.
    fn shared(&self) -> Table {
        let tables = [("data", &self.data), ("agent", &self.agent), ("locator", &self.locator)];
        let given =
            |(key, table): (&str, &Option<Table>)| Some((key.into(), table.clone()?.into()));
        tables.into_iter().filter_map(given).collect()
    }

    /// Every combination of the swept values.
    fn sweep(&self) -> Fallible<Vec<Vec<Swept>>> {
        let mut points = vec![Vec::new()];
        for (path, values) in lists(&self.sweep)? {
            within("series (with the sweep)", points.len() * values.len(), 1..=MOST_SERIES)?;
            let vary = |point: &[Swept], value: &Value| {
                [point, &[Swept { path: path.clone(), value: value.clone() }]].concat()
            };
            let varied =
                points.iter().flat_map(|point| values.iter().map(|value| vary(point, value)));
            points = varied.collect();
        }
        Ok(points)
    }

    fn quick(&self) -> Table {
        if self.quick.is_empty() { quick() } else { self.quick.clone() }
    }

    /// The defaults under each of the `layers` in turn, checked.
    fn setup(&self, layers: Vec<Table>, folder: &Path, overrides: &Overrides) -> Fallible<Setup> {
        let names_method = layers.iter().flat_map(ignored::keys).any(|key| key == "locator.method");
        let mut table = Table::try_from(Setup::default())?;
        layers.into_iter().for_each(|layer| lay(&mut table, layer));
        // The quick settings are checked even when they are not used.
        let mut smaller = table.clone();
        lay(&mut smaller, self.quick());
        let [full, smaller]: [Setup; 2] = [table.try_into()?, smaller.try_into()?];
        let mut setup = Setup { names_method, ..if overrides.quick { smaller } else { full } };
        overrides.apply(&mut setup.agent);
        overrides.apply(&mut setup.locator.paper);
        overrides.apply(&mut setup.locator.dqn);
        within("most_seeds", setup.most_seeds.unwrap_or(1), 1..=1000)?;
        setup.agent.validate()?;
        setup.locator.validate()?;
        setup.data.prepare(folder)?;
        Ok(setup)
    }
}

/// Lays `top` over `below`. What is said of the `agent` goes for the locator's method `paper` too.
fn lay(below: &mut Table, top: Table) {
    if let Some(agent) = top.get("agent") {
        lay_over(below, nested(&["locator".into(), "paper".into()], agent.clone()));
    }
    lay_over(below, top);
}

/// A series under its `own` name and its `swept` values, which none of the `others` may have.
fn named(own: &str, swept: Vec<Swept>, setup: Setup, others: &[Series]) -> Fallible<Series> {
    let parts: Vec<String> = [own.into()]
        .into_iter()
        .chain(swept.iter().map(Swept::describe))
        .filter(|part: &String| !part.is_empty())
        .collect();
    let name = match &parts[..] {
        [] if setup.names_method => setup.locator.method.name().into(),
        [] => "agent".into(),
        parts => parts.join(", "),
    };
    let is_new = others.iter().all(|other| other.name != name);
    require(is_new, "name", &name, "different for each series")?;
    Ok(Series { own: if own.is_empty() { name.clone() } else { own.into() }, name, swept, setup })
}

/// What `--quick` means for a file without a `[quick]` table: a twenty-fifth of the iterations,
/// with ε falling fast enough for something to be learned in them.
fn quick() -> Table {
    toml::toml! {
        agent = { iterations = 40, learner = { epsilon_decay = 0.92 } }
        [locator]
        zoom = { steps = 150 }
        dqn = { iterations = 10 }
        paper = { iterations = 10, learner = { epsilon_decay = 0.7 } }
    }
}
