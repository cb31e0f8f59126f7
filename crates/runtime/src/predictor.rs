//! A trained method with what it takes to read its predictions: all of a model but the calibration.

use belief::{Evidence, Layout};
use env::Region;
use store::Archive;
use survey::{Scan, Survey};

use crate::ubiquitous::Ubiquitous;
use crate::{Error, Familiarity, Fitted, Found, Resemblance};

/// What a method says about a scan, before calibration.
pub struct Prediction {
    /// Its weights for cells and points.
    pub evidence: Evidence,
    /// How well the scan fits the survey.
    pub resemblance: Resemblance,
    /// The method's windows, if it searches by moves of its own.
    pub path: Option<Vec<Region>>,
    /// How far from its points the device may be, if the method can tell, and otherwise 0.
    pub deviation: f64,
}

/// An uncalibrated model. Held-out scans are answered by one that was trained without them.
pub struct Predictor {
    pub(crate) fitted: Fitted,
    layout: Layout,
    familiarity: Familiarity,
    ubiquitous: Ubiquitous,
}

impl Predictor {
    /// For a method that was `fitted` to `survey`.
    pub fn new(fitted: Fitted, survey: &Survey) -> Result<Self, Error> {
        let layout = Layout::of(survey).ok_or(knn_init::Error::Empty)?;
        Ok(Self {
            fitted,
            layout,
            familiarity: Familiarity::new(survey),
            ubiquitous: Ubiquitous::of(survey),
        })
    }

    /// The cells that its evidence is over.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The same, once the rest is no longer needed.
    pub fn into_layout(self) -> Layout {
        self.layout
    }

    /// How many access points its survey heard.
    pub fn access_points_heard(&self) -> usize {
        self.familiarity.loudest.iter().filter(|&&db| db > 0.0).count()
    }

    /// The transmitters that should be heard anywhere on the site, and are not. Answers are made without them.
    pub fn silent(&self, is_heard: impl Fn(u32) -> bool) -> Vec<u32> {
        self.ubiquitous.silent(is_heard)
    }

    /// `None` if the scan heard no known access point. The paper's agent goes on past its usual
    /// resolution if a `finer` one is asked for.
    pub fn predict(&self, scan: &Scan, finer: Option<f64>) -> Result<Option<Prediction>, Error> {
        self.predict_without(scan, finer, |_| false)
    }

    /// The same, where some receivers are known to be dead.
    pub(crate) fn predict_without(
        &self,
        scan: &Scan,
        finer: Option<f64>,
        is_dead: impl Fn(u32) -> bool,
    ) -> Result<Option<Prediction>, Error> {
        let completed = self.ubiquitous.completed(scan, is_dead);
        let Some(Found { evidence, mut closest, deviation, path }) =
            self.fitted.find(&self.layout, completed.as_ref().unwrap_or(scan), finer)?
        else {
            return Ok(None);
        };
        // What was filled in counts neither for the fit nor against it.
        if let Some(completed) = completed {
            let is_filled_in = |ap| completed.reading(ap).is_some() && scan.reading(ap).is_none();
            closest = closest.renumber(|ap| (!is_filled_in(ap)).then_some(ap));
        }
        let resemblance = self.familiarity.compare(scan, &closest);
        Ok(Some(Prediction { evidence, resemblance, path, deviation }))
    }

    pub(crate) fn load(
        survey: impl FnOnce() -> Survey,
        archive: &mut Archive,
    ) -> Result<Self, Error> {
        let layout: Layout = archive.get_json("layout")?;
        let familiarity: Familiarity = archive.get_json("familiarity")?;
        store::Error::unless(layout.is_sound() && familiarity.is_sound(), "layout")?;
        let ubiquitous = archive.get_json("ubiquitous")?;
        Ok(Self {
            fitted: Fitted::load(&layout, survey, archive)?,
            layout,
            familiarity,
            ubiquitous,
        })
    }

    pub(crate) fn save(&self, archive: &mut Archive) {
        archive.put_json("layout", &self.layout);
        archive.put_json("familiarity", &self.familiarity);
        archive.put_json("ubiquitous", &self.ubiquitous);
        self.fitted.save(archive);
    }
}
