//! A folder of sites. Each site is a folder with a survey called `train`, and later scans of the same
//! places called `test` and perhaps `before`, in any format that zoomloc reads. One that has
//! changed may have `unlabelled` scans from after the change, and a `fresh` survey.

use std::path::{Path, PathBuf};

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

/// Whether an experiment on `sites` would find any.
pub fn has_sites(library: &Library) -> bool {
    folders(library).is_some()
}

/// The sites in the library's first folder, or in a folder `sites` inside or beside it.
fn folders(library: &Library) -> Option<Vec<(PathBuf, PathBuf)>> {
    let first = library.folders.first()?;
    let tried = [first.clone(), first.join("sites"), first.join("../sites")];
    tried.iter().map(|folder| sites_in(folder)).find(|sites| !sites.is_empty())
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
    let name_of = |folder: &Path| folder.file_name().unwrap_or_default().display().to_string();
    let mut folders =
        folders(library).ok_or_else(|| unavailable("no folder of sites was found".into()))?;
    if let Some(absent) =
        base.sites.iter().find(|&name| folders.iter().all(|site| name_of(&site.0) != *name))
    {
        return Err(unavailable(format!("the site `{absent}` was not found")));
    }
    folders.retain(|(folder, _)| base.sites.is_empty() || base.sites.contains(&name_of(folder)));
    let mut sites = Sites { data: Vec::new(), without_positions: Vec::new() };
    for (folder, train) in folders {
        let name = name_of(&folder);
        if !ingest::read(&Source::File(train.clone()), &Options::default())?
            .recording
            .has_positions()
        {
            sites.without_positions.push(name);
            continue;
        }
        for (part, name) in [(TEST, name.clone()), (BEFORE, format!("{name}, {BEFORE}"))] {
            sites
                .data
                .extend(file(&folder, part).map(|test| base.of_files(name, train.clone(), test)));
        }
        let with = |suffix: &str, train: PathBuf| {
            Some(base.of_files(format!("{name}{suffix}"), train, file(&folder, TEST)?))
        };
        if let Some((scans, mut healed)) = file(&folder, "unlabelled").zip(with(HEALED, train)) {
            healed.everyday = Some(scans);
            sites.data.push(healed);
        }
        sites.data.extend(file(&folder, "fresh").and_then(|fresh| with(RESURVEYED, fresh)));
    }
    if sites.data.is_empty() {
        return Err(Error::in_file("sites", "none of the sites has positions"));
    }
    Ok(sites)
}

/// Each site's folder and survey.
fn sites_in(folder: &Path) -> Vec<(PathBuf, PathBuf)> {
    let site =
        |site: PathBuf| file(&site, TEST).and(file(&site, "train")).map(|train| (site, train));
    entries(folder).into_iter().filter_map(site).collect()
}

/// The file called `name`, with whatever extensions.
fn file(folder: &Path, name: &str) -> Option<PathBuf> {
    entries(folder).into_iter().find(|path| {
        path.is_file() && path.file_prefix().is_some_and(|stem| stem.eq_ignore_ascii_case(name))
    })
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> =
        std::fs::read_dir(folder).into_iter().flatten().flatten().map(|e| e.path()).collect();
    paths.sort();
    paths
}
