#![doc = include_str!("../README.md")]

mod access;
mod app;
mod body;
mod connections;
mod failure;
mod geolocate;
mod jobs;
mod live;
mod locate;
mod metrics;
mod models;
mod mqtt;
mod names;
mod page;
mod routes;
mod setup;
mod site;
mod training;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use access::{AccessError, check_access};
pub use connections::Server;
pub use locator;
pub use mqtt::Broker;
pub use setup::{Limits, Models, ReadScan, ReadSurveys, Service, Setup};

/// One request's panic must not fail all that follow.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Seconds since 1970.
fn now() -> f64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}
