use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use locator::Model;
use locator::upkeep::{self, Drift, FEWEST_SCANS, Loss, Verdict};

use crate::input::ReadOptions;
use crate::{figures, guard};
use terminal::console::{percent, printable};
use terminal::progress::Progress;

/// Access points of each kind that are named. `--json` has all.
const MOST_NAMED: usize = 6;

#[derive(clap::Args)]
pub struct Args {
    /// A model from `zoomloc train` or `zoomloc heal`
    model: PathBuf,
    /// Recent scans from all over the site, with or without positions: a file, `-`, or a data set
    scans: PathBuf,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    /// Draw where the survey has suffered, as .svg, .png or .pdf
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadOptions,
}

impl Args {
    pub fn run(self) -> Result<()> {
        guard::plot(
            self.plot.as_ref(),
            [&self.model, &self.scans].into_iter().chain(self.reading.positions()),
        )?;
        let model = Model::load(&self.model)?;
        model.whole_survey().with_context(|| self.model.display().to_string())?;
        let table =
            self.reading.following(model.runtime.conventions.markers()).mixed(&self.scans)?;
        let progress = Progress::new("comparing");
        let drift =
            model.drift(table.recording, &|share| progress.set(share)).context(table.name)?;
        drop(progress);
        if let Some(path) = &self.plot {
            figures::drift::draw(model.survey(), &drift)
                .on_plans(&model.plans)
                .save_for(path, &guard::readers([&self.model, &self.scans]))?;
        }
        let advice = match drift.verdict {
            Verdict::Sound => "nothing.".into(),
            Verdict::Stale => format!(
                "heal it, with `zoomloc heal {} {} -o NEW`.{}",
                self.model.display(),
                self.scans.display(),
                resurvey(&model, &drift)
            ),
            Verdict::TooFew => "collect more scans, from all over the site.".into(),
            Verdict::Elsewhere => {
                "check that the scans are from where you surveyed. If they are, survey it again."
                    .into()
            }
        };
        let text = match self.json {
            true => locator::drift_json(&model.runtime, &drift).to_string(),
            false => printable(format!("{}\nWhat to do: {advice}", describe(&model, &drift))),
        };
        Ok(writeln!(std::io::stdout(), "{text}")?)
    }
}

/// The verdict, and what it rests on.
pub fn describe(model: &Model, drift: &Drift) -> String {
    let Drift { verdict, scans, matched, gone, new, moved, lost, gained, seen, .. } = drift;
    let verdict = match verdict {
        Verdict::TooFew => return format!("Too few scans to tell: {FEWEST_SCANS} distinct ones from the site are needed, and of these {scans}, {matched} are.\n"),
        Verdict::Elsewhere => return "These scans do not fit the survey: they are from somewhere that was not surveyed, or too little is left to tell where they were taken.\n".into(),
        Verdict::Sound => "sound",
        Verdict::Stale => "stale",
    };
    let [lost, gained, seen] = [lost, gained, seen].map(|&share| percent(Some(share)));
    let mut text = format!(
        "The survey is {verdict}: it has lost {lost} of its signal, and {gained} of what is heard now is new to it.\n"
    );
    text += &format!(
        "  scans    {scans}, of which {matched} count; they were taken near {seen} of the survey\n"
    );
    for (kind, names) in [("gone", gone), ("new", new), ("moved", moved)] {
        let first = names[..names.len().min(MOST_NAMED)].join(", ");
        let list = match names.len() {
            0 => "none".into(),
            count => format!("{count}: {first}{}", if count > MOST_NAMED { ", …" } else { "" }),
        };
        text += &format!("  {kind:<9}{list}\n");
    }
    if let worst @ [_, ..] = &drift.worst()[..] {
        text += &format!("Where it has lost most:{}\n", places(model, worst));
    }
    text
}

/// The places that healing cannot mend, on lines of their own.
pub fn resurvey(model: &Model, drift: &Drift) -> String {
    match &drift.resurvey[..] {
        [] => String::new(),
        few => format!(
            "\nToo little is left to heal from around these places, so survey them again:{}",
            places(model, few)
        ),
    }
}

fn places(model: &Model, places: &[Loss]) -> String {
    let place = |Loss { level, position, room, share }: &Loss| {
        let at = position.map(|at| upkeep::spelled(at, level, model.runtime.frame()));
        let name: Vec<&str> = at.as_deref().into_iter().chain(room.as_deref()).collect();
        format!("\n  {}: {}", name.join(", "), percent(Some(*share)))
    };
    places.iter().map(place).collect()
}
