//! `netsh wlan show networks mode=bssid`. Its labels are translated, so an address is told by its shape, and its
//! signal is the first value after it that is just a percentage.

use crate::Error;
use crate::sighting::Sighting;
use crate::text::{field, pattern, percent};

/// The value of a line such as `SSID 2 : name`.
fn numbered<'a>(line: &'a str, word: &str) -> Option<&'a str> {
    let (key, value) = field(line)?;
    let number = key.strip_prefix(word)?.trim_matches(|c: char| !c.is_ascii_alphanumeric());
    number.parse::<u32>().is_ok().then_some(value)
}

/// The value of a line such as `BSSID 1 : 04:00:00:00:00:01`, whatever its word.
fn address(line: &str) -> Option<String> {
    survey::address(&pattern!(r"^\s*[^\s\d:,;]+\W+\d+\W*[:：]\s+(ADDRESS)\s*$").captures(line)?[1])
}

/// Whether Windows 11 asks for location permission. The link and the function's name are not translated.
fn is_refusal(line: &str) -> bool {
    let words =
        ["ms-settings:privacy-location", "need location permission", "WlanGetAvailableNetworkList"];
    words.iter().any(|words| line.contains(words))
}

pub(crate) fn recognise(start: &[&str]) -> bool {
    start
        .iter()
        .any(|line| numbered(line, "SSID").is_some() || address(line).is_some() || is_refusal(line))
}

pub(crate) fn parse(lines: &[&str]) -> Result<Vec<Sighting>, Error> {
    let mut sightings = Vec::<Sighting>::new();
    let mut network = "";
    for line in lines {
        if let Some(name) = numbered(line, "SSID") {
            network = name;
        } else if let Some(address) = address(line) {
            sightings.push(Sighting { address, network: network.into(), ..Sighting::default() });
        } else if let (Some(sighting), Some((_, value))) = (sightings.last_mut(), field(line)) {
            // French puts a space before the sign, which an old code page garbles; Turkish puts the sign first.
            let digits = value.strip_suffix('%').or(value.strip_prefix('%'));
            let quality = digits
                .and_then(|digits| percent(digits.trim_end_matches(char::REPLACEMENT_CHARACTER)));
            // Microsoft's WLAN_SIGNAL_QUALITY: linear from 0 at −100 dBm to 100 at −50.
            sighting.dbm = sighting.dbm.or(quality.map(|quality| quality / 2.0 - 100.0));
        }
    }
    let remedy = "Turn on Location services under Settings, Privacy & security, and let desktop apps use them.";
    match (sightings.is_empty(), lines.iter().copied().any(is_refusal)) {
        (false, _) => Ok(sightings),
        (_, true) => Err(Error::new(
            "Windows withholds the addresses for want of location permission",
            remedy,
        )),
        _ => Err(Error::new(
            "netsh lists networks, but no addresses",
            format!(
                "Run `netsh wlan show networks mode=bssid`. If you did, it may lack location permission.\n{remedy}"
            ),
        )),
    }
}
