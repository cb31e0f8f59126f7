use std::io::Write;
use std::path::{Component, Path, PathBuf};

use store::Staged;

use crate::Error;

/// Lists the files of an experiment's folder that are ours.
const WRITTEN: &str = ".written";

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

/// Removes what an earlier call wrote into `folder`, unless it has been `written` again. A user's own files stay.
pub(crate) fn remove_earlier(folder: &Path, written: &[PathBuf]) -> Result<(), Error> {
    let list = folder.join(WRITTEN);
    let earlier = std::fs::read_to_string(&list).unwrap_or_default();
    let is_inside =
        |name: &&Path| name.components().all(|part| matches!(part, Component::Normal(_)));
    for path in earlier.lines().map(Path::new).filter(is_inside).map(|name| folder.join(name)) {
        if !written.contains(&path) && std::fs::remove_file(&path).is_ok() {
            // Only an empty folder goes.
            _ = path.ancestors().skip(1).take(3).try_for_each(std::fs::remove_dir);
        }
    }
    let names = written.iter().filter_map(|path| path.strip_prefix(folder).ok());
    write(&list, names.map(|name| format!("{}\n", name.display())).collect::<String>().as_bytes())
}
