//! What the server answers. These know of its state, and the state knows nothing of them.

mod access;
mod body;
mod editing;
mod find3;
mod find3_clients;
mod find3_replies;
mod geolocate;
mod locate;
mod motion;
mod openapi;
mod packets;
mod page;
mod status;
mod surveying;
mod table;
mod training;

pub use access::{AccessError, check_access};
pub(crate) use table::router;
