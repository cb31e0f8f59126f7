//! A site's folder, whose files the command line reads too. Only their owner may read them.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use store::{Log, Readers};

/// It is locked while a server has the folder, and its permissions are those of every file that is written.
const LOCK: &str = ".lock";

/// Lists the files of a change that has been decided, until all have their new content.
const DECIDED: &str = ".decided";

/// A file's name with its new content, or with `None` if it is to go.
pub(crate) type Change = (String, Option<Vec<u8>>);

pub(crate) struct Folder {
    path: PathBuf,
    _lock: File,
}

impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        fs::create_dir_all(path)?;
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let lock = options.write(true).create(true).truncate(false).open(path.join(LOCK))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => io::Error::other("another server has this folder"),
            TryLockError::Error(error) => error,
        })?;
        let folder = Self { path: path.into(), _lock: lock };
        folder.finish()?;
        Ok(folder)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// A file's content, if it exists.
    pub fn read(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        match fs::read(self.path(name)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            bytes => bytes.map(Some),
        }
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        store::replace_for(&self.path(name), &Readers::of([self.path(LOCK)]), bytes)
    }

    /// Makes all of the `changes` or none, whatever kill or full disk comes between them.
    pub fn change(&self, changes: &[Change]) -> io::Result<()> {
        self.finish()?;
        let decide = || {
            for (name, bytes) in changes {
                bytes.iter().try_for_each(|bytes| self.write(&waiting(name), bytes))?;
            }
            let list: Vec<_> =
                changes.iter().map(|(name, bytes)| (name, bytes.is_some())).collect();
            self.write(DECIDED, &serde_json::to_vec(&list)?)
        };
        decide()
            .inspect_err(|_| changes.iter().for_each(|(name, _)| self.discard(&waiting(name))))?;
        self.finish()
    }

    /// Carries out the change that has been decided, if there is one.
    fn finish(&self) -> io::Result<()> {
        let Some(list) = self.read(DECIDED)? else { return Ok(()) };
        for (name, stays) in serde_json::from_slice::<Vec<(String, bool)>>(&list)? {
            let path = self.path(&name);
            match if stays {
                fs::rename(self.path(&waiting(&name)), path)
            } else {
                fs::remove_file(path)
            } {
                // That was done before the kill.
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                outcome => outcome?,
            }
        }
        // The new names must be on the disk before the list is gone. Windows cannot open a folder.
        File::open(&self.path).and_then(|folder| folder.sync_all()).ok();
        fs::remove_file(self.path(DECIDED))
    }

    /// Removes a file that nothing names any more. If it stays, it only takes room.
    pub fn discard(&self, name: &str) {
        fs::remove_file(self.path(name)).ok();
    }

    pub fn append(&self, name: &str, line: &str) -> io::Result<()> {
        if line.len() > Log::MOST {
            return Err(io::Error::other("the scan is too large"));
        }
        match self.path(name) {
            path if path.exists() => Log::open(&path)?.append(line.as_bytes()),
            _ => self.write(name, line.as_bytes()),
        }
    }
}

/// Where a file's new content waits.
fn waiting(name: &str) -> String {
    format!(".{name}.new")
}
