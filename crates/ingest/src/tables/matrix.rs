use survey::Record;

use super::{Markers, Plan, Wanted};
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
    let mut markers = Markers::new(options);
    let mut rows = Vec::new();
    for (line, values) in (1..).zip(values.chunks_exact(plan.headers.len())) {
        let mut heard = Vec::new();
        for (ap, &column) in (0..).zip(&plan.readings) {
            heard.extend(
                markers.sift(values[column]).map_err(|error| error.at(line))?.map(|dbm| (ap, dbm)),
            );
        }
        rows.push(heard);
    }
    markers.finish(&mut rows)?;
    let mut table = Table { missing: markers.missing, ..Table::default() };
    table.notes.extend(plan.note());
    table.survey.access_points = plan.access_points;
    let record = |heard: Vec<_>| Record { scan: heard.into_iter().collect(), ..Record::default() };
    table.survey.records = rows.into_iter().map(record).collect();
    Ok(table)
}
