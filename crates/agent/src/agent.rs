use dqn::{Backend, Network};
use env::Region;
use runtime::Layers;
use runtime::paper::Policy;
use store::Archive;
use survey::{Label, Scan, Survey, Window};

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

    /// Moves, without added noise, until the radius is at most `resolution`. Returns every window on the way; the
    /// last is the answer.
    pub fn path(&self, scan: &Scan, resolution: f64) -> Result<Vec<Region>, Error> {
        Ok(self.site.search(&self.network, scan, resolution)?.path(&self.site.settings().env))
    }

    /// The same, as the square around each window.
    pub fn search(&self, scan: &Scan, resolution: f64) -> Result<Vec<Window>, Error> {
        Ok(self.path(scan, resolution)?.iter().map(Region::window).collect())
    }

    /// The floor that its search ends on, or `None` if its moves find no floors.
    pub fn floor(&self, scan: &Scan) -> Result<Label, Error> {
        let search = self.site.search(&self.network, scan, self.resolution())?;
        Ok(self.site.observer.floor_found(&search).cloned().flatten())
    }

    /// The same agent for a model, which answers without candle.
    pub fn into_policy(self) -> Result<Policy, Error> {
        let layers = self.site.settings().learner.with_head(&self.network)?.ok_or(Error::Head)?;
        Ok(Policy { observer: self.site.observer, network: Layers(layers) })
    }
}
