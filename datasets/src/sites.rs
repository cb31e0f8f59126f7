//! A folder of sites. Each site is a folder with a survey called `train`, and later scans of the same
//! places called `test` and perhaps `before`, in any format that zoomloc reads. One that has
//! changed may have `unlabelled` scans from after the change, and a `fresh` survey.

use std::path::{Path, PathBuf};

use crate::Library;

/// A folder with a `train` and a `test` file.
pub struct Site {
    folder: PathBuf,
}

impl Site {
    /// That of its folder.
    pub fn name(&self) -> String {
        self.folder.file_name().unwrap_or_default().display().to_string()
    }

    /// Its file that is called `part`, with whatever extensions.
    pub fn file(&self, part: &str) -> Option<PathBuf> {
        entries(&self.folder).into_iter().find(|path| {
            path.is_file() && path.file_prefix().is_some_and(|stem| stem.eq_ignore_ascii_case(part))
        })
    }
}

impl Library {
    /// The sites in the first folder, or in a folder `sites` inside or beside it.
    pub fn sites(&self) -> Vec<Site> {
        let Some(first) = self.folders.first() else { return Vec::new() };
        let tried = [first.clone(), first.join("sites"), first.join("../sites")];
        tried.iter().map(|folder| sites_in(folder)).find(|all| !all.is_empty()).unwrap_or_default()
    }
}

fn sites_in(folder: &Path) -> Vec<Site> {
    let all = entries(folder).into_iter().map(|folder| Site { folder });
    all.filter(|site| site.file("train").and(site.file("test")).is_some()).collect()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> =
        std::fs::read_dir(folder).into_iter().flatten().flatten().map(|e| e.path()).collect();
    paths.sort();
    paths
}
