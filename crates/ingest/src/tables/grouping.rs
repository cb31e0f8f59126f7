//! Which rows of a long table are one scan.
//!
//! Rows with the same id, time, device and place always are, and are gathered as they are read. Here such
//! parts are joined where a file gives each reading a time of its own, and cut where it uses an id again.

use std::collections::{HashMap, HashSet};

use survey::{Observation, Scan, quantile, stale};

/// Rows of one id that are this many seconds apart, and not next to each other, are another visit's.
const ANOTHER_VISIT: f64 = 60.0;
/// A part that hears so many of a scan's access points again is another scan.
const WHOLE_AGAIN: usize = 3;
/// No scan comes in more parts than this.
const MOST_PARTS: usize = 2000;

/// Groups the `parts` that have one place, device and time, however their rows spelled those, until they hear the same
/// access points again. Where there is a time, it takes several: a scanner may list an address twice.
pub(super) fn moments(parts: &[Observation], has_times: bool) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut latest: HashMap<_, usize> = HashMap::new();
    for (number, Observation { scan, truth }) in parts.iter().enumerate() {
        let place = (truth.position.map(|at| at.key()), &truth.level, &truth.room);
        let time =
            scan.tags.time.as_ref().map(|time| time.seconds().map(f64::to_bits).ok_or(time.text()));
        let group =
            latest.entry((place, &scan.tags.device, &scan.tags.walk, time)).or_insert(usize::MAX);
        let again = |group: &Vec<usize>| {
            group.iter().map(|&part| shared(scan, &parts[part].scan)).sum::<usize>()
        };
        let enough = if has_times { WHOLE_AGAIN } else { 1 };
        match groups
            .get_mut(*group)
            .filter(|group| group.len() < MOST_PARTS && again(group) < enough)
        {
            Some(group) => group.push(number),
            None => {
                *group = groups.len();
                groups.push(vec![number]);
            }
        }
    }
    groups
}

/// Groups `parts` into scans, in the order of their first parts.
pub(super) fn scans(parts: &[Observation]) -> Vec<Vec<usize>> {
    let mut sources: HashMap<_, Vec<usize>> = HashMap::new();
    for (number, Observation { scan: Scan { tags, .. }, truth }) in parts.iter().enumerate() {
        let place = (truth.position.map(|at| at.key()), &truth.level, &truth.room);
        sources.entry((&tags.id, place, &tags.device, &tags.walk)).or_default().push(number);
    }
    let ids: HashSet<_> = parts.iter().filter_map(|part| part.scan.tags.id.as_ref()).collect();
    let scan = |part: usize| &parts[part].scan;
    let mut sources: Vec<Vec<usize>> = sources.into_values().collect();
    let mut scans: Vec<Vec<usize>> = if ids.is_empty() {
        for source in &mut sources {
            source.sort_by(|&a, &b| seconds(scan(a)).total_cmp(&seconds(scan(b))));
        }
        // One scan shares access points with the next, and one part of a sweep shares none.
        let steps = || sources.iter().flat_map(|source| source.windows(2));
        let apart = steps().filter(|pair| !overlap(scan(pair[0]), scan(pair[1]))).count();
        if 2 * apart <= steps().count() {
            return (0..parts.len()).map(|part| vec![part]).collect();
        }
        // Readings of one sweep are never seconds apart, so then the clock counts in something finer.
        let step =
            quantile(steps().map(|pair| seconds(scan(pair[1])) - seconds(scan(pair[0]))), 0.5);
        let longest =
            step.filter(|&step| step >= 2.0).map_or(stale::BAND_SECONDS, |step| 100.0 * step);
        sources.iter().flat_map(|source| sweeps(source, parts, longest)).collect()
    } else {
        let restarts = ids.len() < sources.len();
        let is_same = |&a: &usize, &b: &usize| {
            let gap = (seconds(scan(b)) - seconds(scan(a))).abs();
            let is_again = gap > stale::BAND_SECONDS || gap != 0.0 && overlap(scan(a), scan(b));
            let is_whole_again = gap != 0.0 && shared(scan(a), scan(b)) >= WHOLE_AGAIN;
            b == a + 1 || !(gap > ANOTHER_VISIT || is_whole_again || restarts && is_again)
        };
        sources.iter().flat_map(|source| source.chunk_by(is_same)).map(Vec::from).collect()
    };
    scans.sort_by_cached_key(|scan| scan.iter().min().copied());
    scans
}

fn seconds(scan: &Scan) -> f64 {
    scan.seconds().unwrap_or(f64::NAN)
}

/// Whether its clock has a date. Any other may count in something finer than seconds.
pub(super) fn is_dated(scan: &Scan) -> bool {
    scan.tags.time.as_ref().is_some_and(|time| time.date().is_some())
}

pub(super) fn overlap(a: &Scan, b: &Scan) -> bool {
    shared(a, b) > 0
}

/// How many access points both heard.
pub(super) fn shared(a: &Scan, b: &Scan) -> usize {
    a.readings()
        .iter()
        .filter(|reading| b.readings().binary_search_by_key(&reading.ap, |other| other.ap).is_ok())
        .count()
}

/// A part that gives its scan a second place. Ids that start again at each place differ from that by hearing
/// access points again.
pub(super) fn moving_scan(parts: &[Observation]) -> Option<usize> {
    let mut by_id: HashMap<_, Vec<usize>> = HashMap::new();
    for (number, Observation { scan: Scan { tags, .. }, .. }) in parts.iter().enumerate() {
        by_id.entry((tags.id.as_ref()?, &tags.device, &tags.walk)).or_default().push(number);
    }
    let mut moving = Vec::new();
    let mut restarting = 0;
    for same_id in by_id.values() {
        let Some(&elsewhere) =
            same_id.iter().find(|&&part| parts[part].truth != parts[same_id[0]].truth)
        else {
            continue;
        };
        let mut heard = HashSet::new();
        if same_id
            .iter()
            .flat_map(|&part| parts[part].scan.readings())
            .all(|reading| heard.insert(reading.ap))
        {
            moving.push(elsewhere);
        } else {
            restarting += 1;
        }
    }
    moving.iter().min().copied().filter(|_| moving.len() > restarting)
}

/// Cuts the parts of one device at one place, in the order of time, into sweeps. A sweep hears each access
/// point once, so it has ended by the time that one comes again: at the longest pause in between. None
/// lasts for more than `longest`.
fn sweeps(mut rest: &[usize], parts: &[Observation], longest: f64) -> Vec<Vec<usize>> {
    let mut sweeps = Vec::new();
    while !rest.is_empty() {
        let time = |i: usize| seconds(&parts[rest[i]].scan);
        let mut heard = HashMap::new();
        let ended = (0..rest.len()).find_map(|i| {
            let again =
                parts[rest[i]].scan.readings().iter().filter_map(|r| heard.insert(r.ap, i)).max();
            let is_in_time = i == 0 || time(i) - time(0) <= longest;
            let earliest = again.or((!is_in_time).then_some(0))? + 1;
            (earliest..=i)
                .max_by(|&a, &b| (time(a) - time(a - 1)).total_cmp(&(time(b) - time(b - 1))))
        });
        sweeps.extend(rest.split_off(..ended.unwrap_or(rest.len())).map(Vec::from));
    }
    sweeps
}
