//! From a SURVEY on the command line to scans.

use std::path::{Path, PathBuf};

use anyhow::Result;
use datasets::Manifest;
use ingest::{Motion, Options, Source, Table};
use survey::Markers;

use terminal::console::{note, wrong_call};
use terminal::progress;

/// The options for what a file cannot tell about itself.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct ReadOptions {
    /// Positions are in a second file, row by row
    #[arg(long, value_name = "FILE")]
    positions: Option<PathBuf>,
    /// Roles of the columns of a file with no header (of --positions, if given); `_` skips one, and `*` is the readings
    #[arg(long, value_name = "x,y,_,floor")]
    columns: Option<String>,
    /// Roles of headers that are not recognised
    #[arg(long, value_name = "x=Pos_x,floor=Level")]
    map: Vec<String>,
    /// Which columns are readings, where it cannot be told
    #[arg(long, value_name = "GLOB")]
    aps: Option<String>,
    /// The file's marker for "not heard", a number or a word, where it cannot be told
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    missing: Option<String>,
    /// How far back a scan looks that is made from packets [default: the model's, or chosen from the packets]
    #[arg(long, value_name = "SECONDS")]
    window: Option<String>,
    /// Where to look for a data set's folder, before $ZOOMLOC_DATA and the cache
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    #[arg(skip)]
    markers: Markers,
}

pub fn source(name: &Path) -> Source {
    if name == "-" { Source::Stdin } else { Source::File(name.into()) }
}

pub fn noted(table: Table) -> Table {
    table.notes.iter().for_each(|text| note(format_args!("note: {}: {text}", table.name)));
    table
}

impl ReadOptions {
    pub fn options(&self) -> Result<Options> {
        let map = (!self.map.is_empty()).then(|| self.map.join(","));
        let named = [
            ("columns", &self.columns),
            ("map", &map),
            ("aps", &self.aps),
            ("missing", &self.missing),
            ("window", &self.window),
        ];
        let given = named.into_iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
        Options { positions: self.positions.clone(), ..Options::default() }
            .following(self.markers)
            .with_all(given)
            .map_err(wrong_call)
    }

    fn data_set(&self, name: &Path) -> Result<Option<Table>> {
        let Some(set) = name.to_str().filter(|_| !name.exists()).and_then(Manifest::referred_to)
        else {
            return Ok(None);
        };
        if self.positions.is_some()
            || self.columns.is_some()
            || !self.map.is_empty()
            || self.aps.is_some()
            || self.missing.is_some()
        {
            note(format_args!(
                "note: {} is read as its manifest says, without the reading options",
                name.display()
            ));
        }
        let (manifest, part) = set?;
        Ok(Some(progress::library(self.data.clone()).read(&manifest, part)?))
    }

    /// Reads a file, standard input or a data set.
    pub fn table(&self, name: &Path) -> Result<Table> {
        let options = self.options()?;
        Ok(noted(self.data_set(name)?.map_or_else(|| ingest::read(&source(name), &options), Ok)?))
    }

    /// The same for scans of which some or all have no position.
    pub fn mixed(&self, name: &Path) -> Result<Table> {
        let options = self.options()?;
        Ok(noted(
            self.data_set(name)?.map_or_else(|| ingest::read_mixed(&source(name), &options), Ok)?,
        ))
    }

    /// Reads one or more surveys, and joins them.
    pub fn joined(&self, names: &[PathBuf]) -> Result<Table> {
        if names.len() > 1 && self.positions.is_some() {
            return Err(wrong_call("--positions goes with one survey only"));
        }
        names[1..].iter().try_fold(self.table(&names[0])?, |all, name| {
            let alike =
                self.clone().following(Markers { window: all.recording.window, ..self.markers });
            Ok(all.join(alike.table(name)?)?)
        })
    }

    /// Reads scans to locate, and hands `each` every table as it arrives, or the error of a line of a stream.
    pub fn scans(
        &self,
        name: &Path,
        mut each: impl FnMut(Result<Table, ingest::Error>) -> Result<()>,
    ) -> Result<()> {
        let options = self.options()?;
        let source = source(name);
        match self.data_set(name)? {
            Some(table) => each(Ok(table)),
            None => ingest::read_scans(&source, &options).try_for_each(|table| match table {
                Err(error) if !error.passing => Err(error.into()),
                table => each(table.map(noted)),
            }),
        }
    }

    /// The second file that is read, if any.
    pub fn positions(&self) -> Option<&PathBuf> {
        self.positions.as_ref()
    }

    /// The same options, which also know what a model's survey took for "not heard".
    pub fn following(self, markers: Markers) -> Self {
        Self { markers, ..self }
    }
}

/// The motion that goes with some scans.
#[derive(clap::Args)]
pub struct Sensing {
    /// A table of the phone's accelerometer and rotation vector, along the same walks
    #[arg(long, value_name = "FILE")]
    pub motion: Option<PathBuf>,
}

impl Sensing {
    pub fn read(&self) -> Result<Option<Motion>> {
        Ok(self.motion.as_deref().map(|name| Motion::read(&source(name))).transpose()?)
    }

    pub fn attached(&self, table: Table) -> Result<Table> {
        with_steps(table, self.read()?.as_mut())
    }
}

/// The `table` with the steps that were taken between its scans.
pub fn with_steps(mut table: Table, motion: Option<&mut Motion>) -> Result<Table> {
    // The reader's notes have been printed.
    table.notes.clear();
    motion.map(|motion| motion.attach(&mut table)).transpose()?;
    Ok(noted(table))
}
