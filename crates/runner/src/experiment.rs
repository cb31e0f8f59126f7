use std::path::Path;

use serde::Deserialize;
use survey::setting::{require, within};
use toml::{Table, Value};

use crate::design::{Claims, Design, Series, Setup};
use crate::kind::{Kind, Trains};
use crate::measure::Measure;
use crate::overrides::{lists, merge, nested};
use crate::{Error, Overrides, kinds};

const MOST_SERIES: usize = 1000;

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

    fn expand(
        name: &str,
        text: &str,
        folder: &Path,
        overrides: &Overrides,
    ) -> Result<Self, Box<dyn std::error::Error>> {
        let file: File = toml::from_str(text)?;
        let (first, seeds) = (
            overrides.seed.or(file.seed).unwrap_or(1),
            overrides.seeds.or(file.seeds.filter(|_| !overrides.quick)).unwrap_or(1),
        );
        within("seeds", seeds, 1..=1000)?;
        within("seed", first, 0..=u64::from(u32::MAX))?;
        file.measure.validate()?;
        let kind = kinds::named(&file.kind)?;

        let mut base = Table::try_from(Setup::default())?;
        let given = [("data", file.data), ("agent", file.agent), ("locator", file.locator)];
        let lay = |below: &mut Table, top: Table| {
            // A suite runs the paper's agent as a method of the locator.
            if let Some(agent) = top.get("agent").filter(|_| kind.trains == Trains::Locator) {
                merge(below, nested(&["locator".into(), "paper".into()], agent.clone()));
            }
            merge(below, top);
        };
        let given = given.into_iter().filter_map(|(key, table)| Some((key.into(), table?.into())));
        lay(&mut base, given.collect());
        let mut variants = Vec::new();
        for mut own in if file.series.is_empty() {
            vec![Table::from_iter([("name".into(), "".into())])]
        } else {
            file.series
        } {
            let Some(Value::String(name)) = own.remove("name") else {
                return Err("each [[series]] needs a `name`".into());
            };
            let mut table = base.clone();
            lay(&mut table, own);
            variants.push((name, Vec::new(), table));
        }
        for (path, values) in lists(&file.sweep)? {
            within("series (with the sweep)", variants.len() * values.len(), 1..=MOST_SERIES)?;
            let vary = |(name, swept, table): &(String, Vec<String>, Table), value: &Value| {
                let mut table = table.clone();
                lay(&mut table, nested(&path, value.clone()));
                let shown = value
                    .as_str()
                    .map_or_else(|| format!("{} = {value}", path[path.len() - 1]), Into::into);
                (name.clone(), [&swept[..], &[shown]].concat(), table)
            };
            variants = variants
                .iter()
                .flat_map(|variant| values.iter().map(move |value| vary(variant, value)))
                .collect();
        }

        let mut series: Vec<Series> = Vec::new();
        for (own, swept, table) in variants {
            // The quick settings are checked even when they are not used.
            let mut smaller = table.clone();
            lay(&mut smaller, if file.quick.is_empty() { quick() } else { file.quick.clone() });
            let [full, smaller]: [Setup; 2] = [table.try_into()?, smaller.try_into()?];
            let mut setup = if overrides.quick { smaller } else { full };
            overrides.apply(&mut setup.agent);
            overrides.apply(&mut setup.locator.paper);
            within("most_seeds", setup.most_seeds.unwrap_or(1), 1..=1000)?;
            setup.agent.validate()?;
            setup.locator.validate()?;
            setup.data.prepare(folder)?;
            let parts: Vec<String> =
                [own.clone()].into_iter().chain(swept).filter(|part| !part.is_empty()).collect();
            let name = if parts.is_empty() { "agent".into() } else { parts.join(", ") };
            require(
                series.iter().all(|other| other.name != name),
                "name",
                &name,
                "different for each series",
            )?;
            series.push(Series {
                own: if own.is_empty() { name.clone() } else { own },
                name,
                setup,
            });
        }
        let File { title, claims, measure, .. } = file;
        let seeds = (first..first + seeds).collect();
        let design = Design {
            name: name.into(),
            title,
            claims,
            seeds,
            measure,
            series,
            quick: overrides.quick,
        };
        Ok(Self { kind, design })
    }
}

/// What `--quick` means for a file without a `[quick]` table: a twenty-fifth of the iterations,
/// with ε falling fast enough for something to be learned in them.
fn quick() -> Table {
    toml::toml! {
        agent = { iterations = 40, learner = { epsilon_decay = 0.92 } }
        [locator]
        zoom = { steps = 150 }
        paper = { iterations = 10, learner = { epsilon_decay = 0.7 } }
    }
}
