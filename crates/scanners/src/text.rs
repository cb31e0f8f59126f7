//! What the readers of scanners' output share.

/// A line such as `signal: -57 dBm`, cut at its first colon.
pub(crate) fn field(line: &str) -> Option<(&str, &str)> {
    line.split_once([':', '：']).map(|(key, value)| (key.trim(), value.trim()))
}

pub(crate) fn percent(text: &str) -> Option<f32> {
    text.trim().parse::<u8>().ok().filter(|&percent| percent <= 100).map(f32::from)
}

/// A regular expression that is compiled on its first use. `ADDRESS` in it stands for a MAC address.
macro_rules! pattern {
    ($text:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            let text = $text.replace("ADDRESS", "[[:xdigit:]]{2}(?::[[:xdigit:]]{2}){5}");
            regex::Regex::new(&text).expect("a valid pattern")
        });
        &*PATTERN
    }};
}
pub(crate) use pattern;
