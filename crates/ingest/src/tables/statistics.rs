//! Tables with several statistics of each access point, such as `b1_mean`, `b1_std` and `b1_25%`.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::headers::{self, AVERAGES};

/// Other words that only a statistic has, and those that may as well be part of an access point's name.
const SURE: &str = "std|stdev|stddev|sd|deviation|standard|variance|min|minimum|max|maximum|iqr|skew|skewness|kurt|kurtosis|\
    (?:quartile|percentile|quantile)[0-9.]*|[0-9]+%";
const MAYBE: &str =
    "dev|var|count|n|mode|range|lower|upper|first|third|[pq][0-9.]*|[0-9]+(?:st|nd|rd|th)";

/// A word that surely names a statistic, and one that may.
static STATISTIC: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    let sure = format!("{}|{SURE}", AVERAGES.replace(' ', "|"));
    [format!("^(?:{sure})$"), format!("^(?:{sure}|{MAYBE})$")]
        .map(|text| Regex::new(&text).expect("a valid pattern"))
});

/// A header, taken as a statistic of something.
struct Statistic {
    subject: String,
    /// How well it stands for a reading: 0 if it names no statistic, more for an average, and `None` for any other.
    rank: Option<usize>,
    is_sure: bool,
}

impl Statistic {
    fn of(header: &str) -> Self {
        let address = headers::address(header).unwrap_or_default();
        let mut words = String::new();
        let mut last = ' ';
        for c in header.replace(address, "").chars() {
            words.extend((c.is_uppercase() && !last.is_uppercase()).then_some(' '));
            words.extend(c.to_lowercase());
            last = c;
        }
        let words =
            words.split(|c: char| !c.is_alphanumeric() && c != '%').filter(|word| !word.is_empty());
        let (mut statistics, mut rest): (Vec<&str>, Vec<&str>) =
            words.partition(|word| STATISTIC[1].is_match(word));
        // A bare number is a quartile only after one that tells the access point.
        if let [before @ .., "25" | "50" | "75"] = &rest[..]
            && statistics.is_empty()
            && (!address.is_empty() || before.concat().contains(|c: char| c.is_ascii_digit()))
        {
            statistics.extend(rest.pop());
        }
        let rank = match statistics.first() {
            None => Some(0),
            Some(word) => {
                AVERAGES.split(' ').position(|average| average == *word).map(|rank| rank + 1)
            }
        };
        let is_sure = statistics.iter().any(|word| STATISTIC[0].is_match(word));
        Self { subject: format!("{address} {}", rest.join(" ")).trim().into(), rank, is_sure }
    }
}

/// The `columns` with one left for each access point that has several statistics: its reading, or else its
/// mean or median. Each comes with the name that tells whether it is a reading.
pub(super) fn one_for_each(headers: &[String], columns: Vec<usize>) -> Vec<(usize, String)> {
    let all: Vec<_> = columns.iter().map(|&column| Statistic::of(&headers[column])).collect();
    let mut by_subject: HashMap<&str, Vec<&Statistic>> = HashMap::new();
    all.iter().for_each(|column| by_subject.entry(&column.subject).or_default().push(column));
    let keep = |(&column, Statistic { subject, rank, .. }): (&usize, &Statistic)| {
        let group = &by_subject[subject.as_str()];
        if subject.is_empty() || group.len() == 1 || !group.iter().any(|column| column.is_sure) {
            return Some((column, headers[column].clone()));
        }
        (rank.is_some() && *rank == group.iter().filter_map(|column| column.rank).min())
            .then(|| (column, subject.clone()))
    };
    columns.iter().zip(&all).filter_map(keep).collect()
}
