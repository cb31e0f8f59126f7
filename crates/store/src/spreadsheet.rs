use std::borrow::Cow;

/// `text` for a CSV cell: behind an apostrophe if a spreadsheet would run it as a formula.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    let formula =
        text.starts_with(['=', '+', '-', '@', '\t', '\r']) && text.parse::<f64>().is_err();
    if formula { format!("'{text}").into() } else { text.into() }
}
