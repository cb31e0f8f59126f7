//! Appending to a text file so that a kill or a full disk never leaves half of what was added in force.
//!
//! The new lines are written with their first byte replaced by [`Log::UNFINISHED`], and readers stop at a line
//! that begins so. Once all are on the disk, that one byte is put right.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

/// Bytes that are read from the start of the file, and from its end.
const HEAD: u64 = 64 << 10;
const TAIL: u64 = 1 << 20;

/// A file that is locked until this is dropped.
pub struct Log {
    file: File,
    /// Where the finished lines end.
    end: u64,
    /// Those lines, or the first and the last of them if there are many.
    pub excerpt: Vec<u8>,
    /// Whether that is all of them.
    pub is_whole: bool,
    /// What follows them, if the last append was interrupted.
    pub unfinished: Vec<u8>,
}

impl Log {
    /// ASCII's "cancel".
    pub const UNFINISHED: char = '\x18';
    /// The most bytes that may be added at a time, so that the tail holds all of them.
    pub const MOST: usize = TAIL as usize / 2;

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
        if let Some(at) =
            memchr::memchr_iter(Self::UNFINISHED as u8, &log.excerpt).find(begins_line)
        {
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

    /// The newline that the last line lacks, if it does.
    pub fn gap(&self) -> &'static [u8] {
        if self.excerpt.last().is_none_or(|&last| last == b'\n') { b"" } else { b"\n" }
    }

    /// Adds `lines` in the place of anything unfinished.
    pub fn append(&self, lines: &[u8]) -> io::Result<()> {
        let gap = self.gap();
        let Some((first, rest)) = lines.split_first() else { return Ok(()) };
        let mut file = &self.file;
        let mut write = |at: u64, bytes: &[u8]| {
            file.seek(SeekFrom::Start(at))?;
            file.write_all(bytes)?;
            file.sync_data()
        };
        self.file.set_len(self.end)?;
        write(self.end, &[gap, &[Self::UNFINISHED as u8], rest].concat())
            .and_then(|()| write(self.end + gap.len() as u64, &[*first]))
            .inspect_err(|_| drop(self.file.set_len(self.end)))
    }
}
