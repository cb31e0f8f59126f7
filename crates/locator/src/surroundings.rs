//! What a model knows of its site besides signals: floor plans, and its place on Earth.

use store::Archive;
use survey::{Anchor, Frame, Plan};

use crate::{Error, Model};

impl Model {
    /// Its floor plans.
    pub fn plans(&self) -> &[Plan] {
        &self.plans
    }

    /// The same model with these floor plans, which play no part in its answers.
    pub fn with_plans(self, plans: Vec<Plan>) -> Self {
        Self { plans, ..self }
    }

    /// The same model with its x and y put on the Earth by [`Frame::anchored`], or taken off it if there are no
    /// `anchors`. One whose survey is in degrees, or has no positions, stays as it is.
    pub fn anchored(mut self, anchors: &[Anchor]) -> Result<Self, Error> {
        if matches!(self.frame(), Frame::Plane | Frame::Anchored { .. }) {
            let frame = if anchors.is_empty() { Frame::Plane } else { Frame::anchored(anchors)? };
            self.original
                .iter_mut()
                .chain([&mut self.stored])
                .for_each(|own| own.header.frame = frame);
            self.survey.take();
        }
        Ok(self)
    }
}

pub(crate) fn save_plans(plans: &[Plan], archive: &mut Archive) {
    archive.put_json("plans", &plans);
    plans
        .iter()
        .enumerate()
        .for_each(|(number, plan)| archive.put(&format!("plans.{number}"), &plan.picture));
}

pub(crate) fn load_plans(archive: &mut Archive) -> Result<Vec<Plan>, store::Error> {
    let plans: Vec<Plan> = archive.get_json("plans")?;
    let load = |(number, Plan { level, world, .. })| {
        let plan = Plan::new(level, archive.take(&format!("plans.{number}"))?.into(), world);
        store::Error::unless(plan.is_ok(), "plans").map(|()| plan.ok())
    };
    plans.into_iter().enumerate().map(load).filter_map(Result::transpose).collect()
}
