//! The one place that runs the methods. Each turns a scan into evidence over a layout.

use belief::{Evidence, Layout};
use serde::{Deserialize, Serialize};
use store::Archive;
use survey::{Scan, Survey, Window};

use crate::paper::{Observer, Policy, Rules};
use crate::rooms::Voters;
use crate::zoom::Zoom;
use crate::{Error, Knn, Layers};

/// A trained method.
pub enum Fitted {
    /// The top-down search, with the radio map.
    Zoom(Box<Zoom>),
    /// `zoom` where no cell has positions. KNN only finds the closest scan.
    Rooms(Box<Voters>, Box<Knn>),
    /// The paper's agent. It knows no floors, so neighbours vote on them.
    Paper(Box<Policy>, Box<Knn>),
    /// Weighted nearest neighbours.
    Knn(Box<Knn>),
}

/// What a file says of its method.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Stored {
    Zoom,
    Rooms(knn_init::Settings),
    Paper(Rules, knn_init::Settings),
    Knn(knn_init::Settings),
}

/// What a method makes of a scan.
pub(crate) struct Found {
    pub evidence: Evidence,
    /// The surveyed fingerprint that is most like the scan.
    pub closest: Scan,
    /// The method's windows, if it searches by moves of its own.
    pub path: Option<Vec<Window>>,
}

impl Fitted {
    /// `None` if the scan heard no known access point.
    pub(crate) fn find(
        &self,
        layout: &Layout,
        scan: &Scan,
        finer: Option<f64>,
    ) -> Result<Option<Found>, Error> {
        let found = match self {
            Self::Zoom(zoom) => zoom.evidence(layout, scan),
            Self::Rooms(_, knn) | Self::Paper(_, knn) | Self::Knn(knn) => knn.evidence(scan)?,
        };
        let Some((mut evidence, closest)) = found else { return Ok(None) };
        let mut path = None;
        match self {
            Self::Rooms(voters, _) => evidence.cells = voters.vote(scan),
            Self::Paper(policy, _) => path = Some(policy.search(scan, finer)?),
            Self::Zoom(_) | Self::Knn(_) => {}
        }
        Ok(Some(Found { evidence, closest, path }))
    }

    pub(crate) fn save(&self, archive: &mut Archive) {
        let stored = match self {
            Self::Zoom(zoom) => {
                zoom.save(archive);
                Stored::Zoom
            }
            Self::Rooms(voters, knn) => {
                voters.save(archive);
                Stored::Rooms(knn.settings)
            }
            Self::Paper(policy, knn) => {
                policy.network.save("network", archive);
                Stored::Paper(policy.observer.rules.clone(), knn.settings)
            }
            Self::Knn(knn) => Stored::Knn(knn.settings),
        };
        archive.put_json("method", &stored);
    }

    /// Takes a method over the cells of `layout` out of the `archive`. `survey` is called only by those
    /// that answer from the surveyed scans themselves.
    pub fn load(
        layout: &Layout,
        survey: impl FnOnce() -> Survey,
        archive: &mut Archive,
    ) -> Result<Self, Error> {
        let cells = layout.cells().len();
        let index = |settings, survey: &Survey| {
            let knn = Knn::new(settings, survey)?;
            store::Error::unless(knn.cells() == cells, "layout")?;
            Ok::<_, Error>(Box::new(knn))
        };
        Ok(match archive.get_json("method")? {
            Stored::Zoom => Self::Zoom(Zoom::load(cells, archive)?.into()),
            Stored::Rooms(knn) => {
                let survey = survey();
                Self::Rooms(Voters::load(&survey, cells, archive)?.into(), index(knn, &survey)?)
            }
            Stored::Paper(rules, knn) => {
                let survey = survey();
                let observer = Observer::new(rules, &survey)?;
                let network = Layers::load("network", observer.state_width(), archive)?;
                store::Error::unless(network.outputs() == env::Action::ALL.len(), "network")?;
                Self::Paper(Policy { observer, network }.into(), index(knn, &survey)?)
            }
            Stored::Knn(knn) => Self::Knn(index(knn, &survey())?),
        })
    }
}
