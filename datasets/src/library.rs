use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use ingest::{Error, Options, Source, Table};

use crate::download::{self, Progress};
use crate::{DataFile, Manifest, Part};

/// Where data sets are looked for, and whether they may be downloaded.
#[derive(Clone)]
pub struct Library {
    /// Folders to look in first, in order.
    pub folders: Vec<PathBuf>,
    /// Where downloads are kept.
    pub cache: Option<PathBuf>,
    /// Forbids downloads.
    pub offline: bool,
    /// The longest wait for a server to answer. A download's body may take thirty times as long.
    pub timeout: Duration,
    /// Follows downloads.
    pub progress: Progress,
}

impl Library {
    /// Looks in `data`, then `$ZOOMLOC_DATA`, then the user's cache, and heeds `$ZOOMLOC_OFFLINE`.
    pub fn from_environment(data: Option<PathBuf>) -> Self {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        Self {
            folders: data.into_iter().chain(variable("ZOOMLOC_DATA").map(PathBuf::from)).collect(),
            cache: variable("XDG_CACHE_HOME")
                .map(PathBuf::from)
                .or_else(dirs::cache_dir)
                .map(|cache| cache.join("zoomloc")),
            offline: variable("ZOOMLOC_OFFLINE").is_some_and(|value| value != "0"),
            timeout: Duration::from_secs(20),
            progress: Arc::new(|_, _, _| ()),
        }
    }

    /// One part of a data set.
    pub fn read(&self, manifest: &Manifest, part: Part) -> Result<Table, Error> {
        let mut paths = self.fetch(manifest, part)?.into_iter();
        let readings = Source::File(paths.next().unwrap_or_default());
        let columns = manifest.columns.as_deref().map(Options::parse_columns).transpose()?;
        let mut table = ingest::read(
            &readings,
            &Options { positions: paths.next(), columns, ..Options::default() },
        )?;
        table.name =
            format!("{}:{}", manifest.name, if part == Part::Train { "train" } else { "test" });
        table.recording.frame = manifest.frame;
        // The manifest says which columns to read, so leaving out others needs no warning.
        table.understood.extend(table.notes.drain(..).map(|note| ("note", note)));
        table.understood.push(("credit", manifest.citation.clone()));
        Ok(table)
    }

    /// The files of one part, checked against the manifest, and downloaded if need be.
    pub fn fetch(&self, manifest: &Manifest, part: Part) -> Result<Vec<PathBuf>, Error> {
        manifest.files(part).map(|file| self.find(manifest, file)).collect()
    }

    fn find(&self, manifest: &Manifest, file: &DataFile) -> Result<PathBuf, Error> {
        let path_in = |folder: &Path| folder.join(&manifest.folder).join(&file.file);
        let intact = |path: &Path| store::sha256_of_file(path).map(|sum| sum == file.sha256);
        if let Some(path) =
            self.folders.iter().map(|folder| path_in(folder)).find(|path| path.exists())
        {
            let wrong = Error::new(
                "its SHA-256 is not the manifest's",
                format!("Replace it with the original file: {}", manifest.source),
            );
            return match intact(&path) {
                Ok(true) => Ok(path),
                Ok(false) => Err(wrong.inside(path.display())),
                Err(error) => Err(Error::from(error).inside(path.display())),
            };
        }
        let unavailable = |why: &str| {
            let Manifest { name, folder, source, .. } = manifest;
            let remedy = format!(
                "Get it from {source}\nand put it in DIR/{folder}/, where DIR is `--data` or $ZOOMLOC_DATA."
            );
            Error {
                unavailable: true,
                ..Error::new(format!("{} was not found, and {why}", file.file), remedy).inside(name)
            }
        };
        let path =
            path_in(self.cache.as_ref().ok_or_else(|| unavailable("there is no cache folder"))?);
        if intact(&path).unwrap_or(false) {
            return Ok(path);
        }
        match file.url.as_ref().or(manifest.archive.as_ref()) {
            None => Err(unavailable("it has no address to download from")),
            Some(_) if self.offline => Err(unavailable("ZOOMLOC_OFFLINE forbids downloads")),
            Some(url) => {
                match download::fetch(url, manifest, file, &path, self.timeout, &self.progress) {
                    Ok(()) => Ok(path),
                    Err(error) => Err(unavailable(&format!("downloading {url} failed: {error}"))),
                }
            }
        }
    }
}
