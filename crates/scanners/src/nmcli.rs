//! `nmcli device wifi list`: as a table, with `--mode multiline`, or with `--terse`.

use unicode_width::UnicodeWidthStr;

use crate::Error;
use crate::sighting::Sighting;
use crate::text::{field, pattern, percent};

const FIELDS: &str = "IN-USE * NAME SSID SSID-HEX BSSID MODE BAND CHAN FREQ RATE BANDWIDTH SIGNAL BARS SECURITY WPA-FLAGS RSN-FLAGS DEVICE ACTIVE DBUS-PATH";

fn is_field(word: &str) -> bool {
    FIELDS.split(' ').any(|field| field == word)
}

fn is_multiline(lines: &[&str]) -> bool {
    lines.iter().copied().filter_map(field).filter(|(key, _)| is_field(key)).count() > 1
}

fn is_terse(line: &str) -> bool {
    pattern!(r"(?:^|:)[[:xdigit:]]{2}(?:\\:[[:xdigit:]]{2}){5}(?::|\s*$)").is_match(line)
}

/// The number after the rate, whose unit has a slash in every language.
fn after_rate(line: &str) -> Option<f32> {
    percent(&pattern!(r"ADDRESS .* \d+ \S+/\S+  +(\d+)(?: |$)").captures(line)?[1])
}

pub(crate) fn recognise(start: &[&str]) -> bool {
    // A survey may have the headers BSSID and SIGNAL too, but its strengths are negative.
    let is_header = |line: &&str| line.contains("  ") && line.split_whitespace().all(is_field);
    let is_negative = |line: &&str| pattern!(r"(?:^|\s)-\d+(?:\.\d+)?(?:\s|$)").is_match(line);
    is_multiline(start)
        || start.iter().any(|line| is_terse(line) || after_rate(line).is_some())
        || start.iter().any(is_header) && !start.iter().any(is_negative)
}

pub(crate) fn parse(lines: &[&str]) -> Result<Vec<Sighting>, Error> {
    let rows = if lines.iter().copied().any(is_terse) {
        terse(lines)
    } else if is_multiline(lines) {
        multiline(lines)
    } else {
        table(lines)
    };
    let in_doubt = || {
        let remedy = "Run `zoomloc scan`, or:\nnmcli --mode multiline --fields BSSID,SSID,SIGNAL device wifi list --rescan yes";
        Error::new(
            "it cannot be told which of nmcli's fields are the address and the signal",
            remedy,
        )
    };
    let sighting = |(words, quality): Row| {
        let address =
            words.iter().find(|word| word.len() == 17 && survey::address(word).is_some())?.clone();
        let network = words.into_iter().find(|word| survey::opts_out(word)).unwrap_or_default();
        // NetworkManager's `nm_wifi_utils_level_to_quality`: linear from 0 at −100 dBm to 100 at −40.
        Some(Sighting {
            address,
            network,
            dbm: Some((6.0 * quality? - 1000.0) / 10.0),
            ..Sighting::default()
        })
    };
    let sightings: Option<Vec<_>> = rows.into_iter().map(sighting).collect();
    sightings.filter(|found| !found.is_empty()).ok_or_else(in_doubt)
}

/// An access point's fields, and its signal in percent.
type Row = (Vec<String>, Option<f32>);

fn multiline(lines: &[&str]) -> Vec<Row> {
    let fields: Vec<_> =
        lines.iter().copied().filter_map(field).filter(|(key, _)| is_field(key)).collect();
    let row = |entry: &[(&str, &str)]| {
        let value =
            |wanted: &str| entry.iter().find(|(key, _)| *key == wanted).map_or("", |field| field.1);
        (vec![value("BSSID").into(), value("SSID").into()], percent(value("SIGNAL")))
    };
    fields.chunk_by(|_, next| next.0 != fields[0].0).map(row).collect()
}

/// The signal stands under its header, of which each adapter has one. nmcli lines columns up as a terminal
/// shows them, where a Chinese character takes two places.
fn table(lines: &[&str]) -> Vec<Row> {
    let mut rows = Vec::new();
    let mut column = None;
    for &text in lines {
        if !pattern!("ADDRESS").is_match(text) {
            if text.contains("SSID") {
                column = text.find("SIGNAL").map(|at| text[..at].width());
            }
            continue;
        }
        let mut words = pattern!(r"\S+").find_iter(text).take(100);
        let under = words.find(|word| Some(text[..word.start()].width()) == column);
        let quality = under.and_then(|word| percent(word.as_str())).or(after_rate(text));
        rows.push((text.split_whitespace().map(Into::into).collect(), quality));
    }
    rows
}

/// Terse fields have no labels, so the signal is the one number that is not the channel.
fn terse(lines: &[&str]) -> Vec<Row> {
    let split = |line: &&str| -> Vec<String> {
        let text = line.trim().replace(r"\\", "").replace(r"\:", "\0");
        text.split(':').map(|field| field.replace('\0', ":")).collect()
    };
    let rows: Vec<_> = lines.iter().filter(|line| is_terse(line)).map(split).collect();
    let is_number = |column: &usize| {
        rows.iter().all(|row| row.get(*column).and_then(|cell| percent(cell)).is_some())
    };
    let is_signal =
        |column: &usize| is_number(column) && !rows.iter().all(|row| may_be_channel(row, *column));
    let signals: Vec<usize> = (0..rows[0].len().min(40)).filter(is_signal).collect();
    let quality =
        |row: &[String]| if let [only] = signals[..] { percent(&row[only]) } else { None };
    rows.iter().map(|row| (row.clone(), quality(row))).collect()
}

fn may_be_channel(row: &[String], column: usize) -> bool {
    let number: u32 = row[column].trim().parse().unwrap_or_default();
    let mhz = row
        .iter()
        .find_map(|cell| pattern!(r"^([2-7]\d{3}) \D+$").captures(cell)?[1].parse::<u32>().ok());
    let has_bars = row.get(column + 1).is_some_and(|next| pattern!("^[▂▄▆█_* ]+$").is_match(next));
    match mhz {
        Some(mhz) => [2407, 2414, 5000, 5950].iter().any(|base| base + 5 * number == mhz),
        None => {
            !has_bars
                && (matches!(number, 1..=14)
                    || number % 4 == 1
                    || number.is_multiple_of(4) && !(69..96).contains(&number) && number >= 32)
        }
    }
}
