//! How the network's belief and the radio map become one.
//!
//! The network knows the site as a whole, but smooths over the detail of single scans. The map has that
//! detail, and its errors are small ones, so it first checks the network. Between places it then
//! shifts the network's belief by kriging. A scan that matches one place far better than any other was
//! probably taken right there, and that place then takes most of the belief.

use belief::{Estimate, Evidence, Layout};
use serde::{Deserialize, Serialize};
use survey::{Point, mean};

use super::kriging;
use super::map::{Dense, Match, Row};

/// Points with less than this share of the best one's weight are left out of a belief.
const NEGLIGIBLE: f64 = 0.005;

/// The constants of the fusion. A model stores them, so that changing one here changes no stored model.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Fusion {
    /// How much of the map's correction is taken.
    map_share: f64,
    /// Whether a scan that matches one place far better than any other is put at that place.
    snap: bool,
    /// The survey's median reach, and the usual gap between its places.
    reach: f64,
    gap: f64,
    /// In checking the network: the power of its distance with which a place's weight falls, the
    /// reaches within which a place confirms a point, and the confirmation at which the map takes over
    /// half of the belief.
    check_power: f64,
    check_reaches: f64,
    doubt: f64,
    /// Places that kriging weighs, and what [`kriging::weights`] takes.
    kriged: usize,
    nugget: f64,
    absent: f64,
    /// In choosing those places, the distance that a factor of e in the network's support is worth.
    support: f64,
    /// A place pulls as if it were at most this many spreads away, so a sure network is moved little.
    pull: f64,
    /// A place's vote for its floor falls with this power of its distance, and the map has this share
    /// of the say on the floor.
    vote_power: f64,
    vote_share: f64,
    /// Among places at which the device may stand, the powers of the distance and of the support.
    standing_powers: [f64; 2],
    /// The log-odds that it stands at one: a constant, and the weights of [`Self::standing`]'s signs.
    standing: [f64; 7],
}

impl Fusion {
    /// For a survey with this median `reach` and usual `gap` between places.
    pub fn new(reach: f64, gap: f64, map_share: f64, snap: bool) -> Self {
        Self {
            map_share,
            snap,
            reach,
            gap,
            check_power: 8.0,
            check_reaches: 2.0,
            doubt: 0.005,
            kriged: 24,
            nugget: 0.02,
            absent: 0.7,
            support: 0.04,
            pull: 3.0,
            vote_power: 12.0,
            vote_share: 0.5,
            standing_powers: [40.0, 0.3],
            standing: [-6.6, 8.2, 13.8, 6.1, -1.5, 2.8, 2.9],
        }
    }

    pub(super) fn is_sound(&self) -> bool {
        let positive = [self.check_reaches, self.doubt, self.nugget, self.absent];
        let others = [self.check_power, self.support, self.pull, self.vote_power];
        [self.reach, self.gap].iter().all(|&length| length > 0.0 && length < 1e14)
            && (1..=256).contains(&self.kriged)
            && [self.map_share, self.vote_share].iter().all(|share| (0.0..=1.0).contains(share))
            && positive.iter().all(|value| (1e-6..=100.0).contains(value))
            && others.iter().chain(&self.standing_powers).all(|value| (0.0..=100.0).contains(value))
            && self.standing.iter().all(|weight| weight.abs() <= 1000.0)
    }

    pub(super) fn estimate(&self) -> Estimate {
        Estimate::Median { rounding: self.reach }
    }

    /// Adds what the map's `matches` for `query` say to the network's `evidence`.
    pub(super) fn fuse(
        &self,
        layout: &Layout,
        evidence: &mut Evidence,
        query: &Row,
        matches: &[Match],
    ) {
        if self.map_share == 0.0 || matches.is_empty() {
            return;
        }
        evidence.cells.iter_mut().for_each(|level| *level *= 1.0 - self.vote_share);
        // The map's votes owe nothing to the network, so they can outvote it.
        for (found, vote) in matches.iter().zip(shares(matches, self.vote_power)) {
            evidence.cells[found.place.level] += self.vote_share * vote;
        }
        self.check(&mut evidence.points, matches);
        // Where floors have origins of their own, what lies on another says nothing about this one.
        let possible = layout.possible_cells(evidence);
        let level = (0..possible.len())
            .fold(0, |best, l| if possible[l] > possible[best] { l } else { best });
        let is_here = |point: Point| layout.admits(point).nth(level) == Some(true);
        let (mut here, elsewhere): (Vec<_>, Vec<_>) =
            evidence.points.iter().partition(|point| is_here(point.0));
        let near: Vec<(f64, Match)> = matches
            .iter()
            .filter(|m| is_here(m.place.position))
            .map(|&m| (support(&here, m.place.position, self.reach), m))
            .collect();
        let Some(middle) = self.estimate().of(&here).filter(|_| !near.is_empty()) else { return };

        let kriged = self.krige(query, &near);
        let total: f64 = here.iter().map(|point| point.1).sum();
        let spread =
            here.iter().map(|&(point, weight)| weight * point.distance(middle)).sum::<f64>()
                / total;
        let mut east = 0.0;
        let mut north = 0.0;
        for &(at, weight) in &kriged {
            let pull =
                self.map_share * weight * (self.pull * spread / at.distance(middle)).min(1.0);
            (east, north) = (east + pull * (at.x - middle.x), north + pull * (at.y - middle.y));
        }
        let between = Point::new(middle.x + east, middle.y + north);
        let standing = if self.snap { self.standing(&near, &kriged, between) } else { 0.0 };
        for (point, weight) in &mut here {
            (*point, *weight) =
                (Point::new(point.x + east, point.y + north), *weight * (1.0 - standing));
        }
        here.extend(self.stands(&near).map(|(point, share)| (point, share * standing * total)));
        evidence.points = [here, elsewhere].concat();
    }

    /// Favours the network's `points` near which places sound like the scan. Where none do, the network is
    /// sure and wrong, and the map's best places take over.
    fn check(&self, points: &mut Vec<(Point, f64)>, matches: &[Match]) {
        let places = |matches: &[Match]| -> Vec<(Point, f64)> {
            matches
                .iter()
                .map(|m| m.place.position)
                .zip(shares(matches, self.check_power))
                .collect()
        };
        let all = places(matches);
        let mut confirmed = 0.0;
        let mut total = 0.0;
        for (point, weight) in points.iter_mut() {
            let confirmation = support(&all, *point, self.check_reaches * self.reach);
            confirmed += *weight * confirmation;
            *weight *= confirmation.sqrt();
            total += *weight;
        }
        let doubt = self.doubt / (self.doubt + confirmed);
        points.iter_mut().for_each(|point| point.1 *= (1.0 - doubt) / total);
        let best = places(&matches[..matches.len().min(self.kriged / 2 + 1)]);
        points.extend(best.into_iter().map(|(point, share)| (point, doubt * share)));
        let most = points.iter().map(|point| point.1).fold(0.0, f64::max);
        points.retain(|point| point.1 >= NEGLIGIBLE * most);
    }

    /// The places that best fit both the scan and the network, with their weights by kriging.
    fn krige(&self, query: &Row, near: &[(f64, Match)]) -> Vec<(Point, f64)> {
        let mut ranked: Vec<_> =
            near.iter().map(|(support, m)| (m.distance - self.support * support.ln(), m)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked.truncate(self.kriged);
        let rows: Vec<&Row> = ranked.iter().map(|(_, m)| m.row).collect();
        ranked
            .iter()
            .map(|(_, m)| m.place.position)
            .zip(kriging::weights(&rows, query, self.nugget, self.absent))
            .collect()
    }

    /// The probability that the device stands at a surveyed place, by logistic regression on the signs that
    /// it stands at the best match.
    fn standing(&self, near: &[(f64, Match)], kriged: &[(Point, f64)], between: Point) -> f64 {
        let [(support, best), (_, second), ..] = *near else { return 0.0 };
        let at = best.place.position;
        let row = Dense::of(best.row);
        let weight: f64 = kriged.iter().filter(|place| place.0 == at).map(|place| place.1).sum();
        let separation =
            mean(near[1..].iter().take(2).map(|(_, other)| row.distance(other.row))).unwrap_or(1.0);
        let signs = [
            1.0,
            // It takes most of the kriging's weight.
            weight / kriged.iter().map(|place| place.1.max(0.0)).sum::<f64>().max(1e-9),
            // It matches better than the next, which says more when a changed building matches neither well.
            (second.distance / best.distance).ln(),
            (best.distance / (separation + 1e-3)).ln(),
            // It lies close to the answer between places, is known from several scans, and suits the network.
            (0.3 + between.distance(at) / self.gap).ln(),
            f64::from(best.place.scans.clamp(1, 8)).ln(),
            support.ln(),
        ];
        let odds: f64 = signs.iter().zip(self.standing).map(|(sign, weight)| sign * weight).sum();
        // Never quite certain, so that the network's belief stays in sight.
        (1.0 / (1.0 + (-odds).exp())).min(0.99)
    }

    /// If it does, the probability of each.
    fn stands(&self, near: &[(f64, Match)]) -> impl Iterator<Item = (Point, f64)> {
        let [by_distance, by_support] = self.standing_powers;
        let score = |(support, m): &(f64, Match)| {
            (m.place.position, by_support * support.ln() - by_distance * m.distance.ln())
        };
        let mut places: Vec<(Point, f64)> =
            near.iter().take(self.kriged / 2 + 1).map(score).collect();
        let best = places.iter().map(|place| place.1).fold(f64::NEG_INFINITY, f64::max);
        places.iter_mut().for_each(|place| place.1 = (place.1 - best).exp());
        places.retain(|place| place.1 >= NEGLIGIBLE);
        let total: f64 = places.iter().map(|place| place.1).sum();
        places.into_iter().map(move |(point, weight)| (point, weight / total))
    }
}

/// Weights that fall with this `power` of each match's distance, and add up to 1.
fn shares(matches: &[Match], power: f64) -> impl Iterator<Item = f64> {
    let weights: Vec<f64> =
        matches.iter().map(|m| (matches[0].distance / m.distance).powf(power)).collect();
    let total: f64 = weights.iter().sum();
    weights.into_iter().map(move |weight| weight / total)
}

/// How much of the weight of `points` lies within about `length` of `at`. The tails are heavy, so that
/// one wrong opinion rules nothing out.
fn support(points: &[(Point, f64)], at: Point, length: f64) -> f64 {
    let near = |point: Point| {
        (1.0 + ((point.x - at.x).powi(2) + (point.y - at.y).powi(2)) / (length * length)).powi(-2)
    };
    points.iter().map(|&(point, weight)| weight * near(point)).sum::<f64>().max(f64::MIN_POSITIVE)
}
