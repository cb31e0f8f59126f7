//! The sets of moves. The network, the replay, the search and Python's environment all take theirs from here.

use serde::{Deserialize, Serialize};
use survey::{Point, Window};

use crate::Region;

/// The moves that an agent chooses from. A new set is a variant here and an arm in [`Self::actions`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Moves {
    /// The paper's: towards each corner, or nowhere.
    #[default]
    Five,
    /// Those, and towards each side.
    Nine,
    /// Keeps the western, eastern, southern or northern half.
    Bisection,
    /// Those, and the lower or the upper half of the floors.
    #[serde(rename = "bisection-3d")]
    Bisection3d,
}

impl Moves {
    /// The actions, in the order of a network's outputs.
    pub fn actions(self) -> &'static [Action] {
        match self {
            Self::Five => &Action::FIVE,
            Self::Nine => {
                &const {
                    [
                        Action::UpLeft,
                        Action::UpRight,
                        Action::DownLeft,
                        Action::DownRight,
                        Action::Centre,
                        Action::square(-0.5, 0.0),
                        Action::square(0.5, 0.0),
                        Action::square(0.0, -0.5),
                        Action::square(0.0, 0.5),
                    ]
                }
            }
            Self::Bisection => &HALVES[..4],
            Self::Bisection3d => &HALVES,
        }
    }

    /// Whether every move shrinks x and y alike, so that a square stays one.
    pub fn keep_squares(self) -> bool {
        self.actions().iter().all(|Action([x, y, _])| x.is_some() == y.is_some())
    }

    /// Whether some move chooses among floors.
    pub fn find_floors(self) -> bool {
        self.actions().iter().any(|Action([.., height])| height.is_some())
    }
}

const HALVES: [Action; 6] = [
    Action([Some(-0.5), None, None]),
    Action([Some(0.5), None, None]),
    Action([None, Some(-0.5), None]),
    Action([None, Some(0.5), None]),
    Action([None, None, Some(-0.5)]),
    Action([None, None, Some(0.5)]),
];

/// What a move does along x, y and height. It shifts the centre by so many radii and then shrinks the radius, or
/// with `None` leaves both alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Action(pub [Option<f64>; 3]);

#[allow(non_upper_case_globals, reason = "they read as the variants of an enum")]
impl Action {
    /// To the north-west.
    pub const UpLeft: Self = Self::square(-0.5, 0.5);
    /// To the north-east.
    pub const UpRight: Self = Self::square(0.5, 0.5);
    /// To the south-west.
    pub const DownLeft: Self = Self::square(-0.5, -0.5);
    /// To the south-east.
    pub const DownRight: Self = Self::square(0.5, -0.5);
    /// Nowhere.
    pub const Centre: Self = Self::square(0.0, 0.0);

    /// The paper's actions.
    pub const FIVE: [Self; 5] =
        [Self::UpLeft, Self::UpRight, Self::DownLeft, Self::DownRight, Self::Centre];

    /// Shrinks a square towards the point that lies so many radii to the east and to the north.
    pub const fn square(east: f64, north: f64) -> Self {
        Self([Some(east), Some(north), None])
    }

    /// The region after this move, which multiplies the radii that it shrinks by `alpha`.
    pub fn shrink(self, mut region: Region, alpha: f64) -> Region {
        // Floors are whole, so the height is always halved.
        for (axis, alpha) in [alpha, alpha, 0.5].into_iter().enumerate() {
            if let Some(shift) = self.0[axis] {
                region.centre[axis] += shift * region.radii[axis];
                region.radii[axis] *= alpha;
            }
        }
        region
    }

    /// The same for a square.
    pub fn apply(self, window: Window, alpha: f64) -> Window {
        self.shrink(window.into(), alpha).window()
    }

    /// The one of the paper's actions that takes the window closest to `goal`.
    pub fn towards(window: Window, goal: Point) -> Self {
        let radius = |action: Self| action.apply(window, 1.0).radius_to(goal);
        Self::FIVE
            .into_iter()
            .fold(Self::Centre, |best, a| if radius(a) < radius(best) { a } else { best })
    }
}
