//! WiGLE's CSV is a long table, with rows that are no part of a survey.

use super::headers::squeezed;

/// The further columns that [`is_unwanted`] needs, if these are WiGLE's `headers`.
pub(super) fn columns(headers: &[String]) -> &'static [&'static str] {
    if headers.iter().any(|header| squeezed(header) == "currentlatitude") {
        &["type", "ssid"]
    } else {
        &[]
    }
}

/// Cell towers have no address, and the Bluetooth that WiGLE logs is mostly the phones of passers-by.
pub(super) fn is_unwanted<'a>(other: impl Fn(&str) -> Option<&'a str>) -> bool {
    other("type").is_some_and(|kind| !kind.eq_ignore_ascii_case("wifi"))
        || other("ssid").is_some_and(survey::opts_out)
}
