use scanners::Format;
use survey::Observation;

use crate::error::quoted;
use crate::json::{self, Objects};
use crate::lines::{Line, Lines};
use crate::source::Content;
use crate::tables::{self, Wanted};
use crate::{Error, Options, Source, Table, sensor_log};

type Tables<'a> = Box<dyn Iterator<Item = Result<Table, Error>> + 'a>;

/// Reads a table, JSON Lines or a scanner's output, with its positions if it has any.
pub fn read(source: &Source, options: &Options) -> Result<Table, Error> {
    whole(source, options, Wanted::Survey)
}

/// As [`read`], but a scan may lack the position that others have.
pub fn read_mixed(source: &Source, options: &Options) -> Result<Table, Error> {
    whole(source, options, Wanted::Mixed)
}

fn whole(source: &Source, options: &Options, wanted: Wanted) -> Result<Table, Error> {
    let read = || match &options.positions {
        Some(path) => tables::read_pair(source, &Source::File(path.clone()), options),
        None => read_content(source.open()?, options, wanted),
    };
    finish(read(), source, options)
}

/// As [`read`], but JSON Lines on a pipe come one table a line, each as soon as it arrives, and go on
/// after one that [cannot be read](Error::passing).
pub fn read_each<'a>(source: &'a Source, options: &'a Options) -> Tables<'a> {
    each(source, options, Wanted::Survey)
}

/// As [`read_each`] for scans to locate. It pays no heed to positions.
pub fn read_scans<'a>(source: &'a Source, options: &'a Options) -> Tables<'a> {
    each(source, options, Wanted::Scans)
}

fn each<'a>(source: &'a Source, options: &'a Options, wanted: Wanted) -> Tables<'a> {
    if options.positions.is_some() {
        return Box::new([read(source, options)].into_iter());
    }
    let tables = || -> Result<Tables, Error> {
        let one = |table| Box::new([table].into_iter()) as Tables;
        Ok(match source.open()? {
            Content::Text(lines) if source.may_wait() => match Objects::of(lines)? {
                Ok(mut objects) => match objects.are_scans(wanted) {
                    true => Box::new(json::each(objects, options, wanted)),
                    false => one(json::read(objects, options, wanted)),
                },
                Err(lines) => one(read_text(lines, options, wanted)),
            },
            content => one(read_content(content, options, wanted)),
        })
    };
    let tables = tables().unwrap_or_else(|error| Box::new([Err(error)].into_iter()));
    Box::new(tables.map(move |table| finish(table, source, options)))
}

pub(crate) fn read_content(
    content: Content,
    options: &Options,
    wanted: Wanted,
) -> Result<Table, Error> {
    let Content::Text(lines) = content else { return tables::read(content, options, wanted) };
    match Objects::of(lines)? {
        Ok(objects) => json::read(objects, options, wanted),
        Err(lines) => read_text(lines, options, wanted),
    }
}

/// Any text but JSON.
fn read_text(mut lines: Lines, options: &Options, wanted: Wanted) -> Result<Table, Error> {
    if options.columns.is_none() && wanted.has_readings() {
        if sensor_log::recognise(&mut lines)? {
            return sensor_log::read(lines, options, wanted);
        }
        if let Some(table) = scanner_output(&mut lines)? {
            return Ok(table);
        }
    }
    tables::read(Content::Text(lines), options, wanted)
}

/// The scan in `lines`, if a scanner wrote them.
fn scanner_output(lines: &mut Lines) -> Result<Option<Table>, Error> {
    fn texts(lines: &[Line]) -> Vec<&str> {
        lines.iter().map(|line| line.text.as_str()).collect()
    }
    let Some(format) = Format::of(&texts(lines.peek(Format::TELLING_LINES)?)) else {
        return Ok(None);
    };
    let sweep = format
        .read(&texts(&lines.rest()?))
        .map_err(|error| Error::new(error.cause, error.remedy))?;
    let mut table = Table::default();
    table.understood.push(("format", format!("the output of {}", format.name)));
    for (count, why) in sweep.left_out {
        table.note(&format!("readings left out because {why}"), count);
    }
    let known = &mut table.recording.access_points;
    let scan = sweep.readings.iter().map(|(address, dbm)| (known.add(address), *dbm)).collect();
    table.recording.observations.push(Observation { scan, ..Observation::default() });
    Ok(Some(table))
}

/// What goes for every format.
fn finish(table: Result<Table, Error>, source: &Source, options: &Options) -> Result<Table, Error> {
    let mut table = Table { name: source.to_string(), ..table.map_err(|e| e.inside(source))? };
    if table.recording.observations.is_empty() {
        return Err(Error::new("there are no scans", "").inside(source));
    }
    if let Some(pattern) = options.aps.as_ref().filter(|_| !table.is_wide) {
        let names = (0..).zip(table.recording.access_points.names());
        let others = names.filter(|(_, name)| !pattern.matches_with(name, tables::ANY_CASE));
        let others: Vec<u32> = others.map(|(ap, _)| ap).collect();
        table.recording.remove(&others);
        if table.recording.access_points.is_empty() && table.recording.observations.len() > 1 {
            let cause = format!("the pattern {} matches no access point", quoted(pattern.as_str()));
            return Err(
                Error::new(cause, "Addresses are matched as aa:bb:cc:dd:ee:ff.").inside(source)
            );
        }
    }
    if !options.placeholders {
        let removed = table.recording.remove_placeholders();
        table.note("readings left out because their address is a placeholder", removed);
    }
    Ok(table)
}
