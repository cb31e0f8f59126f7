//! What a user can change about a site. Each edit changes a copy of the content, and the history keeps the difference.

use serde::Deserialize;
use survey::{AccessPoints, Point};
use utoipa::ToSchema;

use crate::anchors::MOST_ANCHORS;
use crate::content::Content;
use crate::names::{floor_in_words, is_same};
use crate::{Error, FloorAnchor, LONGEST_NAME, Name, NewPlan, Visit};

const MOST_LEFT_OUT: usize = 10_000;

/// A change that can be undone. The manual's page on sites has each one's keys.
#[derive(Deserialize, ToSchema)]
#[serde(tag = "edit", rename_all = "kebab-case", deny_unknown_fields)]
#[allow(missing_docs, reason = "each field is the key of a request")]
pub enum Edit {
    /// Adds a plan, or replaces that of its floor.
    #[serde(skip)]
    Plan(NewPlan),
    /// Makes a floor's lengths so many times as long.
    Scale {
        #[serde(default)]
        floor: Name,
        factor: f64,
    },
    /// Moves a floor so that two of its `points` lie over two points `at` another.
    LineUp {
        #[serde(default)]
        floor: Name,
        #[serde(default)]
        with: Name,
        points: [[f64; 2]; 2],
        at: [[f64; 2]; 2],
    },
    /// Gives a floor another name.
    RenameFloor {
        #[serde(default)]
        floor: Name,
        to: Name,
    },
    /// Removes a floor with its plan, its anchors and its visits.
    RemoveFloor {
        #[serde(default)]
        floor: Name,
    },
    /// Gives a room another name, or merges it into the room that has this name.
    RenameRoom { room: Name, to: Name },
    /// Removes the visits to a room. Those that were tapped stay, without its name.
    RemoveRoom { room: Name },
    /// Puts a visit at another point.
    MoveVisit {
        visit: u64,
        x: f64,
        y: f64,
        #[serde(default)]
        building: Name,
        #[serde(default)]
        floor: Name,
    },
    /// Puts a visit in another room.
    NameVisit { visit: u64, room: Name },
    /// Removes a visit.
    RemoveVisit { visit: u64 },
    /// Removes every visit of a device.
    RemoveVisitsOf { device: String },
    /// Keeps a transmitter out of training.
    LeaveOut { transmitter: String },
    /// Lets it in again.
    TakeBack { transmitter: String },
    /// Replaces the anchors.
    Anchors { anchors: Vec<FloorAnchor> },
}

impl Name {
    fn get(&self) -> Option<&str> {
        self.0.as_deref()
    }

    fn required(&self) -> Result<&str, Error> {
        self.get().ok_or_else(|| Error::Invalid("The name must not be empty".into()))
    }
}

impl Content {
    /// Makes an `edit`, and says what it was. `is_in_metres` is whether the floors without a plan are.
    pub fn apply(&mut self, edit: Edit, is_in_metres: bool) -> Result<String, Error> {
        Ok(match edit {
            Edit::Plan(plan) => {
                let floor = floor_in_words(plan.floor.as_deref());
                format!(
                    "{} the plan of {floor}",
                    if self.set_plan(plan)? { "replacing" } else { "adding" }
                )
            }
            Edit::Scale { floor, factor } => {
                self.scale(floor.get(), factor)?;
                format!("scaling {}", floor_in_words(floor.get()))
            }
            Edit::LineUp { floor, with, points, at } => {
                self.line_up(
                    floor.get(),
                    with.get(),
                    [points, at].map(|two| two.map(Point::from)),
                )?;
                format!("lining up {}", floor_in_words(floor.get()))
            }
            Edit::RenameFloor { floor, to } => {
                self.rename_floor(floor.get(), to.required()?)?;
                format!("renaming {}", floor_in_words(floor.get()))
            }
            Edit::RemoveFloor { floor } => {
                self.remove_floor(floor.get())?;
                format!("removing {}", floor_in_words(floor.get()))
            }
            Edit::RenameRoom { room, to } => {
                self.rename_room(room.required()?, Some(to.required()?))?
            }
            Edit::RemoveRoom { room } => self.rename_room(room.required()?, None)?,
            Edit::MoveVisit { visit, x, y, building: Name(building), floor: Name(floor) } => {
                let moved = |old| Visit { x: Some(x), y: Some(y), building, floor, ..old };
                format!("moving {}", self.change_visit(visit, moved)?)
            }
            Edit::NameVisit { visit, room: Name(room) } => {
                format!("naming {}", self.change_visit(visit, |old| Visit { room, ..old })?)
            }
            Edit::RemoveVisit { visit } => {
                format!(
                    "deleting {}",
                    self.visits.remove(&visit).ok_or(Error::NoSuch("visit"))?.in_words()
                )
            }
            Edit::RemoveVisitsOf { device } => {
                self.visits
                    .retain(|_, visit| visit.device.to_lowercase() != device.trim().to_lowercase());
                format!("deleting the scans of {device}")
            }
            Edit::LeaveOut { transmitter } => {
                format!("leaving out {}", self.leave_out(&transmitter, true)?)
            }
            Edit::TakeBack { transmitter } => {
                format!("taking back {}", self.leave_out(&transmitter, false)?)
            }
            Edit::Anchors { anchors } => {
                self.set_anchors(anchors, is_in_metres)?;
                "changing the anchors".into()
            }
        })
    }

    fn change_visit(
        &mut self,
        number: u64,
        change: impl FnOnce(Visit) -> Visit,
    ) -> Result<String, Error> {
        let old = self.visits.remove(&number).ok_or(Error::NoSuch("visit"))?;
        self.visits.insert(number, self.checked(change(old.clone()))?);
        Ok(old.in_words())
    }

    /// With no name to go `to`, the room is removed.
    fn rename_room(&mut self, room: &str, to: Option<&str>) -> Result<String, Error> {
        let room = self.spelling_of_room(room).ok_or(Error::NoSuch("room"))?;
        let other = to.and_then(|to| self.spelling_of_room(to)).filter(|other| *other != room);
        for visit in
            self.visits.values_mut().filter(|visit| is_same(visit.room.as_deref(), Some(&room)))
        {
            visit.room = other.as_deref().or(to).map(Into::into);
        }
        self.visits.retain(|_, visit| visit.x.is_some() || visit.room.is_some());
        Ok(match (other, to) {
            (Some(other), _) => format!("merging {room} into {other}"),
            (None, Some(_)) => format!("renaming {room}"),
            (None, None) => format!("deleting {room}"),
        })
    }

    /// Gives the `transmitter`'s name as the site spells it.
    fn leave_out(&mut self, transmitter: &str, is_out: bool) -> Result<String, Error> {
        let spelling = AccessPoints::from_iter([transmitter]);
        let name = spelling.names()[0].clone();
        let left_out = &mut self.surroundings.left_out;
        if !(1..=LONGEST_NAME).contains(&name.len()) {
            return Err(Error::NoSuch("transmitter"));
        } else if is_out && left_out.len() >= MOST_LEFT_OUT {
            return Err(Error::TooMany(MOST_LEFT_OUT, "transmitters that are left out".into()));
        }
        left_out.retain(|other| spelling.find(other).is_none());
        left_out.extend(is_out.then(|| name.clone()));
        left_out.sort();
        Ok(name)
    }

    fn set_anchors(&mut self, anchors: Vec<FloorAnchor>, is_in_metres: bool) -> Result<(), Error> {
        if anchors.len() > MOST_ANCHORS {
            return Err(Error::TooMany(MOST_ANCHORS, "anchors".into()));
        }
        let anchors = self.surroundings.on_floors(anchors);
        // Anchors that disagree must be removable one at a time.
        let has_new = anchors.iter().any(|anchor| !self.surroundings.anchors.contains(anchor));
        self.surroundings.anchors = anchors;
        match self.surroundings.checked_anchors(is_in_metres) {
            Err(cause) if has_new => Err(Error::Invalid(cause)),
            _ => Ok(()),
        }
    }
}
