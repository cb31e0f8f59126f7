use std::sync::Arc;

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, NaiveTime, Timelike, Weekday};

/// Dates that can be read in one way only. Dots always put the day first.
const DATES: [&str; 12] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%d.%m.%y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%d %B %Y",
    "%B %d, %Y",
    "%B %d %Y",
    "%Y年%m月%d日",
    "%Y%m%d",
];
const DAY_FIRST: [&str; 4] = ["%d/%m/%Y", "%d/%m/%y", "%d-%m-%Y", "%d-%m-%y"];
const MONTH_FIRST: [&str; 4] = ["%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y", "%m-%d-%y"];
const CLOCKS: [&str; 9] = [
    "%I:%M:%S%.f %p",
    "%I:%M %p",
    "%H:%M:%S%.f",
    "%H:%M:%S:%3f",
    "%H:%M",
    "%H-%M-%S%.f",
    "%H%M%S%.f",
    "%H%M%S%3f",
    "%H%M",
];
/// As seconds, this is the year 5138; as milliseconds, 1973.
const TOO_MANY_SECONDS: f64 = 1e11;
/// An earlier "date" is a clock that counts from power-on, or a time of day.
const FIRST_YEAR: i32 = 1998;

const DAY: f64 = 86_400.0;
/// What spreadsheets, MATLAB and SQLite call 1 January 1970, and the days from then to the years 2000 to 2070.
const EPOCH_DAYS: [f64; 3] = [25_569.0, 719_529.0, 2_440_587.5];
const LIKELY_DAYS: std::ops::Range<f64> = 10_957.0..36_525.0;
/// .NET counts ten million ticks a second from the year 1. These are its years 1997 to 2092, and its 1970 in seconds.
const LIKELY_TICKS: std::ops::Range<f64> = 6.3e17..6.6e17;
const EPOCH_OF_TICKS: f64 = 62_135_596_800.0;

/// A moment, and how its file spelled it. A time without a zone is taken as UTC.
#[derive(Clone, Debug, PartialEq)]
pub struct Time {
    text: Arc<str>,
    seconds: Option<f64>,
}

impl Time {
    /// Reads seconds or milliseconds since 1970, or a date, a time of day or both. Text that is none
    /// of these is kept, and has no [`Self::seconds`].
    pub fn new(text: &str) -> Self {
        let spelled_out = || {
            let text = &in_order(text);
            let mut orders = [&DATES[..], &DAY_FIRST, &MONTH_FIRST].into_iter();
            orders.find_map(|formats| dated(text, formats)).or_else(|| of_day(text))
        };
        // With its seconds, a date is too long to be a count of anything.
        let seconds = compact(text, [14, 17]).or_else(|| epoch(text)).or_else(spelled_out);
        Self { text: text.into(), seconds }
    }

    /// So many `seconds`, on any clock.
    pub fn at(seconds: f64) -> Self {
        Self { text: seconds.to_string().into(), seconds: Some(seconds) }
    }

    /// Whether a number can be seconds, since 1970 or since a device started.
    pub fn may_be_seconds(number: f64) -> bool {
        number.abs() < TOO_MANY_SECONDS
    }

    /// If it is a number, takes it to count so many `per_second`.
    pub fn count(&mut self, per_second: f64) {
        let seconds = self.text.parse::<f64>().ok().map(|count| count / per_second);
        self.seconds = seconds.filter(|seconds| seconds.is_finite()).or(self.seconds);
    }

    /// The file's spelling.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Seconds since 1970.
    pub fn seconds(&self) -> Option<f64> {
        self.seconds
    }

    /// The day, as `2026-03-01`, if the time has one.
    pub fn date(&self) -> Option<String> {
        let date = DateTime::from_timestamp(self.seconds? as i64, 0)?.date_naive();
        (date.year() >= FIRST_YEAR).then(|| date.to_string())
    }

    /// Reads all of one file's dates such as 01/02/2026 in one order: the one that fits more of them,
    /// else the one that puts them closest together. Returns a note for the user if the dates could
    /// not settle it, or if some times cannot be read.
    pub fn settle<'a>(times: impl IntoIterator<Item = &'a mut Self>) -> Option<String> {
        let mut times: Vec<&mut Self> = times.into_iter().collect();
        // 20260314 may be a count of seconds. It is a date if all the others are too.
        let as_dates: Option<Vec<f64>> =
            times.iter().map(|time| compact(&time.text, [8, 12])).collect();
        for (time, seconds) in times.iter_mut().zip(as_dates.into_iter().flatten()) {
            time.seconds = Some(seconds);
        }
        if let Some(epoch) = epoch_day(times.iter().filter_map(|time| time.seconds)) {
            let seconds = |days: f64| (days - epoch) * DAY;
            times.iter_mut().for_each(|time| time.seconds = time.seconds.map(seconds));
        }
        let mut unread = None;
        let mut open = Vec::new();
        for time in times {
            if time.seconds.is_none() {
                unread.get_or_insert_with(|| time.text.clone());
            } else if time.text.contains(['/', '-']) {
                let text = in_order(&time.text);
                let readings = [&DAY_FIRST, &MONTH_FIRST].map(|order| dated(&text, order));
                open.extend((readings != [None; 2]).then_some((time, readings)));
            }
        }
        let [day, month] = [0, 1].map(|order| {
            let read = || open.iter().filter_map(|(_, readings)| readings[order]);
            let span = read().fold(f64::MIN, f64::max) - read().fold(f64::MAX, f64::min);
            (open.len() - read().count(), span)
        });
        let order = usize::from(month < day);
        let guessed = open.iter().find(|(_, [a, b])| day.0 == month.0 && a != b).map(|(time, _)| {
            let first = ["day", "month"][order];
            format!("dates such as {:?} are read with the {first} first; year-month-day leaves no doubt", time.text)
        });
        for (time, readings) in open {
            time.seconds = readings[order].or(time.seconds);
        }
        let unread = unread.map(|text| {
            let start: String = text.chars().take(40).collect();
            format!(
                "times such as {start:?} are not understood, so they are only copied to the output"
            )
        });
        unread.or(guessed)
    }
}

/// What `numbers` count 1970 as, if they are days. As seconds, they would be a thousand scans a second.
fn epoch_day(numbers: impl Iterator<Item = f64>) -> Option<f64> {
    let numbers: Vec<f64> = numbers.collect();
    let fits = |epoch: &f64| numbers.iter().all(|number| LIKELY_DAYS.contains(&(number - epoch)));
    let epoch = EPOCH_DAYS.into_iter().find(fits)?;
    let steps = numbers.windows(2).map(|pair| (pair[1] - pair[0]).abs()).filter(|&step| step > 0.0);
    (crate::quantile(steps, 0.5)? < 9e-4).then_some(epoch)
}

fn epoch(text: &str) -> Option<f64> {
    let mut number = text.replacen(',', ".", 1).parse::<f64>().ok().filter(|n| n.abs() < 1e20)?;
    if LIKELY_TICKS.contains(&number) {
        return Some(number / 1e7 - EPOCH_OF_TICKS);
    }
    while number.abs() >= TOO_MANY_SECONDS {
        number /= 1000.0;
    }
    Some(number)
}

/// A date of this century without separators, if it has one of two `lengths`.
fn compact(text: &str, lengths: [usize; 2]) -> Option<f64> {
    let fits = text.starts_with("20") && lengths.contains(&text.len());
    fits.then(|| dated(text, &["%Y%m%d"]))?
}

/// The date and then the clock, without a weekday, a remark in brackets, or a word between the two.
fn in_order(text: &str) -> String {
    let is_filler = |word: &&str| {
        ["at", "@"].contains(word) || word.trim_end_matches(',').parse::<Weekday>().is_ok()
    };
    let before_remark = text.split(" (").next().unwrap_or(text);
    let mut words: Vec<&str> =
        before_remark.split_whitespace().filter(|word| !is_filler(word)).collect();
    // C and Java put the year last.
    if words.len() > 3 && words[2].contains(':') && words[0].starts_with(char::is_alphabetic) {
        words[2..].rotate_right(1);
    }
    words.join(" ")
}

fn dated(text: &str, formats: &[&str]) -> Option<f64> {
    formats.iter().find_map(|format| {
        // chrono would take the 1 of 1.3.26 for the year 1.
        let (date, rest) = NaiveDate::parse_and_remainder(text, format).ok()?;
        let midnight = date.and_time(NaiveTime::MIN).and_utc().timestamp() as f64;
        let rest = rest.trim_start_matches([' ', 'T', 't', ',', '_']);
        let clock = if rest.is_empty() { 0.0 } else { of_day(rest)? };
        (date.year() >= 1970).then_some(midnight + clock)
    })
}

fn of_day(text: &str) -> Option<f64> {
    let text = text.replace(',', ".");
    CLOCKS.iter().find_map(|format| {
        let (clock, zone) = NaiveTime::parse_and_remainder(&text, format).ok()?;
        // Names such as CST stand for several zones, so only an offset counts.
        let is_name =
            |word: &str| word.len() > 2 && word.bytes().all(|byte| byte.is_ascii_uppercase());
        let zone: String = zone.split_whitespace().filter(|word| !is_name(word)).collect();
        let offset = match zone.trim_start_matches("UTC").trim_start_matches("GMT") {
            "" | "Z" | "z" => 0,
            hours if hours.len() <= 3 && hours.starts_with(['+', '-']) => {
                3600 * hours.parse::<i32>().ok()?
            }
            zone => zone.parse::<FixedOffset>().ok()?.local_minus_utc(),
        };
        let whole = f64::from(clock.num_seconds_from_midnight()) - f64::from(offset);
        Some(whole + f64::from(clock.nanosecond()) / 1e9)
    })
}
