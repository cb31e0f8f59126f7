//! What a site tells of itself.

use serde::Serialize;
use utoipa::ToSchema;

use crate::{Origin, Visit};

/// How far the site's changes have come. A server without a site has none of these.
#[derive(Default, Serialize, ToSchema)]
pub struct Revision {
    /// Changes with every visit and edit.
    pub revision: Option<u64>,
    /// Changes with every edit alone.
    pub edits: Option<u64>,
    /// What an undo would take back, for a person.
    pub undo: Option<String>,
    /// What a redo would do.
    pub redo: Option<String>,
}

/// A visit, and how its recording stands.
#[derive(Serialize, ToSchema)]
pub struct ListedVisit {
    /// Who was where.
    #[serde(flatten)]
    pub visit: Visit,
    /// How many it has.
    pub scans: usize,
    /// How many it is to have, while it goes on.
    pub wanted: Option<usize>,
    /// Why the device's last scan was not taken: `cached` or `early`.
    pub passed_over: Option<&'static str>,
}

/// A model that the site keeps.
#[derive(Serialize, ToSchema)]
pub struct ListedModel {
    /// Each model has a higher one than the last.
    pub number: u64,
    /// Seconds since 1970.
    pub made: f64,
    /// How it came about.
    pub origin: Origin,
    /// How many it has learned.
    pub scans: usize,
    /// Its mean error on held-out scans.
    pub held_out_mean: Option<f64>,
    /// The share of those whose room it had right.
    pub held_out_room_hit: Option<f64>,
    /// Whether it is the one that answers.
    pub in_use: bool,
    /// Whether the survey has changed since.
    pub outdated: bool,
}

/// An access point or a receiver of the survey.
#[derive(Serialize, ToSchema)]
pub struct Transmitter {
    /// Its address or name.
    pub name: String,
    /// How many heard it.
    pub scans: usize,
    /// In dBm.
    pub strongest: f32,
}
