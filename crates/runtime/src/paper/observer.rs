use env::{Region, Search};
use kernels::Entry;
use knn_init::{Neighbours, Weights};
use serde::{Deserialize, Serialize};
use survey::setting::{positive, within};
use survey::{Label, Level, Point, Scan, Survey, Window};

use super::Beam;
use super::state::State;
use crate::Error;
use crate::zoom::Fingerprint;

/// A place that is this many first radii from the best match is in another building, or on a floor with another origin.
/// A mean over both would lie in neither.
const ELSEWHERE: f64 = 4.0;
/// Two scans of one place are averaged if they have this share of their signal in common.
const LEAST_SHARED: f32 = 1.0 / 3.0;

/// The settings of an agent that a search needs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rules {
    /// The rules of the game.
    pub env: env::Settings,
    /// The dB above the noise floor that enter the network as 1.
    pub rssi_unit: f64,
    /// The neighbours that place the first window, and its radius. Without them it is the whole site.
    pub knn_start: Option<(usize, f64)>,
    /// Whether neighbours are the mean scans of places, by Sørensen distance, and not single scans.
    #[serde(default)]
    pub among_places: bool,
    /// The state says where KNN would answer with each of these k.
    #[serde(default)]
    pub hints: Vec<usize>,
    /// The windows that a search follows.
    #[serde(default)]
    pub beam: Beam,
}

/// Where some nearest neighbours put a scan.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hint {
    /// Their mean position.
    pub position: Point,
    /// How far the farthest of them is from the scan in signal, over how far the nearest is.
    pub remoteness: f64,
}

/// What an agent is told of one scan. It stays the same from move to move.
#[derive(Clone, Debug)]
pub struct Senses {
    /// The readings, as the network's inputs and their values.
    pub rssi: Vec<Entry>,
    /// One for each of [`Rules::hints`], unless the scan has no neighbours.
    pub hints: Vec<Hint>,
    /// The first window.
    pub start: Region,
}

/// How a scan becomes a state, and where its search starts.
pub struct Observer {
    /// What it was made with.
    pub rules: Rules,
    pub(super) site: Region,
    floors: Vec<Label>,
    /// The network's input for each access point that was heard in training.
    inputs: Vec<Option<u32>>,
    heard: u32,
    knn: Option<knn_init::Model>,
}

impl Observer {
    /// The observer of the site that `survey` covers.
    pub fn new(rules: Rules, survey: &Survey) -> Result<Self, Error> {
        rules.env.validate()?;
        rules.beam.validate()?;
        within("rssi_unit", rules.rssi_unit, 0.1..=1000.0)?;
        rules.knn_start.map_or(Ok(()), |(_, radius)| positive("knn_radius", radius))?;
        let mut heard = 0;
        let mut next = || {
            heard += 1;
            heard - 1
        };
        let hearing = survey.places_hearing().into_iter();
        let inputs = hearing.map(|places| (places > 0).then(&mut next)).collect();
        let bounds = survey.bounds().filter(|_| heard > 0).ok_or(knn_init::Error::Empty)?;
        let floors = if rules.env.moves.find_floors() { floors(survey) } else { vec![None] };
        let site = Region::from(rules.env.general_window(bounds)).through_floors(floors.len());
        let k = rules.hints.iter().copied().chain(rules.knn_start.map(|start| start.0)).max();
        let knn = k.map(|k| index(survey, k, rules.among_places)).transpose()?;
        Ok(Self { rules, site, floors, inputs, heard, knn })
    }

    /// The window around the whole site.
    pub fn general(&self) -> Window {
        self.site.window()
    }

    /// Values in a state that are readings.
    pub fn rssi_width(&self) -> usize {
        self.heard as usize
    }

    /// Values in a state.
    pub fn state_width(&self) -> usize {
        let senses = Senses { rssi: Vec::new(), hints: Vec::new(), start: self.site };
        State::of(self, Vec::new(), &senses, &Search::new(self.site)).width as usize
    }

    /// The state of a `search`. `rssi` is that of the `senses`, perhaps with noise.
    pub fn state(&self, rssi: Vec<Entry>, senses: &Senses, search: &Search) -> Vec<Entry> {
        State::of(self, rssi, senses, search).entries
    }

    /// The number of the floor of a `level`, from the lowest up. It is 0 for moves that find no floor.
    pub fn floor_of(&self, level: &Level) -> usize {
        self.floors.iter().position(|floor| *floor == level.floor).unwrap_or(0)
    }

    /// The floor that a `search` has come to, if its moves find floors.
    pub fn floor_found(&self, search: &Search) -> Option<&Label> {
        let floor = search.region().floor().min(self.floors.len() - 1);
        self.rules.env.moves.find_floors().then(|| &self.floors[floor])
    }

    /// The scan's readings, as inputs and values.
    pub fn rssi(&self, scan: &Scan) -> Vec<Entry> {
        let unit = self.rules.rssi_unit as f32;
        let value = |reading: &survey::Reading| {
            Some(((*self.inputs.get(reading.ap as usize)?)?, reading.strength() / unit))
        };
        scan.readings().iter().filter_map(value).collect()
    }

    /// What the agent is told of a `scan`. The `hidden` rows are not among its neighbours: those are records of the
    /// survey or, [among places](Rules::among_places), those of [`alike_at_places`].
    pub fn senses(&self, scan: &Scan, hidden: &[usize]) -> Result<Senses, Error> {
        let mut senses = Senses { rssi: self.rssi(scan), hints: Vec::new(), start: self.site };
        let found = self.knn.as_ref().map(|knn| knn.neighbours_except(scan, hidden));
        let Some(mut neighbours) = found.transpose()?.flatten() else { return Ok(senses) };
        if let Some((_, radius)) = self.rules.knn_start.filter(|_| self.rules.among_places) {
            neighbours = neighbours.around_the_nearest(ELSEWHERE * radius);
        }
        senses.hints = self.rules.hints.iter().map(|&k| hint(&neighbours, k)).collect();
        if let Some((k, radius)) = self.rules.knn_start {
            let radius = radius.min(self.general().radius);
            let window = Window::new(hint(&neighbours, k).position, radius);
            senses.start = Region::from(window).through_floors(self.floors.len());
        }
        Ok(senses)
    }
}

fn hint(neighbours: &Neighbours, k: usize) -> Hint {
    let nearest = neighbours.reweighed(k, Weights::InverseDistance);
    let all = nearest.as_slice();
    // An exact match has no distance to divide by.
    let [least, most] = [all[0], all[all.len() - 1]].map(|neighbour| neighbour.distance + 0.01);
    Hint { position: nearest.position(), remoteness: most / least }
}

/// The names of the floors, from the lowest up. Buildings stand side by side, so they share their floors.
fn floors(survey: &Survey) -> Vec<Label> {
    let mut levels = survey.levels();
    levels.iter_mut().for_each(|level| level.building = None);
    levels.sort_by(Level::order);
    levels.dedup();
    levels.into_iter().map(|level| level.floor).collect()
}

/// The records of each place. A place that sounded quite different in another year, or to another radio, counts once for
/// each sound, since their mean would be like neither.
pub fn alike_at_places(survey: &Survey) -> Vec<Vec<usize>> {
    let total = |scan: &Scan| scan.readings().iter().map(|reading| reading.strength()).sum::<f32>();
    let is_alike = |a: &Scan, b: &Scan| {
        let shared =
            a.readings().iter().map(|reading| reading.strength().min(b.strength(reading.ap)));
        shared.sum::<f32>() >= LEAST_SHARED * (total(a) + total(b)) / 2.0
    };
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for place in survey.places() {
        let first = groups.len();
        for record in place.records {
            let scan = &survey.records[record].scan;
            match groups[first..]
                .iter_mut()
                .find(|group| is_alike(scan, &survey.records[group[0]].scan))
            {
                Some(group) => group.push(record),
                None => groups.push(vec![record]),
            }
        }
    }
    groups
}

fn index(survey: &Survey, k: usize, among_places: bool) -> Result<knn_init::Model, Error> {
    if !among_places {
        return Ok(knn_init::Settings { k, ..knn_init::Settings::paper() }.fit_survey(survey)?);
    }
    let mean = |records: Vec<usize>| {
        let scans = records.iter().map(|&record| &survey.records[record].scan);
        (Fingerprint::of(scans).scan(), survey.records[records[0]].position)
    };
    let (scans, positions): (Vec<Scan>, Vec<Point>) =
        alike_at_places(survey).into_iter().map(mean).unzip();
    Ok(knn_init::Settings { k, ..Default::default() }.fit(&scans, &positions)?)
}
