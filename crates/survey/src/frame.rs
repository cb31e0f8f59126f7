use serde::{Deserialize, Serialize};

use crate::Point;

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
    /// The survey has rooms and no coordinates. Every position is the origin, and means nothing.
    Rooms,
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
    /// Whether its points lie on the Earth.
    pub fn is_georeferenced(self) -> bool {
        matches!(self, Self::WebMercator | Self::Local(_))
    }

    /// Where `point` is on Earth.
    pub fn to_degrees(self, point: Point) -> Option<LatLon> {
        match self {
            Self::Plane | Self::Rooms => None,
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
            Self::Plane | Self::Rooms => None,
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
            Self::Plane | Self::Rooms => None,
            Self::WebMercator => Some(1.0 / (point.y / EARTH).cosh()),
            Self::Local(_) => Some(1.0),
        }
    }

    /// What to call a distance in this frame.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Plane | Self::Rooms => "survey units",
            Self::WebMercator => "Web Mercator units",
            Self::Local(_) => "m",
        }
    }
}
