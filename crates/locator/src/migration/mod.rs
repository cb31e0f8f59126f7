//! Rewrites the archive of an earlier format as today's, so that there is one way to answer.

mod format_1;
mod format_2;
mod networks;

use store::Archive;

use crate::{Error, Method, Model, Settings};

/// Brings an `archive` in this `format`, of a model with these `settings`, up to [`store::FORMAT`].
pub(crate) fn upgrade(
    format: u32,
    settings: &mut Settings,
    archive: &mut Archive,
) -> Result<(), Error> {
    match format {
        1 => format_1::upgrade(settings, archive),
        2 => format_2::upgrade(settings, archive),
        _ => Ok(()),
    }
}

impl Model {
    /// Whether opening it took a calibration, which saving it spares the next time.
    pub fn was_fitted_again(&self) -> bool {
        self.format == 1 || self.format == 2 && self.settings.method == Method::Zoom
    }
}
