use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use locator::Model;
use terminal::console::{note, printable, wrong_call};

use crate::guard;

#[derive(clap::Args)]
pub struct Args {
    /// A model from `zoomloc train` or `zoomloc heal`. It is left as it is
    model: PathBuf,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    out: PathBuf,
    /// Keep its floor plans
    #[arg(long)]
    plans: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let out = self.out.display();
        guard::output(&self.out, [&self.model])?;
        guard::replaceable(&self.out, "a model", store::Archive::may_begin_with)?;
        if Model::load(&self.out).is_ok_and(|there| !there.report.is_export) {
            return Err(wrong_call(format!(
                "{out} is a whole model, and its survey would be lost\n  Remove it, or give the export another name."
            )));
        }
        let model = Model::load(&self.model)?;
        let mut export = model.export();
        if self.plans {
            export.plans = model.plans;
        }
        export.save(&self.out)?;
        if export.runtime.needs_scans() {
            note(format_args!(
                "warning: {} answers from the survey's single scans, so the export holds their readings and positions\n  The method zoom needs none.",
                model.settings.method.name()
            ));
        }
        let megabytes = self.out.metadata()?.len() as f64 / 1e6;
        Ok(writeln!(std::io::stdout(), "{}", printable(format!("wrote {out}, {megabytes:.2} MB")))?)
    }
}
