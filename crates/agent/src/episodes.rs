use dqn::{Entry, Learner, Rows, Scratch, Transition};
use env::{Action, Episode};
use rand::Rng;
use rand::seq::SliceRandom;
use survey::random::Random;
use survey::{Record, Scan, Window};

use crate::tally::Tally;
use crate::{Error, Means, Site};

/// An episode in play.
struct Player<'a> {
    scan: &'a Scan,
    episode: Episode,
    state: Vec<Entry>,
}

/// One pass of episodes, some of them in play side by side.
pub(crate) struct Episodes<'a> {
    site: &'a Site,
    /// The scans yet to be played, each with its first window.
    waiting: std::vec::IntoIter<(&'a Record, Window)>,
    players: Vec<Player<'a>>,
    side_by_side: usize,
    tally: Tally,
    scratch: Scratch,
}

impl<'a> Episodes<'a> {
    pub fn new(site: &'a Site, scans: Vec<(&'a Record, Window)>, side_by_side: usize) -> Self {
        let (tally, scratch) = Default::default();
        Self { site, waiting: scans.into_iter(), players: Vec::new(), side_by_side, tally, scratch }
    }

    /// The episodes of one iteration of training: the `scans` in a random order.
    pub fn shuffled(site: &'a Site, scans: &[(&'a Record, Window)], random: &mut Random) -> Self {
        let mut scans = scans.to_vec();
        scans.shuffle(random);
        let count = site.settings().episodes.unwrap_or(scans.len());
        let (side_by_side, _) = site.settings().schedule.pace();
        Self::new(site, scans.into_iter().cycle().take(count).collect(), side_by_side)
    }

    /// Starts new episodes in the place of those that ended, and tells whether any are in play.
    pub fn refill(&mut self, random: &mut Random) -> bool {
        let room = self.side_by_side - self.players.len();
        for (Record { scan, position, .. }, start) in self.waiting.by_ref().take(room) {
            let episode = Episode::reset(&self.site.settings().env, start, *position);
            let state = self.site.state(scan, episode.search(), random);
            self.players.push(Player { scan, episode, state });
        }
        !self.players.is_empty()
    }

    /// ε-greedy: for each episode a random action with chance `epsilon`, else the one with the
    /// highest Q.
    pub fn choose(
        &mut self,
        learner: &Learner,
        epsilon: f64,
        random: &mut Random,
    ) -> Result<Vec<usize>, Error> {
        let mut actions = vec![0; self.players.len()];
        let mut greedy = Vec::new();
        let mut states = Rows::default();
        for (action, player) in actions.iter_mut().zip(&self.players) {
            if random.random_bool(epsilon) {
                *action = random.random_range(0..Action::ALL.len());
            } else {
                states.push(player.state.iter().copied());
                greedy.push(action);
            }
        }
        let values = learner.values(&states, &mut self.scratch)?;
        let values = values.chunks(Action::ALL.len());
        greedy.into_iter().zip(values).for_each(|(action, values)| *action = dqn::best(values));
        Ok(actions)
    }

    /// Takes an action in each episode, and retires those that are over.
    pub fn step(&mut self, actions: &[usize], random: &mut Random) -> Vec<Transition> {
        let mut transitions = Vec::with_capacity(actions.len());
        for (Player { scan, mut episode, state }, &action) in
            std::mem::take(&mut self.players).into_iter().zip(actions)
        {
            let step = episode.step(&self.site.settings().env, Action::ALL[action]);
            // An episode that is merely cut off still has a next state to bootstrap from.
            let next =
                (!step.terminated()).then(|| self.site.state(scan, episode.search(), random));
            self.tally.reward += f64::from(step.reward);
            match &next {
                Some(next) if !step.truncated => {
                    self.players.push(Player { scan, episode, state: next.clone() })
                }
                _ => self.tally.end(&episode),
            }
            transitions.push(Transition { state, action, reward: step.reward, next });
        }
        transitions
    }

    /// The means over the episodes that ended.
    pub fn means(self) -> Means {
        self.tally.means()
    }
}
