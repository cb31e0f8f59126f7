use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use locator::upkeep::Verdict;
use locator::{Healing, Model};
use store::{Readers, Staged};

use super::drift::{describe, resurvey};
use crate::guard;
use crate::input::ReadOptions;
use terminal::console::{self, length, percent, printable};
use terminal::progress::Progress;

#[derive(clap::Args)]
pub struct Args {
    /// A model from `zoomloc train` or `zoomloc heal`. It is left as it is
    model: PathBuf,
    /// Recent scans from all over the site, with or without positions: a file, `-`, or a data set
    scans: PathBuf,
    /// The model file to write
    #[arg(short, long, value_name = "NEW")]
    out: PathBuf,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: ReadOptions,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let inputs: Vec<_> = [&self.model, &self.scans]
            .into_iter()
            .chain(self.reading.positions())
            .cloned()
            .collect();
        guard::output(&self.out, &inputs)?;
        guard::replaceable(&self.out, "a model", store::Archive::may_begin_with)?;
        let old = Model::load(&self.model)?;
        old.whole_survey().with_context(|| self.model.display().to_string())?;
        let table = self.reading.following(old.runtime.conventions.markers()).mixed(&self.scans)?;
        let progress = Progress::new("healing");
        let healing = old.heal(table.recording, &|share| {
            progress.set(share);
            true
        });
        drop(progress);
        let Healing { drift, model, learned, fit } = healing.context(table.name)?;
        let mut json = locator::drift_json(&old.runtime, &drift);
        json["healed"] = model.is_some().into();
        json["learned"] = learned.into();
        let out = self.out.display();
        let outcome = match model.zip(fit) {
            Some((model, fit)) => {
                let model = model.as_private_as(inputs.iter().map(|name| guard::file_of(name)));
                model.save(&self.out)?;
                json["held_out_mean"] = model.report.held_out.score.mean().into();
                json["fit_before"] = fit[0].into();
                json["fit_after"] = fit[1].into();
                let rest = match learned < drift.new.len() + drift.moved.len() {
                    true => " The others need scans from more of the places that hear them.",
                    false => "",
                };
                let resurvey = resurvey(&old, &drift);
                format!(
                    "Learned {learned} access point(s).{rest}{resurvey}\n\n{}\nwrote {out}",
                    side_by_side([&old, &model], fit)
                )
            }
            None => {
                let copy =
                    |file: &mut File| std::io::copy(&mut File::open(&self.model)?, file).map(drop);
                Staged::for_readers(&self.out, &Readers::of([&self.model]), copy)
                    .and_then(Staged::commit)
                    .with_context(|| out.to_string())?;
                let why = match drift.verdict {
                    Verdict::Stale => {
                        "Healing from these scans would make the answers for held-out surveyed scans worse.\n"
                    }
                    _ => "",
                };
                format!("{why}Nothing was healed: wrote the model unchanged to {out}")
            }
        };
        let text = if self.json {
            json.to_string()
        } else {
            printable(format!("{}\n{outcome}", describe(&old, &drift)))
        };
        Ok(writeln!(std::io::stdout(), "{text}")?)
    }
}

/// Figures of the old model and the healed one, each for the same scans.
fn side_by_side(models: [&Model; 2], fit: [f64; 2]) -> String {
    let held_out = models.map(|model| &model.report.held_out);
    let rows = [
        ("", ["before", "healed"].map(String::from)),
        ("how well these scans fit the model", fit.map(Some).map(percent)),
        (
            "mean error, on held-out scans as surveyed",
            held_out.map(|figures| length(figures.score.mean())),
        ),
        (
            "right room, on held-out scans as surveyed",
            held_out.map(|figures| percent(figures.room_hit())),
        ),
    ];
    let known = rows.into_iter().filter(|(_, cells)| cells[1] != "-");
    let rows: Vec<Vec<String>> =
        known.map(|(name, [old, new])| vec![name.into(), old, new]).collect();
    format!(
        "{}A few scans with known positions show the gain: `zoomloc evaluate` both models.",
        console::table(&rows)
    )
}
