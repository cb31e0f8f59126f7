use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{Readers, sha256_of};

/// The SHA-256 of a file, in hexadecimal.
pub fn sha256_of_file(path: &Path) -> io::Result<String> {
    sha256_of(File::open(path)?)
}

/// Replaces the file at `path` in one step: a reader, or a crash, finds the old file or the new.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace_with(path, |file| file.write_all(bytes))
}

/// As [`replace`], for content that none but the `readers` may see.
pub fn replace_for(path: &Path, readers: &Readers, bytes: &[u8]) -> io::Result<()> {
    Staged::for_readers(path, readers, |file| file.write_all(bytes))?.commit()
}

/// As [`replace`], with the content written by `write`. If that fails, nothing changes.
pub fn replace_with(
    path: &Path,
    write: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    Staged::new(path, write)?.commit()
}

/// A file's new content, on the disk but not yet under its name. Files that belong together are all
/// staged before any is committed, so that a full disk leaves the old set whole.
pub struct Staged(Option<(NamedTempFile, PathBuf)>);

impl Staged {
    /// Has `write` write the content for `path`. If it is dropped, nothing changes.
    pub fn new(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<Self> {
        Self::for_readers(path, &Readers::default(), write)
    }

    /// As [`Self::new`], for content that none but the `readers` may see.
    pub fn for_readers(
        path: &Path,
        readers: &Readers,
        write: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> io::Result<Self> {
        let old = fs::metadata(path).ok();
        let is_stream = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"]
            .iter()
            .any(|name| path.starts_with(name));
        if is_stream || old.as_ref().is_some_and(|old| !old.is_file()) {
            // A pipe or a device is written to. Renaming would remove it, or the file that it leads to.
            return write(&mut File::options().append(true).open(path)?).map(|()| Self(None));
        }
        // Renaming asks only the folder's permission, and would pass over the file's own.
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        // A link stays a link: the file behind it is the one replaced.
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let mut new = tempfile::Builder::new()
            .prefix(".zoomloc-")
            .suffix(".part")
            .make_in(path.parent().unwrap_or(&path), |path| readers.create(path))?;
        if let Some(old) = old {
            new.as_file().set_permissions(old.permissions())?;
        }
        #[cfg(unix)]
        readers.restrict(new.as_file())?;
        write(new.as_file_mut())?;
        new.as_file().sync_all()?;
        Ok(Self(Some((new, path))))
    }

    /// Gives the content its name.
    pub fn commit(self) -> io::Result<()> {
        let Some((new, path)) = self.0 else { return Ok(()) };
        // Unlike `persist`, this replaces a file on Windows while someone reads it.
        fs::rename(new.into_temp_path(), &path)?;
        // A file's name is in its folder, which must reach the disk too. Windows cannot open one.
        File::open(path.parent().unwrap_or(&path)).and_then(|folder| folder.sync_all()).ok();
        Ok(())
    }
}
