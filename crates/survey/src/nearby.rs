use crate::{Bounds, Point};

/// Finds the points of a floor plan that lie nearest to a position.
pub struct Nearby {
    /// A k-d tree in place: the middle of each range splits it along `along_x`'s axis.
    nodes: Vec<Node>,
}

#[derive(Clone, Copy)]
struct Node {
    point: Point,
    index: usize,
    along_x: bool,
}

impl Nearby {
    /// Indexes `points`, which keep their numbers.
    pub fn new(points: impl IntoIterator<Item = Point>) -> Self {
        let node = |(index, point)| Node { point, index, along_x: true };
        let mut nodes: Vec<Node> = points.into_iter().enumerate().map(node).collect();
        arrange(&mut nodes);
        Self { nodes }
    }

    /// The numbers and distances of the `k` nearest points: nearest first, ties by number.
    pub fn nearest(&self, to: Point, k: usize) -> Vec<(usize, f64)> {
        let mut best = Vec::new();
        if k > 0 {
            descend(&self.nodes, to, k, &mut best);
        }
        best
    }
}

fn arrange(nodes: &mut [Node]) {
    let Some(bounds) = Bounds::of(nodes.iter().map(|n| n.point)) else { return };
    let along_x = bounds.width() >= bounds.height();
    let key = |n: &Node| if along_x { n.point.x } else { n.point.y };
    let (low, middle, high) =
        nodes.select_nth_unstable_by(nodes.len() / 2, |a, b| key(a).total_cmp(&key(b)));
    middle.along_x = along_x;
    arrange(low);
    arrange(high);
}

fn descend(nodes: &[Node], to: Point, k: usize, best: &mut Vec<(usize, f64)>) {
    let (low, rest) = nodes.split_at(nodes.len() / 2);
    let Some((node, high)) = rest.split_first() else { return };
    let distance = node.point.distance(to);
    let rank = best.partition_point(|&(i, d)| (d, i) < (distance, node.index));
    best.insert(rank, (node.index, distance));
    best.truncate(k);
    let gap = if node.along_x { to.x - node.point.x } else { to.y - node.point.y };
    let (near, far) = if gap < 0.0 { (low, high) } else { (high, low) };
    descend(near, to, k, best);
    if best.len() < k || gap.abs() <= best[k - 1].1 {
        descend(far, to, k, best);
    }
}
