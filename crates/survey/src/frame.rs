use serde::{Deserialize, Serialize};

use crate::{Point, Transform};

/// WGS 84: the equatorial radius in metres, and the square of the eccentricity.
const EARTH: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 6.694_379_990_14e-3;

/// A place on Earth, in degrees (WGS 84).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LatLon {
    /// North of the equator.
    pub lat: f64,
    /// East of Greenwich.
    pub lon: f64,
}

/// A point of a survey, and where it is on Earth.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Anchor {
    pub x: f64,
    pub y: f64,
    pub lat: f64,
    pub lon: f64,
}

/// Why some anchors put no site on the Earth.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum BadAnchors {
    /// They fix no scale.
    #[error("two anchors or more are needed, apart from each other on the plan and on the Earth")]
    TooFew,
    /// A value is no latitude or longitude, or they span more than one flat map can.
    #[error(
        "the anchors must lie within 1° of each other, with latitudes within ±90 and longitudes within ±180"
    )]
    Range,
    /// No shift, turn and scale takes them all home.
    #[error(
        "the anchors disagree by {0:.1} m\n  Check each one, and that its latitude comes first."
    )]
    Disagree(f64),
}

/// Anchors may be off by this many metres, plus this share of their span.
const TOLERATED_METRES: f64 = 3.0;
const TOLERATED_SHARE: f64 = 0.1;

/// How a survey's plane coordinates relate to the Earth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Frame {
    /// Not at all, as far as we know.
    #[default]
    Plane,
    /// EPSG:3857, whose unit is a metre only at the equator.
    WebMercator,
    /// Metres east and north of an origin.
    Local(LatLon),
    /// A survey's own coordinates, which a transform takes to metres east and north of an origin.
    Anchored(LatLon, Transform),
}

/// Metres in a degree of longitude and of latitude.
fn metres_per_degree(lat: f64) -> (f64, f64) {
    let (sin, cos) = lat.to_radians().sin_cos();
    let w = 1.0 - ECCENTRICITY_SQUARED * sin * sin;
    let east = EARTH / w.sqrt() * cos;
    let north = EARTH * (1.0 - ECCENTRICITY_SQUARED) / w.powf(1.5);
    (east.to_radians(), north.to_radians())
}

/// The same longitude between −180 and 180.
fn wrap(lon: f64) -> f64 {
    lon - 360.0 * (lon / 360.0).round()
}

impl Frame {
    /// The frame that takes the `anchors` closest to home. Two cannot show that y runs the other way round, as an
    /// image's rows do; three that are not in a line can.
    pub fn anchored(anchors: &[Anchor]) -> Result<Self, BadAnchors> {
        let [Anchor { lat, lon, .. }, _, ..] = *anchors else { return Err(BadAnchors::TooFew) };
        let pair = |anchor: &Anchor| {
            let is_near = anchor.lat.abs() < 90.0
                && anchor.lon.abs() <= 180.0
                && (anchor.lat - lat).abs() <= 1.0
                && wrap(anchor.lon - lon).abs() <= 1.0;
            let from =
                Some(Point::new(anchor.x, anchor.y)).filter(|from| is_near && from.is_finite());
            from.zip(
                Self::Local(LatLon { lat, lon })
                    .project(LatLon { lat: anchor.lat, lon: anchor.lon }),
            )
        };
        let pairs: Vec<(Point, Point)> =
            anchors.iter().map(pair).collect::<Option<_>>().ok_or(BadAnchors::Range)?;
        let span = pairs.iter().map(|pair| pair.1.distance(pairs[0].1)).fold(0.0, f64::max);
        if span < 0.01 || pairs.iter().all(|pair| pair.0 == pairs[0].0) {
            return Err(BadAnchors::TooFew);
        }
        let [plain, mirrored] = [false, true].map(|swapped| {
            let fit = Transform::least_squares(&pairs, true, swapped);
            (fit, pairs.iter().map(|&(from, to)| fit.apply(from).distance(to)).fold(0.0, f64::max))
        });
        let (fit, miss) = if 2.0 * mirrored.1 + 0.02 * span < plain.1 { mirrored } else { plain };
        let is_sound = miss <= TOLERATED_METRES + TOLERATED_SHARE * span && fit.scale.is_normal();
        is_sound
            .then_some(Self::Anchored(LatLon { lat, lon }, fit))
            .ok_or(BadAnchors::Disagree(miss))
    }

    /// Whether its points lie on the Earth.
    pub fn is_georeferenced(self) -> bool {
        self != Self::Plane
    }

    /// Where `point` is on Earth.
    pub fn to_degrees(self, point: Point) -> Option<LatLon> {
        match self {
            Self::Plane => None,
            Self::Anchored(origin, transform) => {
                Self::Local(origin).to_degrees(transform.apply(point))
            }
            Self::WebMercator => Some(LatLon {
                lat: (point.y / EARTH).sinh().atan().to_degrees(),
                lon: (point.x / EARTH).to_degrees(),
            }),
            Self::Local(origin) => {
                let (east, north) = metres_per_degree(origin.lat);
                Some(LatLon {
                    lat: origin.lat + point.y / north,
                    lon: wrap(origin.lon + point.x / east),
                })
            }
        }
    }

    /// The point of this frame at `place`.
    pub fn project(self, place: LatLon) -> Option<Point> {
        match self {
            Self::Plane => None,
            Self::Anchored(origin, transform) => {
                Some(transform.undo(Self::Local(origin).project(place)?))
            }
            Self::WebMercator => Some(Point::new(
                EARTH * place.lon.to_radians(),
                EARTH * place.lat.to_radians().tan().asinh(),
            )),
            Self::Local(origin) => {
                let (east, north) = metres_per_degree(origin.lat);
                // To a billionth of a degree, a tenth of a millimetre, so that a place stays one
                // place on its way from one survey's frame to another's.
                let snap = |degrees: f64| (degrees * 1e9).round() / 1e9;
                let x = wrap(snap(place.lon) - snap(origin.lon)) * east;
                Some(Point::new(x, (snap(place.lat) - snap(origin.lat)) * north))
            }
        }
    }

    /// Metres on the ground in one unit at `point`.
    pub fn metres_per_unit(self, point: Point) -> Option<f64> {
        match self {
            Self::Plane => None,
            Self::WebMercator => Some(1.0 / (point.y / EARTH).cosh()),
            Self::Local(_) => Some(1.0),
            Self::Anchored(_, transform) => Some(transform.scale),
        }
    }

    /// What to call a distance in this frame.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Plane | Self::Anchored(..) => "survey units",
            Self::WebMercator => "Web Mercator units",
            Self::Local(_) => "m",
        }
    }
}
