//! Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006). A split looks at one access point, so the
//! few that have changed since the survey mislead only some trees.

use rand::Rng;
use rand::seq::IndexedRandom;
use runtime::rooms::{LEAF, Trees};
use survey::Scan;
use survey::random::{Random, stream};

const TREES: usize = 120;
/// A tree sees at most this many scans of a room, which bounds its size.
const MOST_OF_A_ROOM: usize = 200;
/// The least scans in a leaf, on a survey that is large enough.
const LEAF_SCANS: usize = 3;
/// A survey needs this many scans for each of those.
const SCANS_PER_LEAF_MEMBER: usize = 25;

#[derive(Clone, Copy)]
struct Member<'a> {
    scan: &'a Scan,
    room: usize,
    weight: f64,
}

/// Grows trees on the scans of each room, which together count for that room's weight.
pub(crate) fn grow(by_room: &[Vec<&Scan>], weights: &[f64], seed: u64) -> Trees {
    let sizes = || by_room.iter().map(Vec::len);
    let fewest = sizes().min().unwrap_or(0);
    let least =
        (sizes().sum::<usize>() / SCANS_PER_LEAF_MEMBER).min(fewest / 4).clamp(1, LEAF_SCANS);
    let mut trees = Trees::default();
    for tree in 0..TREES {
        let random = &mut stream(seed, "tree", tree as u64);
        let mut members = Vec::new();
        for (room, scans) in by_room.iter().enumerate() {
            let weight = weights[room] / scans.len().min(MOST_OF_A_ROOM) as f64;
            let drawn = scans.choose_multiple(random, MOST_OF_A_ROOM);
            members.extend(drawn.map(|&scan| Member { scan, room, weight }));
        }
        add_tree(&mut trees, members, least, random);
    }
    trees
}

fn add_tree(trees: &mut Trees, members: Vec<Member>, least: usize, random: &mut Random) {
    trees.roots.push(trees.nodes.len() as u32);
    // Each with the split whose second child it is.
    let mut waiting = vec![(members, None::<usize>)];
    while let Some((members, parent)) = waiting.pop() {
        let node = trees.nodes.len();
        if let Some(parent) = parent {
            trees.nodes[parent][1] = node as u32;
        }
        let is_mixed = members.iter().any(|member| member.room != members[0].room);
        let split = is_mixed.then(|| best_split(&members, least, random)).flatten();
        let Some((ap, threshold)) = split else {
            // A mixed leaf names one of its rooms by lot, so that over many trees each gets its share.
            let member =
                members.choose_weighted(random, |member| member.weight).unwrap_or(&members[0]);
            trees.nodes.push([LEAF, member.room as u32]);
            trees.thresholds.push(0.0);
            continue;
        };
        trees.nodes.push([ap, 0]);
        trees.thresholds.push(threshold);
        let (above, below) =
            members.iter().partition(|member| member.scan.strength(ap) > threshold);
        waiting.extend([(above, Some(node)), (below, None)]);
    }
}

/// Of a few access points that are cut at random, the one that leaves the least Gini impurity.
fn best_split(members: &[Member], least: usize, random: &mut Random) -> Option<(u32, f32)> {
    let readings = members.iter().flat_map(|member| member.scan.readings());
    let mut heard: Vec<u32> = readings.map(|reading| reading.ap).collect();
    heard.sort_unstable();
    heard.dedup();
    let tries = heard.len().isqrt().max(2);
    let rooms = members.iter().map(|member| member.room).max()? + 1;
    let purity = |weights: &Vec<f64>| {
        weights.iter().map(|w| w * w).sum::<f64>() / weights.iter().sum::<f64>()
    };
    let cut = |_| {
        let ap = *heard.choose(random)?;
        let values: Vec<f32> = members.iter().map(|member| member.scan.strength(ap)).collect();
        let [low, high] =
            [f32::min, f32::max].map(|end| values.iter().copied().fold(values[0], end));
        let threshold = low + random.random::<f32>() * (high - low);
        let mut counts = [0; 2];
        let mut weights = [vec![0.0; rooms], vec![0.0; rooms]];
        for (member, value) in members.iter().zip(values) {
            let side = usize::from(value > threshold);
            counts[side] += 1;
            weights[side][member.room] += member.weight;
        }
        let is_enough = counts.iter().all(|&count| count >= least);
        is_enough.then(|| (weights.iter().map(purity).sum::<f64>(), ap, threshold))
    };
    let best = (0..8 * tries).filter_map(cut).take(tries).max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some((best.1, best.2))
}
