use std::fmt;

use survey::{Doubt, FLOOR_DBM, NotDbm};

/// What is wrong with an input, where, and what to do about it.
#[derive(Clone, Debug, Default, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    /// The file or data set.
    pub input: String,
    /// The line, or a Parquet file's row, from 1.
    pub line: Option<u64>,
    /// What is wrong.
    pub cause: String,
    /// What to do.
    pub remedy: String,
    /// The kind of failure, where the operating system refused.
    pub io: Option<std::io::ErrorKind>,
    /// A data set is not on this machine, and could not be downloaded.
    pub unavailable: bool,
    /// It is about one line of a stream, which goes on.
    pub passing: bool,
}

impl Error {
    /// An error that has yet to be told its input.
    pub fn new(cause: impl fmt::Display, remedy: impl fmt::Display) -> Self {
        Self { cause: cause.to_string(), remedy: remedy.to_string(), ..Self::default() }
    }

    pub(crate) fn over(limit: impl fmt::Display, what: &str) -> Self {
        Self::new(
            format!("more than {limit} {what}, which is the limit"),
            "Check that this is the right file, or split it.",
        )
    }

    pub(crate) fn at(self, line: u64) -> Self {
        Self { line: self.line.or(Some(line)), ..self }
    }

    /// The same error, which is about `input` unless it names another.
    pub fn inside(self, input: impl fmt::Display) -> Self {
        if self.input.is_empty() { Self { input: input.to_string(), ..self } } else { self }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self { io: Some(error.kind()), ..Self::new(error, "") }
    }
}

impl From<NotDbm> for Error {
    fn from(error @ NotDbm(value): NotDbm) -> Self {
        let sign = if error.may_lack_its_sign() {
            "If the readings were saved without it, multiply them by -1.\n"
        } else if (FLOOR_DBM..0.0).contains(&(value - 256.0)) {
            "If the readings were saved as bytes without a sign, subtract 256.\n"
        } else {
            ""
        };
        Self::new(
            error,
            format!(
                "{sign}If its column holds no readings, choose those that do with `--aps`, or without a header name the others, as in `--columns x,y,*`.\nIf it means \"not heard\", pass `--missing {value}`.\nConvert percentages and other scales to dBm."
            ),
        )
    }
}

impl From<Doubt> for Error {
    fn from(doubt: Doubt) -> Self {
        let remedy = match doubt {
            Doubt::Marker { value, .. } => format!(
                "Pass `--missing {value}` if it means \"not heard\", or `--missing 100` to keep it as a reading."
            ),
            Doubt::Scaled(_) => {
                "Give the readings as they were measured.\nIf other columns hold them, choose those with `--aps`."
                    .into()
            }
        };
        Self::new(doubt, remedy)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.input.as_str(), self.line) {
            ("", None) => {}
            (input, None) => write!(f, "{input}: ")?,
            (input, Some(line)) => write!(f, "{input}, line {line}: ")?,
        }
        write!(f, "{}", self.cause)?;
        self.remedy.lines().try_for_each(|line| write!(f, "\n  {line}"))
    }
}

/// A piece of the input for a message: quoted, short, and without control characters.
pub(crate) fn quoted(text: &str) -> String {
    let start: String =
        text.chars().take(40).map(|c| if c.is_control() { '?' } else { c }).collect();
    format!("`{start}{}`", if text.chars().nth(40).is_some() { "…" } else { "" })
}

/// The first few of some names, for a message.
pub(crate) fn listed<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    let names: Vec<_> = names.into_iter().collect();
    let first: Vec<_> = names.iter().take(8).map(|name| quoted(name)).collect();
    match names.len() - first.len() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}
