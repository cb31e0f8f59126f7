use std::sync::Arc;

use belief::{Estimate, Evidence};
use store::Archive;
use survey::{Point, Scan};

use super::matcher::{Matcher, ROUNDING, Verdict};
use super::{Proposal, Proposer};
use crate::Found;

/// The trained method.
pub struct Zoom {
    /// What it knows of its site.
    pub proposer: Proposer,
    /// What it knows of all sites.
    pub matcher: Arc<Matcher>,
    /// The share of the belief that is the matcher's. The rest is the networks' own.
    pub map_share: f64,
    /// Whether devices may stand at surveyed places.
    pub may_stand: bool,
}

impl Zoom {
    /// What it makes of a `scan`, or `None` if that heard no known access point.
    pub fn find(&self, scan: &Scan) -> Option<Found> {
        let network = self.proposer.search(scan);
        let Proposal { origin, unit, candidates, closest } =
            self.proposer.propose(scan, network.as_ref(), self.may_stand)?;
        let Verdict { points, votes, deviation } = self.matcher.judge(&candidates);

        let share = if network.is_some() { self.map_share } else { 1.0 };
        let mut evidence = Evidence {
            points: Vec::new(),
            cells: vec![0.0; self.proposer.map.cells.len()],
            estimate: Estimate::Median { rounding: ROUNDING * unit },
        };
        for (candidate, vote) in candidates.iter().zip(votes) {
            evidence.cells[candidate.cell] += share * f64::from(vote);
        }
        for ([x, y], weight) in points {
            let at = Point::new(origin.x + unit * f64::from(x), origin.y + unit * f64::from(y));
            evidence.points.push((at, share * f64::from(weight)));
        }
        if let Some(Evidence { points, cells, .. }) = network.filter(|_| share < 1.0) {
            evidence.points.extend(points.into_iter().map(|(at, p)| (at, (1.0 - share) * p)));
            evidence.cells.iter_mut().zip(cells).for_each(|(sum, p)| *sum += (1.0 - share) * p);
        }
        Some(Found { evidence, closest, deviation: unit * f64::from(deviation), path: None })
    }

    /// Stores all that decides an answer, the matcher too: later weights must change no stored model.
    pub fn save(&self, archive: &mut Archive) {
        archive.put_json("zoom", &(self.map_share, self.may_stand));
        self.proposer.save(archive);
        self.matcher.save(archive);
    }

    /// Takes that out of the `archive`, for a site of so many `cells`.
    pub fn load(cells: usize, archive: &mut Archive) -> Result<Self, store::Error> {
        let (map_share, may_stand) = archive.get_json("zoom")?;
        store::Error::unless((0.0..=1.0).contains(&map_share), "zoom")?;
        let proposer = Proposer::load(cells, archive)?;
        Ok(Self { proposer, matcher: Matcher::load(archive)?.into(), map_share, may_stand })
    }
}
