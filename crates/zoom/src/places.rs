use std::collections::{HashMap, HashSet};

use belief::Layout;
use survey::{Level, Nearby, Point, Scan, Survey, quantile};

use crate::Error;

/// A place's neighbourhood is this many places of its floor.
const NEIGHBOURS: usize = 8;
/// Scans are blended across this many reaches, with at most this many neighbourhoods of places. On a
/// walked survey the nearest places are all of one walk and share its errors; these reach other walks.
const PARTNER_REACHES: f64 = 4.0;
const PARTNER_NEIGHBOURHOODS: usize = 12;

/// A surveyed place, with what training needs to know of its surroundings.
pub(crate) struct ReferencePoint<'a> {
    pub position: Point,
    /// Its floor's index in the layout.
    pub level: usize,
    /// Its distinct scans, none of them empty.
    pub scans: Vec<&'a Scan>,
    /// The places that its scans are blended with, nearest first, itself among them.
    pub partners: Vec<usize>,
    /// How far its neighbourhood reaches. Every length in the method is a multiple of this, so the
    /// survey's units and density need no setting.
    pub reach: f64,
}

/// A survey, by place.
pub(crate) struct Places<'a> {
    pub all: Vec<ReferencePoint<'a>>,
    pub layout: Layout,
    /// The median reach.
    pub reach: f64,
}

impl<'a> Places<'a> {
    pub fn new(survey: &'a Survey) -> Result<Self, Error> {
        let levels = survey.levels();
        let numbers: HashMap<&Level, usize> = levels.iter().zip(0..).collect();
        let mut all = Vec::new();
        let mut by_level = vec![Vec::new(); levels.len()];
        for place in survey.places() {
            // A scanner that is polled faster than it scans repeats itself.
            let mut seen = HashSet::new();
            let scans = place.records.iter().map(|&record| &survey.records[record].scan);
            let scans: Vec<&Scan> =
                scans.filter(|scan| !scan.is_empty() && seen.insert(scan.key())).collect();
            if !scans.is_empty() {
                let position = place.position;
                let level = numbers[&place.level];
                by_level[level].push(all.len());
                all.push(ReferencePoint {
                    position,
                    level,
                    scans,
                    partners: Vec::new(),
                    reach: 0.0,
                });
            }
        }
        by_level.iter().for_each(|members| link(&mut all, members));

        let bounds =
            survey::Bounds::of(all.iter().map(|place| place.position)).ok_or(Error::Empty)?;
        let reaches = all.iter().map(|place| place.reach).filter(|&reach| reach > 0.0);
        let extent = bounds.window(0.0).radius;
        let reach = quantile(reaches, 0.5).unwrap_or(if extent > 0.0 { extent / 8.0 } else { 1.0 });
        for place in &mut all {
            place.reach = place.reach.clamp(reach / 4.0, reach * 3.0);
        }
        Ok(Self { all, layout: Layout::of(survey).ok_or(Error::Empty)?, reach })
    }
}

/// Finds the reach and the partners of each of one floor's places.
fn link(all: &mut [ReferencePoint], members: &[usize]) {
    let nearby = Nearby::new(members.iter().map(|&place| all[place].position));
    // On a floor of few places, the eighth nearest is at the other end.
    let rank = (members.len() / 6).clamp(1, NEIGHBOURS);
    for &place in members {
        let nearest = nearby.nearest(all[place].position, PARTNER_NEIGHBOURHOODS * rank + 1);
        let reach = nearest[rank.min(nearest.len() - 1)].1;
        let close =
            nearest.into_iter().filter(|&(_, distance)| distance <= PARTNER_REACHES * reach);
        (all[place].reach, all[place].partners) = (reach, close.map(|(i, _)| members[i]).collect());
    }
}
