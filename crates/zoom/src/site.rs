use std::collections::{HashMap, HashSet};

use survey::{Level, Nearby, Point, Reading, Scan, Survey, quantile};

use crate::{Error, Settings};

/// A place's neighbourhood is this many places of its floor.
const NEIGHBOURS: usize = 8;
/// In dB above the noise floor. Receivers saturate near the first; the second enters the network as 1.
const LOUDEST: f32 = 80.0;
const TYPICAL: f32 = 35.0;

/// A surveyed place, with what the network and the map need to know of its surroundings.
pub(crate) struct Spot {
    pub position: Point,
    /// Its floor's index in [`Site::levels`].
    pub level: usize,
    /// Its distinct scans, none of them empty.
    pub scans: Vec<Scan>,
    /// The places of its floor within twice its reach, nearest first, itself among them.
    pub partners: Vec<usize>,
    /// How far its neighbourhood reaches. Every length in the method is a multiple of this, so the
    /// survey's units and density need no setting.
    pub reach: f64,
}

/// A survey, by place.
pub(crate) struct Site {
    pub spots: Vec<Spot>,
    pub levels: Vec<Level>,
    /// The median reach.
    pub reach: f64,
    /// How much each access point counts, from 0 to 1. One that was heard at few places is often a
    /// hotspot or was hardly switched on, and would pull every later scan that hears it to them.
    pub trust: Vec<f32>,
}

impl Site {
    pub fn new(settings: &Settings, survey: &Survey) -> Result<Self, Error> {
        let levels = survey.levels();
        let numbers: HashMap<&Level, usize> = levels.iter().zip(0..).collect();
        let mut spots = Vec::new();
        let mut by_level = vec![Vec::new(); levels.len()];
        for place in survey.places() {
            // A scanner that is polled faster than it scans repeats itself.
            let mut seen = HashSet::new();
            let scans = place.records.iter().map(|&record| &survey.records[record].scan);
            let scans: Vec<Scan> =
                scans.filter(|scan| !scan.is_empty() && seen.insert(scan.key())).cloned().collect();
            if !scans.is_empty() {
                let level = numbers[&place.level];
                by_level[level].push(spots.len());
                spots.push(Spot {
                    position: place.position,
                    level,
                    scans,
                    partners: Vec::new(),
                    reach: 0.0,
                });
            }
        }
        for members in &by_level {
            let nearby = Nearby::new(members.iter().map(|&spot| spots[spot].position));
            // On a floor of few places, the eighth nearest is at the other end.
            let rank = (members.len() / 6).clamp(1, NEIGHBOURS);
            for &spot in members {
                let nearest = nearby.nearest(spots[spot].position, 3 * rank + 1);
                let reach = nearest[rank.min(nearest.len() - 1)].1;
                let close = nearest.into_iter().filter(|&(_, distance)| distance <= 2.0 * reach);
                (spots[spot].reach, spots[spot].partners) =
                    (reach, close.map(|(i, _)| members[i]).collect());
            }
        }
        let bounds =
            survey::Bounds::of(spots.iter().map(|spot| spot.position)).ok_or(Error::Empty)?;
        let reaches = spots.iter().map(|spot| spot.reach).filter(|&reach| reach > 0.0);
        let extent = bounds.window(0.0).radius;
        let reach = quantile(reaches, 0.5).unwrap_or(if extent > 0.0 { extent / 8.0 } else { 1.0 });
        for spot in &mut spots {
            spot.reach = spot.reach.clamp(reach / 4.0, reach * 3.0);
        }
        // On a small survey every access point is heard at few places.
        let enough = (settings.trusted_at as f32).min(spots.len() as f32 / 20.0).max(1.0);
        let trust = survey
            .places_hearing()
            .into_iter()
            .map(|places| (places as f32 / enough).min(1.0).powi(2))
            .collect();
        Ok(Self { spots, levels, reach, trust })
    }

    /// What the network and the map compare: each reading's strength, squared so that strong ones
    /// count most, times the trust in its access point. Unknown access points are left out.
    pub fn values(&self, readings: &[Reading]) -> impl Iterator<Item = (u32, f32)> {
        let value = |reading: &Reading| {
            let strength = reading.strength().clamp(0.0, LOUDEST) / TYPICAL;
            Some((reading.ap, strength * strength * self.trust.get(reading.ap as usize)?))
        };
        readings.iter().filter_map(value).filter(|entry| entry.1 > 0.0)
    }
}
