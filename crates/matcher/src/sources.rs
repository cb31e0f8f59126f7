//! The real surveys that `sources.toml` names.

use std::collections::HashMap;

use anyhow::{Context, Result};
use datasets::{Library, Manifest, Part, Site};
use ingest::Options;
use serde::Deserialize;
use survey::Survey;
use terminal::console::note;

#[derive(Deserialize)]
struct List {
    building: Vec<Building>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Building {
    sets: Vec<String>,
    sites: Vec<String>,
}

/// A data set or a site.
pub struct Source {
    /// What it is called.
    pub name: String,
    /// The half of the buildings that it is in: 0 or 1.
    pub half: usize,
    /// Its training scans.
    pub survey: Survey,
    /// A second survey of the same places.
    pub fresh: Option<Survey>,
    site: Option<Site>,
}

impl Source {
    /// All that are listed and that the `library` has.
    pub fn all(library: &Library) -> Result<Vec<Self>> {
        let list: List = toml::from_str(include_str!("../sources.toml"))?;
        let mut found: HashMap<String, Site> =
            library.sites().into_iter().map(|site| (site.name(), site)).collect();
        let mut all = Vec::new();
        for (number, Building { sets, sites }) in list.building.into_iter().enumerate() {
            for name in sets.into_iter().chain(sites) {
                let site = found.remove(&name);
                let fresh =
                    site.as_ref().and_then(|site| site.file("fresh")).map(read).transpose()?;
                match part(library, &name, site.as_ref(), Part::Train) {
                    Ok(survey) => all.push(Self { name, half: number % 2, survey, fresh, site }),
                    Err(_) => note(format_args!(
                        "note: `{name}` cannot be read, so it is not learned from"
                    )),
                }
            }
        }
        Ok(all)
    }

    /// Its test scans, which are for reports alone.
    pub fn test(&self, library: &Library) -> Result<Survey> {
        part(library, &self.name, self.site.as_ref(), Part::Test)
    }
}

fn part(library: &Library, name: &str, site: Option<&Site>, part: Part) -> Result<Survey> {
    match site.and_then(|site| site.file(if part == Part::Train { "train" } else { "test" })) {
        Some(path) => read(path),
        None => labelled(library.read(&Manifest::named(name)?, part)?),
    }
}

fn read(path: std::path::PathBuf) -> Result<Survey> {
    labelled(ingest::read(&ingest::Source::File(path), &Options::default())?)
}

fn labelled(table: ingest::Table) -> Result<Survey> {
    table.recording.into_survey().with_context(|| format!("{} has no positions", table.name))
}
