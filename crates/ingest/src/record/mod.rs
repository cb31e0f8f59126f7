use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use store::spreadsheet_text;
use survey::{Label, LatLon, Level, Point, Recording, Survey, Time};

use crate::source::Content;
use crate::tables::{Dialect, Plan, Wanted};
use crate::{Error, Options, Role, Source, Table};

/// Where a scan was taken, and by what.
#[derive(Clone, Debug, Default)]
pub struct Annotation {
    /// x and y, or longitude and latitude.
    pub position: Point,
    /// Whether the position is in degrees.
    pub degrees: bool,
    /// Its building and floor.
    pub level: Level,
    /// Its room.
    pub room: Label,
    /// The device that scanned.
    pub device: Label,
}

impl Annotation {
    fn axes(&self) -> [Role; 2] {
        if self.degrees { [Role::Lon, Role::Lat] } else { [Role::X, Role::Y] }
    }
}

/// Appends the `scans` to the survey at `path`, which is made if need be, and returns the survey
/// as it then stands. The file is replaced in one step under a lock, and only by one that reads back.
pub fn record(path: &Path, scans: &Table, annotation: &Annotation) -> Result<Survey, Error> {
    if scans.recording.observations.is_empty()
        || scans.recording.scans().any(|scan| scan.is_empty())
    {
        return Err(Error::new(
            "the scan heard nothing, so it is not recorded",
            "Check that Wi-Fi is on, and scan again.",
        )
        .inside(&scans.name));
    }
    append(path, &scans.recording, annotation).map_err(|error| error.inside(path.display()))
}

fn append(path: &Path, scans: &Recording, annotation: &Annotation) -> Result<Survey, Error> {
    // The survey itself cannot carry the lock, since it is replaced.
    let real = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let lock = File::create(
        real.with_file_name(format!(".{}.lock", real.file_name().unwrap_or_default().display())),
    )?;
    lock.lock()?;

    let mut bytes = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        bytes => bytes?,
    };
    if bytes.trim_ascii().is_empty() {
        let [east, north] = annotation.axes().map(Role::name);
        bytes = format!("scan,time,{east},{north},floor,building,room,device,ap,rssi\n").into();
    }
    let source =
        |bytes: &[u8]| Source::Bytes { name: path.display().to_string(), bytes: bytes.to_vec() };
    let (dialect, plan) = layout(&source(&bytes), &bytes)?;
    let before = crate::read(&source(&bytes), &Options::default())?;
    let ids =
        before.recording.scans().filter_map(|scan| scan.tags.id.as_ref()?.parse::<u32>().ok());
    let first_id = u64::from(ids.max().unwrap_or(0)) + 1;
    // A spreadsheet that separates by semicolons writes, and expects, decimal commas.
    let mark = before.decimal_mark.unwrap_or(if dialect.separator == ';' { ',' } else { '.' });
    check_fresh(&before.recording, scans, annotation)?;
    let rows = rows(&plan, shared_cells(&plan, scans, annotation, mark)?, scans, first_id);

    let ending =
        if bytes.contains(&b'\r') { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') };
    if !bytes.ends_with(b"\n") {
        bytes.push(b'\n');
    }
    let mut csv = csv::WriterBuilder::new()
        .delimiter(dialect.separator as u8)
        .terminator(ending)
        .from_writer(&mut bytes);
    rows.iter().try_for_each(|row| csv.write_record(row)).map_err(std::io::Error::from)?;
    csv.flush()?;
    drop(csv);

    let unrecorded = |error: Error| Error {
        line: None,
        cause: format!("the scan is not recorded, since with it {}", error.cause),
        remedy: "Check the position and the labels.".into(),
        ..error
    };
    let after = crate::read(&source(&bytes), &Options::default())
        .and_then(Table::into_survey)
        .map_err(unrecorded)?;
    store::replace(path, &bytes)?;
    Ok(after)
}

/// Fails if the first new scan is the device's last one again, at another place.
fn check_fresh(
    before: &Recording,
    scans: &Recording,
    annotation: &Annotation,
) -> Result<(), Error> {
    let new = &scans.observations[0].scan;
    let device = annotation.device.as_ref().or(new.tags.device.as_ref());
    let Some(last) =
        before.observations.iter().rfind(|old| old.scan.tags.device.as_ref() == device)
    else {
        return Ok(());
    };
    let names = scans.access_points.names();
    let known = new.renumber(|ap| before.access_points.find(&names[ap as usize]));
    let Point { x, y } = annotation.position;
    let position = before.frame.project(LatLon { lat: y, lon: x }).unwrap_or(annotation.position);
    let has_moved = (Some(position), &annotation.level) != (last.truth.position, &last.truth.level);
    if has_moved && known.readings().len() == new.readings().len() && known.repeats(&last.scan) {
        return Err(Error::new(
            "the scan is not recorded, since it is the same as the one before, which was at another place",
            "The scanner has answered from its cache. Wait a few seconds, and scan again.",
        ));
    }
    Ok(())
}

/// The cells that all the new rows share: where they were taken, and by what.
fn shared_cells(
    plan: &Plan,
    scans: &Recording,
    annotation: &Annotation,
    mark: char,
) -> Result<Vec<String>, Error> {
    let Annotation { level, room, device, .. } = annotation;
    let own = &scans.observations[0].scan.tags.device;
    let one_device = scans.scans().all(|scan| scan.tags.device == *own);
    let labels = [
        (Role::Floor, &level.floor),
        (Role::Building, &level.building),
        (Role::Room, room),
        (Role::Device, if device.is_none() && one_device { own } else { device }),
    ];
    let labels = labels
        .into_iter()
        .filter_map(|(role, label)| Some((role, spreadsheet_text(label.as_ref()?).into_owned())));
    let position = [annotation.position.x, annotation.position.y]
        .map(|coordinate| coordinate.to_string().replace('.', &mark.to_string()));
    let mut row = vec![String::new(); plan.headers.len()];
    for (role, value) in labels.chain(annotation.axes().into_iter().zip(position)) {
        let remedy =
            "Keep to the survey's kind of position (--at, or --lat and --lon), or add the column.";
        let column = plan.roles.get(&role).ok_or_else(|| {
            Error::new(format!("the survey has no column `{}`", role.name()), remedy)
        })?;
        row[*column] = value;
    }
    Ok(row)
}

/// A copy of `row` for each reading, filled in.
fn rows(plan: &Plan, mut row: Vec<String>, scans: &Recording, first_id: u64) -> Vec<Vec<String>> {
    let now =
        SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs().to_string();
    let mut rows = Vec::new();
    for (id, scan) in (first_id..).zip(scans.scans()) {
        for (ap, dbm) in scans.access_points.named(scan) {
            for (role, value) in [
                (Role::Scan, &*id.to_string()),
                (Role::Time, scan.tags.time.as_ref().map_or(&now, Time::text)),
                (Role::Ap, ap),
                (Role::Rssi, &dbm.to_string()),
            ] {
                if let Some(&column) = plan.roles.get(&role) {
                    row[column] = spreadsheet_text(value).into();
                }
            }
            rows.push(row.clone());
        }
    }
    rows
}

/// The columns of a survey that rows can be added to.
fn layout(source: &Source, bytes: &[u8]) -> Result<(Dialect, Plan), Error> {
    let unfit = || {
        Error::new(
            "scans can be added only to a UTF-8 table with the columns scan, ap and rssi",
            "Record into a new file; `zoomloc train` takes several surveys.",
        )
    };
    let Content::Text(mut lines) = source.open()? else { return Err(unfit()) };
    let dialect = Dialect::detect(&mut lines, &Options::default()).map_err(|_| unfit())?;
    let plan = Plan::named(
        dialect.headers.as_ref().ok_or_else(unfit)?,
        &Options::default(),
        Wanted::Survey,
    )?;
    let fit = plan.is_long()
        && plan.roles.contains_key(&Role::Scan)
        && dialect.separator != ' '
        && str::from_utf8(bytes).is_ok();
    if fit { Ok((dialect, plan)) } else { Err(unfit()) }
}
