//! All of a site that an edit can change.

use survey::Point;

use crate::Error;
use crate::names::{floor_in_words, is_same};
use crate::surroundings::Surroundings;
use crate::visit::{Visit, Visits};

/// No site is this many metres across.
const FARTHEST: f64 = 1e9;

#[derive(Clone, PartialEq)]
pub(crate) struct Content {
    pub surroundings: Surroundings,
    pub visits: Visits,
}

impl Content {
    /// Fails if a `point` lies outside the plan of its `floor`.
    pub fn check_point(&self, floor: Option<&str>, point: Point) -> Result<(), Error> {
        let is_on_plan = self.surroundings.under(floor).is_none_or(|number| {
            let plan = &self.surroundings.plans[number].plan;
            let is_inside =
                |(pixel, side): (f64, usize)| (-1.0..=side as f64 + 1.0).contains(&pixel);
            plan.pixel(point).into_iter().zip(plan.size).all(is_inside)
        });
        if is_on_plan && point.x.hypot(point.y) < FARTHEST {
            return Ok(());
        }
        Err(Error::Invalid(format!(
            "That point lies outside the plan of {}",
            floor_in_words(floor)
        )))
    }

    /// The `visit` with its floor and its room spelled as the site has them. Fails unless it is somewhere.
    pub fn checked(&self, mut visit: Visit) -> Result<Visit, Error> {
        match visit.point() {
            Some(point) => self.check_point(visit.floor.as_deref(), point)?,
            None if visit.x.or(visit.y).is_none() && visit.room.is_some() => {}
            None => {
                return Err(Error::Invalid(
                    "A visit needs an `x` and a `y`, or else a `room`".into(),
                ));
            }
        }
        if let Some(number) = self.surroundings.named(visit.floor.as_deref()) {
            visit.floor = self.surroundings.plans[number].name().map(Into::into);
        }
        visit.room = visit.room.map(|room| self.spelling_of_room(&room).unwrap_or(room));
        Ok(visit)
    }

    /// How the visits spell a `room`, if there is one of that name.
    pub fn spelling_of_room(&self, room: &str) -> Option<String> {
        let rooms: std::collections::BTreeSet<_> =
            self.visits.values().filter_map(|visit| visit.room.as_deref()).collect();
        rooms.into_iter().find(|&other| is_same(Some(other), Some(room))).map(Into::into)
    }

    /// Format 2 let two plans have names that a survey takes for one. The later gets a name of its own, and its visits
    /// go with it. Its anchors named no floor, and become the first plan's.
    pub fn settle(&mut self) {
        let Self { surroundings, visits } = self;
        for number in 0..surroundings.plans.len() {
            let name = surroundings.plans[number].name().map(String::from);
            if surroundings.named(name.as_deref()) != Some(number) {
                let distinct = format!("{} ({})", name.as_deref().unwrap_or_default(), number + 1);
                surroundings.plans[number].plan.level.floor = survey::label(&distinct);
                let here = visits.values_mut().filter(|visit| visit.floor == name);
                here.for_each(|visit| visit.floor = Some(distinct.clone()));
            }
        }
        if !surroundings.needs_lining_up {
            surroundings.anchors = surroundings.on_floors(surroundings.anchors.clone());
        }
    }
}
