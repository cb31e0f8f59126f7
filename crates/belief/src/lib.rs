#![doc = include_str!("../README.md")]

mod belief;
mod circle;
mod doors;
mod foresight;
mod gaits;
mod guesses;
mod kalman;
mod layout;
mod motion;
mod normal;
mod reckoning;
mod room_map;
mod strays;
mod stride;
mod track;
mod windows;

pub use belief::{Belief, Component, Estimate};
pub use doors::Doors;
pub use layout::{Evidence, Layout};
pub use motion::{Gait, Motion};
pub use reckoning::Reckoning;
pub use stride::Stride;
pub use survey;
pub use track::{Measurement, Track, Tracked, filter, likeliest, smooth};
pub use windows::SearchWindow;
