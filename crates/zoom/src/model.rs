use std::sync::atomic::{AtomicUsize, Ordering};

use belief::{Belief, Evidence, Layout};
use rayon::prelude::*;
use store::Archive;
use survey::{Level, Point, Scan, Survey, Window};

use crate::fusion::Fusion;
use crate::graph::Graph;
use crate::input::Input;
use crate::map::RadioMap;
use crate::places::Places;
use crate::scorer::{Scorer, Sizes};
use crate::training::Training;
use crate::{Error, Settings, radios};

/// Where a scan was taken, before calibration.
#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    /// The best point.
    pub position: Point,
    /// The building and floor.
    pub level: Level,
    /// The windows from the whole site down to the position, as [`Belief::search`] finds them.
    pub path: Vec<Window>,
    /// What all of that was read from.
    pub belief: Belief,
}

/// The trained networks and the radio map. [`Settings::fit`] makes one.
pub struct Model {
    settings: Settings,
    layout: Layout,
    input: Input,
    graph: Graph,
    scorers: Vec<Scorer>,
    map: RadioMap,
    fusion: Fusion,
}

impl Settings {
    /// Trains on `survey`.
    pub fn fit(&self, survey: &Survey, seed: u64) -> Result<Model, Error> {
        self.fit_with(survey, seed, &|_| true)
    }

    /// As [`Self::fit`]. `progress` is told the share that is done, and answers whether to go on.
    pub fn fit_with(
        &self,
        survey: &Survey,
        seed: u64,
        progress: &(dyn Fn(f64) -> bool + Sync),
    ) -> Result<Model, Error> {
        self.validate()?;
        let places = Places::new(survey)?;
        let input = Input::new(survey, places.all.len(), self.trusted_at);
        let graph = if self.flat { Graph::new(&places).flattened() } else { Graph::new(&places) };
        let (radios, steps) = (radios::find(&places, input.trust.len()), self.steps_for(survey));
        let training = Training {
            settings: self,
            places: &places,
            input: &input,
            radios: &radios,
            graph: &graph,
            steps,
        };

        let done = AtomicUsize::new(1);
        let tick = || {
            progress(done.fetch_add(1, Ordering::Relaxed) as f64 / (self.networks * steps) as f64)
        };
        let train = |number| training.run(seed, number, &tick);
        let scorers = (0..self.networks).into_par_iter().map(train).collect::<Result<_, _>>()?;
        Ok(Model::new(self, places, input, graph, scorers))
    }
}

impl Model {
    pub(crate) fn new(
        settings: &Settings,
        places: Places,
        input: Input,
        graph: Graph,
        scorers: Vec<Scorer>,
    ) -> Self {
        let (map, fusion) =
            (RadioMap::new(&places, &input), Fusion::new(places.reach, places.layout.gap()));
        Self {
            settings: settings.clone(),
            layout: places.layout,
            input,
            graph,
            scorers,
            map,
            fusion,
        }
    }

    /// The model that [`Self::save`] stored, given the settings that it was trained with. It runs on
    /// the CPU, wherever it was trained.
    pub fn load(settings: &Settings, archive: &mut Archive) -> Result<Self, Error> {
        settings.validate()?;
        let (layout, input, fusion): (Layout, Input, Fusion) = archive.get_json("zoom")?;
        store::Error::unless(layout.is_sound() && input.is_sound() && fusion.is_sound(), "zoom")?;
        let graph = Graph::load(archive)?;
        let sizes = Sizes::of(&input, &graph, &layout);
        let map = RadioMap::load(archive, sizes.access_points, sizes.levels)?;
        let scorers = Scorer::load_all(settings, sizes, archive)?;
        Ok(Self { settings: settings.clone(), layout, input, graph, scorers, map, fusion })
    }

    /// Stores all that decides an answer, besides the settings.
    pub fn save(&self, archive: &mut Archive) -> Result<(), Error> {
        archive.put_json("zoom", &(&self.layout, &self.input, &self.fusion));
        self.graph.save(archive);
        self.map.save(archive);
        self.scorers
            .iter()
            .enumerate()
            .try_for_each(|(number, scorer)| scorer.save(number, archive))
    }

    /// Where `scan` was taken, or `None` if it heard no known access point.
    pub fn locate(&self, scan: &Scan) -> Result<Option<Answer>, Error> {
        let answer = |belief: Belief| Answer {
            position: belief.position(),
            level: belief.level().0.clone(),
            path: self.layout.search(&belief).into_iter().map(|step| step.window).collect(),
            belief,
        };
        let evidence = self.evidence(scan)?;
        Ok(evidence
            .and_then(|(evidence, _)| self.layout.belief(&evidence, |level| level))
            .map(answer))
    }

    /// What the networks and the map say about `scan`, over the levels of [`Survey::levels`], and the
    /// surveyed fingerprint that is most like it. `None` if it heard no known access point.
    pub fn evidence(&self, scan: &Scan) -> Result<Option<(Evidence, Scan)>, Error> {
        let values: Vec<_> = self.input.values(scan.readings()).collect();
        let (query, matches) = self.map.matches(&values);
        let Some(closest) = matches.first() else { return Ok(None) };
        let mut evidence = self.search(&values)?;
        self.fusion.fuse(&self.settings, &self.layout, &mut evidence, &query, &matches);
        Ok(Some((evidence, self.input.scan(closest.row))))
    }

    /// What the networks believe, on average.
    fn search(&self, values: &[(u32, f32)]) -> Result<Evidence, Error> {
        let (mut points, mut levels) = (Vec::new(), vec![0.0; self.layout.levels().len()]);
        let share = 1.0 / self.scorers.len() as f64;
        for scorer in &self.scorers {
            let (ends, floors) =
                scorer.search(&self.graph, levels.len(), values, self.settings.beam)?;
            let followed: f64 = ends.iter().map(|end| f64::from(end.1)).sum();
            for (window, probability) in ends {
                points.push((
                    self.graph.windows[window as usize].centre,
                    share * f64::from(probability) / followed,
                ));
            }
            levels
                .iter_mut()
                .zip(floors)
                .for_each(|(level, floor)| *level += share * f64::from(floor));
        }
        Ok(Evidence { points, levels, estimate: self.fusion.estimate() })
    }
}
