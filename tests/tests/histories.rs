//! Random histories of a site in the simulated building. No automatic step may make an answer worse.

use std::path::PathBuf;

use locator::{Method, Model, Query, Settings};
use site::{Edit, Origin, Posted, Site, Visit};
use survey::{Point, Record, Recording, Score, Simulation, Survey, Truth, label, mix};
use zoomloc_tests::Folder;

/// Two floors, each with two wings.
const WINGS: usize = 4;
const DAY: f64 = 86_400.0;

fn is_in(wing: usize, record: &Record) -> bool {
    record.level.floor.as_deref() == Some(["0", "1"][wing / 2])
        && (record.position.x < 20.0) == wing.is_multiple_of(2)
}

/// The scans of a `wing`. If they are `in_rooms`, they name its western or eastern half and have no positions.
fn part(survey: &Survey, wing: usize, in_rooms: bool) -> Survey {
    let mut part = survey.filter(|_, record| is_in(wing, record));
    for record in part.records.iter_mut().filter(|_| in_rooms) {
        record.room =
            label(&format!("room {}", (record.position.x / 10.0).floor().clamp(0.0, 3.0)));
        record.position = Point::default();
        record.is_unplaced = true;
    }
    part
}

fn read(files: &[PathBuf], _: Option<f32>) -> Result<Recording, String> {
    let table = ingest::read(&ingest::Source::File(files[0].clone()), &ingest::Options::default());
    table.map(|table| table.recording).map_err(|error| error.to_string())
}

/// One wing, surveyed once.
struct Round {
    wing: usize,
    turnover: f64,
    scans: Survey,
    visits: Vec<u64>,
}

struct History {
    folder: Folder,
    site: Option<Site>,
    model: Model,
    building: Simulation,
    in_rooms: bool,
    rounds: Vec<Round>,
    seconds: f64,
    /// What the next scans are drawn with.
    seed: u64,
}

impl History {
    fn new(seed: u64, in_rooms: bool) -> Self {
        let building = Simulation {
            floors: 2,
            width: 40.0,
            height: 16.0,
            access_points: 16,
            ..Simulation::default()
        };
        let folder = Folder::default();
        let site = Site::open(&folder.path("site"), read).ok();
        // A site trains with the settings of the model that it has.
        let model = Settings { method: Method::Knn, ..Settings::default() }
            .fit(&building.survey(200, 0))
            .unwrap();
        let mut history = Self {
            folder,
            site,
            model,
            building,
            in_rooms,
            rounds: Vec::new(),
            seconds: 1.8e9,
            seed: 1000 * seed,
        };
        history.survey(seed as usize % WINGS);
        history
    }

    fn site(&self) -> &Site {
        self.site.as_ref().unwrap()
    }

    fn scans(&mut self, wing: usize) -> Survey {
        self.seed += 1;
        part(&self.building.walks(2000, self.seed), wing, self.in_rooms)
    }

    fn keep(&mut self, model: Model) {
        self.model = self.site().keep_model(model, Origin::Trained, None).unwrap().model;
    }

    fn train(&mut self) {
        self.keep(self.site().train(Some(&self.model), |_| Ok(()), &|_| true).unwrap().model);
    }

    fn survey(&mut self, wing: usize) {
        self.seed += 1;
        self.seconds += [2.0, 45.0][mix(self.seed) as usize % 2] * DAY;
        let scans = part(&self.building.survey(480, self.seed), wing, self.in_rooms);
        let mut visits = Vec::new();
        for place in scans.places() {
            let floor = place.level.floor.as_deref().map(Into::into);
            let tap = Visit {
                device: "phone".into(),
                x: Some(place.position.x).filter(|_| !self.in_rooms),
                y: Some(place.position.y).filter(|_| !self.in_rooms),
                room: scans.records[place.records[0]].room.as_deref().map(Into::into),
                floor,
                ..Visit::default()
            };
            visits.push(self.site().begin(tap, place.records.len()).unwrap());
            for record in place.records {
                self.seconds += 20.0;
                let named = scans.access_points.named(&scans.records[record].scan);
                let readings = named.map(|(name, dbm)| (name.into(), dbm)).collect();
                let scan = Posted {
                    device: "phone".into(),
                    room: None,
                    seconds: self.seconds,
                    is_dated: true,
                    readings,
                    age: Some(0.0),
                };
                assert!(self.site().record(&scan).unwrap());
            }
        }
        self.rounds.push(Round { wing, turnover: self.building.turnover, scans, visits });
        self.train();
    }

    fn undo(&mut self) {
        if self.rounds.len() > 1 {
            self.rounds
                .pop()
                .unwrap()
                .visits
                .iter()
                .for_each(|&visit| self.site().edit(Edit::RemoveVisit { visit }).unwrap());
            self.train();
        }
    }

    fn heal_from(&mut self, wings: &[usize]) {
        let mut all = self.scans(wings[0]);
        wings[1..].iter().for_each(|&wing| all.extend(self.scans(wing)).unwrap());
        let mut scans = Recording::from(all);
        scans.observations.iter_mut().for_each(|scan| scan.truth = Truth::default());
        if let Some(healed) = self.model.heal(scans, &|_| true).unwrap().model {
            self.keep(healed);
        }
    }

    fn restart(&mut self) {
        self.site = None;
        self.site = Site::open(&self.folder.path("site"), read).ok();
        self.model = self.site().take_up_model().unwrap().model;
    }

    /// The error in each wing that has not changed since it was surveyed, over that of plain KNN on the real scans.
    /// For rooms it is a tenth, plus the share of the answers that are wrong or not `ok`.
    fn harms(&mut self) -> Vec<f64> {
        let mut real = self.rounds[0].scans.clone();
        self.rounds[1..].iter().for_each(|round| real.extend(round.scans.clone()).unwrap());
        let plain = locator::knn_init::Settings::default().fit_survey(&real).unwrap();
        let unchanged = self.rounds.iter().filter(|round| round.turnover == self.building.turnover);
        let wings: Vec<usize> = unchanged.map(|round| round.wing).collect();
        let harm = |wing: usize| {
            let test = self.scans(wing).aligned_with(&real).unwrap();
            if self.in_rooms {
                let error = |model: &Model| {
                    let all =
                        model.evaluate(test.clone(), Query::default()).unwrap().summary(|_| true);
                    1.1 - all.room_hit.unwrap() + all.unfamiliar as f64 / all.scans as f64
                };
                let mut undated = real.clone();
                undated.records.iter_mut().for_each(|record| record.scan.tags = Default::default());
                return error(&self.model) / error(&self.model.settings.fit(&undated).unwrap());
            }
            let without = Score::of(
                test.records
                    .iter()
                    .map(|record| (plain.locate(&record.scan).unwrap(), record.position)),
            );
            let with = self.model.evaluate(test, Query::default()).unwrap().score(|_| true);
            with.mean().unwrap() / without.mean().unwrap()
        };
        wings.into_iter().map(harm).collect()
    }
}

#[test]
fn what_was_surveyed_and_has_not_changed_is_answered_as_well_after_every_step() {
    let mut healed = 0;
    for seed in 0..14 {
        let mut history = History::new(seed, seed >= 8);
        let mut steps = Vec::new();
        for step in 0..10 {
            let draw = mix(100 * seed + step) as usize;
            let wing = draw / 16 % WINGS;
            steps.push((draw % 9, wing));
            match draw % 9 {
                0 | 1 => history.survey(wing),
                2 => history.survey(history.rounds[0].wing),
                3 => history.undo(),
                4 => history.building.turnover = (history.building.turnover + 0.3).min(0.6),
                5 => history.heal_from(&[wing]),
                6 => history.heal_from(&[0, 1, 2, 3]),
                7 => history.restart(),
                _ => history.train(),
            }
            healed += usize::from(history.model.is_healed());
            let harms = history.harms();
            assert!(harms.iter().all(|&harm| harm <= 1.1), "seed {seed}, {steps:?}: {harms:?}");
        }
    }
    assert!(healed > 0, "no history came to healing");
}
