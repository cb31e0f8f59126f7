use agent::{Agent, Training};
use knn_init::{Neighbours, Scale};
use store::Archive;
use survey::{Level, Point, Scan, Survey, Window};

use crate::{Error, Method, Settings};

/// Told the share of the work that is done; answers whether to go on.
pub(crate) type Progress<'a> = &'a (dyn Fn(f64) -> bool + Sync);

/// What a method says about a scan, before calibration.
pub(crate) struct Guess {
    pub position: Point,
    pub level: Level,
    /// The windows of the search, if there was one. The last is centred on `position`.
    pub path: Vec<Window>,
    /// How far the method's evidence lies from its answer, on average.
    pub spread: f64,
    /// The Sørensen distance to the most similar training scan, over known access points.
    pub mismatch: f64,
    /// The share of the scan's signal that comes from known access points.
    pub known: f64,
}

impl Guess {
    /// How like the survey the scan is, from 0 to 1.
    pub fn similarity(&self) -> f64 {
        (1.0 - self.mismatch) * self.known
    }
}

enum Fitted {
    Zoom(Box<zoom::Model>),
    Paper(Box<Agent>),
    /// A model of its own, unless the settings are the reference's.
    Knn(Option<Box<knn_init::Model>>),
}

/// A fitted method.
pub(crate) struct Estimator {
    fitted: Fitted,
    /// Plain KNN, which measures every method's scans by the same yardstick.
    reference: knn_init::Model,
    levels: Vec<Level>,
    heard: Vec<bool>,
}

impl Estimator {
    pub fn fit(settings: &Settings, survey: &Survey, progress: Progress) -> Result<Self, Error> {
        let fitted = match settings.method {
            Method::Zoom => match settings.zoom.fit_with(survey, settings.seed, progress) {
                Err(zoom::Error::Stopped) => return Err(Error::Stopped),
                model => Fitted::Zoom(model?.into()),
            },
            Method::Paper => {
                let mut training = Training::new(&settings.agent(), survey, settings.seed)?;
                training
                    .run(|now, _| progress(now.progress()).then_some(()).ok_or(Error::Stopped))?;
                Fitted::Paper(training.agent()?.into())
            }
            Method::Knn => own_knn(settings, survey)?,
        };
        Self::new(fitted, survey)
    }

    pub fn load(settings: &Settings, survey: &Survey, archive: &Archive) -> Result<Self, Error> {
        let fitted = match settings.method {
            Method::Zoom => {
                Fitted::Zoom(zoom::Model::load(&settings.zoom, survey, archive)?.into())
            }
            Method::Paper => Fitted::Paper(Agent::load(&settings.agent(), survey, archive)?.into()),
            Method::Knn => own_knn(settings, survey)?,
        };
        Self::new(fitted, survey)
    }

    pub fn save(&self, archive: &mut Archive) -> Result<(), Error> {
        match &self.fitted {
            Fitted::Zoom(model) => Ok(model.save(archive)?),
            Fitted::Paper(agent) => Ok(agent.save(archive)?),
            Fitted::Knn(_) => Ok(()),
        }
    }

    fn new(fitted: Fitted, survey: &Survey) -> Result<Self, Error> {
        Ok(Self {
            fitted,
            reference: knn_init::Settings::default().fit_survey(survey)?,
            levels: survey.records.iter().map(|record| record.tags.level.clone()).collect(),
            heard: survey.places_hearing().into_iter().map(|places| places > 0).collect(),
        })
    }

    /// `None` if the scan heard no known access point. The paper's agent goes on past its usual
    /// resolution if a `finer` one is asked for.
    pub fn guess(&self, scan: &Scan, finer: Option<f64>) -> Result<Option<Guess>, Error> {
        let Some(nearest) = self.reference.neighbours(scan)? else { return Ok(None) };
        let by_vote = |neighbours: &Neighbours, position: Point, path| {
            let spread = neighbours.as_slice().iter().map(|n| n.position.distance(position));
            (
                position,
                neighbours.vote(|row| &self.levels[row]).clone(),
                path,
                survey::mean(spread).unwrap_or_default(),
            )
        };
        let (position, level, path, spread) = match &self.fitted {
            Fitted::Zoom(model) => {
                let Some(answer) = model.locate(scan)? else { return Ok(None) };
                (answer.position, answer.level, answer.path, answer.spread)
            }
            Fitted::Paper(agent) => {
                let path =
                    agent.search(scan, agent.resolution().min(finer.unwrap_or(f64::INFINITY)))?;
                by_vote(&nearest, path[path.len() - 1].centre, path)
            }
            Fitted::Knn(own) => {
                let own = own.as_ref().map(|model| model.neighbours(scan)).transpose()?.flatten();
                let neighbours = own.as_ref().unwrap_or(&nearest);
                by_vote(neighbours, neighbours.position(), Vec::new())
            }
        };
        let (mut known, mut all) = (0.0, 0.0);
        for &reading in scan.readings() {
            let value = Scale::Powed.apply(reading);
            all += value;
            known += if self.heard.get(reading.ap as usize) == Some(&true) { value } else { 0.0 };
        }
        Ok(Some(Guess {
            position,
            level,
            path,
            spread,
            mismatch: nearest.as_slice()[0].distance,
            known: known / all,
        }))
    }
}

fn own_knn(settings: &Settings, survey: &Survey) -> Result<Fitted, Error> {
    let differs = settings.knn != knn_init::Settings::default();
    Ok(Fitted::Knn(differs.then(|| settings.knn.fit_survey(survey)).transpose()?.map(Box::new)))
}
