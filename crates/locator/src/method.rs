//! The one place that runs the methods. Each turns a scan into evidence over a layout.

use std::collections::HashMap;

use agent::{Agent, Training};
use belief::{Estimate, Evidence};
use store::Archive;
use survey::{Scan, Survey, Window};

use crate::{Error, Method, Settings};

/// Told the share of the work that is done; answers whether to go on.
pub type Progress<'a> = &'a (dyn Fn(f64) -> bool + Sync);

/// Of two floors with equal votes, this much makes the nearest neighbour's win.
const TIE_BREAK: f64 = 1e-9;

/// What a method says about a scan, before calibration.
pub(crate) struct Prediction {
    pub evidence: Evidence,
    /// The surveyed fingerprint that is most like the scan.
    pub closest: Scan,
    /// The method's own windows, if it searches by moves of its own.
    pub path: Option<Vec<Window>>,
    /// For a method that gives a single point: how far the nearest neighbours lie from it.
    pub disagreement: f64,
}

/// A trained method.
pub(crate) enum Fitted {
    Zoom(Box<zoom::Model>),
    /// The agent knows no floors, so neighbours vote on them.
    Paper(Box<Agent>, Box<Knn>),
    Knn(Box<Knn>),
}

impl Fitted {
    pub fn fit(settings: &Settings, survey: &Survey, progress: Progress) -> Result<Self, Error> {
        Ok(match settings.method {
            Method::Zoom => match settings.zoom.fit_with(survey, settings.seed, progress) {
                Err(zoom::Error::Stopped) => return Err(Error::Stopped),
                model => Self::Zoom(model?.into()),
            },
            Method::Paper => {
                let mut training = Training::new(&settings.agent(), survey, settings.seed)?;
                training
                    .run(|now, _| progress(now.progress()).then_some(()).ok_or(Error::Stopped))?;
                Self::Paper(training.agent()?.into(), Knn::fit(&settings.knn, survey)?)
            }
            Method::Knn => Self::Knn(Knn::fit(&settings.knn, survey)?),
        })
    }

    /// `survey` is called only by the methods that answer from the surveyed scans themselves.
    pub fn load(
        settings: &Settings,
        survey: impl FnOnce() -> Survey,
        archive: &mut Archive,
    ) -> Result<Self, Error> {
        Ok(match settings.method {
            Method::Zoom => Self::Zoom(zoom::Model::load(&settings.zoom, archive)?.into()),
            Method::Paper => {
                let survey = survey();
                let agent = Agent::load(&settings.agent(), &survey, archive)?;
                Self::Paper(agent.into(), Knn::fit(&settings.knn, &survey)?)
            }
            Method::Knn => Self::Knn(Knn::fit(&settings.knn, &survey())?),
        })
    }

    pub fn save(&self, archive: &mut Archive) -> Result<(), Error> {
        match self {
            Self::Zoom(model) => Ok(model.save(archive)?),
            Self::Paper(agent, _) => Ok(agent.save(archive)?),
            Self::Knn(_) => Ok(()),
        }
    }

    /// `None` if the scan heard no known access point. The paper's agent goes on past its usual
    /// resolution if a `finer` one is asked for.
    pub fn predict(&self, scan: &Scan, finer: Option<f64>) -> Result<Option<Prediction>, Error> {
        match self {
            Self::Zoom(model) => Ok(model.evidence(scan)?.map(Prediction::new)),
            Self::Knn(knn) => Ok(knn.evidence(scan)?.map(Prediction::new)),
            Self::Paper(agent, knn) => {
                let Some(mut prediction) = knn.evidence(scan)?.map(Prediction::new) else {
                    return Ok(None);
                };
                let path =
                    agent.search(scan, agent.resolution().min(finer.unwrap_or(f64::INFINITY)))?;
                let answer = path[path.len() - 1].centre;
                let neighbours =
                    std::mem::replace(&mut prediction.evidence.points, vec![(answer, 1.0)]);
                let distances = neighbours.iter().map(|(point, _)| point.distance(answer));
                let disagreement = survey::mean(distances).unwrap_or_default();
                Ok(Some(Prediction { path: Some(path), disagreement, ..prediction }))
            }
        }
    }
}

impl Prediction {
    fn new((evidence, closest): (Evidence, Scan)) -> Self {
        Self { evidence, closest, path: None, disagreement: 0.0 }
    }
}

/// KNN, and the level of each of its rows.
pub(crate) struct Knn {
    model: knn_init::Model,
    levels: usize,
    level_of_row: Vec<usize>,
}

impl Knn {
    fn fit(settings: &knn_init::Settings, survey: &Survey) -> Result<Box<Self>, Error> {
        let numbers: HashMap<_, usize> = survey.levels().into_iter().zip(0..).collect();
        let level_of_row = survey.records.iter().map(|record| numbers[&record.level]).collect();
        Ok(Self { model: settings.fit_survey(survey)?, levels: numbers.len(), level_of_row }.into())
    }

    fn evidence(&self, scan: &Scan) -> Result<Option<(Evidence, Scan)>, Error> {
        let Some(neighbours) = self.model.neighbours(scan)? else { return Ok(None) };
        let (nearest, mut levels) = (neighbours.as_slice()[0].row, vec![0.0; self.levels]);
        levels[self.level_of_row[nearest]] = TIE_BREAK;
        neighbours.weighted().for_each(|(n, weight)| levels[self.level_of_row[n.row]] += weight);
        let points = neighbours.weighted().map(|(n, weight)| (n.position, weight)).collect();
        Ok(Some((Evidence { points, levels, estimate: Estimate::Mean }, self.model.row(nearest))))
    }
}
