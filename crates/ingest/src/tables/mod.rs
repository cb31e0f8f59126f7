//! Wide and long tables. A file is cut into blocks of rows, polars parses each block, and its cells
//! become sparse scans before the next is read.

mod assemble;
mod block;
mod cells;
mod coordinates;
mod delimited;
mod dialect;
mod grouping;
mod headers;
mod matrix;
mod numbers;
mod pair;
mod parquet;
mod plan;
mod readings;
mod roles;
mod rows;
mod statistics;
mod wigle;
mod workbook;

use assemble::Assembler;
pub(crate) use cells::{CellReader, Cells};
pub(crate) use dialect::Dialect;
pub(crate) use headers::best_named;
pub use matrix::{Columns, from_matrix};
pub(crate) use numbers::parse as parse_number;
pub(crate) use pair::read_pair;
pub(crate) use plan::{Plan, Wanted};

use crate::source::Content;
use crate::{Error, Options, Table};

pub(crate) fn read(content: Content, options: &Options, wanted: Wanted) -> Result<Table, Error> {
    match content {
        Content::Text(lines) => delimited::read(lines, options, wanted),
        Content::Parquet(bytes) => parquet::read(bytes, options, wanted),
        Content::Workbook(bytes) => workbook::read(&bytes, options, wanted),
    }
}
