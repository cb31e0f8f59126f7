use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use crate::Distance;

/// Rows are indexed in blocks of this many, so that one entry serves a vector of them.
const LANES: usize = 8;
type Lanes = [f32; LANES];

thread_local! {
    /// One sum per row. Allocating it afresh would cost as much as a search.
    static SUMS: RefCell<Vec<Lanes>> = const { RefCell::new(Vec::new()) };
}

type ByAccessPoint<T> = HashMap<u32, T, BuildHasherDefault<Mixer>>;

/// Access points' numbers are ours, so they need no hash that withstands an attacker and costs more than the work.
#[derive(Default)]
struct Mixer(u64);

impl Hasher for Mixer {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u32(byte.into()));
    }

    #[inline]
    fn write_u32(&mut self, number: u32) {
        self.0 = (self.0 ^ u64::from(number)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

/// An index from each access point to the rows that heard it.
///
/// Every [`Distance`] follows from the masses of two rows and their overlap, and only access points
/// that both heard add to the overlap. Rows with the same strongest access points share a block,
/// which fills the blocks. Sums are in `f32`.
#[derive(Clone, Debug)]
pub struct Inverted {
    distance: Distance,
    postings: ByAccessPoint<Postings>,
    /// The entries of all access points, one after the other: each one's block, and its rows' values.
    blocks: Vec<u32>,
    values: Vec<Lanes>,
    /// The row in each lane of each block.
    order: Vec<u32>,
    masses: Vec<Lanes>,
    heaviest: f32,
}

/// Where the entries of one access point lie.
#[derive(Clone, Copy, Debug, Default)]
struct Postings {
    start: usize,
    end: usize,
    /// One more than the block of the last.
    next_block: usize,
}

impl Postings {
    /// The entry of a `block`, which is a new one unless it is the last. That is too irregular for a branch.
    fn entry(&mut self, block: usize) -> usize {
        self.end += usize::from(std::mem::replace(&mut self.next_block, block + 1) <= block);
        self.end - 1
    }
}

impl Inverted {
    /// Indexes rows of `(access point, value)`, whose values are above zero.
    pub fn new(rows: &[impl AsRef<[(u32, f64)]>], distance: Distance) -> Self {
        Self::of(rows, |row| row.as_ref().iter().copied(), distance)
    }

    /// The same for `rows` whose `entries` are worked out when they are needed, which saves holding them all.
    pub fn of<'a, Row, Entries: Iterator<Item = (u32, f64)>>(
        rows: &'a [Row],
        entries: impl Fn(&'a Row) -> Entries,
        distance: Distance,
    ) -> Self {
        let mut order: Vec<u32> = (0..rows.len() as u32).collect();
        order.sort_by_cached_key(|&i| {
            let mut strongest = [(0.0, None); 2];
            for (ap, value) in entries(&rows[i as usize]) {
                if value > strongest[0].0 {
                    strongest = [(value, Some(ap)), strongest[0]];
                } else if value > strongest[1].0 {
                    strongest[1] = (value, Some(ap));
                }
            }
            strongest.map(|(_, ap)| ap)
        });
        // The entries are counted first, so that they are allocated once.
        let mut postings: ByAccessPoint<Postings> = ByAccessPoint::default();
        for (slot, &i) in order.iter().enumerate() {
            for (ap, _) in entries(&rows[i as usize]) {
                postings.entry(ap).or_default().entry(slot / LANES);
            }
        }
        let mut count = 0;
        for list in postings.values_mut() {
            let start = count;
            count += list.end;
            *list = Postings { start, end: start, next_block: 0 };
        }
        let mut blocks = vec![0; count];
        let mut values = vec![[0.0; LANES]; count];
        // Lanes without a row are farther than any row can be.
        let mut masses = vec![[f32::INFINITY; LANES]; rows.len().div_ceil(LANES)];
        let mut heaviest = 0.0_f32;
        let mut row = Vec::new();
        for (slot, &i) in order.iter().enumerate() {
            let block = slot / LANES;
            let lane = slot % LANES;
            row.clear();
            row.extend(entries(&rows[i as usize]));
            masses[block][lane] = distance.mass(&row) as f32;
            heaviest = heaviest.max(masses[block][lane]);
            for &(ap, value) in &row {
                let entry = postings.entry(ap).or_default().entry(block);
                blocks[entry] = block as u32;
                values[entry][lane] = value as f32;
            }
        }
        Self { distance, postings, blocks, values, order, masses, heaviest }
    }

    /// Whether any row heard `ap`.
    pub(crate) fn knows(&self, ap: u32) -> bool {
        self.postings.contains_key(&ap)
    }

    /// Calls `visit` with the number and distance of each row that is nearer to `query` than
    /// `limit`, in no particular order.
    pub fn within(&self, query: &[(u32, f64)], limit: f32, mut visit: impl FnMut(usize, f32)) {
        let squared = self.distance == Distance::Euclidean;
        let limit = if squared { limit * limit } else { limit };
        self.with_keys(query, |keys| {
            self.below(keys, limit, |row, key| {
                visit(row, if squared { key.max(0.0).sqrt() } else { key.max(0.0) });
            });
        });
    }

    /// Rows among which the `k` nearest are, whatever `f32` has rounded away.
    pub(crate) fn candidates(&self, query: &[(u32, f64)], k: usize) -> Vec<usize> {
        let scale = match self.distance {
            Distance::Sorensen => 1.0,
            _ => self.heaviest + self.distance.mass(query) as f32,
        };
        let slack = scale * f32::EPSILON * (2 * query.len() + 16) as f32;
        let mut rows = Vec::new();
        self.with_keys(query, |keys| {
            let limit = smallest(keys, k) + slack;
            self.below(keys, limit.next_up(), |row, _| rows.push(row));
        });
        rows
    }

    /// How many access points the rows heard.
    pub(crate) fn access_points(&self) -> usize {
        self.postings.len()
    }

    /// Hands over each row's distance, squared if it is Euclidean.
    fn with_keys(&self, query: &[(u32, f64)], read: impl FnOnce(&[Lanes])) {
        // Taken out rather than borrowed, so that `read` may search again.
        let mut sums = SUMS.take();
        sums.clear();
        sums.resize(self.masses.len(), [0.0; LANES]);
        let mass = self.distance.mass(query) as f32;
        let least = |a: f32, b: f32| if a < b { a } else { b };
        let apart = |row: f32, shared: f32| row + mass - 2.0 * shared;
        match self.distance {
            Distance::Euclidean => self.fill(query, &mut sums, |a, b| a * b, apart),
            Distance::Manhattan => self.fill(query, &mut sums, least, apart),
            Distance::Sorensen => {
                self.fill(query, &mut sums, least, |row, shared| 1.0 - 2.0 * shared / (row + mass))
            }
        }
        if let Some(last) = sums.last_mut() {
            last[(self.order.len() - 1) % LANES + 1..].fill(f32::INFINITY);
        }
        read(&sums);
        SUMS.set(sums);
    }

    fn fill(
        &self,
        query: &[(u32, f64)],
        sums: &mut [Lanes],
        overlap: impl Fn(f32, f32) -> f32,
        key: impl Fn(f32, f32) -> f32,
    ) {
        for (ap, value) in query {
            let Some(&Postings { start, end, .. }) = self.postings.get(ap) else { continue };
            let value = *value as f32;
            for (&block, values) in self.blocks[start..end].iter().zip(&self.values[start..end]) {
                let old = sums[block as usize];
                let values = *values;
                sums[block as usize] =
                    std::array::from_fn(|lane| old[lane] + overlap(values[lane], value));
            }
        }
        for (sum, &mass) in sums.as_flattened_mut().iter_mut().zip(self.masses.as_flattened()) {
            *sum = key(mass, *sum);
        }
    }

    fn below(&self, keys: &[Lanes], limit: f32, mut visit: impl FnMut(usize, f32)) {
        for (keys, rows) in keys.iter().zip(self.order.chunks(LANES)) {
            if any_below(keys, limit) {
                let near = rows.iter().zip(keys).filter(|&(_, &key)| key < limit);
                near.for_each(|(&row, &key)| visit(row as usize, key));
            }
        }
    }
}

/// Without an early exit, this compiles to two vector comparisons.
fn any_below(keys: &Lanes, limit: f32) -> bool {
    keys.iter().fold(false, |any, &key| any | (key < limit))
}

/// The `k`-th smallest key, or infinity if there are fewer.
fn smallest(keys: &[Lanes], k: usize) -> f32 {
    let mut best = Vec::new();
    let mut limit = f32::INFINITY;
    for lanes in keys {
        if any_below(lanes, limit) {
            best.extend(lanes.iter().filter(|&&key| key < limit));
            if best.len() >= 2 * k {
                limit = *best.select_nth_unstable_by(k - 1, f32::total_cmp).1;
                best.truncate(k);
            }
        }
    }
    if best.len() < k { limit } else { *best.select_nth_unstable_by(k - 1, f32::total_cmp).1 }
}
