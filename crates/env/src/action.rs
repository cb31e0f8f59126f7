use survey::{Point, Window};

/// Where the window goes as it shrinks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// To the north-west.
    UpLeft,
    /// To the north-east.
    UpRight,
    /// To the south-west.
    DownLeft,
    /// To the south-east.
    DownRight,
    /// Nowhere.
    Centre,
}

impl Action {
    /// The actions in the order of a network's outputs.
    pub const ALL: [Self; 5] =
        [Self::UpLeft, Self::UpRight, Self::DownLeft, Self::DownRight, Self::Centre];

    /// The sign of the move along x and y.
    pub const fn direction(self) -> (i8, i8) {
        match self {
            Self::UpLeft => (-1, 1),
            Self::UpRight => (1, 1),
            Self::DownLeft => (-1, -1),
            Self::DownRight => (1, -1),
            Self::Centre => (0, 0),
        }
    }

    /// Moves the centre by half the radius on both axes, then multiplies the radius by `alpha`.
    pub fn apply(self, Window { centre, radius }: Window, alpha: f64) -> Window {
        let (dx, dy) = self.direction();
        let shift = |sign: i8| f64::from(sign) * radius / 2.0;
        Window::new(Point::new(centre.x + shift(dx), centre.y + shift(dy)), radius * alpha)
    }

    /// The action that takes the window closest to `goal`.
    pub fn towards(window: Window, goal: Point) -> Self {
        let radius = |action: Self| action.apply(window, 1.0).radius_to(goal);
        Self::ALL
            .into_iter()
            .fold(Self::Centre, |best, a| if radius(a) < radius(best) { a } else { best })
    }
}
