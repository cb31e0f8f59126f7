//! What an experiment found, and the files that say so.

use std::fmt::Write;
use std::path::Path;

use plot::Figure;

use crate::files::write_all;
use crate::kinds::Runs;
use crate::table::{Table, row, text};
use crate::{Error, Experiment};

/// Something the paper says, beside what was measured.
pub(crate) struct Claim {
    pub says: &'static str,
    pub measured: String,
    /// `None` if the run cannot tell.
    pub holds: Option<bool>,
}

/// What one kind of experiment makes of its runs.
pub(crate) struct Findings {
    pub figure: Figure,
    /// The name and content of the CSV file.
    pub numbers: (&'static str, Table),
    /// Tables for the report, each under a paragraph.
    pub sections: Vec<(String, Table)>,
    pub claims: Vec<Claim>,
    /// What `check` compares.
    pub metrics: Vec<(String, f64)>,
}

impl Findings {
    /// Findings whose numbers go into `table.csv`.
    pub fn new(figure: Figure, numbers: Table) -> Self {
        Self {
            figure,
            numbers: ("table.csv", numbers),
            sections: Vec::new(),
            claims: Vec::new(),
            metrics: Vec::new(),
        }
    }
}

/// The circumstances of a run.
pub(crate) struct Circumstances {
    pub simulated: bool,
    /// Data sets that are not on this machine.
    pub absent: Vec<String>,
    pub time: String,
}

pub(crate) fn save(
    folder: &Path,
    runs: &Runs,
    findings: &Findings,
    circumstances: &Circumstances,
) -> Result<(), Error> {
    let Experiment { name, title, quick, kind, series, seeds, .. } = runs.experiment;
    let mut labels: Vec<String> = series
        .iter()
        .filter(|_| kind.has_agent())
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
    let figure = findings.figure.clone().titled(&title);
    for path in ["svg", "png"].map(|extension| folder.join(format!("{name}.{extension}"))) {
        files.push((path.clone(), figure.render(&path)?));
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
    let experiment = runs.experiment;
    if circumstances.simulated {
        writeln!(report, "\nThese scans are simulated, so they give no verdict on the paper.")?;
    } else if experiment.quick {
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
    if experiment.seeds.len() > 1 {
        writeln!(
            report,
            "\n± is half the width of the 95% interval of the mean over seeds. A band in the figure spans the seeds."
        )?;
    }
    if !circumstances.absent.is_empty() {
        writeln!(
            report,
            "\nLeft out, since they are not on this machine: {}.",
            circumstances.absent.join(", ")
        )?;
    }

    let (mut data, mut files) = (
        Table::new(row![
            "Data",
            "Test scans",
            "Training",
            "Test",
            "Errors are in",
            "SHA-256 of the scans"
        ]),
        Table::new(row!["File", "SHA-256"]),
    );
    for (series, jobs) in runs.by_series() {
        let (split, chosen) = (&jobs[0].split, &series.setup.data);
        let sizes = [&split.train, &split.test].map(|survey| survey.records.len());
        let line = row![
            chosen.describe(),
            chosen.split.describe(),
            sizes[0],
            sizes[1],
            split.train.frame.unit(),
            &split.checksum[..16]
        ];
        data.push_new(line);
        split.files.iter().for_each(|(file, sum)| files.push_new(row![file, sum]));
    }
    let (version, seeds) = (env!("CARGO_PKG_VERSION"), &experiment.seeds);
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
    for series in &experiment.series {
        let settings = if experiment.kind.has_agent() {
            toml::to_string(&series.setup.agent)
        } else {
            toml::to_string(&series.setup.locator)
        }?;
        if experiment.kind != crate::kinds::Kind::Neighbours && !shown.contains(&settings) {
            write!(report, "\n### {}\n\n```toml\n{settings}```\n", text(&series.name))?;
            shown.push(settings);
        }
    }
    Ok(())
}
