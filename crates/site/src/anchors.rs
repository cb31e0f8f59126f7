//! Whether a site's anchors put it on the Earth.

use survey::{Anchor, Frame};

use crate::names::floor_in_words;
use crate::surroundings::{Floor, FloorAnchor, Surroundings};

pub(crate) const MOST_ANCHORS: usize = 100;
/// Two anchors' distance on the Earth may differ from that on the plan by this many metres, plus this share.
const TOLERATED_METRES: f64 = 2.0;
const TOLERATED_SHARE: f64 = 0.05;

impl Surroundings {
    fn floor_under(&self, anchor: &FloorAnchor) -> Option<&Floor> {
        self.under(anchor.floor.as_deref()).map(|number| &self.plans[number])
    }

    /// Whether the anchors hold for a `floor` with a plan.
    pub fn is_anchored(&self, floor: &Floor) -> bool {
        let anchored = self.anchors.first().and_then(|anchor| self.floor_under(anchor));
        !self.needs_lining_up
            || anchored.map_or(self.plans.len() == 1, |other| floor.is_lined_up_with(other))
    }

    /// The anchors as a model takes them, or what is wrong with them. One alone fixes nothing, and gives none.
    /// `is_in_metres` is whether the floors without a plan are.
    pub fn checked_anchors(&self, is_in_metres: bool) -> Result<Vec<Anchor>, String> {
        for anchor in &self.anchors {
            if !(anchor.lat.abs() < 90.0 && anchor.lon.abs() <= 180.0) {
                return Err("A latitude lies between −90 and 90, and a longitude between −180 and 180. The latitude comes first".into());
            } else if self.floor_under(anchor).is_some_and(|floor| !self.is_anchored(floor)) {
                let [here, first] = [anchor, &self.anchors[0]]
                    .map(|anchor| floor_in_words(anchor.floor.as_deref()));
                return Err(format!(
                    "The first anchor is on {first}. Line {here} up with it first"
                ));
            }
        }
        if self.anchors.len() < 2 {
            return Ok(Vec::new());
        }
        let plain = |&FloorAnchor { x, y, lat, lon, .. }| Anchor { x, y, lat, lon };
        let anchors: Vec<Anchor> = self.anchors.iter().map(plain).collect();
        let frame = Frame::anchored(&anchors).map_err(|error| error.to_string())?;
        let first = self.anchors[0].point();
        let on_plan =
            self.anchors.iter().map(|anchor| anchor.point().distance(first)).fold(0.0, f64::max);
        let on_earth = on_plan * frame.metres_per_unit(first).unwrap_or(1.0);
        let is_in_metres = is_in_metres || self.floor_under(&self.anchors[0]).is_some();
        if is_in_metres && (on_earth - on_plan).abs() > TOLERATED_METRES + TOLERATED_SHARE * on_plan
        {
            return Err(format!(
                "The anchors are {on_plan:.1} m apart on the plan, and {on_earth:.1} m on the Earth. Check their digits, that the latitude comes first, and the plan's scale"
            ));
        }
        Ok(anchors)
    }
}
