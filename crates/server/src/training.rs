//! The jobs that make a new model.

use std::sync::Arc;

use locator::Progress;
use locator::upkeep::Verdict;
use site::{Origin, Trained};

use crate::app::App;
use crate::failure::Failure;

impl App {
    /// Has the site trained, in its turn.
    pub fn train(self: &Arc<Self>) {
        let app = self.clone();
        self.jobs.start("training", Box::new(move |progress| app.trained(progress)));
    }

    /// Goes on with a training that the server was stopped in.
    pub fn resume_training(self: &Arc<Self>) {
        let is_preliminary =
            self.models.current().is_some_and(|served| served.model.report.is_preliminary);
        if is_preliminary && self.models.site.is_some() {
            self.train();
        }
    }

    /// Has the model healed from recent scans, in its turn.
    pub fn heal(self: &Arc<Self>) {
        let app = self.clone();
        self.jobs.start("healing", Box::new(move |progress| app.healed(progress)));
    }

    fn trained(&self, progress: Progress) -> Result<Vec<String>, Failure> {
        let served = self.models.current();
        let current = served.as_ref().map(|served| &served.model);
        let meanwhile = |first: Trained| {
            self.models.install(first.model, Origin::Preliminary, Some(first.survey))
        };
        let Trained { model, survey, notes } = self.site()?.train(current, meanwhile, progress)?;
        self.models.install(model, Origin::Trained, Some(survey))?;
        Ok(notes)
    }

    fn healed(&self, progress: Progress) -> Result<Vec<String>, Failure> {
        let model = &self.models.required()?.model;
        let healing = model.heal(self.drift.scans(model), progress)?;
        let cause = match healing.drift.verdict {
            Verdict::TooFew => "too few scans have been answered",
            Verdict::Elsewhere => "the scans do not fit the survey",
            Verdict::Sound => "the survey is sound",
            Verdict::Stale => "it would make the answers for held-out surveyed scans worse",
        };
        let healed = healing
            .model
            .ok_or_else(|| Failure::conflict(format!("Nothing was healed: {cause}")))?;
        let mut notes = vec![format!("Learned {} access point(s).", healing.learned)];
        let fit = healing.fit.map(|fit| fit.map(|share| (100.0 * share).round()));
        notes.extend(fit.filter(|[before, after]| before != after).map(|[before, after]| {
            format!("Recent scans fitted the model by {before}%, and now by {after}%.")
        }));
        // Anchors that were removed meanwhile must not come back with it.
        let is_anchored = self.models.required()?.model.runtime.frame().is_georeferenced();
        let healed = if is_anchored { healed } else { healed.anchored(&[])? };
        if self.models.site.is_none() {
            notes
                .push("It lasts until the server stops. `zoomloc heal` writes one to keep.".into());
        }
        self.models.install(healed, Origin::Healed, None)?;
        Ok(notes)
    }
}
