//! Messages name reading options as the command line does, in backticks. Here they are put as others
//! can give them.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::Error;

static OPTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("`--(positions|columns|map|aps|missing|data)(?: '?([^`']*)'?)?`")
        .expect("a valid pattern")
});

/// Who a message is for.
#[derive(Clone, Copy, Debug)]
pub enum Audience {
    /// Someone who can give only these options, on the command line.
    Command(&'static [&'static str]),
    /// Someone who can give only these, as keywords: in Python, or in an experiment's TOML.
    Keywords(&'static [&'static str]),
}

impl Audience {
    /// Someone who has no options, as over HTTP.
    pub const NO_OPTIONS: Self = Self::Command(&[]);
    /// Someone who has them all as keywords.
    pub const ALL_KEYWORDS: Self =
        Self::Keywords(&["positions", "columns", "map", "aps", "missing", "data"]);

    /// `text` without the lines that advise an option which they lack, and with the others in their
    /// spelling.
    pub fn fit(self, text: &str) -> String {
        let (Self::Command(options) | Self::Keywords(options)) = self;
        let applies =
            |line: &&str| OPTION.captures_iter(line).all(|found| options.contains(&&found[1]));
        let lines: Vec<&str> = text.lines().filter(applies).collect();
        let spelled = |found: &Captures| match (self, found.get(2).map(|value| value.as_str())) {
            (Self::Command(_), _) => found[0].to_owned(),
            (_, None) => format!("`{}`", &found[1]),
            (_, Some(value)) if value.parse::<f64>().is_ok() => format!("`{}={value}`", &found[1]),
            (_, Some(value)) => format!("`{}=\"{value}\"`", &found[1]),
        };
        OPTION.replace_all(&lines.join("\n"), spelled).into()
    }
}

impl Error {
    /// The same error with the advice that the `audience` can follow.
    pub fn to(self, audience: Audience) -> Self {
        Self { remedy: audience.fit(&self.remedy), ..self }
    }
}
