//! Methods on real sites: whether they beat the first series, and whether what they say of their own
//! errors is true.

use super::grid::{Grid, Quantity};
use super::suite;
use crate::Error;
use crate::findings::Findings;
use crate::kind::Kind;
use crate::runs::Runs;
use crate::sites::{HEALED, RESURVEYED, is_headline};
use crate::statistics::Sample;
use crate::table::{Table, row};

pub(super) const KIND: Kind = Kind::of_methods("sites", findings);

fn findings(runs: &Runs) -> Result<Findings, Error> {
    let grid = Grid::new(runs)?;
    let mut findings = suite::findings(runs)?;
    let (baseline, error): (_, Quantity) = (&grid.methods[0], &|m| m.score.mean());
    let columns: [(&str, Quantity); 4] = [
        ("Held-out ÷ true error", &|m| {
            Some(m.calibrated.as_ref()?.held_out_mean / m.score.mean()?)
        }),
        ("Coverage", &|m| m.summary()?.coverage),
        ("Radius ÷ error", &|m| m.radius_over_error()),
        ("Unfamiliar", &|m| m.summary().map(|s| s.unfamiliar as f64 / s.scans as f64)),
    ];
    findings.metrics.clear();
    for method in grid.methods[1..].iter().rev() {
        let mut table = Table::new(
            [row!["Site", baseline, method, "Ratio"], columns.map(|c| c.0.into()).into()].concat(),
        );
        for site in &grid.sets {
            let errors = [baseline, method].map(|method| grid.sample(site, method, error).show(2));
            let figures = columns
                .map(|(_, quantity)| format!("{:.2}", grid.sample(site, method, quantity).mean()));
            let ratio = grid.ratio(site, method, error);
            table.push(
                [row![site], errors.into(), row![format!("{ratio:.2}")], figures.into()].concat(),
            );
            findings.metrics.push((format!("{method} ÷ {baseline} on {site}"), ratio));
        }
        let tests = || grid.sets.iter().filter(|site| is_headline(site));
        let overall = tests()
            .map(|site| grid.ratio(site, method, error))
            .collect::<Sample>()
            .geometric_mean();
        let coverage = tests()
            .map(|site| grid.sample(site, method, columns[1].1).mean())
            .collect::<Sample>()
            .mean();
        findings.metrics.extend([
            (format!("{method} ÷ {baseline}"), overall),
            (format!("{method} coverage"), coverage),
        ]);
        let about = format!(
            "Over the `test` files, the second method's mean error is **{overall:.3}** of the first's (geometric mean), and its \
            90% radius holds {coverage:.3} of the scans. The held-out error is the one that `train` prints."
        );
        let tracking = tracking(&grid, method, &mut findings.metrics);
        findings.sections.splice(
            0..0,
            [(about, table)].into_iter().chain(tracking).chain(healing(&grid, method)),
        );
    }
    Ok(findings)
}

/// The `method` along the walks of those sites that have any.
fn tracking(
    grid: &Grid,
    method: &str,
    metrics: &mut Vec<(String, f64)>,
) -> Option<(String, Table)> {
    let baseline = &grid.methods[0];
    let rival = format!("Kalman over {baseline}");
    let mut table = Table::new(row![
        "Site",
        rival,
        "Its smoother",
        method,
        "`--track`",
        "`--smooth`",
        "Ratios to single scans",
        "Coverages"
    ]);
    let mut ratios = [Vec::new(), Vec::new()];
    for site in
        grid.sets.iter().filter(|site| grid.seeds(site, method).iter().any(|m| m.along().is_some()))
    {
        let single = grid.sample(site, method, &|m| m.score.mean());
        let rivals =
            [0, 1].map(|way| grid.sample(site, baseline, &|m| m.along()?.kalman[way]).show(2));
        let errors = [0, 1].map(|way| grid.sample(site, method, &|m| m.along()?.own[way].mean));
        let coverages =
            [0, 1].map(|way| grid.sample(site, method, &|m| m.along()?.own[way].coverage).mean());
        let gains = [0, 1].map(|way| errors[way].mean() / single.mean());
        ratios.iter_mut().zip(gains).for_each(|(all, gain)| all.push(gain));
        let pairs = [gains, coverages].map(|[track, smooth]| format!("{track:.2}, {smooth:.2}"));
        table.push(
            [
                row![site],
                rivals.into(),
                row![single.show(2)],
                errors.map(|e| e.show(2)).into(),
                pairs.into(),
            ]
            .concat(),
        );
    }
    ratios[0].first()?;
    let [track, smooth] = ratios.map(|all| Sample::from_iter(all).geometric_mean());
    metrics.extend([
        (format!("{method} tracked ÷ single"), track),
        (format!("{method} smoothed ÷ single"), smooth),
    ]);
    let about = format!(
        "Along the test walks, `--track` has **{track:.3}** of the error of the same model's single scans, and `--smooth` \
        **{smooth:.3}** (geometric means). The rival is a constant-velocity Kalman filter at a walking pace, which takes \
        errors as independent and as large as the held-out ones."
    );
    Some((about, table))
}

/// The `method` on the test files of the sites that have changed: stale, healed, and surveyed again.
fn healing(grid: &Grid, method: &str) -> Option<(String, Table)> {
    let baseline = &grid.methods[0];
    let mut table = Table::new(row![
        "Site",
        format!("Stale, {baseline}"),
        "Stale",
        "Healed",
        "A new survey",
        "Healed: coverage",
        "Unfamiliar"
    ]);
    let sites: Vec<&str> = grid.sets.iter().filter_map(|set| set.strip_suffix(HEALED)).collect();
    for site in &sites {
        let cases = [("", baseline.as_str()), ("", method), (HEALED, method), (RESURVEYED, method)];
        let errors = cases.map(|(suffix, method)| {
            grid.sample(&format!("{site}{suffix}"), method, &|m| m.score.mean()).show(2)
        });
        let shares: [Quantity; 2] = [&|m| m.summary()?.coverage, &|m| {
            m.summary().map(|s| s.unfamiliar as f64 / s.scans as f64)
        }];
        let shares = shares.map(|share| {
            format!("{:.3}", grid.sample(&format!("{site}{HEALED}"), method, share).mean())
        });
        table.push([row![site], errors.into(), shares.into()].concat());
    }
    let about = format!(
        "The mean error of {method} where a site has changed. Healing uses its `unlabelled` scans alone."
    );
    (!sites.is_empty()).then_some((about, table))
}
