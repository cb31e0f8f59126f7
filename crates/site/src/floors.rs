//! Edits of floors. A tap is a point on a picture, so wherever a picture goes, its places and anchors go with it.

use survey::{Level, Plan, Point, Transform};

use crate::Error;
use crate::content::Content;
use crate::names::{floor_in_words, is_same};
use crate::surroundings::Floor;

const MOST_PLANS: usize = 200;
const MOST_PLAN_BYTES: usize = 256 << 20;
/// The metres that a pixel may be wide.
const PIXELS: std::ops::RangeInclusive<f64> = 1e-5..=100.0;
/// Two pictures show the same area if their shapes agree within this share.
const SAME_SHAPE: f64 = 0.02;
/// Two common points must be this many pixels apart.
const LEAST_PIXELS: f64 = 5.0;

/// A picture for a floor.
pub struct NewPlan {
    /// The floor's name.
    pub floor: Option<String>,
    /// A PNG or a JPEG.
    pub picture: Vec<u8>,
    /// Its scale. A picture that replaces another may do without, and then covers the same area.
    pub metres_per_pixel: Option<f64>,
    /// Two points of the floor, and then the same two in pixels from the picture's left and bottom edges. With them
    /// the picture is fitted to the floor's places, which stay where they are.
    pub common: Option<[[Point; 2]; 2]>,
    /// Whether it is a mistake if the floor has a plan already.
    pub is_new: bool,
}

fn invalid<T>(message: impl ToString) -> Result<T, Error> {
    Err(Error::Invalid(message.to_string()))
}

/// The shift, turn and scale that take two points on a `plan` to two others.
fn between(plan: &Plan, from: [Point; 2], to: [Point; 2]) -> Result<Transform, Error> {
    let [first, second] = from.map(|point| Point::from(plan.pixel(point)));
    if !(first.distance(second) >= LEAST_PIXELS && to[0].distance(to[1]) > 0.0) {
        return invalid("Those two points are too close. Choose two that are far apart");
    }
    Ok(Transform::least_squares(&[(from[0], to[0]), (from[1], to[1])], true, false))
}

fn lower_left(plan: &Plan) -> Point {
    plan.bounds().map(|bounds| bounds.min).unwrap_or_default()
}

impl Content {
    fn plan_of(&self, floor: Option<&str>) -> Result<usize, Error> {
        self.surroundings.named(floor).ok_or(Error::NoSuch("floor plan"))
    }

    fn has_visits_on(&self, floor: Option<&str>) -> bool {
        self.visits
            .values()
            .any(|visit| visit.x.is_some() && is_same(visit.floor.as_deref(), floor))
    }

    /// Gives the floor with this `number` another `plan`. Its places and anchors go where `follow` takes them.
    fn place(
        &mut self,
        number: usize,
        plan: Plan,
        follow: impl Fn(Point) -> Point,
    ) -> Result<(), Error> {
        let pixel = plan.world[0].hypot(plan.world[1]);
        if !PIXELS.contains(&pixel) || plan.world.iter().any(|value| value.abs() > 1e9) {
            return invalid("A pixel must be between 0.01 mm and 100 m wide");
        }
        // Micrometres keep the survey's files readable.
        let follow = |point| {
            let Point { x, y } = follow(point);
            [x, y].map(|length| (length * 1e6).round() / 1e6)
        };
        let before = self.surroundings.clone();
        let is_here = |floor: &Option<String>| before.under(floor.as_deref()) == Some(number);
        for visit in self.visits.values_mut().filter(|visit| is_here(&visit.floor)) {
            if let Some(point) = visit.point() {
                [visit.x, visit.y] = follow(point).map(Some);
            }
        }
        for anchor in self.surroundings.anchors.iter_mut().filter(|anchor| is_here(&anchor.floor)) {
            [anchor.x, anchor.y] = follow(anchor.point());
        }
        let floor = &mut self.surroundings.plans[number];
        *floor = Floor { plan, group: floor.group, file: None };
        self.surroundings.needs_lining_up = true;
        Ok(())
    }

    /// Moves the floor with this `number`, and those that are lined up with it, into a `group`.
    fn move_group(
        &mut self,
        number: usize,
        transform: &Transform,
        group: u64,
    ) -> Result<(), Error> {
        let moving = self.surroundings.plans[number].group;
        for (number, floor) in self.surroundings.plans.clone().into_iter().enumerate() {
            if floor.group == moving {
                self.place(number, floor.plan.moved(transform), |point| transform.apply(point))?;
                self.surroundings.plans[number].group = group;
            }
        }
        Ok(())
    }

    fn new_group(&self) -> u64 {
        self.surroundings.plans.iter().map(|floor| floor.group + 1).max().unwrap_or(0)
    }

    /// Floors that count as lined up with this one by the look of their pictures stay so when it gets another.
    fn keep_lined_up(&mut self, number: usize) {
        let plans = &mut self.surroundings.plans;
        let alike = plans.iter().filter(|other| other.is_lined_up_with(&plans[number]));
        let groups: Vec<u64> = alike.map(|floor| floor.group).collect();
        for floor in plans.iter_mut().filter(|floor| groups.contains(&floor.group)) {
            floor.group = groups[0];
        }
    }

    /// Makes every length on a `floor` so many times as long. The lower left corner of its plan stays.
    pub fn scale(&mut self, floor: Option<&str>, factor: f64) -> Result<(), Error> {
        let number = self.plan_of(floor)?;
        let Floor { plan, group, .. } = &self.surroundings.plans[number];
        let offset = lower_left(plan).towards(Point::default(), factor);
        self.move_group(
            number,
            &Transform { scale: factor.max(0.0), offset, ..Transform::NONE },
            *group,
        )
    }

    /// Moves a `floor` so that its two `points` lie above or below two of an `other`.
    pub fn line_up(
        &mut self,
        floor: Option<&str>,
        other: Option<&str>,
        points: [[Point; 2]; 2],
    ) -> Result<(), Error> {
        let number = self.plan_of(floor)?;
        let fixed = self.plan_of(other)?;
        if number == fixed {
            return invalid("A floor is lined up with another one");
        }
        let plans = &self.surroundings.plans;
        let transform = between(&plans[number].plan, points[0], points[1])?;
        between(&plans[fixed].plan, points[1], points[0])?;
        let group = plans[fixed].group;
        // A second try must not take the other floor along.
        if plans[number].group == group {
            self.surroundings.plans[number].group = self.new_group();
        }
        self.move_group(number, &transform, group)
    }

    /// Adds a plan, or replaces that of its floor. Tells which.
    pub fn set_plan(&mut self, new: NewPlan) -> Result<bool, Error> {
        let NewPlan { floor, picture, metres_per_pixel, common, is_new } = new;
        let floor = floor.as_deref();
        let old = self.surroundings.named(floor);
        let has_others = !self.surroundings.plans.is_empty() && (is_new || old.is_none());
        if floor.is_none() && has_others {
            return invalid("The site has a floor already, so this one needs a name");
        } else if is_new && old.is_some() {
            return Err(Error::Conflict(format!(
                "There is a {} already. Choose another name, or replace its picture",
                floor_in_words(floor)
            )));
        }
        // One unit to the pixel, with the origin in the lower left corner.
        let level = Level { building: None, floor: floor.and_then(survey::label) };
        let mut plan =
            Plan::new(level, picture.into(), [1.0, 0.0, 0.0, -1.0, 0.5, 0.0]).or_else(invalid)?;
        plan.world[5] -= lower_left(&plan).y;
        let number = old.unwrap_or(self.surroundings.plans.len());
        if old.is_none() {
            self.surroundings.plans.push(Floor {
                plan: plan.clone(),
                group: self.new_group(),
                file: None,
            });
        }
        let before = self.surroundings.plans[number].plan.clone();
        plan.level = before.level.clone();

        let is_in_use = self.has_visits_on(floor)
            || self
                .surroundings
                .anchors
                .iter()
                .any(|anchor| is_same(anchor.floor.as_deref(), floor));
        let shape = |plan: &Plan| plan.size[0] as f64 / plan.size[1] as f64;
        let is_alike = old.is_some() && (shape(&plan) / shape(&before) - 1.0).abs() < SAME_SHAPE;
        if old.is_some() && (common.is_some() || metres_per_pixel.is_none()) {
            self.keep_lined_up(number);
        }
        match (common, metres_per_pixel) {
            (Some([places, pixels]), _) => {
                let transform = between(&plan, pixels, places)?;
                self.place(number, plan.moved(&transform), |point| point)?;
            }
            (None, _) if is_alike => {
                let [across, down] = before.size.map(|side| side as f64);
                let corners = [(Point::default(), before.point(0.0, down)), (plan.point(plan.size[0] as f64, 0.0), before.point(across, 0.0))];
                let transform = Transform::least_squares(&corners, true, false);
                self.place(number, plan.moved(&transform), |point| point)?;
                let factor = metres_per_pixel.map_or(1.0, |wanted| wanted / transform.scale);
                self.scale(floor, factor)?;
            }
            (None, Some(scale)) if !is_in_use || old.is_none() && !self.has_visits_on(floor) => {
                self.surroundings.plans[number].group = self.new_group();
                self.place(number, plan.moved(&Transform { scale: scale.max(0.0), ..Transform::NONE }), |point| point)?;
            }
            (None, None) if !is_in_use => return invalid("A new plan needs its `metres_per_pixel`"),
            (None, _) => return Err(Error::Conflict(
                "This floor has places, and the picture shows another area. Replace its picture by two points that both have".into(),
            )),
        }
        let plans = &self.surroundings.plans;
        if plans.len() > MOST_PLANS
            || plans.iter().map(|floor| floor.plan.picture.len()).sum::<usize>() > MOST_PLAN_BYTES
        {
            return Err(Error::TooMany(MOST_PLANS, "plans, or 256 MB of them".into()));
        }
        Ok(old.is_some())
    }

    fn has_floor(&self, floor: Option<&str>) -> bool {
        self.surroundings.named(floor).is_some() || self.has_visits_on(floor)
    }

    pub fn rename_floor(&mut self, floor: Option<&str>, to: &str) -> Result<(), Error> {
        if !self.has_floor(floor) {
            return Err(Error::NoSuch("floor"));
        } else if self.has_floor(Some(to)) && !is_same(floor, Some(to)) {
            return Err(Error::Conflict(format!("There is a floor {to} already")));
        }
        if let Some(number) = self.surroundings.named(floor) {
            self.surroundings.plans[number].plan.level.floor = survey::label(to);
        }
        // A visit to a room names no floor, and is not on the unnamed one.
        let visits = self.visits.values_mut().filter(|visit| visit.x.is_some() || floor.is_some());
        let anchors = self.surroundings.anchors.iter_mut().map(|anchor| &mut anchor.floor);
        let names = visits.map(|visit| &mut visit.floor).chain(anchors);
        names
            .filter(|name| is_same(name.as_deref(), floor))
            .for_each(|name| *name = Some(to.into()));
        Ok(())
    }

    /// Removes its plan, its anchors and its visits.
    pub fn remove_floor(&mut self, floor: Option<&str>) -> Result<(), Error> {
        if !self.has_floor(floor) {
            return Err(Error::NoSuch("floor"));
        }
        self.surroundings.has_removed_a_plan |= self.surroundings.named(floor).is_some();
        self.surroundings.plans.retain(|other| !is_same(other.name(), floor));
        self.surroundings.anchors.retain(|anchor| !is_same(anchor.floor.as_deref(), floor));
        self.visits.retain(|_, visit| {
            !is_same(visit.floor.as_deref(), floor) || visit.x.is_none() && floor.is_none()
        });
        Ok(())
    }
}
