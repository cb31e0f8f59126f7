use dqn::{Learner, Network};
use store::Archive;
use survey::random::stream;
use survey::{Record, Survey, Window};

use crate::episodes::Episodes;
use crate::{Agent, Error, Means, Settings, Site};

/// Episodes that the greedy pass plays side by side. It does not learn, so only its speed depends
/// on this.
const MEASURED_TOGETHER: usize = 128;

/// The paper's Algorithm 1. Line numbers are those of its listing in the manual, `docs/paper.md`.
pub struct Training<'a> {
    site: Site,
    /// Each training scan, with its first window.
    scans: Vec<(&'a Record, Window)>,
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
        let scans = survey.records.iter().zip(site.training_starts(survey)).collect();
        Ok(Self { site, scans, learner, seed, iteration: 0, fresh: 0 })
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
        let (_, per_update) = self.site.settings().schedule.pace();
        let mut episodes = Episodes::shuffled(&self.site, &self.scans, random); // Line 3
        self.learner.begin_iteration()?;

        // Lines 4, 5 and 12: an episode starts as another ends.
        while episodes.refill(random) {
            let actions = episodes.choose(&self.learner, epsilon, random)?; // Line 6
            let transitions = episodes.step(&actions, random); // Line 7
            for transition in transitions {
                self.learner.remember(transition); // Line 8
                self.fresh += 1;
                if self.fresh == per_update {
                    self.learner.update(random)?; // Lines 9 to 11
                    self.fresh = 0;
                }
            }
        }
        self.iteration += 1;
        Ok(episodes.means())
    }

    /// Plays every training scan greedily, with noise and without learning. This is what the
    /// figures show. It does not change the run.
    pub fn measure(&self) -> Result<Means, Error> {
        let random = &mut stream(self.seed, "measure", self.iteration as u64);
        let mut episodes = Episodes::new(&self.site, self.scans.clone(), MEASURED_TOGETHER);
        while episodes.refill(random) {
            let actions = episodes.choose(&self.learner, 0.0, random)?;
            episodes.step(&actions, random);
        }
        Ok(episodes.means())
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
