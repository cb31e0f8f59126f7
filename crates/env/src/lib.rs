//! The paper's decision process: a square window shrinks onto a device, one move at a time.
//!
//! A [`Search`] is the window and its history, and knows nothing of the answer. An [`Episode`] adds
//! the target, and so can pay rewards.
//!
//! ```
//! use survey::{Point, Window};
//! use zoomloc_env::{Action, Episode, Outcome, Settings};
//!
//! let settings = Settings::default();
//! let mut episode = Episode::reset(&settings, Window::new(Point::new(0.0, 0.0), 1.0), Point::new(0.5, 0.5));
//! let step = episode.step(&settings, Action::UpRight);
//! assert_eq!((step.outcome, step.reward), (Outcome::Found, 3.0));
//! ```

mod action;
mod episode;
mod reward;
mod scaling;
mod search;
mod settings;

pub use action::Action;
pub use episode::{Episode, Outcome, Step};
pub use reward::Reward;
pub use scaling::Scaling;
pub use search::Search;
pub use settings::Settings;
