//! Cuts one survey into many sites' worth of practice.

use std::collections::HashSet;

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use survey::random::Random;
use survey::{Draws, Place, Record, Survey, mix, split};

/// The trials of each survey that train a network.
const NETWORK_TRIALS: usize = 6;
/// Those that have no network, which cost next to nothing.
const QUICK_TRIALS: usize = 8;

/// A site to answer from, and scans that it has not seen.
pub struct Trial {
    /// What the site knows.
    pub map: Survey,
    /// What it is asked.
    pub queries: Survey,
    /// What its network is trained with.
    pub settings: zoom::Settings,
}

impl Trial {
    /// One whose site has no network.
    pub fn quick((map, queries): (Survey, Survey)) -> Self {
        Self { map, queries, settings: zoom::Settings { networks: 0, ..Default::default() } }
    }

    fn whole((map, queries): (Survey, Survey)) -> Self {
        Self { map, queries, settings: zoom::Settings::default() }
    }
}

/// The trials of a real `survey`, and of a `second` one of the same places.
pub fn of(survey: &Survey, second: Option<&Survey>, random: &mut Random) -> Vec<Trial> {
    let mut trials: Vec<Trial> =
        (0..NETWORK_TRIALS).map(|number| Trial::whole(parted(survey, number, random))).collect();
    for (map, queries) in second.into_iter().flat_map(|second| [(survey, second), (second, survey)])
    {
        trials.push(Trial::whole((map.clone(), queries.clone())));
        trials.push(Trial::whole((without_places(map, 0.3, random).0, queries.clone())));
    }
    trials.extend(
        (0..QUICK_TRIALS)
            .map(|number| Trial::quick(parted(&poorer(survey, random), number, random))),
    );
    trials
}

/// A map and its queries, in the way that is next in `turn`. If the answer always lay where the map has a hole, the
/// matcher would learn to look for holes. So either holes are everywhere, or scans are asked at the map's places too.
fn parted(survey: &Survey, turn: usize, random: &mut Random) -> (Survey, Survey) {
    let survey = &stretched(survey, random);
    let at_places = match turn % 4 {
        1 => some_scans(survey),
        3 => split::by_device(survey, 0.3, random.random()).or_else(|| some_scans(survey)),
        _ => None,
    };
    match at_places {
        Some((map, queries)) => {
            (without_places(&map, random.random_range(0.0..0.3), random).0, queries)
        }
        None => without_places(survey, random.random_range(0.3..0.6), random),
    }
}

/// Holds out a `share` of the walks, and of small patches of the other places.
fn without_places(survey: &Survey, share: f64, random: &mut Random) -> (Survey, Survey) {
    let Draws { walks: mut groups, places, .. } = Draws::of(survey);
    // Where a place has a scan or two, its neighbours were mostly taken seconds apart and are its twins.
    let patch = if survey.records.len() < 3 * places.len() { 3 } else { 1 };
    groups.extend(split::patches(&places, patch, random));
    groups.shuffle(random);
    groups.truncate((share * groups.len() as f64).ceil() as usize);
    split::hold_out(survey, groups.concat())
}

/// Holds out a third of the scans of each place in a row, if places usually have several. It is not always the same
/// third: a surveyor turns in the same way at every place, and the matcher would learn to undo that turn.
fn some_scans(survey: &Survey) -> Option<(Survey, Survey)> {
    let places = survey.places();
    let third = |(number, Place { records, .. }): (u64, &Place)| {
        let start = mix(number) as usize % records.len();
        records.iter().copied().cycle().skip(start).take(records.len() / 3).collect::<Vec<_>>()
    };
    (survey.records.len() >= 4 * places.len())
        .then(|| split::hold_out(survey, (0..).zip(&places).flat_map(third)))
}

/// The `survey` with its ground a little out of shape, or the matcher would know each real site by its grid.
fn stretched(survey: &Survey, random: &mut Random) -> Survey {
    let stretch = random.random_range(0.75..1.33);
    let shear = random.random_range(-0.3..0.3);
    let mut survey = survey.clone();
    for Record { position, .. } in &mut survey.records {
        position.x = stretch * position.x + shear * position.y;
    }
    survey
}

/// The `survey` as it would be with fewer access points, and fewer scans at each place.
fn poorer(survey: &Survey, random: &mut Random) -> Survey {
    let share = random.random_range(0.15_f64..1.6).max(5.0 / survey.access_points.len() as f64);
    let is_kept: Vec<bool> =
        (0..survey.access_points.len()).map(|_| random.random::<f64>() < share).collect();
    let most = *[2, 5, 12, 100].choose(random).unwrap_or(&1);
    let some =
        |place: &Place| place.records.choose_multiple(random, most).copied().collect::<Vec<_>>();
    let kept: HashSet<usize> = survey.places().iter().flat_map(some).collect();
    let mut poorer = survey.filter(|number, _| kept.contains(&number));
    for record in &mut poorer.records {
        record.scan = record.scan.renumber(|ap| is_kept[ap as usize].then_some(ap));
    }
    poorer
}
