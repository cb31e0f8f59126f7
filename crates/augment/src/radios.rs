//! Which access points are one radio. A radio that serves several networks has an address for each.
//! They fade together and are switched off together, whatever they are called.

use crate::places::Places;

/// Scans in which an access point is compared with the others, at most and at least.
const SAMPLE: usize = 24;
const FEWEST: usize = 5;
/// Addresses of one radio are heard together this often, and differ by at most so many dB.
const TOGETHER: f32 = 0.5;
const DIFFERENCE: f32 = 3.0;

/// For each of so many access points, the most often heard one of its radio.
pub(crate) fn find(places: &Places, access_points: usize) -> Vec<u32> {
    let mut heard = vec![Vec::new(); access_points];
    for scan in places.all.iter().filter_map(|place| places.scans(place).next()) {
        for reading in scan.readings() {
            heard[reading.ap as usize].push((scan, reading.dbm));
        }
    }
    let mut order: Vec<usize> = (0..access_points).collect();
    order.sort_by_key(|&ap| std::cmp::Reverse(heard[ap].len()));

    let mut radios: Vec<Option<u32>> = vec![None; access_points];
    // For each other access point: how often it was heard too, and the sum of squared differences.
    let mut sums = vec![(0.0, 0.0); access_points];
    for first in order {
        if *radios[first].get_or_insert(first as u32) != first as u32 || heard[first].len() < FEWEST
        {
            continue;
        }
        let sample = heard[first].iter().step_by(heard[first].len().div_ceil(SAMPLE));
        let others = || {
            sample.clone().flat_map(|&(scan, dbm)| {
                scan.readings().iter().map(move |r| (r.ap as usize, r.dbm - dbm))
            })
        };
        for (ap, difference) in others() {
            sums[ap] = (sums[ap].0 + 1.0, sums[ap].1 + difference * difference);
        }
        for (ap, _) in others() {
            let (count, squares) = std::mem::take(&mut sums[ap]);
            if count >= TOGETHER * sample.len() as f32 && squares <= count * DIFFERENCE * DIFFERENCE
            {
                radios[ap].get_or_insert(first as u32);
            }
        }
    }
    radios.into_iter().flatten().collect()
}
