//! A site's folder, whose files the command line reads too. Only their owner may read them.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use store::{Log, Readers, Staged};

/// It is locked while a server has the folder, and its permissions are those of every file that is written.
const LOCK: &str = ".lock";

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
        Ok(Self { path: path.into(), _lock: lock })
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

    /// A file's new content, ready to take its name.
    pub fn stage(&self, name: &str, bytes: &[u8]) -> io::Result<Staged> {
        Staged::for_readers(&self.path(name), &Readers::of([self.path(LOCK)]), |file| {
            file.write_all(bytes)
        })
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.stage(name, bytes)?.commit()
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
