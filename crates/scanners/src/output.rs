//! The output of Wi-Fi scanners. Each is one scan. A reader takes the lines that it knows and passes over
//! the others, so a shell's prompt or a second adapter's heading changes nothing.

use std::collections::HashSet;

use survey::{Markers, ScanBuilder, stale};

use crate::sighting::Sighting;
use crate::{Error, entries, lists, netsh, nmcli, termux};

/// Access points' names, and dBm.
pub type Readings = Vec<(String, f32)>;

/// What one sweep heard.
#[derive(Clone, Debug)]
pub struct Sweep {
    /// The strongest reading of each address.
    pub readings: Readings,
    /// How many readings were left out, for each reason.
    pub left_out: [(usize, &'static str); 4],
}

/// One scanner's way of listing what it heard.
#[derive(Clone, Copy)]
pub struct Format {
    /// What to call the scanner.
    pub name: &'static str,
    parse: Parse,
}

type Recognise = fn(&[&str]) -> bool;
type Parse = fn(&[&str]) -> Result<Vec<Sighting>, Error>;

/// Each scanner's name, whether some first lines are its, and its reader.
const SCANNERS: [(&str, Recognise, Parse); 8] = [
    ("iw, iwlist or iwinfo", entries::recognise, entries::parse),
    ("netsh", netsh::recognise, netsh::parse),
    ("wpa_cli", lists::is_wpa_cli, lists::wpa_cli),
    ("an ESP32's AT+CWLAP", lists::is_esp, lists::esp),
    ("airodump-ng", lists::is_airodump, lists::airodump),
    ("airport", lists::is_airport, lists::airport),
    ("nmcli", nmcli::recognise, nmcli::parse),
    ("termux-wifi-scaninfo", termux::recognise, termux::parse),
];

impl Format {
    /// The first so many lines that are not blank tell the format.
    pub const TELLING_LINES: usize = 40;

    /// The format of an output that begins with these `lines`, if a scanner wrote it.
    pub fn of(lines: &[&str]) -> Option<Self> {
        let start = &lines[..lines.len().min(Self::TELLING_LINES)];
        let (name, _, parse) = SCANNERS.into_iter().find(|(_, recognise, _)| recognise(start))?;
        Some(Self { name, parse })
    }

    /// Reads the `lines` of an output that are not blank.
    pub fn read(self, lines: &[&str]) -> Result<Sweep, Error> {
        let sightings = (self.parse)(lines)?;
        check(&sightings)?;
        let ages = sightings.iter().filter_map(|s| Some(((&s.adapter, s.band), s.age_seconds?)));
        let is_stale = stale::test(ages);
        let mut addresses = survey::AccessPoints::default();
        let mut heard = Vec::new();
        let [mut opted_out, mut old, mut unmeasured] = [0; 3];
        for Sighting { address, network, dbm, age_seconds, band, adapter } in &sightings {
            match dbm.filter(is_measured) {
                _ if survey::opts_out(network) => opted_out += 1,
                _ if age_seconds.is_some_and(|age| is_stale(&(adapter, *band), age)) => old += 1,
                Some(dbm) => heard.push((addresses.add(address), dbm)),
                None => unmeasured += 1,
            }
        }
        // A scanner lists only what it heard, so however weak a value is, it is no marker.
        let markers = Markers { weak_radio: true, ..Markers::NONE };
        let scan = ScanBuilder::single(markers, heard.iter().copied())
            .map_err(|error| Error::new(error, ""))?;
        let left_out = [
            (
                heard.len() - scan.readings().len(),
                "their addresses stand again with a stronger one",
            ),
            (opted_out, "their networks opt out with _nomap"),
            (old, "an earlier sweep heard them"),
            (unmeasured, "they have no strength in dBm"),
        ];
        Ok(Sweep {
            readings: addresses.named(&scan).map(|(name, dbm)| (name.into(), dbm)).collect(),
            left_out,
        })
    }
}

/// Drivers give 0, −1 or −256 for a strength that they never measured.
fn is_measured(&dbm: &f32) -> bool {
    dbm > -160.0 && dbm < -1.0
}

fn check(sightings: &[Sighting]) -> Result<(), Error> {
    let listed = sightings.len();
    let mut seen = HashSet::new();
    if listed > 0 && sightings.iter().all(|sighting| sighting.dbm.filter(is_measured).is_none()) {
        let given =
            sightings[0].dbm.map_or(String::new(), |value| format!(": the driver gives {value}"));
        let cause = format!("none of the {listed} access points has a strength in dBm{given}");
        return Err(Error::new(
            cause,
            "This driver may measure none, or have a scale of its own. Try `zoomloc scan`, or nmcli.",
        ));
    }
    let again = sightings.iter().filter(|s| !seen.insert((&s.adapter, &s.address))).count();
    // A scanner that does not name its adapters may list two.
    let is_named = sightings.iter().any(|sighting| sighting.adapter.is_some());
    if again > 1 && if is_named { 3 * again >= listed } else { 2 * again > listed } {
        let cause = format!("{again} of {listed} addresses stand again, so this is several scans");
        return Err(Error::new(cause, "Pass one scan at a time."));
    }
    Ok(())
}
