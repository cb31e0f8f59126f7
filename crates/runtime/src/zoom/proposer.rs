use belief::{Estimate, Evidence};
use kernels::Entry;
use store::Archive;
use survey::Scan;

use super::features::{Comparer, Proposal};
use super::{Graph, Input, RadioMap, Scorer};

/// All that `zoom` knows of one site: its networks and its radio map.
pub struct Proposer {
    /// How readings enter.
    pub input: Input,
    /// The windows that the networks score.
    pub graph: Graph,
    /// The networks. There may be none.
    pub scorers: Vec<Scorer>,
    /// Windows that each follows at each depth.
    pub beam: usize,
    /// What each surveyed place sounds like.
    pub map: RadioMap,
}

impl Proposer {
    /// What the networks believe about a `scan`, on average, if there are any.
    pub fn search(&self, scan: &Scan) -> Option<Evidence> {
        self.scorers.first()?;
        let values: Vec<Entry> = self.input.values(scan.readings()).collect();
        let mut points = Vec::new();
        let mut cells = vec![0.0; self.map.cells.len()];
        let share = 1.0 / self.scorers.len() as f64;
        for scorer in &self.scorers {
            let (ends, floors) = scorer.search(&self.graph, &values, self.beam);
            let followed: f64 = ends.iter().map(|end| f64::from(end.1)).sum();
            for (window, probability) in ends {
                let centre = self.graph.windows[window as usize].centre;
                points.push((centre, share * f64::from(probability) / followed));
            }
            for (cell, floor) in cells.iter_mut().zip(floors) {
                *cell += share * f64::from(floor);
            }
        }
        Some(Evidence { points, cells, estimate: Estimate::Mean })
    }

    /// The candidates for a `scan` of which the `network` believes this, or `None` if it heard no known access point.
    /// The matcher is also told whether the device `may_stand` at a surveyed place.
    pub fn propose(
        &self,
        scan: &Scan,
        network: Option<&Evidence>,
        may_stand: bool,
    ) -> Option<Proposal> {
        Comparer::new(&self.map, scan).propose(network, may_stand)
    }

    /// Stores it.
    pub fn save(&self, archive: &mut Archive) {
        archive.put_json("search", &(&self.input, self.beam));
        self.map.save(archive);
        if !self.scorers.is_empty() {
            self.graph.save(archive);
        }
        for (number, scorer) in self.scorers.iter().enumerate() {
            scorer.save(number, archive);
        }
    }

    /// Takes it out of the `archive`, for a site of so many `cells`.
    pub fn load(cells: usize, archive: &mut Archive) -> Result<Self, store::Error> {
        let (input, beam): (Input, usize) = archive.get_json("search")?;
        store::Error::unless(input.is_sound() && beam > 0, "search")?;
        let map = RadioMap::load(archive, cells, &input.trust)?;
        let mut graph = Graph::default();
        let mut scorers = Vec::new();
        if Scorer::is_stored(0, archive) {
            graph = Graph::load(archive)?;
        }
        while Scorer::is_stored(scorers.len(), archive) {
            let choices = graph.windows.len() + cells;
            scorers.push(Scorer::load(scorers.len(), input.trust.len(), choices, archive)?);
        }
        Ok(Self { input, graph, scorers, beam, map })
    }
}
