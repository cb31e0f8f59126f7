//! Pictures of floors, and where they lie.

use std::sync::Arc;

use imagesize::ImageType;
use serde::{Deserialize, Serialize};

use crate::picture::{Orientation, bare};
use crate::{Bounds, Level, Point, Spellings, Transform};

/// Why a picture cannot be a floor plan.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum NotAPlan {
    /// It is of another kind, or cut short.
    #[error("this is no whole PNG or JPEG picture")]
    Picture,
    /// It would take too much memory to draw.
    #[error("a plan has at most 16 MB and 50 million pixels\n  Scale the picture down.")]
    TooLarge,
    /// Its numbers lay it on no area.
    #[error("a world file is six numbers, a line each, and they must give a pixel some area")]
    World,
}

/// A picture of a floor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// The floor. What it leaves open, it is for all of.
    pub level: Level,
    /// The lines of an ESRI world file: a column's step in x and in y, a row's, and the centre of the top left pixel.
    pub world: [f64; 6],
    /// The width and the height in pixels.
    pub size: [usize; 2],
    /// The file.
    #[serde(skip)]
    pub picture: Arc<[u8]>,
}

impl Plan {
    /// The most bytes in a picture.
    pub const LARGEST: usize = 16 << 20;
    const MOST_PIXELS: usize = 50_000_000;

    /// Checks a `picture`, and lays it on a `level`. `world` is for the picture as a viewer shows it. The plan keeps
    /// nothing of the file but its pixels.
    pub fn new(level: Level, picture: Arc<[u8]>, world: [f64; 6]) -> Result<Self, NotAPlan> {
        let end: &[u8] = match imagesize::image_type(&picture) {
            Ok(ImageType::Png) => b"IEND",
            Ok(ImageType::Jpeg) => b"\xff\xd9",
            _ => return Err(NotAPlan::Picture),
        };
        let is_whole = picture.windows(end.len()).rev().any(|bytes| bytes == end);
        let size = imagesize::blob_size(&picture)
            .ok()
            .filter(|size| is_whole && size.width > 0 && size.height > 0);
        let size = size.map(|size| [size.width, size.height]).ok_or(NotAPlan::Picture)?;
        if picture.len() > Self::LARGEST || size[0].saturating_mul(size[1]) > Self::MOST_PIXELS {
            return Err(NotAPlan::TooLarge);
        }
        let has_area = (world[0] * world[3] - world[1] * world[2]).is_normal();
        let is_sound = has_area && world.iter().all(|value| value.abs() < 1e12);
        if !is_sound {
            return Err(NotAPlan::World);
        }
        let (picture, orientation) = bare(&picture).ok_or(NotAPlan::Picture)?;
        Ok(Self { level, world, size, picture: picture[..].into() }.shown_by(orientation))
    }

    /// Turns the plan, so that its pixels can stay as they are.
    fn shown_by(mut self, Orientation { reverses, transposes }: Orientation) -> Self {
        if transposes {
            self.world[..4].rotate_left(2);
        }
        for side in (0..2).filter(|&side| reverses[side]) {
            for axis in 0..2 {
                self.world[4 + axis] += (self.size[side] - 1) as f64 * self.world[2 * side + axis];
                self.world[2 * side + axis] *= -1.0;
            }
        }
        self
    }

    /// The numbers of a world file, with decimal points or commas.
    pub fn parse_world(text: &str) -> Result<[f64; 6], NotAPlan> {
        let numbers = text
            .trim_start_matches('\u{feff}')
            .split_whitespace()
            .map(|word| word.replace(',', ".").parse().ok());
        numbers
            .collect::<Option<Vec<f64>>>()
            .and_then(|all| all.try_into().ok())
            .ok_or(NotAPlan::World)
    }

    /// `image/png` or `image/jpeg`.
    pub fn media_type(&self) -> &'static str {
        if self.picture.starts_with(b"\x89PNG") { "image/png" } else { "image/jpeg" }
    }

    /// The point at so many pixels from the picture's left and top edges.
    pub fn point(&self, column: f64, row: f64) -> Point {
        let ([a, d, b, e, x, y], column, row) = (self.world, column - 0.5, row - 0.5);
        Point::new(x + a * column + b * row, y + d * column + e * row)
    }

    /// How many pixels a `point` lies from the picture's left and top edges.
    pub fn pixel(&self, point: Point) -> [f64; 2] {
        let [a, d, b, e, x, y] = self.world;
        let [east, north] = [point.x - x, point.y - y];
        [e * east - b * north, a * north - d * east].map(|part| part / (a * e - b * d) + 0.5)
    }

    /// The same plan, with each of its points where a `transform` takes it.
    pub fn moved(mut self, transform: &Transform) -> Self {
        let turn = Transform { offset: Point::default(), ..*transform };
        for (pair, change) in
            self.world.as_chunks_mut::<2>().0.iter_mut().zip([&turn, &turn, transform])
        {
            let Point { x, y } = change.apply((*pair).into());
            *pair = [x, y];
        }
        self
    }

    /// The rectangle around it.
    pub fn bounds(&self) -> Option<Bounds> {
        let [width, height] = self.size.map(|side| side as f64);
        Bounds::of(
            [(0.0, 0.0), (width, 0.0), (0.0, height), (width, height)]
                .map(|(column, row)| self.point(column, row)),
        )
    }

    /// Whether it is a picture of `level`.
    pub fn shows(&self, level: &Level) -> bool {
        [(&self.level.building, &level.building), (&self.level.floor, &level.floor)]
            .into_iter()
            .all(|(shown, other)| {
                let mut spellings = Spellings::default();
                shown.is_none() || spellings.first(shown.clone()) == spellings.first(other.clone())
            })
    }

    /// The one of `plans` that is most particularly of `level`.
    pub fn of<'a>(plans: &'a [Self], level: &Level) -> Option<&'a Self> {
        plans
            .iter()
            .filter(|plan| plan.shows(level))
            .max_by_key(|plan| (plan.level.floor.is_some(), plan.level.building.is_some()))
    }
}
