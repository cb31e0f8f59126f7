use survey::{Bounds, Frame, LatLon, Point, Record};

use crate::{Error, Role};

/// One flat map serves a campus or a town. Degrees that span more are something else.
const MOST_DEGREES: f64 = 1.0;
/// Plane coordinates that span less than this, away from the origin, are degrees.
const FEWEST_UNITS: f64 = 0.1;

/// Tells what the positions mean, projects degrees to metres, and says what it found. `lines` has
/// each record's line.
pub(super) fn settle(
    axes: [Role; 2],
    records: &mut [Record],
    lines: &[u64],
) -> Result<(Frame, String), Error> {
    let plane = |why: &str| Ok((Frame::Plane, format!("plane coordinates, as they stand{why}")));
    let Some(bounds) = Bounds::of(records.iter().map(|record| record.position)) else {
        return plane("");
    };
    let in_range = |p: Point| p.x.abs() <= 180.0 && p.y.abs() <= 90.0;
    if axes[0] == Role::X {
        // A receiver without a fix writes 0, 0.
        let fixed = records.iter().map(|r| r.position).filter(|&p| p != Point::default());
        let bounds = Bounds::of(fixed).unwrap_or(bounds);
        let span = bounds.width().max(bounds.height());
        let off_origin = bounds.centre().distance(Point::default()) > 1.0;
        let either_way = |p: Point| in_range(p) || in_range(Point::new(p.y, p.x));
        if span > 0.0 && span < FEWEST_UNITS && off_origin && either_way(bounds.centre()) {
            return Err(Error::new(
                format!("x and y span only {span:.6}, so they look like degrees"),
                "If they are, say which is which: --map lon=x,lat=y, or without a header --columns lat,lon or lon,lat.\nOtherwise give them in metres.",
            ));
        }
        return plane("");
    }

    let middle = |axis: fn(&Record) -> f64| {
        let mut values: Vec<f64> = records.iter().map(axis).collect();
        *values.select_nth_unstable_by(records.len() / 2, f64::total_cmp).1
    };
    let middle = Point::new(middle(|r| r.position.x), middle(|r| r.position.y));
    let near = |p: Point| {
        (p.y - middle.y).abs() <= MOST_DEGREES
            && 180.0 - ((p.x - middle.x).abs() - 180.0).abs() <= MOST_DEGREES
    };
    let fitting = records.iter().filter(|r| in_range(r.position) && near(r.position)).count();
    let stray = records.iter().position(|r| !in_range(r.position) || !near(r.position));
    if 2 * fitting <= records.len() && !(in_range(bounds.min) && in_range(bounds.max)) {
        if bounds.width().max(bounds.height()) < FEWEST_UNITS
            && in_range(Point::new(middle.y, middle.x))
        {
            return Err(Error::new(
                "the latitudes are beyond 90°",
                "The two columns may be swapped: name them with --map.",
            ));
        }
        return plane(", since they are out of range for degrees");
    }
    if let Some(stray) = stray {
        let Point { x, y } = records[stray].position;
        return Err(Error::new(
            format!("latitude {y} and longitude {x} lie more than {MOST_DEGREES}° from the rest of the survey"),
            "Correct the position. If the columns are not degrees, say so with --map x=HEADER,y=HEADER.",
        )
        .at(lines[stray]));
    }
    let origin = LatLon { lat: middle.y, lon: middle.x };
    let frame = Frame::Local(origin);
    for Record { position, .. } in records {
        *position = frame.project(LatLon { lat: position.y, lon: position.x }).unwrap_or_default();
    }
    Ok((
        frame,
        format!(
            "degrees, projected to metres east and north of {:.6}, {:.6}",
            origin.lat, origin.lon
        ),
    ))
}
