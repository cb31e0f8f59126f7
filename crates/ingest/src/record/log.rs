//! Appending to a text file so that a kill or a full disk never leaves half of what was added in force.
//!
//! The new lines are written with their first byte replaced by [`UNFINISHED`], and readers stop at a line
//! that begins so. Once all are on the disk, that one byte is put right.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

/// ASCII's "cancel".
pub(crate) const UNFINISHED: char = '\x18';
/// Bytes that are read from the start of the file, and from its end.
const HEAD: u64 = 64 << 10;
const TAIL: u64 = 1 << 20;
/// The most that is added at a time, so that the tail holds all of it.
pub(super) const MOST: usize = TAIL as usize / 2;

/// A file that is locked until this is dropped.
pub(super) struct Log {
    file: File,
    /// Where the finished lines end.
    end: u64,
    /// Those lines, or the first and the last of them if there are many.
    pub excerpt: Vec<u8>,
    pub is_whole: bool,
    /// What follows them, if the last append was interrupted.
    pub unfinished: Vec<u8>,
}

impl Log {
    /// Opens or makes the file at `path`.
    pub fn open(path: &Path) -> io::Result<Self> {
        let file =
            File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        // Root may write to any file.
        if file.metadata()?.permissions().readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        file.lock()?;
        let length = file.metadata()?.len();
        let is_whole = length <= HEAD + TAIL;
        let mut log =
            Self { file, end: length, excerpt: Vec::new(), is_whole, unfinished: Vec::new() };
        log.excerpt = log.read(0, if is_whole { length } else { HEAD })?;
        if !is_whole {
            let tail = log.read(length - TAIL, TAIL)?;
            log.excerpt.truncate(memchr::memrchr(b'\n', &log.excerpt).unwrap_or(0));
            log.excerpt.extend(&tail[memchr::memchr(b'\n', &tail).unwrap_or(0)..]);
        }
        let begins_line = |&at: &usize| at == 0 || log.excerpt[at - 1] == b'\n';
        if let Some(at) = memchr::memchr_iter(UNFINISHED as u8, &log.excerpt).find(begins_line) {
            log.unfinished = log.excerpt.split_off(at);
            log.end -= log.unfinished.len() as u64;
        }
        Ok(log)
    }

    /// Makes the excerpt the whole file.
    pub fn read_all(&mut self) -> io::Result<()> {
        (self.excerpt, self.is_whole) = (self.read(0, self.end)?, true);
        Ok(())
    }

    fn read(&mut self, start: u64, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.file.seek(SeekFrom::Start(start))?;
        (&self.file).take(length).read_to_end(&mut bytes).map(|_| bytes)
    }

    /// Adds `lines` in the place of anything unfinished. `gap` goes first, and must mean nothing.
    pub fn append(&mut self, gap: &[u8], lines: &[u8]) -> io::Result<()> {
        let Some((first, rest)) = lines.split_first() else { return Ok(()) };
        let mut file = &self.file;
        let mut write = |at: u64, bytes: &[u8]| {
            file.seek(SeekFrom::Start(at))?;
            file.write_all(bytes)?;
            file.sync_data()
        };
        self.file.set_len(self.end)?;
        write(self.end, &[gap, &[UNFINISHED as u8], rest].concat())
            .and_then(|()| write(self.end + gap.len() as u64, &[*first]))
            .inspect_err(|_| drop(self.file.set_len(self.end)))
    }
}
