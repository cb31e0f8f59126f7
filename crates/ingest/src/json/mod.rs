//! JSON in any layout is a run of objects. One that has readings inside it is a scan, and any other is a table's row.

mod layouts;
mod objects;
mod readings;
mod rows;
mod scans;

pub(crate) use objects::{Object, Objects};
pub(crate) use readings::in_text;
pub(crate) use rows::read;
pub(crate) use scans::{each, read as read_scans};
