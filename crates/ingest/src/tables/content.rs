use super::{Wanted, delimited, parquet, workbook};
use crate::source::Content;
use crate::{Error, Options, Table};

pub(crate) fn read(content: Content, options: &Options, wanted: Wanted) -> Result<Table, Error> {
    match content {
        Content::Text(lines) => delimited::read(lines, options, wanted),
        Content::Parquet(bytes) => parquet::read(bytes, options, wanted),
        Content::Workbook(bytes) => workbook::read(&bytes, options, wanted),
    }
}
