use agent::{Problem, Settings, Site};
use env::{Episode, Region};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use serde_json::Value;
use survey::random::{Random, stream};
use survey::{Score, Survey};

use crate::errors::value;
use crate::scans::Scans;

/// The paper's environment over a survey.
#[pyclass]
pub struct Environment {
    site: Site,
    problems: Vec<Problem>,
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
            Ok(Self { problems: Problem::all(&site, &survey).map_err(value)?, site, playing: None })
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

    fn actions(&self) -> usize {
        self.site.settings().env.moves.actions().len()
    }

    fn reset(&mut self, scan: usize, seed: u64) -> PyResult<()> {
        let problem =
            self.problems.get(scan).ok_or_else(|| value(format!("there is no scan {scan}")))?;
        self.playing = Some((problem.episode(&self.site), scan, stream(seed, "noise", 0)));
        Ok(())
    }

    /// The reward, and whether the episode ended or was cut off.
    fn step(&mut self, action: i64) -> PyResult<(f32, bool, bool)> {
        let action = usize::try_from(action)
            .ok()
            .and_then(|action| self.site.settings().env.moves.actions().get(action))
            .ok_or_else(|| value(format!("an action is 0 to {}", self.actions() - 1)))?;
        let step =
            self.playing.as_mut().ok_or_else(not_reset)?.0.step(&self.site.settings().env, *action);
        Ok((step.reward, step.terminated(), step.truncated))
    }

    /// The state with fresh noise, as its entries that are not zero; then the window's centre and radii, the IoW
    /// and the error.
    #[allow(clippy::type_complexity, reason = "it is unpacked at once")]
    fn observe(&mut self) -> PyResult<((Vec<u32>, Vec<f32>), [[f64; 3]; 2], f64, Option<f64>)> {
        let (episode, scan, random) = self.playing.as_mut().ok_or_else(not_reset)?;
        let state = self.site.state(&self.problems[*scan].senses, episode.search(), random);
        let Region { centre, radii } = episode.search().region();
        let error =
            Score::of([(Some(episode.search().window().centre), episode.position())]).mean();
        Ok((state.into_iter().unzip(), [centre, radii], episode.iow(), error))
    }
}

fn not_reset() -> PyErr {
    PyRuntimeError::new_err("call reset() first")
}
