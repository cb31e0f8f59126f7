use std::sync::atomic::{AtomicUsize, Ordering};

use env::Action;
use rayon::prelude::*;
use store::Archive;
use survey::{Level, Point, Scan, Survey, Window};

use crate::map::{Evidence, Map};
use crate::scorer::{Scorer, Sizes};
use crate::site::Site;
use crate::tree::{ALPHA, Tree};
use crate::{Error, Settings, training};

/// The search ends at a window of this radius, in reaches: far below any error.
const FINEST: f64 = 0.01;

/// A place of the radio map pulls as if it were at most this many spreads away, so the map moves a
/// sure network little.
const PULL: f64 = 2.0;

/// Points and their probabilities.
type Belief = Vec<(Point, f64)>;

/// Where a scan was taken.
#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    /// The centre of the last window.
    pub position: Point,
    /// The building and floor.
    pub level: Level,
    /// The windows from the whole site down, each one move from the one before. The beam follows
    /// many paths and the map then shifts its answer; this is the path that leads to the result.
    pub path: Vec<Window>,
    /// How far from the position the networks expect the truth to be. It is not calibrated.
    pub spread: f64,
}

/// The trained networks and the radio map. [`Settings::fit`] makes one.
pub struct Model {
    settings: Settings,
    site: Site,
    tree: Tree,
    scorers: Vec<Scorer>,
    map: Map,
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
        let site = Site::new(self, survey)?;
        let tree = Tree::new(&site);
        let (done, steps) = (AtomicUsize::new(1), self.networks * self.steps_for(&site));
        let tick = || progress(done.fetch_add(1, Ordering::Relaxed) as f64 / steps as f64);
        let train = |number| training::train(self, &site, &tree, (seed, number), &tick);
        let scorers = (0..self.networks).into_par_iter().map(train).collect::<Result<_, _>>()?;
        Ok(Model { settings: self.clone(), map: Map::new(&site), site, tree, scorers })
    }
}

impl Model {
    /// The model that [`Self::save`] stored, given what it was trained with and on.
    pub fn load(settings: &Settings, survey: &Survey, archive: &Archive) -> Result<Self, Error> {
        settings.validate()?;
        let (site, tree) = (Site::new(settings, survey)?, Tree::load(archive)?);
        let load = |number| Scorer::load(settings, Sizes::of(&site, &tree), number, archive);
        let scorers = (0..settings.networks).map(load).collect::<Result<_, _>>()?;
        Ok(Self { settings: settings.clone(), map: Map::new(&site), site, tree, scorers })
    }

    /// Stores the windows and the weights.
    pub fn save(&self, archive: &mut Archive) -> Result<(), Error> {
        self.tree.save(archive);
        self.scorers
            .iter()
            .enumerate()
            .try_for_each(|(number, scorer)| scorer.save(number, archive))
    }

    /// Where `scan` was taken, or `None` if it heard no known access point.
    pub fn locate(&self, scan: &Scan) -> Result<Option<Answer>, Error> {
        let Self { site, settings: Settings { map_share, .. }, .. } = self;
        let Some((belief, mut floors)) = self.search(scan)? else { return Ok(None) };
        let middle = median(&belief, site.reach);

        // Heavy tails, since a network is sometimes sure and wrong.
        let near = |a: Point, b: Point| (1.0 + (a.distance(b) / site.reach).powi(2)).powi(-2);
        let belief_in = |spot: usize| {
            belief
                .iter()
                .map(|&(point, chance)| chance * near(point, site.spots[spot].position))
                .sum()
        };
        let (mut goal, most_pull) = (middle, PULL * spread(&belief, middle));
        let Evidence { weights, votes } = self.map.consult(site, scan, belief_in);
        for &(spot, weight) in &weights {
            let at = site.spots[spot].position;
            let pull = map_share * weight * (most_pull / at.distance(middle)).min(1.0);
            goal = Point::new(goal.x + pull * (at.x - middle.x), goal.y + pull * (at.y - middle.y));
        }
        floors.iter_mut().for_each(|chance| *chance *= 1.0 - map_share);
        for (spot, weight) in weights.into_iter().chain(votes) {
            floors[site.spots[spot].level] += map_share * weight / 2.0;
        }

        let descend = |&window: &Window| {
            (window.radius > FINEST * site.reach)
                .then(|| Action::towards(window, goal).apply(window, ALPHA))
        };
        let path: Vec<Window> =
            std::iter::successors(Some(self.tree.windows[0]), descend).collect();
        let position = path[path.len() - 1].centre;
        let level = (0..floors.len())
            .fold(0, |best, level| if floors[level] > floors[best] { level } else { best });
        let spread = spread(&belief, position);
        Ok(Some(Answer { position, level: site.levels[level].clone(), path, spread }))
    }

    /// What the networks believe, on average, about the position and about the floor.
    fn search(&self, scan: &Scan) -> Result<Option<(Belief, Vec<f64>)>, Error> {
        let input: Vec<_> = self.site.values(scan.readings()).collect();
        if input.is_empty() {
            return Ok(None);
        }
        let (mut belief, mut floors) = (Vec::new(), vec![0.0; self.site.levels.len()]);
        let share = 1.0 / self.scorers.len() as f64;
        for scorer in &self.scorers {
            let (ends, chances) =
                scorer.search(&self.tree, floors.len(), &input, self.settings.beam)?;
            let followed: f64 = ends.iter().map(|end| f64::from(end.1)).sum();
            let centre = |window: u32| self.tree.windows[window as usize].centre;
            belief
                .extend(ends.into_iter().map(|(window, chance)| {
                    (centre(window), share * f64::from(chance) / followed)
                }));
            floors
                .iter_mut()
                .zip(chances)
                .for_each(|(floor, chance)| *floor += share * f64::from(chance));
        }
        Ok(Some((belief, floors)))
    }
}

/// The expected distance from `at`.
fn spread(belief: &Belief, at: Point) -> f64 {
    belief.iter().map(|(point, chance)| chance * point.distance(at)).sum()
}

/// Weiszfeld's geometric median, which has the least expected error. Distances below `soft` are
/// rounded off, so that within one cluster it is the mean and lies between the windows' centres.
fn median(belief: &Belief, soft: f64) -> Point {
    let step = |at: Point| {
        let pull = |point: Point| 1.0 / (point.distance(at).powi(2) + soft * soft).sqrt();
        Point::mean(belief.iter().map(|&(point, chance)| (point, chance * pull(point))))
            .unwrap_or(at)
    };
    (0..10).fold(Point::mean(belief.iter().copied()).unwrap_or_default(), |at, _| step(at))
}
