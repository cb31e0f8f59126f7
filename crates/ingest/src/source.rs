use std::cell::Cell;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::rc::Rc;

use flate2::read::MultiGzDecoder;

use crate::lines::Lines;
use crate::{Error, limits};

/// Where a file's bytes come from.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// A file.
    File(PathBuf),
    /// Standard input.
    Stdin,
    /// Memory.
    Bytes {
        /// What messages call it.
        name: String,
        /// The content.
        bytes: Vec<u8>,
    },
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => write!(f, "{}", path.display()),
            Self::Stdin => write!(f, "standard input"),
            Self::Bytes { name, .. } => write!(f, "{name}"),
        }
    }
}

/// A source, unpacked.
pub(crate) enum Content<'a> {
    Text(Lines<'a>),
    Parquet(Vec<u8>),
    Workbook(Vec<u8>),
}

type Stream<'a> = Box<dyn Read + 'a>;

impl Source {
    /// Whether its end may be long in coming, as a pipe's may.
    pub(crate) fn may_wait(&self) -> bool {
        match self {
            Self::File(path) => !path.is_file(),
            Self::Stdin => true,
            Self::Bytes { .. } => false,
        }
    }

    /// Tells the format from the first bytes, never from the name.
    pub(crate) fn open(&self) -> Result<Content<'_>, Error> {
        let (mut magic, mut stream) = peek(match self {
            Self::File(path) => {
                let file = File::open(path)?;
                // Windows fails a read while `record` or a site holds its lock, so we wait for that.
                if cfg!(windows) {
                    file.lock_shared().ok();
                }
                Box::new(file)
            }
            Self::Stdin => Box::new(io::stdin()),
            Self::Bytes { bytes, .. } => Box::new(&bytes[..]),
        })?;
        if magic.starts_with(b"\x1f\x8b") {
            let packed = Rc::new(Cell::new(0));
            let unpacked = MultiGzDecoder::new(Counted(stream, packed.clone()));
            (magic, stream) = peek(Box::new(Unpacking { stream: unpacked, packed, unpacked: 0 }))?;
        }
        let mut whole = || {
            let check = |size: u64| match size {
                ..=limits::PACKED => Ok(()),
                _ => Err(Error::over(limits::PACKED, "bytes")),
            };
            if let Self::File(path) = self {
                check(path.metadata()?.len())?;
            }
            let mut bytes = Vec::new();
            check(stream.by_ref().take(limits::PACKED + 1).read_to_end(&mut bytes)? as u64)?;
            Ok(bytes)
        };
        match &magic[..] {
            b"PAR1" => whole().map(Content::Parquet),
            b"PK\x03\x04" => whole().map(Content::Workbook),
            b"\xd0\xcf\x11\xe0" => Err(Error::new(
                "this is a workbook in Excel's old format, or one with a password",
                "Save it as .xlsx without one, or as CSV.",
            )),
            b"SQLi" => Err(Error::new(
                "this is an SQLite database",
                "Export its table of readings: sqlite3 -header -csv FILE 'select * from TABLE' > survey.csv",
            )),
            _ => Ok(Content::Text(Lines::new(stream))),
        }
    }
}

fn peek(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let mut magic = Vec::new();
    stream.by_ref().take(4).read_to_end(&mut magic)?;
    Ok((magic.clone(), Box::new(io::Cursor::new(magic).chain(stream))))
}

struct Counted<R>(R, Rc<Cell<u64>>);

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&read| self.1.set(self.1.get() + read as u64))
    }
}

struct Unpacking<R> {
    stream: R,
    packed: Rc<Cell<u64>>,
    unpacked: u64,
}

impl<R: Read> Read for Unpacking<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let damaged =
            |error| io::Error::other(format!("the gzip data is cut short or damaged ({error})"));
        let read = self.stream.read(buffer).map_err(damaged)?;
        self.unpacked += read as u64;
        if self.unpacked > (64 << 20).max(limits::GZIP_RATIO * self.packed.get()) {
            let ratio = limits::GZIP_RATIO;
            return Err(io::Error::other(format!(
                "it unpacks to more than {ratio} times its size, which is the limit"
            )));
        }
        Ok(read)
    }
}
