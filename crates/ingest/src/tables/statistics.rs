//! Tables with several statistics of each access point, such as `b1_mean`, `b1_std` and `b1_25%`.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::headers;

/// The statistics that can stand for a reading, the best first.
pub(super) const AVERAGES: &str = "mean avg average median med q2 q50 p50 50% 50th";

/// A statistic's name, as a word of its own.
static STATISTIC: LazyLock<Regex> = LazyLock::new(|| {
    let others = "std|stdev|stddev|sd|dev|deviation|standard|var|variance|min|minimum|max|maximum|count|n|iqr|mode|\
        range|skew|skewness|kurt|kurtosis|lower|upper|first|third|quartile[0-9]?|(?:percentile|quantile|[pq])[0-9.]*|\
        [0-9]+(?:%|st|nd|rd|th)";
    Regex::new(&format!("^(?:{}|{others})$", AVERAGES.replace(' ', "|"))).expect("a valid pattern")
});

/// What a header is about, and how well it stands for a reading: 0 if it names no statistic, more for an
/// average, and `None` for any other.
fn subject(header: &str) -> (String, Option<usize>) {
    let address = headers::address(header).unwrap_or_default();
    let (mut words, mut last) = (String::new(), ' ');
    for c in header.replace(address, "").chars() {
        words.extend((c.is_uppercase() && !last.is_uppercase()).then_some(' '));
        words.extend(c.to_lowercase());
        last = c;
    }
    let words =
        words.split(|c: char| !c.is_alphanumeric() && c != '%').filter(|word| !word.is_empty());
    let (statistics, rest): (Vec<&str>, Vec<&str>) =
        words.partition(|word| STATISTIC.is_match(word));
    let rank = match statistics.first() {
        None => Some(0),
        Some(word) => AVERAGES.split(' ').position(|average| average == *word).map(|rank| rank + 1),
    };
    (format!("{address} {}", rest.join(" ")).trim().into(), rank)
}

/// The `columns` with one left for each access point that has several statistics: its reading, or else its
/// mean or median. Each comes with the name that tells whether it is a reading.
pub(super) fn one_for_each(headers: &[String], columns: Vec<usize>) -> Vec<(usize, String)> {
    let subjects: Vec<_> = columns.iter().map(|&column| subject(&headers[column])).collect();
    let mut ranks: HashMap<&str, Vec<Option<usize>>> = HashMap::new();
    subjects.iter().for_each(|(subject, rank)| ranks.entry(subject).or_default().push(*rank));
    let keep = |(&column, (subject, rank)): (&usize, &(String, Option<usize>))| {
        let all = &ranks[subject.as_str()];
        // `rssi_p1` and `rssi_p2` are two access points, as their subject names none.
        let names_one =
            subject.contains(|c: char| c.is_ascii_digit()) || all.iter().any(Option::is_some);
        if subject.is_empty() || all.len() == 1 || !names_one {
            return Some((column, headers[column].clone()));
        }
        (rank.is_some() && *rank == all.iter().flatten().min().copied())
            .then(|| (column, subject.clone()))
    };
    columns.iter().zip(&subjects).filter_map(keep).collect()
}
