//! A model's place in a site: the plans that it is drawn on, and its degrees.

use std::collections::HashSet;

use locator::Model;
use serde_json::{Value, json};
use survey::{Level, Plan};

use crate::surroundings::{Surroundings, lies_alike};
use crate::{Error, Site};

fn levels(model: &Model) -> impl Iterator<Item = &Level> {
    let layout = model.runtime.layout();
    layout.cells().iter().filter(|_| layout.has_positions()).map(|cell| &cell.level)
}

fn has_places_on(model: &Model, plan: &Plan) -> bool {
    levels(model).any(|level| plan.shows(level))
}

impl Surroundings {
    /// Whether the floors lie as they did when a `model` was trained. Its own plans tell.
    fn fits(&self, model: &Model) -> bool {
        let lies_as_it_did = |old: &Plan| match self.named(old.level.floor.as_deref()) {
            Some(number) => lies_alike(old, &self.plans[number].plan),
            None => self.plans.is_empty() && !self.has_removed_a_plan,
        };
        model.plans.iter().filter(|plan| has_places_on(model, plan)).all(lies_as_it_did)
    }
}

impl Site {
    /// Its floor plans.
    pub fn plans(&self) -> Vec<Plan> {
        self.state().content.surroundings.plans.iter().map(|floor| floor.plan.clone()).collect()
    }

    /// The floors that have a plan or a tapped place.
    pub fn levels(&self) -> HashSet<Level> {
        let plans = self.plans().into_iter().map(|plan| plan.level);
        let state = self.state();
        let tapped = state.content.visits.values().filter(|visit| visit.x.is_some());
        plans.chain(tapped.map(|visit| visit.level())).collect()
    }

    /// Whether the metres of a `model` are still the site's.
    pub fn fits(&self, model: &Model) -> bool {
        self.state().content.surroundings.fits(model)
    }

    /// Its `anchors`, and the `fault` that keeps them from counting. Also the floors that are `apart` from the one with
    /// the anchors, or else from the first, and the transmitters that are `left_out`.
    pub fn surroundings(&self) -> Value {
        let is_in_metres = self.imported().is_empty();
        let state = self.state();
        let surroundings = &state.content.surroundings;
        let Surroundings { plans, anchors, left_out, .. } = surroundings;
        let first = anchors
            .first()
            .and_then(|anchor| surroundings.under(anchor.floor.as_deref()))
            .unwrap_or(0);
        let apart: Vec<_> = plans
            .iter()
            .filter(|floor| !floor.is_lined_up_with(&plans[first]))
            .map(|floor| floor.name())
            .collect();
        let fault = surroundings.checked_anchors(is_in_metres).err();
        json!({ "anchors": anchors, "fault": fault, "apart": apart, "left_out": left_out })
    }

    /// The `model` with the site's plans and anchors in the place of its own, where the site has any. One whose metres
    /// are no longer the site's keeps its plans, and gives no degrees.
    pub(crate) fn placed(&self, mut model: Model) -> Result<Model, Error> {
        let surroundings = self.state().content.surroundings.clone();
        let fits = surroundings.fits(&model);
        if fits {
            let mut brought = std::mem::take(&mut model.plans);
            brought.retain(|old| {
                has_places_on(&model, old)
                    && surroundings.named(old.level.floor.as_deref()).is_none()
            });
            model.plans =
                surroundings.plans.iter().map(|floor| floor.plan.clone()).chain(brought).collect();
        }
        if surroundings.anchors.is_empty() {
            return Ok(model);
        }
        let anchors =
            surroundings.checked_anchors(self.imported().is_empty()).ok().filter(|_| fits);
        let mut model = model.anchored(&anchors.unwrap_or_default())?;
        if matches!(model.runtime.frame(), survey::Frame::Anchored(..)) {
            let is_apart = |level: &&Level| {
                let floor = surroundings.under(level.floor.as_deref());
                floor.is_some_and(|number| !surroundings.is_anchored(&surroundings.plans[number]))
            };
            model.runtime.conventions.off_the_earth =
                levels(&model).filter(is_apart).cloned().collect();
        }
        Ok(model)
    }
}
