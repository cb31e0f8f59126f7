//! The method `paper`: what its agent sees, and its greedy search. Training adds noise to the same state.

use env::{Action, Search};
use kernels::Entry;
use serde::{Deserialize, Serialize};
use survey::setting::{positive, within};
use survey::{Point, Scan, Survey, Window};

use crate::{Error, Layers};

/// The settings of the paper's method that a search needs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rules {
    /// The rules of the game.
    pub env: env::Settings,
    /// The dB above the noise floor that enter the network as 1.
    pub rssi_unit: f64,
    /// The neighbours that place the first window, and its radius. Without them it is the whole site.
    pub knn_start: Option<(usize, f64)>,
}

/// How a scan becomes a state, and where its search starts.
pub struct Observer {
    pub(crate) rules: Rules,
    general: Window,
    /// The network's input for each access point that was heard in training.
    inputs: Vec<Option<u32>>,
    heard: u32,
    knn: Option<knn_init::Model>,
}

impl Observer {
    /// The observer of the site that `survey` covers.
    pub fn new(rules: Rules, survey: &Survey) -> Result<Self, Error> {
        rules.env.validate()?;
        within("rssi_unit", rules.rssi_unit, 0.1..=1000.0)?;
        let mut heard = 0;
        let mut next = || {
            heard += 1;
            heard - 1
        };
        let hearing = survey.places_hearing().into_iter();
        let inputs = hearing.map(|places| (places > 0).then(&mut next)).collect();
        let bounds = survey.bounds().filter(|_| heard > 0).ok_or(knn_init::Error::Empty)?;
        let knn =
            |(k, _)| knn_init::Settings { k, ..knn_init::Settings::paper() }.fit_survey(survey);
        let knn = rules.knn_start.map(knn).transpose()?;
        Ok(Self { general: rules.env.general_window(bounds), rules, inputs, heard, knn })
    }

    /// The window around the whole site.
    pub fn general(&self) -> Window {
        self.general
    }

    /// What places the first window, if that is not the whole site.
    pub fn knn(&self) -> Option<&knn_init::Model> {
        self.knn.as_ref()
    }

    /// Values in a state that come from the scan.
    pub fn rssi_width(&self) -> usize {
        self.heard as usize
    }

    /// Values in a state.
    pub fn state_width(&self) -> usize {
        self.rssi_width() + self.rules.env.search_width()
    }

    /// The first window, given KNN's `estimate` if there is one.
    pub fn first_window(&self, estimate: Option<Point>) -> Window {
        match estimate.zip(self.rules.knn_start) {
            Some((centre, (_, radius))) => Window::new(centre, radius.min(self.general.radius)),
            None => self.general,
        }
    }

    /// The scan's part of a state.
    pub fn rssi(&self, scan: &Scan) -> Vec<Entry> {
        let unit = self.rules.rssi_unit as f32;
        let mut values = Vec::with_capacity(scan.readings().len() + 3 + self.rules.env.history);
        for reading in scan.readings() {
            if let Some(&Some(input)) = self.inputs.get(reading.ap as usize) {
                values.push((input, reading.strength() / unit));
            }
        }
        values
    }

    /// The state: the `rssi`, the window and the recent actions.
    pub fn state(&self, mut rssi: Vec<Entry>, search: &Search) -> Vec<Entry> {
        let seen = search.observe(&self.rules.env, self.general);
        rssi.extend(seen.map(|(index, value)| (self.heard + index as u32, value)));
        rssi
    }

    /// Takes the action with the highest of a state's `values` until the radius is at most `resolution`.
    /// Returns every window on the way; the last is the answer.
    pub fn search<E: From<Error>>(
        &self,
        scan: &Scan,
        resolution: f64,
        mut values: impl FnMut(Vec<Entry>) -> Result<Vec<f32>, E>,
    ) -> Result<Vec<Window>, E> {
        positive("resolution", resolution).map_err(Error::from)?;
        let env = &self.rules.env;
        let estimate = self.knn().map_or(Ok(None), |knn| knn.locate(scan)).map_err(Error::from)?;
        let mut search = Search::new(self.first_window(estimate));
        let mut path = vec![search.window()];
        // No episode goes on below this radius, so the network knows no move there.
        let finest = env.truncate_below * env.target_radius;
        while search.window().radius > resolution.max(finest) {
            let values = values(self.state(self.rssi(scan), &search))?;
            search.step(env, Action::ALL[kernels::best(&values)]);
            path.push(search.window());
        }
        Ok(path)
    }
}

/// A trained agent.
pub struct Policy {
    /// What it sees.
    pub observer: Observer,
    /// From a state to Q for each action.
    pub network: Layers,
}

impl Policy {
    /// Its search, down to the resolution that it was trained for or a `finer` one.
    pub fn search(&self, scan: &Scan, finer: Option<f64>) -> Result<Vec<Window>, Error> {
        let resolution = self.observer.rules.env.target_radius.min(finer.unwrap_or(f64::INFINITY));
        self.observer.search(scan, resolution, |state| Ok(self.network.predict(state)))
    }
}
