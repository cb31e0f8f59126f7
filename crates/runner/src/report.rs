//! The files that say what an experiment found.

use std::fmt::Write;
use std::path::Path;

use crate::Error;
use crate::design::Design;
use crate::files::write_all;
use crate::findings::{Claim, Findings};
use crate::kind::Trains;
use crate::runs::Runs;
use crate::table::{Table, row, text};

/// The circumstances of a run.
pub(crate) struct Circumstances {
    pub trains: Trains,
    pub simulated: bool,
    /// The data that is left out, each with its reason.
    pub absent: Vec<String>,
    pub time: String,
}

pub(crate) fn save(
    folder: &Path,
    runs: &Runs,
    findings: &Findings,
    circumstances: &Circumstances,
) -> Result<(), Error> {
    let Design { name, title, quick, series, seeds, .. } = runs.design;
    let mut labels: Vec<String> = series
        .iter()
        .filter(|_| circumstances.trains == Trains::Agent)
        .map(|s| format!("{} schedule", s.setup.agent.schedule))
        .collect();
    labels.sort();
    labels.dedup();
    labels.extend((seeds.len() > 1).then(|| format!("{} seeds", seeds.len())));
    labels.extend(
        [(*quick, "quick run"), (circumstances.simulated, "simulated")]
            .into_iter()
            .filter(|l| l.0)
            .map(|l| l.1.into()),
    );
    let title =
        if labels.is_empty() { title.clone() } else { format!("{title} ({})", labels.join(", ")) };

    let (file, numbers) = &findings.numbers;
    let mut files =
        vec![(folder.join(file), numbers.csv().map_err(|error| Error::in_file(file, error))?)];
    let main = findings.figure.clone().titled(&title);
    let more = findings.more_figures.iter().map(|(name, _, figure)| (*name, figure));
    for (name, figure) in more.chain([(name.as_str(), &main)]) {
        for path in ["svg", "png"].map(|extension| folder.join(format!("{name}.{extension}"))) {
            files.push((path.clone(), figure.render(&path)?));
        }
    }
    let mut report = format!("# {}\n\n![The figure](<{name}.png>)\n", text(&title));
    body(&mut report, runs, findings, circumstances)
        .map_err(|error| Error::in_file("report.md", error))?;
    files.push((folder.join("report.md"), report.into()));
    write_all(&files)
}

fn body(
    report: &mut String,
    runs: &Runs,
    findings: &Findings,
    circumstances: &Circumstances,
) -> Result<(), Box<dyn std::error::Error>> {
    let design = runs.design;
    if circumstances.simulated {
        writeln!(report, "\nThese scans are simulated, so they give no verdict on the paper.")?;
    } else if design.quick {
        writeln!(report, "\nThis is a quick run, too short for a verdict on the paper.")?;
    } else if !findings.claims.is_empty() {
        let mut claims = Table::new(row!["Claim", "Measured", "Verdict"]);
        for Claim { says, measured, holds } in &findings.claims {
            claims.push(row![
                says,
                measured,
                holds.map_or("Cannot tell", |holds| if holds { "Holds" } else { "Does not hold" })
            ]);
        }
        write!(report, "\n## The paper's claims\n\n{}", claims.markdown())?;
    }

    writeln!(report, "\n## Results")?;
    for (paragraph, table) in &findings.sections {
        write!(report, "\n{paragraph}\n\n{}", table.markdown())?;
    }
    for (name, paragraph, _) in &findings.more_figures {
        write!(report, "\n{paragraph}\n\n![{name}]({name}.png)\n")?;
    }
    if design.seeds.len() > 1 {
        writeln!(
            report,
            "\n± is half the width of the 95% interval of the mean over seeds. A band in the figure spans the seeds."
        )?;
    }
    if !circumstances.absent.is_empty() {
        writeln!(report, "\nLeft out: {}.", text(&circumstances.absent.join("; ")))?;
    }

    let (mut data, mut files) = (
        Table::new(row![
            "Data",
            "Test scans",
            "Seed",
            "Training",
            "Test",
            "Errors are in",
            "SHA-256 of the scans"
        ]),
        Table::new(row!["File", "SHA-256"]),
    );
    let all = runs.by_series().flat_map(|(series, all)| all.iter().map(move |one| (series, one)));
    for (series, replicate) in all {
        let (split, chosen) = (&replicate.split, &series.setup.data);
        let sizes = [&split.train, &split.test].map(|survey| survey.records.len());
        let line = row![
            chosen.describe(),
            chosen.split.describe(),
            if chosen.split.is_drawn() { replicate.seed.to_string() } else { "all".into() },
            sizes[0],
            sizes[1],
            split.train.frame.unit(),
            &split.checksum[..16]
        ];
        data.push_new(line);
        split.files.iter().for_each(|(file, sum)| files.push_new(row![file, sum]));
    }
    let (version, seeds) = (env!("CARGO_PKG_VERSION"), &design.seeds);
    write!(
        report,
        "\n## Data and settings\n\nzoomloc {version}, seeds {seeds:?}. {}\n\n{}",
        circumstances.time,
        data.markdown()
    )?;
    if files.has_rows() {
        write!(report, "\n{}", files.markdown())?;
    }
    let mut shown = Vec::new();
    for series in &design.series {
        let settings = if circumstances.trains == Trains::Agent {
            toml::to_string(&series.setup.agent)
        } else {
            toml::to_string(&series.setup.locator)
        }?;
        if circumstances.trains != Trains::Nothing && !shown.contains(&settings) {
            write!(report, "\n### {}\n\n```toml\n{settings}```\n", text(&series.name))?;
            shown.push(settings);
        }
    }
    Ok(())
}
