use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crate::{DataFile, Manifest, Part, client};

/// Bytes in a download.
const LARGEST: u64 = 2 << 30;

/// Told a download's name, the bytes so far, and the total if it is known.
pub type Progress = Arc<dyn Fn(&str, u64, Option<u64>) + Send + Sync>;

/// Downloads `url` and puts `wanted` at `path`, with any other files of the manifest that came in
/// the same archive. Nothing gets a data file's name before its checksum is right.
pub(crate) fn fetch(
    url: &str,
    manifest: &Manifest,
    wanted: &DataFile,
    path: &Path,
    timeout: Duration,
    progress: &Progress,
) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    // A file without a name, which the system removes however this process ends.
    let mut download = tempfile::tempfile_in(folder)?;
    receive(url, &mut download, timeout, |done, total| progress(&manifest.name, done, total))?;
    download.rewind()?;
    if wanted.url.is_some() {
        return keep(download, wanted, path);
    }
    let mut archive = zip::ZipArchive::new(download)?;
    let files: Vec<&DataFile> =
        manifest.files(Part::Train).chain(manifest.files(Part::Test)).collect();
    let mut outcome = Err(io::Error::other("the archive does not hold it"));
    for index in 0..archive.len() {
        let entry = archive.by_index(index)?;
        let name = entry.enclosed_name().unwrap_or_default();
        if let Some(file) =
            files.iter().find(|file| name.file_name().is_some_and(|name| *name == *file.file))
        {
            let kept = keep(entry, file, &folder.join(&file.file));
            if file.file == wanted.file {
                outcome = outcome.or(kept);
            }
        }
    }
    outcome
}

fn receive(
    url: &str,
    file: &mut File,
    timeout: Duration,
    progress: impl Fn(u64, Option<u64>),
) -> io::Result<()> {
    let wait = Some(timeout);
    let config = client()
        .timeout_resolve(wait)
        .timeout_connect(wait)
        .timeout_recv_response(wait)
        .timeout_recv_body(Some(30 * timeout));
    let mut body =
        config.build().new_agent().get(url).call().map_err(io::Error::other)?.into_body();
    let total = body.content_length();
    if total.is_some_and(|total| total > LARGEST) {
        return Err(io::Error::other(format!("more than {LARGEST} bytes, which is the limit")));
    }
    let mut reader = body.with_config().limit(LARGEST).reader();
    let mut buffer = vec![0; 1 << 16];
    let mut done = 0;
    loop {
        let read = reader.read(&mut buffer)?;
        if read == 0 {
            return Ok(());
        }
        file.write_all(&buffer[..read])?;
        done += read as u64;
        progress(done, total);
    }
}

fn keep(content: impl Read, file: &DataFile, path: &Path) -> io::Result<()> {
    store::replace_with(path, |new| {
        io::copy(&mut content.take(LARGEST), new)?;
        new.rewind()?;
        if store::sha256_of(new)? != file.sha256 {
            return Err(io::Error::other("what arrived has another SHA-256 than the manifest's"));
        }
        Ok(())
    })
}
