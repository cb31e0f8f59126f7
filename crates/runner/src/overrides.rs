//! What the command line and a sweep change in an experiment.

use toml::{Table, Value};

/// What the command line changes in every experiment.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// Applies the file's `[quick]` table.
    pub quick: bool,
    /// The first seed.
    pub seed: Option<u64>,
    /// How many seeds.
    pub seeds: Option<u64>,
    /// The agent's schedule.
    pub schedule: Option<agent::Schedule>,
    /// The agent's iterations.
    pub iterations: Option<usize>,
    /// Trains the agent on a GPU.
    pub cuda: bool,
    /// Also writes the training and test scans of each run.
    pub splits: bool,
    /// Also writes each run's agent as a model.
    pub models: bool,
    /// The width of the figures. Without it, that is a column for one panel and a page for more.
    pub width: Option<plot::Width>,
    /// Puts the experiment's title over its figure.
    pub title: bool,
}

impl Overrides {
    /// A folder's name for these options, so that one kind of run never replaces another. It is
    /// empty if there are none.
    pub fn folder(&self) -> String {
        let parts = [
            self.quick.then(|| "quick".into()),
            self.schedule.map(|schedule| schedule.to_string()),
            self.iterations.map(|iterations| format!("iterations-{iterations}")),
            self.seed.map(|seed| format!("seed-{seed}")),
            self.seeds.map(|seeds| format!("seeds-{seeds}")),
            self.cuda.then(|| "cuda".into()),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("-")
    }

    pub(crate) fn apply(&self, agent: &mut agent::Settings) {
        agent.schedule = self.schedule.unwrap_or(agent.schedule);
        agent.iterations = self.iterations.unwrap_or(agent.iterations);
        if self.cuda {
            agent.learner.backend = nn::Backend::Cuda;
        }
    }
}

/// The keys that lead to a swept setting, and its values.
type Axis = (Vec<String>, Vec<Value>);

/// Each list in a `[sweep]` table.
pub(crate) fn lists(sweep: &Table) -> Result<Vec<Axis>, String> {
    let mut found = Vec::new();
    for (key, value) in sweep {
        let path: Vec<String> = key.split('.').map(Into::into).collect();
        match value {
            Value::Array(values) if !values.is_empty() => found.push((path, values.clone())),
            Value::Table(inner) => found.extend(
                lists(inner)?
                    .into_iter()
                    .map(|(rest, values)| ([path.clone(), rest].concat(), values)),
            ),
            _ => return Err(format!("`sweep.{key}` must be a list of values")),
        }
    }
    Ok(found)
}

/// The table that has `value` at `path`, and nothing else.
pub(crate) fn nested(path: &[String], value: Value) -> Table {
    let wrap = |inner: Value, key: &String| Value::Table(Table::from_iter([(key.clone(), inner)]));
    path.iter().rev().fold(value, wrap).as_table().cloned().unwrap_or_default()
}
