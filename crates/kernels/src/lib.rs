#![doc = include_str!("../README.md")]
#![allow(unsafe_code)]

mod activation;
mod backward;
#[cfg(target_arch = "x86_64")]
mod compress;
mod dropout;
mod forward;
mod lanes;
mod panels;
mod pass;
mod rows;
mod scores;
mod softmax;
mod width;

pub use backward::{AdamConstants, AdamStep, Below, backward};
pub use dropout::{Dropout, Lottery};
pub use forward::multiply;
pub use panels::{Panels, Shape};
pub use pass::Scratch;
pub use rows::{Entry, Rows};
pub use scores::scores;
pub use softmax::{best, softmax};
pub use width::Width;
