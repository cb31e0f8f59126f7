//! Chooses a scan's candidates, and describes each of them.

use belief::Evidence;
use survey::{Point, Scan};

use super::RadioMap;
use super::candidates::{CANDIDATES, Candidate, FEATURES, TELLTALES, Vector, nearness};
use super::kriging::Similarities;
use super::profile::{Comparison, DISTANCES, Profile, Query};

/// The places that the index finds, of which the candidates are the best by a better measure.
const SHORTLIST: usize = 2 * CANDIDATES;
/// The network names up to this many of the candidates, in case the map has missed the area.
const NAMED_BY_NETWORK: usize = 8;
/// The map is blurred at these widths, in units. A blurred place has less of its own scans' noise.
const BLURS: [f32; 2] = [0.5, 1.3];
/// The network's belief is read at these widths.
const SUPPORTS: [f32; 2] = [0.6, 2.0];
/// Kriging with little noise singles a place out, and with much it averages.
const NUGGETS: [f32; 2] = [0.02, 0.2];
/// No feature is larger than this, whatever the input.
const LARGEST: f32 = 8.0;

/// A scan's candidates.
pub struct Proposal {
    /// The position of the first.
    pub origin: Point,
    /// The length that they are measured in.
    pub unit: f64,
    /// The one that sounds most like the scan comes first.
    pub candidates: Vec<Candidate>,
    /// Its fingerprint.
    pub closest: Scan,
}

/// A place as one scan sees it.
#[derive(Default)]
struct View {
    mean: Profile,
    /// Its fingerprint that is most like the scan, as a profile and by number, and how far off that is.
    best: Profile,
    fingerprint: usize,
    distance: f32,
}

/// One scan beside the map.
pub(super) struct Comparer<'a> {
    map: &'a RadioMap,
    query: Query<'a>,
    /// For each place, the number of its view. The first view is blank, and stands for none.
    numbers: Vec<u32>,
    views: Vec<View>,
    /// Saves allocating one for each fingerprint.
    spare: Profile,
}

impl<'a> Comparer<'a> {
    pub fn new(map: &'a RadioMap, scan: &Scan) -> Self {
        let query = Query::new(scan, &map.weights);
        let numbers = vec![0; map.places.len()];
        Self { map, query, numbers, views: vec![View::default()], spare: Profile::default() }
    }

    /// `None` if the scan shares no access point with any place. `may_stand` is whether the device may be at one.
    pub fn propose(mut self, network: Option<&Evidence>, may_stand: bool) -> Option<Proposal> {
        let map = self.map;
        let places = self.choose(network);
        let origin = map.places[*places.first()?].position;
        for &(near, _) in places.iter().flat_map(|&place| &map.surroundings[place]) {
            self.look_at(near as usize, false);
        }
        let unit = map.units[map.places[places[0]].cell];
        let in_units =
            |at: Point| [(at.x - origin.x) / unit, (at.y - origin.y) / unit].map(|v| v as f32);
        let positions: Vec<Vector> =
            places.iter().map(|&p| in_units(map.places[p].position)).collect();
        let believed = network.iter().flat_map(|evidence| &evidence.points);
        let believed: Vec<(Vector, f32)> =
            believed.map(|&(at, p)| (in_units(at), p as f32)).collect();

        let best = |&place: &usize| &map.places[place].fingerprints[self.view(place).fingerprint];
        let fingerprints: Vec<_> = places.iter().map(best).collect();
        let similarities = Similarities::new(&self.query, &fingerprints, &map.weights);
        let kriged = NUGGETS.map(|nugget| similarities.weights(nugget));
        let unlike = 1.0 - similarities.mutual.iter().sum::<f32>() / places.len().pow(2) as f32;
        let comparisons: Vec<[Comparison; 4]> = places.iter().map(|&p| self.compare(p)).collect();
        let least: [[f32; DISTANCES]; 4] = std::array::from_fn(|view| {
            let of = |measure| comparisons.iter().map(move |views| views[view].distances[measure]);
            std::array::from_fn(|measure| of(measure).fold(f32::INFINITY, f32::min))
        });

        let doubt = spread(&believed).ln_1p();
        let candidate = |(rank, &place): (usize, &usize)| {
            let mut candidate = Candidate {
                position: positions[rank],
                cell: map.places[place].cell,
                features: [0.0; FEATURES],
                leads: Default::default(),
                likeness: [0.0; CANDIDATES],
            };
            let mutual = &similarities.mutual[rank * places.len()..][..places.len()];
            for (likeness, similarity) in candidate.likeness.iter_mut().zip(mutual) {
                *likeness = nearness([1.0 - similarity, 0.0], 0.6 * unlike.max(1e-3));
            }
            let others = mutual.iter().enumerate().filter(|&(other, _)| other != rank);
            let likest = others.map(|(_, &similarity)| similarity).fold(0.0, f32::max);
            let pulls = positions.iter().map(|&other| candidate.pull(other));
            let by_kriging = sum(pulls.zip(kriged[0].iter().copied()));
            let by_network = sum(believed.iter().map(|&(at, share)| (candidate.pull(at), share)));
            let support = |width| {
                let near =
                    |&(at, share): &(Vector, f32)| share * nearness(candidate.offset_to(at), width);
                believed.iter().map(near).sum::<f32>()
            };

            let mut features = Vec::with_capacity(FEATURES);
            features.extend([0, 1, 2, 3, 6, 8].map(|measure| least[0][measure] + 1.5));
            features.extend(self.setting(place));
            features.extend([
                (1.01 - likest).ln() + 1.5,
                (unlike + 0.01).ln() + 1.0,
                (self.query.aps.len() as f32).ln() / 2.0 - 1.5,
            ]);
            debug_assert_eq!(features.len(), TELLTALES);
            features.extend(fit(&comparisons[rank], &least));
            // Only a scan that was taken at a place fits that better than the blurred map.
            for (view, measure) in (1..4).flat_map(|view| [1, 3, 7, 8].map(|m| (view, m))) {
                features.push(4.0 * (least[view][measure] - least[0][measure]));
            }
            features.extend([
                (rank as f32).ln_1p() / 2.0,
                4.0 * kriged[0][rank],
                8.0 * kriged[1][rank],
                length(by_kriging).ln_1p(),
                f32::from(may_stand),
            ]);
            // Without a network, all of these stay 0.
            features.extend(network.into_iter().flat_map(|evidence| {
                let [near, area] = SUPPORTS.map(|width| (support(width) + 1e-3).ln() / 2.0 + 1.0);
                let cell = (evidence.cells[candidate.cell] as f32 + 1e-3).ln() / 3.0;
                [1.0, near, area, cell, length(by_network).ln_1p(), doubt]
            }));
            for (stored, feature) in candidate.features.iter_mut().zip(features) {
                *stored = if feature.is_nan() { 0.0 } else { feature.clamp(-LARGEST, LARGEST) };
            }
            Candidate { leads: [by_kriging, by_network], ..candidate }
        };
        let candidates = places.iter().enumerate().map(candidate).collect();
        Some(Proposal { origin, unit, candidates, closest: fingerprints[0].scan() })
    }

    /// The places that sound most like the scan, the likest first, and those that the network believes in most.
    fn choose(&mut self, network: Option<&Evidence>) -> Vec<usize> {
        let map = self.map;
        let mut places = map.likest(&self.query, SHORTLIST);
        let mut rank = |places: &mut [usize]| {
            places.sort_by_cached_key(|&place| {
                (self.look_at(place, true).distance.max(0.0).to_bits(), place)
            });
        };
        rank(&mut places);
        if let Some(evidence) = network.filter(|_| !places.is_empty()) {
            let (members, nearby) = &map.cells[belief::likeliest(&evidence.cells).unwrap_or(0)];
            let mut points = evidence.points.clone();
            points.sort_by(|a, b| b.1.total_cmp(&a.1));
            let nearest = |&(at, _): &(Point, f64)| Some(members[nearby.nearest(at, 1).first()?.0]);
            let named: Vec<usize> =
                points.iter().take(NAMED_BY_NETWORK).filter_map(nearest).collect();
            places.splice(..0, named);
            let mut seen = std::collections::HashSet::new();
            places.retain(|&place| seen.insert(place));
        }
        places.truncate(CANDIDATES);
        rank(&mut places);
        places
    }

    fn view(&self, place: usize) -> &View {
        &self.views[self.numbers[place] as usize]
    }

    /// Makes the view of a `place`, if there is none. Only one that may be a candidate `needs_best`.
    fn look_at(&mut self, place: usize, needs_best: bool) -> &View {
        if self.numbers[place] == 0 {
            let fingerprints = &self.map.places[place].fingerprints;
            let mut view = View::default();
            for (number, fingerprint) in fingerprints.iter().enumerate() {
                self.query.fill(&mut self.spare, fingerprint);
                view.mean.add(&self.spare, 1.0 / fingerprints.len() as f32);
                let distance = needs_best.then(|| self.query.rough_distance(&self.spare));
                if let Some(distance) =
                    distance.filter(|&distance| number == 0 || distance < view.distance)
                {
                    std::mem::swap(&mut view.best, &mut self.spare);
                    view.fingerprint = number;
                    view.distance = distance;
                }
            }
            self.numbers[place] = self.views.len() as u32;
            self.views.push(view);
        }
        self.view(place)
    }

    /// The scan beside a place's mean, its best fingerprint, and its surroundings at both widths.
    fn compare(&self, place: usize) -> [Comparison; 4] {
        let View { mean, best, .. } = self.view(place);
        let [narrow, wide] = BLURS.map(|width| {
            Profile::mix(self.map.surroundings[place].iter().map(|&(near, distance)| {
                (&self.view(near as usize).mean, nearness([distance, 0.0], 2.0 * width).powi(2))
            }))
        });
        [mean, best, &narrow, &wide].map(|profile| self.query.compare(profile))
    }

    /// How well a place was surveyed: its scans, how far its nearest and its farthest neighbour are, how far it lies
    /// from their middle, and its cell's share of the places.
    fn setting(&self, place: usize) -> [f32; 5] {
        let RadioMap { places, surroundings, cells, units, .. } = self.map;
        let here = &places[place];
        let around = &surroundings[place];
        let distance = |rank: usize| around[rank.min(around.len() - 1)].1.ln_1p();
        let middle = Point::mean(around.iter().map(|near| (places[near.0 as usize].position, 1.0)));
        let outside = middle.map_or(0.0, |at| at.distance(here.position) / units[here.cell]);
        let share = (cells[here.cell].0.len() * cells.len()) as f32 / places.len() as f32;
        [
            (here.scans.min(32) as f32).ln() / 2.0,
            distance(1),
            distance(around.len()),
            outside.ln_1p() as f32,
            share.ln(),
        ]
    }
}

/// How a candidate's `views` fit the scan: each distance less the `least` that any candidate has, and the balance.
fn fit(views: &[Comparison; 4], least: &[[f32; DISTANCES]; 4]) -> impl Iterator<Item = f32> {
    let pairs = views.iter().flat_map(|view| view.distances).zip(least.as_flattened());
    // The first few per cent matter most.
    let excesses = pairs.map(|(distance, least)| 2.0 * (distance - least + 0.02).sqrt() - 1.0);
    excesses.chain(views[0].balance.into_iter().chain(views[3].balance).map(|value| 2.0 * value))
}

fn sum(weighted: impl Iterator<Item = (Vector, f32)>) -> Vector {
    weighted
        .fold([0.0; 2], |[east, north], ([x, y], weight)| [east + weight * x, north + weight * y])
}

fn length([x, y]: Vector) -> f32 {
    (x * x + y * y).sqrt()
}

/// The mean distance of weighted `points` from their mean.
fn spread(points: &[(Vector, f32)]) -> f32 {
    let [east, north] = sum(points.iter().copied());
    points.iter().map(|&([x, y], weight)| weight * length([x - east, y - north])).sum()
}
