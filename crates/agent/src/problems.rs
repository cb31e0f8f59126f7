//! What episodes are played on: the training scans as they are, or altered.

use std::borrow::Cow;

use augment::{Examples, Places};
use env::Episode;
use rand::Rng;
use rand::seq::SliceRandom;
use runtime::paper::{Senses, alike_at_places};
use survey::random::Random;
use survey::{Draws, Point, Scan, Survey, group_of};

use crate::{Error, Neighbours, Site};

/// The share of the altered scans that keep their own places among their neighbours. Devices stand at surveyed
/// places too.
const AT_KNOWN_PLACES: f64 = 0.2;

/// One scan to locate.
#[derive(Clone)]
pub struct Problem {
    /// What the agent is told.
    pub senses: Senses,
    position: Point,
    /// The number of its floor.
    pub(crate) floor: usize,
}

impl Problem {
    /// A new episode on it.
    pub fn episode(&self, site: &Site) -> Episode {
        Episode::reset(&site.settings().env, self.senses.start, self.position).on_floor(self.floor)
    }

    /// One for each record of the training `survey`, as it is.
    pub fn all(site: &Site, survey: &Survey) -> Result<Vec<Self>, Error> {
        Ok(Problems::new(site, survey)?.surveyed)
    }
}

pub(crate) struct Problems<'a> {
    pub surveyed: Vec<Problem>,
    altered: Option<(Places<'a>, Examples)>,
    twins: Twins,
}

impl<'a> Problems<'a> {
    pub fn new(site: &Site, survey: &'a Survey) -> Result<Self, Error> {
        let settings = site.settings();
        let is_altered = settings.augment != augment::Settings::default();
        let among_places = settings.neighbours == Neighbours::Places;
        let places = (is_altered || among_places).then(|| Places::new(survey)).flatten();
        let twins = match &places {
            Some(places) if among_places => Twins::of_places(places),
            _ => Twins::of_scans(survey),
        };
        let as_it_is = |(number, record): (usize, &survey::Record)| {
            let senses = site.observer.senses(&record.scan, twins.of(number))?;
            let floor = site.observer.floor_of(&record.level);
            Ok(Problem { senses, position: record.position, floor })
        };
        let surveyed = survey.records.iter().enumerate().map(as_it_is);
        let surveyed = surveyed.collect::<Result<_, Error>>()?;
        let altered = places.filter(|_| is_altered).map(|places| {
            let examples = Examples::new(&places, settings.augment);
            (places, examples)
        });
        Ok(Self { surveyed, altered, twins })
    }

    /// Those of one iteration: the training scans in a random order, or as many altered ones.
    pub fn draw(&self, site: &Site, random: &mut Random) -> Result<Vec<Cow<'_, Problem>>, Error> {
        let count = site.settings().episodes.unwrap_or(self.surveyed.len());
        let Some((places, examples)) = &self.altered else {
            let mut all: Vec<_> = self.surveyed.iter().map(Cow::Borrowed).collect();
            all.shuffle(random);
            return Ok(all.into_iter().cycle().take(count).collect());
        };
        let draw = |_| {
            let example = examples.draw(places, random);
            let scan: Scan = example.readings.iter().map(|r| (r.ap, r.dbm.min(0.0))).collect();
            let mut hidden = example.sources.map(|record| self.twins.of(record)).concat();
            if site.observer.rules.among_places && random.random_bool(AT_KNOWN_PLACES) {
                hidden.clear();
            }
            let senses = site.observer.senses(&scan, &hidden)?;
            let floor = self.surveyed[example.sources[0]].floor;
            Ok(Cow::Owned(Problem { senses, position: example.position, floor }))
        };
        (0..count).map(draw).collect()
    }
}

/// The neighbours that would give a training scan's position away, as no new scan's do.
struct Twins {
    /// Rows of the observer's KNN.
    groups: Vec<Vec<usize>>,
    group_of_record: Vec<Option<usize>>,
}

impl Twins {
    /// Each scan itself.
    fn of_scans(survey: &Survey) -> Self {
        let records = 0..survey.records.len();
        Self {
            groups: records.clone().map(|record| vec![record]).collect(),
            group_of_record: records.map(Some).collect(),
        }
    }

    /// The places of its walk, or else those that no scan could tell from its own.
    fn of_places(places: &Places) -> Self {
        let survey = places.survey;
        let place_of = group_of(&alike_at_places(survey), survey.records.len());
        // A later group overrules an earlier one.
        let mut groups: Vec<_> = survey.places().into_iter().map(|place| place.records).collect();
        groups.extend(places.all.iter().map(|place| place.records.clone()));
        groups.extend(Draws::of(survey).walks);
        let group_of_record = group_of(&groups, survey.records.len());
        for group in &mut groups {
            *group = group.iter().filter_map(|&record| place_of[record]).collect();
            group.sort_unstable();
            group.dedup();
        }
        Self { groups, group_of_record }
    }

    fn of(&self, record: usize) -> &[usize] {
        self.group_of_record[record].map_or(&[], |group| &self.groups[group])
    }
}
