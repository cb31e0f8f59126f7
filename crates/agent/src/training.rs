use std::borrow::Cow;

use dqn::{Learner, Network};
use env::Search;
use store::Archive;
use survey::random::stream;
use survey::{Scan, Survey, mean};

use crate::episodes::Episodes;
use crate::problems::Problems;
use crate::{Agent, Error, Means, Settings, Site};

/// Episodes that the greedy pass plays side by side. It does not learn, so only its speed depends
/// on this.
const MEASURED_TOGETHER: usize = 128;

/// The paper's Algorithm 1. Line numbers are those of its listing in the manual, `docs/paper.md`.
pub struct Training<'a> {
    site: Site,
    problems: Problems<'a>,
    learner: Learner,
    seed: u64,
    iteration: usize,
    /// Transitions since the last update.
    fresh: usize,
}

impl<'a> Training<'a> {
    /// Line 1: an untrained agent, ready to learn from `survey`.
    pub fn new(settings: &Settings, survey: &'a Survey, seed: u64) -> Result<Self, Error> {
        let site = Site::new(settings, survey)?;
        let backend = settings.learner.backend;
        let network =
            Network::new(&site.network_widths(), backend, &mut stream(seed, "weights", 0))?;
        let learner = Learner::new(&settings.learner, network)?;
        let problems = Problems::new(&site, survey)?;
        Ok(Self { site, problems, learner, seed, iteration: 0, fresh: 0 })
    }

    /// Line 2: does the iterations that are left. After each, `after` is given the means of its episodes,
    /// and may end the run by failing.
    pub fn run<E: From<Error>>(
        &mut self,
        mut after: impl FnMut(&Self, Means) -> Result<(), E>,
    ) -> Result<(), E> {
        while self.iteration < self.site.settings().iterations {
            let played = self.iterate()?;
            after(self, played)?;
        }
        Ok(())
    }

    /// Plays one iteration of ε-greedy episodes, and learns from them as it goes.
    pub fn iterate(&mut self) -> Result<Means, Error> {
        let random = &mut stream(self.seed, "iteration", self.iteration as u64);
        let epsilon = self.site.settings().learner.epsilon(self.iteration); // Line 13
        let (side_by_side, per_update) = self.site.settings().schedule.pace();
        let problems = self.problems.draw(&self.site, random)?; // Line 3
        let mut episodes = Episodes::new(&self.site, problems, side_by_side);
        let mut losses = Vec::new();
        self.learner.begin_iteration(self.iteration)?;

        // Lines 4, 5 and 12: an episode starts as another ends.
        while episodes.refill(random) {
            let actions = episodes.choose(self.learner.network(), epsilon, random)?; // Line 6
            let transitions = episodes.step(&actions, random); // Line 7
            for transition in transitions {
                self.learner.remember(transition); // Line 8
                self.fresh += 1;
                if self.fresh == per_update {
                    losses.extend(self.learner.update(random)?); // Lines 9 to 11
                    self.fresh = 0;
                }
            }
        }
        self.iteration += 1;
        Ok(Means { loss: mean(losses), ..episodes.means() })
    }

    /// Plays every training scan greedily, with noise and without learning. This is what the
    /// figures show. It does not change the run.
    pub fn measure(&self) -> Result<Means, Error> {
        let random = &mut stream(self.seed, "measure", self.iteration as u64);
        let problems = self.problems.surveyed.iter().map(Cow::Borrowed).collect();
        let mut episodes = Episodes::new(&self.site, problems, MEASURED_TOGETHER);
        while episodes.refill(random) {
            let actions = episodes.choose(self.learner.network(), 0.0, random)?;
            episodes.step(&actions, random);
        }
        Ok(episodes.means())
    }

    /// Searches for a `scan` as the finished [`Agent`] would now. It does not change the run.
    pub fn search(&self, scan: &Scan) -> Result<Search, Error> {
        self.site.search(self.learner.network(), scan, self.site.settings().env.target_radius)
    }

    /// How many iterations are done.
    pub fn iteration(&self) -> usize {
        self.iteration
    }

    /// The share of the iterations that is done.
    pub fn progress(&self) -> f64 {
        self.iteration as f64 / self.site.settings().iterations as f64
    }

    /// The learner, as it stands.
    pub fn learner(&self) -> &Learner {
        &self.learner
    }

    /// Ends the training.
    pub fn agent(self) -> Result<Agent, Error> {
        Ok(Agent { network: self.learner.network().snapshot()?, site: self.site })
    }

    /// Stores all that is needed to go on from here.
    pub fn save(&self, archive: &mut Archive) -> Result<(), Error> {
        archive.put_json("iteration", &(self.iteration, self.fresh));
        Ok(self.learner.save(archive)?)
    }

    /// Goes on from where a training with the same settings, survey and seed was saved.
    pub fn restore(&mut self, archive: &Archive) -> Result<(), Error> {
        (self.iteration, self.fresh) = archive.get_json("iteration")?;
        Ok(self.learner.restore(archive)?)
    }
}
