//! How text and lines are set.

/// The size of all text in a panel, in pixels.
pub(crate) const TEXT_SIZE: u32 = 12;
/// About how wide its letters are.
pub(crate) const LETTER: f64 = 6.6;
pub(crate) const LINE_WIDTH: f64 = 1.6;

/// Text that stays text: kuva would typeset what stands between dollar signs.
pub(crate) fn literal(text: &str) -> String {
    let shown = text
        .chars()
        .take(110)
        .map(|c| if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') { ' ' } else { c });
    shown.collect::<String>().replace('$', "\\$")
}
