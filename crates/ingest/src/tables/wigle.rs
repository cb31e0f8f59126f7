//! WiGLE's CSV is a long table, with rows that are no part of a survey.

use super::Cells;
use super::headers::squeezed;
use super::numbers;
use crate::Role;

/// The further columns that [`is_unwanted`] needs, if these are WiGLE's `headers`.
pub(super) fn columns(headers: &[String]) -> &'static [&'static str] {
    if headers.iter().any(|header| squeezed(header) == "currentlatitude") {
        &["type", "ssid"]
    } else {
        &[]
    }
}

/// Cell towers have no address, and the Bluetooth that WiGLE logs is mostly the phones of passers-by. A
/// receiver without a fix writes 0, 0.
pub(super) fn is_unwanted<'a>(other: impl Fn(&str) -> Option<&'a str>, cells: &Cells) -> bool {
    let is_zero =
        |role: Role| cells[role as usize].and_then(|cell| numbers::parse(cell).ok()?) == Some(0.0);
    other("type").is_some_and(|kind| {
        !kind.eq_ignore_ascii_case("wifi") || is_zero(Role::Lat) && is_zero(Role::Lon)
    }) || other("ssid").is_some_and(survey::opts_out)
}
