//! A trained method with what it takes to read its predictions: all of a model but the calibration.

use belief::Layout;
use store::Archive;
use survey::{Scan, Survey};

use crate::familiarity::{Familiarity, Resemblance};
use crate::method::{Fitted, Prediction, Progress};
use crate::{Error, Settings};

pub(crate) struct Predictor {
    fitted: Fitted,
    pub layout: Layout,
    familiarity: Familiarity,
}

impl Predictor {
    pub fn fit(settings: &Settings, survey: &Survey, progress: Progress) -> Result<Self, Error> {
        Self::new(Fitted::fit(settings, survey, progress)?, survey)
    }

    pub fn new(fitted: Fitted, survey: &Survey) -> Result<Self, Error> {
        let layout = Layout::of(survey).ok_or(knn_init::Error::Empty)?;
        Ok(Self { fitted, layout, familiarity: Familiarity::new(survey) })
    }

    pub fn load(
        settings: &Settings,
        survey: impl FnOnce() -> Survey,
        archive: &mut Archive,
    ) -> Result<Self, Error> {
        let (layout, familiarity): (Layout, Familiarity) =
            (archive.get_json("layout")?, archive.get_json("familiarity")?);
        store::Error::unless(layout.is_sound() && familiarity.is_sound(), "layout")?;
        Ok(Self { fitted: Fitted::load(settings, survey, archive)?, layout, familiarity })
    }

    pub fn save(&self, archive: &mut Archive) -> Result<(), Error> {
        archive.put_json("layout", &self.layout);
        archive.put_json("familiarity", &self.familiarity);
        self.fitted.save(archive)
    }

    /// As [`Fitted::predict`], with how well the scan fits.
    pub fn predict(
        &self,
        scan: &Scan,
        finer: Option<f64>,
    ) -> Result<Option<(Prediction, Resemblance)>, Error> {
        let with_fit = |prediction: Prediction| {
            let resemblance = self.familiarity.compare(scan, &prediction.closest);
            (prediction, resemblance)
        };
        Ok(self.fitted.predict(scan, finer)?.map(with_fit))
    }
}
