//! Wide and long tables. A file is cut into blocks of rows, polars parses each block, and its cells
//! become sparse scans before the next is read.

mod assemble;
mod block;
mod cells;
mod content;
mod coordinates;
mod delimited;
mod detection;
mod dialect;
mod grouping;
mod headers;
mod in_a_cell;
mod joining;
mod matrix;
mod numbers;
mod packets;
mod pair;
mod parquet;
mod plan;
mod readings;
mod roles;
mod row_kind;
mod rows;
mod slots;
mod statistics;
mod summaries;
mod unfinished;
mod wigle;
mod window;
mod workbook;

use assemble::Assembler;
pub(crate) use cells::{CellReader, Cells};
pub(crate) use content::read;
pub(crate) use dialect::Dialect;
pub(crate) use headers::{ANY_CASE, best_named, is_reading, is_role, is_vague};
pub use matrix::{Columns, from_matrix};
pub(crate) use numbers::parse as parse_number;
pub(crate) use pair::read_pair;
pub(crate) use plan::{Plan, Wanted};
pub(crate) use unfinished::check_unfinished;
