//! `--require`, which makes `evaluate` and `score` a gate.

use anyhow::Result;
use locator::Evaluation;
use locator::evaluate::Rule;
use terminal::console::Unmet;

#[derive(clap::Args)]
pub struct Requiring {
    /// Exit with status 3 unless this holds, such as 'mean<=3' or 'room_hit>=0.9'. The figures are those of --json
    #[arg(long, value_name = "RULE")]
    require: Vec<Rule>,
}

impl Requiring {
    /// Fails if one of the named evaluations breaks a rule.
    pub fn check<'a>(
        &self,
        all: impl IntoIterator<Item = (&'a str, &'a Evaluation)>,
    ) -> Result<()> {
        let mut lines = Vec::new();
        for (name, evaluation) in all.into_iter().filter(|_| !self.require.is_empty()) {
            lines.extend(
                evaluation.broken(&self.require).iter().map(|why| format!("{name}: {why}")),
            );
        }
        if lines.is_empty() { Ok(()) } else { Err(Unmet(lines.join("\n")).into()) }
    }
}
