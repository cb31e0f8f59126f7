//! What tells cells without positions apart, for the method `zoom`: trees and a regression vote.

use store::Archive;
use survey::{Scan, Survey};

use crate::Layers;

/// The trees' share of the vote. The regression has the rest.
const TREES_SHARE: f64 = 2.0 / 3.0;
/// The decibels that enter the regression as 1.
pub const UNIT: f32 = 20.0;
/// What a leaf has in the place of an access point.
pub const LEAF: u32 = u32::MAX;

/// Decision trees. A node is a split or a leaf, and its first child comes right after it.
#[derive(Default)]
pub struct Trees {
    /// Each tree's first node.
    pub roots: Vec<u32>,
    /// A split's access point, and where its second child is. A leaf has [`LEAF`], and its room.
    pub nodes: Vec<[u32; 2]>,
    /// The strength above which a split takes its second child.
    pub thresholds: Vec<f32>,
}

impl Trees {
    fn room(&self, root: u32, scan: &Scan) -> usize {
        let mut node = root as usize;
        while self.nodes[node][0] != LEAF {
            let [ap, second] = self.nodes[node];
            let is_above = scan.strength(ap) > self.thresholds[node];
            node = if is_above { second as usize } else { node + 1 };
        }
        self.nodes[node][1] as usize
    }

    fn is_sound(&self, rooms: usize) -> bool {
        let count = self.nodes.len();
        let leads_on = |(node, &[ap, next]): (usize, &[u32; 2])| match ap {
            LEAF => (next as usize) < rooms,
            _ => (node + 1..count).contains(&(next as usize)),
        };
        self.nodes.iter().enumerate().all(leads_on)
            && self.roots.iter().all(|&root| (root as usize) < count)
    }
}

/// The trees and the regression.
pub struct Voters {
    trees: Trees,
    regression: Layers,
    /// At how many places each access point was heard. The regression has learned nothing of one that never was.
    hearing: Vec<usize>,
}

impl Voters {
    /// Those that were trained on `survey`.
    pub fn new(trees: Trees, regression: Layers, survey: &Survey) -> Self {
        Self { trees, regression, hearing: survey.places_hearing() }
    }

    /// Each room's share of the vote.
    pub(crate) fn vote(&self, scan: &Scan) -> Vec<f64> {
        let known = scan.readings().iter().filter(|r| self.hearing.get(r.ap as usize) > Some(&0));
        let mut scores = self.regression.predict(known.map(|r| (r.ap, r.strength() / UNIT)));
        kernels::softmax(&mut scores);
        let mut shares: Vec<f64> =
            scores.into_iter().map(|share| (1.0 - TREES_SHARE) * f64::from(share)).collect();
        for &root in &self.trees.roots {
            shares[self.trees.room(root, scan)] += TREES_SHARE / self.trees.roots.len() as f64;
        }
        shares
    }

    pub(crate) fn save(&self, archive: &mut Archive) {
        archive.put("trees.roots", &self.trees.roots);
        archive.put("trees.nodes", self.trees.nodes.as_flattened());
        archive.put("trees.thresholds", &self.trees.thresholds);
        self.regression.save("linear", archive);
    }

    pub(crate) fn load(
        survey: &Survey,
        rooms: usize,
        archive: &mut Archive,
    ) -> Result<Self, store::Error> {
        let nodes: Vec<[u32; 2]> = archive.get::<u32>("trees.nodes")?.as_chunks().0.to_vec();
        let thresholds = archive.get_finite("trees.thresholds", nodes.len())?;
        let trees = Trees { roots: archive.get("trees.roots")?, nodes, thresholds };
        let regression = Layers::load("linear", survey.access_points.len(), archive)?;
        store::Error::unless(trees.is_sound(rooms) && regression.outputs() == rooms, "trees")?;
        Ok(Self::new(trees, regression, survey))
    }
}
