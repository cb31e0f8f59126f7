use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use ureq::tls::{RootCerts, TlsConfig};

use super::{DataFile, Library, Manifest, Part};
use crate::{Error, limits};

/// Downloads `url` and puts `wanted` at `path`, with any other files of the manifest that came in
/// the same archive. Nothing gets a data file's name before its checksum is right.
pub(super) fn fetch(
    library: &Library,
    url: &str,
    manifest: &Manifest,
    wanted: &DataFile,
    path: &Path,
) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    // A file without a name, which the system removes however this process ends.
    let mut download = tempfile::tempfile_in(folder)?;
    receive(library, url, &manifest.name, &mut download)?;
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

fn receive(library: &Library, url: &str, name: &str, file: &mut File) -> io::Result<()> {
    let wait = Some(library.timeout);
    let config = ureq::Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .timeout_resolve(wait)
        .timeout_connect(wait)
        .timeout_recv_response(wait)
        .timeout_recv_body(Some(30 * library.timeout));
    let mut body =
        config.build().new_agent().get(url).call().map_err(io::Error::other)?.into_body();
    let total = body.content_length();
    if total.is_some_and(|total| total > limits::DOWNLOAD) {
        return Err(io::Error::other(Error::over(limits::DOWNLOAD, "bytes").cause));
    }
    let mut reader = body.with_config().limit(limits::DOWNLOAD).reader();
    let (mut buffer, mut done) = (vec![0; 1 << 16], 0);
    loop {
        let read = reader.read(&mut buffer)?;
        if read == 0 {
            return Ok(());
        }
        file.write_all(&buffer[..read])?;
        done += read as u64;
        (library.progress)(name, done, total);
    }
}

fn keep(content: impl Read, file: &DataFile, path: &Path) -> io::Result<()> {
    store::replace_with(path, |new| {
        io::copy(&mut content.take(limits::DOWNLOAD), new)?;
        new.rewind()?;
        if store::sha256_of(new)? != file.sha256 {
            return Err(io::Error::other("what arrived has another SHA-256 than the manifest's"));
        }
        Ok(())
    })
}
