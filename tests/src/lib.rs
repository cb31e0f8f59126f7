//! Runs the real programs in a folder of their own, with no data sets and no network.

mod server;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;

pub use server::Serving;

/// The workspace's folder.
pub const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// The folder that holds the programs. Cargo builds only a package's own for its tests.
static PROGRAMS: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned();
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["build", "--quiet", "--bins"])
        .args(folder.ends_with("release").then_some("--release"));
    // Cargo describes this package in the environment, which some build scripts watch.
    for (name, _) in std::env::vars()
        .filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
    {
        cargo.env_remove(name);
    }
    assert!(cargo.current_dir(ROOT).status().unwrap().success());
    folder
});

/// How a program ended.
#[derive(Debug)]
pub struct Ended {
    /// Its exit status.
    pub status: i32,
    /// Its standard output.
    pub out: String,
    /// Its standard error.
    pub err: String,
}

impl From<Output> for Ended {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        let [out, err] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: status.code().unwrap_or(-1), out, err }
    }
}

impl Ended {
    /// The output of a call that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, 0, "{}", self.err);
        self.out
    }

    /// The same, as JSON.
    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// Asserts that the call ended with `status`, and a message that has `words` in it.
    #[track_caller]
    pub fn fails(self, status: i32, words: &str) {
        assert!(
            self.status == status && self.err.contains(words) && !self.err.contains("panicked"),
            "{self:?}"
        );
    }
}

/// An empty folder to work in.
pub struct Folder(tempfile::TempDir);

impl Default for Folder {
    fn default() -> Self {
        Self(tempfile::tempdir().unwrap())
    }
}

impl Folder {
    /// A folder with a simulated `survey.csv`, and a KNN `model` of it.
    pub fn with_knn_model() -> Self {
        let folder = Self::default();
        folder.run("zoomloc simulate -o survey.csv --scans 600").ok();
        folder.run("zoomloc train survey.csv -o model --method knn").ok();
        folder
    }

    /// A file in it.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    /// Reads a file.
    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// Reads a text file.
    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// A command line, split at spaces, with all three streams piped.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split(' ');
        let mut command = self.isolated(PROGRAMS.join(words.next().unwrap()));
        command.args(words);
        command
    }

    /// A command line on a disk that is full for files of over 4 KB.
    pub fn on_full_disk(&self, line: &str) -> Command {
        let mut shell = self.isolated("bash".into());
        shell
            .args(["-c", &format!("trap '' XFSZ; ulimit -f 4; exec \"$0\"/{line}")])
            .arg(&*PROGRAMS);
        shell
    }

    /// Runs that.
    pub fn run_on_full_disk(&self, line: &str) -> Ended {
        self.on_full_disk(line).output().unwrap().into()
    }

    fn isolated(&self, program: PathBuf) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command.env("ZOOMLOC_OFFLINE", "1").env_remove("ZOOMLOC_DATA").env_remove("ZOOMLOC_TOKEN");
        command.env("XDG_CACHE_HOME", self.path(".cache"));
        command
    }

    /// Runs a command line.
    pub fn run(&self, line: &str) -> Ended {
        self.pipe("", line)
    }

    /// Runs a command line with `input` on its standard input.
    pub fn pipe(&self, input: &str, line: &str) -> Ended {
        let mut child = self.command(line).spawn().unwrap();
        // A wrong call ends without reading it.
        child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
        child.wait_with_output().unwrap().into()
    }
}
