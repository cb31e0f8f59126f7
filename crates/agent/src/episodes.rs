use std::borrow::Cow;

use dqn::{Entry, Network, Rows, Scratch, Transition};
use env::Episode;
use rand::Rng;
use survey::random::Random;

use crate::tally::Tally;
use crate::{Error, Means, Problem, Site};

/// An episode in play.
struct Player<'a> {
    problem: Cow<'a, Problem>,
    episode: Episode,
    state: Vec<Entry>,
}

/// One pass of episodes, some of them in play side by side.
pub(crate) struct Episodes<'a> {
    site: &'a Site,
    waiting: std::vec::IntoIter<Cow<'a, Problem>>,
    players: Vec<Player<'a>>,
    side_by_side: usize,
    tally: Tally,
    states: Rows,
    scratch: Scratch,
}

impl<'a> Episodes<'a> {
    pub fn new(site: &'a Site, problems: Vec<Cow<'a, Problem>>, side_by_side: usize) -> Self {
        let (players, tally, states, scratch) = Default::default();
        Self { site, waiting: problems.into_iter(), players, side_by_side, tally, states, scratch }
    }

    /// Starts new episodes in the place of those that ended, and tells whether any are in play.
    pub fn refill(&mut self, random: &mut Random) -> bool {
        let room = self.side_by_side - self.players.len();
        for problem in self.waiting.by_ref().take(room) {
            let episode = problem.episode(self.site);
            let state = self.site.state(&problem.senses, episode.search(), random);
            self.players.push(Player { problem, episode, state });
        }
        !self.players.is_empty()
    }

    /// ε-greedy: for each episode a random action with chance `epsilon`, else the one with the
    /// highest Q.
    pub fn choose(
        &mut self,
        network: &Network,
        epsilon: f64,
        random: &mut Random,
    ) -> Result<Vec<usize>, Error> {
        let settings = self.site.settings();
        let count = settings.env.moves.actions().len();
        let mut actions = vec![0; self.players.len()];
        let mut greedy = Vec::new();
        self.states.clear();
        for (action, player) in actions.iter_mut().zip(&self.players) {
            if random.random_bool(epsilon) {
                *action = random.random_range(0..count);
            } else {
                self.states.push(player.state.iter().copied());
                greedy.push(action);
            }
        }
        let values = settings.learner.values(network, &self.states, &mut self.scratch)?;
        for (action, values) in greedy.into_iter().zip(values.chunks(count)) {
            *action = dqn::best(values);
            self.tally.choose(values[*action]);
        }
        Ok(actions)
    }

    /// Takes an action in each episode, and retires those that are over.
    pub fn step(&mut self, actions: &[usize], random: &mut Random) -> Vec<Transition> {
        let rules = &self.site.settings().env;
        let mut transitions = Vec::with_capacity(actions.len());
        let mut actions = actions.iter().copied();
        self.players.retain_mut(|Player { problem, episode, state }| {
            let action = actions.next().expect("each episode has its action");
            let step = episode.step(rules, rules.moves.actions()[action]);
            // An episode that is merely cut off still has a next state to bootstrap from.
            let next = (!step.terminated())
                .then(|| self.site.state(&problem.senses, episode.search(), random));
            let state = std::mem::replace(state, next.clone().unwrap_or_default());
            transitions.push(Transition { state, action, reward: step.reward, next });
            self.tally.reward += f64::from(step.reward);
            let is_over = step.terminated() || step.truncated;
            if is_over {
                self.tally.end(episode);
            }
            !is_over
        });
        transitions
    }

    /// The means over the episodes that ended.
    pub fn means(self) -> Means {
        self.tally.means()
    }
}
