//! Searching without the answer, and without added noise.

use env::Search;
use kernels::Rows;
use serde::{Deserialize, Serialize};
use survey::Scan;
use survey::setting::{Invalid, positive, within};

use super::Observer;
use crate::{Error, Layers};

/// How many windows a search follows at once. With one it is greedy, as the paper's is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Beam {
    /// The windows that are kept after each move.
    pub width: usize,
    /// A move whose Q is lower by this much is e times less likely.
    pub temperature: f32,
}

impl Default for Beam {
    fn default() -> Self {
        Self { width: 1, temperature: 0.5 }
    }
}

impl Beam {
    /// Fails on a value that is out of range.
    pub fn validate(&self) -> Result<(), Invalid> {
        within("beam.width", self.width, 1..=1000)?;
        within("beam.temperature", self.temperature, 1e-3..=1e3)
    }
}

impl Observer {
    /// Moves until the window's radius is at most `resolution`. `values` gives Q for each of some states and each action.
    ///
    /// Of the searches in the beam, the answer is the one that ends nearest to the others.
    pub fn search<E: From<Error>>(
        &self,
        scan: &Scan,
        resolution: f64,
        mut values: impl FnMut(&Rows) -> Result<Vec<f32>, E>,
    ) -> Result<Search, E> {
        positive("resolution", resolution).map_err(Error::from)?;
        let env = &self.rules.env;
        let actions = env.moves.actions();
        // No episode goes on below this radius, so the network knows no move there.
        let resolution = resolution.max(env.truncate_below * env.target_radius);
        let senses = self.senses(scan, &[])?;
        let mut beam = vec![(Search::new(senses.start), 1.0_f64)];
        let mut ended = Vec::new();
        let mut states = Rows::default();
        loop {
            let is_over = |search: &Search| actions.iter().all(|&a| !search.needs(a, resolution));
            ended.extend(beam.extract_if(.., |(search, _)| is_over(search)));
            if beam.is_empty() {
                return Ok(most_central(ended));
            }
            states.clear();
            for (search, _) in &beam {
                states.push(self.state(senses.rssi.clone(), &senses, search));
            }
            let mut moves = Vec::new();
            for ((search, weight), q) in beam.iter().zip(values(&states)?.chunks(actions.len())) {
                let needed = actions.iter().zip(q).filter(|(a, _)| search.needs(**a, resolution));
                let mut shares: Vec<f32> =
                    needed.clone().map(|(_, q)| q / self.rules.beam.temperature).collect();
                kernels::softmax(&mut shares);
                let weighed =
                    |((&action, &q), share)| (search, action, q, weight * f64::from(share));
                moves.extend(needed.zip(shares).map(weighed));
            }
            // Rounding may give moves with different Q the same weight.
            moves.sort_by(|a, b| b.3.total_cmp(&a.3).then(b.2.total_cmp(&a.2)));
            let made = |(search, action, _, weight): (&Search, _, _, _)| {
                let mut search = search.clone();
                search.step(env, action);
                (search, weight)
            };
            beam = moves.into_iter().take(self.rules.beam.width).map(made).collect();
        }
    }
}

/// Of some searches with their weights, the one whose end has the least weighted distance to the others'.
fn most_central(mut searches: Vec<(Search, f64)>) -> Search {
    let remoteness = |number: &usize| -> f64 {
        let end = searches[*number].0.window().centre;
        searches.iter().map(|(other, weight)| weight * other.window().centre.distance(end)).sum()
    };
    let central = (0..searches.len()).min_by(|a, b| remoteness(a).total_cmp(&remoteness(b)));
    searches.swap_remove(central.unwrap_or(0)).0
}

/// A trained agent.
pub struct Policy {
    /// What it sees.
    pub observer: Observer,
    /// From a state to Q for each action.
    pub network: Layers,
}

impl Policy {
    /// Its search, down to the resolution that it was trained for or a `finer` one.
    pub fn search(&self, scan: &Scan, finer: Option<f64>) -> Result<Search, Error> {
        let resolution = self.observer.rules.env.target_radius.min(finer.unwrap_or(f64::INFINITY));
        self.observer.search(scan, resolution, |states| Ok(self.network.predict_rows(states)))
    }
}
