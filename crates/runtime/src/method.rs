//! The one place that runs the methods. Each turns a scan into evidence over a layout.

use belief::Layout;
use serde::{Deserialize, Serialize};
use store::Archive;
use survey::{Cell, Scan, Survey};

use crate::paper::{Observer, Policy, Rules};
use crate::rooms::Voters;
use crate::zoom::Zoom;
use crate::{Error, Found, Knn, Layers};

/// A trained method.
pub enum Fitted {
    /// The top-down search, with the radio map.
    Zoom(Box<Zoom>),
    /// `zoom` where no cell has positions. KNN only finds the closest scan.
    Rooms(Box<Voters>, Box<Knn>),
    /// An agent. Unless its moves find the floor, neighbours vote on that.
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

impl Fitted {
    /// `None` if the scan heard no known access point.
    pub(crate) fn find(
        &self,
        layout: &Layout,
        scan: &Scan,
        finer: Option<f64>,
    ) -> Result<Option<Found>, Error> {
        let knn = match self {
            Self::Zoom(zoom) => return Ok(zoom.find(scan)),
            Self::Rooms(_, knn) | Self::Paper(_, knn) | Self::Knn(knn) => knn,
        };
        let Some((evidence, closest)) = knn.evidence(scan)? else { return Ok(None) };
        let mut found = Found { evidence, closest, deviation: 0.0, path: None };
        if let Self::Rooms(voters, _) = self {
            found.evidence.cells = voters.vote(scan);
        }
        if let Self::Paper(policy, _) = self {
            let search = policy.search(scan, finer)?;
            let observer = &policy.observer;
            if let Some(floor) = observer.floor_found(&search) {
                let is_found = |cell: &Cell| f64::from(cell.level.floor == *floor);
                found.evidence.cells = layout.cells().iter().map(is_found).collect();
            }
            // The agent gives a single point. How far the nearest neighbours lie from it says how much to trust it.
            let answer = search.window().centre;
            let neighbours = std::mem::replace(&mut found.evidence.points, vec![(answer, 1.0)]);
            let distances = neighbours.iter().map(|(point, _)| point.distance(answer));
            found.deviation = survey::mean(distances).unwrap_or_default();
            found.path = Some(search.path(&observer.rules.env));
        }
        Ok(Some(found))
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
                store::Error::unless(
                    network.outputs() == observer.rules.env.moves.actions().len(),
                    "network",
                )?;
                Self::Paper(Policy { observer, network }.into(), index(knn, &survey)?)
            }
            Stored::Knn(knn) => Self::Knn(index(knn, &survey())?),
        })
    }
}
