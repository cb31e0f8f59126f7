use std::io::Write;
use std::path::Path;

use store::Staged;

use crate::Error;

/// Replaces a file, and makes its folder if need be.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    write_all(&[(path, bytes)])
}

/// The same for files that belong together. If one cannot be written, none is replaced.
pub(crate) fn write_all(files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) -> Result<(), Error> {
    let mut staged = Vec::new();
    for (path, bytes) in files {
        let path = path.as_ref();
        let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
        let file = folder.and_then(|()| Staged::new(path, |file| file.write_all(bytes.as_ref())));
        staged.push((path, file.map_err(|error| Error::in_file(path, error))?));
    }
    staged
        .into_iter()
        .try_for_each(|(path, file)| file.commit().map_err(|e| Error::in_file(path, e)))
}
