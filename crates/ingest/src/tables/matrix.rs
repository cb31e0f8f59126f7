use survey::{Observation, ScanBuilder};

use super::{Plan, Wanted};
use crate::{Error, Options, Table};

/// What a matrix's columns are.
#[derive(Clone, Copy, Debug)]
pub enum Columns<'a> {
    /// This many access points without names.
    Numbered(usize),
    /// Access points with these names.
    AccessPoints(&'a [String]),
    /// Headers, of which those that name a role or something other than a reading are left out.
    Headers(&'a [String]),
}

/// Scans from a row-major matrix, by the rules of a wide file. NaN is an empty cell. Of the
/// `options`, only the markers apply.
pub fn from_matrix(columns: Columns, values: &[f32], options: &Options) -> Result<Table, Error> {
    let plan = match columns {
        Columns::Numbered(width) => Plan::numbered(width, &[], Wanted::Scans),
        Columns::AccessPoints(names) => Plan::of_matrix(names, true),
        Columns::Headers(names) => Plan::of_matrix(names, false),
    }?;
    let mut builder = ScanBuilder::new(options.markers());
    for (line, values) in (1..).zip(values.chunks_exact(plan.headers.len())) {
        let scan = builder.begin_scan();
        for (&column, &ap) in &plan.readings {
            builder.add(scan, Some(ap), values[column]).map_err(|e| Error::from(e).at(line))?;
        }
    }
    let built = builder.finish();
    built.doubt.map_or(Ok(()), Err)?;
    let mut table = Table::default();
    table.recording.missing = built.marker;
    table.notes.extend(plan.note());
    table.recording.access_points = plan.access_points;
    let observation = |scan| Observation { scan, ..Observation::default() };
    table.recording.observations = built.scans.into_iter().map(observation).collect();
    Ok(table)
}
