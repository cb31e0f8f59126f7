//! What each setting buys as they are added one after the other. The first series is the baseline.

use plot::{Figure, Panel};

use super::ablation;
use super::grid::{Grid, Quantity};
use crate::Error;
use crate::findings::Findings;
use crate::kind::Kind;
use crate::runs::Runs;
use crate::table::{Table, row};

pub(super) const KIND: Kind = Kind { name: "generalise", findings, ..ablation::KIND };

fn findings(runs: &Runs) -> Result<Findings, Error> {
    let grid = Grid::new(runs)?;
    let error: Quantity = &|measured| measured.score.mean();
    let baseline = &grid.methods[0];
    let mut steps =
        Table::new(row!["Series", "Error", "Change (%)", "Sets that gain", "Training (s)"]);
    for pair in grid.methods.windows(2) {
        let [before, after] = [&pair[0], &pair[1]].map(|method| grid.overall(method, error));
        let change = after.map(f64::ln).minus(&before.map(f64::ln)).map(|log| 100.0 * log.exp_m1());
        let gains =
            |set: &&String| grid.ratio(set, &pair[1], error) < grid.ratio(set, &pair[0], error);
        let gaining = format!("{} of {}", grid.sets.iter().filter(gains).count(), grid.sets.len());
        let seconds =
            |set: &String| grid.sample(set, &pair[1], &|m| Some(m.training_seconds)).mean();
        let longest = grid.sets.iter().map(seconds).fold(0.0, f64::max);
        steps.push(row![pair[1], after.show(3), change.show(1), gaining, format!("{longest:.0}")]);
    }
    let bar = |method: &String| (method.clone(), vec![grid.overall(method, error).mean()]);
    let bars = grid.methods[1..].iter().map(bar).collect();
    let panel = Panel::bars(&format!("mean error ÷ that of {baseline}"), row![""], bars);
    let about = "Mean error over that of the first series, as a geometric mean over the sets. The change is from the row \
        above. Training is the longest of any set, on one thread.";
    let sections = vec![
        (about.into(), steps),
        ("The same ratio set by set.".into(), grid.ratios_by_set()),
        ("The same ratio on damaged scans.".into(), grid.ratios()),
    ];
    let figure = Figure::new("", 1, vec![panel.level(1.0)]);
    Ok(Findings { sections, ..Findings::new(figure, grid.numbers(&runs.design.seeds)) })
}
