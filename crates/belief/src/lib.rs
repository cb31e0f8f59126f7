#![doc = include_str!("../README.md")]

mod belief;
mod circle;
mod layout;
mod normal;
mod windows;

pub use belief::{Belief, Component, Estimate};
pub use layout::{Evidence, Layout};
pub use survey;
pub use windows::SearchWindow;
