//! Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006). A split looks at one access point, so the
//! few that have changed since the survey mislead only some trees.

use rand::Rng;
use rand::seq::IndexedRandom;
use store::Archive;
use survey::Scan;
use survey::random::{Random, stream};

use super::votes::Examples;

const TREES: usize = 120;
/// A tree sees at most this many scans of a room, which bounds its size.
const MOST_OF_A_ROOM: usize = 200;
/// A leaf has at least `LEAF_SCANS` scans, where the survey has `SCANS_PER_LEAF_MEMBER` for each.
const LEAF_SCANS: usize = 3;
const SCANS_PER_LEAF_MEMBER: usize = 25;
const LEAF: u32 = u32::MAX;

/// A node is a split or a leaf, and its children come after it.
#[derive(Default)]
pub(super) struct Trees {
    roots: Vec<u32>,
    /// A split's access point, and where its second child is. A leaf has [`LEAF`], and its room.
    nodes: Vec<[u32; 2]>,
    /// The strength above which a split takes its second child.
    thresholds: Vec<f32>,
}

fn strength(scan: &Scan, ap: u32) -> f32 {
    let readings = scan.readings();
    readings
        .binary_search_by_key(&ap, |reading| reading.ap)
        .map_or(0.0, |at| readings[at].strength())
}

impl Trees {
    pub fn fit(examples: &Examples, seed: u64) -> Self {
        let (mut trees, by_room) = (Self::default(), examples.by_room());
        let fewest = by_room.iter().map(Vec::len).filter(|&scans| scans > 0).min().unwrap_or(0);
        let least =
            (examples.scans.len() / SCANS_PER_LEAF_MEMBER).min(fewest / 4).clamp(1, LEAF_SCANS);
        for tree in 0..TREES {
            let random = &mut stream(seed, "tree", tree as u64);
            let mut members = Vec::new();
            for (own, weight) in by_room.iter().zip(&examples.weights) {
                let each = weight / own.len().min(MOST_OF_A_ROOM) as f64;
                members
                    .extend(own.choose_multiple(random, MOST_OF_A_ROOM).map(|&scan| (scan, each)));
            }
            trees.roots.push(trees.nodes.len() as u32);
            trees.grow(examples, members, least, random);
        }
        trees
    }

    /// `members` are scans with their weights.
    fn grow(
        &mut self,
        examples: &Examples,
        members: Vec<(usize, f64)>,
        least: usize,
        random: &mut Random,
    ) {
        // Each with the split whose second child it is.
        let mut waiting = vec![(members, None::<usize>)];
        while let Some((members, parent)) = waiting.pop() {
            let node = self.nodes.len();
            parent.into_iter().for_each(|parent| self.nodes[parent][1] = node as u32);
            let is_mixed = members
                .iter()
                .any(|member| examples.rooms[member.0] != examples.rooms[members[0].0]);
            let split = is_mixed.then(|| best_split(examples, &members, least, random)).flatten();
            let Some((ap, threshold)) = split else {
                // A mixed leaf names one of its rooms by lot, so that over many trees each gets its share.
                let member =
                    members.choose_weighted(random, |member| member.1).unwrap_or(&members[0]);
                self.nodes.push([LEAF, examples.rooms[member.0] as u32]);
                self.thresholds.push(0.0);
                continue;
            };
            self.nodes.push([ap, 0]);
            self.thresholds.push(threshold);
            let (above, below) = members
                .iter()
                .partition(|member| strength(examples.scans[member.0], ap) > threshold);
            waiting.extend([(above, Some(node)), (below, None)]);
        }
    }

    /// Adds each room's share of the trees to `shares`, times `weight`.
    pub fn vote(&self, scan: &Scan, weight: f64, shares: &mut [f64]) {
        for &root in &self.roots {
            let mut node = root as usize;
            while self.nodes[node][0] != LEAF {
                let [ap, second] = self.nodes[node];
                node = if strength(scan, ap) > self.thresholds[node] {
                    second as usize
                } else {
                    node + 1
                };
            }
            shares[self.nodes[node][1] as usize] += weight / self.roots.len() as f64;
        }
    }

    pub fn save(&self, archive: &mut Archive) {
        archive.put("trees.roots", &self.roots);
        archive.put("trees.nodes", self.nodes.as_flattened());
        archive.put("trees.thresholds", &self.thresholds);
    }

    pub fn load(archive: &Archive, rooms: usize) -> Result<Self, store::Error> {
        let nodes: Vec<[u32; 2]> = archive.get::<u32>("trees.nodes")?.as_chunks().0.to_vec();
        let (roots, count): (Vec<u32>, _) = (archive.get("trees.roots")?, nodes.len());
        let leads_on = |(node, &[ap, next]): (usize, &[u32; 2])| match ap {
            LEAF => (next as usize) < rooms,
            _ => (node + 1..count).contains(&(next as usize)),
        };
        let is_sound = nodes.iter().enumerate().all(leads_on)
            && roots.iter().all(|&root| (root as usize) < count);
        store::Error::unless(is_sound, "trees")?;
        Ok(Self { roots, thresholds: archive.get_finite("trees.thresholds", count)?, nodes })
    }
}

/// Of a few access points that are cut at random, the one that leaves the least Gini impurity.
fn best_split(
    examples: &Examples,
    members: &[(usize, f64)],
    least: usize,
    random: &mut Random,
) -> Option<(u32, f32)> {
    let readings = members.iter().flat_map(|member| examples.scans[member.0].readings());
    let mut heard: Vec<u32> = readings.map(|reading| reading.ap).collect();
    heard.sort_unstable();
    heard.dedup();
    let tries = heard.len().isqrt().max(2);
    let cut = |_| {
        let ap = *heard.choose(random)?;
        let values: Vec<f32> =
            members.iter().map(|member| strength(examples.scans[member.0], ap)).collect();
        let [low, high] =
            [f32::min, f32::max].map(|end| values.iter().copied().fold(values[0], end));
        let threshold = low + random.random::<f32>() * (high - low);
        let mut sides = [0, 1].map(|_| (0, vec![0.0; examples.weights.len()]));
        for (&(scan, weight), value) in members.iter().zip(values) {
            let (count, rooms) = &mut sides[usize::from(value > threshold)];
            (*count, rooms[examples.rooms[scan]]) =
                (*count + 1, rooms[examples.rooms[scan]] + weight);
        }
        let purity = |rooms: &[f64]| {
            rooms.iter().map(|own| own * own).sum::<f64>() / rooms.iter().sum::<f64>()
        };
        sides
            .iter()
            .all(|side| side.0 >= least)
            .then(|| (purity(&sides[0].1) + purity(&sides[1].1), ap, threshold))
    };
    let best = (0..8 * tries).filter_map(cut).take(tries).max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some((best.1, best.2))
}
