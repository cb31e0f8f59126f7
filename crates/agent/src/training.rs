use dqn::{Entry, Learner, Network, Rows, Scratch, Transition};
use env::{Action, Episode};
use rand::Rng;
use rand::seq::SliceRandom;
use store::Archive;
use survey::random::{Random, stream};
use survey::{Scan, Survey, Window};

use crate::tally::Tally;
use crate::{Agent, Error, Means, Settings, Site};

/// Episodes that the greedy pass plays side by side. It does not learn, so only its speed depends
/// on this.
const MEASURED_TOGETHER: usize = 128;

/// An episode in play.
struct Player<'a> {
    scan: &'a Scan,
    episode: Episode,
    state: Vec<Entry>,
}

/// The paper's Algorithm 1, an iteration at a time.
pub struct Training<'a> {
    survey: &'a Survey,
    site: Site,
    starts: Vec<Window>,
    learner: Learner,
    seed: u64,
    iteration: usize,
    /// Transitions since the last update.
    fresh: usize,
}

impl<'a> Training<'a> {
    /// An untrained agent, ready to learn from `survey`.
    pub fn new(settings: &Settings, survey: &'a Survey, seed: u64) -> Result<Self, Error> {
        let site = Site::new(settings, survey)?;
        let backend = settings.learner.backend;
        let network =
            Network::new(&site.network_widths(), backend, &mut stream(seed, "weights", 0))?;
        let learner = Learner::new(&settings.learner, network)?;
        let starts = site.training_starts(survey);
        Ok(Self { survey, site, starts, learner, seed, iteration: 0, fresh: 0 })
    }

    /// Plays one iteration of ε-greedy episodes, and learns from them as it goes.
    pub fn iterate(&mut self) -> Result<Means, Error> {
        let settings = self.site.settings();
        let (side_by_side, per_update) = settings.schedule.pace();
        let epsilon = settings.learner.epsilon(self.iteration);
        let random = &mut stream(self.seed, "iteration", self.iteration as u64);
        let mut waiting = self.shuffled(random).into_iter();
        let (mut players, mut tally, mut scratch) =
            (Vec::new(), Tally::default(), Scratch::default());
        self.learner.begin_iteration()?;

        loop {
            let room = side_by_side - players.len();
            players.extend(waiting.by_ref().take(room).map(|record| self.begin(record, random)));
            if players.is_empty() {
                break;
            }
            let actions = self.choose(&players, epsilon, &mut scratch, random)?;
            for transition in self.step(&mut players, actions, &mut tally, random) {
                self.learner.remember(transition);
                self.fresh = (self.fresh + 1) % per_update;
                if self.fresh == 0 {
                    self.learner.update(random)?;
                }
            }
        }
        self.iteration += 1;
        Ok(tally.means())
    }

    /// Plays every training scan greedily, with noise and without learning. This is what the
    /// figures show. It does not change the run.
    pub fn measure(&self) -> Result<Means, Error> {
        let random = &mut stream(self.seed, "measure", self.iteration as u64);
        let mut waiting = 0..self.survey.records.len();
        let (mut players, mut tally, mut scratch) =
            (Vec::new(), Tally::default(), Scratch::default());
        loop {
            let room = MEASURED_TOGETHER - players.len();
            players.extend(waiting.by_ref().take(room).map(|record| self.begin(record, random)));
            if players.is_empty() {
                return Ok(tally.means());
            }
            let actions = self.choose(&players, 0.0, &mut scratch, random)?;
            self.step(&mut players, actions, &mut tally, random);
        }
    }

    /// The records of one iteration, in the order of play.
    fn shuffled(&self, random: &mut Random) -> Vec<usize> {
        let scans = self.survey.records.len();
        let mut order: Vec<usize> = (0..scans).collect();
        order.shuffle(random);
        order.into_iter().cycle().take(self.site.settings().episodes.unwrap_or(scans)).collect()
    }

    fn begin(&self, record: usize, random: &mut Random) -> Player<'a> {
        let survey::Record { scan, position, .. } = &self.survey.records[record];
        let episode = Episode::reset(&self.site.settings().env, self.starts[record], *position);
        Player { scan, state: self.site.state(scan, episode.search(), Some(random)), episode }
    }

    /// ε-greedy: a random action with chance `epsilon`, else the one with the highest Q.
    fn choose(
        &self,
        players: &[Player],
        epsilon: f64,
        scratch: &mut Scratch,
        random: &mut Random,
    ) -> Result<Vec<usize>, Error> {
        let mut explore =
            |_| random.random_bool(epsilon).then(|| random.random_range(0..Action::ALL.len()));
        let explored: Vec<Option<usize>> = players.iter().map(&mut explore).collect();
        let mut states = Rows::default();
        for (player, _) in players.iter().zip(&explored).filter(|(_, action)| action.is_none()) {
            states.push(player.state.iter().copied());
        }
        let values = self.learner.network().predict(&states, scratch)?;
        let mut greedy = values.chunks(Action::ALL.len()).map(dqn::best);
        Ok(explored.into_iter().filter_map(|action| action.or_else(|| greedy.next())).collect())
    }

    /// Moves every player once, and retires those whose episodes are over.
    fn step(
        &self,
        players: &mut Vec<Player>,
        actions: Vec<usize>,
        tally: &mut Tally,
        random: &mut Random,
    ) -> Vec<Transition> {
        let mut transitions = Vec::with_capacity(players.len());
        players.retain_mut(|Player { scan, episode, state }| {
            let action = actions[transitions.len()];
            let step = episode.step(&self.site.settings().env, Action::ALL[action]);
            // An episode that is merely cut off still has a next state to bootstrap from.
            let next =
                (!step.terminated()).then(|| self.site.state(scan, episode.search(), Some(random)));
            let state = std::mem::replace(state, next.clone().unwrap_or_default());
            transitions.push(Transition { state, action, reward: step.reward, next });
            tally.reward += f64::from(step.reward);
            if step.is_last() {
                tally.end(episode);
            }
            !step.is_last()
        });
        transitions
    }

    /// How many iterations are done.
    pub fn iteration(&self) -> usize {
        self.iteration
    }

    /// Whether all of them are.
    pub fn is_finished(&self) -> bool {
        self.iteration >= self.site.settings().iterations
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
