use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Error, limits};

/// A line of text, without its ending.
#[derive(Clone, Debug, Default)]
pub(crate) struct Line {
    pub number: u64,
    pub text: String,
}

impl Line {
    /// A row of a table.
    pub fn of_cells(number: u64, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let plain = |cell: &str| match cell.contains(['"', '\t', '\n', '\r']) {
            true => format!("\"{}\"", cell.replace('"', "\"\"").replace(['\t', '\n', '\r'], " ")),
            false => cell.into(),
        };
        let cells: Vec<String> = cells.into_iter().map(|cell| plain(cell.as_ref())).collect();
        Self { number, text: cells.join("\t") }
    }
}

/// The lines of a text that are not blank, with a look ahead. It never waits for more input than
/// it was asked for, so a pipe can be answered line by line.
pub(crate) struct Lines<'a> {
    reader: BufReader<Box<dyn Read + 'a>>,
    ahead: VecDeque<Line>,
    number: u64,
    after_return: bool,
}

impl<'a> Lines<'a> {
    pub fn new(bytes: Box<dyn Read + 'a>) -> Self {
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        let reader = BufReader::with_capacity(1 << 18, Box::new(text) as Box<dyn Read>);
        Self { reader, ahead: VecDeque::new(), number: 0, after_return: false }
    }

    /// Lines that were made from something else, each with the number that messages give it.
    pub fn of(made: impl IntoIterator<Item = Line>) -> Self {
        Self { ahead: made.into_iter().collect(), ..Self::new(Box::new(std::io::empty())) }
    }

    /// Whether the text begins as a JSON list of objects does. Such a list may be one line of any length.
    pub fn begin_a_list(&mut self) -> Result<bool, Error> {
        let inside = self.reader.fill_buf()?.trim_ascii_start().strip_prefix(b"[");
        Ok(inside.is_some_and(|rest| {
            matches!(rest.trim_ascii_start().first(), None | Some(b'{' | b']'))
        }))
    }

    /// The whole text, if no line has been read.
    pub fn whole(&mut self) -> Result<String, Error> {
        let mut bytes = Vec::new();
        if (&mut self.reader).take(limits::PACKED + 1).read_to_end(&mut bytes)? as u64
            > limits::PACKED
        {
            return Err(Error::over(limits::PACKED, "bytes"));
        }
        Ok(String::from_utf8(bytes)
            .unwrap_or_else(|e| String::from_utf8_lossy(e.as_bytes()).into()))
    }

    /// Up to `count` of the coming lines.
    pub fn peek(&mut self, count: usize) -> Result<&[Line], Error> {
        while self.ahead.len() < count
            && self.ahead.iter().map(|l| l.text.len()).sum::<usize>() < limits::LINE
        {
            let Some(line) = self.read()? else { break };
            self.ahead.push_back(line);
        }
        let ahead = self.ahead.make_contiguous();
        Ok(&ahead[..count.min(ahead.len())])
    }

    /// Fails if the coming lines hold what no text does.
    pub fn check_text(&mut self) -> Result<(), Error> {
        let remedy = "Give delimited text in UTF-8, a workbook or Parquet.";
        let binary = self.peek(limits::TITLE)?.iter().find(|line| line.text.contains('\0'));
        binary.map_or(Ok(()), |line| Err(Error::new("this is not text", remedy).at(line.number)))
    }

    pub fn next(&mut self) -> Result<Option<Line>, Error> {
        self.ahead.pop_front().map_or_else(|| self.read(), |line| Ok(Some(line)))
    }

    /// All that is left, for inputs as small as one scan.
    pub fn rest(&mut self) -> Result<Vec<Line>, Error> {
        let mut lines = Vec::new();
        let mut bytes = 0;
        while let Some(line) = self.next()? {
            bytes += line.text.len() + 1;
            if bytes > limits::LINE {
                return Err(Error::over(limits::LINE, "bytes of scanner output"));
            }
            lines.push(line);
        }
        Ok(lines)
    }

    fn read(&mut self) -> Result<Option<Line>, Error> {
        let first = self.number;
        let mut bytes = Vec::new();
        loop {
            let buffer = self.reader.fill_buf()?;
            if std::mem::take(&mut self.after_return) && buffer.first() == Some(&b'\n') {
                self.reader.consume(1);
                continue;
            }
            let at_end = buffer.is_empty();
            let ending = memchr::memchr2(b'\n', b'\r', buffer);
            bytes.extend_from_slice(&buffer[..ending.unwrap_or(buffer.len())]);
            self.after_return = ending.is_some_and(|at| buffer[at] == b'\r');
            let used = ending.map_or(buffer.len(), |at| at + 1);
            self.reader.consume(used);
            if bytes.len() > limits::LINE {
                return Err(Error::over(limits::LINE, "bytes in a line").at(self.number + 1));
            }
            if ending.is_none() && !at_end {
                continue;
            }
            self.number += 1;
            // Old DOS programs end a file with control-Z.
            if !bytes.iter().all(|&byte| byte.is_ascii_whitespace() || byte == 0x1a) {
                let text = String::from_utf8(bytes)
                    .unwrap_or_else(|e| String::from_utf8_lossy(e.as_bytes()).into());
                return Ok(Some(Line { number: self.number, text }));
            }
            if at_end {
                return Ok(None);
            }
            if self.number - first > limits::EMPTY_LINES {
                return Err(Error::over(limits::EMPTY_LINES, "empty lines").at(self.number));
            }
            bytes.clear();
        }
    }
}
