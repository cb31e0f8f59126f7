use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use locator::{Healing, Model};
use store::{Readers, Staged};

use super::drift::{describe, resurvey};
use crate::input::ReadOptions;
use crate::{about, guard};
use terminal::console::printable;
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
        let table = self.reading.following(old.runtime.conventions.markers()).mixed(&self.scans)?;
        let progress = Progress::new("healing");
        let healing = old.heal(table.recording, &|share| {
            progress.set(share);
            true
        });
        drop(progress);
        let Healing { drift, model, learned } = healing.context(table.name)?;
        let mut json = locator::drift_json(&old.runtime, &drift);
        let out = self.out.display();
        (json["healed"], json["learned"]) = (model.is_some().into(), learned.into());
        let outcome = match model
            .map(|model| model.as_private_as(inputs.iter().map(|name| guard::file_of(name))))
        {
            Some(model) => {
                model.save(&self.out)?;
                json["held_out_mean"] = model.report.held_out.score.mean().into();
                let changed = drift.new.len() + drift.moved.len();
                let held_out = about::held_out(&model);
                let rest = if learned < changed {
                    " The others need scans from more of the places that hear them."
                } else {
                    ""
                };
                format!(
                    "Learned {learned} access point(s).{rest}{}\n{held_out}\nA few scans with known positions show what it gained: `zoomloc evaluate` both models.\nwrote {out}",
                    resurvey(&old, &drift)
                )
            }
            None => {
                let copy = |file: &mut std::fs::File| {
                    std::io::copy(&mut std::fs::File::open(&self.model)?, file).map(drop)
                };
                Staged::for_readers(&self.out, &Readers::of([&self.model]), copy)
                    .and_then(Staged::commit)
                    .with_context(|| out.to_string())?;
                format!("Nothing was healed: wrote the model unchanged to {out}")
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
