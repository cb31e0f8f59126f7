use std::io::Cursor;

use polars::prelude::{ArrowDataType, ParquetReader, SerReader};
use polars_buffer::Buffer;
use polars_parquet::parquet::metadata::{FileMetadata, RowGroupMetadata};
use polars_parquet::parquet::page::CompressedPage;
use polars_parquet::parquet::read::get_page_iterator;

use super::block::Block;
use super::{Assembler, Plan, Wanted};
use crate::error::quoted;
use crate::{Error, Options, Role, Table, limits};

/// Cells in a block.
const BLOCK: usize = 16 << 20;

pub(super) fn read(bytes: Vec<u8>, options: &Options, wanted: Wanted) -> Result<Table, Error> {
    // polars trusts a file, and panics on some damaged ones.
    std::panic::catch_unwind(|| read_blocks(&bytes.into(), options, wanted))
        .unwrap_or_else(|_| Err(damaged()))
}

fn damaged() -> Error {
    Error::new("the Parquet data is damaged", "Export the file again.")
}

fn read_blocks(bytes: &Buffer<u8>, options: &Options, wanted: Wanted) -> Result<Table, Error> {
    let mut reader = ParquetReader::new(Cursor::new(&bytes[..]));
    let schema = reader.schema()?;
    let rows = reader.num_rows()?;
    let metadata = reader.get_metadata()?.clone();
    let headers: Vec<String> = schema.iter_names().map(|name| name.trim().to_owned()).collect();
    // A frame without names is saved with its column numbers for names.
    let unnamed = headers.iter().all(|header| header.len() < 7 && header.parse::<u32>().is_ok());
    let mut plan = match &options.columns {
        None if !unnamed => Plan::named(&headers, &[], options, wanted)?,
        roles => Plan::numbered(headers.len(), roles.as_deref().unwrap_or_default(), wanted)?,
    };
    let (most, what) =
        if plan.is_long() { (limits::READINGS, "readings") } else { (limits::SCANS, "scans") };
    if rows > most {
        return Err(Error::over(most, what));
    }
    if rows as u64 * plan.readings.len() as u64 > limits::PARQUET_CELLS {
        return Err(Error::over(limits::PARQUET_CELLS, "cells"));
    }
    // A time is only a label, and not worth refusing the file for.
    let unreadable = |column: &usize| {
        schema.get_at_index(*column).is_some_and(|(_, field)| !is_readable(&field.dtype))
    };
    for role in [Role::Time, Role::Date] {
        if let Some(column) =
            plan.roles.get(&role).copied().filter(|column| unreadable(column) && !plan.is_long())
        {
            plan.roles.remove(&role);
            plan.ignored.push(headers[column].clone());
        }
    }
    let columns = plan.used();
    for (name, field) in columns.iter().filter_map(|&column| schema.get_at_index(column)) {
        if !is_readable(&field.dtype) {
            let cause = format!(
                "the column {} has the type {:?}, which cannot be read",
                quoted(name),
                field.dtype
            );
            return Err(Error::new(cause, "Save it as integers, 32- or 64-bit floats, or text."));
        }
    }

    let mut names = columns.iter().filter_map(|&column| schema.get_at_index(column));
    if !names.all(|(name, _)| pages_add_up(bytes, &metadata, name)) {
        return Err(damaged());
    }

    let mut assembler = Assembler::new(plan, wanted, options);
    let step = (BLOCK / columns.len().max(16)).max(1);
    for first in (0..rows).step_by(step) {
        let mut reader = ParquetReader::new(Cursor::new(&bytes[..]));
        reader.set_metadata(metadata.clone());
        let frame = reader
            .with_projection(Some(columns.clone()))
            .with_slice(Some((first, step)))
            .finish()?;
        assembler.add(&Block {
            lines: (first as u64 + 1..).take(frame.height()).collect(),
            columns: columns.iter().copied().zip(frame.columns().iter().cloned()).collect(),
            ..Block::default()
        })?;
    }
    // Its numbers are spelled with points, as those between commas are.
    let mut table = assembler.finish(true, &[])?;
    table.understood.insert(0, ("format", "Parquet".into()));
    Ok(table)
}

/// Whether this build of polars has the type. It panics on the others.
fn is_readable(dtype: &ArrowDataType) -> bool {
    use ArrowDataType::*;
    match dtype {
        Dictionary(_, values, _) => is_readable(values),
        Int8 | Int16 | Int32 | Int64 | UInt8 | UInt16 | UInt32 | UInt64 | Float32 | Float64 => true,
        Decimal(..) => true,
        Null | Boolean | Utf8 | LargeUtf8 | Utf8View | Date32 | Date64 | Timestamp(..) => true,
        _ => false,
    }
}

/// Whether the pages of a column hold as many values as the file has rows. polars allocates what a
/// page's header asks for, and an allocation that fails cannot be caught.
fn pages_add_up(bytes: &Buffer<u8>, metadata: &FileMetadata, column: &str) -> bool {
    let values = |group: &RowGroupMetadata| {
        let chunk = group.columns_under_root_iter(column)?.next()?;
        let pages = get_page_iterator(chunk, Cursor::new(bytes.clone()), Vec::new(), bytes.len());
        pages.ok()?.try_fold(0_usize, |sum, page| match page.ok()? {
            CompressedPage::Data(page) => sum.checked_add(page.num_values()),
            CompressedPage::Dict(_) => Some(sum),
        })
    };
    let rows = metadata.row_groups.iter().try_fold(0_usize, |sum, group| {
        sum.checked_add(values(group).filter(|&values| values == group.num_rows())?)
    });
    rows == Some(metadata.num_rows)
}
