use belief::{Evidence, Layout};
use kernels::Entry;
use store::Archive;
use survey::Scan;

use super::{Fusion, Graph, Input, RadioMap, Scorer};

/// The trained networks and the radio map.
pub struct Zoom {
    /// How readings enter both.
    pub input: Input,
    /// The windows that the networks score.
    pub graph: Graph,
    /// The networks.
    pub scorers: Vec<Scorer>,
    /// Windows that each follows at each depth.
    pub beam: usize,
    /// What each surveyed place sounds like.
    pub map: RadioMap,
    /// How that corrects the networks.
    pub fusion: Fusion,
}

impl Zoom {
    /// What the networks and the map say about `scan`, and the surveyed fingerprint that is most like it.
    /// `None` if it heard no known access point.
    pub fn evidence(&self, layout: &Layout, scan: &Scan) -> Option<(Evidence, Scan)> {
        let values: Vec<Entry> = self.input.values(scan.readings()).collect();
        let (query, matches) = self.map.matches(&values);
        let closest = self.input.scan(matches.first()?.row);
        let mut evidence = self.search(&values, layout.cells().len());
        self.fusion.fuse(layout, &mut evidence, &query, &matches);
        Some((evidence, closest))
    }

    /// What the networks believe, on average.
    fn search(&self, values: &[Entry], floors: usize) -> Evidence {
        let mut points = Vec::new();
        let mut cells = vec![0.0; floors];
        let share = 1.0 / self.scorers.len() as f64;
        for scorer in &self.scorers {
            let (ends, floors) = scorer.search(&self.graph, values, self.beam);
            let followed: f64 = ends.iter().map(|end| f64::from(end.1)).sum();
            for (window, probability) in ends {
                let centre = self.graph.windows[window as usize].centre;
                points.push((centre, share * f64::from(probability) / followed));
            }
            for (cell, floor) in cells.iter_mut().zip(floors) {
                *cell += share * f64::from(floor);
            }
        }
        Evidence { points, cells, estimate: self.fusion.estimate() }
    }

    /// Stores all that decides an answer.
    pub fn save(&self, archive: &mut Archive) {
        archive.put_json("zoom", &(&self.input, self.beam, &self.fusion));
        self.graph.save(archive);
        self.map.save(archive);
        Scorer::save_all(&self.scorers, archive);
    }

    /// Takes that out of the `archive`, for a site of so many `floors`.
    pub fn load(floors: usize, archive: &mut Archive) -> Result<Self, store::Error> {
        let (input, beam, fusion): (Input, usize, Fusion) = archive.get_json("zoom")?;
        store::Error::unless(input.is_sound() && fusion.is_sound() && beam > 0, "zoom")?;
        let graph = Graph::load(archive)?;
        let map = RadioMap::load(archive, input.trust.len(), floors)?;
        let scorers = Scorer::load_all(input.trust.len(), graph.windows.len() + floors, archive)?;
        Ok(Self { input, graph, scorers, beam, map, fusion })
    }
}
