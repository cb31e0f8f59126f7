#![doc = include_str!("../README.md")]

mod carried;
mod comparison;
mod drift;
mod evidence;
mod files;
mod finding;
mod guesses;
mod heal;
mod holdout;
mod hotspots;
mod matching;
mod mislabelled;
mod newer;
mod outliers;
mod repeats;
mod rotating;
mod shifted;

use std::borrow::Cow;

pub use comparison::Progress;
pub use drift::{Drift, FEWEST_SCANS, Loss, Verdict, drift};
pub use finding::{Finding, spelled};
pub use guesses::with_guesses;
pub use heal::{Healed, heal};
use holdout::Holdouts;
pub use newer::up_to_date;
pub use survey;
use survey::Survey;

/// All that is wrong with `survey`, whose positions are finite.
pub fn audit(survey: &Survey) -> Vec<Finding> {
    // Each step would be misled by what the steps before it find.
    let mut findings = Vec::from_iter(rotating::find(survey));
    let lift = survey.lift();
    if !survey.has_positions() {
        findings.extend(mislabelled::find(&repair(survey, &findings), lift));
        let scans = survey.records.iter().filter(|record| !record.is_usable()).count();
        findings.extend((scans > 0).then_some(Finding::Unusable { scans }));
        return findings;
    }
    findings.extend(repeats::find(survey));
    findings.extend(hotspots::find(&repair(survey, &findings), lift));
    let repaired = repair(survey, &findings);
    let holdouts = Holdouts::new(&repaired, lift);
    match files::find(&holdouts).or_else(|| mislabelled::find(survey, lift)) {
        Some(misaligned) => findings.push(misaligned),
        None => findings
            .extend([shifted::find(&repaired, &holdouts), outliers::find(&holdouts)].concat()),
    }
    findings
}

/// The survey without the scans and readings that its `findings` leave out.
pub fn repair<'a>(survey: &'a Survey, findings: &[Finding]) -> Cow<'a, Survey> {
    if findings.is_empty() {
        return Cow::Borrowed(survey);
    }
    let mut keeps_scan = vec![true; survey.records.len()];
    let mut keeps_ap = vec![true; survey.access_points.len()];
    let mut outliers = std::collections::HashSet::new();
    let mut shifted = std::collections::HashMap::<_, Vec<_>>::new();
    for finding in findings {
        match finding {
            Finding::Repeats { records, .. } => records.iter().for_each(|&i| keeps_scan[i] = false),
            Finding::Rotating { aps } => aps.iter().for_each(|&ap| keeps_ap[ap as usize] = false),
            Finding::Hotspot { ap, .. } => keeps_ap[*ap as usize] = false,
            Finding::Outlier { position, level, .. } => {
                outliers.extend([(position.key(), level, None)])
            }
            Finding::Shifted { left_out, .. } => {
                for (position, tags) in left_out.iter().flatten() {
                    shifted.entry(position.key()).or_default().push(tags);
                }
            }
            Finding::Misaligned { .. }
            | Finding::FarOff { .. }
            | Finding::Mislabelled { .. }
            | Finding::Unusable { .. } => {}
        }
    }
    let mut repaired = survey.filter(|i, record| {
        let is_shifted =
            shifted.get(&record.position.key()).is_some_and(|all| all.contains(&&record.scan.tags));
        keeps_scan[i] && !is_shifted && record.is_usable() && !outliers.contains(&record.place())
    });
    for record in &mut repaired.records {
        record.scan = record.scan.renumber(|ap| keeps_ap[ap as usize].then_some(ap));
    }
    Cow::Owned(repaired)
}
