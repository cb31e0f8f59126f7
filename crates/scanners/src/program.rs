//! Runs a scanner with arguments and a locale that we choose.

use std::env;
use std::io::{self, Read, Seek};
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::Error;

/// termux waits for ever if its app is missing.
const PATIENCE: Duration = Duration::from_secs(60);

/// A program's output. If it fails, the error has what it said.
pub(crate) fn run(program: &str, arguments: &[&str]) -> Result<String, Error> {
    // Files, since a pipe would fill while we watch the clock.
    let files = [tempfile::tempfile()?, tempfile::tempfile()?];
    let mut command = Command::new(program);
    command.args(arguments).env("LC_ALL", "C").env_remove("LANGUAGE").stdin(Stdio::null());
    // Debian keeps iw and wpa_cli in `sbin`, and that off a user's path.
    let path: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let beside =
        path.iter().filter(|folder| folder.ends_with("bin")).map(|bin| bin.with_file_name("sbin"));
    command.env(
        "PATH",
        env::join_paths(path.iter().cloned().chain(beside)).map_err(io::Error::other)?,
    );
    let mut child = command.stdout(files[0].try_clone()?).stderr(files[1].try_clone()?).spawn()?;
    let started = Instant::now();
    while child.try_wait()?.is_none() {
        if started.elapsed() > PATIENCE {
            child.kill().and_then(|()| child.wait())?;
            return Err(Error::new(format!("no answer in {} seconds", PATIENCE.as_secs()), ""));
        }
        sleep(Duration::from_millis(10));
    }
    let [output, complaint] = files.map(|mut file| {
        let mut bytes = Vec::new();
        file.rewind()
            .and_then(|()| file.read_to_end(&mut bytes))
            .map(|_| String::from_utf8_lossy(&bytes).into_owned())
    });
    let output = output?;
    let complaint = complaint?;
    // netsh explains its failures on standard output, and the reader knows those.
    let is_explained = complaint.trim().is_empty() && !output.trim().is_empty();
    match child.wait()?.success() || is_explained {
        true => Ok(output),
        false => Err(Error::new(complaint.trim(), "")),
    }
}
