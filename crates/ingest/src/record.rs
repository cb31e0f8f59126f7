//! Adding a scan to a survey, in a time that does not grow with the survey.

use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use store::{Log, spreadsheet_text};
use survey::{Label, LatLon, Level, Point, Recording, Scan, Time};

use crate::source::Content;
use crate::tables::{self, Dialect, Plan, Wanted, check_unfinished};
use crate::{Audience, Error, Options, Role, Source, Table};

/// Where a scan was taken, and by what.
#[derive(Clone, Debug, Default)]
pub struct Annotation {
    /// x and y, or longitude and latitude. A survey of rooms has none.
    pub position: Option<Point>,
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
    fn coordinates(&self) -> Vec<(Role, f64)> {
        let axes = if self.degrees { [Role::Lon, Role::Lat] } else { [Role::X, Role::Y] };
        self.position.iter().flat_map(|at| axes.into_iter().zip([at.x, at.y])).collect()
    }
}

/// What [`record`] did.
#[derive(Clone, Debug)]
pub struct Recorded {
    /// The id of the last scan that it added.
    pub id: u64,
    /// The survey as it now stands, unless it is too large to read each time.
    pub survey: Option<Recording>,
}

/// Appends the `scans` to the survey at `path`, which is made if need be, under a lock. Each is on the disk
/// whole or not at all, and only if the survey still reads with it.
pub fn record(path: &Path, scans: &Table, annotation: &Annotation) -> Result<Recorded, Error> {
    if scans.recording.observations.is_empty() || scans.recording.scans().any(Scan::is_empty) {
        let error = Error::new(
            "the scan heard nothing, so it is not recorded",
            "Check that Wi-Fi is on, and scan again.",
        );
        return Err(error.inside(&scans.name));
    }
    let mut recorded = Recorded { id: 0, survey: None };
    for scan in scans.recording.scans() {
        let readings: Vec<(&str, f32)> = scans.recording.access_points.named(scan).collect();
        recorded = append(path, scan, &readings, annotation)
            .map_err(|error| error.to(Audience::NO_OPTIONS).inside(path.display()))?;
    }
    Ok(recorded)
}

fn append(
    path: &Path,
    scan: &Scan,
    readings: &[(&str, f32)],
    annotation: &Annotation,
) -> Result<Recorded, Error> {
    let mut log = Log::open(path)?;
    let mut added = Vec::new();
    if log.excerpt.trim_ascii().is_empty() {
        let axes: String =
            annotation.coordinates().iter().map(|(role, _)| format!("{},", role.name())).collect();
        added = format!("scan,time,{axes}floor,building,room,device,ap,rssi\n").into();
    }
    let (dialect, plan) = layout([&log.excerpt[..], &added].concat())?;
    let unfinished: Vec<String> =
        String::from_utf8_lossy(&log.unfinished).lines().map(Into::into).collect();
    // An unfinished header has nothing before it to lose.
    check_unfinished(if added.is_empty() { &unfinished } else { &[] }, &dialect)?;
    // The excerpt may cut through a quoted cell, and has other line numbers for a message.
    let before = read([&log.excerpt[..], &added].concat()).or_else(|_| {
        log.read_all()?;
        read([&log.excerpt[..], &added].concat())
    })?;
    let device = annotation.device.clone().or(scan.tags.device.clone());
    let annotation = &Annotation { device, ..annotation.clone() };
    check_fresh(&before.recording, readings, annotation)?;

    let ids = before
        .recording
        .scans()
        .filter_map(|scan| survey::label(scan.tags.id.as_ref()?)?.parse::<u32>().ok());
    let id = u64::from(ids.max().unwrap_or(0)) + 1;
    // A spreadsheet that separates by semicolons writes, and expects, decimal commas.
    let mark = before.decimal_mark.unwrap_or(if dialect.separator == ';' { ',' } else { '.' });
    let mut row = shared_cells(&plan, id, scan, annotation, mark)?;
    let ending = if log.excerpt.contains(&b'\r') {
        csv::Terminator::CRLF
    } else {
        csv::Terminator::Any(b'\n')
    };
    let mut csv = csv::WriterBuilder::new()
        .delimiter(dialect.delimiter())
        .terminator(ending)
        .from_writer(&mut added);
    for (ap, dbm) in readings {
        row[plan.roles[&Role::Ap]] = spreadsheet_text(ap).into();
        row[plan.roles[&Role::Rssi]] = dbm.to_string();
        csv.write_record(&row).map_err(std::io::Error::from)?;
    }
    csv.flush()?;
    drop(csv);
    if added.len() > Log::MOST {
        return Err(Error::over(Log::MOST, "bytes for one scan"));
    }

    let after = read([&log.excerpt, log.gap(), &added].concat()).map_err(|error| {
        Error::new(
            format!("the scan is not recorded, since with it {}", error.cause),
            "Check the position and the labels.",
        )
    })?;
    log.append(&added)?;
    Ok(Recorded { id, survey: log.is_whole.then_some(after.recording) })
}

fn read(bytes: Vec<u8>) -> Result<Table, Error> {
    tables::read(
        Source::Bytes { name: String::new(), bytes }.open()?,
        &Options::default(),
        Wanted::Survey,
    )
}

/// The columns of a survey that rows can be added to.
fn layout(bytes: Vec<u8>) -> Result<(Dialect, Plan), Error> {
    let unfit = || {
        Error::new(
            "scans can be added only to a UTF-8 table with the columns scan, ap and rssi",
            "Record into a new file; `zoomloc train` takes several surveys.",
        )
    };
    let is_text = str::from_utf8(&bytes).is_ok();
    let source = Source::Bytes { name: String::new(), bytes };
    let (true, Ok(Content::Text(mut lines))) = (is_text, source.open()) else {
        return Err(unfit());
    };
    let dialect = Dialect::detect(&mut lines, &Options::default()).map_err(|_| unfit())?;
    let plan = dialect.plan(&Options::default(), Wanted::Survey)?;
    let fit = [Role::Scan, Role::Ap, Role::Rssi].iter().all(|&role| plan.has(role))
        && dialect.separator != ' ';
    if fit { Ok((dialect, plan)) } else { Err(unfit()) }
}

/// Fails if the scan is the device's last one again, at another place.
fn check_fresh(
    before: &Recording,
    readings: &[(&str, f32)],
    annotation: &Annotation,
) -> Result<(), Error> {
    let Some(last) =
        before.observations.iter().rfind(|old| old.scan.tags.device == annotation.device)
    else {
        return Ok(());
    };
    let known = readings.iter().map(|&(name, dbm)| Some((before.access_points.find(name)?, dbm)));
    let projected = |at: Point| before.frame.project(LatLon { lat: at.y, lon: at.x }).unwrap_or(at);
    let has_moved = annotation.position.map(projected) != last.truth.position
        || annotation.level != last.truth.level
        || annotation.position.is_none() && annotation.room != last.truth.room;
    if has_moved && known.collect::<Option<Scan>>().is_some_and(|scan| scan.repeats(&last.scan)) {
        return Err(Error::new(
            "the scan is not recorded, since it is the same as the one before, which was at another place",
            "The scanner has answered from its cache. Wait a few seconds, and scan again.",
        ));
    }
    Ok(())
}

/// A row with the cells that all of a scan's readings share.
fn shared_cells(
    plan: &Plan,
    id: u64,
    scan: &Scan,
    annotation: &Annotation,
    mark: char,
) -> Result<Vec<String>, Error> {
    let Annotation { level, room, device, position, .. } = annotation;
    let remedy = "Keep to the survey's kind of position (--at, --lat and --lon, or --room alone), or add the column.";
    if position.is_none() && plan.axes().is_some() {
        return Err(Error::new("the survey has positions, and the scan has none", remedy));
    }
    let now =
        SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs().to_string();
    let time = scan.tags.time.as_ref().map_or(&*now, Time::text);
    let labels = [
        (Role::Floor, &level.floor),
        (Role::Building, &level.building),
        (Role::Room, room),
        (Role::Device, device),
    ];
    let labels = labels.into_iter().filter_map(|(role, label)| Some((role, label.as_deref()?)));
    let texts = labels.chain(plan.has(Role::Time).then_some((Role::Time, time)));
    // A row stays one line, so that an unfinished scan can be told from what follows it.
    let texts =
        texts.map(|(role, text)| (role, spreadsheet_text(text).replace(char::is_control, " ")));
    let numbers = annotation.coordinates().into_iter().chain([(Role::Scan, id as f64)]);
    let numbers =
        numbers.map(|(role, number)| (role, number.to_string().replace('.', &mark.to_string())));
    let mut row = vec![String::new(); plan.headers.len()];
    for (role, cell) in texts.chain(numbers) {
        let lacking = || Error::new(format!("the survey has no column `{}`", role.name()), remedy);
        row[*plan.roles.get(&role).ok_or_else(lacking)?] = cell;
    }
    Ok(row)
}
