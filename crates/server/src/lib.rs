#![doc = include_str!("../README.md")]

mod app;
mod connections;
mod failure;
mod following;
mod jobs;
mod live;
mod metrics;
mod models;
mod mqtt;
mod rate;
mod routes;
mod schemas;
mod service;
mod shared;
mod taking;
mod training;

pub use connections::Server;
pub use mqtt::{Broker, Source};
pub use routes::{AccessError, check_access};
pub use service::{Limits, Models, Outlets, ReadScan, Service};
pub use {locator, site};
