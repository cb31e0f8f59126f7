#![doc = include_str!("../README.md")]

mod anchors;
mod content;
mod edits;
mod error;
mod floors;
mod folder;
mod following;
mod history;
mod lines;
mod listings;
mod models;
mod names;
mod placing;
mod recorder;
mod site;
mod surroundings;
mod surveys;
mod visit;

pub use edits::Edit;
pub use error::Error;
pub use floors::NewPlan;
pub use following::Following;
pub use listings::{ListedModel, ListedVisit, Revision, Transmitter};
pub use locator;
pub use models::{InUse, Origin};
pub use names::{LONGEST_NAME, Name, label, name};
pub use recorder::Posted;
pub use site::{ReadSurveys, Site};
pub use surroundings::FloorAnchor;
pub use surveys::Trained;
pub use visit::Visit;
