use std::fs::{File, Metadata};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

/// Those who may read every one of some files, and so what is made from them. On Windows a file takes its
/// readers from its folder, and this does nothing.
#[derive(Clone, Debug, Default)]
pub struct Readers(#[cfg_attr(not(unix), allow(dead_code))] Vec<Metadata>);

impl Readers {
    /// The readers of `files`. One that does not exist, such as a data set's name, sets no limit.
    pub fn of(files: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        Self(files.into_iter().filter_map(|file| file.as_ref().metadata().ok()).collect())
    }

    /// Those of them who may read `files` too.
    pub fn and(self, files: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        Self([self.0, Self::of(files).0].concat())
    }

    /// The permissions that a file may have, if it belongs to `group`.
    #[cfg(unix)]
    fn mode(&self, group: Option<u32>) -> u32 {
        let allowed = |source: &Metadata| {
            let [by_group, by_others] = [0o040, 0o004].map(|read| source.mode() & read != 0);
            let is_same_group = group.is_none_or(|group| group == source.gid());
            let by_group = by_group && (is_same_group || by_others);
            0o700 | (0o070 * u32::from(by_group)) | (0o007 * u32::from(by_others))
        };
        self.0.iter().map(allowed).fold(0o777, |all, mode| all & mode)
    }

    /// A new file that no one else can open, not even before its permissions are set.
    pub(crate) fn create(&self, path: &Path) -> io::Result<File> {
        let mut options = File::options();
        #[cfg(unix)]
        options.mode(0o666 & self.mode(None));
        options.read(true).write(true).create_new(true).open(path)
    }

    #[cfg(unix)]
    pub(crate) fn restrict(&self, file: &File) -> io::Result<()> {
        let metadata = file.metadata()?;
        let allowed = self.mode(Some(metadata.gid()));
        if metadata.mode() & 0o777 & !allowed != 0 {
            file.set_permissions(PermissionsExt::from_mode(metadata.mode() & allowed))?;
        }
        Ok(())
    }
}
