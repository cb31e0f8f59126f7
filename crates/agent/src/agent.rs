use dqn::{Backend, Network, Rows, Scratch};
use runtime::Layers;
use runtime::paper::Policy;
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
        let mut scratch = Scratch::default();
        self.site.observer.search(scan, resolution, |state| {
            let state = Rows::from_iter([&state[..]]);
            Ok(self.site.settings().learner.values(&self.network, &state, &mut scratch)?)
        })
    }

    /// The same agent for a model, which answers without candle.
    pub fn into_policy(self) -> Result<Policy, Error> {
        let layers = self.site.settings().learner.with_head(&self.network)?.ok_or(Error::Head)?;
        Ok(Policy { observer: self.site.observer, network: Layers(layers) })
    }
}
