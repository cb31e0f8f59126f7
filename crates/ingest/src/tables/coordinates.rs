use survey::{Bounds, Frame, LatLon, Point};

use super::Wanted;
use crate::{Error, Role, Table};

/// One flat map serves a campus or a town. Degrees that span more are something else.
const MOST_DEGREES: f64 = 1.0;
/// Plane coordinates that span less than this, away from the origin, are degrees.
const FEWEST_UNITS: f64 = 0.1;

impl Table {
    /// Tells what the positions mean, and projects degrees to metres. `lines` has each scan's line.
    pub(crate) fn settle_positions(
        &mut self,
        axes: [Role; 2],
        lines: &[u64],
        wanted: Wanted,
    ) -> Result<(), Error> {
        let all = &mut self.recording.observations;
        let empty: Vec<usize> =
            (0..all.len()).filter(|&scan| all[scan].truth.position.is_none()).collect();
        // Columns that are not really degrees may have their origin where GPS has no fix.
        let is_unfixed = |at: Point| at.x == at.y && at.x.abs() <= 1.0;
        let fixed = Bounds::of(
            all.iter().filter_map(|scan| scan.truth.position).filter(|&at| !is_unfixed(at)),
        );
        let are_degrees = axes[0] == Role::Lon
            && fixed.is_none_or(|fixed| {
                fixed.width().max(fixed.height())
                    < fixed.distance(Point::default()).min(MOST_DEGREES)
            });
        let unfixed = all
            .iter_mut()
            .filter(|scan| scan.truth.position.map_or(wanted == Wanted::Survey, is_unfixed))
            .filter(|_| are_degrees && wanted != Wanted::Positions);
        let unfixed = unfixed.map(|scan| scan.truth.position = None).count();
        // Where most are empty, it is more likely that cells were merged.
        let is_refused = wanted == Wanted::Survey && (!are_degrees || 2 * empty.len() > all.len());
        if let Some(&first) = empty.first().filter(|_| is_refused) {
            return Err(Error::new("the position is empty", "Fill it in, or remove the line.")
                .at(lines[first]));
        }
        self.note("scans without a place, since GPS had no fix", unfixed);
        let placed = self
            .recording
            .observations
            .iter()
            .zip(lines)
            .filter(|(scan, _)| scan.truth.position.is_some());
        let lines: Vec<u64> = placed.map(|(_, &line)| line).collect();
        if wanted == Wanted::Survey && !lines.is_empty() {
            self.recording.observations.retain(|scan| scan.truth.position.is_some());
        }
        let positions =
            self.recording.observations.iter_mut().filter_map(|o| o.truth.position.as_mut());
        let (frame, finding) = settle(axes, &mut positions.collect::<Vec<_>>(), &lines)?;
        self.recording.frame = frame;
        self.understood.push(("positions", finding));
        Ok(())
    }
}

fn settle(
    axes: [Role; 2],
    positions: &mut [&mut Point],
    lines: &[u64],
) -> Result<(Frame, String), Error> {
    let plane = |why: &str| Ok((Frame::Plane, format!("plane coordinates, as they stand{why}")));
    let points: Vec<Point> = positions.iter().map(|position| **position).collect();
    let Some(bounds) = Bounds::of(points.iter().copied()) else {
        return plane("");
    };
    let in_range = |p: Point| p.x.abs() <= 180.0 && p.y.abs() <= 90.0;
    if axes[0] == Role::X {
        // A receiver without a fix writes 0, 0.
        let fixed = points.iter().copied().filter(|&p| p != Point::default());
        let bounds = Bounds::of(fixed).unwrap_or(bounds);
        let span = bounds.width().max(bounds.height());
        let off_origin = bounds.centre().distance(Point::default()) > 1.0;
        let either_way = |p: Point| in_range(p) || in_range(Point::new(p.y, p.x));
        if span > 0.0 && span < FEWEST_UNITS && off_origin && either_way(bounds.centre()) {
            return Err(Error::new(
                format!("x and y span only {span:.6}, so they look like degrees"),
                "Give metres under x and y, and degrees under lat and lon.\nOr say which is which: `--map lon=x,lat=y`, or without a header `--columns lat,lon`.",
            ));
        }
        return plane("");
    }

    let middle = |axis: fn(&Point) -> f64| {
        let mut values: Vec<f64> = points.iter().map(axis).collect();
        *values.select_nth_unstable_by(points.len() / 2, f64::total_cmp).1
    };
    let middle = Point::new(middle(|p| p.x), middle(|p| p.y));
    let near = |p: Point| {
        (p.y - middle.y).abs() <= MOST_DEGREES
            && 180.0 - ((p.x - middle.x).abs() - 180.0).abs() <= MOST_DEGREES
    };
    let fitting = points.iter().filter(|&&p| in_range(p) && near(p)).count();
    let stray = points.iter().position(|&p| !in_range(p) || !near(p));
    if 2 * fitting <= points.len() && !(in_range(bounds.min) && in_range(bounds.max)) {
        if bounds.width().max(bounds.height()) < FEWEST_UNITS
            && in_range(Point::new(middle.y, middle.x))
        {
            return Err(Error::new(
                "the latitudes are beyond 90°",
                "The two columns may be swapped.\nIf so, name them with `--map`.",
            ));
        }
        return plane(", since they are out of range for degrees");
    }
    if let Some(stray) = stray {
        let Point { x, y } = points[stray];
        return Err(Error::new(
            format!("latitude {y} and longitude {x} lie more than {MOST_DEGREES}° from the rest of the survey"),
            "Correct the position.\nIf the columns are not degrees, say so with `--map x=HEADER,y=HEADER`.",
        )
        .at(lines[stray]));
    }
    let origin = LatLon { lat: middle.y, lon: middle.x };
    let frame = Frame::Local(origin);
    for position in positions {
        **position = frame.project(LatLon { lat: position.y, lon: position.x }).unwrap_or_default();
    }
    Ok((
        frame,
        format!(
            "degrees, projected to metres east and north of {:.6}, {:.6}",
            origin.lat, origin.lon
        ),
    ))
}
