use agent::{Settings, Site};
use env::{Action, Episode};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use serde_json::Value;
use survey::random::{Random, stream};
use survey::{Score, Survey, Window};

use crate::errors::value;
use crate::scans::Scans;

/// The paper's environment over a survey.
#[pyclass]
pub struct Environment {
    survey: Survey,
    site: Site,
    starts: Vec<Window>,
    /// The episode in play, its scan, and its noise.
    playing: Option<(Episode, usize, Random)>,
}

#[pymethods]
impl Environment {
    #[new]
    fn new(py: Python, scans: &Scans, settings: &str) -> PyResult<Self> {
        let settings: Settings = serde_json::from_str::<Value>(settings)
            .and_then(serde_json::from_value)
            .map_err(value)?;
        let survey = scans
            .0
            .recording
            .clone()
            .into_survey()
            .filter(Survey::has_positions)
            .ok_or_else(|| value("the scans have no positions"))?;
        let lift = survey.lift();
        let survey = survey.lifted(lift);
        py.detach(|| {
            let site = Site::new(&settings, &survey).map_err(value)?;
            Ok(Self { starts: site.training_starts(&survey), site, survey, playing: None })
        })
    }

    /// One of the paper's scalings, as JSON.
    #[staticmethod]
    fn scaling(name: &str) -> PyResult<String> {
        let named = [
            ("hard", env::Scaling::HARD),
            ("soft", env::Scaling::SOFT),
            ("adaptive", env::Scaling::ADAPTIVE),
        ];
        let found = named.into_iter().find(|scaling| scaling.0 == name);
        Ok(serde_json::json!(
            found
                .ok_or_else(|| value(format!(
                    "`scaling` is {name}, but must be hard, soft, adaptive or a number"
                )))?
                .1
        )
        .to_string())
    }

    fn width(&self) -> usize {
        self.site.observer.state_width()
    }

    fn reset(&mut self, scan: usize, seed: u64) -> PyResult<()> {
        let record = self
            .survey
            .records
            .get(scan)
            .ok_or_else(|| value(format!("there is no scan {scan}")))?;
        let episode = Episode::reset(&self.site.settings().env, self.starts[scan], record.position);
        self.playing = Some((episode, scan, stream(seed, "noise", 0)));
        Ok(())
    }

    /// The reward, and whether the episode ended or was cut off.
    fn step(&mut self, action: i64) -> PyResult<(f32, bool, bool)> {
        let action = usize::try_from(action)
            .ok()
            .and_then(|action| Action::ALL.get(action))
            .ok_or_else(|| value("an action is 0 to 4"))?;
        let step =
            self.playing.as_mut().ok_or_else(not_reset)?.0.step(&self.site.settings().env, *action);
        Ok((step.reward, step.terminated(), step.truncated))
    }

    /// The state with fresh noise, as its entries that are not zero; then the window, IoW and error.
    #[allow(clippy::type_complexity, reason = "it is unpacked at once")]
    fn observe(&mut self) -> PyResult<((Vec<u32>, Vec<f32>), (f64, f64, f64), f64, Option<f64>)> {
        let (episode, scan, random) = self.playing.as_mut().ok_or_else(not_reset)?;
        let state = self.site.state(&self.survey.records[*scan].scan, episode.search(), random);
        let Window { centre, radius } = episode.search().window();
        let error = Score::of([(Some(centre), episode.position())]).mean();
        Ok((state.into_iter().unzip(), (centre.x, centre.y, radius), episode.iow(), error))
    }
}

fn not_reset() -> PyErr {
    PyRuntimeError::new_err("call reset() first")
}
