//! The files that say what an experiment found.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use plot::Figure;

use crate::design::Design;
use crate::files::write_all;
use crate::findings::Findings;
use crate::runs::Runs;
use crate::table::{Table, distinct, row, text};
use crate::tasks::Task;
use crate::{Error, scan_files};

const INTERVALS: &str = "± is half the width of the 95% interval of the mean over seeds.";

/// The circumstances of a run.
pub(crate) struct Circumstances {
    pub simulated: bool,
    /// The data that is left out, each with its reason.
    pub absent: Vec<String>,
    /// What a reader must know to understand the figures.
    pub notes: Vec<String>,
    pub time: String,
}

/// Gives the files that it wrote.
pub(crate) fn save(
    folder: &Path,
    runs: &Runs,
    findings: &Findings,
    circumstances: &Circumstances,
) -> Result<Vec<PathBuf>, Error> {
    let Design { name, title, asked, seeds, .. } = runs.design;
    let schedules =
        runs.replicates.iter().flat_map(|replicate| &replicate.jobs).filter_map(|job| {
            if let Task::Agent(agent) = &job.task { Some(agent.schedule) } else { None }
        });
    let mut labels = match &distinct(schedules)[..] {
        [] => Vec::new(),
        [schedule] => vec![format!("{schedule} schedule")],
        [first, .., last] => vec![format!("schedules {first} to {last}")],
    };
    let fewest = runs.by_series().map(|(_, replicates)| replicates.len()).min();
    let from = fewest.filter(|&fewest| fewest < seeds.len()).map(|fewest| format!("{fewest} to "));
    labels.extend(
        (seeds.len() > 1).then(|| format!("{}{} seeds", from.unwrap_or_default(), seeds.len())),
    );
    labels.extend(
        [(asked.quick, "quick run"), (circumstances.simulated, "simulated")]
            .into_iter()
            .filter(|l| l.0)
            .map(|l| l.1.into()),
    );
    let labels = labels.join(", ");
    let note = if labels.is_empty() { String::new() } else { format!("({labels})") };
    let main = findings.figure.clone().titled(if asked.title { title } else { "" });
    let title = if labels.is_empty() { title.clone() } else { format!("{title} {note}") };

    let mut files = Vec::new();
    for (file, table) in [&findings.numbers, &("errors.csv", scan_files::errors(runs)?)] {
        files.push((folder.join(file), table.csv().map_err(|error| Error::in_file(file, error))?));
    }
    let comment = |text: &str| format!("% {}\n", text.replace(char::is_control, " "));
    let tables = findings.sections.iter().map(|(about, table)| comment(about) + &table.latex());
    let tables = tables.collect::<Vec<_>>().join("\n\\medskip\n\n");
    files.push((
        folder.join("table.tex"),
        format!(
            "% Needs \\usepackage{{booktabs}}.\n{}{tables}",
            comment(&format!("{title}. {INTERVALS}"))
        )
        .into(),
    ));
    let more = findings.more_figures.iter().map(|(name, _, figure)| (name.as_str(), figure));
    for (name, figure) in more.chain([(name.as_str(), &main)]) {
        let figure = figure.clone().noted(&note).at(asked.width.unwrap_or(figure.paper_width()));
        for path in Figure::FORMATS.map(|extension| folder.join(format!("{name}.{extension}"))) {
            files.push((path.clone(), figure.render(&path)?));
        }
    }
    let mut report = format!("# {}\n\n![The figure](<{name}.png>)\n", text(&title));
    body(&mut report, runs, findings, circumstances)
        .map_err(|error| Error::in_file("report.md", error))?;
    files.push((folder.join("report.md"), report.into()));
    write_all(&files)?;
    Ok(files.into_iter().map(|file| file.0).collect())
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
    } else if design.asked.quick {
        writeln!(report, "\nThis is a quick run, too short for a verdict on the paper.")?;
    } else if !findings.claims.is_empty() {
        let mut claims = Table::new(row!["Claim", "Measured", "Verdict"]);
        for claim in &findings.claims {
            claims.push(row![claim.says, claim.measured, claim.verdict()]);
        }
        write!(report, "\n## The paper's claims\n\n{}", claims.markdown())?;
        let rule = if design.seeds.len() > 1 {
            "A claim holds or fails only if its 95% interval over the seeds lies wholly on that side."
        } else {
            "One seed gives no interval, and so no verdict. `--seeds 10` does."
        };
        writeln!(report, "\n{rule}")?;
    }

    writeln!(report, "\n## Results")?;
    for note in &circumstances.notes {
        writeln!(report, "\n{}.", text(note))?;
    }
    for (paragraph, table) in &findings.sections {
        write!(report, "\n{paragraph}\n\n{}", table.markdown())?;
    }
    for (name, paragraph, _) in &findings.more_figures {
        write!(report, "\n{paragraph}\n\n![A figure](<{name}.png>)\n")?;
    }
    if design.seeds.len() > 1 {
        writeln!(report, "\n{INTERVALS} A band in the figure spans the seeds.")?;
    }
    if !circumstances.absent.is_empty() {
        writeln!(report, "\nLeft out: {}.", text(&circumstances.absent.join("; ")))?;
    }

    let mut data = Table::new(row![
        "Data",
        "Test scans",
        "Seed",
        "Training",
        "Test",
        "Errors are in",
        "SHA-256 of the scans"
    ]);
    let mut files = Table::new(row!["File", "SHA-256"]);
    for (series, replicate) in runs.all() {
        let split = &replicate.split;
        let chosen = &series.setup.data;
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
    let version = env!("CARGO_PKG_VERSION");
    let seeds = &design.seeds;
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
    for (series, replicate) in runs.all() {
        let Some(job) = replicate.jobs.first() else { continue };
        let settings = job.task.describe()?;
        if !shown.contains(&settings) {
            write!(report, "\n### {}\n\n```toml\n{settings}```\n", text(&series.name))?;
            shown.push(settings);
        }
    }
    Ok(())
}
