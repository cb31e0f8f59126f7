#![doc = include_str!("../README.md")]

mod convert;
mod figure;
mod heat;
mod legend;
mod maps;
mod mark;
mod panel;
mod style;
mod underlay;

pub use figure::{Error, Figure, Width};
pub use maps::{error_map, floor_maps, ramp_map, search_map, trail_map};
pub use mark::{Ink, Mark};
pub use panel::Panel;
pub use survey;
