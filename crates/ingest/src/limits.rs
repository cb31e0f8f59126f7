//! The most that is read. Each is far above any survey we know of, and stops a runaway file early.

/// Scans in one file.
pub const SCANS: usize = 2_000_000;
/// Readings in one file, and rows in a long table.
pub(crate) const READINGS: usize = 100_000_000;
/// Columns in a table, and access points in a file.
pub(crate) const COLUMNS: usize = 100_000;
/// Bytes in a line, and in a scanner's whole output.
pub const LINE: usize = 8 << 20;
/// Bytes in a position, a label or an access point's name in a row.
pub(crate) const CELL: usize = 4096;
/// Lines among which a header, or the first scan, is looked for.
pub(crate) const TITLE: usize = 60;
/// Lines in a row that hold no data.
pub(crate) const EMPTY_LINES: u64 = 2_000_000;
/// Bytes in a Parquet file or a workbook, and in a workbook's unpacked sheets.
pub(crate) const PACKED: u64 = 2 << 30;
/// Cells in a Parquet file. Empty ones take time to read, but next to no bytes.
pub(crate) const PARQUET_CELLS: u64 = 10_000_000_000;
/// Past its first 64 MB, how many times larger a gzip file or a workbook may unpack.
pub(crate) const GZIP_RATIO: u64 = 300;

/// Fails if an input has more of these than is read.
pub(crate) fn check(
    scans: usize,
    access_points: usize,
    readings: usize,
) -> Result<(), crate::Error> {
    let counts = [
        (scans, SCANS, "scans"),
        (access_points, COLUMNS, "access points"),
        (readings, READINGS, "readings"),
    ];
    let over = counts.into_iter().find(|&(count, most, _)| count > most);
    over.map_or(Ok(()), |(_, most, what)| Err(crate::Error::over(most, what)))
}
