use survey::{Bounds, Point, Window};

/// The radius in height of a region that holds one floor.
pub const ONE_FLOOR: f64 = 0.5;

/// A window that may be oblong, and may hold several floors. Heights count floors from the lowest, which is at 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region {
    /// Its middle in x, y and height.
    pub centre: [f64; 3],
    /// Half its side along each.
    pub radii: [f64; 3],
}

impl From<Window> for Region {
    fn from(Window { centre, radius }: Window) -> Self {
        Self { centre: [centre.x, centre.y, 0.0], radii: [radius, radius, ONE_FLOOR] }
    }
}

impl Region {
    /// The same, from the lowest of so many `floors` to the highest. It takes in more, up to a power of two,
    /// so that no halving cuts through a floor.
    pub fn through_floors(mut self, floors: usize) -> Self {
        self.radii[2] = floors.next_power_of_two() as f64 * ONE_FLOOR;
        self.centre[2] = self.radii[2] - ONE_FLOOR;
        self
    }

    /// The smallest square around it, seen from above.
    pub fn window(&self) -> Window {
        Window::new(Point::new(self.centre[0], self.centre[1]), self.radii[0].max(self.radii[1]))
    }

    /// Its outline, seen from above.
    pub fn outline(&self) -> Bounds {
        let Self { centre: [x, y, _], radii: [across, along, _] } = *self;
        Bounds { min: Point::new(x - across, y - along), max: Point::new(x + across, y + along) }
    }

    /// The number of the floor that its middle is on.
    pub fn floor(&self) -> usize {
        self.centre[2].round() as usize
    }

    /// Intersection of window: the share of this region that lies in `target`. It is not IoU.
    pub fn iow(&self, target: &Self) -> f64 {
        let share = |axis: usize| {
            let side = 2.0 * self.radii[axis];
            let apart = (self.centre[axis] - target.centre[axis]).abs();
            let overlap = self.radii[axis] + target.radii[axis] - apart;
            overlap.clamp(0.0, side.min(2.0 * target.radii[axis])) / side
        };
        (0..3).map(share).product()
    }
}
