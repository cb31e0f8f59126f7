use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use survey::setting::Invalid;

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
    /// Weighted nearest neighbours.
    Knn,
}

impl Method {
    /// Every method.
    pub const ALL: [Self; 3] = [Self::Zoom, Self::Paper, Self::Knn];

    /// What users call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Zoom => "zoom",
            Self::Paper => "paper",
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
            expected: "zoom, paper or knn".into(),
        };
        Self::ALL.into_iter().find(|method| method.name() == name).ok_or_else(unknown)
    }
}

/// What to train. Only the chosen method's settings apply.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The method.
    pub method: Method,
    /// The source of all randomness.
    pub seed: u64,
    /// The survey's own marker for "not heard", such as 0. A single scan is too little to tell it
    /// from a reading, so the model remembers it.
    pub missing: Option<f32>,
    /// The settings of [`Method::Zoom`].
    pub zoom: zoom::Settings,
    /// The settings of [`Method::Paper`]. Without `episodes`, an iteration has 400.
    pub paper: agent::Settings,
    /// The settings of [`Method::Knn`], and of the vote that gives [`Method::Paper`] its floor.
    pub knn: knn_init::Settings,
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
        self.zoom.validate()?;
        self.paper.validate()?;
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
        if method == Method::Paper {
            json["knn"] = json!(self.knn);
        }
        json
    }

    fn of(&self, method: Method) -> Value {
        match method {
            Method::Zoom => json!(self.zoom),
            Method::Paper => json!(self.paper),
            Method::Knn => json!(self.knn),
        }
    }

    pub(crate) fn agent(&self) -> agent::Settings {
        agent::Settings { episodes: self.paper.episodes.or(Some(EPISODES)), ..self.paper.clone() }
    }
}
