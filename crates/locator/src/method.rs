//! The one place that trains the methods. Each ends as a part of a runtime.

use agent::Training;
use runtime::{Fitted, Knn, Predictor};
use survey::Survey;

use crate::{Error, Method, Settings};

/// Told the share of the work that is done; answers whether to go on.
pub type Progress<'a> = &'a (dyn Fn(f64) -> bool + Sync);

pub(crate) fn fit(
    settings: &Settings,
    survey: &Survey,
    progress: Progress,
) -> Result<Predictor, Error> {
    let go_on = |share: f64| progress(share).then_some(()).ok_or(Error::Stopped);
    let index = |knn| Knn::new(knn, survey).map(Box::new);
    go_on(0.0)?;
    let fitted = match settings.method {
        Method::Zoom if !survey.has_positions() => {
            let voters = zoom::rooms::fit(survey, settings.seed)?;
            Fitted::Rooms(voters.into(), index(knn_init::Settings::default())?)
        }
        Method::Zoom => match settings.zoom.fit_with(survey, settings.seed, progress) {
            Err(zoom::Error::Stopped) => return Err(Error::Stopped),
            model => Fitted::Zoom(model?.zoom.into()),
        },
        Method::Paper | Method::Dqn => {
            let mut training = Training::new(&settings.agent(), survey, settings.seed)?;
            training.run(|now, _| go_on(now.progress()))?;
            Fitted::Paper(training.agent()?.into_policy()?.into(), index(settings.knn)?)
        }
        Method::Knn => Fitted::Knn(index(settings.knn)?),
    };
    go_on(1.0)?;
    Ok(Predictor::new(fitted, survey)?)
}
