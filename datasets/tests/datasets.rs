//! Finding and downloading data sets, from a server on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use zoomloc_datasets::*;

const DATA: &[u8] = b"x,y,AP1\n1,2,-40\n";

/// Answers one request with `body`, having promised `length` bytes, and then hangs up or stalls.
fn serve(body: Vec<u8>, length: usize, stall: bool) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/data", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        BufReader::new(&stream)
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .for_each(drop);
        write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {length}\r\n\r\n").ok();
        stream.write_all(&body).ok();
        if stall {
            BufReader::new(&stream).fill_buf().ok();
        }
    });
    url
}

fn manifest(archive: &str, url: &str) -> Manifest {
    let file =
        format!("readings = {{ file = 'data.csv', sha256 = '{}' {url} }}", store::sha256([DATA]));
    let about = "name = 'set'\nfolder = 'set'\ncitation = ''\nlicence = ''\nsource = 'the authors'";
    Manifest::parse(&format!("{about}\n{archive}\n[train]\n{file}\n[test]\n{file}")).unwrap()
}

fn library(cache: &Path) -> Library {
    Library {
        folders: Vec::new(),
        cache: Some(cache.into()),
        offline: false,
        ..Library::from_environment(None)
    }
}

#[test]
fn a_file_is_found_in_an_archive_and_then_in_the_cache() {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zip.start_file("some/folder/data.csv", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(DATA).unwrap();
    let zip = zip.finish().unwrap().into_inner();
    let manifest = manifest(&format!("archive = '{}'", serve(zip.clone(), zip.len(), false)), "");
    let cache = tempfile::tempdir().unwrap();
    let offline = Library { offline: true, ..library(cache.path()) };
    assert!(offline.read(&manifest, Part::Train).unwrap_err().unavailable);
    assert_eq!(
        library(cache.path()).read(&manifest, Part::Train).unwrap().recording.observations.len(),
        1
    );
    assert_eq!(offline.read(&manifest, Part::Test).unwrap().recording.observations.len(), 1);
}

#[test]
fn a_cut_wrong_or_stalled_download_leaves_nothing() {
    let cache = tempfile::tempdir().unwrap();
    let fetch = |body: &[u8], stall| {
        let manifest =
            manifest("", &format!(", url = '{}'", serve(body.into(), DATA.len(), stall)));
        let timeout = Duration::from_millis(if stall { 30 } else { 20_000 });
        Library { timeout, ..library(cache.path()) }.fetch(&manifest, Part::Train)
    };
    for (body, stall) in [(&DATA[..9], false), (b"x,y,AP1\n1,2,-41\n", false), (&DATA[..9], true)] {
        assert!(fetch(body, stall).unwrap_err().unavailable);
        assert_eq!(std::fs::read_dir(cache.path().join("set")).unwrap().count(), 0);
    }
    std::fs::write(cache.path().join("set/data.csv"), "spoilt in the cache").unwrap();
    assert_eq!(std::fs::read(&fetch(DATA, false).unwrap()[0]).unwrap(), DATA);
}

#[test]
fn a_download_that_promises_too_much_is_refused_before_it_is_read() {
    let cache = tempfile::tempdir().unwrap();
    let url = serve(Vec::new(), 3 << 30, true);
    let fetched =
        library(cache.path()).fetch(&manifest("", &format!(", url = '{url}'")), Part::Train);
    assert!(fetched.unwrap_err().to_string().contains("the limit"));
}

/// The test runs itself as the process that is killed.
#[test]
fn a_killed_download_leaves_the_whole_file_or_none() {
    let content = DATA.repeat(1 << 19);
    let fetch = |cache: &Path, url: &str| {
        let mut manifest = manifest("", &format!(", url = '{url}'"));
        manifest.train.readings.sha256 = store::sha256([&content]);
        library(cache).fetch(&manifest, Part::Train).unwrap().remove(0)
    };
    if let (Ok(cache), Ok(url)) = (std::env::var("KILLED_CACHE"), std::env::var("KILLED_URL")) {
        fetch(cache.as_ref(), &url);
        return;
    }
    for turn in 0..16 {
        let cache = tempfile::tempdir().unwrap();
        let mut child = Command::new(std::env::current_exe().unwrap())
            .arg("a_killed_download")
            .env("KILLED_CACHE", cache.path())
            .env("KILLED_URL", serve(content.clone(), content.len(), false))
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        while !cache.path().join("set").exists() {
            assert!(child.try_wait().unwrap().is_none() || cache.path().join("set").exists());
            std::thread::yield_now();
        }
        std::thread::sleep(Duration::from_micros(survey::mix(turn) % 50_000));
        child.kill().unwrap();
        child.wait().unwrap();
        let left = std::fs::read(cache.path().join("set/data.csv"));
        assert!(left.ok().is_none_or(|left| left == content));
        let again = fetch(cache.path(), &serve(content.clone(), content.len(), false));
        assert!(std::fs::read(again).unwrap() == content);
    }
}

#[test]
fn a_wrong_file_in_the_users_folder_is_an_error_not_a_download() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("set")).unwrap();
    std::fs::write(folder.path().join("set/data.csv"), "edited").unwrap();
    let library = Library { folders: vec![folder.path().into()], ..library(folder.path()) };
    let error = library.fetch(&manifest("", ""), Part::Train).unwrap_err();
    assert!(!error.unavailable && error.to_string().contains("SHA-256"));
}

#[test]
fn every_manifest_in_the_folder_is_built_in() {
    let files = std::fs::read_dir(env!("CARGO_MANIFEST_DIR")).unwrap();
    let stem = |file: std::fs::DirEntry| {
        Some(file.file_name().to_str()?.strip_suffix(".toml")?.to_owned())
    };
    let names: Vec<String> =
        files.flatten().filter_map(stem).filter(|name| name != "Cargo").collect();
    assert_eq!(names.len(), Manifest::all().len());
    assert!(names.iter().all(|name| Manifest::named(name).is_ok()));
}
