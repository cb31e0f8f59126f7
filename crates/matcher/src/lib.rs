//! Trains the matcher that every `zoom` model is given. `docs/matcher.md` says what it learns from and how well it does.
//!
//! Real and [`simulated`] surveys are cut into [`trials`]: a map, and scans that it lacks. Each such scan is an
//! [example](examples), and [`training`] fits the [`network`] to all of them.

pub mod batch;
pub mod examples;
pub mod network;
pub mod report;
pub mod simulated;
pub mod sources;
pub mod training;
pub mod trials;
