//! The data tables of an experiment on [a folder of sites](datasets::Site).

use std::path::PathBuf;

use datasets::Library;
use ingest::{Options, Source};

use crate::Error;
use crate::data::Data;

/// The name of the test files that a site's headline figure is measured on, and of the others.
const TEST: &str = "test";
const BEFORE: &str = "before";
/// What follows a site's name in that of its healed model, and of its new survey.
pub(crate) const HEALED: &str = ", healed";
pub(crate) const RESURVEYED: &str = ", new survey";

/// Whether a name is that of a site's own survey on its test file.
pub(crate) fn is_headline(name: &str) -> bool {
    ![&format!(", {BEFORE}"), HEALED, RESURVEYED].iter().any(|suffix| name.ends_with(suffix))
}

/// What a folder holds.
pub(crate) struct Sites {
    /// Training and test files, for each test file of each site.
    pub data: Vec<Data>,
    /// The sites whose surveys have no positions.
    pub without_positions: Vec<String>,
}

/// The data tables are like `base` in all but their files.
pub(crate) fn find(library: &Library, base: &Data) -> Result<Sites, Error> {
    let unavailable = |cause: String| {
        let remedy = "Pass --data DIR, where each folder in DIR has a train.csv and a test.csv.";
        Error::Data(ingest::Error {
            unavailable: true,
            ..ingest::Error::new(cause, remedy).inside("sites")
        })
    };
    let mut found = library.sites();
    if found.is_empty() {
        return Err(unavailable("no folder of sites was found".into()));
    }
    if let Some(absent) =
        base.sites.iter().find(|&name| found.iter().all(|site| site.name() != *name))
    {
        return Err(unavailable(format!("the site `{absent}` was not found")));
    }
    found.retain(|site| base.sites.is_empty() || base.sites.contains(&site.name()));
    let mut sites = Sites { data: Vec::new(), without_positions: Vec::new() };
    for site in found {
        let name = site.name();
        let train = site.file("train").unwrap_or_default();
        if !ingest::read(&Source::File(train.clone()), &Options::default())?
            .recording
            .has_positions()
        {
            sites.without_positions.push(name);
            continue;
        }
        for (part, name) in [(TEST, name.clone()), (BEFORE, format!("{name}, {BEFORE}"))] {
            sites.data.extend(site.file(part).map(|test| base.of_files(name, train.clone(), test)));
        }
        let with = |suffix: &str, train: PathBuf| {
            Some(base.of_files(format!("{name}{suffix}"), train, site.file(TEST)?))
        };
        if let Some((scans, mut healed)) = site.file("unlabelled").zip(with(HEALED, train)) {
            healed.everyday = Some(scans);
            sites.data.push(healed);
        }
        sites.data.extend(site.file("fresh").and_then(|fresh| with(RESURVEYED, fresh)));
    }
    if sites.data.is_empty() {
        return Err(Error::in_file("sites", "none of the sites has positions"));
    }
    Ok(sites)
}
