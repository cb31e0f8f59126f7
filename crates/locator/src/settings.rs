use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};
use survey::setting::{Invalid, within};
use toml::Table;

use crate::Error;

/// Episodes in each of the paper's iterations, whatever the survey's size.
const EPISODES: usize = 400;

/// A way of turning a scan into a position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Our top-down search, with evidence from the radio map.
    #[default]
    Zoom,
    /// The deep Q-network as published.
    Paper,
    /// That network, with the settings that let it generalise.
    Dqn,
    /// Weighted nearest neighbours.
    Knn,
}

impl Method {
    /// Every method.
    pub const ALL: [Self; 4] = [Self::Zoom, Self::Paper, Self::Dqn, Self::Knn];

    /// What users call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Zoom => "zoom",
            Self::Paper => "paper",
            Self::Dqn => "dqn",
            Self::Knn => "knn",
        }
    }
}

impl std::str::FromStr for Method {
    type Err = Invalid;

    fn from_str(name: &str) -> Result<Self, Invalid> {
        let unknown = || Invalid {
            name: "method",
            value: name.into(),
            expected: "zoom, paper, dqn or knn".into(),
        };
        Self::ALL.into_iter().find(|method| method.name() == name).ok_or_else(unknown)
    }
}

/// What to train. Only the chosen method's settings apply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The method.
    pub method: Method,
    /// The source of all randomness.
    pub seed: u64,
    /// The survey's own marker for "not heard", such as 0. A single scan is too little to tell it
    /// from a reading, so the model remembers it.
    pub missing: Option<f32>,
    /// How many seconds the survey's scans looked back, if they were made from packets. Later packets go the same way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<f64>,
    /// The settings of [`Method::Zoom`].
    pub zoom: zoom::Settings,
    /// The settings of [`Method::Paper`]. Without `episodes`, an iteration has 400.
    pub paper: agent::Settings,
    /// The settings of [`Method::Dqn`]. They are the same as the paper's, with other defaults.
    #[serde(deserialize_with = "over_generalising")]
    pub dqn: agent::Settings,
    /// The settings of [`Method::Knn`], and of the vote that gives an agent its floor.
    pub knn: knn_init::Settings,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            method: Method::default(),
            seed: 0,
            missing: None,
            window: None,
            zoom: zoom::Settings::default(),
            paper: agent::Settings::default(),
            dqn: agent::Settings::generalising(),
            knn: knn_init::Settings::default(),
        }
    }
}

fn over_generalising<'de, D: Deserializer<'de>>(given: D) -> Result<agent::Settings, D::Error> {
    let mut table = Table::try_from(agent::Settings::generalising()).map_err(D::Error::custom)?;
    lay_over(&mut table, Table::deserialize(given)?);
    table.try_into().map_err(D::Error::custom)
}

/// Lays the settings on `top` over those of `base`, key by key. A table that names another `rule` replaces the one
/// below, whose keys belong to the old rule.
pub fn lay_over(base: &mut Table, top: Table) {
    for (key, value) in top {
        match (base.get_mut(&key), value) {
            (Some(toml::Value::Table(below)), toml::Value::Table(above))
                if above.get("rule").is_none_or(|rule| below.get("rule") == Some(rule)) =>
            {
                lay_over(below, above);
            }
            (_, value) => drop(base.insert(key, value)),
        }
    }
}

impl Settings {
    /// Reads settings from TOML. What is left out keeps its default.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let settings: Self = toml::from_str(text)?;
        settings.validate()?;
        Ok(settings)
    }

    /// Fails on a value that is out of range.
    pub fn validate(&self) -> Result<(), Invalid> {
        self.window.map_or(Ok(()), |window| within("window", window, survey::packets::WINDOWS))?;
        self.zoom.validate()?;
        self.paper.validate()?;
        self.dqn.validate()?;
        self.knn.validate()
    }

    /// The keys of those settings of `method` that differ from its defaults.
    pub fn changed(&self, method: Method) -> Vec<String> {
        let defaults = Self::default().of(method);
        let given = self.of(method);
        let changed =
            given.as_object().into_iter().flatten().filter(|(key, value)| defaults[key] != **value);
        changed.map(|(key, _)| key.clone()).collect()
    }

    /// The settings that apply, with none left to a default that a later release may change.
    pub fn to_json(&self) -> Value {
        let Self { method, seed, missing, .. } = *self;
        let mut json = json!({ "method": method, "seed": seed, "missing": missing, method.name(): self.of(method) });
        if let Some(window) = self.window {
            json["window"] = json!(window);
        }
        if matches!(method, Method::Paper | Method::Dqn) {
            json["knn"] = json!(self.knn);
        }
        json
    }

    fn of(&self, method: Method) -> Value {
        match method {
            Method::Zoom => json!(self.zoom),
            Method::Paper => json!(self.paper),
            Method::Dqn => json!(self.dqn),
            Method::Knn => json!(self.knn),
        }
    }

    /// Those that an agent is trained with.
    pub fn agent(&self) -> agent::Settings {
        let agent = if self.method == Method::Dqn { &self.dqn } else { &self.paper };
        agent::Settings { episodes: agent.episodes.or(Some(EPISODES)), ..agent.clone() }
    }
}
