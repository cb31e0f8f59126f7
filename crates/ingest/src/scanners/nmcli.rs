//! `nmcli device wifi list`: as a table, with `--mode multiline`, or with `--terse`.

use super::{Sighting, field, percent};
use crate::Error;
use crate::lines::Line;

const FIELDS: &str = "IN-USE * NAME SSID SSID-HEX BSSID MODE CHAN FREQ RATE BANDWIDTH SIGNAL BARS SECURITY WPA-FLAGS RSN-FLAGS DEVICE ACTIVE DBUS-PATH";

fn is_field(word: &str) -> bool {
    FIELDS.split(' ').any(|field| field == word)
}

fn in_doubt(cause: &str, line: &Line) -> Error {
    Error::new(cause, "Run this instead:\nnmcli --mode multiline --fields BSSID,SSID,SIGNAL device wifi list --rescan yes").at(line.number)
}

/// NetworkManager's `nm_wifi_utils_level_to_quality`: linear from 0 at −100 dBm to 100 at −40.
fn dbm(quality: f32) -> f32 {
    (6.0 * quality - 1000.0) / 10.0
}

fn is_table(start: &[Line]) -> bool {
    // A survey may have the headers BSSID and SIGNAL too, but its strengths are negative.
    let negative = |line: &Line| {
        line.text.split_whitespace().any(|word| word.parse::<f32>().is_ok_and(|n| n < 0.0))
    };
    let labelled = start[0].text.split_whitespace().all(is_field) && !start[0].text.contains('\t');
    // Headers are translated, but the rate's unit and the gaps around it are not.
    labelled && !start.iter().skip(1).any(negative)
        || start.iter().any(|line| line.text.contains("it/s  ") && address_in(line).is_some())
}

fn address_in(line: &Line) -> Option<String> {
    line.text.split_whitespace().filter(|word| word.len() == 17).find_map(survey::address)
}

fn is_multiline(start: &[Line]) -> bool {
    start.iter().take(2).all(|line| field(line).is_some_and(|(key, _)| is_field(key)))
}

pub(super) fn recognise(start: &[Line]) -> bool {
    is_table(start)
        || is_multiline(start)
        || start[0].text.contains("\\:")
            && terse_fields(&start[0]).iter().any(|f| survey::address(f).is_some())
}

pub(super) fn parse(lines: &[Line]) -> Result<Vec<Sighting>, Error> {
    if is_multiline(lines) {
        multiline(lines)
    } else if is_table(lines) {
        table(lines)
    } else {
        terse(lines)
    }
}

fn sighting(
    line: &Line,
    address: Option<String>,
    network: &str,
    quality: Option<f32>,
) -> Result<Sighting, Error> {
    let (address, quality) = address
        .zip(quality)
        .ok_or_else(|| in_doubt("nmcli gives no address or no signal here", line))?;
    Ok(Sighting {
        line: line.number,
        address,
        network: network.into(),
        dbm: Some(dbm(quality)),
        age_seconds: 0.0,
    })
}

fn multiline(lines: &[Line]) -> Result<Vec<Sighting>, Error> {
    let first = field(&lines[0]).map(|(key, _)| key);
    let entry = |entry: &[Line]| {
        let value = |wanted: &str| {
            entry.iter().filter_map(field).find(|(key, _)| *key == wanted).map(|(_, value)| value)
        };
        sighting(
            &entry[0],
            value("BSSID").and_then(survey::address),
            value("SSID").unwrap_or_default(),
            value("SIGNAL").and_then(percent),
        )
    };
    lines.chunk_by(|_, next| field(next).map(|(key, _)| key) != first).map(entry).collect()
}

fn table(lines: &[Line]) -> Result<Vec<Sighting>, Error> {
    // `--pretty` puts a title above the header, and a rule below it.
    let (header, rows) = lines.split_at(
        lines.iter().position(|line| line.text.contains("SSID")).map_or(0, |header| header + 1),
    );
    let header = header.last().map_or("", |line| &line.text);
    let after_rate = header.split_whitespace().skip_while(|name| *name != "RATE").nth(1);
    let follows_rate = after_rate == Some("SIGNAL") || !header.split_whitespace().all(is_field);
    let column = header.find("SIGNAL").map(|at| header[..at].chars().count());
    let row = |line: &Line| {
        let words: Vec<&str> = line.text.split_whitespace().collect();
        let rate = words.iter().rposition(|word| word.ends_with("it/s")).filter(|_| follows_rate);
        // Wide and combining characters in a name shift what follows them.
        let in_column = column
            .filter(|&column| line.text.chars().take(column).all(|c| c < '\u{300}'))
            .and_then(|column| {
                let rest: String = format!(" {}", line.text).chars().skip(column).collect();
                percent(rest.strip_prefix(' ')?.split(' ').next()?)
            });
        let quality = rate.and_then(|rate| percent(words.get(rate + 1)?)).or(in_column);
        let network = words.iter().find(|word| survey::opts_out(word));
        sighting(line, address_in(line), network.unwrap_or(&""), quality)
    };
    rows.iter().filter(|line| !line.text.starts_with("---")).map(row).collect()
}

fn terse_fields(line: &Line) -> Vec<String> {
    let (mut fields, mut field, mut chars) = (Vec::new(), String::new(), line.text.trim().chars());
    while let Some(c) = chars.next() {
        match c {
            '\\' => field.extend(chars.next()),
            ':' => fields.push(std::mem::take(&mut field)),
            c => field.push(c),
        }
    }
    fields.push(field);
    fields
}

/// Terse fields have no labels, and a channel looks much like a signal.
fn terse(lines: &[Line]) -> Result<Vec<Sighting>, Error> {
    let rows: Vec<Vec<String>> = lines.iter().map(terse_fields).collect();
    let width = rows[0].len();
    if let Some(odd) = rows.iter().position(|row| row.len() != width).or((width > 40).then_some(0))
    {
        return Err(in_doubt("this line does not have nmcli's fields", &lines[odd]));
    }
    let always = |column: usize, holds: &dyn Fn(&str) -> bool| {
        column < width && rows.iter().all(|row| holds(&row[column]))
    };
    let find = |holds: &dyn Fn(&str) -> bool| {
        (0..width).filter(|&column| always(column, holds)).collect::<Vec<_>>()
    };
    let is_bars = |text: &str| !text.is_empty() && text.chars().all(|c| "▂▄▆█_* ".contains(c));
    let is_channel = |text: &str| {
        text.parse::<u8>().is_ok_and(|n| {
            matches!(n, 1..=14) || n % 4 == 0 && matches!(n, 32..=68 | 96..=144) || n % 4 == 1
        })
    };
    let frequency =
        |text: &str| text.strip_suffix(" MHz")?.parse::<u32>().ok().filter(|&mhz| mhz > 2000);

    let frequencies = find(&|text| frequency(text).is_some());
    let is_channel_column = |column: usize| {
        let tuned = |row: &Vec<String>, mhz| {
            [2407, 2414, 5000, 5950].iter().any(|base| {
                row[column].parse::<u8>().is_ok_and(|n| Some(base + 5 * u32::from(n)) == mhz)
            })
        };
        match frequencies.first() {
            Some(&other) => rows.iter().all(|row| tuned(row, frequency(&row[other]))),
            None => always(column, &is_channel) && !always(column + 1, &is_bars),
        }
    };
    let mut signals = find(&|text| percent(text).is_some());
    signals.retain(|&column| !is_channel_column(column));
    let addresses = find(&|text| text.len() == 17 && survey::address(text).is_some());
    let (&[signal], Some(&address)) = (&signals[..], addresses.first()) else {
        return Err(in_doubt(
            "it cannot be told which of nmcli's unlabelled fields is the signal",
            &lines[0],
        ));
    };
    let row = |(line, row): (&Line, &Vec<String>)| {
        let network = row.iter().find(|field| survey::opts_out(field)).map_or("", String::as_str);
        sighting(line, survey::address(&row[address]), network, percent(&row[signal]))
    };
    lines.iter().zip(&rows).map(row).collect()
}
