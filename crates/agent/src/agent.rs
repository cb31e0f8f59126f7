use dqn::{Backend, Network, Rows, Scratch};
use env::{Action, Search};
use store::Archive;
use survey::{Scan, Survey, Window};

use crate::{Error, Settings, Site};

/// A trained agent. It sees scans only, never their positions.
pub struct Agent {
    pub(crate) site: Site,
    pub(crate) network: Network,
}

impl Agent {
    /// The agent that [`Self::save`] stored, given what it was trained with and on. It runs on the
    /// CPU, wherever it was trained.
    pub fn load(settings: &Settings, survey: &Survey, archive: &Archive) -> Result<Self, Error> {
        let site = Site::new(settings, survey)?;
        let network = Network::load(&site.network_widths(), Backend::Tuned, "network", archive)?;
        Ok(Self { site, network })
    }

    /// Stores the weights.
    pub fn save(&self, archive: &mut Archive) -> Result<(), Error> {
        Ok(self.network.save("network", archive)?)
    }

    /// The resolution that the agent was trained for: the target's radius.
    pub fn resolution(&self) -> f64 {
        self.site.settings().env.target_radius
    }

    /// Takes greedy actions, without added noise, until the radius is at most `resolution`.
    /// Returns every window on the way; the last is the answer.
    pub fn search(&self, scan: &Scan, resolution: f64) -> Result<Vec<Window>, Error> {
        survey::setting::positive("resolution", resolution)?;
        let env = &self.site.settings().env;
        let mut search = Search::new(self.site.start(scan)?);
        let mut path = vec![search.window()];
        let (mut state, mut scratch) = (Rows::default(), Scratch::default());
        // No episode goes on below this radius, so the network knows no move there.
        let finest = env.truncate_below * env.target_radius;
        while search.window().radius > resolution.max(finest) {
            state.clear();
            state.push(self.site.state(scan, &search, None));
            let values =
                self.site.settings().learner.values(&self.network, &state, &mut scratch)?;
            search.step(env, Action::ALL[dqn::best(&values)]);
            path.push(search.window());
        }
        Ok(path)
    }
}
