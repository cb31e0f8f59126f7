use std::sync::atomic::{AtomicUsize, Ordering};

use belief::{Belief, Layout};
use rayon::prelude::*;
use runtime::zoom::{Fusion, Graph, Input, Scorer, Zoom};
use survey::{Level, Point, Scan, Survey, Window};

use crate::places::Places;
use crate::training::Training;
use crate::{Error, Settings, map, radios, windows};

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
        self.validate()?;
        let places = Places::new(survey)?;
        let input = map::input(survey, places.all.len(), self.trusted_at);
        let graph = windows::top_down(&places);
        let graph = if self.flat { windows::flattened(graph) } else { graph };
        let steps = self.steps_for(survey);
        let training = Training {
            settings: self,
            places: &places,
            input: &input,
            radios: &radios::find(&places, input.trust.len()),
            graph: &graph,
            steps,
        };

        let done = AtomicUsize::new(1);
        let tick = || {
            progress(done.fetch_add(1, Ordering::Relaxed) as f64 / (self.networks * steps) as f64)
        };
        let train = |number| training.run(seed, number, &tick);
        let scorers = (0..self.networks).into_par_iter().map(train).collect::<Result<_, _>>()?;
        Ok(self.assemble(places, input, graph, scorers))
    }

    /// The method with networks that have been trained on `survey` already.
    pub fn with_networks(
        &self,
        survey: &Survey,
        input: Input,
        graph: Graph,
        scorers: Vec<Scorer>,
    ) -> Result<Model, Error> {
        Ok(self.assemble(Places::new(survey)?, input, graph, scorers))
    }

    fn assemble(&self, places: Places, input: Input, graph: Graph, scorers: Vec<Scorer>) -> Model {
        let map = map::radio_map(&places, &input);
        let fusion = Fusion::new(places.reach, places.layout.gap(), self.map_share, self.snap);
        let zoom = Zoom { input, graph, scorers, beam: self.beam, map, fusion };
        Model { zoom, layout: places.layout }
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
        let found = self.zoom.evidence(&self.layout, scan);
        Ok(found.and_then(|(evidence, _)| self.layout.belief(&evidence, |share| share)).map(answer))
    }
}
