use std::sync::atomic::{AtomicUsize, Ordering};

use augment::{Examples, Places};
use belief::{Belief, Layout};
use rayon::prelude::*;
use runtime::zoom::{Graph, Input, Proposer, Scorer, Zoom};
use survey::{Level, Point, Scan, Survey, Window};

use crate::training::{self, Training};
use crate::{Error, Settings, map, shipped, windows};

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

/// The trained method, and the floors that it tells apart. [`Settings::fit`] makes one.
pub struct Model {
    /// What answers.
    pub zoom: Zoom,
    layout: Layout,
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
        let places = Places::new(survey).ok_or(Error::Empty)?;
        let proposer = self.train(survey, &places, seed, progress)?;
        Ok(Model { zoom: self.with_matcher(proposer), layout: places.layout })
    }

    /// The site's part of the method alone. The matcher learns from what these propose.
    pub fn fit_proposer(&self, survey: &Survey, seed: u64) -> Result<Proposer, Error> {
        self.train(survey, &Places::new(survey).ok_or(Error::Empty)?, seed, &|_| true)
    }

    /// The method with networks that have been trained on `survey` already.
    pub fn with_networks(
        &self,
        survey: &Survey,
        input: Input,
        graph: Graph,
        scorers: Vec<Scorer>,
    ) -> Result<Zoom, Error> {
        let map = map::radio_map(&Places::new(survey).ok_or(Error::Empty)?, &input);
        Ok(self.with_matcher(Proposer { input, graph, scorers, beam: self.beam, map }))
    }

    fn with_matcher(&self, proposer: Proposer) -> Zoom {
        Zoom {
            proposer,
            matcher: shipped::matcher(),
            map_share: self.map_share,
            may_stand: self.snap,
        }
    }

    fn train(
        &self,
        survey: &Survey,
        places: &Places,
        seed: u64,
        progress: &(dyn Fn(f64) -> bool + Sync),
    ) -> Result<Proposer, Error> {
        self.validate()?;
        let input = map::input(survey, self.trusted_at);
        let map = map::radio_map(places, &input);
        if self.networks == 0 {
            return Ok(Proposer {
                input,
                graph: Graph::default(),
                scorers: Vec::new(),
                beam: self.beam,
                map,
            });
        }
        let graph = windows::top_down(places);
        let graph = if self.flat { windows::flattened(graph) } else { graph };
        let steps = self.steps.unwrap_or_else(|| training::usual_steps(places));
        let examples = &Examples::new(places, self.augmentation());
        let training =
            Training { settings: self, places, input: &input, examples, graph: &graph, steps };

        let done = AtomicUsize::new(1);
        let tick = || {
            progress(done.fetch_add(1, Ordering::Relaxed) as f64 / (self.networks * steps) as f64)
        };
        let train = |number| training.run(seed, number, &tick);
        let scorers = (0..self.networks).into_par_iter().map(train).collect::<Result<_, _>>()?;
        Ok(Proposer { input, graph, scorers, beam: self.beam, map })
    }
}

impl Model {
    /// Where `scan` was taken, or `None` if it heard no known access point.
    pub fn locate(&self, scan: &Scan) -> Result<Option<Answer>, Error> {
        let answer = |belief: Belief| Answer {
            position: belief.position(),
            level: belief.level().0.clone(),
            path: self.layout.search(&belief).into_iter().map(|step| step.window).collect(),
            belief,
        };
        let found = self.zoom.find(scan);
        Ok(found.and_then(|found| self.layout.belief(&found.evidence, |share| share)).map(answer))
    }
}
