//! When two spellings name the same access point, floor or room.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::{Label, Mismatch, Scan};

const NUMBERED: &str = "column ";
/// As in `0:0:0:0:0:1`.
const SHORTEST_ADDRESS: usize = 11;
/// What stands where a driver has no address, the broadcast address, and what Android gives an app that
/// may not know one.
pub const PLACEHOLDERS: [&str; 3] = ["00:00:00:00:00:00", "ff:ff:ff:ff:ff:ff", "02:00:00:00:00:00"];

/// A MAC address in any letter case and with any separator, as `aa:bb:cc:dd:ee:ff`. Punctuation around it is no part
/// of it, unless that makes it a number. Nor is what a programming language prints around it, or puts before a digit.
pub fn address(text: &str) -> Option<String> {
    // Nearly all come in their one spelling already.
    let is_in_place = |(at, byte): (usize, u8)| {
        if at % 3 == 2 { byte == b':' } else { matches!(byte, b'0'..=b'9' | b'a'..=b'f') }
    };
    if text.len() == 17 && text.bytes().enumerate().all(is_in_place) {
        return Some(text.into());
    }
    let quoted = text.split(['\'', '"']).nth(1).filter(|inside| inside.len() >= SHORTEST_ADDRESS);
    let text = &*quoted.unwrap_or(text).replace('\\', "");
    let text = ["0x", "X", "x"].iter().find_map(|mark| text.strip_prefix(mark)).unwrap_or(text);
    let is_number = || text.trim().parse::<f64>().is_ok();
    let bare = text.trim_matches(|c: char| !c.is_alphanumeric());
    let text = if bare.len() < text.len() && is_number() { text.trim() } else { bare };
    let groups: Vec<&str> = text.split([':', '-', '.', '_', ' ']).collect();
    let digits = match groups.len() {
        // Some tools leave out the leading zero of a byte.
        6 if groups.iter().all(|g| matches!(g.len(), 1 | 2)) => {
            groups.iter().map(|g| format!("{g:0>2}")).collect()
        }
        n if groups.iter().all(|g| g.len() * n == 12) => groups.concat(),
        _ => return None,
    };
    if !digits.bytes().all(|b| b.is_ascii_hexdigit()) {
        return None;
    }
    let bytes: Vec<&str> = (0..6).map(|i| &digits[2 * i..2 * i + 2]).collect();
    Some(bytes.join(":").to_ascii_lowercase())
}

/// An iBeacon's UUID, with or without its major and minor, in any letter case and with any separator,
/// as `f7826da6-4fa2-4e98-8024-bc5b71e0893e:1:2`.
pub fn beacon(text: &str) -> Option<String> {
    let mut groups = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|g| !g.is_empty());
    let mut uuid = String::new();
    while uuid.len() < 32 {
        uuid += &groups.next()?.to_ascii_lowercase();
    }
    let numbers: Vec<u16> = groups.map(|group| group.parse().ok()).collect::<Option<_>>()?;
    let is_uuid = uuid.len() == 32 && uuid.bytes().all(|byte| byte.is_ascii_hexdigit());
    let name = || [0..8, 8..12, 12..16, 16..20, 20..32].map(|part| &uuid[part]).join("-");
    (is_uuid && numbers.len() <= 2)
        .then(|| numbers.iter().fold(name(), |name, n| format!("{name}:{n}")))
}

/// The one spelling of an address or a beacon's name.
fn standard(name: &str) -> Option<String> {
    address(name).or_else(|| beacon(name))
}

/// Whether a network's name asks positioning services to leave it out.
pub fn opts_out(network: &str) -> bool {
    network.trim().to_lowercase().ends_with("_nomap")
}

/// Names for the columns of a table that has none. They include the width, so that tables of
/// different widths are never matched column by column.
pub fn numbered(width: usize) -> Vec<String> {
    (1..=width).map(|i| format!("{NUMBERED}{i} of {width}")).collect()
}

/// Whether a table's cell with this text says that there is nothing.
pub fn is_absent(text: &str) -> bool {
    let words =
        ["", "na", "nan", "n/a", "#n/a", "null", "none", "-", "--", "?", "<na>", "\\n", "#div/0!"];
    words.iter().any(|word| word.eq_ignore_ascii_case(text.trim()))
}

/// A floor, building or room in its one spelling: `1`, `01` and `1.0` are the same. Empty text is
/// no label.
pub fn label(text: &str) -> Label {
    let text = text.trim();
    // Short plain decimals only: `1E3` is a room, and a long id would lose digits. numpy writes a floor as `1.0e+00`.
    let plain = |b: u8| b.is_ascii_digit() || b"+-.".contains(&b);
    let digits = text
        .strip_suffix("+00")
        .or(text.strip_suffix("+01"))
        .and_then(|rest| rest.strip_suffix(['e', 'E']))
        .unwrap_or(text);
    let whole = digits.split('.').next().unwrap_or(digits);
    match text.parse::<f64>() {
        Ok(number) if whole.len() < 15 && digits.bytes().all(plain) && number.fract() == 0.0 => {
            Some((number + 0.0).to_string().into())
        }
        _ => (!text.is_empty()).then(|| text.into()),
    }
}

/// Labels that differ only in letter case, spacing, the encoding of an accent or the spelling of an address
/// are one, and keep their first spelling.
#[derive(Clone, Debug, Default)]
pub struct Spellings(HashMap<String, Label>);

impl Spellings {
    /// The first spelling of `label`.
    pub fn first(&mut self, label: Label) -> Label {
        let key = label.as_deref()?.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
        self.0.entry(standard(&key).unwrap_or_else(|| key.nfc().collect())).or_insert(label).clone()
    }
}

/// A numbered list of access points, looked up by any spelling of their names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct AccessPoints {
    names: Vec<String>,
    numbers: HashMap<String, u32>,
}

impl AccessPoints {
    /// The names, in the order of their numbers.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// The number of the access point called `name`.
    pub fn find(&self, name: &str) -> Option<u32> {
        // Most names arrive in their one spelling already.
        let spelled = || standard(name).unwrap_or_else(|| name.trim().to_lowercase());
        self.numbers.get(name).or_else(|| self.numbers.get(&spelled())).copied()
    }

    /// The number of `name`, which joins the list if it is new.
    pub fn add(&mut self, name: &str) -> u32 {
        self.find(name).unwrap_or_else(|| {
            let number = self.names.len() as u32;
            let name = standard(name).unwrap_or_else(|| name.trim().to_owned());
            self.numbers.insert(name.to_lowercase(), number);
            self.names.push(name);
            number
        })
    }

    /// The numbers of the addresses that stand for no radio, or for any.
    pub fn placeholders(&self) -> Vec<u32> {
        PLACEHOLDERS.iter().filter_map(|name| self.find(name)).collect()
    }

    /// The readings of `scan`, by the names of their access points.
    pub fn named<'a>(&'a self, scan: &'a Scan) -> impl Iterator<Item = (&'a str, f32)> {
        scan.readings()
            .iter()
            .map(|reading| (self.names[reading.ap as usize].as_str(), reading.dbm))
    }

    /// The width of the table without a header that these came from, if they did.
    pub fn numbered_width(&self) -> Option<usize> {
        let first = self.names.first()?.strip_prefix(NUMBERED)?;
        first.strip_prefix("1 of ")?.parse().ok()
    }

    /// Fails if `other` cannot be matched with these because columns without names differ.
    pub fn comparable(&self, other: &Self) -> Result<(), Mismatch> {
        match (self.numbered_width(), other.numbered_width()) {
            (Some(expected), Some(found)) if expected != found => {
                Err(Mismatch::Widths { expected, found })
            }
            (Some(_), None) | (None, Some(_)) if !other.is_empty() => Err(Mismatch::Names),
            _ => Ok(()),
        }
    }
}

impl<S: AsRef<str>> FromIterator<S> for AccessPoints {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        let mut all = Self::default();
        for name in names {
            all.add(name.as_ref());
        }
        all
    }
}

impl TryFrom<Vec<String>> for AccessPoints {
    type Error = &'static str;

    fn try_from(names: Vec<String>) -> Result<Self, Self::Error> {
        let numbers: HashMap<String, u32> =
            names.iter().map(|name| name.to_lowercase()).zip(0..).collect();
        let mut all = Self { names, numbers };
        if all.numbers.len() < all.len() {
            return Err("an access point stands twice");
        }
        // A stored model may have two names that are read as one today. Each keeps its number.
        for (name, number) in all.names.iter().zip(0..) {
            all.numbers
                .entry(standard(name).unwrap_or_else(|| name.to_lowercase()))
                .or_insert(number);
        }
        Ok(all)
    }
}

impl From<AccessPoints> for Vec<String> {
    fn from(all: AccessPoints) -> Self {
        all.names
    }
}
