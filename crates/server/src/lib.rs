//! Positions over HTTP, and a page that shows the search. It keeps no state and logs nothing.
//!
//! ```
//! use locator::{Method, Settings};
//! use zoomloc_server::{Limits, Server, Service};
//!
//! let survey = survey::Simulation::default().survey(300, 1);
//! let model = Settings { method: Method::Knn, ..Settings::default() }.fit(&survey)?;
//! let read_scan = |_: &str| Err("only JSON is understood here".into());
//! let service = Service { model, test: None, token: None, read_scan, limits: Limits::default() };
//! let server = Server::bind("127.0.0.1:0".parse()?, service)?;
//! println!("listening on {}", server.address());
//! server.run_until(async {}); // or `run_until_signal()`
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod access;
mod body;
mod connections;
mod failure;
mod geolocate;
mod locate;
mod page;
mod service;

pub use access::{Unsafe, check_access};
pub use connections::Server;
pub use service::{Limits, ReadScan, Service};
