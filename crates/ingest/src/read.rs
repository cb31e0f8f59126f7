use crate::source::Content;
use crate::tables::{self, Wanted};
use crate::{Error, Options, Source, Table, json_lines, scanners};

/// Reads a table, JSON Lines or a scanner's output, with its positions if it has any.
pub fn read(source: &Source, options: &Options) -> Result<Table, Error> {
    let read = || match &options.positions {
        Some(path) => tables::read_pair(source, &Source::File(path.clone()), options),
        None => read_content(source.open()?, options, Wanted::Survey),
    };
    read()
        .map(|table| Table { name: source.to_string(), ..table })
        .map_err(|error| error.inside(source))
}

/// Reads scans to locate, and pays no heed to positions. JSON Lines on a pipe come one table a line,
/// each as soon as it arrives; anything else comes as one table.
pub fn read_scans<'a>(
    source: &'a Source,
    options: &Options,
) -> Box<dyn Iterator<Item = Result<Table, Error>> + 'a> {
    let tables = || -> Result<Box<dyn Iterator<Item = _>>, Error> {
        if options.positions.is_some() {
            return Ok(Box::new([read(source, options)].into_iter()));
        }
        let mut content = source.open()?;
        let streams = match &mut content {
            Content::Text(lines) => source.may_wait() && json_lines::recognise(lines)?,
            Content::Parquet(_) => false,
        };
        Ok(match content {
            Content::Text(lines) if streams => Box::new(json_lines::each(lines, options.clone())),
            content => Box::new([read_content(content, options, Wanted::Scans)].into_iter()),
        })
    };
    let tables = tables().unwrap_or_else(|error| Box::new([Err(error)].into_iter()));
    Box::new(tables.map(move |table| {
        table.map(|table| Table { name: source.to_string(), ..table }).map_err(|e| e.inside(source))
    }))
}

fn read_content(mut content: Content, options: &Options, wanted: Wanted) -> Result<Table, Error> {
    if let Content::Text(lines) = &mut content {
        if json_lines::recognise(lines)? {
            return json_lines::read(lines, options);
        }
        if options.columns.is_none()
            && let Some(table) = scanners::read(lines)?
        {
            return Ok(table);
        }
    }
    tables::read(content, options, wanted)
}
