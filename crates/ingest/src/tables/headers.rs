//! What a column's name says about it.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::table::SENSED;
use crate::{Error, Role};

/// The statistics that can stand for a reading, the best first.
pub(super) const AVERAGES: &str = "mean avg average median med q2 q50 p50 50% 50th";

/// Other names for each role, the most telling first, as [`squeezed`] spells them.
const ALIASES: [(Role, &str); Role::ALL.len()] = [
    (
        Role::X,
        "posx xpos positionx xposition coordx xcoord coordinatex xcoordinate locx locationx xm xmeters xmetres ecoord east easting",
    ),
    (
        Role::Y,
        "posy ypos positiony yposition coordy ycoord coordinatey ycoordinate locy locationy ym ymeters ymetres ncoord north northing",
    ),
    (Role::Lat, "latitude latdeg currentlatitude"),
    (Role::Lon, "longitude lng long londeg currentlongitude"),
    (Role::Floor, "floorid floorno floornumber floornum floorname storey level"),
    (Role::Building, "buildingid buildingno buildingname bldg"),
    (Role::Room, "roomname roomid roomno roomnumber"),
    (Role::Device, "deviceid phoneid phone devicename devicemodel phonemodel phonetype"),
    (Role::Walk, "walkid walkno walknumber traceid trace trajectoryid trajectory pathid"),
    (
        Role::Time,
        "timestamp timems timeus timens timestampms timestampus timestampns millis datetime scantime unixtime ts firstseen",
    ),
    (Role::Date, "scandate"),
    (Role::Scan, "scanid scanno scannumber scanindex fingerprint fingerprintid sampleid sample"),
    (
        Role::Ap,
        "bssid mac macaddress macaddr apmac apid accesspoint apname wap address beacon beaconid",
    ),
    (
        Role::Rssi,
        "rss rssidbm rssdbm signalstrength signal signaldbm signallevel dbm strength level power pwr rssimean meanrssi rssiavg avgrssi",
    ),
    (Role::Uuid, "beaconuuid proximityuuid"),
    (Role::Major, "beaconmajor majorid"),
    (Role::Minor, "beaconminor minorid"),
    (
        Role::Receiver,
        "receiverid receivername receivermac gateway gatewayid gatewayname gatewaymac node nodeid scanner scannerid anchor anchorid reader readerid listener proxy rx",
    ),
];

/// Beside coordinates, these may number the points.
const VAGUE: &str = "location locationname locationid loc place zone area spot label";

/// The roles that each name may stand for, and how well.
static ROLES: LazyLock<HashMap<&str, Vec<(Role, usize)>>> = LazyLock::new(|| {
    let mut roles: HashMap<_, Vec<_>> = HashMap::new();
    for (role, aliases) in ALIASES {
        let vague = VAGUE.split(' ').filter(|_| role == Role::Room);
        for (rank, name) in
            [role.name()].into_iter().chain(aliases.split(' ')).chain(vague).enumerate()
        {
            roles.entry(name).or_default().push((role, rank));
        }
    }
    roles
});

/// Words that make a column some other measurement than a strength.
const OTHER_MEASURE: &str = "rtt ftm range ranging dist distance toa tof aoa snr noise freq frequency channel chan std stddev sd var \
    variance count los nlos age time timestamp seen quality tx txpower";
/// Words that do so too, except beside an address, where they may be part of a network's name.
const NOT_A_READING: &str = "num number total max min strongest best ssid x y z";
/// Words that, with a number, name an access point.
const RADIOS: &str = "ap wap mac bssid wifi wlan beacon router accesspoint";
/// Words that, with a number, still name no access point.
const BOOKKEEPING: &str = "id note notes comment comments remark unnamed label tag user phone device sample scan floor room pos coord \
    date extra info flag";

/// How `--aps` matches a header.
pub(crate) const ANY_CASE: glob::MatchOptions = glob::MatchOptions {
    case_sensitive: false,
    require_literal_separator: false,
    require_literal_leading_dot: false,
};

/// Whether a row is the units of the columns, which some programs write under the header.
pub(super) fn are_units(cells: &[String]) -> bool {
    let is_unit = |cell: &String| {
        ["m", "cm", "mm", "dbm", "deg", "°"]
            .contains(&cell.trim_matches(['(', ')', '[', ']']).to_lowercase().as_str())
    };
    cells.iter().any(is_unit)
        && !cells.iter().any(|cell| cell.contains(|c: char| c.is_ascii_digit()))
}

/// The unit of length that a header states in brackets.
pub(super) fn unit(header: &str) -> Option<&'static str> {
    let stated = header.split_once(['(', '['])?.1.trim_end_matches([')', ']']).trim();
    ["m", "cm", "mm", "km", "ft"].into_iter().find(|unit| unit.eq_ignore_ascii_case(stated))
}

/// How many of a column's times make a second, if its header says so, as `time (ms)` does.
pub(super) fn per_second(header: &str) -> Option<f64> {
    let letters = header.to_lowercase().replace(|c: char| !c.is_alphabetic(), "");
    let units =
        [("ms millis milliseconds", 1e3), ("us µs microseconds", 1e6), ("ns nanoseconds", 1e9)];
    units
        .into_iter()
        .find(|(names, _)| names.split(' ').any(|name| letters.ends_with(name)))
        .map(|unit| unit.1)
}

/// The error for a cell that is no number because it is a header.
pub(super) fn second_header() -> Error {
    Error::new(
        "a second header begins, which differs from the first",
        "Keep the tables in files of their own; `zoomloc train` takes several.",
    )
}

/// How a header suggests that it is a reading.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Hint {
    /// It holds an address, says "RSS", or is a word for an access point and a number.
    Sure,
    /// It says "RSS" but has no number, as a summary of the scan would too.
    Named,
    /// It is some prefix and a number, which is a reading only as part of a family.
    Family(String),
}

/// Six or eight bytes with one kind of separator, or a beacon's UUID, major and minor, with no letter or digit just
/// before.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    let bytes = [":", "-", "_", r"\."].map(|mark| {
        format!("(?:[0-9a-f]{{2}}{mark}){{5}}[0-9a-f]{{2}}(?:(?:{mark}[0-9a-f]{{2}}){{2}}\\b)?")
    });
    let beacon = "[0-9a-f]{8}(?:[-_]?[0-9a-f]{4}){3}[-_]?[0-9a-f]{12}(?:[-_:/|. ][0-9]{1,5}){0,2}";
    Regex::new(&format!("(?i-u)(?:^|[\\x00-\\x2f:-@\\[-`{{-~])({beacon}|{})", bytes.join("|")))
        .expect("a valid pattern")
});

/// The columns that are named 0, 1, 2 and so on, as pandas names those of an array.
pub(super) fn counting(headers: &[String]) -> Vec<usize> {
    let first = headers.iter().position(|header| header == "0").unwrap_or(headers.len());
    let run = (first..headers.len())
        .take_while(|&column| headers[column] == (column - first).to_string());
    Some(run.collect::<Vec<_>>()).filter(|run| run.len() > 2).unwrap_or_default()
}

/// Lower-case letters and digits, without a unit in brackets.
pub(super) fn squeezed(header: &str) -> String {
    let name = header.split(['(', '[']).next().unwrap_or(header);
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// How well `header` names `role`: 0 for the role's own name, more for an alias.
pub(super) fn rank(header: &str, role: Role) -> Option<usize> {
    ROLES.get(&*squeezed(header))?.iter().find(|(named, _)| *named == role).map(|&(_, rank)| rank)
}

/// The one of `names` that names `role` best.
pub(crate) fn best_named<'a>(names: &[&'a String], role: Role) -> Option<&'a String> {
    names.iter().filter_map(|&name| Some((rank(name, role)?, name))).min().map(|best| best.1)
}

/// Whether `header` names any role.
pub(crate) fn is_role(header: &str) -> bool {
    ROLES.contains_key(&*squeezed(header))
}

/// Whether it is a word that names a room only in a table without coordinates.
pub(crate) fn is_vague(header: &str) -> bool {
    VAGUE.split(' ').any(|word| word == squeezed(header))
}

/// Whether it surely names an access point.
pub(crate) fn is_reading(header: &str) -> bool {
    hint(header) == Some(Hint::Sure)
}

/// The one of [`SENSED`] that a header names, such as `ax` for `Accel X (m/s²)`.
pub(super) fn sensor(header: &str) -> Option<&'static str> {
    let name = squeezed(header);
    let name = if name == "w" { "qw" } else { &name };
    let (sensor, axis) = name.split_at_checked(name.len().checked_sub(1)?)?;
    let sensor = match sensor {
        "a" | "acc" | "acce" | "accel" | "acceleration" | "accelerometer" => 'a',
        "q" | "quat" | "quaternion" | "rv" | "rot" | "rotation" | "rotationvector" => 'q',
        _ => return None,
    };
    SENSED.into_iter().find(|name| name.starts_with(sensor) && name.ends_with(axis))
}

/// The address or the beacon's name in a header, if it has one.
pub(super) fn address(header: &str) -> Option<&str> {
    let found = ADDRESS.captures(header).and_then(|found| found.get(1)).map(|found| found.as_str());
    // Many beacons share a UUID, and a number elsewhere in the header may be what tells them apart.
    let is_whole = |name: &&str| {
        name.len() < 32 || !header.replace(name, "").contains(|c: char| c.is_ascii_digit())
    };
    found.filter(is_whole).or(survey::address(header).map(|_| header))
}

pub(super) fn hint(header: &str) -> Option<Hint> {
    if survey::address(header).is_some() {
        return Some(Hint::Sure);
    }
    let rest = ADDRESS.replace(header, " ").to_lowercase();
    let words: Vec<&str> =
        rest.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let any_of = |list: &str| words.iter().any(|word| list.split(' ').any(|known| known == *word));
    let numbered = header.contains(|c: char| c.is_ascii_digit());
    let says_rss = words.iter().any(|word| {
        word.starts_with("rss") || word.ends_with("rssi") || word.ends_with("rss") || *word == "dbm"
    });
    let has_address = ADDRESS.is_match(header);
    if any_of(OTHER_MEASURE) || !has_address && any_of(NOT_A_READING) {
        None
    } else if !has_address && any_of(AVERAGES) {
        // A summary of the scan, or one of a table in which every reading is an average.
        numbered.then(|| Hint::Family(words.join(" ")))
    } else if has_address || numbered && (says_rss || words.len() == 1 && any_of(RADIOS)) {
        Some(Hint::Sure)
    } else if says_rss {
        Some(Hint::Named)
    } else {
        (numbered && !words.is_empty() && !any_of(BOOKKEEPING))
            .then(|| Hint::Family(words.join(" ")))
    }
}
